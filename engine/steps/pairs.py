"""New columns made from pairs of numbers."""

import itertools
import warnings
from collections import Counter
from typing import Any

import numpy as np
import pandas as pd
from sklearn.feature_selection import f_classif, f_regression

from .cells import LARGEST_NUMBER
from .columns import Columns, block, fresh_name, largest, names_of, row_count, take
from .step import Step


def _varying_numbers(columns: Columns) -> list[str]:
    return [name for name in names_of(columns, "number") if pd.Series(columns[name]).std() > 0]


class Interactions(Step):
    """Adds the product of each pair of the numbers that say most about the target, measured from their means."""

    def __init__(self, columns: int = 8, regression: bool = False) -> None:
        self.columns = columns
        self.regression = regression

    def learn(self, columns: Columns, y: Any) -> None:
        names = _varying_numbers(columns)
        means = np.nanmean(block(columns, names), axis=0)
        ranked = np.arange(len(names))
        if len(names) > self.columns:
            test = f_regression if self.regression else f_classif
            with warnings.catch_warnings(action="ignore"):
                strength, _ = test(np.nan_to_num(block(columns, names) - means), y)
            ranked = largest(np.nan_to_num(strength), self.columns)
        self.means_ = {names[at]: means[at] for at in ranked}

    def transform(self, columns: Columns) -> Columns:
        centred = {name: columns[name] - mean for name, mean in self.means_.items()}
        pairs = itertools.combinations(centred, 2)
        return columns | {
            fresh_name(f"{a}×{b}", columns): np.clip(centred[a] * centred[b], -LARGEST_NUMBER, LARGEST_NUMBER)
            for a, b in pairs
        }


class Ratios(Step):
    """Sets the most correlated numbers against each other, since trees are poor at what little lies between them.

    A pair that is never negative gives its ratio; any other gives its standardised sum and difference.
    """

    LEAST_CORRELATION, MOST_PAIRS_FOR_ONE, MOST_ROWS = 0.6, 3, 20_000

    def __init__(self, pairs: int = 12) -> None:
        self.pairs = pairs

    def learn(self, columns: Columns, y: Any) -> None:
        names = _varying_numbers(columns)
        numbers = block(take(columns, slice(None, None, row_count(columns) // self.MOST_ROWS + 1)), names)
        with warnings.catch_warnings(action="ignore"):
            spreads = np.nan_to_num(np.nanstd(numbers, axis=0))
            standard = np.nan_to_num((numbers - np.nanmean(numbers, axis=0)) / np.where(spreads, spreads, np.inf))
            # A ratio's divisor gets a little more, which keeps 0 from making it infinite.
            floors = np.where(np.nanmin(numbers, axis=0) >= 0, np.nanmean(numbers, axis=0) / 100, np.nan)
        strength = np.triu(np.abs(standard.T @ standard) / len(standard), 1)
        strong = np.argwhere((strength > self.LEAST_CORRELATION) & (strength < 0.9999))
        self.scales_: dict[str, tuple[float, float]] = {}
        self.pairs_: list[tuple[str, str]] = []
        uses = Counter[int]()
        for first, second in strong[np.argsort(-strength[tuple(strong.T)], kind="stable")].tolist():
            if len(self.pairs_) < self.pairs and max(uses[first], uses[second]) < self.MOST_PAIRS_FOR_ONE:
                uses.update((first, second))
                self.pairs_.append((names[first], names[second]))
                self.scales_ |= {names[at]: (float(spreads[at]), float(floors[at])) for at in (first, second)}

    def transform(self, columns: Columns) -> Columns:
        made: Columns = {}
        for first, second in self.pairs_:
            (a, a_spread, a_floor), (b, b_spread, b_floor) = (
                (columns[name], *self.scales_[name]) for name in (first, second)
            )
            if np.isnan(a_floor + b_floor):
                made |= {
                    f"{first}+{second}": a / a_spread + b / b_spread,
                    f"{first}−{second}": a / a_spread - b / b_spread,
                }
            else:
                made[f"{first}/{second}"] = (a + a_floor) / (np.abs(b) + b_floor)
        return columns | {
            fresh_name(name, columns): np.clip(values, -LARGEST_NUMBER, LARGEST_NUMBER) for name, values in made.items()
        }
