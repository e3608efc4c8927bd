"""Searching for a strong recipe."""

from dataclasses import dataclass
from typing import Any

from engine import catalog
from engine.catalog.values import Number, as_list
from engine.protocol.base import Experiment, Request
from engine.protocol.runs import Report

SECONDS = Number(0, 7 * 86_400, above=True)


def locks(given: Any) -> frozenset[str]:
    """The keys that a search must leave as they are."""
    keys = frozenset(str(key).strip() for item in as_list(given) for key in as_list(item))
    for key in keys:
        catalog.setting_for(key)
    return keys


@dataclass(frozen=True)
class Search(Request):
    """Answered with `Found`, after a `Standings` for each member that is tried."""

    handler = "engine.runtime.handlers.search:search"
    experiment: Experiment
    started: float  # by the clock, so that start-up counts
    seconds: float
    locked: frozenset[str] = frozenset()


@dataclass(frozen=True)
class StopSearch(Request):
    """Makes the search answer now, with the best so far."""

    handler = "engine.runtime.handlers.search:stop"


@dataclass(frozen=True)
class Standing:
    member: str
    score: float | None
    weight: float  # in the blend
    fit_seconds: float


@dataclass(frozen=True)
class Standings:
    metric: str
    members: list[Standing]  # those that ran in every fold, the best first
    tried: int
    trace: list[tuple[float, float | None]]  # seconds, and the blend's score then


@dataclass(frozen=True)
class Choice:
    report: Report
    predict_seconds: float  # of its models, for 1,000 rows


@dataclass(frozen=True)
class Found:
    best: Choice
    simplest: Choice  # that is not measurably worse
    corrected_score: float | None
    standings: Standings
    seconds: float

    def to_document(self) -> dict[str, Any]:
        simple = self.simplest.report
        return self.best.report.to_document() | {
            "seconds": self.seconds,
            "corrected_score": self.corrected_score,
            "predict_seconds": self.best.predict_seconds,
            "simplest": {
                "run": simple.record.number,
                "score": simple.score,
                "predict_seconds": self.simplest.predict_seconds,
                "recipe": simple.recipe.to_document(),
            },
            "tried": self.standings.tried,
            "leaderboard": list(map(vars, self.standings.members)),
        }
