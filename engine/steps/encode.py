"""From categories to numbers."""

import functools
from typing import Any, Self

import numpy as np
import pandas as pd

from .columns import Columns, fresh_name, largest, level_counts, names_of, positions
from .folds import Fold, Ties, inner_folds
from .portable import Portable


def seen_levels(values: pd.Categorical, most: int | None = None) -> dict[str | None, int]:
    """A position for each level that occurs, in sorted order, with gaps (None) last. `most` keeps the commonest."""
    levels = [*values.categories.tolist(), None]
    counts = np.append(level_counts(values), values.isna().sum())
    kept = largest(counts, most)
    return {levels[at]: position for position, at in enumerate(kept[counts[kept] > 0].tolist())}


def levels_beyond(columns: Columns, count: int) -> dict[str, dict[str | None, int]]:
    """The seen levels of each category that has more than `count`."""
    seen = {name: seen_levels(columns[name]) for name in names_of(columns, "category")}
    return {name: levels for name, levels in seen.items() if len(levels) > count}


class Encode(Portable):
    """Turns categories of more than `leave_up_to` levels into numbers. The rest stay categories, for `Matrix`.

    With `holds_back`, the rows on which the model will stop early tell the other rows nothing.
    """

    splits_rows = True

    def __init__(
        self, method: str, leave_up_to: int = 0, classes: int = 0, seed: int = 0, holds_back: bool = False
    ) -> None:
        self.method = method
        self.leave_up_to = leave_up_to
        self.classes = classes
        self.seed = seed
        self.holds_back = holds_back

    def fit(self, columns: Columns, y: Any, ties: Ties | None = None) -> Self:
        self.fit_transform(columns, y, ties)
        return self

    def fit_transform(self, columns: Columns, y: Any, ties: Ties | None = None) -> Columns:
        self.levels_ = levels_beyond(columns, self.leave_up_to)
        codes = self._codes(columns)
        # A table has one row for each level, and a last one for levels never seen.
        if self.method == "target" and codes:
            targets = (y[:, None] == np.arange(self.classes == 2, self.classes)) if self.classes else y[:, None]
            folds = functools.cache(lambda: self._inner_folds(y, ties))

            def encoded(name: str) -> tuple[np.ndarray, np.ndarray]:
                own = codes[name], len(self.levels_[name]), targets
                return self.remember(
                    self.get_params(), own[0], lambda: (_target_means(*own), _cross_fitted(*own, folds()))
                )

            made = {name: encoded(name) for name in codes}
            self.tables_ = {name: table for name, (table, _) in made.items()}
            return _with(columns, {name: values for name, (_, values) in made.items()})
        shares = {name: np.append(np.bincount(codes[name]) / len(y), 0) for name in codes}
        ranks = {name: np.r_[0.0 : len(levels), -1] for name, levels in self.levels_.items()}
        self.tables_ = {
            name: table[:, None] for name, table in (shares if self.method == "frequency" else ranks).items()
        }
        return self.transform(columns)

    def transform(self, columns: Columns) -> Columns:
        return _with(columns, {name: self.tables_[name][codes] for name, codes in self._codes(columns).items()})

    def _codes(self, columns: Columns) -> dict[str, np.ndarray]:
        return {name: positions(columns[name], levels) for name, levels in self.levels_.items()}

    def _inner_folds(self, y: np.ndarray, ties: Ties | None) -> list[Fold]:
        folds = inner_folds(y, bool(self.classes), self.seed, ties)
        if self.holds_back and folds:
            return [(np.setdiff1d(train, folds[-1][1]) if len(folds) > 2 else train, test) for train, test in folds]
        return folds


def _target_means(codes: np.ndarray, levels: int, targets: np.ndarray) -> np.ndarray:
    """Each level's mean, drawn towards the overall mean as `TargetEncoder` draws it, which cannot split by time."""
    counts, columns = np.bincount(codes, minlength=levels + 1), []
    with np.errstate(all="ignore"):
        for target in targets.T.astype(float):
            means = np.bincount(codes, target, levels + 1) / counts
            within = np.bincount(codes, (target - means[codes]) ** 2, levels + 1) / counts
            trust = target.var() * counts / (target.var() * counts + within)
            columns.append(np.where(np.isnan(trust), target.mean(), trust * means + (1 - trust) * target.mean()))
    return np.column_stack(columns)


def _cross_fitted(codes: np.ndarray, levels: int, targets: np.ndarray, folds: list[Fold]) -> np.ndarray:
    """Training rows are encoded from other rows, so that no row's value holds its own target."""
    encoded = np.tile(targets[folds[0][0] if folds else slice(None)].mean(axis=0), (len(codes), 1))
    for train, test in folds:
        encoded[test] = _target_means(codes[train], levels, targets[train])[codes[test]]
    return encoded


def _with(columns: Columns, encoded: dict[str, np.ndarray]) -> Columns:
    result = {name: values for name, values in columns.items() if name not in encoded}
    for name, values in encoded.items():
        for at in range(values.shape[1]):
            result[name if values.shape[1] == 1 else fresh_name(f"{name}~{at}", columns)] = values[:, at]
    return result
