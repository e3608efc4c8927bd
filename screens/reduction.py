"""What the reducer did, and what it bought."""

import contextlib
from dataclasses import asdict, replace

from textual import work
from textual.app import ComposeResult
from textual.containers import Horizontal

from engine.errors import LabError
from engine.printable import figure
from engine.protocol import Report, Run
from engine.protocol.exploring import Overview, ProfileColumns, Subject
from engine.protocol.runs import Reduction
from screens.closer_look import CloserLook
from screens.text import plain
from screens.theme import MARKERS
from screens.widgets.grid import TextGrid
from screens.widgets.plot import SECOND, Chart, Plot, Series
from screens.wording import bought


class ReductionScreen(CloserLook):
    TOPIC = "Reducer"

    def body(self) -> ComposeResult:
        yield Horizontal(
            Plot(id="curve", classes="pane"), Plot(id="projection", classes="pane"), TextGrid(classes="pane")
        )

    @work
    async def on_mount(self) -> None:
        for pane in self.query(".pane"):
            pane.display = False
        self.say("Waiting for the run…")
        request = Run(self.session.experiment, recorded=False)
        try:
            report: Report = await self.bridge.call(request)
        except LabError as error:
            self.say(str(error), failed=True)
            return
        if not report.reduction:
            self.say("This recipe has no reducer. Choose one on the Lab screen, and come back.")
            return
        self._draw(report, report.reduction)
        with contextlib.suppress(LabError):
            if not (report.reduction.elimination or report.reduction.projection):
                self._list_kept(await self.bridge.call(ProfileColumns(Subject(request.experiment, for_model=True))))
            without = await self.bridge.call(
                Run(self.session.experiment_of(report.recipe.with_({"reducer": "none"})), recorded=False)
            )
            report = await self.bridge.call(request)
            self._draw(report, report.reduction, f"{report.metric} {figure(without.score)} → {figure(report.score)}")

    def _list_kept(self, overview: Overview) -> None:
        grid = self.query_one(TextGrid)
        grid.border_title = f"What it keeps when fitted on {overview.rows:,} rows; a fold may keep others"
        grid.show(["column"], [[own.name] for own in overview.columns[1:]])
        grid.display = True
        grid.focus()

    def _draw(
        self, report: Report, reduction: Reduction | None, scores: str = "running without it, to compare…"
    ) -> None:
        assert reduction
        columns, memory, time = bought(asdict(reduction))
        self.say(f"{scores};  {columns};  {memory}", f"{time} (first fold)")
        charts = {
            "#curve": _variance(reduction) or _elimination(reduction, report),
            "#projection": _projection(reduction, report),
        }
        for name, chart in charts.items():
            self.query_one(name).display = chart is not None
            if chart:
                plot = self.query_one(name, Plot)
                plot.show_titled(replace(chart, legend=""))
                plot.border_subtitle = plain(chart.legend)
        if reduction.elimination:
            self._list_removed(reduction)

    def _list_removed(self, reduction: Reduction) -> None:
        grid = self.query_one(TextGrid)
        grid.display, grid.border_title = True, "Order of removal"
        last = [name for name in reduction.kept if not any(name in names for _, _, names in reduction.elimination)]
        rows = [
            [f"{left}{' ◆' * (left == len(reduction.kept))}", figure(loss), ", ".join(names) or "(none)"]
            for left, loss, names in reduction.elimination
        ]
        grid.show(["left", "loss", "just removed"], [*rows, ["", "", f"last: {', '.join(last)}"]])
        grid.focus()


def _variance(reduction: Reduction) -> Chart | None:
    points = list(enumerate(reduction.variance, 1))
    return (
        Chart(
            "Variance explained, by components",
            [Series(points, joined=True), Series(points[-1:], "◆", SECOND)],
            counts_to=len(points),
        )
        if points
        else None
    )


def _elimination(reduction: Reduction, report: Report) -> Chart | None:
    points = [(left, loss) for left, loss, _ in reduction.elimination]
    series = [
        Series(points, joined=True),
        Series([point for point in points if point[0] == len(reduction.kept)], "◆", SECOND),
    ]
    return (
        Chart(f"{'RMSE' if report.facts.regression else 'Log loss'} by columns left", series, "◆ kept", points[0][0])
        if points
        else None
    )


def _projection(reduction: Reduction, report: Report) -> Chart | None:
    if not reduction.projection:
        return None
    ranked = sorted(target for _, _, target in reduction.projection)
    names = report.classes or ["low", "high"]
    group_of = int if report.classes else lambda target: int(target > ranked[len(ranked) // 2])
    groups = list(zip(names, MARKERS, strict=False))
    series = [
        Series([(x, y) for x, y, target in reduction.projection if group_of(target) == at], *mark)
        for at, (_, mark) in enumerate(groups)
    ]
    title = "Components 1 → and 2 ↑" if reduction.columns[1] > 1 else "The component → and the target ↑"
    return Chart(
        title,
        series,
        " ".join(f"{mark}{plain(name, most=max(3, 32 // len(groups) - 2))}" for name, (mark, _) in groups),
    )
