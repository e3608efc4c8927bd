"""The tables and problems that the engine has open."""

import asyncio
import functools
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from typing import TYPE_CHECKING, Any, TypeVar

from engine.data.identity import fingerprint, table_key
from engine.digest import digest
from engine.folders import cache_folder, home_folder
from engine.history.holdouts import Holdouts
from engine.history.runs import RunLog
from engine.history.searches import Searches
from engine.history.store import History
from engine.protocol import Experiment, Finding, Report, TableSummary
from engine.protocol.history import RunRecord
from engine.recipe import Recipe
from engine.runtime.cache import Cache
from engine.runtime.scheduler import Scheduler
from engine.runtime.workers import Workers
from engine.source import Source

# pandas and scikit-learn are imported on first use, so that what is cached is answered without them.
if TYPE_CHECKING:
    from engine.data.table import Table
    from engine.planning.inputs import Inputs
    from engine.planning.plan import Plan
    from engine.planning.problem import Problem

T = TypeVar("T")


class _Recent(dict[Any, Any]):
    def __init__(self, most: int) -> None:
        self.most = most

    def get_or_make(self, key: Any, make: Callable[[], T]) -> T:
        self[key] = self.pop(key) if key in self else make()
        if len(self) > self.most:
            del self[next(iter(self))]
        return self[key]


class Workspace:
    """Its plain methods take time, and belong on the one thread behind `aside`."""

    def __init__(self, workers: Workers) -> None:
        self.cache = Cache(cache_folder())
        self.history = History(home_folder())
        self.runs, self.holdouts = RunLog(self.history), Holdouts(self.history)
        self.searches = Searches(self.history)
        self.scheduler = Scheduler(workers, self.cache)
        self._thread = ThreadPoolExecutor(1)
        self._fingerprint = functools.lru_cache(maxsize=256)(fingerprint)
        self._tables, self._problems, self._inputs = _Recent(2), _Recent(4), _Recent(4)
        self._noted: set[str] = set()

    async def aside(self, function: Callable[..., T], *arguments: Any) -> T:
        return await asyncio.get_running_loop().run_in_executor(self._thread, function, *arguments)

    def identify(self, source: Source) -> tuple[str, bytes]:
        """A source's content, and the place under which the history finds it again when that has changed."""
        content = self._fingerprint(source)
        return content, (source.location if source.is_lasting else content).encode(errors="surrogateescape")

    def record(self, experiment: Experiment, run: RunRecord, change: str | None) -> RunRecord:
        return self.runs.record(*self.identify(experiment.source), experiment.target, run, change)

    def recorded(self, experiment: Experiment, report: Report, change: str | None) -> Report:
        """With its place in the history, and what that knows of it."""
        report = replace(report, record=self.record(experiment, report.record, change))
        if not (
            searched := self.searches.of(self._fingerprint(experiment.source), experiment.target, experiment.recipe)
        ):
            return report
        message = "A search chose this recipe on these folds from {1:,} members. Expect {0:.5g} on new rows.".format(
            *searched
        )
        return replace(report, warnings=[Finding("searched", None, message), *report.warnings])

    def note_use(self, problem: "Problem") -> None:
        """Rows that a run has used are no longer a sealed holdout for any other."""
        if problem.rows_key not in self._noted:
            self.holdouts.note_use(
                problem.table.content, problem.target.description["name"], problem.as_bits(problem.rows)
            )
            self._noted.add(problem.rows_key)

    def summary(self, source: Source, recipe: Recipe) -> TableSummary:
        key = digest("summary", table_key(self._fingerprint(source), recipe))
        if (summary := self.cache.get(key)) is None:
            from engine.data.summary import summarize

            self.cache.offer(key, summary := summarize(self.table(source, recipe)))
        return summary

    def table(self, source: Source, recipe: Recipe) -> "Table":
        from engine.data.loading import load_table

        content = self._fingerprint(source)
        key = table_key(content, recipe)

        def read() -> "Table":
            if (table := self.cache.get(key)) is None:
                source.require_unchanged()
                self.cache.offer(key, table := load_table(source, recipe, content))
            return table

        return self._tables.get_or_make(key, read)

    def problem(self, experiment: Experiment) -> "Problem":
        from engine.planning.problem import pose, posing_of

        source, target, recipe = experiment.source, experiment.target, experiment.recipe
        table = self.table(source, recipe)

        def posed() -> "Problem":
            problem = pose(table, target, recipe, self.holdouts)
            if source.is_lasting:
                self.history.remember_table(source.location, target)
            return problem

        return self._problems.get_or_make((table.key, target, posing_of(recipe)), posed)

    def plan(self, experiment: Experiment, by_size: bool = False) -> tuple["Problem", "Plan", list["Inputs"]]:
        from engine.planning.inputs import select_inputs, selection_of
        from engine.planning.resolve import resolve

        problem = self.problem(experiment)

        def inputs_for(recipe: Recipe) -> "Inputs":
            key = (problem.table.key, problem.rows_key, selection_of(recipe))
            return self._inputs.get_or_make(key, lambda: select_inputs(problem, recipe))

        return problem, *resolve(experiment.recipe, problem, inputs_for, by_size)
