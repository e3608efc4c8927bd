"""Every metric of a task, in one pass.

They equal scikit-learn's, whose checks on every call would cost more than a cached run. A metric that cannot be
computed is NaN.
"""

import numpy as np

from engine.steps.combine import decide

WHY_MISSING = {
    "rmsle": "some values or predictions are -1 or less",
    "r2": "the target does not vary in some fold",
    "precision": "no row was predicted positive in some fold",
    "mcc": "only one class occurs or was predicted in some fold",
}


def why_missing(metric: str) -> str:
    return WHY_MISSING.get(metric, "some fold has no row of a class that it needs; try fewer folds")


def all_metrics(y: np.ndarray, answers: np.ndarray, positive: int = 1) -> dict[str, float]:
    """`answers` are predicted numbers, or a column of probabilities for each class."""
    with np.errstate(all="ignore"):
        found = _regression(y, answers) if answers.ndim == 1 else _classification(y, answers, positive)
    return {name: float(value) if np.isfinite(value) else np.nan for name, value in found.items()}


def confusion(y: np.ndarray, answers: np.ndarray) -> np.ndarray:
    classes = answers.shape[1]
    return np.bincount(y * classes + decide(answers), minlength=classes**2).reshape(classes, classes)


def guesses(trained_on: np.ndarray, rows: int, classes: int) -> np.ndarray:
    """The answers of a model that knows only the target."""
    if classes:
        return np.tile(np.bincount(trained_on, minlength=classes) / len(trained_on), (rows, 1))
    return np.full(rows, trained_on.mean())


def _regression(y: np.ndarray, predicted: np.ndarray) -> dict[str, float]:
    squared = np.mean((predicted - y) ** 2)
    return {
        "rmse": np.sqrt(squared),
        "mae": np.mean(np.abs(predicted - y)),
        "rmsle": np.sqrt(np.mean((np.log1p(predicted) - np.log1p(y)) ** 2)),
        "r2": 1 - squared / np.var(y),
    }


def _classification(y: np.ndarray, probabilities: np.ndarray, positive: int) -> dict[str, float]:
    counts = confusion(y, probabilities).astype(float)
    right, true, called, rows = np.diag(counts), counts.sum(axis=1), counts.sum(axis=0), len(y)
    precision, recall, f1 = right / called, right / true, 2 * right / (true + called)
    binary = len(true) == 2
    ranked = [positive] if binary else np.flatnonzero(true).tolist()
    areas = np.mean([_areas(y == label, probabilities[:, label]) for label in ranked], axis=0)
    tiny = np.finfo(float).eps
    metrics = {
        "accuracy": right.sum() / rows,
        "balanced_accuracy": recall[true > 0].mean(),
        "f1_macro": f1[true + called > 0].mean(),
        "precision": precision[positive] if binary else np.nan_to_num(precision)[true + called > 0].mean(),
        "recall": recall[positive] if binary else np.nan_to_num(recall)[true + called > 0].mean(),
        "roc_auc": areas[0],
        "average_precision": areas[1],
        "log_loss": -np.log(np.clip(probabilities[np.arange(rows), y], tiny, 1 - tiny)).mean(),
        "mcc": (right.sum() * rows - true @ called) / np.sqrt((rows**2 - called @ called) * (rows**2 - true @ true)),
    }
    return metrics | ({"f1": f1[positive]} if binary else {})


def counts_by_threshold(truth: np.ndarray, scores: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """For each distinct score, from the highest: itself, and the true and false positives at or above it."""
    order = np.argsort(-scores)
    last = np.append(np.flatnonzero(np.diff(scores[order])), len(order) - 1)
    hits = np.cumsum(truth[order])[last]
    return scores[order][last], hits, last + 1 - hits


def _areas(truth: np.ndarray, scores: np.ndarray) -> tuple[float, float]:
    """Under the ROC curve, and under the precision-recall curve."""
    _, hits, false_alarms = counts_by_threshold(truth, scores)
    recall = np.append(0, hits) / hits[-1]
    roc = np.trapezoid(recall, np.append(0, false_alarms) / false_alarms[-1])
    return float(roc), float(np.diff(recall) @ (hits / (hits + false_alarms)))
