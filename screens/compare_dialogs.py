"""Naming a run, and saving the table of runs."""

from pathlib import Path

from textual import work
from textual.app import ComposeResult
from textual.widgets import Input

from engine.errors import LabError, counted
from engine.protocol.comparing import SaveTable
from engine.protocol.history import RunRecord
from screens.bridge import Bridge
from screens.dialogs import Dialog
from screens.path_dialog import PathDialog
from screens.widgets.compare.standings import Standings
from screens.widgets.fields import Field


class NameDialog(Dialog[str]):
    def __init__(self, run: RunRecord) -> None:
        super().__init__()
        self.run = run

    def compose(self) -> ComposeResult:
        with self.window(f"Name run {self.run.number}", "enter name it · esc back"):
            yield Field(self.run.name)

    def on_input_submitted(self, event: Input.Submitted) -> None:
        self.dismiss(event.value.strip())


class SaveTableDialog(PathDialog):
    def __init__(self, bridge: Bridge, standings: Standings) -> None:
        super().__init__("Write the table to", "runs.csv", writes=True, inputs=[standings.session.source.location])
        self.bridge, self.standings = bridge, standings

    def use(self, path: Path) -> None:
        self.save(path)

    @work(exclusive=True)
    async def save(self, path: Path) -> None:
        try:
            await self.bridge.call(SaveTable(str(path), rows := self.standings.as_rows()))
            self.done(f"Wrote {counted(len(rows), 'run')} to {path}.")
        except LabError as error:
            self.say(str(error), failed=True)
