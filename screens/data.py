"""The Data screen: views of the rows being cross-validated, and the settings of single columns."""

from rich.text import Text
from textual import work
from textual.app import ComposeResult
from textual.binding import Binding
from textual.widgets import Footer, Static

from engine.errors import LabError
from engine.protocol import Inspect
from engine.protocol.exploring import Overview, Profile, ProfileColumns, Subject
from engine.recipe import Recipe
from screens.bridge import Bridge
from screens.session import Session
from screens.session_screen import SessionScreen
from screens.text import plain
from screens.widgets.data import edits
from screens.widgets.data.columns import ColumnsView
from screens.widgets.data.correlations import CorrelationsView
from screens.widgets.data.gaps import GapsView
from screens.widgets.data.pair import PairView
from screens.widgets.data.rows import RowsView
from screens.widgets.data.target import TargetView
from screens.widgets.data.view import Exploration
from screens.widgets.fields import Filter

_VIEWS = (ColumnsView, GapsView, TargetView, CorrelationsView, PairView, RowsView)


class DataScreen(SessionScreen):
    TAB = "Data"
    CSS_PATH = "data.tcss"
    AUTO_FOCUS = "ColumnsView"
    BINDINGS = [
        Binding("p", "next_view(1)", "view", tooltip="next or previous view"),
        Binding("P", "next_view(-1)", "view", tooltip="next or previous view", show=False),
        Binding("m", "for_model", "model's", tooltip="as read, or as the model receives them"),
        Binding("d", "drop", "drop", tooltip="drop this column, or bring it in"),
        Binding("K", "keep", "keep this column whole, though the lab would not", show=False),
        Binding("c", "kind", "kind", tooltip="change this column's kind"),
        Binding("i", "impute", "impute", tooltip="give this column its own imputation"),
        Binding("slash", "filter", "filter", tooltip="filter the columns"),
        Binding("u", "undo", "undo"),
        Binding("U", "redo", "redo", show=False),
        Binding("escape", "back", "clear the filter, or go back", show=False),
    ]

    def __init__(self, bridge: Bridge, session: Session) -> None:
        super().__init__(bridge, session)
        self.exploration = Exploration(bridge, Subject(session.experiment))
        self.views = [view(self.exploration) for view in _VIEWS]
        self.view, self.for_model = self.views[0], False
        self.filter, self.status = Filter(placeholder="part of a column's name"), Static(id="status")

    def compose(self) -> ComposeResult:
        yield self.heading
        yield from self.views
        yield self.status
        yield self.filter
        yield Footer()

    def on_mount(self) -> None:
        self.action_view(self.view.TITLE)
        self.load()

    @work(exclusive=True)
    async def load(self, change: str = "") -> None:
        """What is on view stays, dimmed, until the new figures come."""
        session, exploration = self.session, self.exploration
        subject = Subject(session.experiment, self.for_model)
        self.add_class("stale")
        try:
            session.table = await self.bridge.call(Inspect(session.source, session.recipe))
            overview = await self.bridge.call(ProfileColumns(subject))
        except LabError as error:
            overview = self._without_figures(str(error))
        origin = next((own.origin for own in exploration.overview.columns if own.name == exploration.chosen), None)
        if origin and exploration.chosen not in (column.name for column in overview.columns):
            exploration.chosen = next((own.name for own in overview.columns if own.origin == origin), "")
        exploration.subject, exploration.overview = subject, overview
        for view in self.views:
            view.forget()
        self.remove_class("stale")
        self.heading.refresh()
        self.view.redraw()
        self._say(overview.problem or change, failed=bool(overview.problem))

    def _without_figures(self, problem: str) -> Overview:
        """The names alone, so that the setting at fault can still be changed."""
        session = self.session
        columns = [
            Profile(
                own.name, own.kind, own.reason, "dropped" if own.name in session.recipe["drop"] else "used", own.name
            )
            for own in (session.table.columns if session.table else [])
        ]
        return Overview(columns, 0, 0, 0, 0, problem=problem)

    def action_view(self, title: str) -> None:
        self.view = next(view for view in self.views if title == view.TITLE)
        for view in self.views:
            view.display = view is self.view
        self.view.main.border_title = Text(" ").join(
            Text(f"[{view.TITLE}]") if view is self.view else Text(view.TITLE, "dim not bold") for view in self.views
        )
        self.view.focus()
        self.view.redraw()
        if not self.exploration.overview.problem:
            self._say("")

    def action_next_view(self, step: int) -> None:
        self.action_view(self.views[(self.views.index(self.view) + step) % len(self.views)].TITLE)

    def action_for_model(self) -> None:
        self.for_model = not self.for_model
        if self.for_model:
            self._say("Preparing the rows…")
        self.load()

    def action_filter(self) -> None:
        self.filter.open()

    def action_move(self, step: int) -> None:
        self.view.action_move(step, 0)

    def on_input_changed(self) -> None:
        self.exploration.wanted = self.filter.value.strip().lower()
        self.view.redraw()

    def on_input_submitted(self) -> None:
        self.filter.display = bool(self.filter.value)
        self.view.focus()

    async def action_back(self) -> None:
        if self.filter.display:
            self.filter.value, self.filter.display = "", False
        else:
            await self.run_action("app.show('Lab')")

    def action_drop(self) -> None:
        if (name := self._editable(of_the_file=True)) and (column := self.view.column):
            self.adopt(edits.dropped_or_kept(self.session.recipe, column, name))

    def action_keep(self) -> None:
        if name := self._editable(of_the_file=True):
            self.adopt(edits.kept_or_not(self.session.recipe, name))

    def action_kind(self) -> None:
        if name := self._editable(of_the_file=True, or_target=True):
            self.app.push_screen(edits.kind_dialog(self.session.recipe, name), self.adopt)

    def action_impute(self) -> None:
        if name := self._editable():
            self.app.push_screen(edits.imputation_dialog(self.session.recipe, name, self.session.facts), self.adopt)

    def _editable(self, of_the_file: bool = False, or_target: bool = False) -> str | None:
        """The name under which the chosen column is set. Where there is none, this says why."""
        column, table = self.view.column, self.session.table
        if column is None or table is None:
            return None
        if column.origin == self.session.target and not or_target:
            self._say(f"{column.name} is the target; t chooses another.")
        elif column.origin is None or (of_the_file and all(own.name != column.origin for own in table.columns)):
            self._say(f"{column.name} is {column.reason}, and has no such setting of its own.")
        else:
            self.exploration.chosen = column.name
            return column.origin
        return None

    def adopt(self, recipe: Recipe | None) -> None:
        if recipe is not None and recipe != (before := self.session.recipe):
            self.session.edit(recipe)
            self._changed_from(before)

    def action_undo(self) -> None:
        before = self.session.recipe
        if self.session.undo():
            self._changed_from(before)

    def action_redo(self) -> None:
        before = self.session.recipe
        if self.session.redo():
            self._changed_from(before)

    def _changed_from(self, before: Recipe) -> None:
        self.bridge.tell(self.session.saving)
        self.load(", ".join(self.session.recipe.changes_from(before)) + " · runs on your return to the Lab")

    def _say(self, message: str, failed: bool = False) -> None:
        self.status.display = bool(message)
        self.status.set_class(failed, "failed").update(plain(message + " u undoes the last change." * failed))
