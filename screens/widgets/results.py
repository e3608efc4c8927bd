"""The panes that show a run. A small terminal shows the main one and one tab; a large one shows all."""

from rich.text import Text
from textual.app import ComposeResult
from textual.containers import Grid, Vertical, VerticalScroll
from textual.lazy import Lazy
from textual.widget import Widget
from textual.widgets import Static

from engine.errors import counted
from engine.protocol import Progress, Report
from engine.protocol.mistakes import RowChanges
from screens import charts
from screens.session import Session
from screens.text import plain
from screens.widgets.choices import Choices
from screens.widgets.matrix import MOST_CLASSES, VIEWS, Confusion, Matrix
from screens.widgets.plot import Chart, Plot
from screens.widgets.run_list import RunList
from screens.widgets.score import headline, yardstick
from screens.wording import SLOW_SECONDS, wait

_BAR = 10
# The lines that the score and a tab keep for themselves; a list can do with fewer than a plot.
_BESIDE_MATRIX, _BESIDE_PAIRS = 11, 9
_TABS = {"plot": "Plot", "residuals": "Residuals", "pairs": "Pairs", "runs": "Runs", "notes": "Notes"}
_SCORE_PLOTS = ("fold", "run")


class Results(Vertical):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session = session
        self.report: Report | None = None
        self.changes: RowChanges | None = None
        self.pairs: list[tuple[int, int]] = []
        self.problem, self.matrix_view, self.tab_chosen = "", VIEWS[0], False
        self.tab, self.score_plot = "plot", _SCORE_PLOTS[0]
        self.score, self.matrix, self.notes = Static(id="score", classes="pane"), Matrix(), Static()
        self._noted: object = None
        self.plots = {name: Plot(id=name) for name in ("fit", "residuals", "plot")}
        self.confused, self.runs = Choices(id="pairs"), RunList(session, "runs")
        panes = (self.matrix, *self.plots.values(), self.confused, self.runs, VerticalScroll(self.notes, id="notes"))
        self.panes: dict[str, Widget] = {str(pane.id): pane.add_class("pane") for pane in panes}
        self.grid = Grid(*panes, id="panes")

    def compose(self) -> ComposeResult:
        yield self.score
        yield Lazy(self.grid)  # empty until the first fold, and a fifth of the time to the first frame

    @property
    def roomy(self) -> bool:
        return self.size.width >= 76 and self.size.height >= 28

    @property
    def regression(self) -> bool:
        return self.report is not None and self.report.facts.regression

    @property
    def main_pane(self) -> Widget:
        return self.panes["fit" if self.regression else "matrix"]

    @property
    def _matrix_lines(self) -> int:
        return 3 + (len(self.report.classes) if self.report else 2)

    def on_resize(self) -> None:
        self._draw()

    def show(self, report: Report, changes: RowChanges | None = None) -> None:
        self.report, self.changes, self.problem = report, changes, ""
        self.remove_class("stale")
        self._draw()
        if report.record.complete:
            ending = [f"fold {report.folds_done}/{report.folds_done}", f"{report.seconds:.1f} s"]
            self._status(" · ".join([*yardstick(report, self.session), *ending]))
            self.runs.show()

    def show_waiting(self) -> None:
        """The last result stays, dimmed and under its own name, until the next one's first fold."""
        self.problem = ""
        self.add_class("stale")
        self._draw_score()
        self._status("next: " + self.session.change_to(self.session.recipe) if self.report else "starting")

    def show_progress(self, progress: Progress) -> None:
        done = _BAR * progress.done // (progress.total or 1)
        bar = f" {'━' * done}{'─' * (_BAR - done)}" if progress.total else ""
        bar += f" {wait(progress.seconds_left)}" * (progress.seconds_left >= SLOW_SECONDS)
        if report := progress.partial:
            self.show(self.session.numbered(report))
            self._status(
                ("all rows" if report.estimate else f"fold {report.folds_done}/{len(report.fold_scores)}") + bar
            )
        else:
            self._status(f"{'next run: ' * bool(self.report)}{progress.activity}{bar}")

    def show_problem(self, message: str) -> None:
        self.report, self.changes, self.problem = self.session.shown, None, message
        self.add_class("stale")
        self._draw()
        self._status("u undoes · . tries again")

    def next_plot(self) -> None:
        self.tab_chosen = True
        views = [("plot", plot) for plot in _SCORE_PLOTS]
        if not self.roomy:
            views += [(tab, _SCORE_PLOTS[0]) for tab in self._tabs() if tab != "plot"]
        present = ("plot" if self.roomy else self.tab, self.score_plot)
        self.tab, self.score_plot = views[(views.index(present) + 1) % len(views)] if present in views else views[0]
        in_tab = not self.roomy and self.panes[present[0]].has_focus
        self._draw()
        if in_tab:  # a hidden pane would lose the keys
            self.panes[self.tab].focus()

    def open_tab(self, tab: str) -> None:
        self.tab, self.score_plot, self.tab_chosen = tab, _SCORE_PLOTS[0], True
        self._draw()
        if self.grid.is_mounted:
            self.panes[tab].focus()

    def next_matrix_view(self) -> None:
        views = VIEWS if self.changes else VIEWS[:-1]
        self.matrix_view = views[(views.index(self.matrix.view) + 1) % len(views)]
        self._draw()

    def _tabs(self) -> list[str]:
        absent = {"residuals": not self.regression, "pairs": not self.report or len(self.report.classes) < 4}
        return [tab for tab in _TABS if not absent.get(tab)]

    def _status(self, text: str) -> None:
        self.score.border_subtitle = plain(text)

    def _draw(self) -> None:
        tabs = self._tabs()
        if not self.tab_chosen:  # a plot needs the lines that a matrix of ten classes needs too
            self.tab = "pairs" if "pairs" in tabs and self._matrix_lines > self.size.height - _BESIDE_MATRIX else "plot"
        self.tab = self.tab if self.tab in tabs else tabs[0]
        self.set_class(self.roomy, "roomy").set_class(len(tabs) > 3, "crowded")
        for pane in self.panes.values():
            pane.display = pane is self.main_pane or pane.id in (tabs if self.roomy else [self.tab])
        self._draw_score()
        self._draw_matrix()
        self._draw_plots()
        self._draw_notes(tabs)

    def _draw_notes(self, tabs: list[str]) -> None:
        """And the line of tabs, which counts them. Setting either sends its pane again, changed or not."""
        notes = [finding.message for finding in self.report.warnings] if self.report else []
        if self.session.outdated:
            notes.append(
                f"The file has changed since {counted(len(self.session.outdated), 'earlier run')}; "
                "lab history lists them."
            )
        if self._noted == (noted := (notes, tabs, self.tab, self.roomy)):
            return
        self._noted = noted
        self.notes.update(Text("\n").join(plain(f"• {note}") for note in notes) or Text("Nothing to note.", "dim"))
        self.panes["runs"].border_title, self.panes["notes"].border_title = (
            "Runs",
            f"Notes ({len(notes)})" if notes else "Notes",
        )
        names = [_TABS[tab] + (f" {len(notes)}" if tab == "notes" and notes else "") for tab in tabs]
        line = " ".join(f"[{name}]" if tab == self.tab else name for tab, name in zip(tabs, names, strict=True))
        for tab in _TABS:
            self.panes[tab].border_subtitle = None if self.roomy else Text(f"p: {line}")

    def _draw_score(self) -> None:
        score, report = self.score, self.report
        score.set_class(bool(self.problem), "failed")
        if self.problem:
            score.border_title = plain(f"Failed: {self.session.change_to(self.session.recipe)}")
            score.update(plain(self.problem))
        elif report:
            title = f"estimate from {report.facts.rows:,} rows" if report.estimate else report.record.title
            score.border_title = plain(f"Run {report.record.number} · {title}")
            score.update(headline(report, self.session, self.size.width - 4))
        else:
            score.border_title = "Run"
            score.update("The first scores are on their way.")

    def _draw_matrix(self) -> None:
        matrix, report, changes = self.matrix, self.report, self.changes
        confusion = Confusion(report.classes, report.confusion, changes.cells if changes else None) if report else None
        classes = len(report.classes) if report else 2
        matrix.view = VIEWS[0] if self.matrix_view == "change" and not changes else self.matrix_view
        number = "" if not report else " · estimate" if report.estimate else f" · run {report.record.number}"
        matrix.border_title = "True ↓ predicted →" + number + f" · {matrix.view}" * (matrix.view != VIEWS[0])
        moved = (
            [
                f"{'closer' if self.regression else 'fixed'} {changes.fixed:,} rows, "
                f"{'further' if self.regression else 'broke'} {changes.broken:,}"
            ]
            if changes
            else []
        )
        self.main_pane.border_subtitle = " · ".join(
            moved + [f"the {MOST_CLASSES} largest classes"] * (classes > MOST_CLASSES)
        )
        matrix.show(confusion)
        beside = _BESIDE_PAIRS if self.tab == "pairs" else _BESIDE_MATRIX
        main_height = "3fr" if self.regression else min(self._matrix_lines, max(5, self.size.height - beside))
        self.grid.styles.grid_rows = None if self.roomy else f"{main_height} {'2fr' if self.regression else '1fr'}"
        self._draw_pairs(confusion if "pairs" in self._tabs() else None)

    def _draw_pairs(self, confusion: Confusion | None) -> None:
        pane, self.pairs = self.confused, confusion.pairs(30) if confusion else []
        pane.border_title = "Most confused: true → predicted"
        if confusion:
            place = pane.highlighted or 0
            pane.set_options(
                plain(f"{counted(confusion.counts[a][b], 'row'):>11}:  {confusion.classes[a]} → {confusion.classes[b]}")
                for a, b in self.pairs
            )
            pane.highlighted = min(place, len(self.pairs) - 1) if self.pairs else None

    def _draw_plots(self) -> None:
        shown = dict.fromkeys(("plot", "fit", "residuals"), Chart("Score by fold"))
        if report := self.report:
            by_fold = charts.score_by_fold(report.record, self.session.baseline)
            shown["plot"] = by_fold if self.score_plot == "fold" else charts.score_by_run(report, self.session.runs)
            shown |= {"fit": charts.predicted_against_actual(report), "residuals": charts.residuals(report)}
        for name, chart in shown.items():
            self.plots[name].show_titled(chart)
