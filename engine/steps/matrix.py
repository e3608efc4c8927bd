"""From columns to the matrix that reducers and models take: numbers, then one-hot categories, then words."""

import contextlib
from typing import Any

import numpy as np
import pandas as pd
import scipy.sparse
from sklearn.base import clone

from .columns import Columns, block, names_of, positions, row_count
from .encode import seen_levels
from .step import Step


class Matrix(Step):
    """The result is sparse if `sparse` is on, or if it holds words and `dense` is off.

    With `native`, categories stay whole, in a DataFrame whose labels are positions, since models refuse many names.
    """

    def __init__(
        self, max_levels: int = 100, words: Any = None, dense: bool = False, native: bool = False, sparse: bool = False
    ) -> None:
        self.max_levels = max_levels
        self.words = words
        self.dense = dense
        self.native = native
        self.sparse = sparse

    def learn(self, columns: Columns, y: Any) -> None:
        self._learn(columns)

    def fit_transform(self, columns: Columns, y: Any = None) -> Any:
        self.fitted_ = True
        return self._assembled(columns, self._learn(columns))

    def transform(self, columns: Columns) -> Any:
        return self._assembled(columns, [words.transform(_texts(columns[name])) for name, words in self.words_.items()])

    def _learn(self, columns: Columns) -> list[Any]:
        """Returns the counts of the words, since finding them is most of the work."""
        self.numbers_ = names_of(columns, "number")
        self.levels_ = {}
        for name in names_of(columns, "category"):
            levels = seen_levels(columns[name], None if self.native else self.max_levels)
            # One indicator says all there is about two levels.
            self.levels_[name] = {list(levels)[1]: 0} if len(levels) == 2 and not self.native else levels
        self.words_, counts = {}, []
        for name in names_of(columns, "text") if self.words is not None else ():
            with contextlib.suppress(ValueError):  # no word is common enough to count
                self.words_[name], own = self._fitted_words(_texts(columns[name]))
                counts.append(own)
        return counts

    def _fitted_words(self, texts: list[str]) -> tuple[Any, Any]:
        words = clone(self.words)
        return self.remember(words.get_params(), texts, lambda: (words, words.fit_transform(texts).sorted_indices()))

    def _assembled(self, columns: Columns, counts: list[Any]) -> Any:
        codes = {name: positions(columns[name], levels) for name, levels in self.levels_.items()}
        widths = [1 if self.native else len(levels) for levels in self.levels_.values()]
        starts = np.cumsum([len(self.numbers_), *widths])
        if self.sparse:
            numbers = scipy.sparse.csr_matrix(block(columns, self.numbers_))
            return scipy.sparse.hstack([numbers, *map(_indicators, codes.values(), widths), *counts], format="csr")
        # Models refuse a matrix without columns, where one of zeros makes them guess.
        matrix = np.zeros((row_count(columns), max(starts[-1], 0 if self.words_ else 1)))
        matrix[:, : len(self.numbers_)] = block(columns, self.numbers_)
        for start, code in zip(starts, () if self.native else codes.values(), strict=False):
            known = np.flatnonzero(code >= 0)
            matrix[known, start + code[known]] = 1
        if counts:
            if not (self.dense or self.native):
                return scipy.sparse.hstack([scipy.sparse.csr_matrix(matrix), *counts], format="csr")
            matrix = np.hstack([matrix, *(count.toarray() for count in counts)])
        if not self.native:
            return matrix
        frame = pd.DataFrame(matrix)
        for start, (name, code) in zip(starts.tolist(), codes.items(), strict=False):
            frame[start] = pd.Categorical.from_codes(code + 1, range(len(self.levels_[name]) + 1))
        return frame

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        names = list(self.numbers_)
        for name, levels in self.levels_.items():
            names += [name] if self.native else [f"{name}={'(gap)' if level is None else level}" for level in levels]
        for name, words in self.words_.items():
            names += [f"{name}:{word}" for word in words.get_feature_names_out()]
        return np.array(names or ["(nothing)"], dtype=object)


def _indicators(codes: np.ndarray, width: int) -> Any:
    known = codes >= 0
    return scipy.sparse.csr_matrix(
        (np.ones(known.sum()), codes[known], np.append(0, np.cumsum(known))), shape=(len(codes), width)
    )


def _texts(values: np.ndarray) -> list[str]:
    return [text or "" for text in values]
