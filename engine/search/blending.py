"""Greedy blends of the members' kept answers (Caruana et al., 2004)."""

from collections.abc import Sequence

import numpy as np

from engine.steps.ensembles import Greedy
from engine.steps.metrics import Scorer

_MOST_ROWS = 30_000
_LEAST_WEIGHT = 0.03


def smooth_scorer(metric: str, classify: bool) -> Scorer:
    """What members are chosen by. Log loss serves every metric of classes, and is far less noisy than they are."""
    return Scorer("log_loss" if classify else "rmse" if metric == "r2" else metric)


def greedy_weights(
    answers: Sequence[np.ndarray], y: np.ndarray, scorer: Scorer, rows: np.ndarray, picks: int = 16
) -> np.ndarray:
    rows = rows[:: len(rows) // _MOST_ROWS + 1]
    if scorer.metric == "log_loss":  # only the true class's probability counts
        stacked, y = np.array([own[rows, y[rows]] for own in answers], np.float32)[:, :, None], np.zeros(len(rows), int)
    else:
        stacked, y = np.array([own[rows] for own in answers]), y[rows]
    return Greedy(scorer, picks).fit(stacked, y).weights_


def blended(answers: Sequence[np.ndarray], weights: np.ndarray, rows: np.ndarray) -> np.ndarray:
    return np.sum([weight * own[rows] for own, weight in zip(answers, weights, strict=True) if weight], axis=0)


def cross_fitted(
    answers: Sequence[np.ndarray], y: np.ndarray, folds: np.ndarray, scorer: Scorer, in_time: bool = False
) -> tuple[np.ndarray, np.ndarray]:
    """Each fold's answers under weights that the other folds chose; and the mean of those weights, less the slight
    ones.
    """
    honest, chosen = np.zeros_like(answers[0]), []
    for fold in np.unique(folds):
        chosen.append(weights := greedy_weights(answers, y, scorer, np.flatnonzero(folds != fold)))
        if in_time:  # only earlier folds may teach this one, and the first trusts all members alike
            earlier = np.flatnonzero(folds < fold)
            weights = greedy_weights(answers, y, scorer, earlier) if fold else np.full(len(answers), 1 / len(answers))
        honest[folds == fold] = blended(answers, weights, np.flatnonzero(folds == fold))
    weights = np.mean(chosen, axis=0)
    weights[weights < min(_LEAST_WEIGHT, weights.max())] = 0
    return honest, weights / weights.sum()
