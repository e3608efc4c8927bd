"""Signs in a table that a plain cross-validation would flatter."""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd

from engine.steps.columns import Columns, block, kind_of, names_of, row_count
from engine.steps.row_rules import row_numbers

_FEWEST_ROWS = 20
_MOST_PARTS = 10
_FEWEST_STEPS = 20
_ENTITY = re.compile(r"(?i:(^|[\W_])(id|user|patient|subject|customer|client|household|session|device)$)|[a-z](Id|ID)$")


def restating_columns(columns: Columns, y: np.ndarray, classify: bool) -> dict[str, str]:
    """The columns that are the target under another name, or that add up to it, each with the reason."""
    found = {name: "it restates the target" for name, values in columns.items() if _is_copy(values, y, classify)}
    if not classify and (
        parts := _parts_of_sum({name: columns[name] for name in names_of(columns, "number") if name not in found}, y)
    ):
        terms = " ".join(f"{'+' if sign > 0 else '-'} {name}" for name, sign in parts.items()).removeprefix("+ ")
        found |= dict.fromkeys(parts, f"the target is {terms}")
    return found


def explained_share(values: object, y: np.ndarray, classify: bool) -> float:
    """Of the target's variance in every second row, by this column's levels or bins in the others."""
    codes = _bins(values, y)
    targets = (y[:, None] == np.unique(y)[:30]) if classify else y[:, None]
    counts, missed = np.bincount(codes[::2], minlength=codes.max() + 1), 0.0
    for target in targets.T.astype(float):
        means = np.bincount(codes[::2], target[::2], len(counts)) / np.maximum(counts, 1)
        missed += np.mean((target[1::2] - np.where(counts, means, target[::2].mean())[codes[1::2]]) ** 2)
    return 1 - missed / (targets.var(axis=0).sum() or np.inf) if len(y) >= 2 * _FEWEST_ROWS else 0.0


def likely_group(name: str, values: object, explained: float) -> bool:
    """Many levels of a few rows each, which have the name of a person or thing, or all but share their target."""
    if not isinstance(values, pd.Categorical):
        return False
    levels = len(np.unique(values.codes))
    return 30 <= levels <= len(values) / 1.2 and (explained > 0.6 or _ENTITY.search(name) is not None)


def in_time_order(dates: np.ndarray) -> bool:
    steps = np.diff(dates[~np.isnat(dates)]).astype(float)
    return bool(np.count_nonzero(steps) >= 10 and max(np.mean(steps >= 0), np.mean(steps <= 0)) > 0.99)


def count_copies(columns: Columns, names: Sequence[str], y: np.ndarray) -> int:
    """How many rows are copies of a record, or 0 if identical rows merely coincide.

    Copies are far more common than among independent columns, and agree on the target, as coincidences do not.
    """
    numbers = row_numbers(columns, names)
    repeats = _repeats(numbers)
    if repeats < max(5, len(numbers) // 200):
        return 0
    first_rows = np.unique(numbers, return_index=True)[1]
    disagreeing = np.count_nonzero(y != y[first_rows][numbers]) / repeats
    random = np.random.default_rng(0)
    shuffled = {name: columns[name][random.permutation(row_count(columns))] for name in names}
    by_chance = 0 if "text" in map(kind_of, shuffled.values()) else _repeats(row_numbers(shuffled, names))
    return repeats if repeats > 3 * by_chance and disagreeing < 0.1 * np.mean(y != random.permutation(y)) else 0


def _repeats(numbers: np.ndarray) -> int:
    return len(numbers) - int(numbers.max()) - 1


def _bins(values: object, y: np.ndarray) -> np.ndarray:
    if isinstance(values, pd.Categorical):
        return values.codes.astype(np.intp) + 1
    assert isinstance(values, np.ndarray)
    known = values[~np.isnan(values)]
    edges = np.sort(known)[:: max(1, len(known) // min(50, max(2, len(values) // 20)))]
    order = np.argsort(values[::2]) * 2
    if len(turns := np.flatnonzero(np.diff(y[order]))) <= len(edges):  # a bin across a clean cut would blur it
        edges = np.append(edges, (values[order[turns]] + values[order[turns + 1]]) / 2)
    return np.where(np.isnan(values), 0, 1 + np.searchsorted(np.unique(edges), values, side="right"))


def _is_copy(values: object, y: np.ndarray, classify: bool) -> bool:
    if kind_of(values) == "date":
        return False
    if classify and len(y) >= _FEWEST_ROWS and _one_to_one(values, y):  # a gap may stand for a class
        return True
    known = ~pd.isna(values)
    values, y = values[known], y[known]  # type: ignore[index]
    if len(y) < max(_FEWEST_ROWS, len(known) / 2) or y.min() == y.max():
        return False
    if classify or kind_of(values) != "number":
        return _one_to_one(values, y)
    assert isinstance(values, np.ndarray)
    if values.min() == values.max():
        return False
    correlation = np.corrcoef(values, y)[0, 1]
    return abs(correlation) > 0.99999 or _in_step(values * np.sign(correlation), y)


def _one_to_one(values: object, y: np.ndarray) -> bool:
    codes, levels = pd.factorize(values, use_na_sentinel=False)
    return 1 < len(levels) < len(y) / 2 and bool(np.array_equal(codes, pd.factorize(y)[0]))


def _in_step(values: np.ndarray, y: np.ndarray) -> bool:
    """Whether this is the target in other units or on another scale, perhaps rounded, but not to a few levels."""
    order = np.argsort(y)
    own, targets = np.diff(values[order]), np.diff(y[order])
    if own.min() < 0 or own[targets == 0].any():  # a finer column, such as a sensor's reading, is not made from it
        return False
    return len(own[own > 0]) >= min(_FEWEST_STEPS, len(targets[targets > 0]))


def _parts_of_sum(numbers: Columns, y: np.ndarray) -> dict[str, int]:
    """Columns are added one at a time, each the one that best explains what is left, until nothing is."""
    names = [name for name, values in numbers.items() if np.isnan(values).mean() < 0.2]
    if len(names) < 2:
        return {}
    matrix = block(numbers, names)
    picked: list[int] = []
    left = y - y.mean()
    centred = np.nan_to_num(matrix - np.nanmean(matrix, axis=0))
    for _ in range(min(_MOST_PARTS, len(names))):
        strength = np.abs(left @ centred) / (
            np.linalg.norm(centred, axis=0) + 1e-9 * np.abs(np.nan_to_num(matrix)).max(axis=0) + 1e-300
        )
        strength[picked] = -1
        picked.append(int(strength.argmax()))
        direction = centred[:, picked[-1]] / (np.linalg.norm(centred[:, picked[-1]]) or 1)
        left, centred = left - direction * (direction @ left), centred - np.outer(direction, direction @ centred)
        whole = ~np.isnan(matrix[:, picked]).any(axis=1)
        if whole.sum() < max(_FEWEST_ROWS, 3 * len(picked)):
            return {}
        parts = matrix[whole][:, picked]
        signs = np.linalg.lstsq(parts, y[whole])[0].round()
        if np.abs(signs).max() == 1 and np.abs(parts @ signs - y[whole]).max() <= 1e-3 * y.std():
            return {names[at]: int(sign) for at, sign in sorted(zip(picked, signs, strict=True)) if sign}
    return {}
