"""The Lab screen: the recipe on the left, its results on the right. A changed option starts the run."""

import time
from functools import partial
from pkgutil import resolve_name
from typing import Any

from textual import on
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Horizontal, Vertical
from textual.widgets import DataTable, Footer, OptionList, Static

from engine import catalog
from engine.recipe import Recipe
from screens import sitting
from screens.bridge import Bridge
from screens.commands import Command
from screens.dialogs import OptionDialog, SettingsDialog
from screens.lab_runs import RunningScreen
from screens.session import Session
from screens.text import plain
from screens.widgets.neighbours import Neighbours
from screens.widgets.recipe_rows import FORMULAS, RecipeRows, Row

# While a key seems to be held, a run waits a moment for the next press.
_PAUSE_WHILE_HELD, _HELD_WITHIN = 0.22, 0.2


class LabScreen(RunningScreen):
    TAB = "Lab"
    CSS_PATH = "lab.tcss"
    AUTO_FOCUS = "RecipeRows"
    ALLOW_IN_MAXIMIZED_VIEW = "Footer"
    BINDINGS = [
        Binding("b", "pin", "pin this run as the baseline", show=False),
        Binding("R", "repeat", "settle an unclear verdict with five repeats", show=False),
        Binding("s", "sweep", "sweep", tooltip="sweep: run all of this option's values"),
        Binding("a", "open('search:SearchScreen')", "search", tooltip="search for a strong recipe"),
        Binding("full_stop", "again", "run again, after a failure", show=False),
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
        self.neighbours = Neighbours(bridge, session)
        self._last_edit: tuple[Row | None, float] = (None, 0.0)
        self._run_asked = False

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
        recipe, asked, self._run_asked = self.session.recipe, self._run_asked, True
        sitting.remember(self.session, *self.session.resumes)
        if self.rows.recipe != recipe or not asked or self.session.report_of(recipe) or self.results.problem:
            self.recipe_changed()

    def restored(self) -> None:
        activity, self.session.resumes = self.session.resumes, []
        if activity and self.is_active:
            self.action_open(*activity)

    def commands(self) -> list[Command]:
        """Each value of each option, for the palette."""
        return [Command(words, "", partial(self.adopt, recipe)) for words, recipe in self.rows.all_changes().items()]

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
        passing = held and event.row.toggle is None and not self.session.run_of(self.session.recipe)
        self.session.edit(self.rows.recipe, continuing=passing)
        self.recipe_changed(_PAUSE_WHILE_HELD * held)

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

    def action_pin(self) -> None:
        if self.session.run_of(self._chosen):
            self.workers.cancel_group(self, "baseline")
            self.session.pinned = self._chosen
            self.recipe_changed()
        else:
            self.notify("Only a run that has ended can be the baseline.")

    def action_holdout(self) -> None:
        self.action_open("holdout:HoldoutDialog", self._chosen)

    @property
    def _chosen(self) -> Recipe:
        """That of the run under the cursor, while the list of runs has the keys."""
        runs = self.results.runs
        return runs.chosen.recipe if runs.has_focus and runs.chosen else self.session.recipe

    def action_export(self) -> None:
        self.action_open("export:ExportScreen", True)

    def action_sweep(self) -> None:
        from screens.sweep import all_values

        option, session = self.rows.row.option, self.session
        if not self.rows.row.toggle and (reason := self.rows.barred(self.rows.row)):
            self.notify(f"Nothing to sweep: {reason}.")
            return
        self.action_open("sweep:SweepScreen", [all_values(option, session.recipe, session.facts)] if option else [])

    def action_open(self, screen: str, *arguments: Any) -> None:
        """By name, so that a screen is imported when it is first opened."""
        self.app.push_screen(resolve_name(f"screens.{screen}")(self.bridge, self.session, *arguments))

    def _open_cell(self, cell: tuple[int, int]) -> None:
        if self.results.report and self.results.report.recipe == self.session.recipe:
            self.action_open("mistakes:MistakesScreen", cell)

    def action_again(self) -> None:
        self.recipe_changed()

    def action_undo(self) -> None:
        if self.session.undo():
            self.recipe_changed()

    def action_redo(self) -> None:
        if self.session.redo():
            self.recipe_changed()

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
