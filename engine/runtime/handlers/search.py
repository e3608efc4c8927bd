"""A search, from its trials to its two answers."""

import asyncio
import contextlib
import time
from dataclasses import replace

import numpy as np

from engine.errors import LabError
from engine.protocol import Progress, Report, Tell
from engine.protocol.search import Choice, Found, Search, StopSearch
from engine.recipe import Recipe
from engine.runtime.reports import report
from engine.runtime.results import Results
from engine.runtime.validation import cross_validate
from engine.runtime.workspace import Workspace
from engine.search.ending import best_pick, simplest_member
from engine.search.space import Space
from engine.search.trials import Trials
from engine.steps.metrics import FROM_PROBABILITIES, merit

_stops: set[asyncio.Event] = set()


async def stop(workspace: Workspace, request: StopSearch, tell: Tell) -> None:
    for stopped in _stops:
        stopped.set()


async def search(workspace: Workspace, request: Search, tell: Tell) -> Found:
    space, stopped = Space.of(request.experiment.recipe, request.locked), asyncio.Event()
    # The rest is for the last blend, the corrected score and ending the engine.
    deadline = request.started + request.seconds - min(request.seconds / 5, 0.4 + request.seconds / 100)
    trials = Trials(workspace, request.experiment, space, request.started, deadline, tell)
    tell(Progress("starting the search"))
    running, begun, stopping = map(asyncio.ensure_future, (trials.run(), trials.begun.wait(), stopped.wait()))
    _stops.add(stopped)
    try:
        # However short the budget, there is no answer before the first member.
        await asyncio.wait([running, begun, stopping], return_when=asyncio.FIRST_COMPLETED)
        await asyncio.wait(
            [running, stopping], timeout=max(0, deadline - time.time()), return_when=asyncio.FIRST_COMPLETED
        )
        if running.done():
            running.result()
    finally:
        _stops.discard(stopped)
        for waiting in (running, begun, stopping):
            waiting.cancel()
    if not trials.pool.members:
        raise LabError("The search was stopped before its first member had finished.")
    return await _found(workspace, request, trials)


async def _found(workspace: Workspace, request: Search, trials: Trials) -> Found:
    pool, space, experiment = trials.pool, trials.space, request.experiment

    async def run(recipe: Recipe) -> Choice:
        return _choice(await cross_validate(workspace, replace(experiment, recipe=recipe)))

    async def recorded(choice: Choice, change: str) -> Choice:
        own = replace(experiment, recipe=choice.report.recipe)
        return replace(choice, report=await workspace.aside(workspace.recorded, own, choice.report, change))

    problem = await workspace.aside(workspace.problem, experiment)
    pick = await workspace.aside(best_pick, pool, space, problem.ties)
    best = await run(space.answer(pick.weights, pick.settings))
    if _worth_tuning(best.report) and "threshold" not in space.locked:
        with contextlib.suppress(LabError):
            best = _better(best, await run(best.report.recipe.with_({"threshold": "tune"})))
    threshold, simple = best.report.recipe["threshold"], simplest_member(pool, best.report.record)
    simplest = await run(space.answer({simple.member: 1}).with_({"threshold": threshold})) if simple else None
    users_own = _choice(trials.users_own) if trials.users_own else None
    # Where a blend's weights were chosen by another measure than the run's metric, a plainer recipe may beat it.
    best = _better(best, simplest if threshold == "tune" else None, users_own)
    recipe, score = best.report.recipe, best.report.score
    corrected = None if score is None or pick.optimism is None else score - pick.optimism
    if corrected is not None:
        workspace.searches.note(problem.table.content, experiment.target, recipe, corrected, pool.tried)
    shares = dict(zip(recipe["models"], recipe["weights"] or [1] * len(recipe["models"]), strict=True))
    pool.weights = np.array([shares.get(own.member, 0) / sum(shares.values()) for own in pool.members])
    first, second = await recorded(best, "search: best"), await recorded(simplest or best, "search: simplest")
    return Found(first, second, corrected, pool.standings(), time.time() - request.started)


def _choice(results: Results) -> Choice:
    return Choice(report(results), results.predict_seconds())


def _worth_tuning(found: Report) -> bool:
    """Precision or recall by itself would be tuned to an extreme."""
    return found.facts.task == "binary" and found.metric not in (*FROM_PROBABILITIES, "accuracy", "precision", "recall")


def _better(first: Choice, *others: Choice | None) -> Choice:
    choices = [first, *filter(None, others)]
    return choices[int(merit(first.report.metric, np.array([own.report.score for own in choices], float)).argmax())]
