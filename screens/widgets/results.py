"""The panes that show a run. A small terminal shows the main one and one tab; a large one shows all."""

from rich.text import Text
from textual.app import ComposeResult
from textual.containers import Grid, Vertical, VerticalScroll
from textual.widget import Widget
from textual.widgets import Static

from engine.protocol import Progress
from screens import charts
from screens.session import NumberedRun, Session
from screens.text import plain
from screens.widgets.matrix import MOST_CLASSES, Matrix
from screens.widgets.plot import Chart, Plot
from screens.widgets.run_list import RunList
from screens.widgets.score import headline

_BAR = 10
_TABS = {"plot": "Plot", "residuals": "Residuals", "runs": "Runs", "notes": "Notes"}
_SCORE_PLOTS = ("fold", "run")


class Results(Vertical):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session = session
        self.run: NumberedRun | None = None
        self.problem = ""
        self.tab, self.score_plot = "plot", _SCORE_PLOTS[0]

    def compose(self) -> ComposeResult:
        yield Static(id="score", classes="pane")
        with Grid(id="panes"):
            for pane in (
                Matrix("matrix"),
                Plot(id="fit"),
                Plot(id="residuals"),
                Plot(id="plot"),
                RunList(self.session, "runs"),
            ):
                yield pane.add_class("pane")
            with VerticalScroll(id="notes", classes="pane"):
                yield Static()

    @property
    def roomy(self) -> bool:
        return self.size.width >= 76 and self.size.height >= 28

    @property
    def regression(self) -> bool:
        return self.run is not None and self.run.report.facts.regression

    @property
    def main_pane(self) -> Widget:
        return self._pane("fit" if self.regression else "matrix")

    def on_resize(self) -> None:
        self._draw()

    def show(self, run: NumberedRun) -> None:
        self.run, self.problem = run, ""
        self.remove_class("stale")
        self._draw()
        report = run.report
        if report.folds_done == len(report.fold_scores):
            self._status(f"fold {report.folds_done}/{report.folds_done} · {report.seconds:.1f} s")
            self.query_one(RunList).show()

    def show_waiting(self) -> None:
        """The last result stays, dimmed and under its own name, until the next one's first fold."""
        self.problem = ""
        self.add_class("stale")
        self._draw_score()
        self._status("next: " + self.session.change_to(self.session.recipe) if self.run else "starting")

    def show_progress(self, progress: Progress) -> None:
        if progress.partial:
            self.show(self.session.numbered(progress.partial))
        done = _BAR * progress.done // (progress.total or 1)
        bar = f" {'━' * done}{'─' * (_BAR - done)}" if progress.total else ""
        if report := progress.partial:
            self._status(f"fold {report.folds_done}/{len(report.fold_scores)}{bar}")
        else:
            self._status(f"{'next run: ' * bool(self.run)}{progress.activity}{bar}")

    def show_problem(self, message: str) -> None:
        self.run, self.problem = self.session.last_shown, message
        self.add_class("stale")
        self._draw()
        self._status("change an option, or u to undo")

    def next_plot(self) -> None:
        views = [("plot", plot) for plot in _SCORE_PLOTS]
        if not self.roomy:
            views += [(tab, _SCORE_PLOTS[0]) for tab in self._tabs() if tab != "plot"]
        present = ("plot" if self.roomy else self.tab, self.score_plot)
        self.tab, self.score_plot = views[(views.index(present) + 1) % len(views)] if present in views else views[0]
        self._draw()

    def open_tab(self, tab: str) -> None:
        self.tab, self.score_plot = tab, _SCORE_PLOTS[0]
        self._draw()
        self._pane(tab).focus()

    def switch_shares(self) -> None:
        matrix = self.query_one(Matrix)
        matrix.shares = not matrix.shares
        self._draw()

    def _pane(self, name: str) -> Widget:
        return self.get_widget_by_id(name)

    def _tabs(self) -> list[str]:
        return [tab for tab in _TABS if tab != "residuals" or self.regression]

    def _status(self, text: str) -> None:
        self._pane("score").border_subtitle = plain(text)

    def _draw(self) -> None:
        self.set_class(self.roomy, "roomy").set_class(self.regression, "regression")
        visible = {self.main_pane.id, *(self._tabs() if self.roomy else [self.tab])}
        for pane in self._pane("panes").children:
            pane.display = pane.id in visible
        self._draw_score()
        self._draw_matrix()
        self._draw_plots()
        notes = [finding.message for finding in self.run.report.warnings] if self.run else []
        self._pane("notes").query_one(Static).update(
            Text("\n").join(plain(f"• {note}") for note in notes) or Text("Nothing to note.", "dim")
        )
        self._pane("runs").border_title, self._pane("notes").border_title = "Runs", "Notes"
        names = [_TABS[tab] + (f" {len(notes)}" if tab == "notes" and notes else "") for tab in self._tabs()]
        tabs = " ".join(f"[{name}]" if tab == self.tab else name for tab, name in zip(self._tabs(), names, strict=True))
        for tab in _TABS:
            self._pane(tab).border_subtitle = None if self.roomy else Text(f"p: {tabs}")

    def _draw_score(self) -> None:
        score, run = self.query_one("#score", Static), self.run
        score.set_class(bool(self.problem), "failed")
        if self.problem:
            score.border_title = plain(f"Failed: {self.session.change_to(self.session.recipe)}")
            score.update(plain(self.problem))
        elif run:
            score.border_title = plain(f"Run {run.number} · {run.change}")
            score.update(headline(run, self.session.baseline_for(run), self.size.width - 4))
        else:
            score.border_title = "Run 1"
            score.update("The first scores are on their way.")

    def _draw_matrix(self) -> None:
        matrix, run = self.query_one(Matrix), self.run
        classes = len(run.report.classes) if run else 2
        matrix.border_title = (
            "Confusion" + (f" · run {run.number}" if run else "") + (" · row shares" if matrix.shares else "")
        )
        matrix.border_subtitle = "true ↓ predicted →" + (
            f" · the {MOST_CLASSES} largest" if classes > MOST_CLASSES else ""
        )
        matrix.show(run.report if run else None)
        main_height = "3fr" if self.regression else min(classes + 3, max(5, self.size.height - 11))
        self._pane("panes").styles.grid_rows = (
            None if self.roomy else f"{main_height} {'2fr' if self.regression else '1fr'}"
        )

    def _draw_plots(self) -> None:
        shown = dict.fromkeys(("plot", "fit", "residuals"), Chart("Score by fold"))
        if run := self.run:
            by_fold = charts.score_by_fold(run, self.session.baseline_for(run))
            shown["plot"] = by_fold if self.score_plot == "fold" else charts.score_by_run(run, self.session.runs)
            shown |= {"fit": charts.predicted_against_actual(run), "residuals": charts.residuals(run)}
        for name, chart in shown.items():
            plot = self.query_one(f"#{name}", Plot)
            plot.border_title = plain(" · ".join(filter(None, (chart.title, chart.legend))))
            plot.show(chart)
