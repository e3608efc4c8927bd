"""The one widget that draws with plotext."""

import importlib
import math
import sys
from collections.abc import Sequence
from dataclasses import dataclass, field

from rich.text import Span, Text
from textual.widget import Widget

from screens.text import plain
from screens.widgets.ticks import padded, round_ticks

Point = tuple[float, float]
Ticks = Sequence[tuple[float, str]]

# Numbers in the terminal's palette.
MAIN, FAINT, SECOND = 6, 8, 3
_MOST_POINTS = 2000


@dataclass(frozen=True)
class Series:
    points: Sequence[tuple[float, float | None]]
    marker: str = "braille"
    color: int = MAIN
    joined: bool = False

    @property
    def drawable(self) -> list[Point]:
        """plotext aborts the whole process on a NaN."""
        finite = [(x, y) for x, y in self.points if y is not None and abs(x) < 1e100 and abs(y) < 1e100]
        return finite[:: math.ceil(len(finite) / _MOST_POINTS) or 1]


@dataclass(frozen=True)
class Chart:
    title: str = ""
    series: list[Series] = field(default_factory=list)
    legend: str = ""
    counts_to: int = 0  # for an x axis that counts from 1
    empty: str = "Nothing to plot yet."
    x_ticks: Ticks = ()  # places and their names, instead of round numbers
    y_ticks: Ticks = ()


class Plot(Widget, can_focus=True):
    chart = Chart()
    _drawn: tuple[object, Text] = (None, Text())

    def show(self, chart: Chart) -> None:
        if chart != self.chart:
            self.chart = chart
            self.refresh()

    def show_titled(self, chart: Chart) -> None:
        """For a plot that has a border."""
        if chart != self.chart:
            self.border_title = plain(" · ".join(filter(None, (chart.title, chart.legend))))
        self.show(chart)

    def render(self) -> Text:
        if self.chart.series and "plotext" not in sys.modules:  # the other panes need not wait for its import
            self.call_after_refresh(self._import_and_draw)
            return Text()
        if self._drawn[0] != (self.chart, self.size):
            self._drawn = ((self.chart, self.size), draw(self.chart, self.size.width, self.size.height))
        return self._drawn[1]

    def _import_and_draw(self) -> None:
        importlib.import_module("plotext")
        self.refresh()


def draw(chart: Chart, width: int, height: int) -> Text:
    drawn = [(series, points) for series in chart.series if (points := series.drawable)]
    if not drawn:
        return Text(chart.empty, style="dim")
    if width < 16 or height < 4:
        return Text("Too small to draw; z zooms.", style="dim")
    import plotext

    figure = plotext.figure
    plotext.terminal.limit(False, False)
    figure.clear()
    figure.theme("colorless")
    figure.plot_size(width, height)
    figure.axes(False, side=1)
    for series, points in drawn:
        signal = figure.signal(
            *map(list, zip(*points, strict=True)), marker=plotext.marker(series.marker, pixel=series.color)
        )
        figure.draw(signal.lines() if series.joined else signal)
    xs, ys = zip(*(point for _, points in drawn for point in points), strict=True)
    across = (0.5, chart.counts_to + 0.5) if chart.counts_to else padded(min(xs), max(xs))
    upward = padded(min(ys), max(ys))
    x_ticks = round_ticks(*across, width // (4 if chart.counts_to else 9), whole=bool(chart.counts_to))
    for axis, limits, ticks in (("x", across, x_ticks), ("y", upward, round_ticks(*upward, min(8, height - 3)))):
        figure.ruler(axis).lim(*limits)
        named = [
            tick for tick in (chart.x_ticks if axis == "x" else chart.y_ticks) if limits[0] <= tick[0] <= limits[1]
        ]
        figure.ruler(axis).ticks(*(map(list, zip(*named, strict=True)) if named else ticks))
    return _with_fewer_spans(Text.from_ansi(figure.build().string().rstrip("\n"), no_wrap=True, overflow="crop"))


def _with_fewer_spans(text: Text) -> Text:
    """A change of colour costs twenty bytes on the link, so the blanks between two dots take theirs."""
    spans: list[Span] = []
    for span in text.spans:
        if spans and spans[-1].style == span.style and not text.plain[spans[-1].end : span.start].strip(" "):
            spans[-1] = Span(spans[-1].start, span.end, span.style)
        else:
            spans.append(span)
    text.spans = spans
    return text
