"""A member's last stage: any model, behind one way of fitting and answering."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from sklearn.base import clone
from sklearn.dummy import DummyClassifier, DummyRegressor
from sklearn.utils.validation import has_fit_parameter

from .columns import take
from .folds import Ties, inner_folds
from .portable import Portable
from .resample import balancing_weights, resampled

Validation = tuple[Any, np.ndarray] | None

_FEWEST_TO_HOLD_BACK = 50


class Learner(Portable):
    """Classes are numbered 0 to `classes` - 1; `classes` is 0 for regression.

    `predict` gives numbers in the target's units, or a column of probabilities for every class, also those that the
    training rows lacked. `resample` holds the arguments of `resampled`.
    """

    splits_rows = True

    def __init__(
        self,
        model: Any,
        classes: int = 0,
        resample: dict[str, Any] | None = None,
        log_target: bool = False,
        seed: int = 0,
    ) -> None:
        self.model = model
        self.classes = classes
        self.resample = resample
        self.log_target = log_target
        self.seed = seed

    @property
    def stops_early(self) -> bool:
        return getattr(self.model, "stops_early", False)

    def fit(self, matrix: Any, y: np.ndarray, ties: Ties | None = None, validation: Validation = None) -> Self:
        self.size_: int | None = None  # once set, only that many trees or members answer
        y = np.log1p(y) if self.log_target else y
        self.ceiling_ = y.max() + np.log(1.25)
        if self.stops_early and validation is None and len(y) >= _FEWEST_TO_HOLD_BACK:
            # Before resampling, or copies of a row would lie on both sides.
            for train, held in inner_folds(y, bool(self.classes), self.seed, ties)[-1:]:
                matrix, y, validation = take(matrix, train), y[train], (take(matrix, held), y[held])
        arguments: dict[str, Any] = {}
        if self.resample:
            matrix, y, arguments = self._balanced(matrix, y, self.resample)
        if self.classes:
            self.seen_, y = np.unique(y, return_inverse=True)
        if not can_be_learned(matrix, y):
            self.model_ = (DummyClassifier() if self.classes else DummyRegressor()).fit(matrix, y)
            return self
        if self.stops_early and validation:
            arguments["validation"] = self._of_seen_classes(*validation) if self.classes else validation
        self.model_ = sized_for(self.model, matrix).fit(matrix, y, **arguments)
        return self

    def predict(self, matrix: Any) -> np.ndarray:
        return self.staged(matrix, [self.size_])[0]

    def staged(self, matrix: Any, sizes: Sequence[int | None]) -> np.ndarray:
        """The answers of the first so many trees or members; None stands for all."""
        if hasattr(self.model_, "staged"):
            answers = np.array(self.model_.staged(matrix, sizes), dtype=float)
        else:
            ask = self.model_.predict_proba if self.classes else self.model_.predict
            answers = np.array([ask(matrix)] * len(sizes), float)
        if not self.classes:
            # A small step past the training range in logarithms is a wild one in the target's units.
            return np.expm1(np.minimum(answers, self.ceiling_)) if self.log_target else answers
        probabilities = np.zeros((len(sizes), matrix.shape[0], self.classes))
        probabilities[:, :, self.seen_] = answers[:, :, : len(self.seen_)]
        return probabilities

    def details(self) -> dict[str, Any]:
        return {"class_counts": self.class_counts_} if self.resample else {}

    def _balanced(self, matrix: Any, y: np.ndarray, how: dict[str, Any]) -> tuple[Any, np.ndarray, dict[str, Any]]:
        before, weights = np.bincount(y, minlength=self.classes), None
        if how["method"] == "class_weight" and has_fit_parameter(self.model, "sample_weight"):
            weights = balancing_weights(y, how["ratio"])
        else:
            matrix, y = resampled(matrix, y, seed=self.seed, **how)
        self.class_counts_ = (before.tolist(), np.bincount(y, weights, self.classes).round().astype(int).tolist())
        return matrix, y, {} if weights is None else {"sample_weight": weights}

    def _of_seen_classes(self, matrix: Any, y: np.ndarray) -> Validation:
        rows = np.flatnonzero(np.isin(y, self.seen_))
        return (take(matrix, rows), np.searchsorted(self.seen_, y[rows])) if len(rows) else None


def sized_for(estimator: Any, matrix: Any) -> Any:
    """A clone that asks for no more neighbours than there are rows."""
    estimator = clone(estimator)
    if hasattr(estimator, "n_neighbors"):
        estimator.n_neighbors = min(estimator.n_neighbors, matrix.shape[0])
    return estimator


def can_be_learned(matrix: Any, y: np.ndarray) -> bool:
    """Most models refuse rows in which the target or all the columns are constant."""
    if y.min() == y.max():
        return False
    if hasattr(matrix, "nnz"):
        return any((matrix[at] != matrix[0]).nnz for at in range(1, len(y)))
    rows = np.asarray(matrix, dtype=float)
    return not all(np.array_equal(row, rows[0], equal_nan=True) for row in rows[1:])
