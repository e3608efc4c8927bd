"""A member's last stage: any model, behind one way of fitting and answering."""

from typing import Any, Self

import numpy as np
from sklearn.base import clone
from sklearn.dummy import DummyClassifier, DummyRegressor

from .portable import Portable


class Learner(Portable):
    """Classes are numbered 0 to `classes` - 1; `classes` is 0 for regression.

    `predict` gives a column of probabilities for every class, also those that the training rows lacked.
    """

    def __init__(self, model: Any, classes: int = 0) -> None:
        self.model = model
        self.classes = classes

    def fit(self, matrix: Any, y: np.ndarray) -> Self:
        if self.classes:
            self.seen_, y = np.unique(y, return_inverse=True)
        guesser = DummyClassifier() if self.classes else DummyRegressor()
        self.model_ = (clone(self.model) if can_be_learned(matrix, y) else guesser).fit(matrix, y)
        return self

    def predict(self, matrix: Any) -> np.ndarray:
        if not self.classes:
            return np.asarray(self.model_.predict(matrix), dtype=float)
        probabilities = np.zeros((matrix.shape[0], self.classes))
        probabilities[:, self.seen_] = self.model_.predict_proba(matrix)
        return probabilities


def can_be_learned(matrix: Any, y: np.ndarray) -> bool:
    """Most models refuse rows in which the target or all the columns are constant."""
    if y.min() == y.max():
        return False
    if hasattr(matrix, "nnz"):
        return bool((matrix.max(axis=0) != matrix.min(axis=0)).nnz)
    rows = np.asarray(matrix, dtype=float)
    return any(not np.array_equal(row, rows[0], equal_nan=True) for row in rows[1:])
