"""Trying a formula while it is typed."""

from dataclasses import dataclass

from engine.protocol.base import Experiment, Request


@dataclass(frozen=True)
class PreviewFormula(Request):
    """Answered with `FormulaPreview`. The experiment's recipe holds the formula, under `name`."""

    handler = "engine.runtime.handlers.formulas:preview"
    experiment: Experiment
    name: str


@dataclass(frozen=True)
class FormulaPreview:
    summary: str
    header: list[str]  # the columns that it reads, then itself
    rows: list[list[str | None]]
