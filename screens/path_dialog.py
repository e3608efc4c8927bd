"""Asks for a file's name."""

import os
from collections.abc import Sequence
from pathlib import Path

from textual.app import ComposeResult
from textual.widgets import Input, Static

from engine.errors import LabError
from engine.files import output_path
from screens.dialogs import Dialog
from screens.widgets.fields import Field


class PathDialog(Dialog[Path]):
    """Returns the path, unless `use` does something else.

    One that `writes` asks before replacing, and spares `inputs`.
    """

    def __init__(self, title: str, suggestion: str, writes: bool = False, inputs: Sequence[str] = ()) -> None:
        super().__init__()
        self.heading, self.suggestion, self.writes, self.inputs = title, suggestion, writes, inputs
        self.may_replace: Path | None = None

    def compose(self) -> ComposeResult:
        with self.window(self.heading, "enter go on · esc back"):
            yield Field(self.suggestion)
            yield Static(classes="message")

    def on_input_submitted(self, event: Input.Submitted) -> None:
        typed = event.value.strip()
        try:
            path = output_path(typed, *self.inputs) if self.writes else Path(os.path.expanduser(typed))  # noqa: PTH111
            if self.writes and path.exists() and path != self.may_replace:
                self.may_replace = path
                self.say(f"{path.name} exists. Press Enter again to replace it, or type another name.", failed=True)
            else:
                self.use(path)
        except LabError as error:
            self.say(str(error), failed=True)

    def use(self, path: Path) -> None:
        self.dismiss(path)

    def done(self, message: str) -> None:
        self.say(message)
        self.query_one(Field).disabled = True
        self.query_one(".window").border_subtitle = "esc back"
