"""Questions about all of a table's runs together."""

from dataclasses import dataclass

from engine.protocol.base import Experiment, Request


@dataclass(frozen=True)
class CorrectScore(Request):
    """Answered with the `Correction` for the history's runs on this experiment's rows and folds."""

    handler = "engine.runtime.handlers.correction:correct_score"
    experiment: Experiment
    metric: str = ""  # by default, the experiment's


@dataclass(frozen=True)
class Correction:
    metric: str
    best_run: int | None = None
    best_score: float | None = None
    corrected_score: float | None = None  # what to expect of the best on new rows
    corrected_over: int = 0  # how many runs it covers, with the scores that looking ahead showed


@dataclass(frozen=True)
class SaveTable(Request):
    """Writes CSV that a spreadsheet can safely open."""

    handler = "engine.runtime.handlers.listings:save_table"
    path: str
    rows: list[dict[str, object]]
