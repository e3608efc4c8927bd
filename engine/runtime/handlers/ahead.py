"""Running recipes that may be chosen next, on workers that have nothing else to do."""

import asyncio
import contextlib
import time
from dataclasses import replace

from engine.errors import LabError
from engine.planning.inputs import selection_of
from engine.planning.problem import posing_of
from engine.protocol import Progress, Tell
from engine.protocol.ahead import Glimpse, LookAhead
from engine.recipe import Recipe
from engine.runtime.members import Members
from engine.runtime.reports import record
from engine.runtime.scheduler import AHEAD
from engine.runtime.validation import cross_validate, validated
from engine.runtime.workspace import Workspace
from engine.verdicts import judge

_MOST_SECONDS = 15  # for one request: hosts are shared, and the user may have walked away
_MOST_CELLS_TO_PREPARE = 2_000_000  # drawing folds or making columns cannot be interrupted for a real run


async def look_ahead(workspace: Workspace, request: LookAhead, tell: Tell) -> dict[Recipe, Glimpse]:
    planned, glimpses, deadline = {}, {}, time.monotonic() + _MOST_SECONDS
    large = (await workspace.aside(workspace.problem, request.experiment)).facts.cells > _MOST_CELLS_TO_PREPARE
    for recipe in request.recipes:
        if large and _prepared_by(recipe) != _prepared_by(request.experiment.recipe):
            continue
        with contextlib.suppress(LabError):  # choosing it will say why
            planned[recipe] = await Members.of(workspace, replace(request.experiment, recipe=recipe), family=AHEAD)
            glimpses[recipe] = Glimpse(planned[recipe].seconds())
    tell(Progress("looking ahead", partial=dict(glimpses)))
    if not request.fits:
        return glimpses
    with contextlib.suppress(TimeoutError):
        async with asyncio.timeout(_MOST_SECONDS):
            present = record(await cross_validate(workspace, request.experiment, family=AHEAD))
            for recipe, members in planned.items():
                # Other rows might be the holdout's, and their score could not be compared anyway.
                comparable = (members.problem.key, members.plan.metric) == (present.split, present.metric)
                if comparable and time.monotonic() + members.seconds() < deadline:
                    with contextlib.suppress(LabError):
                        found = record(await validated(members, recipe, time.perf_counter()))
                        glimpses[recipe] = Glimpse(verdict=judge(found, present))
                        tell(Progress("looking ahead", partial=dict(glimpses)))
    return glimpses


def _prepared_by(recipe: Recipe) -> object:
    return posing_of(recipe), selection_of(recipe)
