"""The rows, the target and the folds: all that runs must share to be compared."""

from dataclasses import dataclass

import numpy as np

from engine.catalog.entry import Facts
from engine.data.table import Table
from engine.data.target import Target, find_target
from engine.digest import digest
from engine.errors import InputError, counted, listing
from engine.evaluation.holdout import draw_holdout
from engine.history.store import History
from engine.protocol import Finding
from engine.recipe import Recipe
from engine.steps.folds import Fold, make_folds


@dataclass(frozen=True)
class Problem:
    table: Table
    target: Target
    rows: np.ndarray  # the table's rows that are cross-validated
    holdout: np.ndarray
    y: np.ndarray  # for `rows`
    repeats: list[list[Fold]]  # positions in `rows`
    facts: Facts
    findings: list[Finding]
    key: str

    @property
    def folds(self) -> list[Fold]:
        return [fold for repeat in self.repeats for fold in repeat]


def posing_of(recipe: Recipe) -> Recipe:
    """The part of a recipe on which the problem depends."""
    return recipe.only("task", "positive", "folds", "repeats", "holdout", "seed")


def pose(table: Table, target_name: str, recipe: Recipe, history: History) -> Problem:
    target = find_target(table, target_name, recipe)
    name, classify = target.description["name"], target.task != "regression"
    if doubt := table.columns[name].doubt:
        raise InputError(doubt)
    holdout = _holdout(table, target, recipe["holdout"], history)
    rows = np.setdiff1d(target.known, holdout, assume_unique=True)
    y, folds, seed = target.y[rows], recipe["folds"], recipe["seed"]
    if len(rows) < folds:
        raise InputError(
            f"{folds} folds need at least {folds} rows, and there are {len(rows)} to cross-validate. Use fewer folds."
        )
    repeats = [make_folds(y, classify, folds, seed + repeat) for repeat in range(recipe["repeats"])]
    width = len(table.columns) - 1 if table.matrix is None else table.matrix.shape[1]
    facts = Facts(target.task, len(rows), width, len(target.labels), table.matrix is not None, seed)
    key = digest(table.content, name, y.tobytes(), rows.tobytes(), folds, seed)
    return Problem(table, target, rows, holdout, y, repeats, facts, _findings(table, target, y, folds), key)


def _holdout(table: Table, target: Target, share: float, history: History) -> np.ndarray:
    known = target.known
    if not share:
        return known[:0]

    def draw() -> bytes:
        return known[draw_holdout(target.y[known], target.task != "regression", share)].astype("<i8").tobytes()

    key = digest(table.content, target.description["name"], share, known.astype("<i8").tobytes())
    return np.frombuffer(history.holdout(key, draw), "<i8")


def _findings(table: Table, target: Target, y: np.ndarray, folds: int) -> list[Finding]:
    name, findings = target.description["name"], []
    if lacking := table.rows - len(target.known):
        findings.append(
            Finding("missing_target", name, f"Left out {counted(lacking, 'row')} without a usable {name!r}.")
        )
    if target.labels:
        counts = np.bincount(y, minlength=len(target.labels))
        if rare := [
            f"{label!r} ({counted(count, 'row')})"
            for label, count in zip(target.labels, counts, strict=True)
            if count < folds
        ]:
            findings.append(Finding("rare_class", name, f"Classes with fewer rows than folds: {listing(rare)}."))
    return findings
