import sqlite3

import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.metrics import roc_auc_score

from engine.errors import InputError, LabError
from engine.history.store import History
from engine.protocol.history import Editing, ListRuns, LoadEditing, MarkRun, SaveEditing
from engine.protocol.runs import RevealHoldout
from engine.recipe import Recipe
from tests.engine.contract import posed

QUICK = {"models": "linear", "folds": 2}


@pytest.fixture
def path(table_for, tmp_path):
    """The history goes by content, so each test's is its own."""
    table_for("binary").assign(test=tmp_path.name).to_csv(tmp_path / "t.csv", index=False)
    return tmp_path / "t.csv"


def reveal(engine, path, **settings):
    return engine.client.call(RevealHoldout(engine.experiment(path, **QUICK | {"holdout": 0.2} | settings)))


def runs(engine, path):
    return engine.client.call(ListRuns(engine.source(path)))


def test_looks_are_counted_and_an_export_is_none(engine, path):
    engine.export(path, **QUICK, holdout=0.2)
    looks = [reveal(engine, path), reveal(engine, path, seed=1), reveal(engine, path, holdout=0.1)]
    assert [(look.looks, look.seen, look.rows) for look in looks] == [(1, False, 60), (2, False, 60), (3, False, 30)]
    with pytest.raises(InputError, match="nothing to reveal"):
        reveal(engine, path, holdout=0)


@pytest.mark.parametrize("change", [{"holdout": 0}, {"holdout": 0.1}, {"time": "cost"}, {"group": "cost"}], ids=str)
def test_a_run_that_used_its_rows_marks_the_holdout_as_seen(engine, path, change):
    engine.run(path, **QUICK | {"holdout": 0.2} | change)
    assert reveal(engine, path).seen


def test_the_holdout_s_score_is_that_of_a_fit_on_the_other_rows(engine, path):

    table, held = pd.read_csv(path), posed(engine, path, holdout=0.2).holdout
    model = clone(engine.model(path, **QUICK, holdout=0.2)).fit(table.drop(held), table["y"].drop(held))
    expected = roc_auc_score(table["y"][held], model.predict_proba(table.loc[held])[:, 1])
    assert reveal(engine, path).score == pytest.approx(expected)


def test_runs_keep_their_number_name_and_whole_recipe(engine, path):
    odd = QUICK | {"models": [{"model": "tree", "max_depth": 2}], "formulas.a.b": "cost * 2", "drop": ["size"]}
    first = engine.run(path, **odd).record
    engine.client.call(MarkRun(engine.experiment(path, **odd), "[b shallow", True))
    engine.run(path, **odd, impute="mean")
    engine.run(path, **odd)
    kept = runs(engine, path)
    assert [(run.number, run.title, run.starred) for run in kept] == [
        (1, "[b shallow", True),
        (2, "impute: auto → mean", False),
    ]
    assert (kept[0].recipe, kept[0].fold_metrics) == (first.recipe, first.fold_metrics)


def test_runs_follow_a_moved_file_and_notice_a_changed_one(engine, path):
    engine.run(path, **QUICK)
    moved = path.rename(path.with_name("moved.csv"))
    assert [run.current for run in runs(engine, moved)] == [True]
    engine.run(moved, **QUICK)
    moved.write_text("".join(moved.read_text().splitlines(keepends=True)[:-5]))
    engine.run(moved, **QUICK)
    assert [(run.rows, run.current) for run in runs(engine, moved)] == [(300, False), (295, True)]


def test_the_edited_recipe_and_the_baseline_come_back(engine, path):
    editing = Editing(Recipe().with_({"reducer": "pca"}), Recipe())
    assert engine.client.call(LoadEditing(engine.source(path), "y")) is None
    engine.client.call(SaveEditing(engine.source(path), "y", editing))
    assert engine.client.call(LoadEditing(engine.source(path), "y")) == editing


def test_a_newer_history_is_left_as_it_is(tmp_path):
    history = History(tmp_path)
    sqlite3.connect(history.path).execute("PRAGMA user_version = 999").connection.close()
    with pytest.raises(LabError, match="newer lab"):
        history.recent_tables()
    assert list(tmp_path.iterdir()) == [history.path]
