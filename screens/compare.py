"""The Compare screen: all runs in order, and the chosen one against the baseline or any other."""

import asyncio
from dataclasses import replace
from functools import partial

from textual import work
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Horizontal, VerticalScroll
from textual.widgets import Footer, Static

from engine.errors import LabError
from engine.printable import figure
from engine.protocol.comparing import Correction, CorrectScore
from engine.protocol.curves import TraceCurves
from engine.protocol.history import MarkRun, RunRecord
from screens.bridge import Bridge
from screens.compare_dialogs import NameDialog, SaveTableDialog
from screens.holdout import HoldoutDialog
from screens.session import Session
from screens.session_screen import SessionScreen
from screens.text import plain
from screens.widgets.compare import charts
from screens.widgets.compare.leaderboard import Leaderboard, number_of
from screens.widgets.compare.pair import side_by_side
from screens.widgets.compare.standings import SIZE, Standings
from screens.widgets.plot import Chart, Plot

RUNS, PAIR, CURVES, COST = _VIEWS = ("Runs", "Side by side", "Curves", "Cost")
_PAUSE = 0.1  # before asking the engine, in case a key is held
_OF_OLD_FILE = "This run is from before the file changed. Enter runs its recipe again."


class Pair(VerticalScroll):
    BINDINGS = [Binding("j", "scroll_down", "down", show=False), Binding("k", "scroll_up", "up", show=False)]


