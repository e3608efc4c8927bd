"""What makes answers come sooner must leave them as they are."""

import mmap
import os
from functools import partial
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from sklearn.feature_extraction.text import TfidfVectorizer

from engine import protocol
from engine.planning.plan import MemberPlan
from engine.protocol.ahead import LookAhead, NoteGlimpses
from engine.protocol.comparing import CorrectScore
from engine.protocol.history import ListRuns
from engine.runtime.cache import Cache
from engine.runtime.costs import Costs
from engine.runtime.rows import Rows, Stored
from engine.runtime.tasks import remembered
from engine.steps.matrix import Matrix


def test_a_glimpse_is_the_real_change_and_counts_only_towards_the_correction(engine, table_for):
    table = table_for("binary").assign(y=np.random.default_rng(5).random(300) < 0.5)
    experiment = engine.experiment(table, models="tree", folds=3)
    first = engine.client.call(protocol.Run(experiment))
    recipes = tuple(experiment.recipe.with_({"tree.max_depth": depth}) for depth in (1, 2, 3, 9))
    glimpses = engine.client.call(LookAhead(experiment, recipes))
    assert len(engine.client.call(ListRuns(experiment.source, "y"))) == 1
    assert engine.client.call(CorrectScore(experiment)).corrected_score == first.score
    engine.client.call(NoteGlimpses(first.record.split, recipes))
    correction = engine.client.call(CorrectScore(experiment))
    assert (correction.best_run, correction.corrected_over) == (1, 5) and correction.corrected_score < first.score
    chosen = engine.client.call(protocol.Run(protocol.Experiment(experiment.source, "y", recipes[0])))
    assert glimpses[recipes[0]].verdict.difference == pytest.approx(chosen.score - first.score)


def test_looking_ahead_leaves_the_holdout_and_slow_fits_alone(engine, table_for):
    experiment = engine.experiment(table_for("binary")[1:], models="linear", holdout=0.2)
    unsealed, slow = map(
        experiment.recipe.with_, ({"holdout": 0}, {"models": "catboost", "catboost.iterations": 10**5})
    )
    glimpses = engine.client.call(LookAhead(experiment, (unsealed, slow)))
    assert not glimpses[unsealed].verdict and not glimpses[slow].verdict and glimpses[slow].seconds > 15
    assert not engine.client.call(protocol.runs.RevealHoldout(experiment)).seen


def test_a_slow_run_on_a_large_table_begins_with_an_estimate(engine):
    random = np.random.default_rng(0)
    table = pd.DataFrame({"x": random.normal(size=61_000).round(4)})
    experiment = engine.experiment(table.assign(y=table["x"] + random.normal(size=61_000) > 0), duplicates="apart")
    # Early stopping ends it long before the number of trees that makes it look slow.
    slow = experiment.recipe.with_({"lightgbm.n_estimators": 10**5, "lightgbm.early_stopping": 3})
    seen = []
    final = engine.client.call(
        protocol.Run(protocol.Experiment(experiment.source, "y", slow)),
        lambda progress: progress.partial and seen.append(progress.partial),
    )
    assert (seen[0].estimate, seen[0].facts.rows, seen[0].record.complete) == (True, 15_000, False)
    assert (final.estimate, final.facts.rows) == (False, 61_000)
    assert seen[0].score == pytest.approx(final.score, abs=0.03)
    assert [run.rows for run in engine.client.call(ListRuns(experiment.source, "y"))] == [61_000]


def test_commands_that_were_answered_before_import_no_model_library(cli, tmp_path, monkeypatch):
    monkeypatch.setenv("LAB_HOME", str(tmp_path))
    commands = [("compare", "sample:iris", "--vary=models=linear,tree"), ("run", "sample:iris", "--set=models=tree")]
    first = cli(*commands[0], "--json").json
    # From here on, importing any of them fails in every process.
    (tmp_path / "barred").mkdir()
    for name in ("numpy", "pandas", "sklearn", "lightgbm", "catboost"):
        (tmp_path / "barred" / f"{name}.py").write_text("raise SystemExit('imported')")
    assert cli(*commands[0], "--json", path=tmp_path / "barred").json == first
    assert cli(*commands[1], "--json", path=tmp_path / "barred").json["score"] == first["runs"][1]["score"]
    assert not (tmp_path / "engine.log").read_text()


def test_rows_are_mapped_and_shared_columns_are_stored_once(tmp_path):
    cache, numbers = Cache(tmp_path, 10**9), Rows("numbers", {"a": np.arange(1e6), "b": np.ones(10**6)})
    loaded = Stored.of(Rows("own", {"c": np.arange(3), "a": numbers.value["a"]}, numbers), cache).load()
    assert list(loaded) == ["c", "a"] and (loaded["a"] == numbers.value["a"]).all()
    assert (tmp_path / "rows-own.pickle").stat().st_size < 1000
    owner = loaded["a"]
    while isinstance(owner, np.ndarray):
        owner = owner.base
    assert isinstance(owner.obj, mmap.mmap)


def test_one_flipped_byte_in_an_array_is_a_damaged_entry(tmp_path):
    (cache := Cache(tmp_path, 10**9)).put("key", np.zeros(1000))
    with (tmp_path / "key.pickle").open("r+b") as file:
        os.pwrite(file.fileno(), b"\x01", 5000)
    assert cache.get("key") is None


def test_words_are_counted_once_whatever_happens_to_the_other_columns(tmp_path):
    texts, fits = np.array(["red fox", "red hen", "old hen"], object), []
    for numbers in (np.zeros(3), np.ones(3)):
        step = Matrix(words=TfidfVectorizer(), dense=True)
        step.remember = partial(remembered, Cache(tmp_path, 10**9), SimpleNamespace(key="fold"))
        matrix = step.fit_transform({"n": numbers, "text": texts})
        np.testing.assert_allclose(matrix, np.column_stack([numbers, TfidfVectorizer().fit_transform(texts).toarray()]))
        fits.append([entry.stat().st_ino for entry in tmp_path.iterdir()])
    assert len(fits[0]) == 1 and fits[0] == fits[1]


def test_costs_learn_from_measured_runs_and_last(tmp_path):
    small, large = (MemberPlan("svm", (), (), seconds={"svm": guess}) for guess in (1.0, 10.0))
    Costs(Cache(tmp_path, 10**9)).learn("table", small, 4.0)
    costs = Costs(Cache(tmp_path, 10**9))
    assert costs.of_fold("table", large) == 40 and 10 < costs.of_fold("another table", large) < 40
