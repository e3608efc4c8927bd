"""Runs and editing that last across restarts."""

import json
import statistics
from dataclasses import dataclass, fields
from typing import Any

from engine.protocol.base import Experiment, Request
from engine.recipe import Recipe
from engine.source import Source


@dataclass(frozen=True)
class RunRecord:
    """All that is needed to list a run and to judge it against another."""

    recipe: Recipe
    task: str
    metric: str
    fold_metrics: dict[str, list[float | None]]  # None for folds that are unfinished or cannot be scored
    rows: int
    split: str  # equal for runs on the same rows and folds
    test_rows: float  # these two in a fold, on average
    train_rows: float
    fit_seconds: float = 0.0  # of all members in all folds, when they were fitted
    model_bytes: int = 0  # of all members in one fold
    complete: bool = True
    # The history gives it these:
    number: int = 0
    target: str = ""
    change: str = ""  # from the run before it
    name: str = ""
    starred: bool = False
    time: float = 0.0
    current: bool = True  # false if the file has changed since

    @property
    def score(self) -> float | None:
        return self.mean(self.metric)

    def mean(self, metric: str) -> float | None:
        """None if any fold lacks it: a mean over only the folds that could be scored would flatter."""
        scores = self.fold_metrics.get(metric, [None])
        return None if None in scores else statistics.fmean(score or 0 for score in scores)

    @property
    def title(self) -> str:
        return self.name or self.change

    def to_document(self) -> dict[str, Any]:
        plain = (
            "target",
            "name",
            "starred",
            "change",
            "task",
            "rows",
            "metric",
            "score",
            "fit_seconds",
            "model_bytes",
            "time",
            "current",
        )
        return {
            "run": self.number,
            **{name: getattr(self, name) for name in plain},
            "metrics": {name: self.mean(name) for name in self.fold_metrics},
            "fold_scores": self.fold_metrics[self.metric],
            "recipe": self.recipe.to_document(),
        }

    def scores_as_json(self) -> str:
        return json.dumps({field.name: getattr(self, field.name) for field in fields(self)[1:10]})


@dataclass(frozen=True)
class ListRuns(Request):
    """Answered with the table's `RunRecord`s, the earliest first; also those from before the file changed."""

    handler = "engine.runtime.handlers.history:list_runs"
    source: Source
    target: str | None = None


@dataclass(frozen=True)
class MarkRun(Request):
    handler = "engine.runtime.handlers.history:mark_run"
    experiment: Experiment
    name: str
    starred: bool


@dataclass(frozen=True)
class Editing:
    recipe: Recipe
    baseline: Recipe | None


@dataclass(frozen=True)
class SaveEditing(Request):
    handler = "engine.runtime.handlers.history:save_editing"
    source: Source
    target: str
    editing: Editing


@dataclass(frozen=True)
class LoadEditing(Request):
    """Answered with the last `Editing` of this table and target, or None."""

    handler = "engine.runtime.handlers.history:load_editing"
    source: Source
    target: str
