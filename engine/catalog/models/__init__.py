"""The models.

Traits: a `tree` needs no scaling, `gaps` can learn from missing numbers, `native` takes categories as they are, a
`booster` can answer from its first trees, `dense` asks for a dense matrix, and a tree with `random_cuts` sees
more of a number than its order.
"""

from engine.catalog.entry import any_of
from engine.catalog.models.boosters import CATBOOST, LIGHTGBM, XGBOOST
from engine.catalog.models.others import DUMMY, KNN, LINEAR, MLP, NAIVE_BAYES, SVM
from engine.catalog.models.trees import EXTRA_TREES, FOREST, TREE

MODELS = any_of(
    "models",
    "Models",
    "The members of the recipe.",
    [LIGHTGBM, CATBOOST, XGBOOST, FOREST, EXTRA_TREES, LINEAR, SVM, KNN, TREE, MLP, NAIVE_BAYES, DUMMY],
    default=("lightgbm",),
)
