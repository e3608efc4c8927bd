"""The one rule for cutting rows into folds, outer and inner alike."""

import warnings
from typing import Any

import numpy as np
from sklearn.model_selection import KFold, StratifiedKFold

Fold = tuple[np.ndarray, np.ndarray]

# What binds rows, each under its name where there is any: a "group" number, and a "time".
Ties = dict[str, np.ndarray]


def make_folds(y: np.ndarray, classify: bool, folds: int, seed: int, ties: Ties | None = None) -> list[Fold]:
    """No group lies on both sides of a fold, and with times, all training rows are earlier than the test rows.

    Too few rows, groups or times give fewer folds than were asked for.
    """
    ties, folds = ties or {}, min(folds, len(y))
    if folds < 2:
        return []
    if "time" in ties:
        found = _by_time(ties, folds)
    elif "group" in ties:
        numbers = _fold_of_groups(y if classify else np.zeros(len(y)), ties["group"], folds, seed)
        found = [(np.flatnonzero(numbers != fold), np.flatnonzero(numbers == fold)) for fold in range(folds)]
    else:
        stratify = classify and np.bincount(y).max() >= folds
        with warnings.catch_warnings(action="ignore", category=UserWarning):  # rare classes get a finding of our own
            found = list((StratifiedKFold if stratify else KFold)(folds, shuffle=True, random_state=seed).split(y, y))
    return [(train, test) for train, test in found if len(train) and len(test)]


def inner_folds(y: np.ndarray, classify: bool, seed: int, ties: Ties | None) -> list[Fold]:
    """For stages that hold back training rows. Those that need one split take the last."""
    return make_folds(y, classify, 5, seed, ties)


def fit_pipeline(pipeline: Any, columns: Any, y: np.ndarray, ties: Ties | None) -> Any:
    return pipeline.fit(columns, y, **{f"{name}__ties": ties for name, step in pipeline.steps if splits_rows(step)})


def splits_rows(step: Any) -> bool:
    """Whether a step makes inner folds, and so takes `ties` in `fit`."""
    return getattr(step, "splits_rows", False)


def _by_time(ties: Ties, folds: int) -> list[Fold]:
    times = ties["time"]
    starts = np.sort(times)[len(times) - max(1, len(times) // (folds + 1)) * np.arange(folds, 0, -1)]
    if len(np.unique([times.min(), *starts])) <= folds:  # many rows share a time
        distinct = np.unique(times)
        starts = np.unique(distinct[len(distinct) * np.arange(1, folds + 1) // (folds + 1)])
    found = []
    for start, end in zip(starts, [*starts[1:], np.inf], strict=True):
        earlier, test = times < start, (times >= start) & (times < end)
        if "group" in ties:
            earlier &= ~np.isin(ties["group"], ties["group"][test])
        found.append((np.flatnonzero(earlier), np.flatnonzero(test)))
    return found


def _fold_of_groups(classes: np.ndarray, groups: np.ndarray, folds: int, seed: int) -> np.ndarray:
    """Groups of about one size and class are dealt out in turn. `StratifiedGroupKFold` takes seconds for this."""
    _, first_rows, group_of_row, sizes = np.unique(groups, return_index=True, return_inverse=True, return_counts=True)
    lots = np.random.default_rng(seed).random(len(sizes))
    order = np.lexsort((lots, -np.log2(sizes).astype(int), classes[first_rows]))
    return (np.argsort(order) % folds)[group_of_row]
