"""Probabilities for a support vector machine."""

from typing import Any, Self

import numpy as np
from sklearn.base import TransformerMixin, clone

from .portable import Portable


class Margins(TransformerMixin, Portable):
    """A classifier's decision values, for a logistic regression to turn into probabilities.

    `CalibratedClassifierCV` would fit the machine several times, and refuses classes with fewer rows than folds.
    """

    def __init__(self, model: Any) -> None:
        self.model = model

    def fit(self, matrix: Any, y: np.ndarray) -> Self:
        self.model_ = clone(self.model).fit(matrix, y)
        return self

    def transform(self, matrix: Any) -> np.ndarray:
        return self.model_.decision_function(matrix).reshape(matrix.shape[0], -1)
