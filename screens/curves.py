"""A run's curves over the baseline's. The cursor picks a threshold, and the matrix follows with no refit."""

import contextlib

from rich.text import Text
from textual import work
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Grid, Horizontal, Vertical
from textual.widgets import Static

from engine.errors import LabError
from engine.protocol import Progress
from engine.protocol.curves import AtRows, TraceCurves, TraceLearning
from screens.bridge import Bridge
from screens.closer_look import CloserLook
from screens.session import Session
from screens.text import plain
from screens.widgets.compare import charts
from screens.widgets.compare.charts import Traced
from screens.widgets.compare.figures import class_rows, cut_figures, learning_rows
from screens.widgets.grid import TextGrid
from screens.widgets.matrix import Confusion, Matrix
from screens.widgets.plot import Chart, Plot

CURVES, CLASSES, LEARNING = "Curves", "Classes", "Learning"


class CurvesScreen(CloserLook):
    TOPIC = "Curves"
    CSS_PATH = ["closer_look.tcss", "curves.tcss"]  # type: ignore[assignment]
    AUTO_FOCUS = ""
    BINDINGS = [
        Binding("left,h", "threshold(-1)", "a lower threshold", show=False),
        Binding("right,l", "threshold(1)", "threshold", key_display="←→", tooltip="a higher threshold"),
        Binding("H", "threshold(-10)", "a much lower threshold", show=False),
        Binding("L", "threshold(10)", "a much higher threshold", show=False),
        Binding("up,k", "label(-1)", "the previous class", show=False),
        Binding("down,j", "label(1)", "class", key_display="↑↓", tooltip="the next class"),
        Binding("enter", "choose", "use this threshold", key_display="enter"),
        Binding("p", "view(1)", "view", tooltip="next or previous view"),
        Binding("P", "view(-1)", "view", tooltip="next or previous view", show=False),
    ]

    def __init__(self, bridge: Bridge, session: Session) -> None:
        super().__init__(bridge, session)
        self.traced: list[Traced] = []  # this run, then any baseline
        self.learned: list[list[AtRows]] = [[], []]  # likewise, once asked for
        self.all_traced = self.learning = False
        self.view, self.cursor, self.label, self.activity = "", 0, 0, "Fitting on fewer rows…"
        self.plots = [Plot(classes="pane") for _ in range(4)]
        self.matrix, self.table = Matrix().add_class("pane"), TextGrid(classes="pane")
        self.figures = Static(id="figures", classes="pane")
        self.recipes = [session.recipe]
        if session.baseline and session.baseline.recipe != session.recipe:
            self.recipes.append(session.baseline.recipe)

    def body(self) -> ComposeResult:
        with Horizontal(id="body"):
            yield Grid(*self.plots, id="plots")
            yield Vertical(self.matrix, self.figures, self.table, id="side")

    def on_mount(self) -> None:
        for pane in (*self.plots, self.matrix, self.table):
            pane.can_focus = False
        self.say("Waiting for the run…")
        self._draw()
        self.trace(None)

    def on_resize(self) -> None:
        self._draw()

    @property
    def _roomy(self) -> bool:
        return self.size.width >= 150 and self.size.height >= 34

    @property
    def _views(self) -> list[str]:
        curves = self.traced[0].curves
        if not curves.classes:
            return [LEARNING, *curves.lines]
        return [CURVES, LEARNING] if self._roomy else [*curves.lines, CLASSES, LEARNING]

    @property
    def _metric(self) -> str:
        run = self.session.run_of(self.session.recipe)
        return run.metric if run else ""

    @work(exclusive=True)
    async def trace(self, label: int | None) -> None:
        try:
            curves = await self.bridge.call(TraceCurves(self.session.experiment, label))
        except LabError as error:
            self.say(str(error), failed=True)
            return
        run, baseline = self.session.run_of(self.session.recipe), self.session.baseline
        traced = [Traced(f"run {run.number}" if run else "this run", curves)]
        self.cursor, self.label = curves.own_cut, curves.label
        if not self.traced:  # the baseline may have to be fitted again
            self.traced = traced
            self._draw()
        if baseline and len(self.recipes) > 1:
            with contextlib.suppress(LabError):  # a baseline that no longer runs is left out
                theirs = await self.bridge.call(TraceCurves(self.session.experiment_of(baseline.recipe), curves.label))
                if theirs.classes == curves.classes:
                    apart = " (unpaired)" if run and run.split != baseline.split else ""
                    traced.append(Traced(f"run {baseline.number}{apart}", theirs))
        self.traced, self.all_traced = traced, True
        self._draw()

    @work(group="learning")
    async def learn(self) -> None:
        def show(progress: Progress) -> None:
            self.learned[at], self.activity = progress.partial, f"Fitting {progress.done}/{progress.total}…"
            self._draw()

        try:
            for at in range(len(self.traced)):
                request = TraceLearning(self.session.experiment_of(self.recipes[at]), self._metric)
                self.learned[at] = await self.bridge.call(request, show)
            self.activity = ""
        except LabError as error:
            self.activity = str(error)
        self._draw()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        classes = len(self.traced[0].curves.classes) if self.traced and self.view != LEARNING else 0
        cuts = classes == 2 and self.view != CLASSES
        return {"threshold": cuts, "choose": cuts, "label": classes > 2}.get(action, True)

    def action_threshold(self, step: int) -> None:
        self.cursor = max(0, min(len(self.traced[0].curves.cuts) - 1, self.cursor + step))
        self._draw()

    def action_label(self, step: int) -> None:
        self.label += step
        self.trace(self.label)

    def action_choose(self) -> None:
        self.session.edit(self.session.recipe.with_({"threshold": self.traced[0].curves.cuts[self.cursor].threshold}))
        self.dismiss()

    def action_view(self, step: int) -> None:
        if self.traced:
            self.view = self._views[(self._views.index(self.view) + step) % len(self._views)]
            self._draw()
            self.refresh_bindings()

    def _draw(self) -> None:
        self.query_one("#body").display = bool(self.traced)
        if not self.traced:
            return
        if self.view not in self._views:
            self.view = self._views[0]
            self.refresh_bindings()
        run, baseline = self.traced[0], self.traced[1] if len(self.traced) > 1 else None
        cut = run.curves.cuts[self.cursor] if run.curves.cuts else None
        if self.view == LEARNING:
            drawn, hint = (
                [self._draw_learning()],
                self.activity or "If the line still improves, more rows would help. ○ is on the training rows.",
            )
        else:
            kinds = [kind for kind in run.curves.lines if self.view in (kind, CURVES)]
            drawn, hint = [charts.overlaid(kind, run, baseline, cut) for kind in kinds], self._draw_classes(baseline)
        for at, plot in enumerate(self.plots):
            plot.display = at < len(drawn)
            if plot.display:
                charts.show_chart(plot, drawn[at])
        self.matrix.display = self.figures.display = bool(cut) and self.view not in (LEARNING, CLASSES)
        self.table.display = self.view in (CURVES, CLASSES, LEARNING)
        self.query_one("#plots").display = bool(drawn)
        self.query_one("#side").display = self.matrix.display or self.table.display
        self.query_one("#body").set_classes(self.view.lower() if self.table.display else "")
        self.query_one("#remark", Static).update(Text("\n").join([charts.tabs(self._views, self.view), plain(hint)]))

    def _draw_learning(self) -> Chart:
        if self.all_traced and not self.learning:
            self.learning = True
            self.learn()
        self.table.border_title = "Mean of the folds"
        self.table.show_cursor = False
        self.table.show(*learning_rows(self.learned[0]))
        return charts.learning(self._metric or "score", [own.name for own in self.traced], *self.learned)

    def _draw_classes(self, baseline: Traced | None) -> str:
        """Returns what to say of them."""
        curves = self.traced[0].curves
        if not curves.classes:
            return "A line that rises sooner is better. The worst 2% of rows are not drawn."
        cut, name = curves.cuts[self.cursor], plain(curves.classes[curves.label], most=24).plain
        rest = curves.classes[1 - curves.label] if len(curves.classes) == 2 else "rest"
        self.matrix.border_title = "True ↓ predicted →"
        self.matrix.show(Confusion([rest, name], cut.confusion))
        self.figures.border_title = "All folds" if cut.threshold is None else f"Threshold {cut.threshold:g}"
        self.figures.update(cut_figures(cut, curves.cuts[curves.own_cut]))
        self.table.border_title = "Each class against the rest, as the run calls them"
        self.table.show(*class_rows(curves, baseline))
        self.table.show_cursor = len(curves.classes) > 2
        self.table.move_cursor(row=curves.label)
        if self.view == CLASSES:
            return f"Δ f1 is the change from {baseline.name}." if baseline else ""
        if cut.threshold is None:
            return f"Class {name} against the rest. ◆ is where the run's own calls lie."
        return f"◆ {name} from {cut.threshold:g}. Picking by eye flatters; threshold=tune does not."
