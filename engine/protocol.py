"""Requests to the engine and its answers. They hold plain Python values, so the interface imports no numpy."""

from dataclasses import dataclass, field
from typing import Any

from engine.catalog.entry import Facts
from engine.errors import LabError
from engine.recipe import Recipe
from engine.source import Source


@dataclass(frozen=True)
class Experiment:
    source: Source
    target: str
    recipe: Recipe


@dataclass(frozen=True)
class Inspect:
    """Answered with a `TableSummary`."""

    source: Source
    recipe: Recipe


@dataclass(frozen=True)
class Describe:
    """Answered with the `Facts` of an experiment, without fitting anything."""

    experiment: Experiment


@dataclass(frozen=True)
class Run:
    """Answered with a `Report`, after a partial one for each fold."""

    experiment: Experiment


@dataclass(frozen=True)
class Predictions:
    """Answered with the out-of-fold predictions as a DataFrame, or written to `path` and answered with None."""

    experiment: Experiment
    path: str | None = None


@dataclass(frozen=True)
class Export:
    """Answered with `Exported`."""

    experiment: Experiment
    path: str


@dataclass(frozen=True)
class RecentTables:
    """Answered with a list of (path, target), the latest first."""


@dataclass(frozen=True)
class Cancel:
    """Ends the request with the same ticket."""


@dataclass(frozen=True)
class Finding:
    code: str
    column: str | None
    message: str


@dataclass(frozen=True)
class ColumnSummary:
    name: str
    kind: str
    missing: int
    distinct: int
    reason: str
    task: str | None = None  # what predicting it would be; None where it cannot be a target
    examples: tuple[str, ...] = ()


@dataclass(frozen=True)
class TableSummary:
    rows: int
    columns: list[ColumnSummary]
    read: dict[str, Any]
    warnings: list[Finding]
    width: int  # counts each feature of a sparse table, which `columns` sums up in one line
    sampled_from: int = 0

    def to_document(self) -> dict[str, Any]:
        fields = ("name", "kind", "missing", "distinct", "reason")
        columns = [{name: getattr(column, name) for name in fields} for column in self.columns]
        return {"rows": self.rows, "columns": columns, "read": self.read, "warnings": list(map(vars, self.warnings))}


@dataclass(frozen=True)
class MemberScore:
    name: str
    score: float | None
    columns: int  # as the model received them
    seconds: float  # to fit all its folds, when that was done


@dataclass(frozen=True)
class Report:
    """A run's results so far. `fold_scores` has None for folds that are unfinished or cannot be scored."""

    recipe: Recipe
    facts: Facts
    metric: str
    score: float | None
    spread: float | None
    metrics: dict[str, float | None]
    fold_scores: list[float | None]
    folds_done: int
    guess: float | None  # the score of always guessing
    members: list[MemberScore]
    warnings: list[Finding]
    seconds: float
    holdout_rows: int
    split: str  # equal for runs on the same rows and folds
    classes: list[Any] = field(default_factory=list)
    positive: Any = None
    confusion: list[list[int]] = field(default_factory=list)
    points: list[tuple[float, float]] = field(default_factory=list)  # (actual, predicted) for some rows

    def to_document(self) -> dict[str, Any]:
        plain = (
            "metric",
            "score",
            "metrics",
            "fold_scores",
            "classes",
            "positive",
            "confusion",
            "guess",
            "holdout_rows",
        )
        return {
            "task": self.facts.task,
            "rows": self.facts.rows,
            **{name: getattr(self, name) for name in plain},
            "members": list(map(vars, self.members)),
            "warnings": list(map(vars, self.warnings)),
            "seconds": self.seconds,
            "recipe": self.recipe.to_document(),
        }


@dataclass(frozen=True)
class Exported:
    path: str
    size: int
    rows: int
    warnings: list[Finding]


@dataclass(frozen=True)
class Progress:
    activity: str
    done: int = 0
    total: int = 0
    report: Report | None = None


@dataclass(frozen=True)
class Finished:
    answer: Any


@dataclass(frozen=True)
class Failed:
    error: LabError


Request = Inspect | Describe | Run | Predictions | Export | RecentTables | Cancel
Event = Progress | Finished | Failed
