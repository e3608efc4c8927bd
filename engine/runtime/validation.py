"""Cross-validates a recipe, reporting as each fold ends."""

import asyncio
import time
from collections.abc import Awaitable, Iterable
from typing import Any, TypeVar

import numpy as np

from engine.digest import digest
from engine.planning.inputs import Inputs
from engine.planning.plan import Plan
from engine.planning.problem import Problem
from engine.planning.splits import Split
from engine.protocol import Experiment, Progress, Tell
from engine.runtime.reports import report
from engine.runtime.results import Results
from engine.runtime.scheduler import Task
from engine.runtime.tasks import FoldAnswers, RowsEvicted, Stored, decide_fold, fit_fold, stage_keys
from engine.runtime.workspace import Workspace

T = TypeVar("T")

# Below this many cells, a second thread costs more than it saves.
THREADED_CELLS = 200_000


async def cross_validate(
    workspace: Workspace, experiment: Experiment, tell: Tell | None = None, by_size: bool = False, family: int = 0
) -> Results:
    """Whatever the cache holds is not fitted again, so this is also the way to a finished run's answers."""
    started = time.perf_counter()
    if tell:
        tell(Progress(f"reading {experiment.source.name}"))
    problem, plan, inputs = await workspace.aside(workspace.plan, experiment, by_size)
    await workspace.aside(workspace.note_use, problem)
    results = Results(experiment.recipe, problem, plan, inputs, started)
    await _CrossValidation(Members(workspace, problem, plan, inputs, family), results, tell).run()
    return results


async def together(work: Iterable[Awaitable[T]]) -> list[T]:
    """All results in order. The first failure cancels the rest."""
    futures = list(map(asyncio.ensure_future, work))
    try:
        return await asyncio.gather(*futures)
    finally:
        for future in futures:
            future.cancel()


async def with_stored(workspace: Workspace, task: Task, key: str, value: Any) -> Any:
    """The result of a task that loads `Stored(cache, key)`."""
    if (found := workspace.scheduler.known(task)) is not None:
        return found
    try:
        workspace.cache.ensure(key, value)
        return await workspace.scheduler.result(task)
    except RowsEvicted:
        workspace.cache.put(key, value)
        return await workspace.scheduler.result(task)


class Members:
    """Fits a plan's members on any split of the rows being cross-validated."""

    def __init__(
        self, workspace: Workspace, problem: Problem, plan: Plan, inputs: list[Inputs], family: int = 0
    ) -> None:
        self.workspace, self.problem, self.plan, self.inputs = workspace, problem, plan, inputs
        self.family = family or id(self)  # tasks of one family do not take turns with each other

    def task(self, at: int, split: Split) -> Task:
        member, rows, facts = (
            self.plan.members[at],
            Stored(self.workspace.cache, self.inputs[at].key),
            self.problem.facts,
        )
        stages = [stage for stage in member.fold_stages if not stage.idle]
        key = digest(stage_keys(rows.key, split, stages)[-1], self.plan.sizes)
        return Task(
            key,
            member.name,
            fit_fold,
            (rows, split, stages, self.plan.sizes),
            facts.rows * facts.columns > THREADED_CELLS,
            self.family,
        )

    async def one(self, at: int, split: Split) -> FoldAnswers:
        return await with_stored(self.workspace, self.task(at, split), self.inputs[at].key, self.inputs[at].values)


class _CrossValidation:
    def __init__(self, members: Members, results: Results, tell: Tell | None) -> None:
        self.members, self.results, self.tell = members, results, tell
        self.problem, self.plan = members.problem, members.plan
        self.learns = self.plan.combiner.create().learns
        self.fits = self.fitted = 0
        self.telling: asyncio.TimerHandle | None = None

    async def run(self) -> None:
        per_repeat = len(self.problem.repeats[0])
        self.outer = [asyncio.ensure_future(self._outer(fold)) for fold in range(len(self.problem.folds))]
        try:
            await together(
                [
                    *self.outer,
                    *(self._decide(fold, fold - fold % per_repeat, per_repeat) for fold in range(len(self.outer))),
                ]
            )
        finally:
            if self.telling:
                self.telling.cancel()

    async def _fit(self, split: Split) -> list[FoldAnswers]:
        async def counted(at: int) -> FoldAnswers:
            answers = await self.members.one(at, split)
            self.fitted += 1
            self._tell_soon()
            return answers

        self.fits += len(self.plan.members)
        self._tell_soon()
        return await together(map(counted, range(len(self.plan.members))))

    async def _outer(self, fold: int) -> None:
        self.results.members[fold] = await self._fit(self.problem.splits[fold])

    async def _decide(self, fold: int, first: int, count: int) -> None:
        await self.outer[fold]
        staged = self.results.staged(fold)
        if self.learns:
            # Under time folds, only the earlier ones may teach this one.
            others = [
                other for other in range(first, fold if "time" in self.problem.ties else first + count) if other != fold
            ]
            kept, splits = await (self._inner(fold) if self.plan.nested or not others else self._kept(others))
            keys = [
                self.members.task(at, split).key
                for split in (*splits, self.problem.splits[fold])
                for at in range(len(staged))
            ]
            task = Task(
                digest(self.plan.combiner, keys, kept[1].tobytes()),
                "the ensemble",
                decide_fold,
                (self.plan.combiner, kept, staged),
                family=self.members.family,
            )
            decision = await self.members.workspace.scheduler.result(task)
        else:
            decision = decide_fold(self.plan.combiner, (), staged)
        self.results.add(fold, decision)
        self._tell_soon()

    async def _kept(self, folds: list[int]) -> tuple[tuple[np.ndarray, np.ndarray], list[Split]]:
        for fold in folds:
            await self.outer[fold]
        return self.results.kept(folds), [self.problem.splits[fold] for fold in folds]

    async def _inner(self, fold: int) -> tuple[tuple[np.ndarray, np.ndarray], list[Split]]:
        splits = await self.members.workspace.aside(self.problem.inner_splits, fold)
        staged = [np.array([member.staged for member in members]) for members in await together(map(self._fit, splits))]
        return (
            np.concatenate(staged, axis=2),
            np.concatenate([self.problem.y[split.test] for split in splits]),
        ), splits

    def _tell_soon(self) -> None:
        """Folds that end together, as cached ones do, make one report."""
        if self.tell and not self.telling:
            self.telling = asyncio.get_running_loop().call_later(0.01, self._tell, self.tell)

    def _tell(self, tell: Tell) -> None:
        self.telling = None
        tell(Progress("fitting", self.fitted, self.fits, report(self.results) if self.results.decisions else None))