class CompareScreen(SessionScreen):
    TAB = "Compare"
    CSS_PATH = "compare.tcss"
    AUTO_FOCUS = "Leaderboard"
    BINDINGS = [
        Binding("p", "view(1)", "view", tooltip="next or previous view"),
        Binding("P", "view(-1)", "view", tooltip="next or previous view", show=False),
        Binding("space", "against", "versus", tooltip="set other runs beside this one, or the baseline again"),
        Binding("c", "curve(1, 0)", "curve", tooltip="the next curve"),
        Binding("C", "curve(0, 1)", "the next class's curve", show=False),
        Binding("r", "reverse", "reverse the order", show=False),
        Binding("b", "pin", "pin this run as the baseline", show=False),
        Binding("n", "name", "name this run", show=False),
        Binding("s", "star", "star this run, or take the star away", show=False),
        Binding("H", "holdout", "reveal this run's holdout", show=False),
        Binding("w", "write", "write the table as CSV", show=False),
    ]

    def __init__(self, bridge: Bridge, session: Session) -> None:
        super().__init__(bridge, session)
        self.standings = Standings(session)
        self.board, self.pair = Leaderboard(self.standings), Pair(Static(), classes="pane")
        self.curves, self.cost = Plot(classes="pane"), Plot(classes="pane")
        self.recipe, self.status = Static(id="whole-recipe"), Static(id="corrected")
        self.view, self.curve = RUNS, 0
        self.label: int | None = None
        self.against: RunRecord | None = None
        self._listed: list[RunRecord] = []
        self._correcting: object = None

    def compose(self) -> ComposeResult:
        yield self.heading
        yield self.board
        yield self.recipe
        yield self.status
        yield Horizontal(self.pair, self.curves, self.cost, id="details")
        yield Footer()

    def on_mount(self) -> None:
        self.curves.can_focus = self.cost.can_focus = False
        self.view = PAIR if self.app.size.height >= 36 else RUNS
        self.set_interval(0.5, self._notice_new_runs)

    def on_resize(self) -> None:
        self._draw()

    def on_data_table_row_highlighted(self) -> None:
        self._draw_chosen()

    def on_data_table_row_selected(self) -> None:
        if run := self.board.chosen:
            self.session.edit(run.recipe)
            self.call_later(self.app.run_action, "show('Lab')")

    def _notice_new_runs(self) -> None:
        """The Lab's runs go on beneath this screen."""
        if self._listed != self.session.runs:
            self.heading.refresh()
            self._draw()

    @property
    def _roomy(self) -> bool:
        return self.size.width >= 140 and self.size.height >= 36

    def action_view(self, step: int) -> None:
        if self._roomy:
            self.curve += step
        else:
            self.view = _VIEWS[(_VIEWS.index(self.view) + step) % len(_VIEWS)]
        self._draw()

    def action_curve(self, curves: int, classes: int) -> None:
        if self.curves.display:
            self.curve += curves
            self.label = (self.label or 0) + classes if classes else self.label
        self.view = CURVES
        self._draw()

    def action_sort(self, step: int) -> None:
        self.standings.step(step)
        self._draw()

    def action_reverse(self) -> None:
        self.standings.backwards = not self.standings.backwards
        self._draw()

    def action_against(self) -> None:
        self.against = None if self.board.chosen is self._other else self.board.chosen
        self.view = PAIR if self.view in (RUNS, COST) else self.view
        self._draw()

    def action_pin(self) -> None:
        if run := self._current():
            self.session.pinned, self.against = run.recipe, None
            self.bridge.tell(self.session.saving)
            self._draw()

    def action_star(self) -> None:
        if run := self._current():
            self._mark(replace(run, starred=not run.starred))

    def action_name(self) -> None:
        if run := self._current():
            self.app.push_screen(NameDialog(run), partial(self._rename, run))

    def _rename(self, run: RunRecord, name: str | None) -> None:
        if name is not None:
            self._mark(replace(run, name=name))

    def action_holdout(self) -> None:
        if run := self._current():
            self.app.push_screen(HoldoutDialog(self.bridge, self.session, run.recipe))

    def action_write(self) -> None:
        if self.board.listed:
            self.app.push_screen(SaveTableDialog(self.bridge, self.standings))

    def _current(self) -> RunRecord | None:
        """The chosen run, if it is of today's file."""
        if (run := self.board.chosen) and not run.current:
            self.notify(_OF_OLD_FILE)
            return None
        return run

    def _mark(self, run: RunRecord) -> None:
        self.bridge.tell(MarkRun(self.session.experiment_of(run.recipe), run.name, run.starred))
        self.session.note(run)
        self._draw()

    @property
    def _other(self) -> RunRecord | None:
        if self.against and self.against.current:  # it may have been named since
            return self.session.run_of(self.against.recipe)
        return self.against or self.session.baseline

    def _draw(self) -> None:
        self._listed = list(self.session.runs)
        self.board.fill()
        for view, pane in ((PAIR, self.pair), (CURVES, self.curves), (COST, self.cost)):
            pane.display = self._roomy or view == self.view
        self.query_one("#details").display = self._roomy or self.view != RUNS
        self.set_class(self._roomy, "roomy")
        self.set_class(not self._roomy and self.view != RUNS, "shared")
        self.board.border_title = RUNS if self._roomy else charts.tabs(_VIEWS, self.view)
        self.board.border_subtitle = "b pin · n name · s star · H holdout · w write CSV" + (
            " · C class" if self.curves.display and self.board.chosen and self.board.chosen.task == "multiclass" else ""
        )
        if not self.pair.display:
            self.board.focus()
        self._draw_chosen()

    def _draw_chosen(self) -> None:
        run, metric = self.board.chosen, self.standings.metric
        if run is None:
            self.status.update("No run has ended yet.")
            return
        other = self._other or run
        self.pair.border_title = plain(
            f"Run {number_of(run)}" + f" against run {number_of(other)}" * (other is not run)
        )
        self.pair.border_subtitle = "" if self._roomy else "tab, then ↑↓ scroll"
        self.recipe.update(plain(f"Run {number_of(run)}: {run.recipe}"))
        self.pair.query_one(Static).update(side_by_side(run, other, metric))
        by_size = self.standings.sorted_by == SIZE
        charts.show_chart(self.cost, charts.score_against_cost(self.board.listed, run, metric, by_size))
        if self.curves.display:
            self.trace(run, other)
        if self._correcting != (correcting := (run.split, metric, len(self.session.runs))):
            self._correcting = correcting
            self.correct(run, metric)

    @work(exclusive=True, group="curves")
    async def trace(self, run: RunRecord, other: RunRecord) -> None:
        if not run.current:
            charts.show_chart(self.curves, Chart(CURVES, empty=_OF_OLD_FILE))
            return
        self.curves.add_class("stale")
        await asyncio.sleep(_PAUSE)
        try:
            ours = await self._traced(run, self.label if run.task == "multiclass" else None)
            theirs = await self._traced(other, ours.curves.label) if other.current and other is not run else None
            kinds, classes = list(ours.curves.lines), ours.curves.classes
            chart = charts.overlaid(kinds[self.curve % len(kinds)], ours, theirs)
            if len(classes) > 2:
                chart = replace(chart, title=f"{plain(classes[ours.curves.label], most=14)}: {chart.title}")
        except LabError as error:
            chart = Chart(CURVES, empty=plain(error).plain)
        self.curves.remove_class("stale")
        charts.show_chart(self.curves, chart)

    async def _traced(self, run: RunRecord, label: int | None) -> charts.Traced:
        curves = await self.bridge.call(TraceCurves(self.session.experiment_of(run.recipe), label))
        return charts.Traced(f"run {run.number}", curves)

    @work(exclusive=True, group="correction")
    async def correct(self, run: RunRecord, metric: str) -> None:
        """Among the runs on the chosen one's folds."""
        if not run.current:
            self.status.update(_OF_OLD_FILE)
            return
        self.status.update("Correcting the best score…")
        await asyncio.sleep(_PAUSE)
        try:
            words = _in_words(await self.bridge.call(CorrectScore(self.session.experiment_of(run.recipe), metric)))
        except LabError as error:
            words = str(error)
        self.status.update(plain(words))


def _in_words(found: Correction) -> str:
    if found.corrected_over < 2:
        return f"Fewer than two runs on these folds have {found.metric}: nothing to correct."
    return (
        f"Best of {found.corrected_over} scores seen: run {found.best_run}, {figure(found.best_score)}. "
        f"Corrected for picking it: {figure(found.corrected_score)}"
    )
