"""Saves the recipe's model to a file."""

from pathlib import Path

from textual import work
from textual.app import ComposeResult
from textual.widgets import Input, Label, Static

from engine.errors import LabError
from engine.files import output_path
from engine.protocol import Export, Exported
from screens.bridge import Bridge
from screens.dialogs import Dialog
from screens.session import Session
from screens.widgets.fields import Field
from screens.wording import file_size


class ExportDialog(Dialog[None]):
    def __init__(self, bridge: Bridge, session: Session) -> None:
        super().__init__()
        self.bridge, self.experiment, self.heading = bridge, session.experiment, "Export"
        self.may_replace: Path | None = None

    def compose(self) -> ComposeResult:
        with self.window(self.heading, "enter export · esc back"):
            yield Label("Save the model, fitted on all rows, as:")
            yield Field("model.joblib")
            yield Static(classes="message")

    def on_input_submitted(self, event: Input.Submitted) -> None:
        try:
            path = output_path(event.value.strip(), self.experiment.source.location)
        except LabError as error:
            self.say(str(error), failed=True)
            return
        if path.exists() and path != self.may_replace:
            self.may_replace = path
            self.say(f"{path.name} exists. Press Enter again to replace it, or type another name.", failed=True)
        else:
            self.may_replace = None
            self.export(path)

    @work(exclusive=True)
    async def export(self, path: Path) -> None:
        self.say("Exporting…")
        try:
            done: Exported = await self.bridge.call(
                Export(self.experiment, str(path)), lambda step: self.say(f"Exporting: {step.activity}…")
            )
        except LabError as error:
            self.say(str(error), failed=True)
        else:
            notes = "".join(f" {finding.message}" for finding in done.warnings)
            self.say(
                f"Exported {done.path} ({file_size(done.size)}, {done.rows:,} rows).{notes} "
                "Use it with lab predict, or joblib.load."
            )
            self.query_one(Field).disabled = True
            self.query_one(".window").border_subtitle = "esc back"
