"""The models, with presets that follow the table's size and task.

Traits: a `tree` needs no scaling, `gaps` can learn from missing numbers, and `dense` asks for a dense matrix.
"""

from bisect import bisect
from typing import Any

from engine.blueprint import THREADS, Blueprint, chain, make
from engine.catalog.entry import Entry, Facts, Setting, any_of, preset, settled, traits, word
from engine.catalog.values import Number


def by_size(facts: Facts, tiny: Any, small: Any, medium: Any, large: Any) -> Any:
    return (tiny, small, medium, large)[bisect((2_000, 15_000, 100_000), facts.rows)]


def for_task(facts: Facts, stem: str, /, **arguments: Any) -> Blueprint:
    return make(stem + ("Regressor" if facts.regression else "Classifier"), **arguments)


def standard_target(model: Blueprint) -> Blueprint:
    """For regressors whose settings assume a target of about unit size."""
    scaler = make("sklearn.preprocessing.StandardScaler")
    return make("sklearn.compose.TransformedTargetRegressor", regressor=model, transformer=scaler, check_inverse=False)


def _lightgbm(facts: Facts, **chosen: Any) -> Blueprint:
    parameters = settled(
        chosen,
        n_estimators=by_size(facts, 150, 150, 200, 200) if facts.regression else by_size(facts, 80, 80, 100, 150),
        learning_rate=0.05 if facts.regression and facts.rows < 2_000 else 0.1,
        num_leaves=by_size(facts, 8, 15, 31, 63),
        min_child_samples=max(2, min(20, facts.rows // 25)),
        # Without a penalty, the leaves of a rare class grow without bound.
        reg_lambda=1.0,
    )
    return for_task(
        facts,
        "lightgbm.LGBM",
        **parameters,
        subsample_freq=int(parameters["subsample"] < 1),  # LightGBM ignores `subsample` without it
        min_data_in_bin=1 if facts.rows < 100 else 3,
        deterministic=True,
        force_col_wise=True,
        random_state=facts.seed,
        n_jobs=THREADS,
        verbose=-1,
    )


def _catboost(facts: Facts, **chosen: Any) -> Blueprint:
    parameters = settled(
        chosen,
        iterations=by_size(facts, 250, 250, 400, 400) if facts.regression else by_size(facts, 150, 130, 250, 300),
        learning_rate=by_size(facts, 0.06, 0.1, 0.12, 0.15)
        if facts.regression
        else by_size(facts, 0.08, 0.14, 0.14, 0.15),
        depth=by_size(facts, 5, 5, 6, 7),
        border_count=128 if facts.regression else by_size(facts, 64, 64, 128, 128),
    )
    return for_task(
        facts,
        "catboost.CatBoost",
        **parameters,
        leaf_estimation_iterations=1,
        bootstrap_type="Bernoulli",
        subsample=0.8 if facts.rows >= 100 else 1.0,
        random_seed=facts.seed,
        thread_count=THREADS,
        allow_writing_files=False,
        verbose=0,
    )


def _forest(facts: Facts, **chosen: Any) -> Blueprint:
    parameters = settled(
        chosen,
        n_estimators=by_size(facts, 100, 50, 50, 50),
        min_samples_leaf=by_size(facts, 1, 3, 3, 5),
        max_samples=by_size(facts, 1.0, 0.5, 0.5, min(0.5, 100_000 / facts.rows)),
        max_features=0.4 if facts.regression and not facts.sparse else "sqrt",
    )
    return for_task(facts, "sklearn.ensemble.RandomForest", **parameters, random_state=facts.seed, n_jobs=THREADS)


def _linear(facts: Facts, C: float) -> Blueprint:
    if facts.regression:
        return make("sklearn.linear_model.Ridge", alpha=1 / C)
    return make("sklearn.linear_model.LogisticRegression", C=C, max_iter=1000)


# An exact machine's time grows with the square of the rows.
EXACT_KERNEL_ROWS = 10_000


def _svm(facts: Facts, C: float, kernel: str) -> Blueprint:
    if kernel == "rbf" and facts.rows <= EXACT_KERNEL_ROWS:
        machine = make("sklearn.svm.SVR" if facts.regression else "sklearn.svm.SVC", C=C)
    else:
        loss = "squared_epsilon_insensitive" if facts.regression else "squared_hinge"
        machine = make(
            f"sklearn.svm.LinearSV{'R' if facts.regression else 'C'}", C=C, loss=loss, random_state=facts.seed
        )
        if kernel == "rbf":
            features = make("sklearn.kernel_approximation.Nystroem", n_components=300, random_state=facts.seed)
            machine = chain(kernel=features, machine=machine)
    if facts.regression:
        return standard_target(machine)
    return chain(margins=make(".margins.Margins", model=machine), probabilities=_linear(facts, C=1.0))


def _share(key: str, help: str) -> Setting:
    return Setting(key, 1.0, Number(0, 1, above=True), help)


def _looseness(key: str) -> Setting:
    return Setting(key, 1.0, Number(0, 1e9, above=True), "Higher fits the training rows more closely.")


MODELS = any_of(
    "models",
    "Models",
    "The members of the recipe.",
    [
        Entry(
            "lightgbm",
            "Boosted trees: fast, and strong on most tables.",
            _lightgbm,
            (
                preset("lightgbm.n_estimators", "The number of trees.", 1, 100_000, whole=True),
                preset("lightgbm.learning_rate", "How much each tree adds.", 0, 1, above=True),
                preset("lightgbm.num_leaves", "The most leaves in a tree.", 2, 4096, whole=True),
                preset("lightgbm.min_child_samples", "The fewest rows in a leaf.", 1, 1e6, whole=True),
                preset("lightgbm.reg_lambda", "The L2 penalty on leaves.", 0, 1e9),
                _share("lightgbm.subsample", "The share of rows that each tree sees."),
                _share("lightgbm.colsample_bytree", "The share of columns that each tree sees."),
            ),
            traits=traits("tree", "gaps"),
            modules=("lightgbm",),
        ),
        Entry(
            "catboost",
            "Boosted symmetric trees: slower, and hard to overfit.",
            _catboost,
            (
                preset("catboost.iterations", "The number of trees.", 1, 100_000, whole=True),
                preset("catboost.learning_rate", "How much each tree adds.", 0, 1, above=True),
                preset("catboost.depth", "The depth of each tree.", 1, 12, whole=True),
                preset("catboost.border_count", "The cut points tried for each number.", 1, 65_535, whole=True),
                Setting("catboost.l2_leaf_reg", 3.0, Number(0, 1e9), "The L2 penalty on leaves."),
            ),
            traits=traits("tree", "gaps"),
            modules=("catboost",),
        ),
        Entry(
            "forest",
            "A random forest: the average of many deep trees.",
            _forest,
            (
                preset("forest.n_estimators", "The number of trees.", 1, 100_000, whole=True),
                preset("forest.min_samples_leaf", "The fewest rows in a leaf.", 1, 1e6, whole=True),
                preset("forest.max_samples", "The share of rows drawn for each tree.", 0, 1, above=True),
                preset("forest.max_features", "The share of columns tried at each split.", 0, 1, above=True),
            ),
            traits=traits("tree"),
            modules=("sklearn.ensemble",),
        ),
        Entry(
            "linear",
            "Logistic or ridge regression.",
            _linear,
            (_looseness("linear.C"),),
            modules=("sklearn.linear_model",),
        ),
        Entry(
            "svm",
            f"A support vector machine; its kernel is approximated above {EXACT_KERNEL_ROWS:,} rows.",
            _svm,
            (_looseness("svm.C"), word("svm.kernel", "The shape of the boundary.", "rbf", "linear")),
            modules=("sklearn.svm",),
        ),
        Entry(
            "dummy",
            "Ignores the columns and always guesses: the score to beat.",
            lambda facts: for_task(facts, "sklearn.dummy.Dummy"),
            traits=traits("tree", "gaps"),
        ),
    ],
    default=("lightgbm",),
)
