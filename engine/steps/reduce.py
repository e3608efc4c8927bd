"""Making the matrix narrower."""

from typing import Any, Self

import numpy as np
from sklearn.base import TransformerMixin, clone

from .learner import can_be_learned
from .portable import Portable


class Reduce(TransformerMixin, Portable):
    """Any reducer. Rows that hold nothing to learn, which reducers refuse, pass as they are."""

    def __init__(self, reducer: Any) -> None:
        self.reducer = reducer

    def fit(self, matrix: Any, y: np.ndarray) -> Self:
        self.reducer_ = clone(self.reducer).fit(matrix, y) if can_be_learned(matrix, y) else None
        return self

    def transform(self, matrix: Any) -> Any:
        return matrix if self.reducer_ is None else self.reducer_.transform(matrix)
