"""What all requests share, and the events that answer them."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, ClassVar

from engine.errors import LabError
from engine.recipe import Recipe
from engine.source import Source


class Request:
    # An async function of the workspace, the request and a `Tell`. By name, so that it is imported on demand.
    handler: ClassVar[str]


@dataclass(frozen=True)
class Experiment:
    source: Source
    target: str
    recipe: Recipe


@dataclass(frozen=True)
class Cancel(Request):
    """Ends the request with the same ticket."""


@dataclass(frozen=True)
class Finding:
    code: str
    column: str | None
    message: str


@dataclass(frozen=True)
class Progress:
    activity: str
    done: int = 0
    total: int = 0
    partial: Any = None  # the answer so far
    seconds_left: float = 0.0  # roughly, where that is known


@dataclass(frozen=True)
class Finished:
    answer: Any


@dataclass(frozen=True)
class Failed:
    error: LabError


Event = Progress | Finished | Failed
Tell = Callable[[Progress], None]
