"""Which of the table's columns a member uses, and what is made of them row by row."""

import functools
from dataclasses import dataclass
from typing import Any

import pandas as pd

from engine.blueprint import make
from engine.catalog.features import FEATURES
from engine.data.table import Column
from engine.digest import digest
from engine.errors import InputError, unknown
from engine.planning.plan import Stage
from engine.planning.problem import Problem
from engine.protocol import Finding
from engine.recipe import Recipe
from engine.steps.columns import fresh_name, kind_of, level_counts, take

_NEEDS_FEATURE = {"date": "dates", "text": "text"}


@dataclass(frozen=True)
class Inputs:
    """The rows being cross-validated, as they reach the stages that learn."""

    names: tuple[str, ...]
    stages: tuple[Stage, ...]
    values: Any  # columns, or a sparse matrix
    key: str
    findings: list[Finding]

    @functools.cached_property
    def kinds(self) -> dict[str, str]:
        return {name: kind_of(values) for name, values in self.values.items()} if self.names else {}

    @functools.cached_property
    def with_gaps(self) -> list[str]:
        return [name for name, kind in self.kinds.items() if kind != "text" and pd.isna(self.values[name]).any()]

    @functools.cached_property
    def levels(self) -> dict[str, int]:
        """How many each category has, a gap being one."""
        names = (name for name, kind in self.kinds.items() if kind == "category")
        return {name: int((level_counts(self.values[name]) > 0).sum()) + (name in self.with_gaps) for name in names}


def selection_of(recipe: Recipe) -> tuple[Any, ...]:
    """The part of a recipe on which the inputs depend."""
    return recipe.only("drop", "keep"), tuple(name for name in recipe["features"] if name in ("split", "dates", "text"))


def select_inputs(problem: Problem, recipe: Recipe) -> Inputs:
    table, target = problem.table, problem.target.description["name"]
    for name in {*recipe["drop"], *recipe["keep"]} - table.columns.keys():
        raise unknown("column", name, table.columns)
    if table.matrix is not None:
        return Inputs((), (), table.matrix[problem.rows], digest(table.key, problem.key), [])
    offered = [column for name, column in table.columns.items() if name != target and name not in recipe["drop"]]
    compounds = [column for column in offered if column.compound and "split" in recipe["features"]]
    reasons = {column.name: _why_left_out(column, recipe) for column in offered}
    used = [column for column in offered if not reasons[column.name] or column in compounds]
    if not used:
        why = "".join(f" {reason}" for reason in list(reasons.values())[:3])
        raise InputError(f"No column is left to predict {target!r} from.{why}")
    for column in used:
        if column.doubt:
            raise InputError(column.doubt)
    stages = _row_stages(used, compounds, recipe, problem)
    values = take({column.name: table.values[column.name] for column in used}, problem.rows)
    for stage in stages:
        values = stage.blueprint.create().fit_transform(values)
    findings = [
        Finding("left_out", name, reason)
        for name, reason in reasons.items()
        if reason and table.columns[name] not in used
    ]
    names = tuple(column.name for column in used)
    return Inputs(names, stages, values, digest(table.key, problem.key, names, stages), findings)


def _why_left_out(column: Column, recipe: Recipe) -> str:
    feature = _NEEDS_FEATURE.get(column.form["kind"])
    if column.kind in ("id", "constant") and column.name not in recipe["keep"]:
        return f"Left out {column.name!r} ({column.kind}: {column.reason}); keep={column.name} brings it back."
    if feature and feature not in recipe["features"]:
        return f"Left out {column.name!r}, since the feature {feature} is off."
    return ""


def _row_stages(used: list[Column], compounds: list[Column], recipe: Recipe, problem: Problem) -> tuple[Stage, ...]:
    stages = []
    if compounds:
        taken = problem.table.columns
        parts = {
            column.name: (
                found.separator,
                [(fresh_name(f"{column.name}_{at}", taken), kind) for at, kind in enumerate(found.kinds, 1)],
            )
            for column in compounds
            if (found := column.compound)
        }
        stages.append(Stage("split", make(".features.Split", compounds=parts)))
        stages.append(
            Stage("select", make(".features.Drop", names=[name for name in parts if name not in recipe["keep"]]))
        )
    if any(column.form["kind"] == "date" for column in used):
        stages.append(Stage("dates", FEATURES.entry("dates").build(problem.facts)))
    return tuple(stages)
