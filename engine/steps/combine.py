"""Ways to make one answer from the members' answers, which come stacked as (member, row) or (member, row, class)."""

from typing import Any, Self

import numpy as np
from sklearn.base import clone

from .portable import Portable


def decide(probabilities: np.ndarray) -> np.ndarray:
    return probabilities.argmax(axis=1)


class Vote(Portable):
    learns = False

    def __init__(self, weights: Any = None) -> None:
        self.weights = weights

    def predict(self, answers: np.ndarray) -> np.ndarray:
        return np.average(answers, axis=0, weights=self.weights)


class Stack(Portable):
    """A meta-model, fitted on answers for rows that the members were not trained on."""

    learns = True

    def __init__(self, meta: Any) -> None:
        self.meta = meta

    def fit(self, answers: np.ndarray, y: np.ndarray) -> Self:
        self.meta_ = clone(self.meta).fit(_side_by_side(answers), y)
        return self

    def predict(self, answers: np.ndarray) -> np.ndarray:
        return self.meta_.predict(_side_by_side(answers))


def _side_by_side(answers: np.ndarray) -> np.ndarray:
    if answers.ndim == 2:
        return answers.T
    return np.hstack(list(answers[:, :, 1:] if answers.shape[2] == 2 else answers))
