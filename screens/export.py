"""The Export screen: choose a run, save its model, and try that on a file."""

from collections.abc import Callable
from pathlib import Path

from rich.text import Text
from textual import work
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Vertical, VerticalScroll
from textual.widgets import Footer, Static

from engine.errors import LabError
from engine.protocol import Export, Exported, Progress
from engine.protocol.exports import PredictFile, ScoreFile, companions
from engine.recipe import Recipe
from engine.source import Source
from screens.bridge import Bridge
from screens.listings import scores
from screens.path_dialog import PathDialog
from screens.session import Session
from screens.session_screen import SessionScreen
from screens.text import plain
from screens.widgets.run_list import RunList
from screens.wording import file_size, proof, speed


class _ModelPath(PathDialog):
    """Also asks before replacing a file that would lie beside the model."""

    def use(self, path: Path) -> None:
        if path != self.may_replace and (taken := [own.name for own in companions(path).values() if own.exists()]):
            self.may_replace = path
            self.say(f"{taken[0]} exists. Press Enter again to replace it, or type another name.", failed=True)
        else:
            self.dismiss(path)


class ExportScreen(SessionScreen):
    TAB = "Export"
    CSS_PATH = "export.tcss"
    AUTO_FOCUS = "RunList"
    BINDINGS = [
        Binding("enter,e", "export", "export", key_display="enter", priority=True, tooltip="export this run"),
        Binding("p", "predict", "predict a file"),
        Binding("s", "score", "score a file"),
    ]

    def __init__(self, bridge: Bridge, session: Session, at_once: bool = False) -> None:
        """`at_once` asks for the file's name straight away, for the recipe being edited."""
        super().__init__(bridge, session)
        self.at_once, self.exported = at_once, session.exported
        self.runs = RunList(session, "exportable")

    def compose(self) -> ComposeResult:
        yield self.heading
        with Vertical():
            yield self.runs.add_class("pane")
            with VerticalScroll(id="export", classes="pane"):
                yield Static(id="activity")
                yield Static(id="model")
        yield Footer()

    def on_mount(self) -> None:
        self.runs.border_title, self.query_one("#export").border_title = "Runs", "Model"
        self.runs.show()
        self._say(
            "Enter fits the chosen run on all rows, checks it without the lab, and saves it." * (not self.exported)
        )
        self._show_model()
        if self.at_once:
            self._ask_where(self.session.recipe)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        return self.exported is not None or action not in ("predict", "score")

    def action_export(self) -> None:
        self._ask_where(self.runs.chosen.recipe if self.runs.chosen else self.session.recipe)

    def _ask_where(self, recipe: Recipe) -> None:
        run = self.session.run_of(recipe)
        name = f"run {run.number}" if run else "this recipe"
        dialog = _ModelPath(f"Export {name} as", "model.joblib", writes=True, inputs=[self.session.source.location])
        self._ask(dialog, lambda path: self.export(recipe, path, name))

    def _ask(self, dialog: PathDialog, then: Callable[[Path], object]) -> None:
        def answered(path: Path | None) -> None:
            if path:
                then(path)

        self.app.push_screen(dialog, answered)

    @work(exclusive=True)
    async def export(self, recipe: Recipe, path: Path, name: str) -> None:
        self._say(f"Exporting {name}…")
        try:
            self.exported = await self.bridge.call(
                Export(self.session.experiment_of(recipe), str(path)), self._show_progress
            )
        except LabError as error:
            self._say(str(error), failed=True)
            return
        self.session.exported = self.exported
        self._say(f"Exported {name}.", *(finding.message for finding in self.exported.warnings))
        self._show_model()
        self.refresh_bindings()

    def action_predict(self) -> None:
        def ask_for_output(data: Path) -> None:
            if self.exported:
                inputs = [str(data), self.exported.path, self.session.source.location]
                dialog = PathDialog("Write the predictions to", "predictions.csv", writes=True, inputs=inputs)
                self._ask(dialog, lambda output: self.use_on(data, output))

        self._ask(PathDialog("Predict the rows of", "test.csv"), ask_for_output)

    def action_score(self) -> None:
        self._ask(PathDialog("Score on the labelled file", "test.csv"), self.use_on)

    @work(exclusive=True, group="use")
    async def use_on(self, data: Path, output: Path | None = None) -> None:
        assert self.exported
        self._say(f"Reading {data.name}…")
        try:
            if output:
                findings = await self.bridge.call(
                    PredictFile(self.exported.path, Source.of_file(data), str(output)), self._show_progress
                )
                self._say(f"Wrote {output}", *(finding.message for finding in findings))
            else:
                self._say(
                    f"On {data.name}:",
                    *scores(await self.bridge.call(ScoreFile(self.exported.path, Source.of_file(data)))),
                )
        except LabError as error:
            self._say(str(error), failed=True)

    def _show_progress(self, progress: Progress) -> None:
        self._say(
            f"{progress.activity.capitalize()}{f' {progress.done}/{progress.total}' * bool(progress.total)}… "
            "Esc stops it."
        )

    def _say(self, *lines: str, failed: bool = False) -> None:
        self.query_one("#activity", Static).set_class(failed, "failed").update(Text("\n").join(map(plain, lines)))

    def _show_model(self) -> None:
        if done := self.exported:
            self.query_one("#model", Static).update(_described(done))


def _described(done: Exported) -> Text:
    facts = {
        "File": f"{done.path} ({file_size(done.size)}, fitted on {done.rows:,} rows)",
        "Beside it": " ".join(path.name for path in companions(Path(done.path)).values()),
        "Check": proof(done.check),
        "Speed": speed(done.check),
        "Needs": ", ".join(done.libraries),
    }
    lines = [Text.assemble((f"{name:<10}", "bold"), plain(text)) for name, text in facts.items()]
    return Text("\n").join([*lines, Text(), *map(plain, done.usage)])
