import queue

import joblib
import numpy as np
import pytest

from engine import protocol
from engine.client import Client
from engine.protocol.sweeps import Sweep, variants_of
from tests.dask_cluster import dask_cluster


def test_a_cluster_gives_the_local_scores_and_outlasts_a_worker(engine, table_for, tmp_path, monkeypatch):
    experiment = engine.experiment(table_for("binary"), folds=3, models="linear,tree", ensemble="stack")
    sweep = Sweep(experiment, variants_of(experiment.recipe, {"tree.max_depth": "1..6", "impute": "median,constant"}))
    local, events = engine.client.call(sweep), queue.SimpleQueue()
    monkeypatch.setenv("LAB_HOME", str(tmp_path / "home"))
    with dask_cluster(tmp_path) as (address, workers), Client(scheduler=address) as client:
        client.call(protocol.Export(experiment, str(tmp_path / "model.joblib")))
        client.send(sweep, events.put)
        while isinstance(event := events.get(timeout=60), protocol.Progress):
            if event.done:
                workers[0].kill()
    assert workers[0].returncode and not (tmp_path / "unused").exists()
    for theirs, ours in zip(event.answer.outcomes, local.outcomes, strict=True):
        assert theirs.fold_metrics["log_loss"] == pytest.approx(ours.fold_metrics["log_loss"], abs=1e-9)
    rows, here = table_for("binary"), engine.model(table_for("binary"), **dict(experiment.recipe.chosen))
    np.testing.assert_allclose(joblib.load(tmp_path / "model.joblib").predict_proba(rows), here.predict_proba(rows))


def test_an_address_that_cannot_be_used_is_named(cli):
    assert (
        "nonsense://here" in cli("run", "sample:iris", "--set=seed=91", "--scheduler=nonsense://here", status=2).stderr
    )
