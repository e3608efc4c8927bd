"""Small windows over a screen."""

from collections.abc import Sequence
from typing import TypeVar

from rich.text import Text
from textual import events
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import VerticalScroll
from textual.screen import ModalScreen
from textual.widgets import Input, OptionList, Static
from textual.widgets.option_list import Option

from engine.catalog.entry import Entry, Facts, Setting
from engine.catalog.values import AnyOf, as_text
from engine.errors import InputError
from engine.recipe import Recipe
from screens.text import plain
from screens.widgets.choices import Choices
from screens.widgets.fields import SettingsForm
from screens.widgets.recipe_rows import switched

T = TypeVar("T")


class Dialog(ModalScreen[T | None]):
    """Esc closes it, with None."""

    CSS_PATH = "dialogs.tcss"
    SCOPED_CSS = False
    BINDINGS = [Binding("escape", "dismiss", "back"), Binding("q", "app.quit", "quit")]

    def window(self, title: str, hint: str, scrolls: bool = False) -> VerticalScroll:
        window = VerticalScroll(classes="window", can_focus=scrolls)
        window.border_title, window.border_subtitle = plain(title), hint
        return window

    def say(self, *lines: str, failed: bool = False) -> None:
        self.query_one(".message", Static).set_class(failed, "failed").update(Text("\n").join(map(plain, lines)))


class SettingsDialog(Dialog[Recipe]):
    """Edits some settings of a recipe, and returns the new recipe."""

    def __init__(self, title: str, settings: Sequence[Setting], recipe: Recipe) -> None:
        super().__init__()
        self.heading, self.settings, self.recipe = title, settings, recipe

    def compose(self) -> ComposeResult:
        with self.window(self.heading, "enter apply · esc back"):
            yield SettingsForm(self.settings, self.recipe)
            yield Static(classes="message")

    def on_descendant_focus(self, event: events.DescendantFocus) -> None:
        if isinstance(event.widget, Input):
            self.say(self.query_one(SettingsForm).help_for(str(event.widget.name)))

    def on_input_submitted(self) -> None:
        self.apply()

    def chosen(self) -> Recipe:
        return self.recipe

    def apply(self) -> None:
        try:
            self.dismiss(self.chosen().with_(self.query_one(SettingsForm).changes()))
        except InputError as error:
            self.say(str(error), failed=True)


class OptionDialog(SettingsDialog):
    """Picks any value of an option, and sets that value's parameters."""

    def __init__(self, option: Setting, key: str, name: str, recipe: Recipe, facts: Facts | None) -> None:
        super().__init__(option.label or key, (), recipe)
        self.option, self.key, self.facts = option, key, facts
        self.names = [name] if isinstance(option.values, AnyOf) else list(option.choices)
        self.name_chosen = name

    def compose(self) -> ComposeResult:
        with self.window(self.heading, "enter choose · tab parameters · esc back"):
            yield Choices(*map(self._line, self.names))
            yield SettingsForm((), self.recipe)
            yield Static(classes="message")

    def on_mount(self) -> None:
        self.query_one(Choices).highlighted = self.names.index(self.name_chosen)

    async def on_option_list_option_highlighted(self, event: OptionList.OptionHighlighted) -> None:
        self.name_chosen = self.names[event.option_index]
        entry = self._entry(self.name_chosen)
        await self.query_one(SettingsForm).remove()
        await self.query_one(".window").mount(SettingsForm(entry.parameters, self.recipe), before=".message")
        reason = self._why_not(entry)
        self.say(f"Does not apply: {reason}." if reason else entry.help)

    def on_option_list_option_selected(self) -> None:
        self.apply()

    def chosen(self) -> Recipe:
        if reason := self._why_not(self._entry(self.name_chosen)):
            raise InputError(f"Does not apply: {reason}.")
        if isinstance(self.option.values, AnyOf):
            return switched(self.recipe, self.option, self.name_chosen, on=True)
        return self.recipe.with_({self.key: self.name_chosen})

    def _entry(self, name: str) -> Entry:
        return self.option.entry(name) if self.option.entries else Entry(name, self.option.help)

    def _why_not(self, entry: Entry) -> str:
        return entry.why_not(self.facts) if self.facts else ""

    def _line(self, name: str) -> Option:
        mark = "●" if name == as_text(self.recipe[self.key]) else " "
        barred = self._why_not(self._entry(name))
        return Option(Text(f"{mark} {name}{' (does not apply)' if barred else ''}", "dim" if barred else ""))
