"""Cross-validating a recipe."""

from dataclasses import dataclass, field
from typing import Any

from engine.catalog.entry import Facts
from engine.protocol.base import Experiment, Finding, Request
from engine.recipe import Recipe


@dataclass(frozen=True)
class Describe(Request):
    """Answered with the `Facts` of an experiment, without fitting anything."""

    handler = "engine.runtime.handlers.runs:describe"
    experiment: Experiment


@dataclass(frozen=True)
class Run(Request):
    """Answered with a `Report`, after a partial one for each fold."""

    handler = "engine.runtime.handlers.runs:run"
    experiment: Experiment


@dataclass(frozen=True)
class Predictions(Request):
    """Answered with the out-of-fold predictions as a DataFrame, or written to `path` and answered with None."""

    handler = "engine.runtime.handlers.predictions:predictions"
    experiment: Experiment
    path: str | None = None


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
