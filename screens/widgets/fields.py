"""Places to type."""

from collections.abc import Sequence

from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Horizontal, VerticalScroll
from textual.widgets import Input, Label

from engine.catalog.entry import Setting
from engine.catalog.values import OneOf, as_text
from engine.printable import printable
from engine.recipe import Recipe


class Field(Input):
    def __init__(self, value: str = "", placeholder: str = "", name: str | None = None, id: str | None = None) -> None:
        super().__init__(value, placeholder, name=name, id=id, compact=True)
        self.cursor_blink = False  # a blinking cursor sends bytes for ever


class Filter(Field):
    """Hidden until `/`. The arrow keys go on moving through the list that it filters."""

    BINDINGS = [
        Binding("escape", "close", "clear"),
        Binding("down", "screen.move(1)", "down", show=False),
        Binding("up", "screen.move(-1)", "up", show=False),
    ]

    def open(self) -> None:
        self.display = True
        self.focus()

    def action_close(self) -> None:
        self.value = ""
        self.screen.focus_next()
        self.display = False


class SettingsForm(VerticalScroll, can_focus=False, inherit_bindings=False):
    """One field for each setting."""

    BINDINGS = [Binding("down", "app.focus_next", "next field"), Binding("up", "app.focus_previous", "previous field")]

    def __init__(self, settings: Sequence[Setting], recipe: Recipe) -> None:
        super().__init__()
        self.settings = {setting.key: setting for setting in settings}
        self.shown = {key: printable(as_text(recipe[key])) for key in self.settings}

    def compose(self) -> ComposeResult:
        for key, text in self.shown.items():
            yield Horizontal(Label(key), Field(text, name=key))

    def changes(self) -> dict[str, object]:
        """What was typed. An emptied field means the default."""
        typed = {str(field.name): field.value for field in self.query(Field)}
        return {
            key: text if text.strip() else self.settings[key].default
            for key, text in typed.items()
            if text != self.shown[key]
        }

    def help_for(self, key: str) -> str:
        setting = self.settings[key]
        return setting.help + (f" One of: {', '.join(setting.choices)}." if isinstance(setting.values, OneOf) else "")
