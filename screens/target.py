"""The second screen: how the table was read, and which column to predict."""

from dataclasses import dataclass

from rich.text import Text
from textual import work
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Vertical
from textual.message import Message
from textual.screen import Screen
from textual.widgets import Footer, Static

from engine.catalog.table import KIND, READING
from engine.errors import LabError
from engine.protocol import ColumnSummary, Describe, Experiment, Inspect, TableSummary
from engine.recipe import Recipe
from engine.source import Source
from screens.bridge import Bridge
from screens.dialogs import OptionDialog, SettingsDialog
from screens.text import plain
from screens.widgets.column_list import ColumnList, about
from screens.widgets.fields import Filter

_TARGET_NAMES = ("target", "label", "class", "y", "outcome")


class TargetScreen(Screen[None]):
    CSS_PATH = "target.tcss"
    AUTO_FOCUS = "ColumnList"
    BINDINGS = [
        Binding("enter", "choose", "predict this", key_display="enter", priority=True),
        Binding("slash", "filter", "filter"),
        Binding("c", "kind", "kind", tooltip="change this column's kind"),
        Binding("r", "reading", "reading", tooltip="change how the file is read"),
        Binding("t", "app.choose_table", "tables", tooltip="choose another table"),
        Binding("escape", "app.leave_target", "back", show=False),
    ]

    @dataclass
    class Chosen(Message):
        experiment: Experiment

    def __init__(self, bridge: Bridge, source: Source, recipe: Recipe, suggestion: str | None) -> None:
        super().__init__()
        self.bridge, self.source, self.recipe, self.suggestion = bridge, source, recipe, suggestion
        self.table: TableSummary | None = None
        self.columns, self.filter = ColumnList(), Filter(placeholder="part of a column's name")

    def compose(self) -> ComposeResult:
        yield Static(plain(self.source.name, "bold", 40) + Text(": which column do you want to predict?"), id="heading")
        with Vertical(classes="pane"):
            yield Static(id="reading")
            yield self.columns
            yield self.filter
            yield Static(id="column")
        yield Footer()

    def on_mount(self) -> None:
        self.read(self.recipe)

    @work(exclusive=True)
    async def read(self, recipe: Recipe) -> None:
        self._say("#reading", Text("Reading…"))
        try:
            self.table = await self.bridge.call(Inspect(self.source, recipe))
        except LabError as error:
            if self.table is None:  # otherwise the settings that worked are kept
                self.recipe = recipe
            self._say("#reading", plain(error) + Text("\nr changes how it is read; Esc goes back."), failed=True)
        else:
            self.recipe = recipe
            self._say("#reading", about(self.table))
            self.on_input_changed()

    def on_input_changed(self) -> None:
        wanted = self.filter.value.strip().lower()
        self.columns.show(
            [column for column in self.table.columns if wanted in column.name.lower()] if self.table else []
        )
        if listed := self.columns.listed:
            self.columns.move_cursor(
                row=listed.index(max(reversed(listed), key=lambda column: self._promise(column, wanted)))
            )

    def _promise(self, column: ColumnSummary, wanted: str) -> tuple[bool, ...]:
        name = column.name.lower()
        return name == wanted, column.name == self.suggestion, name in _TARGET_NAMES, column.task is not None

    def on_data_table_row_highlighted(self) -> None:
        if column := self.columns.chosen:
            self._say("#column", plain(f"{column.name}: {column.reason}. For example: {', '.join(column.examples)}"))

    def on_data_table_row_selected(self) -> None:
        self.action_choose()

    @work(exclusive=True, group="choice")
    async def action_choose(self) -> None:
        if column := self.columns.chosen:
            experiment = Experiment(self.source, column.name, self.recipe)
            try:
                if column.task is None:  # the engine says why, unless `task` settles it
                    await self.bridge.call(Describe(experiment))
                self.post_message(self.Chosen(experiment))
            except LabError as error:
                self._say("#column", plain(error), failed=True)

    def action_filter(self) -> None:
        self.filter.open()

    def action_move(self, step: int) -> None:
        self.columns.move_cursor(row=self.columns.cursor_row + step)

    def action_kind(self) -> None:
        if column := self.columns.chosen:
            self.suggestion, key = column.name, KIND.key.replace("*", column.name)
            self.app.push_screen(OptionDialog(KIND, key, self.recipe[key], self.recipe, None), self._read_again)

    def action_reading(self) -> None:
        self.app.push_screen(SettingsDialog("How the file is read", READING, self.recipe), self._read_again)

    def _read_again(self, recipe: Recipe | None) -> None:
        if recipe is not None:
            self.read(recipe)

    def _say(self, where: str, text: Text, failed: bool = False) -> None:
        self.query_one(where, Static).set_class(failed, "failed").update(text)
