"""The tables and problems that the engine has open."""

import asyncio
import functools
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from typing import TYPE_CHECKING, Any, TypeVar

from engine.data.identity import fingerprint, table_key
from engine.digest import digest
from engine.folders import cache_cap, cache_folder, damage_notice, home_folder
from engine.history.glimpses import Glimpses
from engine.history.holdouts import Holdouts
from engine.history.runs import RunLog
from engine.history.searches import Searches
from engine.history.store import History
from engine.protocol import Experiment, Finding, Report, TableSummary
from engine.protocol.history import RunRecord
from engine.recipe import Recipe
from engine.runtime.cache import Cache
from engine.runtime.cluster import Cluster
from engine.runtime.costs import Costs
from engine.runtime.recent import Recent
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


class Workspace:
    """Its plain methods take time, and belong on the one thread behind `aside`."""

    def __init__(self, workers: Workers | Cluster) -> None:
        self.cache = Cache(cache_folder(), cache_cap())
        self._home = home_folder()
        self.history = History(self._home)
        self.runs, self.holdouts = RunLog(self.history), Holdouts(self.history)
        self.searches, self.glimpses = Searches(self.history), Glimpses(self.history)
        self.scheduler, self.costs = Scheduler(workers, self.cache), Costs(self.cache)
        self._thread = ThreadPoolExecutor(1)
        self._fingerprint = functools.lru_cache(maxsize=256)(fingerprint)
        self._tables, self._problems, self._inputs = Recent(2), Recent(4), Recent(6)
        self._opened = ("", "")
        self._noted: set[tuple[str, str]] = set()

    async def aside(self, function: Callable[..., T], *arguments: Any) -> T:
        return await asyncio.get_running_loop().run_in_executor(self._thread, function, *arguments)

    def identify(self, source: Source) -> tuple[str, bytes]:
        """A source's content, and the place under which the history finds it again when that has changed."""
        content = self._fingerprint(source)
        return content, (source.location if source.is_lasting else content).encode(errors="surrogateescape")

    def record(self, experiment: Experiment, run: RunRecord, change: str | None) -> RunRecord:
        self._note_opened(experiment)
        return self.runs.record(*self.identify(experiment.source), experiment.target, run, change)

    def recorded(self, experiment: Experiment, report: Report, change: str | None) -> Report:
        """With its place in the history, and what that knows of it."""
        report = replace(report, record=self.record(experiment, report.record, change))
        findings = [Finding("history_damaged", None, notice)] if (notice := damage_notice(self._home)) else []
        if searched := self.searches.of(self._fingerprint(experiment.source), experiment.target, experiment.recipe):
            message = "A search chose this recipe on these folds from {1:,} members. Expect {0:.5g} on new rows."
            findings.append(Finding("searched", None, message.format(*searched)))
        return replace(report, warnings=[*findings, *report.warnings])

    def note_use(self, problem: "Problem") -> None:
        """Rows that a run has used are no longer a sealed holdout for any other."""
        if (noted := (problem.rows_key, damage_notice(self._home))) not in self._noted:
            self.holdouts.note_use(
                problem.table.content, problem.target.description["name"], problem.as_bits(problem.rows)
            )
            self._noted.add(noted)

    def key_of(self, what: Any, experiment: Experiment) -> str:
        """For an answer that follows from an experiment and `what` alone."""
        table = table_key(self._fingerprint(experiment.source), experiment.recipe)
        return digest(what, table, experiment.target, experiment.recipe)

    def has_run_on(self, experiment: Experiment, split: str) -> bool:
        """Only then is a cached answer about this history's holdout, and the use of its rows noted."""
        return self.runs.has_split(self._fingerprint(experiment.source), experiment.target, split)

    def summary(self, source: Source, recipe: Recipe) -> TableSummary:
        def summarized() -> TableSummary:
            from engine.data.summary import summarize

            return summarize(self.table(source, recipe))

        return self.cache.get_or_make(digest("summary", table_key(self._fingerprint(source), recipe)), summarized)

    def table(self, source: Source, recipe: Recipe) -> "Table":
        from engine.data.loading import load_table

        content = self._fingerprint(source)
        key = table_key(content, recipe)

        def read() -> "Table":
            source.require_unchanged()
            return load_table(source, recipe, content)

        return self._tables.get_or_make(key, lambda: self.cache.get_or_make(key, read))

    def problem(self, experiment: Experiment) -> "Problem":
        from engine.planning.problem import pose, posing_of

        source, target, recipe = experiment.source, experiment.target, experiment.recipe
        table = self.table(source, recipe)

        problem = self._problems.get_or_make(
            (table.key, target, posing_of(recipe)), lambda: pose(table, target, recipe, self.holdouts)
        )
        self._note_opened(experiment)
        return problem

    def _note_opened(self, experiment: Experiment) -> None:
        if experiment.source.is_lasting and (opened := (experiment.source.location, experiment.target)) != self._opened:
            self.history.remember_table(*opened)
            self._opened = opened

    def plan(self, experiment: Experiment, by_size: bool = False) -> tuple["Problem", "Plan", list["Inputs"]]:
        problem = self.problem(experiment)
        return problem, *self.resolved(experiment.recipe, problem, by_size)

    def resolved(self, recipe: Recipe, problem: "Problem", by_size: bool = False) -> tuple["Plan", list["Inputs"]]:
        from engine.planning.inputs import select_inputs, selection_of
        from engine.planning.resolve import resolve

        def inputs_for(recipe: Recipe) -> "Inputs":
            key = (problem.table.key, problem.rows_key, selection_of(recipe))
            return self._inputs.get_or_make(key, lambda: select_inputs(problem, recipe))

        return resolve(recipe, problem, inputs_for, by_size)
