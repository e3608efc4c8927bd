"""Cross-validates a recipe, reporting as each fold ends."""

import asyncio
import statistics
import time
from typing import Any

import numpy as np

from engine.digest import digest
from engine.planning.splits import Split
from engine.protocol import Experiment, Progress, Tell
from engine.recipe import Recipe
from engine.runtime.members import Members
from engine.runtime.reports import report
from engine.runtime.results import Results
from engine.runtime.scheduler import Task, together
from engine.runtime.tasks import FoldAnswers, decide_fold
from engine.runtime.workspace import Workspace


async def cross_validate(
    workspace: Workspace, experiment: Experiment, tell: Tell | None = None, family: Any = None
) -> Results:
    """Whatever the cache holds is not fitted again, so this is also the way to a finished run's answers."""
    started = time.perf_counter()
    if tell:
        tell(Progress(f"reading {experiment.source.name}"))
    return await validated(await Members.of(workspace, experiment, family=family), experiment.recipe, started, tell)


async def validated(members: Members, recipe: Recipe, started: float, tell: Tell | None = None) -> Results:
    workspace, problem = members.workspace, members.problem
    await workspace.aside(workspace.note_use, problem)
    results = Results(recipe, problem, members.plan, members.inputs, started)
    await _CrossValidation(members, results, tell).run()
    for at, member in enumerate(members.plan.members):
        seconds = statistics.median(fold[at].seconds * fold[at].threads for fold in results.members.values())
        workspace.costs.learn(problem.rows_key, member, seconds)
    return results


class _CrossValidation:
    def __init__(self, members: Members, results: Results, tell: Tell | None) -> None:
        self.members, self.results, self.tell = members, results, tell
        self.problem, self.plan = members.problem, members.plan
        self.learns = self.plan.combiner.create().learns
        self.fits = self.fitted = 0
        self.began, self.expected = time.perf_counter(), members.seconds() if tell else 0.0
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
        elapsed, folds, done = time.perf_counter() - self.began, len(self.outer), len(self.results.members)
        expected = elapsed * folds / done if done >= self.members.workspace.scheduler.workers.jobs else self.expected
        so_far = report(self.results) if self.results.decisions else None
        tell(Progress("fitting", self.fitted, self.fits, so_far, max(0, expected - elapsed)))
