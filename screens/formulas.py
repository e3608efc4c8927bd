"""Typing formulas, with a live preview."""

import asyncio

from rich.table import Table
from textual import work
from textual.app import ComposeResult
from textual.binding import Binding
from textual.widgets import Input, OptionList, Static

from engine.catalog.features import FORMULA
from engine.errors import InputError, LabError
from engine.protocol.formulas import FormulaPreview, PreviewFormula
from engine.recipe import Recipe
from screens.bridge import Bridge
from screens.dialogs import Dialog
from screens.session import Session
from screens.text import plain
from screens.widgets.choices import Choices
from screens.widgets.fields import Field

_HINT = (
    "Type NAME = EXPRESSION, such as  total = sum(a, b)  or  big = a > quantile(a, 0.9). NAME = by itself removes one."
)
_MOST_COLUMNS = 5


class FormulasDialog(Dialog[None]):
    AUTO_FOCUS = "Field"
    BINDINGS = [Binding("up", "app.focus_previous", "the formulas so far"), Binding("escape", "leave", "back")]

    def __init__(self, bridge: Bridge, session: Session) -> None:
        super().__init__()
        self.bridge, self.session = bridge, session
        self.adding = self.leaving = False

    def compose(self) -> ComposeResult:
        with self.window("Formulas", "enter add · ↑ edit one · esc back and run"):
            yield Choices()
            yield Field(placeholder="name = expression")
            yield Static(_HINT, classes="message")
            yield Static(id="outcome")

    def on_mount(self) -> None:
        self._list()

    def _list(self) -> None:
        self.lines = [f"{name} = {text}" for name, text in self.session.recipe.per_column(FORMULA).items()]
        self.query_one(Choices).set_options(map(plain, self.lines)).display = bool(self.lines)

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        self.query_one(Field).focus().value = plain(self.lines[event.option_index]).plain

    def on_input_changed(self, event: Input.Changed) -> None:
        if self.is_active and not self.adding:
            self.try_out(event.value, keep=False)

    def on_input_submitted(self, event: Input.Submitted) -> None:
        self.adding = True
        self.try_out(event.value, keep=True)

    def action_leave(self) -> None:
        """A formula that has been entered is still checked and added, or its fault shown."""
        self.leaving = self.adding
        if not self.adding:
            self.dismiss()

    @work(exclusive=True)
    async def try_out(self, typed: str, keep: bool) -> None:
        await asyncio.sleep(0 if keep else 0.12)
        preview = self.query_one("#outcome", Static)
        try:
            name, recipe = self._with(typed)
            if name in recipe.per_column(FORMULA):
                found: FormulaPreview = await self.bridge.call(PreviewFormula(self.session.experiment_of(recipe), name))
                self.say(found.summary)
                preview.update(_table(found))
            else:
                self.say(f"Enter removes {name}." if recipe != self.session.recipe else _HINT)
        except LabError as error:
            self.say(str(error), failed=str(error) != _HINT)
            preview.update("")
            self.adding = self.leaving = False
            return
        if keep:
            self.session.edit(recipe)
            self._list()
            self.query_one(Field).value, self.adding = "", False
            if self.leaving:
                self.dismiss()

    def _with(self, typed: str) -> tuple[str, Recipe]:
        name, equals, text = typed.partition("=")
        if not equals or not (name := name.strip().strip("`")) or text.startswith("="):
            raise InputError(_HINT)
        return name, self.session.recipe.with_({f"formulas.{name}": text.strip()})


def _table(found: FormulaPreview) -> Table:
    table = Table(box=None, padding=(0, 2, 0, 0))
    for name in found.header[-_MOST_COLUMNS:]:
        table.add_column(plain(name, most=16))
    for row in found.rows[:6]:
        table.add_row(*(plain("·" if cell is None else cell, most=16) for cell in row[-_MOST_COLUMNS:]))
    return table
