"""Kinds of input on which similar tools have failed."""

import queue

import joblib
import numpy as np
import pandas as pd
import pytest

import lab
from engine.errors import InputError
from engine.protocol.sweeps import Sweep, variants_of
from tests.reading import messages, predicted, predicted_text

QUICK = {"folds": 2}


@pytest.fixture
def table(table_for):
    return table_for("binary")


@pytest.fixture
def saved(tmp_path):
    def saved(frame):
        frame.to_csv(tmp_path / "new.csv", index=False)
        return tmp_path / "new.csv"

    return saved


@pytest.mark.parametrize("model", ["lightgbm", "catboost", "forest", "linear"])
def test_punctuation_in_names_and_values_and_gaps_in_categories(engine, table, saved, model):
    odd = table.replace({"red": "a,b", "green": '"q":'}).set_axis(["a,b", "a;b", "x[0]", '"q":', "[/]", "y"], axis=1)
    path = engine.export(odd, models=model, **QUICK)
    assert list(joblib.load(path).feature_names_in_) == list(odd)[:-1]
    assert predicted(path, saved(odd))["y"].tolist() == joblib.load(path).predict(odd).tolist()


def test_true_and_false_with_blanks(engine, table):
    table = table.assign(flag=[True, False, None] * 100)
    column = engine.inspect(table).columns[-1]
    assert (column.kind, column.missing) == ("boolean", 100)
    assert engine.run(table, **QUICK).score > 0.7


@pytest.mark.parametrize(
    "spell",
    [bool, lambda won: "ab"[won], lambda won: f"this was {['bad', 'good'][won]} indeed"],
    ids=["boolean", "category", "text"],
)
def test_features_of_one_kind_only(engine, table, spell):
    cells = [spell(label == "won") for label in table["y"]]
    if len(str(cells[0])) > 5:
        cells = [f"{cell} number{at}" for at, cell in enumerate(cells)]
    assert engine.run(pd.DataFrame({"x": cells, "y": table["y"]}), keep="x", **QUICK).score > 0.95


def test_nullable_dtypes(engine, table, tmp_path):
    table = table.assign(visits=table["visits"].where(table.index % 7 > 0)).convert_dtypes()
    table.to_parquet(tmp_path / "t.parquet")
    assert engine.run(tmp_path / "t.parquet", **QUICK).fold_scores == engine.run(table, **QUICK).fold_scores


def test_a_new_file_with_one_level_or_a_new_one(engine, table, saved):
    model, new = engine.export(table, **QUICK), table.replace({"square": "oval"})
    whole = predicted(model, saved(new), proba=True)["proba_won"]
    for _, rows in new.groupby("shape"):
        assert predicted(model, saved(rows), proba=True)["proba_won"].tolist() == whole[rows.index].tolist()
    assert f"'shape', {sum(new['shape'] == 'oval')} cells" in predicted_text(model, saved(new))[1]


def test_a_gap_or_an_absurd_value_in_a_column_that_had_none(engine, table):
    new = table.loc[[0] * 4].assign(visits=[np.nan, np.inf, -np.inf, 1e300])
    chances = engine.model(table, models="linear", **QUICK).predict_proba(new)
    assert np.isfinite(chances).all()
    assert (chances == chances[0]).all()


def test_gaps_and_infinities_in_the_target(engine, table_for):
    table = table_for("regression")
    table.loc[:2, "y"] = [np.nan, np.inf, -np.inf]
    report = engine.run(table, **QUICK)
    assert report.facts.rows == 297
    assert "3 rows" in messages(report.warnings)


def test_classes_with_fewer_rows_than_folds(engine, table):
    table.loc[:2, "y"] = ["alone", "pair", "pair"]
    assert all(f"'{name}'" in messages(engine.run(table, folds=3).warnings) for name in ("alone", "pair"))
    chances = engine.predictions(table, folds=3).filter(like="proba_")
    assert chances.sum(axis=1).to_numpy() == pytest.approx(1)
    assert (chances.idxmax(axis=1) == "proba_" + table["y"]).mean() > 0.7


@pytest.mark.parametrize(
    ("labels", "positive"), [((False, True), True), ((-1, 1), 1), ((1, 2), 1), (("no", "yes"), "yes")]
)
def test_labels_come_back_as_they_went_in(engine, table, saved, labels, positive):
    table = table.assign(y=[labels[won] for won in table["y"] == "won"])
    model = engine.export(table, **QUICK)
    assert {(type(label), label) for label in joblib.load(model).predict(table).tolist()} == {
        (type(label), label) for label in labels
    }
    written = predicted(model, saved(table), proba=True)
    assert ((written[f"proba_{labels[1]}"] > 0.5) == (written["y"] == labels[1])).all()
    assert engine.run(table, **QUICK).positive == positive
    assert engine.run(table, positive=str(labels[0]), **QUICK).positive == labels[0]


