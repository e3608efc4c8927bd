"""What the lab leaves out, keeps together or points out without being asked."""

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_iris

from engine.catalog.samples import SAMPLES
from engine.planning.inputs import select_inputs
from engine.recipe import Recipe
from tests.engine.contract import posed, saved

# Each table's target, and the columns that must be left out: no other may be.
PUBLIC = {
    "cases/spaceship_titanic/train.csv": ("Transported", []),
    "cases/titanic/train.csv": ("Survived", ["PassengerId"]),
    "cases/music_genre/music_genre.csv.gz": ("music_genre", ["instance_id"]),
    "cases/airbnb/seattle_01.csv": ("price", ["Unnamed: 0", "room_id", "location"]),
    "tables/adult.csv.gz": ("income >50K", []),
    "tables/amazon_access.csv.gz": ("ACTION", []),
    "tables/ames_house_prices.csv": ("SalePrice", ["Id"]),
    "tables/bank_full.csv.gz": ("y", []),
    "tables/bike_hour.csv": ("cnt", ["instant", "casual", "registered"]),
    "tables/california_housing.csv": ("median_house_value", []),
    "tables/employee_salaries.csv": ("current_annual_salary", []),
    "tables/german_credit.csv": ("default", []),
    "tables/horse_colic.csv": ("c24", []),
    "tables/madelon.csv.gz": ("Class", []),
    "tables/nyc_flights13.csv.gz": ("arr_delay", []),
    "tables/sms_spam.csv": ("type", []),
    "tables/stroke.csv": ("stroke", ["id"]),
    "tables/student_dropout.csv": ("Target", []),
    "tables/winequality_red.csv": ("quality", []),
    "as_published/AirQualityUCI.csv": ("C6H6(GT)", []),
    "as_published/CTG.xls": ("NSP", ["SegFile"]),
    "as_published/adult.data": ("c15", []),
    "as_published/bank-full.parquet": ("y", []),
    "as_published/hypothyroid.arff": ("Class", []),
    "as_published/montreal_bikes_latin1.csv": ("Berri 1", []),
    "as_published/pollster_ratings_2019.csv": ("538 Grade", ["Pollster Rating ID"]),
    "as_published/special_elections.csv": ("Median Household Income", []),
}


def left_out(problem):
    """Constants aside."""
    findings = select_inputs(problem, Recipe()).findings
    names = [found.column for found in findings if found.code in ("left_out", "restates_target")]
    return [name for name in names if problem.table.columns[name].kind != "constant"]


def codes(report):
    return {found.code: found.column for found in report.warnings}


@pytest.mark.parametrize("file", PUBLIC)
def test_public_tables_lose_only_ids_and_leaks(engine, real_data, file):
    target, expected = PUBLIC[file]
    problem = posed(engine, real_data / file, target, **{"read.sheet": "Raw Data"} if "CTG" in file else {})
    assert left_out(problem) == expected


@pytest.mark.parametrize("name", ["iris", "wine", "penguins", "breast_cancer", "digits", "diabetes"])
def test_the_samples_lose_no_column(engine, name):
    assert not left_out(posed(engine, f"sample:{name}", SAMPLES[name][0]))


def test_a_column_that_only_parts_the_classes_is_kept_and_pointed_out(engine):
    iris = load_iris(as_frame=True).frame.query("target < 2")
    found = codes(engine.run(iris, "target", models="linear"))
    assert "restates_target" not in found
    assert found["very_predictive"].startswith("petal")


def test_bike_hour_and_stroke_score_honestly(engine, real_data):
    bikes = engine.run(real_data / "tables/bike_hour.csv", "cnt", folds=2)
    assert 0.85 < bikes.metrics["r2"] < 0.97
    assert codes(bikes)["time_order"] == "dteday"
    assert 0.75 < engine.run(real_data / "tables/stroke.csv", "stroke", folds=2).score < 0.87


