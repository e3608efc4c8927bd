"""Tries members, side by side, until the time is up."""

import asyncio
import contextlib
import time
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from engine.errors import LabError
from engine.protocol import Experiment, Progress, Tell
from engine.recipe import Member
from engine.runtime.members import Members
from engine.runtime.results import OutOfFold, Results
from engine.runtime.scheduler import together
from engine.runtime.tasks import FoldAnswers
from engine.runtime.validation import cross_validate
from engine.runtime.workspace import Workspace
from engine.search.pool import Finished, Pool
from engine.search.portfolio import Settings, portfolio, quick_start, toggles, variation
from engine.search.space import Space
from engine.search.traits import Traits

_MOST_TRIED = 1000
_CHEAP, _COSTLY = 0.04, 0.15  # shares of the budget
# The count comes from four fifths of a fold's rows, and the export is fitted on all rows.
_MORE_TREES = 1.3
_CLEAR = 0.1  # the share of the variance that a quick member leaves
_TREES = ("n_estimators", "iterations")


class Trials:
    def __init__(
        self, workspace: Workspace, experiment: Experiment, space: Space, started: float, deadline: float, tell: Tell
    ) -> None:
        self.workspace, self.experiment, self.space = workspace, experiment, space
        self.started, self.deadline, self.tell = started, deadline, tell
        self.pool, self.begun = Pool(), asyncio.Event()
        self.users_own: Results | None = None
        self._in_portfolio = True
        self._seen: set[Member] = set()
        self._busy_until: dict[Member, float] = {}  # when each running member would end, on one worker
        self._spent = defaultdict[str, float](float)

    async def run(self) -> None:
        recipe = self.space.recipe
        problem, _, inputs = await self.workspace.aside(self.workspace.plan, self.experiment)
        self.traits = await self.workspace.aside(Traits.of, problem, inputs[0])
        await self.workspace.scheduler.start_workers()
        self.folds, self.jobs = len(problem.folds), self.workspace.scheduler.workers.jobs
        first = self.space.member(quick_start(self.traits)) or recipe["models"][0]
        self.traits = replace(self.traits, clear=_is_clear((await self._finish(first)).kept))
        await together([self._run_users_own(), self._explore()])

    async def _run_users_own(self) -> None:
        """Beside the rest and in turns with it, since it may be slow."""
        with contextlib.suppress(LabError):
            self.users_own = await cross_validate(self.workspace, self.experiment)
            await together(map(self._attempt, self.space.recipe["models"]))

    async def _explore(self) -> None:
        await self._choose_features()
        candidates = self._candidates()
        await together(self._lane(candidates) for _ in range(self.jobs))

    async def _choose_features(self) -> None:
        """Each toggle is tried on one quick member, and all later members follow what helped it."""
        space, traits = self.space, self.traits
        margins = toggles(traits, space.features, space.locked)
        probe = quick_start(traits)
        members = [own.member(probe) for own in (space, *map(space.toggled, margins))]
        plain, *others = await together(map(self._attempt, filter(None, members))) or [None]
        for (feature, margin), other in zip(margins.items(), others, strict=False):
            if plain and other and other.loss < margin * plain.loss:
                self.space = self.space.toggled(feature)
        self.traits = replace(
            traits, text=traits.text and "text" in self.space.features, selected=self.space.reducer != "none"
        )

    def _candidates(self) -> Iterator[Settings]:
        yield from portfolio(self.traits)
        self._in_portfolio = False
        numbers = Counter[str]()
        models = [
            model
            for model in dict.fromkeys(own.member.model for own in self.pool.members)
            if variation(model, 0, self.traits)
        ]
        for _ in range(_MOST_TRIED if models else 0):
            # Time goes to each model by its share of the blend. Even a free try costs some luck.
            model = min(
                models,
                key=lambda model: (self._spent[model] + 0.5 * numbers[model]) / (self.pool.share_of(model) + 0.1),
            )
            numbers[model] += 1
            yield variation(model, numbers[model], self.traits) or {}

    async def _lane(self, candidates: Iterator[Settings]) -> None:
        for settings in candidates:
            if member := self.space.member(settings):
                await self._attempt(member)
            await asyncio.sleep(0)

    async def _attempt(self, member: Member) -> Finished | None:
        """None for a member that fails, is hopeless, or would not end in time."""
        if known := next((own for own in self.pool.members if own.member == member), None):
            return known
        if member in self._seen:
            return None
        self._seen.add(member)
        began = time.time()
        try:
            with contextlib.suppress(LabError, TimeoutError):
                return await self._race(member)
            return None
        finally:
            self._spent[member.model] += time.time() - began

    async def _race(self, member: Member) -> Finished | None:
        first = await self._first_fold(member)
        self.pool.tried += 1
        seconds = first.seconds
        if counted := _with_trees_counted(member, first.details["trees"], self.experiment):
            member = counted
        # A booster's first fit lacked the rows on which it stopped; and one fold says too little to drop a cheap
        # member.
        needed, now = seconds * (self.folds * _MORE_TREES if counted else self.folds - 1), time.time()
        leeway, spared = 0.02 + 0.03 * bool(counted), self._in_portfolio and needed < _CHEAP * self._budget
        if not spared and not self.pool.could_help(member.model, first.staged[0], leeway):
            return None
        # One that would take much of the budget must be among the best by itself.
        if needed > _COSTLY * self._budget and not self.pool.could_help(
            member.model, first.staged[0], 0.01, by_itself=True
        ):
            return None
        others = sum(min(needed, max(0, end - now)) for end in self._busy_until.values())
        if (needed + others) / self.jobs > self._left and not await self._is_cached(member):
            return None
        self._busy_until[member] = now + needed
        try:
            return await self._finish(member)
        finally:
            self._busy_until.pop(member, None)

    async def _first_fold(self, member: Member) -> FoldAnswers:
        members = await self._members(member)
        # A member that is slower than this could not run its other folds in time.
        async with asyncio.timeout(max(0.3, min(self._budget / 12, self._left * self.jobs / (self.folds + self.jobs)))):
            return await members.one(0, members.problem.splits[0])

    async def _is_cached(self, member: Member) -> bool:
        members = await self._members(member)
        return not members.seconds()

    async def _members(self, member: Member) -> Members:
        return await Members.of(
            self.workspace, replace(self.experiment, recipe=self.space.alone(member)), family=id(self)
        )

    async def _finish(self, member: Member) -> Finished:
        results = await cross_validate(
            self.workspace, replace(self.experiment, recipe=self.space.alone(member)), family=id(self)
        )
        if known := next((own for own in self.pool.members if own.member == member), None):
            return known
        finished = self.pool.add(member, results, time.time() - self.started)
        self.pool.tried = max(self.pool.tried, len(self.pool.members))
        self.begun.set()
        elapsed, budget = round(time.time() - self.started), round(self.deadline - self.started)
        self.tell(
            Progress(
                f"searching, {self.pool.tried} tried; second",
                min(elapsed, budget),
                budget,
                self.pool.standings(),
            )
        )
        return finished

    @property
    def _budget(self) -> float:
        """In seconds of one worker."""
        return (self.deadline - self.started) * self.jobs

    @property
    def _left(self) -> float:
        return self.deadline - time.time()


def _is_clear(kept: OutOfFold) -> bool:
    """By squared error, which serves numbers and probabilities alike."""
    truth = kept.y if kept.answers.ndim == 1 else kept.y[:, None] == np.arange(kept.answers.shape[1])
    return bool(np.mean((kept.answers - truth) ** 2) < _CLEAR * np.mean(np.var(truth, axis=0)))


def _with_trees_counted(member: Member, trees: int | None, experiment: Experiment) -> Member | None:
    """A booster that stopped early, as one with a fixed number of trees, which needs no rows held back."""
    settings, stopping = dict(member.overrides), f"{member.model}.early_stopping"
    key = next((key for name in _TREES if (key := f"{member.model}.{name}") in settings), None)
    if not (trees and key and settings.get(stopping)):
        return None
    settings[key] = int(float(f"{max(trees, settings[stopping] / 2) * _MORE_TREES:.2g}"))
    settings[stopping] = 0
    return Member(
        member.model, tuple((name, value) for name, value in settings.items() if value != experiment.recipe[name])
    )
