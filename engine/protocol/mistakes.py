"""Where a run goes wrong, and where it differs from the baseline."""

from dataclasses import dataclass

from engine.protocol.base import Experiment, Request
from engine.protocol.runs import Counts
from engine.recipe import Recipe


@dataclass(frozen=True)
class CompareRows(Request):
    """Answered with `RowChanges`, or None if the two were not scored on the same rows and folds."""

    handler = "engine.runtime.handlers.mistakes:compare_rows"
    experiment: Experiment
    baseline: Recipe


@dataclass(frozen=True)
class RowChanges:
    cells: Counts  # the confusion matrix minus the baseline's; empty for regression
    fixed: int  # for regression, the rows whose error fell
    broken: int


@dataclass(frozen=True)
class ListMistakes(Request):
    """Answered with `Mistakes`: the rows of one cell (true, predicted), or else the worst rows of all."""

    handler = "engine.runtime.handlers.mistakes:list_mistakes"
    experiment: Experiment
    cell: tuple[int, int] | None = None


@dataclass(frozen=True)
class ErrorRange:
    low: float
    high: float
    rows: int
    mae: float
    bias: float  # predicted minus actual, on average


@dataclass(frozen=True)
class Mistakes:
    header: list[str]
    rows: list[list[str | None]]  # the most confident, or the largest errors, first
    total: int
    ranges: list[ErrorRange]  # for regression, by the actual value
