"""The levels and ranges in which a run's out-of-fold predictions are worst."""

import math
from collections.abc import Iterator
from statistics import NormalDist
from typing import Any

import numpy as np
import pandas as pd

from engine.exploring.pages import cell_texts
from engine.exploring.sheet import as_numbers
from engine.protocol.explaining import Slice, Slices
from engine.runtime.results import OutOfFold
from engine.steps.columns import Columns, kind_of, level_counts
from engine.steps.metrics import Scorer

_FEWEST_ROWS, _LEAST_SHARE = 30, 0.01
_RANGES, _FEW_NUMBERS, _MOST_LISTED = 5, 12, 30


def worst_slices(columns: Columns, kept: OutOfFold, scorer: Scorer, of_rows: int) -> Slices:
    """They are ranked by each row's own error, since a metric such as AUC falls in any slice of a useful column."""
    classify = kept.answers.ndim == 2
    errors = (kept.called != kept.y).astype(float) if classify else np.abs(kept.answers - kept.y)
    fewest, usual, spread = max(_FEWEST_ROWS, math.ceil(_LEAST_SHARE * len(errors))), errors.mean(), errors.std()

    def measured(column: str, condition: str, rows: np.ndarray, clear: bool = False) -> Slice:
        score = scorer.score(kept.y[rows], kept.answers[rows], kept.called[rows] if classify else None)
        error = float(errors[rows].mean())
        return Slice(column, condition, len(rows), error, score if math.isfinite(score) else None, clear)

    tried = [
        (name, condition, rows)
        for name, values in columns.items()
        for condition, inside in _conditions(values, fewest)
        if fewest <= len(rows := np.flatnonzero(inside)) < len(errors)
    ]
    sure = NormalDist().inv_cdf(1 - 0.05 / max(1, len(tried)))
    ranked = []
    for name, condition, rows in tried:
        if (excess := errors[rows].mean() - usual) > 0:
            # A slice's own spread counts where it is wider, or one wild row would make it look certain.
            noise = max(spread, errors[rows].std()) * math.sqrt(1 / len(rows) - 1 / len(errors))
            ranked.append((bool(excess > sure * noise), excess - 2 * noise, name, condition, rows))
    ranked.sort(key=lambda own: own[:2], reverse=True)
    worst = [measured(name, condition, rows, clear) for clear, _, name, condition, rows in ranked[:_MOST_LISTED]]
    return Slices(worst, measured("", "all rows", np.arange(len(errors))), fewest, of_rows)


def _conditions(values: Any, fewest: int) -> Iterator[tuple[str, np.ndarray]]:
    gaps = pd.isna(values)
    yield "is missing", gaps
    if kind_of(values) == "category":
        for code in np.flatnonzero(level_counts(values) >= fewest):
            yield f"= {values.categories[code]}", values.codes == code
    elif kind_of(values) != "text" and not gaps.all():
        numbers = as_numbers(values)
        if len(edges := np.unique(numbers[~gaps])) > _FEW_NUMBERS:
            edges = np.unique(np.quantile(numbers[~gaps], np.arange(1, _RANGES) / _RANGES, method="lower"))
        bins = np.where(gaps, -1, np.searchsorted(edges, numbers))
        for at in np.unique(bins[~gaps]):
            inside = values[bins == at]
            low, high = cell_texts(np.array([inside.min(), inside.max()]), digits=6)
            yield f"= {low}" if low == high else f"{low} to {high}", bins == at
