import tomllib

import pytest

from engine.errors import InputError
from engine.recipe import Member, Recipe, assignments


def test_typed_and_native_values_make_the_same_recipe():
    typed = Recipe().with_(assignments(["models=lightgbm,catboost", "pca.variance=0.9", "holdout=0", "features=none"]))
    assert typed == Recipe().with_(
        {"models": ["lightgbm", "catboost"], "pca": {"variance": 0.9}, "holdout": 0, "features": []}
    )


def test_defaults_spelled_out_change_nothing():
    assert Recipe().with_({"folds": "5", "impute": "auto"}) == Recipe()


def test_toml_comes_back_whole():
    recipe = Recipe().with_(
        {
            "models": ["lightgbm", {"model": "catboost", "encode": "ordinal", "depth": 7, "pca": {"variance": 0.5}}],
            "kinds.a.b": "category",
            "drop": ["x,y", '"q":'],
            "lightgbm.num_leaves": 40,
        }
    )
    assert Recipe().with_document(tomllib.loads(recipe.to_toml())) == recipe
    assert recipe.for_member(recipe["models"][1])["catboost.depth"] == 7
    assert recipe["models"][0] == Member("lightgbm")


def test_changes_are_put_into_words():
    after = Recipe().with_({"impute": "mean", "models": "catboost"})
    assert after.changes_from(Recipe()) == ["impute: auto → mean", "models: +catboost −lightgbm"]


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"imptue": "mean"}, "Did you mean 'impute'"),
        ({"impute": "medain"}, "Did you mean 'median'"),
        ({"models": "lgihtgbm"}, "Did you mean 'lightgbm'"),
        ({"models": ""}, "at least one model"),
        ({"models": [{"model": "forest", "depht": 2}]}, "depht"),
        ({"folds": 1}, "at least 2"),
        ({"folds": "2.5"}, "whole number"),
        ({"holdout": "nan"}, "holdout must be"),
        ({"pca.variance": 0}, "above 0"),
        ({"version": 2}, "version 2"),
    ],
)
def test_mistakes_are_named(settings, words):
    with pytest.raises(InputError, match=words):
        Recipe().with_document(settings)
