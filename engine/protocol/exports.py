"""Saving a model."""

from dataclasses import dataclass

from engine.protocol.base import Experiment, Finding, Request


@dataclass(frozen=True)
class Export(Request):
    """Answered with `Exported`."""

    handler = "engine.runtime.handlers.exports:export"
    experiment: Experiment
    path: str


@dataclass(frozen=True)
class Exported:
    path: str
    size: int
    rows: int
    warnings: list[Finding]
