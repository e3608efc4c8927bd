"""Each option against the same thing done by hand."""

import numpy as np
import pandas as pd
import pytest
from imblearn.over_sampling import SMOTE, RandomOverSampler
from imblearn.pipeline import make_pipeline
from imblearn.under_sampling import RandomUnderSampler
from lightgbm import LGBMClassifier
from scipy.special import logit
from sklearn.compose import TransformedTargetRegressor
from sklearn.ensemble import VotingClassifier
from sklearn.isotonic import IsotonicRegression
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.metrics import balanced_accuracy_score, precision_score, recall_score
from sklearn.model_selection import KFold, StratifiedKFold, cross_val_predict
from sklearn.neighbors import KNeighborsClassifier
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeClassifier

from engine.errors import InputError
from tests.engine.contract import saved

FOLDS = StratifiedKFold(3, shuffle=True, random_state=0)
LINEAR = {"models": "linear", "folds": 3}
THREE = {"models": "linear,knn,tree", "knn.n_neighbors": 7, "tree.max_depth": 3, "tree.min_samples_leaf": 5, "folds": 3}
BOOSTER = {"n_estimators": 30, "learning_rate": 0.1, "num_leaves": 6, "min_child_samples": 10, "reg_lambda": 1}

random = np.random.default_rng(0)
X = pd.DataFrame(random.normal(size=(300, 3)).round(4), columns=["a", "b", "c"])
AMOUNT = np.exp(X["a"] + X["b"] / 2 + random.normal(0, 0.7, 300)).round(3)
Y = (AMOUNT > 2).astype(int)


@pytest.fixture(scope="module")
def path(engine):
    return saved(engine, X.assign(y=Y))


def linear(*before, **parameters):
    return make_pipeline(StandardScaler(), *before, LogisticRegression(max_iter=1000, **parameters))


def chances_of(model, rows=X):
    return cross_val_predict(model, rows, Y, cv=FOLDS, method="predict_proba")[:, 1]


def lab_s(engine, data, **settings):
    return engine.predictions(data, **settings)["proba_1"].to_numpy()


@pytest.mark.parametrize(
    ("settings", "fill"),
    [
        ({"columns.a.impute": "mean"}, lambda a, train: a[train].mean()),
        ({"columns.a.impute": "least_frequent"}, lambda a, train: a[train].value_counts().sort_index().idxmin()),
        ({"columns.a.value": "-3"}, lambda a, train: -3),
        ({"columns.a.fill": "b + c"}, lambda a, train: X["b"] + X["c"]),
        ({"columns.a.fill": "quantile(a, 0.2)"}, lambda a, train: a[train].quantile(0.2)),
    ],
    ids=["mean", "least_frequent", "value", "formula", "learned formula"],
)
def test_a_column_s_own_imputation(engine, settings, fill):
    rows, expected = X.assign(a=X["a"].round(1).mask(X.index % 5 == 0), c=X["c"].mask(X.index % 5 == 1)), np.zeros(300)
    for train, test in FOLDS.split(X, Y):
        filled = rows.fillna({"a": fill(rows["a"], train), "c": rows["c"][train].median()})
        expected[test] = linear().fit(filled.loc[train], Y[train]).predict_proba(filled.loc[test])[:, 1]
    assert lab_s(engine, rows.assign(y=Y), **LINEAR, **settings) == pytest.approx(expected)


def test_rows_equals_a_smaller_file(engine, path):
    smaller = X.assign(y=Y).query("c < 1")
    assert engine.run(path, **LINEAR, rows="c < 1").fold_scores == engine.run(smaller, **LINEAR).fold_scores


def test_train_rows_leaves_the_test_rows_alone(engine):
    expected = np.zeros(300)
    for train, test in KFold(3, shuffle=True, random_state=0).split(X):
        train = train[AMOUNT[train] < AMOUNT[train].quantile(0.9)]
        expected[test] = make_pipeline(StandardScaler(), Ridge()).fit(X.loc[train], AMOUNT[train]).predict(X.loc[test])
    found = engine.predictions(X.assign(y=AMOUNT), **LINEAR, train_rows="y < quantile(y, 0.9)")
    assert found["prediction"].to_numpy() == pytest.approx(expected)


def test_target_transform(engine):
    model = TransformedTargetRegressor(make_pipeline(StandardScaler(), Ridge()), func=np.log1p, inverse_func=np.expm1)
    expected = cross_val_predict(model, X, AMOUNT, cv=KFold(3, shuffle=True, random_state=0))
    found = engine.predictions(X.assign(y=AMOUNT), **LINEAR, target_transform="log1p")
    assert found["prediction"].to_numpy() == pytest.approx(expected)


@pytest.mark.parametrize(
    ("settings", "model"),
    [
        ({"resample": "oversample", "oversample.ratio": 1}, linear(RandomOverSampler(random_state=0))),
        (
            {"resample": "undersample", "undersample.ratio": 0.5},
            linear(RandomUnderSampler(sampling_strategy=0.5, random_state=0)),
        ),
        ({"resample": "smote"}, linear(SMOTE(random_state=0))),
        ({"resample": "class_weight"}, linear(class_weight="balanced")),
    ],
    ids=["oversample", "undersample", "smote", "class_weight"],
)
def test_resampling(engine, path, settings, model):
    assert lab_s(engine, path, **LINEAR, **settings) == pytest.approx(chances_of(model))


def test_native_categories(engine):
    rows = X.assign(c=pd.Categorical(np.array(list("qwertyui"))[np.digitize(X["a"] + X["c"], np.arange(-3, 4) / 2)]))
    model = LGBMClassifier(**BOOSTER, min_data_per_group=6, verbose=-1, n_jobs=1)
    found = lab_s(engine, rows.assign(y=Y), folds=3, encode="native", lightgbm=BOOSTER)
    assert found == pytest.approx(chances_of(model, rows))


