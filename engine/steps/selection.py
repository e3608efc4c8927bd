"""Keeping some of the matrix's columns as they are."""

import math
from typing import Any, Self

import numpy as np
import scipy.sparse
from sklearn import feature_selection
from sklearn.base import TransformerMixin
from sklearn.ensemble import ExtraTreesClassifier, ExtraTreesRegressor

from .portable import Portable


class Important(TransformerMixin, Portable):
    """Keeps the columns that a forest uses more than any shuffled copy. Unlike `Select`, it sees curved effects."""

    MOST_ROWS, MOST_COPIES = 5000, 100

    def __init__(self, trees: int = 40, regression: bool = False, seed: int = 0) -> None:
        self.trees = trees
        self.regression = regression
        self.seed = seed

    def fit(self, matrix: Any, y: Any) -> Self:
        random, width = np.random.default_rng(self.seed), matrix.shape[1]
        some = random.permutation(len(y))[: self.MOST_ROWS]
        copies = matrix[random.permutation(some)][:, random.permutation(width)[: self.MOST_COPIES]]
        both = (scipy.sparse.hstack if scipy.sparse.issparse(matrix) else np.hstack)([matrix[some], copies])
        forest = (ExtraTreesRegressor if self.regression else ExtraTreesClassifier)(
            self.trees,
            max_features=math.ceil(max(math.sqrt(width), min(0.15 * both.shape[1], 100))),
            min_samples_leaf=min(5, len(some) // 20 + 1),
            random_state=self.seed,
        )
        used, by_chance = np.split(forest.fit(both, y[some]).feature_importances_, [width])
        self.kept_ = np.union1d(np.flatnonzero(used > by_chance.max()), [used.argmax()])
        return self

    def transform(self, matrix: Any) -> Any:
        return matrix[:, self.kept_]


class Select(TransformerMixin, Portable):
    """Keeps the `count` columns, or else the `share` of them, that say most about the target by themselves."""

    MOST_ROWS_FOR_NEIGHBOURS = 5000

    def __init__(
        self, test: str, count: int | None = None, share: float = 1.0, regression: bool = False, seed: int = 0
    ) -> None:
        self.test = test
        self.count = count
        self.share = share
        self.regression = regression
        self.seed = seed

    def fit(self, matrix: Any, y: Any) -> Self:
        scores = np.nan_to_num(self._scores(matrix, y), nan=-np.inf)
        count = self.count or math.ceil(self.share * matrix.shape[1])
        self.kept_ = np.sort(np.argsort(scores, kind="stable")[-count:])
        return self

    def transform(self, matrix: Any) -> Any:
        return matrix[:, self.kept_]

    def _scores(self, matrix: Any, y: np.ndarray) -> np.ndarray:
        match self.test:
            case "chi2":
                return feature_selection.chi2(_not_negative(matrix), y)[0]
            case "anova":
                test = feature_selection.f_regression if self.regression else feature_selection.f_classif
                return test(matrix, y)[0]
            case "mutual_info" if scipy.sparse.issparse(matrix):
                return _information_of_presence(
                    matrix, np.digitize(y, np.quantile(y, [0.2, 0.4, 0.6, 0.8])) if self.regression else y
                )
            case _ if len(y) <= 3 or (not self.regression and np.bincount(y).max() == 1):  # too few for neighbours
                return np.zeros(matrix.shape[1])
            case _:
                some = np.random.default_rng(self.seed).permutation(len(y))[: self.MOST_ROWS_FOR_NEIGHBOURS]
                matrix, y = matrix[some], y[some]
                measure = (
                    feature_selection.mutual_info_regression
                    if self.regression
                    else feature_selection.mutual_info_classif
                )
                return measure(matrix, y, discrete_features=np.isin(matrix, (0, 1)).all(axis=0), random_state=self.seed)


def _not_negative(matrix: Any) -> Any:
    """Signed columns are rescaled to 0–1."""
    sparse = scipy.sparse.issparse(matrix)
    signed = np.unique(matrix.indices[matrix.data < 0]) if sparse else np.flatnonzero(matrix.min(axis=0) < 0)
    if not len(signed):
        return matrix
    if sparse and len(signed) * matrix.shape[0] > 10 * matrix.nnz:  # shifting would fill the memory
        return abs(matrix)
    values = matrix[:, signed].toarray() if sparse else matrix[:, signed]
    values = (values - values.min(axis=0)) / np.where(np.ptp(values, axis=0), np.ptp(values, axis=0), 1)
    others = np.setdiff1d(np.arange(matrix.shape[1]), signed)
    both = (
        scipy.sparse.hstack([matrix[:, others], values], format="csr")
        if sparse
        else np.hstack([matrix[:, others], values])
    )
    return both[:, np.argsort(np.append(others, signed))]


def _information_of_presence(matrix: Any, classes: np.ndarray) -> Any:
    """For all columns at once; scikit-learn takes them one by one, which is minutes for 100,000."""
    members = scipy.sparse.csr_matrix((np.ones(len(classes)), (classes, np.arange(len(classes)))))
    shares = np.bincount(classes)[:, None] / len(classes)
    present = (members @ (matrix > 0)).toarray() / len(classes)
    with np.errstate(all="ignore"):
        return sum(
            np.nansum(joint * np.log(joint / (shares * joint.sum(axis=0))), axis=0)
            for joint in (present, shares - present)
        )
