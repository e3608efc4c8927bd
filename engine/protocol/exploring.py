"""Looking at the rows that are cross-validated. No answer holds anything of the holdout."""

from dataclasses import dataclass
from typing import Literal

from engine.protocol.base import Experiment, Request

_HANDLERS = "engine.runtime.handlers.exploring"

# "split" is a compound whose parts stand in for it; "made" is such a part, or any column that the table lacks.
Role = Literal["target", "used", "kept", "dropped", "left out", "split", "made"]


@dataclass(frozen=True)
class Subject:
    """The rows as they were read, or as the first member's model receives them."""

    experiment: Experiment
    for_model: bool = False


@dataclass(frozen=True)
class ProfileColumns(Request):
    """Answered with an `Overview`."""

    handler = f"{_HANDLERS}:profile_columns"
    subject: Subject


@dataclass(frozen=True)
class TraceColumns(Request):
    """Answered with an `Outcome` for each column that reaches the reducer or the model, by name."""

    handler = f"{_HANDLERS}:trace_columns"
    experiment: Experiment


@dataclass(frozen=True)
class MapGaps(Request):
    """Answered with a `GapMap`."""

    handler = f"{_HANDLERS}:map_gaps"
    subject: Subject
    names: tuple[str, ...]


@dataclass(frozen=True)
class Correlate(Request):
    """Answered with `Correlations`."""

    handler = f"{_HANDLERS}:correlate"
    subject: Subject
    names: tuple[str, ...]


@dataclass(frozen=True)
class PlotPair(Request):
    """Answered with a `Pair`."""

    handler = f"{_HANDLERS}:plot_pair"
    subject: Subject
    across: str
    upward: str


@dataclass(frozen=True)
class ListRows(Request):
    """Answered with a `Page`."""

    handler = f"{_HANDLERS}:list_rows"
    subject: Subject
    names: tuple[str, ...]
    rows: range


@dataclass(frozen=True)
class Figures:
    least: float
    median: float
    most: float
    mean: float
    deviation: float  # over n, as scalers have it
    skew: float | None


@dataclass(frozen=True)
class Histogram:
    """Of numbers, of dates as days since 1970, or of the lengths of texts."""

    counts: list[int]
    start: float
    step: float


@dataclass(frozen=True)
class Profile:
    name: str
    kind: str
    reason: str
    role: Role
    origin: str | None  # the column whose settings govern this one
    gaps: int = 0
    distinct: int = 0
    figures: Figures | None = None
    histogram: Histogram | None = None
    levels: tuple[tuple[str, int], ...] = ()  # in place of a histogram: values and their counts
    values: str = ""  # what the cells hold: number, category, date or text


@dataclass(frozen=True)
class Overview:
    columns: list[Profile]  # the target is first
    rows: int
    of_rows: int  # more than `rows` in a sample
    of_columns: int  # more than are listed, where only the fullest of a sparse matrix are
    sealed: int
    without_target: int = 0  # rows that no run uses
    problem: str = ""  # why the recipe cannot run


@dataclass(frozen=True)
class Outcome:
    """What preparation makes of one column."""

    count: int
    first_names: tuple[str, ...]
    figures: Figures | None  # these two where it stays one column
    gaps: int
    rows: int


@dataclass(frozen=True)
class GapMap:
    stretches: list[int]  # the lengths of consecutive runs of rows
    gaps: dict[str, list[int]]  # in each stretch
    patterns: list[tuple[tuple[str, ...], int]]  # the commonest sets of columns that one row lacks
    complete_rows: int


@dataclass(frozen=True)
class Correlations:
    names: list[str]  # the columns behind `labels`
    labels: list[str]  # the target comes first, with a label for each class if it has several
    values: list[list[float]]  # NaN where there is none
    strongest: list[tuple[int, int]]
    rows: int
    of_columns: int


@dataclass(frozen=True)
class Axis:
    name: str
    values: str  # as in `Profile`
    levels: tuple[str, ...] = ()  # at 0, 1, 2, …


@dataclass(frozen=True)
class Pair:
    across: Axis
    upward: Axis
    groups: list[str]
    points: list[tuple[float, float, int]]  # with their group, in random order
    of_rows: int  # that have both values


@dataclass(frozen=True)
class Page:
    rows: range
    numbers: list[int]  # in the source, from 1
    cells: dict[str, list[str | None]]  # None is a gap
