import os
import queue
import shutil
import signal

import numpy as np
import psutil
import pytest

from engine import protocol
from engine.client import Client
from engine.errors import LabError
from engine.recipe import Recipe
from engine.runtime.cache import Cache
from tests.terminal import workers_of

ENDLESS = {"models": "catboost", "catboost.iterations": 100_000, "catboost.depth": 10}


def family_of(client):
    leader = psutil.Process(client.pid)
    return [leader, *leader.children(recursive=True)]


def start_endless_run(engine, client, table):
    """Returns once both workers are inside native code."""
    events = queue.SimpleQueue()
    client.call(protocol.Run(engine.experiment(table, models="dummy", seed=np.random.randint(10**9))))
    workers = workers_of(client.pid)
    busy = [process.cpu_times().user + 0.2 for process in workers]
    ticket = client.send(protocol.Run(engine.experiment(table, **ENDLESS)), events.put)
    while any(process.cpu_times().user < then for process, then in zip(workers, busy, strict=True)):
        os.sched_yield()
    return ticket, events, workers


def ending(events):
    while isinstance(event := events.get(timeout=60), protocol.Progress):
        pass
    return event


def test_cancelling_kills_native_work_and_the_next_run_is_served(engine, table_for):
    ticket, _, workers = start_endless_run(engine, engine.client, table_for("binary"))
    engine.client.cancel(ticket)
    assert engine.run(table_for("binary"), models="linear", seed=11).score > 0.8
    assert not psutil.wait_procs(workers, timeout=10)[1]


def test_a_killed_worker_fails_one_run(engine, table_for):
    _, events, workers = start_endless_run(engine, engine.client, table_for("binary"))
    workers[0].kill()
    assert "catboost died" in str(ending(events).error)
    assert engine.run(table_for("binary"), models="linear", seed=12).score > 0.8


def test_a_model_that_raises_fails_one_run(engine, table_for):
    unchecked = Recipe((("lightgbm.num_leaves", -1),))
    with pytest.raises(LabError, match="lightgbm failed"):
        engine.client.call(protocol.Run(protocol.Experiment(engine.source(table_for("binary")), "y", unchecked)))
    assert engine.run(table_for("binary")).score > 0.8


@pytest.mark.parametrize("how", ["close", "kill"])
def test_no_process_outlives_the_engine(engine, table_for, how):
    with Client(jobs=2) as client:
        _, events, _ = start_endless_run(engine, client, table_for("binary"))
        family = family_of(client)
        if how == "kill":
            os.kill(client.pid, signal.SIGKILL)
            assert "engine has stopped" in str(ending(events).error)
    _, alive = psutil.wait_procs(family, timeout=5)
    assert all(process.status() == psutil.STATUS_ZOMBIE for process in alive)


def test_folds_are_reported_as_they_end(engine, table_for):
    seen = []
    request = protocol.Run(engine.experiment(table_for("binary"), models="forest", seed=13))
    final = engine.client.call(request, lambda progress: progress.partial and seen.append(progress.partial))
    assert seen and seen[0].folds_done < 5
    assert sum(map(sum, seen[0].confusion)) == 60 * seen[0].folds_done
    assert all(score in (None, last) for score, last in zip(seen[0].fold_scores, final.fold_scores, strict=True))


def test_nothing_is_fitted_twice(engine, table_for):
    """A member's fitting time is kept with its answers, so an equal time means that it was not fitted again."""
    table = table_for("binary").dropna()
    alone = [engine.run(table, models=name).members[0].seconds for name in ("lightgbm", "linear")]
    for change in ({"ensemble": "stack"}, {"metric": "accuracy"}, {"impute": "mean"}, {"scale": "standard"}):
        assert [member.seconds for member in engine.run(table, models="lightgbm,linear", **change).members] == alone


def test_the_cache_can_be_deleted_or_damaged(engine, table_for, lab_home):
    before = engine.run(table_for("binary"), seed=14)
    for entry in (lab_home / "cache").glob("*.pickle"):
        entry.write_bytes(entry.read_bytes()[:20])
    assert engine.run(table_for("binary"), seed=14).fold_scores == before.fold_scores
    shutil.rmtree(lab_home / "cache")
    assert engine.run(table_for("binary"), seed=14).fold_scores == before.fold_scores


def test_the_cache_evicts_what_was_used_longest_ago(tmp_path):
    cache = Cache(tmp_path, cap=5000)
    for age, key in enumerate("abc"):
        cache.put(key, bytes(1000))
        os.utime(tmp_path / f"{key}.pickle", (age, age))
    cache.get("a")
    cache.put("d", bytes(1000))
    assert [key for key in "abcd" if cache.get(key)] == ["a", "c", "d"]


def test_a_table_larger_than_the_cap_still_runs(cli, monkeypatch, tmp_path):
    monkeypatch.setenv("LAB_HOME", str(tmp_path))
    monkeypatch.setenv("LAB_CACHE_MB", "1")
    assert cli("run", "sample:digits", "--set=models=linear", "--set=folds=2", "--json").json["score"] > 0.9


def test_the_holdout_stays_put_and_is_never_scored(engine, table_for):
    table = table_for("binary")
    rows = engine.predictions(table, holdout=0.2).index
    assert len(rows) == 240
    assert engine.predictions(table, holdout=0.2, seed=3, folds=3, drop="cost").index.equals(rows)
    scrambled = table.copy()
    scrambled.loc[~table.index.isin(rows), ["size", "cost"]] = 1e6
    settings = {"holdout": 0.2, "models": "lightgbm,linear", "features": "unskew"}
    assert engine.run(scrambled, **settings).fold_scores == engine.run(table, **settings).fold_scores


def test_a_file_that_changed_is_not_mixed_with_its_old_scores(engine, table_for):
    experiment = engine.experiment(table_for("binary"))
    table_for("multiclass").to_csv(experiment.source.location, index=False)
    with pytest.raises(LabError, match="has changed"):
        engine.client.call(protocol.Run(experiment))
