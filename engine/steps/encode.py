"""From categories to numbers."""

from typing import Any

import numpy as np
import pandas as pd
from sklearn.model_selection import KFold
from sklearn.preprocessing import TargetEncoder

from .columns import Columns, fresh_name, level_counts, names_of, positions
from .step import Step


def seen_levels(values: pd.Categorical, most: int | None = None) -> dict[str | None, int]:
    """A position for each level that occurs, in sorted order, with gaps (None) last. `most` keeps the commonest."""
    levels = [*values.categories.tolist(), None]
    counts = np.append(level_counts(values), values.isna().sum())
    kept = np.sort(np.argsort(-counts, kind="stable")[:most])
    return {levels[at]: position for position, at in enumerate(kept[counts[kept] > 0].tolist())}


class Encode(Step):
    """Turns categories of more than `leave_up_to` levels into numbers. The rest stay categories, for `Matrix`."""

    def __init__(self, method: str, leave_up_to: int = 0, regression: bool = False, seed: int = 0) -> None:
        self.method = method
        self.leave_up_to = leave_up_to
        self.regression = regression
        self.seed = seed

    def learn(self, columns: Columns, y: Any) -> None:
        self.fit_transform(columns, y)

    def fit_transform(self, columns: Columns, y: Any = None) -> Columns:
        seen = {name: seen_levels(columns[name]) for name in names_of(columns, "category")}
        self.levels_ = {name: levels for name, levels in seen.items() if len(levels) > self.leave_up_to}
        codes = self._codes(columns)
        if self.method == "target" and codes:
            return self._with(columns, self._learn_from_target(codes, y))
        # One row for each level, and a last one for levels never seen.
        self.tables_ = {}
        for name, levels in self.levels_.items():
            shares = np.append(np.bincount(codes[name]) / len(codes[name]), 0)
            self.tables_[name] = (shares if self.method == "frequency" else np.r_[0.0 : len(levels), -1])[:, None]
        return self.transform(columns)

    def transform(self, columns: Columns) -> Columns:
        return self._with(columns, {name: self.tables_[name][codes] for name, codes in self._codes(columns).items()})

    def _codes(self, columns: Columns) -> dict[str, np.ndarray]:
        return {name: positions(columns[name], levels) for name, levels in self.levels_.items()}

    def _learn_from_target(self, codes: dict[str, np.ndarray], y: np.ndarray) -> dict[str, np.ndarray]:
        """Training rows are encoded from the other inner folds, so that no row's value holds its own target."""
        inner = KFold(min(5, len(y)), shuffle=True, random_state=self.seed)
        encoder = TargetEncoder(target_type="continuous" if self.regression else "auto", cv=inner)
        encoded = encoder.fit_transform(np.column_stack(list(codes.values())), y)
        means = np.atleast_1d(encoder.target_mean_)
        self.tables_ = {
            name: np.vstack([np.column_stack(encoder.encodings_[at * len(means) : (at + 1) * len(means)]), means])
            for at, name in enumerate(codes)
        }
        return dict(zip(codes, np.hsplit(encoded, len(codes)), strict=True))

    @staticmethod
    def _with(columns: Columns, encoded: dict[str, np.ndarray]) -> Columns:
        result = {name: values for name, values in columns.items() if name not in encoded}
        for name, values in encoded.items():
            for at in range(values.shape[1]):
                result[name if values.shape[1] == 1 else fresh_name(f"{name}~{at}", columns)] = values[:, at]
        return result
