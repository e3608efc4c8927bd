"""Random recipes on small awkward tables. LAB_TEST_RECIPES=0:500 tries more of them."""

import os

import numpy as np
import pandas as pd
import pytest
import scipy.sparse
from sklearn.datasets import dump_svmlight_file

from engine import catalog
from engine.catalog.values import Numbers, OneOf
from engine.errors import InputError
from tests.engine.contract import assert_export_is_what_was_scored, saved

SEEDS = range(*map(int, os.environ.get("LAB_TEST_RECIPES", "0:16").split(":")))
SMALL = {"bagging.members": 3, "adaboost.members": 3, "catboost.iterations": 5, "mlp.epochs": 3, "folds": 2}
SMALL |= {f"{model}.n_estimators": 5 for model in ("lightgbm", "xgboost", "forest", "extra_trees")}
EXTRAS = {
    "size": [2, "best", "best recall with precision >= 0.6"],
    "threshold": [0, 0.3, 1, "tune"],
    "folds": [3, 5],
    "repeats": [2],
    "holdout": [0.15, 0.5],
    "group": ["few", "many", "x > 0"],
    "time": ["x", "day", "count"],
    "duplicates": ["together"],
    "rows": ["x > -1", "x > 1.5"],
    "train_rows": ["x < quantile(x, 0.8)", "x > 1.5"],
    "formulas.f": ["x / count", "group_mean(x, few)", "x > median(x)", "text(count)", "missing", "day + 1"],
    "columns.gappy.fill": ["x * 2", "group_median(gappy, few)"],
    "columns.gappy.impute": catalog.COLUMN_IMPUTE.values.names,
    "columns.few.impute": catalog.COLUMN_IMPUTE.values.names,
}


def pick(random, values):
    return values[random.integers(len(values))]


def awkward_target(random, task, rows):
    if task == "regression":
        return pick(random, [random.normal(size=rows), random.lognormal(3, 3, rows), (random.random(rows) < 0.2) * 1.5])
    shares = pick(random, [[0.5, 0.5], [0.9, 0.1]] if task == "binary" else [[0.4, 0.3, 0.3], [0.6, 0.37, 0.02, 0.01]])
    return random.permutation(np.r_[: len(shares), random.choice(len(shares), rows - len(shares), p=shares)])


def awkward_columns(random, rows):
    def with_gaps(values, share):
        return pd.Series(values).where(random.random(rows) >= share)

    columns = {
        "x": random.normal(size=rows).round(3),
        "count": random.poisson(1, rows),
        "gappy": with_gaps(random.normal(size=rows).round(3), pick(random, [0.2, 0.9])),
        "huge": random.lognormal(0, 9, rows).round(),
        "spike": np.r_[5, np.zeros(rows - 1)],
        "few": with_gaps(random.choice(["a", "b", "c,[d"], rows), 0.2),
        "many": [f"k{at}" for at in random.integers(0, rows // 2, rows)],
        "flag": with_gaps(random.random(rows) < 0.5, 0.2),
        "seat": with_gaps([f"{'AB'[at % 2]}/{at}/{'PQS'[at % 3]}" for at in random.integers(0, 99, rows)], 0.1),
        "day": with_gaps(np.datetime64("2024-01-01") + random.integers(0, 60, rows), 0.1),
        "note": with_gaps([" ".join(f"w{at}x" for at in random.integers(0, 60, 7)) for _ in range(rows)], 0.1),
    }
    return pd.DataFrame(columns)[random.permutation(list(columns))[: pick(random, [1, 2, 5, 11, 11, 11])]]


def random_value(random, parameter):
    values = parameter.values
    if isinstance(values, OneOf):
        return pick(random, values.names)
    if isinstance(values, Numbers):
        return pick(random, [(1,), (4, 2)])
    value = pick(random, [0, 1, 2, 7] if values.whole else [0, 0.01, 0.5, 1, 50])
    return float(np.clip(value, values.low + 1e-6 * values.above, values.high))


def random_recipe(random, task, columns):
    settings = SMALL | {"task": task}
    for option in catalog.OPTIONS:
        entries = [entry for entry in option.entries if task in entry.tasks]
        if entries and (option.key == "models" or random.random() < 0.45):
            count = pick(random, [1, 1, 2, 3]) if isinstance(option.default, tuple) else 1
            chosen = [pick(random, entries) for _ in range(count)]
            settings[option.key] = ",".join(entry.name for entry in chosen)
            for parameter in (own for entry in chosen for own in entry.parameters if random.random() < 0.3):
                settings[parameter.key] = random_value(random, parameter)
    for key, values in EXTRAS.items():
        if random.random() < (0.12 if len(columns) > 5 or key in ("folds", "holdout") else 0.01):
            settings[key] = pick(random, values)
    return settings


@pytest.mark.filterwarnings("ignore")  # the libraries have much to say about such tables
@pytest.mark.parametrize("seed", SEEDS)
def test_a_recipe_keeps_the_contract_or_is_refused_with_a_reason(engine, tmp_path, seed):
    random = np.random.default_rng(seed)
    task, count = pick(random, ["binary", "multiclass", "regression"]), pick(random, [6, 14, 40, 130])
    y, target = awkward_target(random, task, count).round(3), "y"
    if random.random() < 0.15:
        rows = scipy.sparse.csr_matrix(random.choice([0, 1, -2.5], (count, 40), p=[0.9, 0.08, 0.02]))
        dump_svmlight_file(rows, y, path := str(tmp_path / "table.libsvm"), zero_based=False)
        target, columns = "label", []
    else:
        path = saved(engine, awkward_columns(random, count).assign(y=y))
        columns = list(rows := pd.read_csv(path).drop(columns="y"))
    settings = random_recipe(random, task, columns)
    print(count, "rows of", columns, dict(settings.items() - SMALL.items()))  # shown if it fails
    try:
        engine.run(path, target, nested="yes", **settings)
    except InputError as error:
        assert len(str(error).split()) >= 4
    else:
        assert_export_is_what_was_scored(engine, path, rows, y, target, **settings)


@pytest.mark.parametrize("task", ["multiclass", "regression"])
def test_every_reducer_takes_three_training_rows(engine, task):
    path = saved(
        engine, pd.DataFrame({"a": [1.5, 2.5, 0.5, 4.5, 3.5, 7.5], "b": [0.1, 0.4, 0.2] * 2, "y": [1, 2, 3] * 2})
    )
    for entry in catalog.SETTINGS["reducer"].entries:
        if task in entry.tasks:
            assert engine.run(path, task=task, reducer=entry.name, models="linear", folds=2).score is not None


def test_a_share_of_the_rows_that_comes_to_less_than_one(engine, table_for):
    assert engine.run(table_for("binary")[:40], folds=2, lightgbm={"subsample": 0.01}).score is not None


def test_words_do_not_count_as_columns_to_impute(engine, table_for):
    table = table_for("binary").assign(note=[f"it came late on day {at} again" for at in range(300)])
    assert engine.run(table, folds=2, models="linear", impute="knn", kinds={"note": "text"}).score > 0.7


def test_text_alone_in_which_no_word_comes_twice(engine):
    table = pd.DataFrame({"note": [f"a{at} b{at} c{at} d{at}" for at in range(20)], "y": [0, 1] * 10})
    assert engine.run(table, folds=2, kinds={"note": "text"}).score == 0.5


def test_lda_on_a_column_that_is_constant_within_each_class(engine):
    table = pd.DataFrame({"x": [0, 0, 1] * 4, "y": ["a", "b", "c"] * 4})
    assert engine.run(table, folds=2, models="linear", reducer="lda", metric="roc_auc").score > 0.8