PLANTED = {
    "same": ("binary", lambda y: y),
    "as numbers": ("binary", lambda y: (y == "lost") * 7),
    "renamed": ("multiclass", lambda y: y.map({"low": "z", "mid": "a", "top": "k"})),
    "with gaps": ("multiclass", lambda y: y.where(y.index % 5 > 0)),
    "known for one class": ("binary", lambda y: y.where(y == "won")),
    "same number": ("regression", lambda y: y),
    "other units": ("regression", lambda y: (32 - 1.8 * y).round(1)),
    "logarithm": ("regression", np.log),
    "rounded logarithm": ("regression", lambda y: np.log(y).round(4)),
    "rounded": ("regression", np.round),
}


@pytest.mark.parametrize("how", PLANTED)
def test_a_planted_copy_is_left_out_until_kept(engine, table_for, how):
    task, copy = PLANTED[how]
    table, quick = table_for(task), {"models": "linear", "folds": 2}
    path = saved(engine, table.assign(note=copy(table["y"])))
    honest, report = engine.run(table, **quick), engine.run(path, **quick)
    assert report.fold_scores == honest.fold_scores
    assert "keep=note" in next(found.message for found in report.warnings if found.column == "note")
    assert engine.run(path, keep="note", **quick).score != honest.score


def test_parts_that_add_up_to_the_target_are_left_out(engine, table_for):
    table = table_for("regression")
    tax = np.random.default_rng(0).uniform(0, 30, len(table)).round(2)
    assert left_out(posed(engine, table.assign(gross=table["y"] + tax, tax=tax))) == ["gross", "tax"]


def test_copies_of_a_wine_stay_together(engine, real_data):
    path = real_data / "tables/winequality_red.csv"
    record = pd.read_csv(path, sep=";").astype(str).agg(",".join, axis=1).to_numpy()
    problem = posed(engine, path, "quality", holdout=0.15)
    sides = [record[problem.holdout], *(record[problem.rows[test]] for _, test in problem.folds)]
    assert sum(len(set(side)) for side in sides) == len(set(record))
    assert "duplicates" in [found.code for found in problem.findings]
    assert not posed(engine, path, "quality", duplicates="apart").ties


@pytest.mark.parametrize("noise", [0, 0.2])
@pytest.mark.parametrize("linked", [False, True])
def test_rows_that_coincide_among_few_categories_are_ordinary(engine, noise, linked):
    random = np.random.default_rng(0)
    table = pd.DataFrame(random.integers(0, 3, (1000, 5)), columns=list("abcde"))
    if linked:
        table["b"] = table["a"].where(random.random(1000) < 0.9, table["b"])
    table["y"] = (table["a"] + table["c"] > 2) ^ (random.random(1000) < noise)
    assert not posed(engine, table).ties
    assert posed(engine, table, duplicates="together").ties


def test_a_model_no_better_than_guessing_is_named(engine, table_for):
    table = table_for("binary")
    assert "no_better_than_guessing" not in codes(engine.run(table, models="linear"))
    assert "no_better_than_guessing" in codes(engine.run(table.assign(y=table["y"].to_numpy()[::-1]), models="linear"))


@pytest.mark.parametrize(
    "settings",
    [
        *({"reducer": name, f"{name}.count": 10} for name in ("anova", "chi2", "mutual_info")),
        {"reducer": "lda"},
        {"encode": "target"},
        {"resample": "oversample", "models": "forest", "forest.n_estimators": 20},
        {"resample": "smote", "models": "knn"},
    ],
    ids=lambda settings: next(iter(settings.values())),
)
def test_wide_noise_scores_by_chance(engine, wide_noise, settings):
    assert engine.run(wide_noise, **{"models": "linear", "folds": 2} | settings).score == pytest.approx(0.5, abs=0.15)


@pytest.fixture(scope="module")
def wide_noise(engine):
    random = np.random.default_rng(0)
    numbers = pd.DataFrame(random.normal(size=(200, 600)).round(2)).add_prefix("n")
    levels = pd.DataFrame(random.choice(list("abcdefghijklmnopqrst"), (200, 60))).add_prefix("c")
    return saved(engine, pd.concat([numbers, levels, pd.Series(np.arange(200) % 3 == 0, name="y")], axis=1))
