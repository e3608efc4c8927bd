"""The Lab screen: the recipe on the left, its results on the right. A changed option starts the run."""

import asyncio
import contextlib
import time
from pkgutil import resolve_name
from typing import Any

from textual import on, work
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Horizontal, Vertical
from textual.widgets import DataTable, Footer, OptionList, Static

from engine import catalog
from engine.errors import LabError
from engine.printable import printable
from engine.protocol import Describe, Inspect, Report, Run
from engine.protocol.history import ListRuns, LoadEditing
from engine.protocol.mistakes import CompareRows
from engine.recipe import Recipe
from screens.bridge import Bridge
from screens.dialogs import OptionDialog, SettingsDialog
from screens.session import Session
from screens.session_screen import SessionScreen
from screens.text import plain
from screens.widgets.neighbours import Neighbours
from screens.widgets.recipe_rows import FORMULAS, RecipeRows, Row
from screens.widgets.results import Results
from screens.widgets.score import REPEATS_TO_SETTLE, can_repeat

# A run waits a moment for the next key: briefly after one press, longer while a key seems to be held.
_PAUSE, _PAUSE_WHILE_HELD, _HELD_WITHIN = 0.02, 0.22, 0.2


class LabScreen(SessionScreen):
    TAB = "Lab"
    CSS_PATH = "lab.tcss"
    AUTO_FOCUS = "RecipeRows"
    ALLOW_IN_MAXIMIZED_VIEW = "Footer"
    BINDINGS = [
        Binding("b", "pin", "pin this run as the baseline", show=False),
        Binding("R", "repeat", "settle an unclear verdict with five repeats", show=False),
        Binding("s", "sweep", "sweep", tooltip="sweep: run all of this option's values"),
        Binding("a", "open('search:SearchScreen')", "search", tooltip="search for a strong recipe"),
        Binding("u", "undo", "undo"),
        Binding("U", "redo", "redo", show=False),
        Binding("g", "background", "keep this run going in the background, or stop that", show=False),
        Binding("A", "look_ahead", "look ahead at the values beside the cursor, or stop that", show=False),
        Binding("f", "open('formulas:FormulasDialog')", "formulas", show=False),
        Binding("p", "plot", "plot", tooltip="next plot or tab", show=False),
        Binding("m", "matrix", "matrix: counts, row shares or change", show=False),
        Binding("x", "open('mistakes:MistakesScreen')", "the worst rows", show=False),
        Binding("c", "open('curves:CurvesScreen')", "curves, and the threshold", show=False),
        Binding("v", "open('sizes:SizesScreen')", "scores by ensemble size", show=False),
        Binding("d", "open('reduction:ReductionScreen')", "what the reducer did", show=False),
        Binding("r", "tab('runs')", "earlier runs", show=False),
        Binding("n", "tab('notes')", "notes on this run", show=False),
        Binding("z", "zoom", "zoom a pane", show=False),
        Binding("H", "holdout", "reveal the holdout", show=False),
        Binding("w", "open('recipe_files:SaveRecipeDialog')", "write the recipe to a file", show=False),
        Binding("O", "open('recipe_files:OpenRecipeDialog')", "open a recipe file", show=False),
        Binding("e", "export", "export"),
        Binding("escape", "back", "back to the recipe", show=False),
    ]

    def __init__(self, bridge: Bridge, session: Session) -> None:
        super().__init__(bridge, session)
        self.rows, self.results = RecipeRows(session.recipe), Results(session)
        self.neighbours = Neighbours(bridge, session)
        self._last_edit: tuple[Row | None, float] = (None, 0.0)
        self._run_asked = False
        self._in_background: dict[Recipe, Any] = {}

    def compose(self) -> ComposeResult:
        yield self.heading
        with Horizontal():
            with Vertical(id="recipe", classes="pane") as recipe:
                recipe.border_title = "Recipe"
                yield self.rows
                yield self.neighbours
                yield Static(id="explanation")
            yield self.results
        yield Footer()

    def on_screen_resume(self) -> None:
        """On opening too. Another screen may have edited the recipe, or pinned or named a run."""
        recipe = self.session.recipe
        if self.rows.recipe != recipe or not self._run_asked or self.session.report_of(recipe):
            self.recipe_changed(pause=0)

    def on_recipe_rows_explained(self, event: RecipeRows.Explained) -> None:
        self.query_one("#explanation", Static).update(plain(event.text))
        self._look_ahead()

    def on_screen_suspend(self) -> None:
        self.neighbours.stop()

    def _look_ahead(self) -> None:
        if self.is_active:
            self.neighbours.offer(self.rows.neighbours())

    def action_look_ahead(self) -> None:
        self.bridge.looks_ahead = not self.bridge.looks_ahead
        self.notify(f"Looking ahead is {'on' if self.bridge.looks_ahead else 'off'}.")
        self._look_ahead()

    def on_recipe_rows_edited(self, event: RecipeRows.Edited) -> None:
        row, then = self._last_edit
        self._last_edit = (event.row, time.monotonic())
        held = row == event.row and time.monotonic() - then < _HELD_WITHIN
        self.session.restores = False
        self.session.edit(
            self.rows.recipe, continuing=held and event.row.toggle is None and self.results.has_class("stale")
        )
        self.recipe_changed(_PAUSE_WHILE_HELD if held else _PAUSE)

    @on(OptionList.OptionSelected, "RecipeRows")
    def open_details(self) -> None:
        row, recipe = self.rows.row, self.session.recipe
        if row is FORMULAS:
            self.action_open("formulas:FormulasDialog")
        elif row.option is None:
            self.app.push_screen(
                SettingsDialog("More settings", [other for other in catalog.OPTIONS if not other.label], recipe),
                self.adopt,
            )
        elif row.option.entries:
            name = row.toggle.name if row.toggle else recipe[row.option.key]
            self.app.push_screen(OptionDialog(row.option, row.option.key, name, recipe, self.session.facts), self.adopt)
        else:
            self.app.push_screen(SettingsDialog(row.option.label, [row.option], recipe), self.adopt)

    @on(OptionList.OptionSelected, "RunList")
    def return_to_run(self, event: OptionList.OptionSelected) -> None:
        self.adopt(self.results.runs.listed[event.option_index].recipe)

    @on(OptionList.OptionSelected, "#pairs")
    def open_pair(self, event: OptionList.OptionSelected) -> None:
        self._open_cell(self.results.pairs[event.option_index])

    def on_data_table_cell_selected(self, event: DataTable.CellSelected) -> None:
        self._open_cell(self.results.matrix.cell)

    def adopt(self, recipe: Recipe | None) -> None:
        if recipe is not None:
            self.session.edit(recipe)
            self.recipe_changed(pause=0)

    def recipe_changed(self, pause: float) -> None:
        self.rows.show(self.session.recipe, self.session.facts)
        if not self.session.report_of(self.session.recipe):
            self.results.show_waiting()
        self._run_asked = True
        self.show_run(pause)

    @work(exclusive=True)
    async def show_run(self, pause: float) -> None:
        """Starting this again cancels the one before, so only the latest recipe is ever heard from."""
        session = self.session
        try:
            if not session.runs:
                await self._restore()
            if not (report := session.report_of(session.recipe)):
                await asyncio.sleep(pause)
                self.bridge.tell(session.saving)
                session.keep(report := await self.bridge.call(self._run(session.recipe), self.results.show_progress))
            session.shown = report
            self.results.show(report)
            self.bridge.tell(session.saving)
        except LabError as error:
            report = None
            self.results.show_problem(str(error))
        with contextlib.suppress(LabError):  # the run has said why
            await self._fill_in(report)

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

    async def _fill_in(self, report: Report | None) -> None:
        session, baseline = self.session, self.session.baseline
        session.facts = await self.bridge.call(Describe(session.experiment))
        session.table = await self.bridge.call(Inspect(session.source, session.recipe))
        self.heading.refresh()
        self.rows.show(self.rows.recipe, session.facts)
        if report and baseline and baseline.recipe != report.recipe and baseline.split == report.record.split:
            self.results.show(
                report, await self.bridge.call(CompareRows(session.experiment_of(report.recipe), baseline.recipe))
            )

    def _run(self, recipe: Recipe) -> Run:
        return Run(self.session.experiment_of(recipe), self.session.change_to(recipe))

    @work(group="background")
    async def run_aside(self, recipe: Recipe) -> None:
        try:
            if report := await self._run_unseen(recipe):
                self._redraw_verdicts()
                self.notify(f"Run {report.record.number} has ended.")
        finally:
            self._in_background.pop(recipe, None)

    async def _run_unseen(self, recipe: Recipe) -> Report | None:
        try:
            self.session.keep(report := await self.bridge.call(self._run(recipe)))
        except LabError as error:
            self.notify(printable(error), severity="error", markup=False)
            return None
        return report

    def _redraw_verdicts(self) -> None:
        if self.session.report_of(self.session.recipe):
            self.recipe_changed(pause=0)
        self.results.runs.show()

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

    def action_pin(self) -> None:
        if self.session.run_of(self._chosen):
            self.workers.cancel_group(self, "baseline")
            self.session.pinned = self._chosen
            self.recipe_changed(pause=0)
        else:
            self.notify("Only a run that has ended can be the baseline.")

    def action_holdout(self) -> None:
        self.action_open("holdout:HoldoutDialog", self._chosen)

    @property
    def _chosen(self) -> Recipe:
        """That of the run under the cursor, while the list of runs has the keys."""
        runs = self.results.runs
        return runs.chosen.recipe if runs.has_focus and runs.chosen else self.session.recipe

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

    def action_export(self) -> None:
        self.action_open("export:ExportScreen", True)

    def action_sweep(self) -> None:
        self.action_open("sweep:SweepScreen", self.rows.row.option)

    def action_open(self, screen: str, *arguments: Any) -> None:
        """By name, so that a screen is imported when it is first opened."""
        self.app.push_screen(resolve_name(f"screens.{screen}")(self.bridge, self.session, *arguments))

    def _open_cell(self, cell: tuple[int, int]) -> None:
        if self.results.report and self.results.report.recipe == self.session.recipe:
            self.action_open("mistakes:MistakesScreen", cell)

    def action_undo(self) -> None:
        if self.session.undo():
            self.recipe_changed(_PAUSE)

    def action_redo(self) -> None:
        if self.session.redo():
            self.recipe_changed(_PAUSE)

    def action_plot(self) -> None:
        self.minimize()
        self.results.next_plot()

    def action_tab(self, name: str) -> None:
        self.minimize()
        self.results.open_tab(name)

    def action_matrix(self) -> None:
        self.results.next_matrix_view()

    def action_zoom(self) -> None:
        if self.maximized:
            self.action_back()
        elif self.results.grid.is_mounted:
            pane = self.results.main_pane if self.focused in (None, self.rows) else self.focused
            assert pane
            self.maximize(pane, container=False)
            pane.focus()

    def action_back(self) -> None:
        self.minimize()
        self.rows.focus()
