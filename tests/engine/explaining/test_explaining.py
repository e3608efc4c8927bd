import numpy as np
import pandas as pd
import pytest
import scipy.sparse
from sklearn.datasets import dump_svmlight_file
from sklearn.ensemble import RandomForestRegressor
from sklearn.inspection import permutation_importance
from sklearn.linear_model import Ridge
from sklearn.metrics import root_mean_squared_error
from sklearn.model_selection import KFold

from engine.catalog.features import FEATURES
from engine.explaining.shuffling import orders
from engine.protocol.explaining import Explain


def explain(engine, data, target="y", **settings):
    return engine.client.call(Explain(engine.experiment(data, target, **settings)))


def losses(found):
    return {own.name: own.loss for own in found.importances}


@pytest.fixture(scope="module")
def planted():
    random = np.random.default_rng(0)
    table = pd.DataFrame(random.normal(size=(600, 3)).round(3), columns=["noise", "weak", "strong"])
    return table.assign(y=(3 * table.strong + table.weak + random.normal(size=600)).round(3))


def test_losses_are_those_of_scikit_learn(engine, planted):
    found = explain(engine, planted, models="linear", scale="none")
    rows, y = planted.drop(columns="y"), planted.y
    by_fold, theirs = {own.name: own.by_fold for own in found.importances}, []
    for fold, (train, test) in enumerate(KFold(5, shuffle=True, random_state=0).split(rows)):
        model, held, truth = Ridge().fit(rows.iloc[train], y[train]), rows.iloc[test], y[test]
        theirs.append(permutation_importance(model, held, truth, scoring="neg_root_mean_squared_error", random_state=0))
        for name in rows:
            shuffled = [held.assign(**{name: held[name].to_numpy()[order]}) for order in orders(len(test), fold)]
            errors = [root_mean_squared_error(truth, model.predict(own)) for own in (held, *shuffled)]
            assert by_fold[name][fold] == pytest.approx(np.mean(errors[1:]) - errors[0], abs=1e-9)
    expected = dict(zip(rows, np.mean([own.importances_mean for own in theirs], axis=0), strict=True))
    assert losses(found) == pytest.approx(expected, rel=0.1, abs=0.01)
    assert list(by_fold) == ["strong", "weak", "noise"]
    assert found.importances[0].spread == pytest.approx(np.std(by_fold["strong"], ddof=1))


def test_own_importances_are_those_of_scikit_learn(engine, planted):
    settings = {"n_estimators": 10, "min_samples_leaf": 2, "max_samples": 1.0, "max_features": 0.7}
    found = explain(engine, planted, models="forest,knn", **{f"forest.{key}": own for key, own in settings.items()})
    rows = planted.drop(columns="y")
    shares = [
        RandomForestRegressor(**settings, random_state=0).fit(rows.iloc[train], planted.y[train]).feature_importances_
        for train, _ in KFold(5, shuffle=True, random_state=0).split(rows)
    ]
    assert found.members[0].shares == pytest.approx(dict(zip(rows, np.mean(shares, axis=0), strict=True)))
    assert not found.members[1].shares and "keeps no weight" in found.members[1].note
    assert "components" in explain(engine, planted, models="linear", reducer="pca").members[0].note


@pytest.mark.parametrize(
    ("task", "settings"),
    [
        ("binary", {"models": "lightgbm,linear", "ensemble": "stack", "threshold": "tune", "metric": "f1"}),
        ("binary", {"models": "catboost", "encode": "native", "catboost.iterations": 20, "size": 10}),
        ("multiclass", {"models": "linear", "encode": "target", "features": ",".join(FEATURES.choices)}),
        ("multiclass", {"models": "tree", "ensemble": "adaboost", "resample": "smote", "reducer": "anova"}),
        ("regression", {"models": "linear", "reducer": "backward", "target_transform": "log1p", "impute": "knn"}),
    ],
)
def test_it_is_the_scored_recipe_that_is_explained(engine, table_for, task, settings):
    settings = settings | {"folds": 3, "holdout": 0.2}
    found = explain(engine, table_for(task), **settings)
    assert found.scores == pytest.approx(engine.run(table_for(task), **settings).fold_scores)
    assert found.importances[0].name == "size"
    for member in found.members:
        assert set(member.shares) == {"size", "cost", "visits", "colour", "shape"}
        assert sum(member.shares.values()) == pytest.approx(1)
    assert explain(engine, table_for(task), **settings | {"repeats": 2}).members == found.members  # from kept models
    assert found.of_rows == found.slices.overall.rows == 240


