"""The form in which a table passes from step to step: arrays by column name.

A DataFrame would cost more than the work itself on one row, or on a thousand columns. The array's type is its kind:
float for numbers, `Categorical` for categories and booleans, datetime64 for dates and object for text.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

Columns = dict[str, Any]


def kind_of(values: Any) -> str:
    if isinstance(values, pd.Categorical):
        return "category"
    return {"f": "number", "M": "date"}.get(values.dtype.kind, "text")


def names_of(columns: Columns, *kinds: str) -> list[str]:
    return [name for name, values in columns.items() if kind_of(values) in kinds]


def row_count(table: Any) -> int:
    return len(next(iter(table.values()))) if isinstance(table, dict) else table.shape[0]


def take(table: Any, rows: Any) -> Any:
    """Some rows of columns or of a matrix."""
    if isinstance(table, dict):
        return {name: values[rows] for name, values in table.items()}
    return table.iloc[rows] if isinstance(table, pd.DataFrame) else table[rows]


def block(columns: Columns, names: Sequence[str]) -> np.ndarray:
    return np.array([columns[name] for name in names], dtype=float).reshape(len(names), row_count(columns)).T


def categorical(codes: np.ndarray, levels: Sequence[str]) -> pd.Categorical:
    return pd.Categorical.from_codes(codes, pd.Index(levels, dtype=object), validate=False)


def flags(truth: np.ndarray) -> pd.Categorical:
    """From booleans, or from 0, 1 and NaN for a gap."""
    return categorical(np.nan_to_num(truth, nan=-1).astype(np.int8), ["False", "True"])


def as_days(dates: np.ndarray) -> np.ndarray:
    """Since 1970; gaps are NaN."""
    return (dates - np.datetime64(0, "s")) / np.timedelta64(1, "D")


def largest(values: np.ndarray, most: int | None) -> np.ndarray:
    """The positions of the `most` largest values, in their own order. Of equals, the earlier are taken."""
    return np.sort(np.argsort(-values, kind="stable")[:most])


def level_counts(values: pd.Categorical) -> np.ndarray:
    return np.bincount(values.codes.astype(np.intp) + 1, minlength=len(values.categories) + 1)[1:]


def present_levels(values: pd.Categorical) -> list[str]:
    return values.categories.to_numpy()[level_counts(values) > 0].tolist()


def positions(values: pd.Categorical, position_of: dict[Any, int]) -> np.ndarray:
    """Each row's position, by its level (None for a gap). Levels that have none get -1."""
    levels = [*values.categories.tolist(), None]
    return np.array([position_of.get(level, -1) for level in levels])[values.codes]


def fresh_name(name: str, taken: Any) -> str:
    while name in taken:
        name += "_"
    return name
