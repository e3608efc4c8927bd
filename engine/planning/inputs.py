"""Which of the table's columns a member uses, and what is made of them before imputation."""

from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from engine.blueprint import make
from engine.catalog.features import FEATURES
from engine.catalog.preparation import COLUMN_IMPUTE, COLUMN_VALUE
from engine.data.table import Column
from engine.digest import digest
from engine.errors import InputError
from engine.planning.derived import Derived, about
from engine.planning.plan import Stage
from engine.planning.problem import Problem
from engine.protocol import Finding
from engine.recipe import Recipe
from engine.steps.columns import Columns, kind_of, level_counts

_NEEDS_FEATURE = {"date": "dates", "text": "text"}


@dataclass(frozen=True)
class Inputs:
    values: Any  # the rows being cross-validated, after `row_stages`: columns, or a sparse matrix
    key: str
    numbers: Columns = field(default_factory=dict)  # the problem's, of which `values` may hold some as they are
    names: tuple[str, ...] = ()  # the table's columns that are read
    row_stages: tuple[Stage, ...] = ()
    fold_stages: tuple[Stage, ...] = ()  # from the first formula that learns from rows
    findings: list[Finding] = field(default_factory=list)
    # Of the columns after all those stages:
    kinds: dict[str, str] = field(default_factory=dict)
    with_gaps: list[str] = field(default_factory=list)
    levels: dict[str, int] = field(default_factory=dict)  # how many each category has, a gap being one


def selection_of(recipe: Recipe) -> tuple[Any, ...]:
    """The part of a recipe on which the inputs depend."""
    placed = tuple(name for name in recipe["features"] if "placed" in FEATURES.entry(name).traits)
    return recipe.only("drop", "keep", "formulas.", "columns."), placed


def select_inputs(problem: Problem, recipe: Recipe) -> Inputs:
    table, target = problem.table, problem.target.description["name"]
    derived = Derived(table, target, recipe)
    imputed = (name for family in (COLUMN_IMPUTE, COLUMN_VALUE) for name in recipe.per_column(family))
    derived.require([*recipe["drop"], *recipe["keep"], *derived.fills, *imputed])
    if table.matrix is not None:
        if derived.formulas:
            raise InputError("Formulas need named columns, and this table is sparse.")
        return Inputs(table.matrix[problem.rows], digest(table.key, problem.rows_key))
    wanted, findings = _wanted(problem, recipe, derived)
    made = derived.derivation(wanted)
    for name in made.sources:
        if doubt := table.columns[name].doubt:
            raise InputError(doubt)
    stages = list(made.stages)
    if spare := [name for name in dict.fromkeys([*made.sources, *made.made]) if name not in wanted]:
        stages.append(Stage("drop", make(".features.Drop", names=spare)))
    shared = [stage.name for stage in stages].index("formulas") if made.learns else None
    numbers = problem.numbers
    read = {name: numbers[name] if name in numbers else table.values[name][problem.rows] for name in made.sources}
    values = _after(stages[:shared], read)
    # Learned on all these rows, this shows only what kind of columns come out; the folds learn again.
    outcome = _after(stages[shared:], values) if made.learns else values
    if "date" in map(kind_of, outcome.values()):
        stages.append(Stage("dates", FEATURES.entry("dates").build(problem.facts)))
        outcome = _after(stages[-1:], outcome)
    kinds = {name: kind_of(column) for name, column in outcome.items()}
    with_gaps = [
        name for name, kind in kinds.items() if kind != "text" and (made.learns or pd.isna(outcome[name]).any())
    ]
    return Inputs(
        values=values if made.learns else outcome,
        key=digest(table.key, problem.rows_key, made.sources, stages[:shared]),
        numbers=numbers,
        names=tuple(made.sources),
        row_stages=tuple(stages[:shared]),
        fold_stages=tuple(stages[shared:]) if made.learns else (),
        findings=findings,
        kinds=kinds,
        with_gaps=with_gaps,
        levels={
            name: int((level_counts(outcome[name]) > 0).sum()) + (name in with_gaps)
            for name in kinds
            if kinds[name] == "category"
        },
    )


def _after(stages: list[Stage], columns: Columns) -> Columns:
    with about():
        for stage in stages:
            columns = stage.blueprint.create().fit_transform(columns)
    return columns


def _wanted(problem: Problem, recipe: Recipe, derived: Derived) -> tuple[dict[str, None], list[Finding]]:
    """The columns that the model is to get, and a word on those that are left out."""
    wanted, findings = [], []
    for name, column in problem.table.columns.items():
        if name == derived.target or name in recipe["drop"] or name in derived.formulas:
            continue
        restates = name in problem.restating and name not in recipe["keep"]
        split = name in derived.parts and "split" in recipe["features"] and not restates
        reason = _why_left_out(column, recipe, problem.restating.get(name))
        if split:
            wanted += [part for part, whole in derived.whole_of.items() if whole == name]
        if not reason and (not split or name in recipe["keep"]):
            wanted.append(name)
        elif not split:
            findings.append(Finding("restates_target" if restates else "left_out", name, reason))
    wanted = [name for name in (*wanted, *derived.formulas) if name not in recipe["drop"]]
    if not wanted:
        raise InputError(
            " ".join(
                [f"No column is left to predict {derived.target!r} from.", *(found.message for found in findings[:3])]
            )
        )
    return dict.fromkeys(wanted), findings + [found for found in problem.pointers if found.column in wanted]


def _why_left_out(column: Column, recipe: Recipe, restating: str | None) -> str:
    feature = _NEEDS_FEATURE.get(column.form["kind"])
    if (restating or column.kind in ("id", "constant")) and column.name not in recipe["keep"]:
        return (
            f"Left out {column.name!r} ({restating or f'{column.kind}: {column.reason}'}); "
            f"keep={column.name} brings it back."
        )
    if feature and feature not in recipe["features"]:
        return f"Left out {column.name!r}, since the feature {feature} is off."
    return ""
