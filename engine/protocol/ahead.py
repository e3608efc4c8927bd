"""Trying recipes before they are chosen."""

from dataclasses import dataclass

from engine.protocol.base import Experiment, Request
from engine.recipe import Recipe
from engine.verdicts import Verdict


@dataclass(frozen=True)
class LookAhead(Request):
    """Answered with a `Glimpse` of each recipe that can run, after partial answers. No run joins the history."""

    handler = "engine.runtime.handlers.ahead:look_ahead"
    experiment: Experiment
    recipes: tuple[Recipe, ...]  # the likeliest to be chosen first
    fits: bool = True  # else it only says how long each would take


@dataclass(frozen=True)
class Glimpse:
    seconds: float = 0.0  # that choosing it would take
    verdict: Verdict | None = None  # against the experiment, once it has been run


@dataclass(frozen=True)
class NoteGlimpses(Request):
    """These recipes' scores were shown, and so count towards the corrected score."""

    handler = "engine.runtime.handlers.history:note_glimpses"
    split: str
    recipes: tuple[Recipe, ...]
