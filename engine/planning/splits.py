"""One division of the rows, as a worker needs it."""

from dataclasses import dataclass

import numpy as np

from engine.digest import digest
from engine.steps.columns import take
from engine.steps.folds import Ties


@dataclass(frozen=True)
class Split:
    train: np.ndarray  # positions among the rows being cross-validated
    test: np.ndarray
    y: np.ndarray  # these two are for `train`: a worker never sees the test rows' target
    ties: Ties
    detailed: bool  # whether plots are to be drawn from this one
    key: str

    @classmethod
    def of(cls, train: np.ndarray, test: np.ndarray, y: np.ndarray, ties: Ties, detailed: bool = False) -> "Split":
        y, ties = y[train], take(ties, train)
        key = digest(detailed, list(ties), *(values.tobytes() for values in (train, test, y, *ties.values())))
        return cls(train, test, y, ties, detailed, key)
