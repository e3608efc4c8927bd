"""A fitted member's answers once one of the user's columns or formulas is shuffled."""

from typing import Any

import numpy as np
import scipy.sparse

from engine.exploring.sheet import sparse_position
from engine.steps.columns import Columns

SHUFFLES = 3


def orders(count: int, seed: int) -> np.ndarray:
    """Every column is shuffled in the same ways, so that their losses differ by more than luck."""
    random = np.random.default_rng(seed)
    return np.array([random.permutation(count) for _ in range(SHUFFLES)])


def prepared(member: Any, rows: Any, name: str | None = None, order: Any = None) -> Any:
    """The rows as the model receives them. Whatever is made from the shuffled column moves with it."""
    steps = dict(member.steps[:-1])
    maker = steps["formulas"] if "formulas" in steps and name in steps["formulas"].formulas else None
    if name is not None and maker is None:
        rows = _shuffled(rows, name, order)
    for step in steps.values():
        rows = _through_formulas(step, rows, str(name), order) if step is maker else step.transform(rows)
    return rows


def _shuffled(rows: Any, name: str, order: np.ndarray) -> Any:
    if isinstance(rows, dict):
        return rows | {name: rows[name][order]} if name in rows else rows  # it may be another member's formula
    at = sparse_position(name)
    return scipy.sparse.hstack([rows[:, :at], rows[:, [at]][order], rows[:, at + 1 :]], format="csr")


def _through_formulas(step: Any, columns: Columns, name: str, order: np.ndarray) -> Columns:
    """Stops after one formula to shuffle it, so that later formulas and fills read the shuffled values."""
    formulas, cut = list(step.formulas.items()), list(step.formulas).index(name) + 1
    earlier, later = type(step)(dict(formulas[:cut])), type(step)(dict(formulas[cut:]), step.fills)
    earlier.learned_ = later.learned_ = step.learned_
    return later.transform(_shuffled(earlier.transform(columns), name, order))
