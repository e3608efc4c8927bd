"""Two columns against each other, by class."""

from typing import Any

import numpy as np
import pandas as pd

from engine.exploring.sheet import Sheet, as_numbers
from engine.protocol.exploring import Axis, Pair
from engine.steps.columns import kind_of, largest, level_counts

MOST_POINTS = 3000
_MOST_GROUPS, _MOST_LEVELS, _JITTER = 10, 8, 0.3


def pair(sheet: Sheet, across: str, upward: str) -> Pair:
    random = np.random.default_rng(0)
    complete = np.flatnonzero(~pd.isna(sheet.columns[across]) & ~pd.isna(sheet.columns[upward]))
    rows = random.permutation(complete)[:MOST_POINTS]
    (x_axis, xs), (y_axis, ys) = (_axis(name, sheet.columns[name], rows, random) for name in (across, upward))
    groups, group_of_row = _groups(sheet.columns[sheet.target])
    points = list(zip(xs.tolist(), ys.tolist(), group_of_row[rows].tolist(), strict=True))
    return Pair(x_axis, y_axis, groups, points, len(complete))


def _axis(name: str, values: Any, rows: np.ndarray, random: np.random.Generator) -> tuple[Axis, np.ndarray]:
    """A few distinct values are spread into bands, or their points would hide each other."""
    kind = kind_of(values)
    distinct = np.unique(values[np.isfinite(values)]) if kind == "number" else np.empty(0)
    if kind == "category":
        levels, places = _commonest(values, _MOST_LEVELS)
    elif 0 < len(distinct) <= _MOST_LEVELS:
        levels, places = [f"{value:.4g}" for value in distinct], np.searchsorted(distinct, values)
    else:
        return Axis(name, kind), as_numbers(values[rows])
    return Axis(name, kind, tuple(levels)), places[rows] + random.uniform(-_JITTER, _JITTER, len(rows))


def _groups(target: Any) -> tuple[list[str], np.ndarray]:
    """The classes, or the thirds of a number."""
    if kind_of(target) == "category":
        return _commonest(target, _MOST_GROUPS)
    cuts = np.unique(np.quantile(target, [1 / 3, 2 / 3], method="lower"))
    return [*(f"to {cut:,.6g}" for cut in cuts), f"above {cuts[-1]:,.6g}"], np.searchsorted(cuts, target)


def _commonest(values: pd.Categorical, most: int) -> tuple[list[str], np.ndarray]:
    """At most `most` levels, the last standing for the rest where there are more; and each row's place among them."""
    counts = level_counts(values)
    present = int(np.count_nonzero(counts))
    kept = largest(counts, present if present <= most else most - 1)
    places = np.full(len(counts) + 1, len(kept))
    places[kept] = np.arange(len(kept))
    return [*map(str, values.categories[kept]), *["(others)"] * (present > most)], places[values.codes]
