"""Scores by the number of members or trees. The cursor picks a size, and the matrix follows with no refit."""

from textual import work
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Horizontal

from engine.catalog.ensembles import SIZE
from engine.errors import LabError
from engine.printable import figure
from engine.protocol import Progress, Report, Run
from engine.recipe import Recipe
from screens.closer_look import CloserLook
from screens.dialogs import SettingsDialog
from screens.widgets.matrix import Confusion, Matrix
from screens.widgets.plot import FAINT, SECOND, Chart, Plot, Series


class SizesScreen(CloserLook):
    TOPIC = "Ensemble size"
    AUTO_FOCUS = ""
    BINDINGS = [
        Binding("left,h", "move(-1)", "smaller", show=False, priority=True),
        Binding("right,l", "move(1)", "size", key_display="←→", tooltip="larger", priority=True),
        Binding("enter", "choose", "use this", key_display="enter", priority=True),
        Binding("r", "rule", "rule", tooltip="pick the size by a rule"),
        Binding("p", "plot", "plot", tooltip="the next metric"),
    ]

    report: Report | None = None
    cursor: int | None = None
    first_plot = 0

    def body(self) -> ComposeResult:
        yield Horizontal(*(Plot(classes="pane") for _ in range(3)))
        yield Matrix().add_class("pane")

    @work
    async def on_mount(self) -> None:
        self.say("Fitting, to keep the answers at every size…")
        try:
            self.report = await self.bridge.call(
                Run(self.session.experiment, recorded=False, by_size=True), self._show_partial
            )
        except LabError as error:
            self.say(str(error), failed=True)
        self._draw()

    def on_resize(self) -> None:
        self._draw()

    def _show_partial(self, progress: Progress) -> None:
        self.report = progress.partial or self.report
        self._draw()

    def action_move(self, step: int) -> None:
        if self.report and self.cursor is not None:
            self.cursor = max(0, min(len(self.report.sizes) - 1, self.cursor + step))
            self._draw()

    def action_plot(self) -> None:
        self.first_plot += 1
        self._draw()

    def action_choose(self) -> None:
        if self.report and self.cursor is not None:
            self._adopt(self.session.recipe.with_({"size": self.report.sizes[self.cursor].size}))

    def action_rule(self) -> None:
        self.app.push_screen(SettingsDialog("Size", [SIZE], self.session.recipe), self._adopt)

    def _adopt(self, recipe: Recipe | None) -> None:
        if recipe is not None:
            self.session.edit(recipe)
            self.dismiss()

    def _draw(self) -> None:
        report, matrix = self.report, self.query_one(Matrix)
        matrix.display = bool(report and report.sizes and report.classes)
        self.query_one(Horizontal).display = bool(report and report.sizes)
        if not report or not report.sizes:
            if report:
                self.say("There is only one size.")
            return
        sizes = [own.size for own in report.sizes]
        if self.cursor is None:
            self.cursor = sizes.index(report.recipe["size"]) if report.recipe["size"] in sizes else len(sizes) - 1
        here = report.sizes[self.cursor]
        figures = "  ".join(f"{name} {figure(value)}" for name, value in here.validation.items())
        self.say(
            f"Size {here.size}: {figures}  (fold {report.folds_done}/{len(report.fold_scores)})",
            "A size picked by eye flatters a little; a rule (r) learns from other folds.",
        )
        names = list(here.validation)
        for at, plot in enumerate(self.query(Plot)):
            plot.display = at < min(len(names), max(1, self.size.width // 46))
            plot.show_titled(self._chart(report, names[(at + self.first_plot) % len(names)]))
        matrix.border_title = f"True ↓ predicted → · size {here.size}"
        matrix.show(Confusion(report.classes, here.confusion))

    def _chart(self, report: Report, name: str) -> Chart:
        here = report.sizes[self.cursor or 0]
        series = [
            Series([(own.size, own.training[name]) for own in report.sizes], "·", FAINT),
            Series([(own.size, own.validation[name]) for own in report.sizes], joined=True),
            Series([(here.size, here.validation[name])], "◆", SECOND),
        ]
        return Chart(name, series, "⠒ validation  · training")
