"""Saving a model, and using it."""

from dataclasses import dataclass
from pathlib import Path

from engine.protocol.base import Experiment, Finding, Request
from engine.source import Source


def companions(model: Path) -> dict[str, Path]:
    """The files that are saved beside a model."""
    endings = {"recipe": "recipe.toml", "requirements": "requirements.txt", "card": "card.md"}
    return {what: model.with_name(f"{model.name.removesuffix('.joblib')}.{ending}") for what, ending in endings.items()}


@dataclass(frozen=True)
class Export(Request):
    """Answered with `Exported`."""

    handler = "engine.runtime.handlers.exports:export"
    experiment: Experiment
    path: str


@dataclass(frozen=True)
class Check:
    """What a process without the lab made of the export."""

    rows: int
    difference: float  # the largest, from the engine's answers
    one_row_seconds: float
    rows_per_second: float


@dataclass(frozen=True)
class Exported:
    path: str
    size: int
    rows: int
    libraries: dict[str, str]
    check: Check
    usage: list[str]  # lines of Python
    warnings: list[Finding]


@dataclass(frozen=True)
class PredictFile(Request):
    """Answered with findings."""

    handler = "engine.runtime.handlers.exports:predict_file"
    model: str
    source: Source
    output: str


@dataclass(frozen=True)
class ScoreFile(Request):
    """Answered with the document of `lab score`."""

    handler = "engine.runtime.handlers.exports:score_file"
    model: str
    source: Source
