from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics
from sklearn.calibration import calibration_curve
from sklearn.naive_bayes import GaussianNB

from engine.evaluation import curves
from engine.protocol import Predictions, Run
from engine.protocol.curves import CALIBRATION, ERRORS, LIFT, PRECISION_RECALL, ROC, TraceCurves, TraceLearning
from engine.steps.folds import make_folds


def assert_traces(line, xs, ys):
    """Each drawn point is one of the curve's, and none of the curve's is visibly far from a drawn one."""
    whole = np.column_stack([xs, ys])
    gaps = np.abs(np.array(line)[:, None] - whole)
    assert gaps.max(axis=2).min(axis=1).max() < 1e-12
    assert (gaps / np.ptp(whole, axis=0)).max(axis=2).min(axis=0).max() < 0.004


@pytest.mark.parametrize(
    ("task", "model", "label"), [("binary", "tree", None), ("binary", "linear", None), ("multiclass", "linear", 2)]
)
def test_every_curve_equals_scikit_learns(engine, table_for, task, model, label):
    experiment = engine.experiment(table_for(task), models=model)
    kept, found = engine.client.call(Predictions(experiment)), engine.client.call(TraceCurves(experiment, label))
    name = found.classes[found.label]
    truth, chances = kept["actual"] == name, kept[f"proba_{name}"]
    assert_traces(found.lines[ROC], *metrics.roc_curve(truth, chances)[:2])
    precision, recall, cuts = metrics.precision_recall_curve(truth, chances)
    assert_traces(found.lines[PRECISION_RECALL], recall, precision)
    assert_traces(found.lines[LIFT], [(chances >= cut).mean() for cut in cuts], precision[:-1] / truth.mean())
    assert_traces(found.lines[CALIBRATION], *calibration_curve(truth, chances, n_bins=10, strategy="quantile")[::-1])
    expected = metrics.precision_recall_fscore_support(kept["actual"], kept["prediction"], labels=found.classes)
    for name, own, *figures in zip(found.classes, found.per_class, *expected, strict=True):
        assert [*(own.metrics[key] for key in ("precision", "recall", "f1")), own.rows] == pytest.approx(figures)
        pair = kept["actual"] == name, kept[f"proba_{name}"]
        assert own.metrics["roc_auc"] == pytest.approx(metrics.roc_auc_score(*pair))
        assert own.metrics["average_precision"] == pytest.approx(metrics.average_precision_score(*pair))


def test_the_error_curve_counts_the_rows_within_each_error(engine, table_for):
    experiment = engine.experiment(table_for("regression"), models="linear")
    kept = engine.client.call(Predictions(experiment))
    for error, share in engine.client.call(TraceCurves(experiment)).lines[ERRORS]:
        assert ((kept["prediction"] - kept["actual"]).abs() <= error).mean() == pytest.approx(share, abs=0.004)


@pytest.mark.parametrize("positive", ["won", "lost"])
def test_the_matrix_at_a_threshold_is_that_of_a_run_with_it(engine, table_for, positive):
    # Four neighbours give many ties, at a half too.
    experiment = engine.experiment(table_for("binary"), models="knn", positive=positive, **{"knn.n_neighbors": 4})
    found = engine.client.call(TraceCurves(experiment))
    assert found.cuts[found.own_cut].threshold == 0.5
    for cut in (cut for cut in found.cuts if cut.threshold in (0.25, 0.5, 0.9)):
        run = engine.client.call(Run(replace(experiment, recipe=experiment.recipe.with_({"threshold": cut.threshold}))))
        order = [1 - found.label, found.label]
        assert np.array(run.confusion)[order][:, order].tolist() == cut.confusion


def test_a_long_curve_is_thinned_and_keeps_its_shape():
    random = np.random.default_rng(0)
    truth = random.integers(2, size=8000)
    whole = curves.roc(truth, (truth + random.normal(size=8000)).clip(0))
    line = curves.thinned(whole)
    assert len(line) < min(1200, len(whole[0]))
    assert_traces(line, *whole)


def test_fewer_rows_are_nested_and_respect_classes_groups_and_time():
    random = np.random.default_rng(0)
    y, groups, times = (np.arange(400) < 8).astype(int), random.integers(50, size=400), random.integers(40, size=400)
    for ties in ({}, {"group": groups}, {"time": times}):
        few, more, every = (curves.fewer_rows(y, True, ties, share, 0) for share in (0.25, 0.5, 1))
        assert set(few) < set(more) < set(every) == set(range(400))
        assert 100 <= len(few) < 120
        if "group" in ties:
            assert not set(groups[few]) & set(np.delete(groups, few))
        elif "time" in ties:
            assert times[few].min() > np.delete(times, few).max()
        else:
            assert y[few].sum() == 2


def test_the_learning_curve_equals_scikit_learns_on_the_same_rows(engine):
    random = np.random.default_rng(0)
    x = random.normal(size=(300, 3)).round(4)
    y = (x[:, 0] + random.normal(size=300) > 0).astype(int)
    table = pd.DataFrame(x, columns=list("abc")).assign(y=y)
    found = engine.client.call(TraceLearning(engine.experiment(table, models="naive_bayes", scale="none"), "accuracy"))
    for share, point in zip((0.1, 0.2, 0.4, 0.7, 1), found, strict=True):
        scores = []
        for train, test in make_folds(y, True, 5, 0):
            rows = train[curves.fewer_rows(y[train], True, {}, share, 0)]
            model = GaussianNB(var_smoothing=0.01).fit(x[rows], y[rows])
            scores.append((model.score(x[rows], y[rows]), model.score(x[test], y[test])))
        assert [point.training, point.validation] == pytest.approx(np.mean(scores, axis=0).tolist())


@pytest.mark.parametrize(
    ("task", "settings"),
    [
        ("regression", {"models": "linear", "time": "cost", "target_transform": "log1p"}),
        ("multiclass", {"models": "linear,tree", "ensemble": "stack", "group": "cost", "train_rows": "cost < 30"}),
    ],
)
def test_the_learning_curve_ends_at_the_runs_score(engine, table_for, task, settings):
    experiment = engine.experiment(table_for(task), **settings)
    found = engine.client.call(TraceLearning(experiment))
    assert found[0].rows < found[-1].rows / 3
    assert found[-1].validation == pytest.approx(engine.client.call(Run(experiment)).score)
