"""Each column's figures and distribution, and the part that it plays in a recipe."""

import math
from collections import defaultdict
from collections.abc import Collection
from typing import Any

import numpy as np
import pandas as pd

from engine.data.table import Table
from engine.exploring.sheet import Sheet, as_numbers, origin_of
from engine.planning.inputs import Inputs
from engine.protocol.exploring import Figures, Histogram, Outcome, Profile, Role
from engine.recipe import Recipe
from engine.steps.columns import kind_of, level_counts

_MOST_BINS, _MOST_LEVELS, _FEW_NUMBERS = 600, 60, 5


def figures_of(numbers: np.ndarray) -> Figures | None:
    known = numbers[np.isfinite(numbers)]
    if not (count := len(known)):
        return None
    least, most, mean = float(known.min()), float(known.max()), float(known.mean())
    deviation, skew = float(known.std()) if least < most else 0.0, None
    if count > 2 and deviation:
        scores = (known - mean) / deviation
        skew = float(np.mean(scores * scores * scores)) * math.sqrt(count * (count - 1)) / (count - 2)
    return Figures(least, float(np.median(known)), most, mean, deviation, skew)


def histogram_of(known: np.ndarray) -> Histogram:
    """Bins are a power of ten wide: with other widths, rounded values would fill them more and less by turns."""
    least, span, whole = float(known.min()), float(np.ptp(known)), np.all(known == np.round(known))
    step = 10.0 ** math.ceil(math.log10(max(span / _MOST_BINS, 1e-300))) if span else 1.0
    start, step = (least - 0.5, 1.0) if whole and step <= 1 else (least, step)
    return Histogram(np.bincount(((known - start) / step + 1e-9).astype(int)).tolist(), start, step)


def measured(values: Any, most_levels: int = _MOST_LEVELS) -> dict[str, Any]:
    """The fields of a `Profile` that follow from the values alone."""
    kind, gaps = kind_of(values), pd.isna(values)
    fields: dict[str, Any] = {"values": kind, "gaps": int(gaps.sum())}
    if kind == "category":
        counts = level_counts(values)
        commonest = np.argsort(-counts, kind="stable")[:most_levels]
        levels = tuple((str(values.categories[at]), int(counts[at])) for at in commonest if counts[at])
        return fields | {"distinct": int(np.count_nonzero(counts)), "levels": levels}
    known, distinct = as_numbers(values)[~gaps], pd.unique(values[~gaps])
    fields |= {"distinct": len(distinct), "figures": figures_of(known) if kind == "number" else None}
    if kind == "number" and len(distinct) <= _FEW_NUMBERS:
        return fields | {"levels": tuple((f"{value:.6g}", int(np.sum(known == value))) for value in sorted(distinct))}
    return fields | {"histogram": histogram_of(known) if len(known) else None}


def read_profiles(sheet: Sheet, table: Table, recipe: Recipe, inputs: Inputs | None) -> list[Profile]:
    """`inputs` is None where the recipe cannot be planned."""
    profiles, used = [_target_profile(sheet, table)], set(inputs.names) if inputs else None
    for name, values in list(sheet.columns.items())[1:]:
        if table.matrix is not None:
            profile = Profile(name, "number", "a column of a sparse table", "used", None, **measured(values))
        elif column := table.columns.get(name):
            role = _role(name, table, recipe, used, inputs.values if inputs else table.values)
            profile = Profile(name, column.kind, column.reason, role, name, **measured(values))
        else:
            whole = origin_of(name, table.columns, "_") or "other columns"
            profile = Profile(name, kind_of(values), f"made from {whole}", "made", name, **measured(values))
        profiles.append(profile)
    return profiles


def model_profiles(sheet: Sheet, table: Table, known: Collection[str]) -> list[Profile]:
    profiles = [_target_profile(sheet, table)]
    for name, values in list(sheet.columns.items())[1:]:
        origin = origin_of(name, known)
        made = "made by the recipe" if table.matrix is None else "prepared from a sparse table"
        reason = f"prepared from {origin}" if origin else made
        profiles.append(Profile(name, "number", reason, "used", origin, **measured(values)))
    return profiles


def outcomes(sheet: Sheet, known: Collection[str]) -> dict[str, Outcome]:
    made: dict[str, list[str]] = defaultdict(list)
    for name in sheet.all_names:
        if origin := origin_of(name, known):
            made[origin].append(name)

    def outcome(names: list[str]) -> Outcome:
        only = sheet.columns.get(names[0], np.empty(0)) if len(names) == 1 else np.empty(0)
        return Outcome(len(names), tuple(names[:12]), figures_of(only), int(np.isnan(only).sum()), sheet.rows)

    return {origin: outcome(names) for origin, names in made.items()}


def _target_profile(sheet: Sheet, table: Table) -> Profile:
    column, fields = table.columns[sheet.target], measured(sheet.columns[sheet.target], most_levels=sheet.rows)
    return Profile(column.name, column.kind, column.reason, "target", column.name, **fields)


def _role(name: str, table: Table, recipe: Recipe, used: set[str] | None, remaining: Collection[str]) -> Role:
    column = table.columns[name]
    if name in recipe["drop"]:
        return "dropped"
    if used is not None and name not in used:
        return "left out"
    if name in recipe["keep"]:
        return "kept"
    if used is None and column.kind in ("id", "constant") and not column.compound:
        return "left out"
    return "split" if column.compound and name not in remaining else "used"