def test_fewer_rows_than_folds(engine, table_for):
    with pytest.raises(InputError, match="5 folds need at least 5 rows"):
        engine.run(table_for("regression")[:4])


def test_a_metric_that_cannot_be_computed_is_not_zero(engine, table_for):
    table = table_for("regression")
    assert engine.run(table.assign(y=table["y"] - 500), **QUICK).metrics["rmsle"] is None


def test_target_encoding_of_thousands_of_levels_scores_by_chance(engine):
    random = np.random.default_rng(0)
    table = pd.DataFrame({"x": [f"k{at}" for at in random.integers(0, 2000, 5000)], "y": random.integers(0, 2, 5000)})
    assert engine.run(table, encode="target", **QUICK).score == pytest.approx(0.5, abs=0.04)


@pytest.mark.parametrize("model", ["lightgbm", "linear"])
def test_a_column_that_is_empty_in_one_fold_or_in_all(engine, table, model):
    table = table.assign(once=[1.5, 2.5] + [None] * 298, never=None)
    assert engine.run(table, models=model, keep="never", folds=3).score > 0.7


def test_the_working_folder_is_left_alone(cli, table, tmp_path):
    tmp_path.chmod(0o500)
    cli("run", "-", "--target", "y", "--set", "models=catboost", "--set", "folds=2", input=table.to_csv(index=False))
    assert not list(tmp_path.iterdir())


def test_a_shuffled_and_repeated_index(table):
    table = table.sample(200, random_state=0).set_axis(np.arange(200)[::-1] // 2)
    with lab.open(table, target="y", holdout=0, **QUICK) as bench:
        answers = bench.run().predictions()
    assert answers["actual"].astype(object).equals(table["y"].astype(object))


def test_row_sampling_alone_changes_lightgbm(engine, table):
    assert engine.run(table, **{"lightgbm.subsample": 0.5}, **QUICK).score != engine.run(table, **QUICK).score


def test_day_first_dates_stay_day_first(engine, saved):
    days = pd.date_range("2024-01-01", periods=366)
    table = pd.DataFrame({"day": days.strftime("%d/%m/%Y"), "y": np.where(days.month > 6, "late", "early")})
    model, new = engine.export(table, **QUICK), pd.DataFrame({"day": ["02/11/2024", "11/02/2024"]})
    assert predicted(model, saved(new))["y"].tolist() == joblib.load(model).predict(new).tolist() == ["late", "early"]


def test_words_where_numbers_were(engine, table, saved):
    model, new = engine.export(table, **QUICK), table.assign(cost="cheap")
    with pytest.raises(InputError, match="'cost'"):
        predicted(model, saved(new))
    with pytest.raises(ValueError, match="'cost'"):
        joblib.load(model).predict(new)


def test_twenty_rows_under_lightgbm(engine):
    table = pd.DataFrame({"x": np.arange(20) / 3, "y": ["a"] * 10 + ["b"] * 10})
    assert set(engine.model(table).predict(table)) == {"a", "b"}


@pytest.mark.parametrize("method", ["oversample", "smote"])
def test_resampling_changes_only_training_folds_and_shows_the_counts(engine, table, method):
    table = pd.concat([table[table["y"] == "lost"][:120], table[table["y"] == "won"][:40]])
    report = engine.run(table, resample=method, **QUICK)
    assert np.sum(report.confusion, axis=1).tolist() == [120, 40]
    assert "'lost' 60 → 60, 'won' 20 → 60" in messages(report.warnings)


def test_a_transformed_target_keeps_its_units(engine, table_for):
    table, settings = table_for("regression"), {"models": "linear", **QUICK}
    plain, logged = (engine.run(table, target_transform=how, **settings).score for how in ("none", "log1p"))
    assert logged == pytest.approx(plain, rel=0.3)
    predictions = engine.model(table, target_transform="log1p", **settings).predict(table)
    assert predictions.mean() == pytest.approx(table["y"].mean(), rel=0.05)


def test_one_very_slow_model_in_a_sweep(engine, table):
    experiment, events = engine.experiment(table, catboost={"iterations": 100_000, "depth": 10}), queue.SimpleQueue()
    sweep = Sweep(experiment, variants_of(experiment.recipe, {"models": "catboost,linear,tree"}))
    ticket = engine.client.send(sweep, events.put)
    while (progress := events.get(timeout=60)).done < 2:
        pass
    engine.client.cancel(ticket)
    assert [outcome is None for outcome in progress.partial.outcomes] == [True, False, False]
    assert engine.run(table, models="knn", **QUICK).score > 0.7
