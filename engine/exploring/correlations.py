"""Pearson's correlations, between the columns that have an order."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from engine.exploring.sheet import Sheet, as_numbers, some_of
from engine.protocol.exploring import Correlations
from engine.steps.columns import kind_of, largest, level_counts

MOST_COLUMNS = 500
_MOST_CLASSES, _MOST_STRONGEST, _MOST_ROWS, _FEWEST_ROWS, _MOST_CELLS = 10, 60, 50_000, 500, 3_000_000


def correlations(sheet: Sheet, names: Sequence[str]) -> Correlations:
    """Of too many columns, those most correlated with the target are kept."""
    names = [name for name in names if name != sheet.target and _has_order(sheet.columns[name])]
    rows = some_of(sheet.rows, min(_MOST_ROWS, max(_FEWEST_ROWS, _MOST_CELLS // (len(names) + 1))))
    targets = _sides(sheet.target, sheet.columns[sheet.target], rows)
    sides = targets + [side for name in names for side in _sides(name, sheet.columns[name], rows)]
    block, first = np.column_stack([numbers for _, _, numbers in sides]), len(targets)
    if len(names) > MOST_COLUMNS:
        strength = np.nan_to_num(np.abs(pearson(block[:, :first], block[:, first:]))).max(axis=0)
        kept = [*range(first), *first + largest(strength, MOST_COLUMNS)]
        sides, block = [sides[at] for at in kept], block[:, kept]
    values = pearson(block, block)
    # That one class rules out another says nothing.
    pairs = np.argwhere(np.triu(np.isfinite(values), 1) & (np.arange(len(sides)) >= first))
    strongest = pairs[np.argsort(-np.abs(values[tuple(pairs.T)]), kind="stable")[:_MOST_STRONGEST]]
    return Correlations(
        names=[name for name, _, _ in sides],
        labels=[label for _, label, _ in sides],
        values=values.tolist(),
        strongest=[(one, other) for one, other in strongest.tolist()],
        rows=len(rows),
        of_columns=len(names) + first,
    )


def pearson(left: np.ndarray, right: np.ndarray) -> np.ndarray:
    """Each pair over the rows that have both. As products of matrices, since pandas takes a second on 500 columns."""
    (x, has_x), (y, has_y) = _centred(left), _centred(right)
    count, sum_x, sum_y = has_x.T @ has_y, x.T @ has_y, has_x.T @ y
    squares_x, squares_y = (x * x).T @ has_y, has_x.T @ (y * y)
    with np.errstate(all="ignore"):
        spread_x, spread_y = squares_x - sum_x**2 / count, squares_y - sum_y**2 / count
        values = (x.T @ y - sum_x * sum_y / count) / np.sqrt(spread_x) / np.sqrt(spread_y)
    varied = (spread_x > 1e-12 * squares_x) & (spread_y > 1e-12 * squares_y)
    return np.where(varied, values.clip(-1, 1), np.nan)


def _centred(block: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    known = np.isfinite(block)
    means = np.where(known, block, 0).sum(axis=0) / np.maximum(1, known.sum(axis=0))
    return np.where(known, block - means, 0), known.astype(float)


def _has_order(values: Any) -> bool:
    kind = kind_of(values)
    return np.count_nonzero(level_counts(values)) == 2 if kind == "category" else kind != "text"


def _sides(name: str, values: Any, rows: np.ndarray) -> list[tuple[str, str, np.ndarray]]:
    """A column's name, label and numbers; for a category, one indicator of two levels, or one for each of several."""
    numbers = as_numbers(values[rows])
    if kind_of(values) != "category":
        return [(name, name, numbers)]
    counts, levels = level_counts(values), values.categories
    present = np.flatnonzero(counts)
    shown = present[1:] if len(present) == 2 else largest(counts, _MOST_CLASSES)
    return [
        (name, name if levels[at] == "True" else f"{name}={levels[at]}", np.where(numbers >= 0, numbers == at, np.nan))
        for at in shown
    ]
