"""How the Lab screen runs recipes: the one being edited, those in the background, and repeats."""

import asyncio
import contextlib
from typing import Any

from textual import work

from engine.errors import LabError
from engine.printable import printable
from engine.protocol import Describe, Finding, Inspect, Progress, Report, Run
from engine.protocol.history import ListRuns, LoadEditing
from engine.protocol.mistakes import CompareRows, RowChanges
from engine.recipe import Recipe
from screens.bridge import Bridge
from screens.session import Session
from screens.session_screen import SessionScreen
from screens.widgets.recipe_rows import RecipeRows
from screens.widgets.results import Results
from screens.widgets.score import REPEATS_TO_SETTLE, can_repeat

# A result that comes sooner replaces the last without its being dimmed first, and is drawn only once.
_UNNOTICED_SECONDS = 0.1


class RunningScreen(SessionScreen):
    def __init__(self, bridge: Bridge, session: Session) -> None:
        super().__init__(bridge, session)
        self.rows, self.results = RecipeRows(session.recipe), Results(session)
        self._in_background: dict[Recipe, Any] = {}
        self._announced: set[Finding] = set()

    def adopt(self, recipe: Recipe | None) -> None:
        if recipe is not None:
            self.session.edit(recipe)
            self.recipe_changed()

    def recipe_changed(self, pause: float = 0) -> None:
        self.rows.show(self.session.recipe, self.session.facts)
        self.show_run(pause)

    def restored(self) -> None:
        """Called once the history has been read."""

    @work(exclusive=True)
    async def show_run(self, pause: float) -> None:
        """Starting this again cancels the one before, so only the latest recipe is ever heard from."""
        session, report = self.session, None
        dimming = self.set_timer(_UNNOTICED_SECONDS, self.results.show_waiting)
        try:
            if not session.runs:
                await self._restore()
            if not (report := session.report_of(session.recipe)):
                await asyncio.sleep(pause)
                self.bridge.tell(session.saving)
                session.keep(report := await self.bridge.call(self._run(session.recipe), self._show_progress))
        except LabError as error:
            self.results.show_problem(str(error))
        finally:
            dimming.stop()
        if report:
            session.shown = report
            self._announce(report)
            self.bridge.tell(session.saving)
            await self._show(report)
        with contextlib.suppress(LabError):  # the run has said why
            session.facts = await self.bridge.call(Describe(session.experiment))
            session.table = await self.bridge.call(Inspect(session.source, session.recipe))
        self.heading.refresh()
        self.rows.show(self.rows.recipe, session.facts)

    def _show_progress(self, progress: Progress) -> None:
        self.results.show_progress(progress)
        if progress.partial and not self.session.facts:  # so that options are greyed during a long first run
            self.session.facts = progress.partial.facts
            self.rows.show(self.rows.recipe, self.session.facts)
            self.heading.refresh()

    def _announce(self, report: Report) -> None:
        for finding in {own for own in report.warnings if own.code == "history_damaged"} - self._announced:
            self._announced.add(finding)
            self.notify(printable(finding.message), severity="warning", markup=False, timeout=20)

    async def _show(self, report: Report) -> None:
        """The rows that changed may take long: the baseline's answers may have left the cache."""
        comparing = asyncio.ensure_future(self._changes(report))
        try:
            if not (await asyncio.wait([comparing], timeout=_UNNOTICED_SECONDS))[0]:
                self.results.show(report)
            self.results.show(report, await comparing)
        finally:
            comparing.cancel()

    async def _changes(self, report: Report) -> RowChanges | None:
        if (
            (baseline := self.session.baseline)
            and baseline.recipe != report.recipe
            and baseline.split == report.record.split
        ):
            with contextlib.suppress(LabError):
                return await self.bridge.call(CompareRows(self.session.experiment_of(report.recipe), baseline.recipe))
        return None

    async def _restore(self) -> None:
        session = self.session
        runs = await self.bridge.call(ListRuns(session.source, session.target))
        editing = await self.bridge.call(LoadEditing(session.source, session.target))
        session.runs, session.outdated = [run for run in runs if run.current], [run for run in runs if not run.current]
        if editing:
            session.pinned = editing.baseline
            if session.restores:
                session.edit(editing.recipe)  # so that undo leads to the defaults
                self.rows.show(session.recipe, session.facts)
        session.restores = False
        self.restored()

    def _run(self, recipe: Recipe) -> Run:
        return Run(self.session.experiment_of(recipe), self.session.change_to(recipe))

    def action_background(self) -> None:
        recipe = self.session.recipe
        if recipe in self._in_background:
            self._in_background.pop(recipe).cancel()
            self.notify("This run now stops when you change an option.")
        elif not self.session.report_of(recipe):
            self._in_background[recipe] = self.run_aside(recipe)
            self.notify("This run goes on while you try other things.")
        else:
            self.notify("This run has ended already.")

    @work(group="background")
    async def run_aside(self, recipe: Recipe) -> None:
        report = await self._run_unseen(recipe)
        self._in_background.pop(recipe, None)
        if report:
            self._redraw_verdicts()
            self.notify(f"Run {report.record.number} has ended.")

    async def _run_unseen(self, recipe: Recipe) -> Report | None:
        try:
            self.session.keep(report := await self.bridge.call(self._run(recipe)))
        except LabError as error:
            self.notify(printable(error), severity="error", markup=False)
            return None
        return report

    def _redraw_verdicts(self) -> None:
        if self.session.report_of(self.session.recipe):
            self.recipe_changed()
        self.results.runs.show()

    def action_repeat(self) -> None:
        baseline, recipe = self.session.baseline, self.session.recipe
        if baseline is None or baseline.recipe == recipe:
            self.notify("R repeats a run and the baseline. Change an option first.")
        elif not can_repeat(recipe) or baseline.recipe["time"]:
            self.notify(f"R is for shuffled folds with fewer than {REPEATS_TO_SETTLE} repeats.")
        else:
            self.repeat_baseline(self._repeated(baseline.recipe))
            self.adopt(self._repeated(recipe))

    def _repeated(self, recipe: Recipe) -> Recipe:
        repeated = recipe.with_({"repeats": REPEATS_TO_SETTLE})
        if run := self.session.run_of(recipe):
            self.session.titles[repeated] = f"run {run.number}, {REPEATS_TO_SETTLE} repeats"
        return repeated

    @work(group="baseline", exclusive=True)
    async def repeat_baseline(self, recipe: Recipe) -> None:
        """The old baseline stays pinned until this has ended, so a failure or a quit loses nothing."""
        self.notify("Repeating the baseline too; the verdict comes when both have ended.", timeout=3)
        if await self._run_unseen(recipe):
            self.session.pinned = recipe
            self._redraw_verdicts()
