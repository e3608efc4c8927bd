"""Cross-validating a recipe."""

from dataclasses import asdict, dataclass, field
from typing import Any

from engine.catalog.entry import Facts
from engine.protocol.base import Experiment, Finding, Request
from engine.protocol.history import RunRecord
from engine.recipe import Recipe

Counts = list[list[int]]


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
    change: str | None = None  # how the history is to describe it; by default, against the run before
    recorded: bool = True
    by_size: bool = False


@dataclass(frozen=True)
class Predictions(Request):
    """Answered with the out-of-fold predictions as a DataFrame, or as the bytes of a CSV file."""

    handler = "engine.runtime.handlers.predictions:predictions"
    experiment: Experiment
    as_csv: bool = False


@dataclass(frozen=True)
class RevealHoldout(Request):
    """Answered with `Holdout`, and counted as a look."""

    handler = "engine.runtime.handlers.holdout:reveal"
    experiment: Experiment


@dataclass(frozen=True)
class Holdout:
    score: float | None
    metrics: dict[str, float | None]
    confusion: Counts
    rows: int
    looks: int  # at this table's holdout for this target, this one included
    seen: bool  # whether some run has been trained or scored on its rows


@dataclass(frozen=True)
class MemberScore:
    name: str
    score: float | None
    columns: int  # as the model received them
    seconds: float  # to fit all its folds, when that was done


@dataclass(frozen=True)
class AtSize:
    """Metrics of the first so many members or trees, as means over the folds."""

    size: int
    training: dict[str, float | None]
    validation: dict[str, float | None]
    confusion: Counts


@dataclass(frozen=True)
class Reduction:
    """What the first member's reducer did in the first fold. Each pair is (before, after)."""

    columns: tuple[int, int]
    bytes: tuple[int, int]
    fit_seconds: tuple[float | None, float]  # of the model alone; None until it has been run without the reducer
    reducer_seconds: float
    variance: list[float] = field(default_factory=list)  # the share explained by the first 1, 2, … components
    elimination: list[tuple[int, float, list[str]]] = field(
        default_factory=list
    )  # columns left, loss, those just removed
    kept: list[str] = field(default_factory=list)
    projection: list[tuple[float, float, float]] = field(default_factory=list)  # two components, and the target


@dataclass(frozen=True)
class Report:
    """A run's results so far."""

    record: RunRecord
    facts: Facts
    score: float | None
    spread: float | None
    metrics: dict[str, float | None]
    folds_done: int
    guess: float | None  # the score of always guessing
    members: list[MemberScore]
    warnings: list[Finding]
    seconds: float
    holdout_rows: int
    first_fit_seconds: float = 0.0  # of the first member's model alone, in the first fold
    estimate: bool = False  # whether this is from a sample, while the run itself goes on
    classes: list[Any] = field(default_factory=list)
    positive: Any = None
    confusion: Counts = field(default_factory=list)
    points: list[tuple[float, float]] = field(default_factory=list)  # (actual, predicted) for some rows
    chosen: dict[str, list[Any]] = field(default_factory=dict)  # the size, threshold or weights learned for each fold
    sizes: list[AtSize] = field(default_factory=list)
    reduction: Reduction | None = None

    @property
    def recipe(self) -> Recipe:
        return self.record.recipe

    @property
    def metric(self) -> str:
        return self.record.metric

    @property
    def fold_scores(self) -> list[float | None]:
        return self.record.fold_metrics[self.metric]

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
            "chosen",
        )
        reduction = self.reduction and {
            name: value for name, value in vars(self.reduction).items() if name != "projection"
        }
        return {
            "run": self.record.number,
            "task": self.facts.task,
            "rows": self.facts.rows,
            **{name: getattr(self, name) for name in plain},
            "members": list(map(vars, self.members)),
            "sizes": list(map(asdict, self.sizes)),
            "reduction": reduction,
            "warnings": list(map(vars, self.warnings)),
            "seconds": self.seconds,
            "recipe": self.recipe.to_document(),
        }
