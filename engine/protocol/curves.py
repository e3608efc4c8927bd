"""A run's curves, and its scores with fewer training rows."""

from dataclasses import dataclass, field
from typing import Any

from engine.protocol.base import Experiment, Request
from engine.protocol.runs import Counts

ROC, PRECISION_RECALL, CALIBRATION, LIFT, ERRORS = "ROC", "Precision-recall", "Calibration", "Lift", "Errors"


@dataclass(frozen=True)
class TraceCurves(Request):
    """Answered with `Curves`, from the first repeat's predictions."""

    handler = "engine.runtime.handlers.curves:trace_curves"
    experiment: Experiment
    label: int | None = None  # the class to set against the rest; by default the positive one, or the first


@dataclass(frozen=True)
class Cut:
    """What comes of calling some rows the class."""

    threshold: float | None  # None with many classes, where the likeliest is called
    confusion: Counts  # true classes in rows: the rest, then the class
    metrics: dict[str, float | None]
    places: dict[str, tuple[float, float | None]]  # on each curve


@dataclass(frozen=True)
class ClassScores:
    rows: int
    metrics: dict[str, float | None]


@dataclass(frozen=True)
class Curves:
    lines: dict[str, list[tuple[float, float]]]
    classes: list[Any] = field(default_factory=list)
    label: int = 0
    per_class: list[ClassScores] = field(default_factory=list)
    cuts: list[Cut] = field(default_factory=list)
    own_cut: int = 0  # the recipe's, or the nearest to those that it learned


@dataclass(frozen=True)
class TraceLearning(Request):
    """Answered with a list of `AtRows`, after a partial one for each."""

    handler = "engine.runtime.handlers.curves:trace_learning"
    experiment: Experiment
    metric: str = ""  # by default, the experiment's


@dataclass(frozen=True)
class AtRows:
    """Means over the first repeat's folds."""

    rows: int
    training: float | None
    validation: float | None
