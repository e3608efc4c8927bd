"""Cross-validates a recipe, reporting as each fold ends."""

import asyncio
import time
from collections.abc import Awaitable, Iterable
from typing import Any, TypeVar

import numpy as np

from engine.catalog.entry import Facts
from engine.digest import code_version, digest
from engine.planning.inputs import Inputs
from engine.planning.plan import Plan
from engine.planning.problem import Problem
from engine.protocol import Describe, Experiment, Progress, Report, Run, Tell
from engine.runtime.results import Results
from engine.runtime.scheduler import Task
from engine.runtime.tasks import FoldAnswers, RowsEvicted, Stored, combine_fold, fit_fold, stage_keys
from engine.runtime.workspace import Workspace

T = TypeVar("T")

# Below this many cells, a second thread costs more than it saves.
THREADED_CELLS = 200_000


async def describe(workspace: Workspace, request: Describe, tell: Tell) -> Facts:
    return (await workspace.aside(workspace.problem, request.experiment)).facts


async def run(workspace: Workspace, request: Run, tell: Tell) -> Report:
    return (await cross_validate(workspace, request.experiment, tell)).report()


async def cross_validate(workspace: Workspace, experiment: Experiment, tell: Tell) -> Results:
    started = time.perf_counter()
    tell(Progress(f"reading {experiment.source.name}"))
    problem, plan, inputs = await workspace.aside(workspace.plan, experiment)
    results = Results(experiment.recipe, problem, plan, started)
    await _CrossValidation(workspace, problem, plan, inputs, results, tell).run()
    return results


async def together(work: Iterable[Awaitable[T]]) -> list[T]:
    """All results in order. The first failure cancels the rest."""
    futures = list(map(asyncio.ensure_future, work))
    try:
        return await asyncio.gather(*futures)
    finally:
        for future in futures:
            future.cancel()


async def with_stored(workspace: Workspace, task: Task, values: dict[str, Any]) -> Any:
    """A task's result. The values that it loads are put in the cache only if a worker finds them missing."""
    try:
        return await workspace.scheduler.result(task)
    except RowsEvicted:
        for key, value in values.items():
            workspace.cache.ensure(key, value)
        return await workspace.scheduler.result(task)


class _CrossValidation:
    def __init__(
        self, workspace: Workspace, problem: Problem, plan: Plan, inputs: list[Inputs], results: Results, tell: Tell
    ) -> None:
        self.workspace, self.problem, self.plan, self.inputs = workspace, problem, plan, inputs
        self.results, self.tell = results, tell
        self.ensemble = plan.ensemble.create()
        self.folds = Stored(workspace.cache, digest("folds", problem.key, len(problem.folds), code_version()))
        self.stored = {self.folds.key: (problem.y, problem.folds)} | {own.key: own.values for own in inputs}
        self.fits, self.fitted = len(problem.folds) * len(plan.members), 0
        self.telling: asyncio.TimerHandle | None = None

    async def run(self) -> None:
        for key, value in self.stored.items():
            await self.workspace.aside(self.workspace.cache.ensure, key, value)
        self.tell(Progress("fitting", 0, self.fits))
        try:
            per_repeat = len(self.problem.repeats[0])
            await together(
                self._repeat(range(first, first + per_repeat))
                for first in range(0, len(self.problem.folds), per_repeat)
            )
        finally:
            if self.telling:
                self.telling.cancel()

    async def _repeat(self, folds: range) -> None:
        await together(map(self._fold, folds))
        if self.ensemble.learns:
            await together(self._learned_ensemble(fold, [other for other in folds if other != fold]) for fold in folds)

    async def _fold(self, fold: int) -> None:
        self.results.add_members(fold, await together(self._member(at, fold) for at in range(len(self.plan.members))))
        if not self.ensemble.learns:
            self._add(fold, self.ensemble.predict(self.results.member_answers(fold)))

    def _task(self, at: int, fold: int) -> Task:
        member, rows, facts = (
            self.plan.members[at],
            Stored(self.workspace.cache, self.inputs[at].key),
            self.problem.facts,
        )
        key = stage_keys(rows.key, fold, member.fold_stages)[-1]
        return Task(
            key,
            member.name,
            fit_fold,
            (rows, self.folds, fold, member.fold_stages),
            facts.rows * facts.columns > THREADED_CELLS,
        )

    async def _member(self, at: int, fold: int) -> FoldAnswers:
        answers = await with_stored(self.workspace, self._task(at, fold), self.stored)
        self.fitted += 1
        self._tell_soon()
        return answers

    async def _learned_ensemble(self, fold: int, others: list[int]) -> None:
        key = digest(self.plan.ensemble, [self._task(at, fold).key for at in range(len(self.plan.members))])
        arguments = (self.plan.ensemble, *self.results.kept_answers(others), self.results.member_answers(fold))
        self._add(fold, await self.workspace.scheduler.result(Task(key, "the ensemble", combine_fold, arguments)))

    def _add(self, fold: int, answers: np.ndarray) -> None:
        self.results.add_answers(fold, answers)
        self._tell_soon()

    def _tell_soon(self) -> None:
        """Folds that end together, as cached ones do, make one report."""
        self.telling = self.telling or asyncio.get_running_loop().call_later(0.005, self._tell)

    def _tell(self) -> None:
        self.telling = None
        self.tell(Progress("fitting", self.fitted, self.fits, self.results.report() if self.results.answers else None))
