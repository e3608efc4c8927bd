"""Scores, matrices and exports equal those of pipelines written by hand."""

import numpy as np
import pandas as pd
import pytest
from catboost import CatBoostClassifier, CatBoostRegressor
from lightgbm import LGBMClassifier, LGBMRegressor
from sklearn.compose import make_column_transformer
from sklearn.decomposition import PCA
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.ensemble import (
    RandomForestClassifier,
    RandomForestRegressor,
    StackingClassifier,
    StackingRegressor,
    VotingClassifier,
    VotingRegressor,
)
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LinearRegression, LogisticRegression, Ridge
from sklearn.metrics import confusion_matrix
from sklearn.model_selection import KFold, StratifiedKFold, cross_val_predict, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler, OneHotEncoder, StandardScaler, TargetEncoder

TASKS = ["binary", "multiclass", "regression"]
NUMBERS, WORDS = ["size", "cost", "visits"], ["colour", "shape"]
SCORING = {"binary": "roc_auc", "multiclass": "f1_macro", "regression": "neg_root_mean_squared_error"}

LIGHTGBM = {"n_estimators": 20, "learning_rate": 0.1, "num_leaves": 6, "min_child_samples": 10, "reg_lambda": 1}
CATBOOST = {"iterations": 20, "learning_rate": 0.2, "depth": 3, "border_count": 32, "l2_leaf_reg": 3}
FOREST = {"n_estimators": 10, "min_samples_leaf": 2, "max_samples": 0.8, "max_features": 0.5}
SETTINGS = {"lightgbm": LIGHTGBM, "catboost": CATBOOST, "forest": FOREST}


def by_hand(task, model, impute="median", reducer="passthrough", scaler=None, encoder=None):
    regression = task == "regression"
    lean = {
        "leaf_estimation_iterations": 1,
        "bootstrap_type": "Bernoulli",
        "subsample": 0.8,
        "allow_writing_files": False,
    }
    estimator = {
        "lightgbm": (LGBMRegressor if regression else LGBMClassifier)(**LIGHTGBM, random_state=0, verbose=-1, n_jobs=1),
        "catboost": (CatBoostRegressor if regression else CatBoostClassifier)(
            **CATBOOST, **lean, random_seed=0, verbose=0, thread_count=1
        ),
        "forest": (RandomForestRegressor if regression else RandomForestClassifier)(**FOREST, random_state=0),
        "linear": Ridge() if regression else LogisticRegression(max_iter=1000),
    }[model]
    needs_scale = model == "linear" or reducer != "passthrough"
    numbers = make_pipeline(
        SimpleImputer(strategy=impute), scaler or (StandardScaler() if needs_scale else "passthrough")
    )
    words = make_pipeline(
        SimpleImputer(strategy=impute) if impute == "most_frequent" else "passthrough",
        encoder or OneHotEncoder(drop="if_binary", handle_unknown="ignore", sparse_output=False),
    )
    return make_pipeline(make_column_transformer((numbers, NUMBERS), (words, WORDS)), reducer, estimator)


def folds_for(task):
    return (KFold if task == "regression" else StratifiedKFold)(5, shuffle=True, random_state=0)


def assert_same_predictions(exported, fitted, rows, task):
    if task == "regression":
        np.testing.assert_allclose(exported.predict(rows), fitted.predict(rows), rtol=1e-6)
    else:
        np.testing.assert_allclose(exported.predict_proba(rows), fitted.predict_proba(rows), atol=1e-6)
        assert exported.predict(rows).tolist() == fitted.predict(rows).ravel().tolist()


def assert_same(engine, table, task, pipeline, **settings):
    rows, y = table.drop(columns="y"), table["y"]
    report = engine.run(table, **SETTINGS, **settings)
    assert report.facts.task == task
    expected = cross_val_score(pipeline, rows, y, cv=folds_for(task), scoring=SCORING[task])
    np.testing.assert_allclose(report.fold_scores, np.abs(expected), rtol=1e-6)
    if task != "regression":
        predicted = cross_val_predict(pipeline, rows, y, cv=folds_for(task))
        assert report.confusion == confusion_matrix(y, predicted, labels=report.classes).tolist()
    new_rows = rows.assign(cost=rows["cost"].where(rows.index % 7 > 0))  # gaps where training had none
    assert_same_predictions(engine.model(table, **SETTINGS, **settings), pipeline.fit(rows, y), new_rows, task)


