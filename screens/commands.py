"""The list of keys, and the command palette. Both are made from the bindings, so they cannot drift from them."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

from rich.table import Table
from rich.text import Text
from textual.app import ComposeResult
from textual.binding import ActiveBinding, Binding
from textual.screen import Screen
from textual.widgets import Static

from screens.dialogs import Dialog
from screens.text import plain
from screens.widgets.choices import Choices
from screens.widgets.fields import Field


@dataclass(frozen=True)
class Command:
    words: str
    keys: str
    run: Callable[[], Awaitable[Any] | None]


def _bindings(screen: Screen[Any]) -> list[ActiveBinding]:
    """Those that work everywhere come last."""
    # Textual's own begin with a capital.
    ours = (own for own in screen.active_bindings.values() if own.enabled and own.binding.description[:1].islower())
    return sorted(ours, key=lambda own: (own.node is screen.app, own.binding.key.isdigit()))


def _key(screen: Screen[Any], binding: Binding) -> str:
    return (
        binding.key
        if binding.key in ("enter", "backspace")
        else screen.app.get_key_display(binding.with_key(binding.key))
    )


def commands_of(screen: Screen[Any]) -> list[Command]:
    found: dict[str, Command] = {}
    for node, binding, _, _ in _bindings(screen):
        words = binding.description if binding.key.isdigit() else binding.tooltip or binding.description
        run = partial(screen.app.run_action, binding.action, node)
        found.setdefault(binding.action, Command(words, _key(screen, binding), run))
    return [command for action, command in found.items() if action != "palette"]


class HelpDialog(Dialog[None]):
    BINDINGS = [
        Binding("question_mark", "dismiss", "back"),
        Binding("j", "scroll(1)", "down"),
        Binding("k", "scroll(-1)", "up"),
    ]

    def __init__(self, screen: Screen[Any]) -> None:
        super().__init__()
        self.keys: dict[str, list[str]] = {}
        for _, binding, _, _ in _bindings(screen):
            self.keys.setdefault(binding.tooltip or binding.description, []).append(_key(screen, binding))

    def compose(self) -> ComposeResult:
        table = Table.grid(padding=(0, 2))
        for description, keys in self.keys.items():
            table.add_row(Text(" ".join(keys), "bold"), description)
        more = "↓ more · " * (table.row_count > self.app.size.height - 4)
        with self.window("Keys", f"{more}tab next pane · : finds any command · esc back", scrolls=True):
            yield Static(table)

    def action_scroll(self, lines: int) -> None:
        self.query_one(".window").scroll_relative(y=lines, animate=False)


class Palette(Dialog[Command]):
    """Textual's own blinks and spins, which costs 100 kB a second."""

    BINDINGS = [Binding("down", "move(1)", "down"), Binding("up", "move(-1)", "up")]

    def __init__(self, commands: list[Command]) -> None:
        super().__init__()
        self.commands, self.listed = commands, commands
        self.field, self.choices = Field(placeholder="type a few letters"), Choices()
        self.choices.can_focus = False

    def compose(self) -> ComposeResult:
        with self.window("Commands", "↑↓ choose · enter run · esc back"):
            yield self.field
            yield self.choices

    def on_mount(self) -> None:
        self.on_input_changed()

    def on_input_changed(self) -> None:
        wanted = self.field.value.lower().split()
        matching = (own for own in self.commands if all(word in own.words.lower() for word in wanted))
        self.listed = sorted(matching, key=lambda own: not own.words.lower().startswith(" ".join(wanted)))
        lines = [Text.assemble((f"{own.keys:<7}", "bold"), plain(own.words)) for own in self.listed]
        self.choices.set_options(lines or [Text("Nothing matches.", "dim")])
        self.choices.highlighted = 0 if lines else None

    def action_move(self, step: int) -> None:
        (self.choices.action_cursor_down if step > 0 else self.choices.action_cursor_up)()

    def on_input_submitted(self) -> None:
        self.on_option_list_option_selected()

    def on_option_list_option_selected(self) -> None:
        if self.listed:
            self.dismiss(self.listed[self.choices.highlighted or 0])
