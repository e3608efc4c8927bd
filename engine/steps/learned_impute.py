"""Filling gaps from the other columns."""

import warnings
from typing import Any

import numpy as np
import pandas as pd
from sklearn.experimental import enable_iterative_imputer  # noqa: F401 - makes the next import possible
from sklearn.impute import IterativeImputer, KNNImputer
from sklearn.linear_model import Ridge

from .columns import Columns, categorical, kind_of, names_of, positions, present_levels, row_count, take
from .step import Step

_MOST_LEVELS = 12
_MOST_ROWS = {"knn": 2500, "iterative": 10_000}
_MOST_INFORMANTS = 60


class LearnedImpute(Step):
    """Fills the columns in `only`, or else all but those in `besides`, by "knn" or "iterative".

    Categories of few levels take part as indicators, and get their likeliest level. What is left is for `Impute`.
    """

    def __init__(self, method: str, only: Any = None, besides: Any = (), neighbors: int = 5, seed: int = 0) -> None:
        self.method = method
        self.only = only
        self.besides = besides
        self.neighbors = neighbors
        self.seed = seed

    def learn(self, columns: Columns, y: Any) -> None:
        random = np.random.default_rng(self.seed)
        sample = take(columns, np.sort(random.permutation(row_count(columns))[: _MOST_ROWS[self.method]]))
        numbers = [name for name in names_of(sample, "number") if not np.isnan(sample[name]).all()]
        self.scales_ = {name: (np.nanmean(sample[name]), np.nanstd(sample[name]) or 1.0) for name in numbers}
        levels = {name: present_levels(sample[name]) for name in names_of(sample, "category")}
        self.levels_ = {name: found for name, found in levels.items() if 0 < len(found) <= _MOST_LEVELS}
        self.filled_ = [
            name for name in (*numbers, *self.levels_) if name not in self.besides and name in (self.only or columns)
        ]
        if not self.filled_:
            return
        matrix = self._matrix(sample)
        if self.method == "knn":
            # Equal distances would be ordered by rounding, which differs from batch to batch.
            self.imputer_ = KNNImputer(n_neighbors=self.neighbors).fit(matrix + random.normal(0, 1e-7, matrix.shape))
            return
        informants = _MOST_INFORMANTS if matrix.shape[1] > _MOST_INFORMANTS else None
        limits = {"min_value": np.nanmin(matrix, axis=0) - 1e-9, "max_value": np.nanmax(matrix, axis=0) + 1e-9}
        self.imputer_ = IterativeImputer(
            Ridge(), max_iter=3, skip_complete=True, n_nearest_features=informants, random_state=self.seed, **limits
        )
        with warnings.catch_warnings(action="ignore"):  # three rounds are enough, converged or not
            self.imputer_.fit(matrix)

    def transform(self, columns: Columns) -> Columns:
        gaps = {name: pd.isna(columns[name]) for name in self.filled_}
        rows = np.flatnonzero(np.any(list(gaps.values()), axis=0))
        if not len(rows):
            return columns
        batches = np.array_split(rows, len(rows) // 4000 + 1)
        guessed = np.vstack([self.imputer_.transform(self._matrix(take(columns, batch))) for batch in batches])
        widths = [1] * len(self.scales_) + [len(levels) for levels in self.levels_.values()]
        guesses = dict(zip((*self.scales_, *self.levels_), np.hsplit(guessed, np.cumsum(widths)[:-1]), strict=True))
        return columns | {
            name: self._with(name, columns[name], np.flatnonzero(gap), guesses[name][gap[rows]])
            for name, gap in gaps.items()
            if gap.any()
        }

    def _with(self, name: str, values: Any, rows: np.ndarray, guesses: np.ndarray) -> Any:
        if kind_of(values) == "number":
            mean, deviation = self.scales_[name]
            values = values.copy()
            values[rows] = guesses[:, 0] * deviation + mean
            return values
        levels = sorted({*values.categories, *self.levels_[name]})
        codes = positions(values, {level: at for at, level in enumerate(levels)})
        codes[rows] = np.searchsorted(levels, self.levels_[name])[guesses.argmax(axis=1)]
        return categorical(codes, levels)

    def _matrix(self, columns: Columns) -> np.ndarray:
        parts = [(columns[name] - mean) / deviation for name, (mean, deviation) in self.scales_.items()]
        for name, levels in self.levels_.items():
            codes = positions(columns[name], {level: at for at, level in enumerate(levels)})
            parts += [np.where(columns[name].isna(), np.nan, codes == at) for at in range(len(levels))]
        return np.column_stack(parts)