@pytest.mark.parametrize("task", TASKS)
@pytest.mark.parametrize("model", ["lightgbm", "catboost", "forest", "linear"])
def test_each_model(engine, table_for, task, model):
    assert_same(engine, table_for(task), task, by_hand(task, model), models=model, impute="median")


@pytest.mark.parametrize("impute", ["mean", "most_frequent", "constant"])
def test_each_imputation(engine, table_for, impute):
    assert_same(
        engine, table_for("binary"), "binary", by_hand("binary", "linear", impute), models="linear", impute=impute
    )


@pytest.mark.parametrize(("name", "reducer"), [("pca", PCA(0.95)), ("lda", LinearDiscriminantAnalysis())])
def test_each_reducer(engine, table_for, name, reducer):
    pipeline = by_hand("multiclass", "linear", reducer=reducer)
    assert_same(engine, table_for("multiclass"), "multiclass", pipeline, models="linear", reducer=name)


def test_another_scaler(engine, table_for):
    pipeline = by_hand("regression", "linear", scaler=MinMaxScaler())
    assert_same(engine, table_for("regression"), "regression", pipeline, models="linear", scale="minmax")


@pytest.mark.parametrize("task", TASKS)
def test_target_encoding(engine, table_for, task):
    encoder = TargetEncoder(cv=folds_for(task), target_type="continuous" if task == "regression" else "auto")
    pipeline = by_hand(task, "lightgbm", encoder=encoder)
    table = table_for(task)
    if task == "binary":  # so that both sides take the same class's share
        table = table.assign(y=(table["y"] == "won").astype(int))
    assert_same(engine, table, task, pipeline, encode="target", impute="median")


@pytest.mark.parametrize("task", TASKS)
def test_vote(engine, table_for, task):
    members = [(name, by_hand(task, name)) for name in ("lightgbm", "linear")]
    vote = VotingRegressor(members) if task == "regression" else VotingClassifier(members, voting="soft")
    assert_same(engine, table_for(task), task, vote, models="lightgbm,linear", ensemble="vote", impute="median")


@pytest.mark.parametrize("task", TASKS)
def test_stack_learns_from_the_other_folds(engine, table_for, task):
    table, regression = table_for(task), task == "regression"
    rows, y = table.drop(columns="y"), table["y"]
    members = [(name, by_hand(task, name)) for name in ("lightgbm", "linear")]
    meta = LinearRegression(positive=True) if regression else LogisticRegression(max_iter=1000)
    method = "predict" if regression else "predict_proba"
    kept = [cross_val_predict(member, rows, y, cv=folds_for(task), method=method) for _, member in members]
    kept = np.column_stack([answers[:, 1] if task == "binary" else answers for answers in kept])
    settings = {**SETTINGS, "models": "lightgbm,linear", "ensemble": "stack", "impute": "median"}
    expected = cross_val_score(meta, kept, y, cv=folds_for(task), scoring=SCORING[task])
    np.testing.assert_allclose(engine.run(table, **settings).fold_scores, np.abs(expected), rtol=1e-5)
    stack = (StackingRegressor if regression else StackingClassifier)(members, meta, cv=folds_for(task))
    assert_same_predictions(engine.model(table, **settings), stack.fit(rows, y), rows, task)


def test_split_parts_equal_columns_made_by_hand(engine):
    random = np.random.default_rng(1)
    deck, number, side = random.choice(list("ABC"), 200), random.integers(0, 60, 200), random.choice(list("PS"), 200)
    y = (deck == "A") ^ (random.random(200) < 0.2)
    whole = pd.DataFrame({"cabin": [f"{a}/{b}/{c}" for a, b, c in zip(deck, number, side, strict=True)], "y": y})
    parts = pd.DataFrame({"deck": deck, "number": number, "side": side, "y": y})
    assert engine.run(whole, models="linear").fold_scores == engine.run(parts, models="linear").fold_scores


def test_flags_and_logarithms_equal_columns_made_by_hand(engine, table_for):
    table = table_for("binary").drop(columns="visits")
    by_hand = table.assign(cost=np.log1p(table["cost"]), a=table["size"].isna(), b=table["colour"].isna())
    ours = engine.run(table, models="linear", features="missing_flags,unskew", metric="log_loss")
    np.testing.assert_allclose(ours.fold_scores, engine.run(by_hand, models="linear", metric="log_loss").fold_scores)