def test_a_column_moves_its_parts_and_formulas_and_a_formula_moves_alone(engine):
    random, rows = np.random.default_rng(0), 400
    a, b, side = random.normal(size=rows).round(3), random.normal(size=rows).round(3), random.choice(["P", "S"], rows)
    cabin = [f"{random.choice(list('ABC'))}/{random.integers(900)}/{own}" for own in side]
    table = pd.DataFrame({"a": a, "b": b, "cabin": cabin, "y": (4 * a * b + 3 * (side == "P")).round(3)})
    formulas = {"formulas.product": "a * b", "formulas.centred": "product - quantile(product, 0.5)"}
    found = explain(engine, table, models="linear", drop="a,b,product", **formulas)
    loss = losses(found)
    assert min(loss.values()) > 1 and set(loss) == {"a", "b", "cabin", "product", "centred"}
    assert loss["product"] == pytest.approx(loss["centred"])
    assert {own.name for own in found.importances if own.formula} == {"product", "centred"}
    shares = found.members[0].shares
    assert shares["a"] == shares["product"] == 0 and shares["centred"] > shares["cabin"] > 0.2
    from_kept_models = explain(engine, table, models="linear", drop="a,b,product", metric="mae", **formulas)
    assert from_kept_models.members == found.members and min(losses(from_kept_models).values()) > 1
    unread = losses(explain(engine, table.assign(y=a), models="linear", keep="a", **{"formulas.f": "a > 5"}))
    assert unread["f"] == 0 < unread["a"]


def test_columns_made_from_two_count_for_both(engine, planted):
    near = planted.strong + planted.weak / 2
    table = planted.assign(near=near, a_b=planted.noise.abs(), a=(planted.noise + planted.weak / 5).abs())
    shares = explain(engine, table, models="linear", features="ratios,interactions", folds=2).members[0].shares
    assert sum(shares.values()) == pytest.approx(1) and set(shares) == set(table) - {"y"}


@pytest.mark.parametrize("model", ["linear", "lightgbm"])
def test_names_line_up_past_empty_columns(engine, planted, model):
    table = planted.copy()
    table.insert(0, "empty", np.nan)
    table.insert(1, "once", [1.5, *[np.nan] * 599])
    table.insert(2, "level", ["only", *[None] * 599])
    found = explain(engine, table, models=model, keep="empty,once,level", features="missing_flags")
    shares = found.members[0].shares
    assert list(losses(found))[:2] == sorted(shares, key=shares.get, reverse=True)[:2] == ["strong", "weak"]
    assert losses(found)["empty"] == shares["empty"] == 0


@pytest.mark.parametrize(("sparse", "model"), [(True, "linear"), (True, "naive_bayes"), (False, "lightgbm")])
def test_a_wide_table_is_cut_to_its_likeliest_columns(engine, tmp_path, sparse, model):
    matrix = (np.random.default_rng(0).random((300, 130)) < 0.2).astype(float)
    y = np.maximum(matrix[:, 120], matrix[:, 7])
    dump_svmlight_file(scipy.sparse.csr_matrix(matrix), y, str(path := tmp_path / "wide.libsvm"), zero_based=False)
    table = pd.DataFrame(matrix, columns=[f"c{at + 1}" for at in range(130)]).assign(label=y)
    found = explain(engine, path if sparse else table, "label", models=model, folds=2, keep="" if sparse else "c8,c121")
    assert set(list(losses(found))[:2]) == {"c8", "c121"}
    assert (len(found.importances), found.of_columns) == (100, 130) and found.chosen_by


def test_the_worst_slice_is_the_planted_one(engine, planted):
    random = np.random.default_rng(1)
    site = random.choice(["north", "south", "east", "west", "tiny"], 600, p=[0.25, 0.25, 0.25, 0.23, 0.02])
    table = planted.assign(site=site, y=planted.y + np.isin(site, ["east", "tiny"]) * random.normal(0, 5, 600))
    slices = explain(engine, table, models="linear", drop="site").slices
    predicted = np.zeros(600)
    for train, test in KFold(5, shuffle=True, random_state=0).split(table):
        rows = planted.drop(columns="y")
        rows = (rows - rows.iloc[train].mean()) / rows.iloc[train].std(ddof=0)
        predicted[test] = Ridge().fit(rows.iloc[train], table.y[train]).predict(rows.iloc[test])
    errors, worst = (table.y - predicted).abs(), slices.worst[0]
    assert (worst.column, worst.condition, worst.rows) == ("site", "= east", (site == "east").sum())
    assert (worst.error, slices.overall.error) == pytest.approx((errors[site == "east"].mean(), errors.mean()))
    assert [own for own in slices.worst if own.clear] == [worst]
    assert all(own.rows >= 30 for own in slices.worst)


def test_the_holdout_is_never_read(engine, planted):
    used = engine.predictions(planted, models="linear", holdout=0.3).index
    scrambled = planted.copy()
    scrambled.loc[~planted.index.isin(used), ["noise", "weak", "strong"]] *= -7
    assert len(used) == 420
    assert explain(engine, scrambled, models="linear", holdout=0.3) == explain(
        engine, planted, models="linear", holdout=0.3
    )
