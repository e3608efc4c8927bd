"""Filling gaps."""

from typing import Any

import numpy as np
import pandas as pd

from .columns import Columns, kind_of, level_counts, names_of
from .step import Step


class Impute(Step):
    """Fills numbers and categories, each by its own strategy; `columns` gives some their own strategy and value.

    The strategy "keep" leaves the gaps of a column that had some in training, for the model or the encoder to learn
    from. In a column that had none they would be a value never seen, so they get the usual one.
    """

    def __init__(
        self,
        numbers: str = "median",
        categories: str = "keep",
        value: float = 0,
        columns: dict[str, tuple[str, Any]] | None = None,
    ) -> None:
        self.numbers = numbers
        self.categories = categories
        self.value = value
        self.columns = columns

    def learn(self, columns: Columns, y: Any) -> None:
        self.fills_ = {}
        for name in names_of(columns, "number", "category"):
            is_number = kind_of(columns[name]) == "number"
            usual = (self.numbers, self.value) if is_number else (self.categories, None)
            strategy, value = (self.columns or {}).get(name, usual)
            gaps = pd.isna(columns[name])
            if strategy != "keep" or not gaps.any():
                fill = (
                    value
                    if strategy == "constant"
                    else (_number if is_number else _level)(columns[name][~gaps], strategy)
                )
                if fill is not None:
                    self.fills_[name] = fill

    def transform(self, columns: Columns) -> Columns:
        return columns | {name: filled(columns[name], fill) for name, fill in self.fills_.items()}


def _number(known: np.ndarray, strategy: str) -> float:
    if not len(known):
        return 0.0
    if strategy.endswith("frequent"):
        values, counts = np.unique(known, return_counts=True)
        return float(values[_by_frequency(counts, strategy)])
    return float(np.mean(known) if strategy == "mean" else np.median(known))


def _level(known: pd.Categorical, strategy: str) -> str | None:
    return known.categories[_by_frequency(level_counts(known), strategy)] if len(known) else None


def _by_frequency(counts: np.ndarray, strategy: str) -> int:
    return int(np.where(counts, counts, np.inf).argmin() if strategy == "least_frequent" else counts.argmax())


def filled(values: Any, fill: Any) -> Any:
    gaps = pd.isna(values)
    if not gaps.any():
        return values
    if kind_of(values) == "number":
        return np.where(gaps, fill, values)
    return (values if fill in values.categories else values.add_categories([fill])).fillna(fill)
