"""Requests of the Explain screen."""

from dataclasses import dataclass

from engine.protocol.base import Experiment, Request


@dataclass(frozen=True)
class Explain(Request):
    """Answered with an `Explanation`, after a partial one for each fold."""

    handler = "engine.runtime.handlers.explaining:explain"
    experiment: Experiment


@dataclass(frozen=True)
class Importance:
    """How much worse the metric gets once a column is shuffled. None where no fold could be scored."""

    name: str
    formula: bool
    loss: float | None
    spread: float | None  # the standard deviation over the folds
    by_fold: list[float | None]


@dataclass(frozen=True)
class OwnImportances:
    member: str
    shares: dict[str, float]  # by column or formula; empty where it has none
    note: str  # what they measure, or why there are none


@dataclass(frozen=True)
class Slice:
    column: str
    condition: str
    rows: int
    error: float  # the share of rows called wrongly, or the mean absolute error
    score: float | None  # the run's metric on these rows
    clear: bool  # whether the excess is more than the worst of so many slices would show by chance


@dataclass(frozen=True)
class Slices:
    worst: list[Slice]
    overall: Slice
    fewest_rows: int
    of_rows: int


@dataclass(frozen=True)
class Explanation:
    metric: str
    importances: list[Importance]  # the largest first
    members: list[OwnImportances]
    slices: Slices
    scores: list[float | None]  # of each fold so far, with nothing shuffled
    folds: int
    rows: int  # that are shuffled, in all those folds
    of_rows: int
    of_columns: int
    chosen_by: str  # how the columns were picked, where there are too many to shuffle
