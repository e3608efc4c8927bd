"""The Lab screen: the recipe on the left, its results on the right. A changed option starts the run."""

import asyncio
import time

from textual import on, work
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Horizontal, Vertical
from textual.widgets import Footer, OptionList, Static

from engine import catalog
from engine.errors import LabError
from engine.protocol import Describe, Inspect, Run
from engine.recipe import Recipe
from screens.bridge import Bridge
from screens.dialogs import OptionDialog, SettingsDialog
from screens.export import ExportDialog
from screens.session import Session
from screens.session_screen import SessionScreen
from screens.text import plain
from screens.widgets.recipe_rows import RecipeRows, Row
from screens.widgets.results import Results
from screens.widgets.run_list import RunList

# A run waits a moment for the next key: briefly after one press, longer while a key seems to be held.
_PAUSE, _PAUSE_WHILE_HELD, _HELD_WITHIN = 0.05, 0.22, 0.2


class LabScreen(SessionScreen):
    TAB = "Lab"
    CSS_PATH = "lab.tcss"
    AUTO_FOCUS = "RecipeRows"
    ALLOW_IN_MAXIMIZED_VIEW = "Footer"
    BINDINGS = [
        Binding("u", "undo", "undo"),
        Binding("U", "redo", "redo", show=False),
        Binding("p", "plot", "plot", tooltip="next plot or tab"),
        Binding("m", "shares", "matrix: counts or row shares", show=False),
        Binding("r", "tab('runs')", "earlier runs", show=False),
        Binding("n", "tab('notes')", "notes on this run", show=False),
        Binding("z", "zoom", "zoom a pane", show=False),
        Binding("e", "export", "export"),
        Binding("escape", "back", "back to the recipe", show=False),
    ]

    def __init__(self, bridge: Bridge, session: Session) -> None:
        super().__init__(bridge, session)
        self.rows, self.results = RecipeRows(session.recipe), Results(session)
        self._last_edit: tuple[Row | None, float] = (None, 0.0)

    def compose(self) -> ComposeResult:
        yield self.heading
        with Horizontal():
            with Vertical(id="recipe", classes="pane") as recipe:
                recipe.border_title = "Recipe"
                yield self.rows
                yield Static(id="explanation")
            yield self.results
        yield Footer()

    def on_mount(self) -> None:
        self.recipe_changed(pause=0)

    def on_screen_resume(self) -> None:
        if self.rows.recipe != self.session.recipe:  # another screen has edited it
            self.recipe_changed(pause=0)

    def on_recipe_rows_explained(self, event: RecipeRows.Explained) -> None:
        self.query_one("#explanation", Static).update(plain(event.text))

    def on_recipe_rows_edited(self, event: RecipeRows.Edited) -> None:
        row, then = self._last_edit
        self._last_edit = (event.row, time.monotonic())
        held = row == event.row and time.monotonic() - then < _HELD_WITHIN
        self.session.edit(
            self.rows.recipe, continuing=held and event.row.toggle is None and self.results.has_class("stale")
        )
        self.recipe_changed(_PAUSE_WHILE_HELD if held else _PAUSE)

    @on(OptionList.OptionSelected, "RecipeRows")
    def open_details(self) -> None:
        option, toggle, recipe = self.rows.row.option, self.rows.row.toggle, self.session.recipe
        if option is None:
            dialog = SettingsDialog("More settings", [other for other in catalog.OPTIONS if not other.label], recipe)
        elif option.entries:
            dialog = OptionDialog(
                option, option.key, toggle.name if toggle else recipe[option.key], recipe, self.session.facts
            )
        else:
            dialog = SettingsDialog(option.label, [option], recipe)
        self.app.push_screen(dialog, self.adopt)

    @on(OptionList.OptionSelected, "RunList")
    def return_to_run(self, event: OptionList.OptionSelected) -> None:
        self.adopt(self.query_one(RunList).run_at(event.option_index).report.recipe)

    def adopt(self, recipe: Recipe | None) -> None:
        if recipe is not None:
            self.session.edit(recipe)
            self.recipe_changed(pause=0)

    def recipe_changed(self, pause: float) -> None:
        self.rows.show(self.session.recipe, self.session.facts)
        if not self.session.run_of(self.session.recipe):
            self.results.show_waiting()
        self.show_run(pause)

    @work(exclusive=True)
    async def show_run(self, pause: float) -> None:
        """Starting this again cancels the one before, so only the latest recipe is ever heard from."""
        session, experiment = self.session, self.session.experiment
        try:
            if not (run := session.run_of(experiment.recipe)):
                await asyncio.sleep(pause)
                run = session.numbered(await self.bridge.call(Run(experiment), self.results.show_progress))
                session.runs.append(run)
            session.last_shown = run
            self.results.show(run)
        except LabError as error:
            self.results.show_problem(str(error))
        try:
            self.session.facts = await self.bridge.call(Describe(experiment))
            session.table = await self.bridge.call(Inspect(experiment.source, experiment.recipe))
        except LabError:
            return  # the run has said why
        self.heading.refresh()
        self.rows.show(self.rows.recipe, session.facts)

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

    def action_shares(self) -> None:
        self.results.switch_shares()

    def action_zoom(self) -> None:
        if self.maximized:
            self.action_back()
        else:
            pane = self.results.main_pane if self.focused in (None, self.rows) else self.focused
            assert pane
            self.maximize(pane, container=False)
            pane.focus()

    def action_back(self) -> None:
        self.minimize()
        self.rows.focus()

    def action_export(self) -> None:
        run = self.session.run_of(self.session.recipe)
        title = f"Export run {run.number}" if run else "Export this recipe"
        self.app.push_screen(ExportDialog(self.bridge, self.session.experiment, title))
