"""Ways to make one answer from the members' answers, which come stacked as (member, row) or (member, row, class).

Those that learn are fitted on answers for rows that the members were not trained on.
"""

from typing import Any, Self

import numpy as np
from scipy.special import softmax
from sklearn.base import clone
from sklearn.pipeline import make_pipeline

from .metrics import merit
from .portable import Portable


class Vote(Portable):
    """With `hard`, each member names one class, and the shares of the vote stand for probabilities.

    `trim` is the share of the weight that is left out at each end of a row's answers.
    """

    learns = False

    def __init__(self, weights: Any = None, hard: bool = False, trim: float = 0.0) -> None:
        self.weights = weights
        self.hard = hard
        self.trim = trim

    def predict(self, answers: np.ndarray) -> np.ndarray:
        if self.trim:
            weights = np.ones(len(answers)) if self.weights is None else np.array(self.weights, float)
            order = np.argsort(answers, axis=0)
            reached = np.clip(np.cumsum(weights[order], axis=0) / weights.sum(), self.trim, 1 - self.trim)
            mean = np.average(
                np.take_along_axis(answers, order, 0), axis=0, weights=np.diff(reached, axis=0, prepend=self.trim)
            )
            return mean if mean.ndim == 1 else (mean + 1e-12) / (mean + 1e-12).sum(axis=1, keepdims=True)
        return np.average(
            np.eye(answers.shape[2])[answers.argmax(axis=2)] if self.hard else answers, axis=0, weights=self.weights
        )


class Product(Portable):
    """The weighted geometric mean of the probabilities, raised to `sharpness`."""

    learns = False

    def __init__(self, weights: Any = None, sharpness: float = 1.0) -> None:
        self.weights = weights
        self.sharpness = sharpness

    def predict(self, answers: np.ndarray) -> np.ndarray:
        return softmax(self.sharpness * np.average(log_chances(answers), axis=0, weights=self.weights), axis=1)


def log_chances(answers: np.ndarray) -> np.ndarray:
    """No member has a veto: a forest's 0 only means that few trees were asked."""
    return np.log(answers + 1e-5)


class Greedy(Portable):
    """Adds, with replacement, the member that helps the average most, and keeps the best average seen."""

    learns = True

    def __init__(self, scorer: Any, picks: int = 25) -> None:
        self.scorer = scorer
        self.picks = picks

    def fit(self, answers: np.ndarray, y: np.ndarray) -> Self:
        counts, total, best = np.zeros(len(answers)), np.zeros(answers.shape[1:]), None
        for pick in range(1, self.picks + 1):
            merits = merit(self.scorer.metric, [self.scorer.score(y, (total + own) / pick) for own in answers])
            counts[merits.argmax()] += 1
            total += answers[merits.argmax()]
            if best is None or merits.max() > best + 1e-12:
                best, self.weights_ = merits.max(), counts / pick
        return self

    def predict(self, answers: np.ndarray) -> np.ndarray:
        return np.average(answers, axis=0, weights=self.weights_)


class Stack(Portable):
    learns = True

    def __init__(self, meta: Any, scaler: Any = None) -> None:
        self.meta = meta
        self.scaler = scaler

    def fit(self, answers: np.ndarray, y: np.ndarray) -> Self:
        meta = make_pipeline(self.scaler, self.meta) if self.scaler else self.meta
        self.meta_ = clone(meta).fit(_side_by_side(answers), y)
        return self

    def predict(self, answers: np.ndarray) -> np.ndarray:
        return self.meta_.predict(_side_by_side(answers))


def _side_by_side(answers: np.ndarray) -> np.ndarray:
    if answers.ndim == 2:
        return answers.T
    return np.hstack(list(answers[:, :, 1:] if answers.shape[2] == 2 else answers))
