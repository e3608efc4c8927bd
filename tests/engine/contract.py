"""What every recipe must do, whatever is in it."""

import numpy as np
import pytest
from sklearn.base import clone
from sklearn.model_selection import cross_validate

from engine.data.identity import fingerprint
from engine.data.loading import load_table
from engine.history.holdouts import Holdouts
from engine.history.store import History
from engine.planning.inputs import select_inputs
from engine.planning.problem import pose
from engine.planning.resolve import resolve


def posed(engine, data, target="y", **settings):
    """The rows, folds and holdout that the engine uses."""
    experiment = engine.experiment(data, target, **settings)
    table = load_table(experiment.source, experiment.recipe, fingerprint(experiment.source))
    return pose(table, target, experiment.recipe, Holdouts(History(engine.folder)))


def planned(engine, data, target="y", **settings):
    problem, recipe = posed(engine, data, target, **settings), engine.experiment(data, target, **settings).recipe
    return resolve(recipe, problem, lambda own: select_inputs(problem, own))[0]


def saved(engine, table):
    """One file for many requests, so that it is read once."""
    return engine.source(table).location


def assert_export_is_what_was_scored(engine, path, rows, y, target="y", /, **settings):
    """`rows` and `y` are the file's, as a user would read them. Returns the run's report and the export."""
    settings |= {"nested": "yes"}
    report, model = engine.run(path, target, **settings), engine.model(path, target, **settings)
    problem = posed(engine, path, target, **settings)
    predicted = model.predict(rows)
    assert len(predicted) == len(y)
    assert set(predicted) <= set(y) if report.classes else np.isfinite(predicted).all()

    def own_loss(fitted, rows, y):
        """Of all the metrics, these two notice any change in any answer."""
        if not report.classes:
            return np.abs(fitted.predict(rows) - y).mean()
        chances = fitted.predict_proba(rows)[np.asarray(y)[:, None] == fitted.classes_]
        return -np.log(chances.clip(np.finfo(float).eps)).mean()

    scoring = {"log_loss": own_loss, "accuracy": "accuracy"} if report.classes else {"mae": own_loss}
    folds = [(problem.rows[train], problem.rows[test]) for train, test in problem.folds]
    scores = cross_validate(clone(model), rows, y, cv=folds, scoring=scoring, error_score="raise")
    for metric in scoring:
        assert scores[f"test_{metric}"] == pytest.approx(report.record.fold_metrics[metric], rel=1e-5, abs=1e-9)
    return report, model
