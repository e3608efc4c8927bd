"""Probabilities for a support vector machine."""

from typing import Any, Self

import numpy as np
from sklearn.base import TransformerMixin, clone

from .folds import make_folds
from .portable import Portable


class Margins(TransformerMixin, Portable):
    """A classifier's decision values, for a logistic regression to turn into probabilities.

    The margins of rows that the machine was fitted on are too wide, so `fit_transform` gives those of machines that
    lacked them. `CalibratedClassifierCV` would refuse classes with fewer rows than folds.
    """

    def __init__(self, model: Any, seed: int = 0) -> None:
        self.model = model
        self.seed = seed

    def fit(self, matrix: Any, y: np.ndarray) -> Self:
        self.model_ = clone(self.model).fit(matrix, y)
        return self

    def fit_transform(self, matrix: Any, y: np.ndarray) -> np.ndarray:
        self.fit(matrix, y)
        margins = np.zeros((len(y), self.transform(matrix[:1]).shape[1]))
        for train, test in make_folds(y, True, 2 if len(y) > 2000 else 3, self.seed):
            whole = len(np.unique(y[train])) == len(np.unique(y))
            margins[test] = (clone(self).fit(matrix[train], y[train]) if whole else self).transform(matrix[test])
        return margins

    def transform(self, matrix: Any) -> np.ndarray:
        return self.model_.decision_function(matrix).reshape(matrix.shape[0], -1)
