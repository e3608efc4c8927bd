"""Steps that add columns made from the user's own, reshape them, or leave them out."""

from typing import Any

import numpy as np
import pandas as pd

from .cells import distinct
from .columns import Columns, as_days, categorical, flags, fresh_name, names_of, positions
from .encode import levels_beyond
from .forms import parse_cells
from .step import Step


class Split(Step):
    """Adds the parts of compound text: Cabin `B/0/P` gives Cabin_1, Cabin_2 and Cabin_3.

    `compounds` maps a column to its separator and to each part's name and kind (None for a part that is left out).
    """

    def __init__(self, compounds: dict[str, tuple[str, list[tuple[str, str | None]]]]) -> None:
        self.compounds = compounds

    def transform(self, columns: Columns) -> Columns:
        result = dict(columns)
        for name, (separator, parts) in self.compounds.items():
            codes, cells = distinct(columns[name])
            pieces = [cell.split(separator, len(parts) - 1) for cell in cells]
            for at, (part, kind) in enumerate(parts):
                if kind:
                    result[part] = parse_cells(
                        codes, [cut[at] if at < len(cut) else "" for cut in pieces], {"kind": kind}
                    )
        return result


class Drop(Step):
    """Leaves out columns that were read only to make others, or for another member."""

    def __init__(self, names: list[str]) -> None:
        self.names = names

    def transform(self, columns: Columns) -> Columns:
        return {name: values for name, values in columns.items() if name not in self.names}


class DateParts(Step):
    """Replaces each date with numbers: days since 1970, calendar parts, and the days since each earlier date column."""

    MOST_DIFFERENCES = 10

    def transform(self, columns: Columns) -> Columns:
        dates = names_of(columns, "date")
        result = {name: values for name, values in columns.items() if name not in dates}
        days = {name: as_days(columns[name]) for name in dates}
        for name in dates:
            stamps = pd.DatetimeIndex(columns[name])
            parts = {"days": days[name], "year": stamps.year, "month": stamps.month, "day": stamps.day}
            for part, values in (parts | {"weekday": stamps.day_of_week, "hour": stamps.hour}).items():
                result[fresh_name(f"{name}_{part}", result)] = np.asarray(values, dtype=float)
        pairs = [(later, earlier) for at, later in enumerate(dates) for earlier in dates[:at]]
        for later, earlier in pairs[: self.MOST_DIFFERENCES]:
            result[fresh_name(f"{later}_minus_{earlier}", result)] = days[later] - days[earlier]
        return result


class MissingFlags(Step):
    """Adds a boolean for each column that had gaps in training."""

    def learn(self, columns: Columns, y: Any) -> None:
        self.flagged_ = [name for name in names_of(columns, "number", "category") if pd.isna(columns[name]).any()]

    def transform(self, columns: Columns) -> Columns:
        return columns | {
            fresh_name(f"{name}_missing", columns): flags(pd.isna(columns[name])) for name in self.flagged_
        }


class Unskew(Step):
    """Takes the logarithm of numbers with a long tail, keeping their sign."""

    def __init__(self, threshold: float = 1.0) -> None:
        self.threshold = threshold

    def learn(self, columns: Columns, y: Any) -> None:
        self.skewed_ = [
            name for name in names_of(columns, "number") if pd.Series(columns[name]).skew() > self.threshold
        ]

    def transform(self, columns: Columns) -> Columns:
        return columns | {name: np.sign(columns[name]) * np.log1p(np.abs(columns[name])) for name in self.skewed_}


class Bins(Step):
    """Adds a category for each number: the quantile bin in which it lies."""

    def __init__(self, count: int = 5) -> None:
        self.count = count

    def learn(self, columns: Columns, y: Any) -> None:
        self.edges_ = {}
        for name in names_of(columns, "number"):
            known = columns[name][~np.isnan(columns[name])]
            if len(np.unique(known[:1000])) > self.count or len(np.unique(known)) > self.count:
                self.edges_[name] = np.unique(np.quantile(known, np.arange(1, self.count) / self.count))

    def transform(self, columns: Columns) -> Columns:
        result = dict(columns)
        for name, edges in self.edges_.items():
            codes = np.where(np.isnan(columns[name]), -1, np.searchsorted(edges, columns[name]))
            result[fresh_name(f"{name}_bin", columns)] = categorical(
                codes, [f"{at + 1:02}" for at in range(len(edges) + 1)]
            )
        return result


class Codes(Step):
    """Adds a category for each column of whole numbers that repeat."""

    def learn(self, columns: Columns, y: Any) -> None:
        self.names_ = [name for name in names_of(columns, "number") if could_be_code(columns[name])]

    def transform(self, columns: Columns) -> Columns:
        return columns | {
            fresh_name(f"{name}_code", columns): parse_cells(*distinct(columns[name]), {"kind": "category"})
            for name in self.names_
        }


def could_be_code(numbers: np.ndarray) -> bool:
    values = pd.unique(numbers[~np.isnan(numbers)])
    return 3 <= len(values) <= len(numbers) / 4 and bool(np.all(values == np.round(values)))


class Counts(Step):
    """Adds how common each row's level is, for categories of more than `leave_up_to` levels."""

    def __init__(self, leave_up_to: int = 25) -> None:
        self.leave_up_to = leave_up_to

    def learn(self, columns: Columns, y: Any) -> None:
        self.fit_transform(columns)

    def fit_transform(self, columns: Columns, y: Any = None) -> Columns:
        self.levels_ = levels_beyond(columns, self.leave_up_to)
        self.counts_ = {
            name: np.append(np.bincount(positions(columns[name], levels)), 0.0) for name, levels in self.levels_.items()
        }
        return self.transform(columns, own=1)

    def transform(self, columns: Columns, own: int = 0) -> Columns:
        """A training row does not count itself, as a new row cannot."""
        counts = {
            name: self.counts_[name][positions(columns[name], levels)] - own for name, levels in self.levels_.items()
        }
        return columns | {fresh_name(f"{name}_count", columns): values for name, values in counts.items()}


class Clip(Step):
    """Keeps numbers within what is usual in training, so that one wild value cannot carry a smooth model away."""

    def __init__(self, share: float = 0.005) -> None:
        self.share = share

    def learn(self, columns: Columns, y: Any) -> None:
        names = [name for name in names_of(columns, "number") if not np.isnan(columns[name]).all()]
        ends = {name: np.nanquantile(columns[name], [self.share, 1 - self.share]) for name in names}
        # A column that is seldom anything but 0 would be left with nothing.
        self.ends_ = {
            name: own if own[0] < own[1] else np.nanquantile(columns[name], [0, 1]) for name, own in ends.items()
        }

    def transform(self, columns: Columns) -> Columns:
        return columns | {name: np.clip(columns[name], *ends) for name, ends in self.ends_.items()}
