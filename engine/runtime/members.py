"""The tasks that fit a plan's members, on any split of the rows being cross-validated."""

from typing import Any

from engine.digest import digest
from engine.planning.inputs import Inputs
from engine.planning.plan import Plan
from engine.planning.problem import Problem
from engine.planning.splits import Split
from engine.protocol import Experiment
from engine.runtime.rows import Rows
from engine.runtime.scheduler import Task
from engine.runtime.tasks import FoldAnswers, fit_fold, stage_keys
from engine.runtime.workspace import Workspace


class Members:
    def __init__(
        self, workspace: Workspace, problem: Problem, plan: Plan, inputs: list[Inputs], family: Any = None
    ) -> None:
        self.workspace, self.problem, self.plan, self.inputs = workspace, problem, plan, inputs
        self.family = family or id(self)  # tasks of one family do not take turns with each other
        self._tasks: dict[tuple[int, str], Task] = {}

    @classmethod
    async def of(
        cls, workspace: Workspace, experiment: Experiment, by_size: bool = False, family: Any = None
    ) -> "Members":
        return cls(workspace, *await workspace.aside(workspace.plan, experiment, by_size), family)

    def task(self, at: int, split: Split) -> Task:
        if (at, split.key) not in self._tasks:
            member, inputs, sizes = self.plan.members[at], self.inputs[at], self.plan.sizes
            numbers = Rows(digest("numbers", self.problem.table.key, self.problem.rows_key), inputs.numbers)
            stages = [stage for stage in member.fold_stages if not stage.idle]
            self._tasks[at, split.key] = Task(
                digest(stage_keys(inputs.key, split, stages)[-1], sizes),
                member.name,
                fit_fold,
                (split, stages, sizes),
                Rows(inputs.key, inputs.values, numbers if inputs.numbers else None),
                self.workspace.costs.worth_threads(self.problem.rows_key, member),
                self.family,
                member.memory,
            )
        return self._tasks[at, split.key]

    async def one(self, at: int, split: Split) -> FoldAnswers:
        return await self.workspace.scheduler.result(self.task(at, split))

    def seconds(self) -> float:
        """About how long a run would wait for the fits that the cache lacks."""
        splits, fits = self.problem.splits, 1 + self.plan.nested * len(self.problem.repeats[0])
        lacking = [
            self.workspace.costs.of_fold(self.problem.rows_key, member)
            for at, member in enumerate(self.plan.members)
            for split in splits
            for _ in range(fits - self.workspace.cache.holds(self.task(at, split).key))
        ]
        return sum(lacking) / min(self.workspace.scheduler.workers.jobs, len(lacking) or 1)
