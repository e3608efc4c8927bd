"""The metrics. They are among the steps since an export's `fit` tunes by them.

They equal scikit-learn's, whose checks on every call would cost more than a cached run. A metric that cannot be
computed is NaN. `answers` are predicted numbers, or a column of probabilities for each class.
"""

from typing import Any

import numpy as np

from .losses import LOSSES
from .portable import Portable

FROM_PROBABILITIES = ("roc_auc", "average_precision", "log_loss")


class Scorer(Portable):
    """`costs` are those of a false positive and of a false negative."""

    def __init__(self, metric: str, positive: int = 1, costs: tuple[float, float] = (1.0, 1.0)) -> None:
        self.metric = metric
        self.positive = positive
        self.costs = costs

    def all(self, y: np.ndarray, answers: np.ndarray, called: np.ndarray | None = None) -> dict[str, float]:
        """`called` are the predicted classes, where they are not the likeliest ones."""
        with np.errstate(all="ignore"):
            if answers.ndim == 1:
                found = _of_numbers(y, answers)
            else:
                found = (
                    self.of_counts(confusion(y, answers, called))
                    | self._of_ranks(y, answers)
                    | {"log_loss": _log_loss(y, answers)}
                )
        return {name: float(value) if np.isfinite(value) else np.nan for name, value in found.items()}

    def score(self, y: np.ndarray, answers: np.ndarray, called: np.ndarray | None = None, metric: str = "") -> float:
        """One metric, without the cost of the others."""
        metric = metric or self.metric
        with np.errstate(all="ignore"):
            if answers.ndim == 1:
                return float(_of_numbers(y, answers)[metric])
            if metric == "log_loss":
                return _log_loss(y, answers)
            found = (
                self._of_ranks(y, answers)
                if metric in FROM_PROBABILITIES
                else self.of_counts(confusion(y, answers, called))
            )
        return float(found[metric])

    def of_counts(self, counts: np.ndarray) -> dict[str, Any]:
        """The metrics of a confusion matrix, or of a stack of them."""
        counts, positive = counts.astype(float), self.positive
        right, true, called = np.diagonal(counts, axis1=-2, axis2=-1), counts.sum(axis=-1), counts.sum(axis=-2)
        rows, hits, occurs = true.sum(axis=-1), right.sum(axis=-1), true + called > 0
        with np.errstate(all="ignore"):
            each = {"precision": right / called, "recall": right / true, "f1": 2 * right / (true + called)}
            means = {name: np.nansum(values, axis=-1) / occurs.sum(axis=-1) for name, values in each.items()}
            spreads = (rows**2 - (called**2).sum(axis=-1)) * (rows**2 - (true**2).sum(axis=-1))
            found = {
                "accuracy": hits / rows,
                "balanced_accuracy": np.nansum(each["recall"], axis=-1) / (true > 0).sum(axis=-1),
                "f1_macro": means.pop("f1"),
                "mcc": (hits * rows - (true * called).sum(axis=-1)) / np.sqrt(spreads),
            }
        if counts.shape[-1] > 2:
            return found | means
        cost = self.costs[0] * counts[..., 1 - positive, positive] + self.costs[1] * counts[..., positive, 1 - positive]
        return found | {name: values[..., positive] for name, values in each.items()} | {"cost": cost / rows}

    def _of_ranks(self, y: np.ndarray, probabilities: np.ndarray) -> dict[str, float]:
        ranked = [self.positive] if probabilities.shape[1] == 2 else np.unique(y).tolist()
        areas = np.mean([_areas(y == label, probabilities[:, label]) for label in ranked], axis=0)
        return {"roc_auc": areas[0], "average_precision": areas[1]}


def merit(metric: str, scores: Any) -> Any:
    """Scores turned so that higher is better, and NaN is worst."""
    return np.nan_to_num(np.multiply(scores, -1 if metric in LOSSES else 1), nan=-np.inf)


def confusion(y: np.ndarray, probabilities: np.ndarray, called: np.ndarray | None = None) -> np.ndarray:
    classes = probabilities.shape[1]
    called = probabilities.argmax(axis=1) if called is None else called
    return np.bincount(y * classes + called, minlength=classes**2).reshape(classes, classes)


def confusions_at(thresholds: np.ndarray, y: np.ndarray, probabilities: np.ndarray, positive: int) -> np.ndarray:
    """A two-class confusion matrix for each threshold."""
    counts = np.zeros((len(thresholds), 2, 2), dtype=int)
    for label in (0, 1):
        chances = np.sort(probabilities[y == label, positive])
        counts[:, label, 1 - positive] = np.searchsorted(chances, thresholds)
        counts[:, label, positive] = len(chances) - counts[:, label, 1 - positive]
    return counts


def counts_by_threshold(truth: np.ndarray, scores: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """For each distinct score, from the highest: itself, and the true and false positives at or above it."""
    order = np.argsort(-scores)
    last = np.append(np.flatnonzero(np.diff(scores[order])), len(order) - 1)
    hits = np.cumsum(truth[order])[last]
    return scores[order][last], hits, last + 1 - hits


def _of_numbers(y: np.ndarray, predicted: np.ndarray) -> dict[str, float]:
    squared = np.mean((predicted - y) ** 2)
    return {
        "rmse": np.sqrt(squared),
        "mae": np.mean(np.abs(predicted - y)),
        "rmsle": np.sqrt(np.mean((np.log1p(predicted) - np.log1p(y)) ** 2)),
        "r2": 1 - squared / np.var(y),
    }


def _log_loss(y: np.ndarray, probabilities: np.ndarray) -> float:
    tiny = np.finfo(float).eps
    return float(-np.log(np.clip(probabilities[np.arange(len(y)), y], tiny, 1 - tiny)).mean())


def _areas(truth: np.ndarray, scores: np.ndarray) -> tuple[float, float]:
    """Under the ROC curve, and under the precision-recall curve."""
    _, hits, false_alarms = counts_by_threshold(truth, scores)
    recall = np.append(0, hits) / hits[-1]
    roc = np.trapezoid(recall, np.append(0, false_alarms) / false_alarms[-1])
    return float(roc), float(np.diff(recall) @ (hits / (hits + false_alarms)))
