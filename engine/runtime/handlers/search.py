"""A search, from its trials to its two answers."""

import asyncio
import contextlib
import time
from dataclasses import replace

import numpy as np

from engine.errors import LabError
from engine.evaluation.correction import corrected_score
from engine.protocol import Finding, Progress, Report, Tell
from engine.protocol.search import Choice, Found, Search, StopSearch
from engine.recipe import Member, Recipe
from engine.runtime.reports import report
from engine.runtime.validation import cross_validate
from engine.runtime.workspace import Workspace
from engine.search.blending import cross_fitted
from engine.search.pool import Pool
from engine.search.space import Space
from engine.search.trials import Trials
from engine.steps.metrics import FROM_PROBABILITIES, merit
from engine.verdicts import judge

_MOST_BLENDED = 30
_stops: set[asyncio.Event] = set()


async def stop(workspace: Workspace, request: StopSearch, tell: Tell) -> None:
    for stopped in _stops:
        stopped.set()


async def search(workspace: Workspace, request: Search, tell: Tell) -> Found:
    recipe, stopped = request.experiment.recipe, asyncio.Event()
    # The rest is for the last blend, the corrected score and ending the engine.
    deadline = request.started + request.seconds - min(request.seconds / 5, 0.5 + request.seconds / 100)
    trials = Trials(
        workspace,
        request.experiment,
        Space(recipe, request.locked, recipe["features"]),
        request.started,
        deadline,
        tell,
    )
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
    return await _Ending(workspace, request, trials.space, trials.pool).found()


class _Ending:
    def __init__(self, workspace: Workspace, request: Search, space: Space, pool: Pool) -> None:
        self.workspace, self.request, self.space, self.pool = workspace, request, space, pool
        self.by_member = {own.member: own for own in pool.members}

    async def found(self) -> Found:
        problem = await self.workspace.aside(self.workspace.problem, self.request.experiment)
        weights, optimism = await self.workspace.aside(self._best, problem.ties.get("group"))
        best = await self._with_best_threshold(self.space.answer(weights))
        simple = self._simplest(best, weights)
        simplest = best if simple == weights else await self._report(self._like(best.recipe, simple))
        corrected = None if best.score is None or optimism is None else best.score - optimism
        if corrected is not None and self.pool.tried > 1:
            message = (
                f"This recipe was chosen on these folds from {self.pool.tried} members; "
                f"expect {corrected:.4g} on new rows."
            )
            best = replace(best, warnings=[*best.warnings, Finding("searched", None, message)])
        self.pool.weights = np.array([weights.get(own.member, 0) / sum(weights.values()) for own in self.pool.members])
        first, second = await self._recorded(best, "search: best"), await self._recorded(simplest, "search: simplest")
        return Found(first, second, corrected, self.pool.standings(), time.time() - self.request.started)

    def _best(self, groups: np.ndarray | None) -> tuple[dict[Member, int], float | None]:
        """The members with their weights, and how much their score flatters."""
        pool, kept = self.pool, self.pool.members[0].kept
        candidates = [{own.member: 1} for own in pool.members]
        runs, scores = (
            [own.kept.answers for own in pool.members],
            [pool.score(own.kept.answers) for own in pool.members],
        )
        if self.space.blends and len(runs) > 1:
            ranked = sorted(range(len(runs)), key=lambda at: (not pool.weights[at], pool.members[at].loss))[
                :_MOST_BLENDED
            ]
            honest, weights = cross_fitted([runs[at] for at in ranked], kept.y, kept.folds, pool.smooth)
            shares = {
                pool.members[ranked[at]].member: round(100 * weights[at]) for at in np.argsort(-weights) if weights[at]
            }
            candidates, runs, scores = [shares, *candidates], [honest, *runs], [pool.score(honest), *scores]
        # A single member must beat the blend by more than luck would, since there are many of them.
        blend_is_near = len(candidates[0]) > 1 and pool.smooth.score(kept.y, runs[0]) < 1.01 * min(
            own.loss for own in pool.members
        )
        merits = merit(pool.scorer.metric, np.array(scores, float))
        chosen = candidates[0] if blend_is_near else candidates[int(merits.argmax())]
        apparent = pool.score(
            np.average(
                [self.by_member[member].kept.answers for member in chosen], axis=0, weights=list(chosen.values())
            )
        )
        corrected = corrected_score(
            kept.y,
            [(own, pool.called(own)) for own in runs],
            scores,
            pool.scorer,
            None if groups is None else groups[kept.rows],
        )
        if apparent is None or corrected is None:
            return chosen, None
        expected = [corrected, apparent, *([scores[0]] if blend_is_near and scores[0] is not None else [])]
        return chosen, apparent - min(expected, key=lambda score: merit(pool.scorer.metric, score))

    def _simplest(self, best: Report, weights: dict[Member, int]) -> dict[Member, int]:
        """The member that predicts fastest, of those that are not measurably worse; failing that, the blend."""
        for own in sorted(self.pool.members, key=lambda own: own.predict_seconds):
            verdict = judge(own.record, best.record)
            if verdict.verdict != "worse" and verdict.difference is not None:
                return weights if list(weights) == [own.member] else {own.member: 1}
        return weights

    async def _with_best_threshold(self, recipe: Recipe) -> Report:
        found = await self._report(recipe)
        counts = found.facts.task == "binary" and found.metric not in (*FROM_PROBABILITIES, "accuracy")
        if counts and "threshold" not in self.space.locked and found.metric not in ("precision", "recall"):
            with contextlib.suppress(LabError):
                tuned = await self._report(recipe.with_({"threshold": "tune"}))
                return max(found, tuned, key=lambda own: merit(own.metric, np.nan if own.score is None else own.score))
        return found

    def _like(self, recipe: Recipe, weights: dict[Member, int]) -> Recipe:
        return self.space.answer(weights).with_({"threshold": recipe["threshold"]})

    async def _report(self, recipe: Recipe) -> Report:
        return report(await cross_validate(self.workspace, replace(self.request.experiment, recipe=recipe)))

    async def _recorded(self, found: Report, change: str) -> Choice:
        experiment = replace(self.request.experiment, recipe=found.recipe)
        record = await self.workspace.aside(self.workspace.record, experiment, found.record, change)
        return Choice(
            replace(found, record=record),
            sum(self.by_member[member].predict_seconds for member in found.recipe["models"]),
        )
