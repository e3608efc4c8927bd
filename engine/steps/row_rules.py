"""What a recipe says about rows: which belong together, in which order they came, and which may be trained on."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
import scipy.sparse
from scipy.sparse.csgraph import connected_components
from sklearn.base import clone

from .columns import Columns, kind_of
from .folds import Ties
from .formula import parsed
from .formula_values import Value, converted, from_column
from .portable import Portable


class RowRules(Portable):
    """`group`, `time` and `train_rows` are formulas over what `steps` make of the parsed columns.

    Rows that agree in all the columns of `copies` are one group.
    """

    def __init__(
        self,
        steps: Sequence[Any] = (),
        group: str = "",
        time: str = "",
        copies: Sequence[str] = (),
        train_rows: str = "",
    ) -> None:
        self.steps = steps
        self.group = group
        self.time = time
        self.copies = copies
        self.train_rows = train_rows

    def ties(self, columns: Columns) -> Ties:
        ties = {}
        groups = [row_numbers(columns, self.copies)] if self.copies else []
        if self.group:
            codes = pd.factorize(self.value(self.group, columns).array)[0]
            groups.append(np.where(codes < 0, len(codes) + np.arange(len(codes)), codes))  # a gap binds no rows
        if groups:
            ties["group"] = _merged(*groups) if len(groups) > 1 else groups[0]
        if self.time:
            when = self.value(self.time, columns)
            # Text such as 2024-Q1 is in order as it is spelled.
            ties["time"] = (
                np.where(when.array.codes < 0, np.nan, when.array.codes) if when.kind == "text" else when.array
            )
        return ties

    def holds(self, condition: str, columns: Columns) -> np.ndarray:
        return converted(self.value(condition, columns), "boolean") == 1

    def value(self, formula: str, columns: Columns) -> Value:
        for step in self.steps:
            columns = clone(step).fit_transform(columns)
        return from_column(columns[formula]) if formula in columns else parsed(formula).evaluate(columns, {})


def row_numbers(columns: Columns, names: Sequence[str]) -> np.ndarray:
    """One number for each distinct row."""
    codes = {
        at: columns[name].codes if kind_of(columns[name]) == "category" else columns[name]
        for at, name in enumerate(names)
    }
    return pd.factorize(pd.util.hash_pandas_object(pd.DataFrame(codes, copy=False), index=False))[0]


def _merged(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    size = first.max() + second.max() + 2
    links = scipy.sparse.coo_matrix((np.ones(len(first)), (first, second + first.max() + 1)), shape=(size, size))
    return connected_components(links, directed=False)[1][first]