def members():
    knn, tree = KNeighborsClassifier(7), DecisionTreeClassifier(max_depth=3, min_samples_leaf=5, random_state=0)
    return {"linear": linear(), "knn": make_pipeline(StandardScaler(), knn), "tree": tree}


def test_weighted_and_hard_votes(engine, path):
    soft = VotingClassifier(list(members().items()), voting="soft", weights=[3, 1, 2])
    assert lab_s(engine, path, **THREE, weights="3,1,2") == pytest.approx(chances_of(soft))
    hard = cross_val_predict(VotingClassifier(list(members().items())), X, Y, cv=FOLDS)
    assert engine.predictions(path, **THREE, ensemble="hard_vote")["prediction"].tolist() == hard.tolist()


def test_greedy_picks_from_the_other_folds(engine, path):
    own, expected = np.array([chances_of(member) for member in members().values()]), np.zeros(300)
    for others, test in FOLDS.split(X, Y):

        def loss(picks, others=others):
            return -np.log(np.abs(1 - Y - own[picks].mean(axis=0))[others].clip(1e-16)).mean()

        path_of_picks = [[]]
        for _ in range(6):
            path_of_picks.append(min(([*path_of_picks[-1], at] for at in range(3)), key=loss))
        expected[test] = own[min(path_of_picks[1:], key=loss)].mean(axis=0)[test]
    found = lab_s(engine, path, **THREE, ensemble="greedy", metric="log_loss", **{"greedy.picks": 6})
    assert found == pytest.approx(expected)


@pytest.mark.parametrize("method", ["sigmoid", "isotonic"])
def test_calibration_learns_from_the_other_folds(engine, path, method):
    raw, expected = chances_of(linear()), np.zeros(300)
    for others, test in FOLDS.split(X, Y):
        if method == "sigmoid":
            odds = logit(raw)[:, None]
            expected[test] = LogisticRegression(C=np.inf).fit(odds[others], Y[others]).predict_proba(odds[test])[:, 1]
        else:
            expected[test] = IsotonicRegression(out_of_bounds="clip").fit(raw[others], Y[others]).predict(raw[test])
    assert lab_s(engine, path, **LINEAR, calibrate=method) == pytest.approx(expected, abs=0.006)


@pytest.mark.parametrize("positive", [0, 1])
def test_a_fixed_threshold_and_the_cost_of_its_mistakes(engine, path, positive):
    called, truth = np.abs(1 - positive - chances_of(linear())) >= 0.3, Y.eq(positive)
    report = engine.run(path, **LINEAR, positive=str(positive), threshold=0.3, metric="cost", cost={"fp": 2, "fn": 7})
    assert report.score == pytest.approx((2 * (called & ~truth) + 7 * (~called & truth)).mean())


@pytest.mark.parametrize(
    ("metric", "merit"),
    [("roc_auc", balanced_accuracy_score), ("cost", lambda y, called: -np.mean((y != called) * (1 + 4 * y)))],
)
def test_a_tuned_threshold_is_the_best_on_the_other_folds(engine, path, metric, merit):
    raw, report = chances_of(linear()), engine.run(path, **LINEAR, threshold="tune", metric=metric, cost={"fn": 5})
    for (others, _), threshold in zip(FOLDS.split(X, Y), report.chosen["threshold"], strict=True):
        y, own = Y[others].to_numpy(), raw[others]
        assert merit(y, own >= threshold) == pytest.approx(max(merit(y, own >= cut) for cut in own[y == 1]))


def test_a_size_equals_a_smaller_booster(engine, path):
    expected = chances_of(LGBMClassifier(**BOOSTER | {"n_estimators": 12}, verbose=-1, n_jobs=1))
    assert lab_s(engine, path, folds=3, lightgbm=BOOSTER, size=12) == pytest.approx(expected)
    assert engine.model(path, folds=3, lightgbm=BOOSTER, size=12).predict_proba(X) == pytest.approx(
        LGBMClassifier(**BOOSTER | {"n_estimators": 12}, verbose=-1, n_jobs=1).fit(X, Y).predict_proba(X)
    )


@pytest.mark.parametrize("ensemble", ["bagging", "adaboost"])
def test_a_size_equals_a_smaller_committee(engine, path, ensemble):
    def committee(members, **size):
        return lab_s(
            engine, path, models="tree", folds=3, ensemble=ensemble, **{ensemble: {"members": members}}, **size
        )

    assert committee(8, size=3) == pytest.approx(committee(3))


def test_a_rule_picks_the_size_from_the_other_folds(engine, path):
    called = np.zeros((30, 300), bool)
    for train, test in FOLDS.split(X, Y):
        model = LGBMClassifier(**BOOSTER, verbose=-1, n_jobs=1).fit(X.loc[train], Y[train])
        called[:, test] = [model.predict(X.loc[test], num_iteration=size) for size in range(1, 31)]
    report = engine.run(path, folds=3, lightgbm=BOOSTER, size="the best recall with precision of 0.7 or more")
    for (others, _), size in zip(FOLDS.split(X, Y), report.chosen["size"], strict=True):
        recalls = [
            recall_score(Y[others], own) * (precision_score(Y[others], own, zero_division=0) >= 0.7)
            for own in called[:, others]
        ]
        assert size == np.argmax(recalls) + 1


def test_calibration_is_refused_after_a_meta_model_that_knows_its_rows(engine, path):
    with pytest.raises(InputError, match="knows by heart"):
        engine.run(path, **THREE, ensemble="stack", stack={"meta": "forest"}, calibrate="sigmoid")
