"""Curves of out-of-fold answers, each as its x and its y, and the rows for a learning curve.

`truth` marks one class, and `chances` are for it.
"""

import numpy as np
from sklearn.calibration import calibration_curve
from sklearn.metrics import precision_recall_curve, roc_curve

from engine.steps.folds import Ties
from engine.steps.metrics import counts_by_threshold

Curve = tuple[np.ndarray, np.ndarray]

_CELLS = 300  # across a plot; more than any terminal has dots


def roc(truth: np.ndarray, chances: np.ndarray) -> Curve:
    return roc_curve(truth, chances)[:2]


def precision_recall(truth: np.ndarray, chances: np.ndarray) -> Curve:
    precision, recall, _ = precision_recall_curve(truth, chances)
    return recall[::-1], precision[::-1]


def calibration(truth: np.ndarray, chances: np.ndarray) -> Curve:
    """In tenths of the rows, since equal widths would leave a rare class with nearly empty bins."""
    happened, predicted = calibration_curve(truth, chances.clip(0, 1), n_bins=10, strategy="quantile")
    return predicted, happened


def lift(truth: np.ndarray, chances: np.ndarray) -> Curve:
    """For the likeliest share of the rows: how many times as common the class is there."""
    _, hits, false_alarms = counts_by_threshold(truth, chances)
    return (hits + false_alarms) / len(truth), hits / (hits + false_alarms) / truth.mean()


def errors(y: np.ndarray, predicted: np.ndarray) -> Curve:
    """The share of rows within each error. The worst fiftieth would squeeze the rest against the axis."""
    shares = np.arange(99) / 100
    return np.quantile(np.abs(predicted - y), shares, method="inverted_cdf"), shares


def thinned(curve: Curve) -> list[tuple[float, float]]:
    """The points on both sides of each visible step, so that corners stay where they are."""
    points = np.column_stack(curve)
    cells = np.floor(points / np.maximum(np.ptp(points, axis=0), 1e-300) * _CELLS)
    steps = (cells[1:] != cells[:-1]).any(axis=1)
    return list(map(tuple, points[np.append(True, steps) | np.append(steps, True)].tolist()))


def fewer_rows(y: np.ndarray, classify: bool, ties: Ties, share: float, seed: int) -> np.ndarray:
    """About a share of these rows: the latest times, or else whole groups with the classes in proportion.

    A larger share holds every smaller one.
    """
    if "time" in ties:
        places = -ties["time"]
    else:
        _, firsts, units = np.unique(ties.get("group", np.arange(len(y))), return_index=True, return_inverse=True)
        classes = y[firsts] if classify else np.zeros(len(firsts))
        random, places = np.random.default_rng(seed), np.empty(len(firsts))
        for own in (classes == label for label in np.unique(classes)):
            places[own] = random.permutation(own.sum()) / own.sum()
        places = places[units]
    return np.flatnonzero(places <= np.quantile(places, share, method="inverted_cdf"))
