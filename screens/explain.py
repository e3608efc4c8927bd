"""The Explain screen: which columns the recipe leans on, and on which rows it is worst."""

from rich.text import Text
from textual import work
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Grid
from textual.widgets import Footer, Static

from engine.errors import LabError
from engine.printable import figure
from engine.protocol import Progress, Report, Run
from engine.protocol.explaining import Explain, Explanation
from screens.bridge import Bridge
from screens.session import Session
from screens.session_screen import SessionScreen
from screens.text import plain
from screens.widgets.data.edits import switched_in
from screens.widgets.explanation import ExplanationGrid, OwnGrid, ShuffledGrid, SlicesGrid
from screens.widgets.score import verdict_text


class ExplainScreen(SessionScreen):
    TAB = "Explain"
    CSS_PATH = "explain.tcss"
    AUTO_FOCUS = "ShuffledGrid"
    BINDINGS = [
        Binding("p,tab", "next_view(1)", "view", key_display="p", tooltip="next or previous view"),
        Binding("P,shift+tab", "next_view(-1)", "view", tooltip="next or previous view", show=False),
        Binding("d", "drop", "drop", tooltip="drop this column and run again, or bring it back"),
        Binding("u", "undo", "undo"),
        Binding("U", "redo", "redo", show=False),
    ]

    def __init__(self, bridge: Bridge, session: Session) -> None:
        super().__init__(bridge, session)
        self.views = [ShuffledGrid(), OwnGrid(), SlicesGrid()]
        self.view: ExplanationGrid = self.views[0]
        self.report: Report | None = None  # the run that `found` explains
        self.found: Explanation | None = None
        self.activity = ""
        self.title_line, self.details = Static(id="run"), Static(id="details")

    @property
    def roomy(self) -> bool:
        return self.size.width >= 150 and self.size.height >= 30

    def compose(self) -> ComposeResult:
        yield self.heading
        yield self.title_line
        yield Grid(*self.views)
        yield self.details
        yield Footer()

    def on_mount(self) -> None:
        self.load()

    def on_resize(self) -> None:
        self._arrange()
        self._name_run()

    @work(exclusive=True)
    async def load(self) -> None:
        """What is on view stays, dimmed and under its own run's name, until the next figures come."""
        session, recipe = self.session, self.session.recipe
        self.add_class("stale")
        self._show(self.report, self.found, "running")
        try:
            if not (report := session.report_of(recipe)):
                session.keep(report := await self.bridge.call(Run(session.experiment, session.change_to(recipe))))
            if recipe != session.recipe:  # the Lab has restored the last recipe meanwhile
                self.load()
                return
            session.shown = report
            if not self.found:
                self._show(report, None, "starting")
                self._say("Preparing the folds…")
            self.bridge.tell(session.saving)
            found = await self.bridge.call(Explain(session.experiment), lambda progress: self._hear(report, progress))
            self.remove_class("stale")
            self._show(report, found, f"fold {found.folds}/{found.folds}")
        except LabError as error:
            self._show(None, None, "failed")
            self._say(str(error), "u undoes the last change.", failed=True)

    def _hear(self, report: Report, progress: Progress) -> None:
        if progress.done or not self.found:
            self.remove_class("stale")
            self._show(report, progress.partial, f"fold {progress.done}/{progress.total}" if progress.total else "")
        if not progress.total:
            self._say(f"{progress.activity.capitalize()}…")

    def _show(self, report: Report | None, found: Explanation | None, activity: str) -> None:
        self.report, self.found, self.activity = report, found, activity
        for view in self.views:
            view.dropped, view.regression = self.session.recipe["drop"], bool(report and report.facts.regression)
            view.explain(found)
        self._name_run()
        self._describe()

    def _name_run(self) -> None:
        line, figures = plain(self.activity.capitalize(), "bold"), Text()
        if report := self.report:
            line = plain(f"Run {report.record.number} · {report.record.title}", "bold")
            figures = Text("  ").join(
                [
                    Text(f"  {report.metric} {figure(report.score)}"),
                    verdict_text(self.session.verdict(report.record)),
                    Text("next run…" if self.found and self.has_class("stale") else self.activity, "dim"),
                ]
            )
        line.truncate(max(10, self.size.width - 2 - figures.cell_len), overflow="ellipsis")
        self.title_line.update(Text.assemble(line, figures))

    def _arrange(self) -> None:
        self.set_class(self.roomy, "roomy")
        tabs = " ".join(f"[{view.TAB}]" if view is self.view else view.TAB for view in self.views)
        for view in self.views:
            view.display, view.show_cursor = self.roomy or view is self.view, view is self.view
            view.border_title, view.border_subtitle = view.TOPIC, None if self.roomy else Text(f"p: {tabs}")

    def on_descendant_focus(self) -> None:
        if isinstance(self.focused, ExplanationGrid):
            self.view = self.focused
            self._arrange()
            self._describe()

    def on_data_table_row_highlighted(self) -> None:
        self._describe()

    def _describe(self) -> None:
        if self.found:
            self._say(*self.view.describe(self.found))
        elif self.activity == "running":
            self._say("Waiting for the run…")

    def _say(self, *lines: str, failed: bool = False) -> None:
        self.details.set_class(failed, "failed").update(Text("\n").join(map(plain, lines)))

    def action_next_view(self, step: int) -> None:
        self.view = self.views[(self.views.index(self.view) + step) % len(self.views)]
        self._arrange()
        self.view.focus()

    def action_drop(self) -> None:
        if not (self.report and self.found and (name := self.view.chosen)):
            return
        if self.report.facts.sparse:
            self._say("A sparse table's columns cannot be dropped one by one; a reducer picks among them.")
        elif name not in (*(own.name for own in self.found.importances), *self.session.recipe["drop"]):
            self._say(f"{name} is not among the shuffled columns. The Data screen (1) drops or keeps any other.")
        else:
            self.session.edit(switched_in(self.session.recipe, "drop", name))
            self.load()

    def action_undo(self) -> None:
        if self.session.undo():
            self.load()

    def action_redo(self) -> None:
        if self.session.redo():
            self.load()
