"""Saving a model, and using it."""

from dataclasses import dataclass
from pathlib import Path

from engine.errors import InputError
from engine.files import output_path
from engine.protocol.base import Experiment, Finding, Request
from engine.source import Source


def companions(model: Path) -> dict[str, Path]:
    """The files that are saved beside a model."""
    endings = {"recipe": "recipe.toml", "requirements": "requirements.txt", "card": "card.md"}
    return {what: model.with_name(f"{model.name.removesuffix('.joblib')}.{ending}") for what, ending in endings.items()}


def model_path(typed: str | Path, *inputs: str | Path) -> Path:
    """Checked before long work begins. Neither it nor a file beside it may be one of the inputs."""
    path = output_path(typed, *inputs)
    if str(path).startswith(("/dev/fd/", "/dev/std", "/proc/")) or (path.exists() and not path.is_file()):
        raise InputError(f"A model is saved with other files beside it, so {path} must be an ordinary file.")
    for beside in companions(path).values():
        output_path(beside, *inputs)
    return path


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
