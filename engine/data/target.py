"""What is predicted: the task, the classes, and each row's value."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from engine.data.table import Column, Table
from engine.errors import InputError, listing, unknown
from engine.limits import MOST_CLASSES
from engine.recipe import Recipe
from engine.steps.cells import plain_text, to_boolean, to_level
from engine.steps.columns import present_levels
from engine.steps.forms import parse_classes, read_target

_MOST_NUMBERED_CLASSES = 20


@dataclass(frozen=True)
class Target:
    task: str
    description: dict[str, Any]  # name, form, and for classes their levels, labels and the positive one's position
    y: np.ndarray  # for every row of the table; classes are positions

    @property
    def known(self) -> np.ndarray:
        return np.flatnonzero(np.isfinite(self.y) if self.task == "regression" else self.y >= 0)

    @property
    def labels(self) -> list[Any]:
        return self.description.get("labels", [])

    @property
    def positive(self) -> int:
        return self.description.get("positive", 1)


def likely_task(column: Column, values: Any) -> str | None:
    """None for a column that is no target as it stands."""
    if column.distinct < 2 or column.form["kind"] == "date":
        return None
    if column.distinct == 2:
        return "binary"
    if column.form["kind"] == "number":
        known = values[np.isfinite(values)]
        few = column.distinct <= min(_MOST_NUMBERED_CLASSES, len(known) / 4)
        return "multiclass" if few and np.all(known == np.round(known)) else "regression"
    return "multiclass" if column.kind not in ("id", "text") and column.distinct <= MOST_CLASSES else None


def find_target(table: Table, name: str, recipe: Recipe) -> Target:
    name = plain_text(name)
    if name not in table.columns:
        raise unknown("column", name, table.columns)
    column, values = table.columns[name], table.values[name]
    task = _task(column, values, recipe["task"])
    description: dict[str, Any] = {"name": name, "form": column.form}
    if task != "regression":
        if column.form["kind"] == "text":
            description["form"] = {"kind": "category"}
        classes = _classes(column, parse_classes(values, description["form"]))
        description |= {"levels": list(classes), "labels": list(classes.values())}
    y = read_target(values, description)
    if task == "binary":
        description["positive"] = _positive(description["labels"], y, recipe["positive"])
    return Target(task, description, y)


def _task(column: Column, values: Any, chosen: str) -> str:
    name, task = column.name, likely_task(column, values)
    if column.distinct == 0:
        raise InputError(f"The target {name!r} is empty in every row.")
    if column.distinct == 1:
        only = values[~pd.isna(values)][0]
        raise InputError(f"The target {name!r} has only one class or value ({to_level(only)}); it needs at least two.")
    if chosen == "regression" and column.form["kind"] != "number":
        raise InputError(
            f"Regression needs numbers, and {name!r} is a {column.kind}. If it holds some, set kinds.{name}=number."
        )
    if chosen == "binary" and column.distinct != 2:
        raise InputError(f"A binary task needs two classes, and {name!r} has {column.distinct:,}.")
    if (chosen == "multiclass" or task is None) and column.distinct > MOST_CLASSES and chosen != "regression":
        raise InputError(
            f"The target {name!r} has {column.distinct:,} values, and the lab's limit is {MOST_CLASSES:,} classes. "
            f"Choose another column or a sample of its classes; for quantities, set kinds.{name}=number."
        )
    if task is None and chosen == "auto":
        raise InputError(
            f"The target {name!r} looks like {column.kind}, not like classes or numbers. Set task=multiclass to use it."
        )
    return task if task and (chosen == "auto" or (chosen, task) == ("multiclass", "binary")) else chosen


def _classes(column: Column, values: pd.Categorical) -> dict[str, Any]:
    """Each level's label, in the labels' order, as scikit-learn has it."""
    levels = present_levels(values)
    if column.form["kind"] == "boolean":
        labels = [column.spellings[level == "True"] for level in levels]
    else:
        try:
            labels = [(to_boolean if column.label_type is bool else column.label_type)(level) for level in levels]
        except ValueError:
            labels = levels
    labels = labels if len(set(labels)) == len(labels) else levels
    return dict(sorted(zip(levels, labels, strict=True), key=lambda pair: pair[1]))


def _positive(labels: list[Any], y: np.ndarray, chosen: str) -> int:
    levels = [to_level(label) for label in labels]
    if chosen:
        matches = [at for at, level in enumerate(levels) if level == to_level(chosen)]
        matches += [at for at, level in enumerate(levels) if str(level).lower() == chosen.strip().lower().lstrip("+")]
        if not matches:
            raise InputError(f"positive must be one of the classes ({listing(labels)}), not {chosen!r}.")
        return matches[0]
    truths = [to_boolean(label) for label in labels]
    if truths.count(True) == 1:
        return truths.index(True)
    return int(np.sum(y == 1) <= np.sum(y == 0))
