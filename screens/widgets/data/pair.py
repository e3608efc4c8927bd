"""Any two columns against each other, by class."""

import math

from rich.text import Text
from textual.binding import Binding

from engine.protocol import Request
from engine.protocol.exploring import Axis, Pair, PlotPair
from screens.text import plain
from screens.theme import MARKERS
from screens.widgets.data.drawing import CURSOR, axis_ticks, cell, line
from screens.widgets.data.view import Exploration, View, moved
from screens.widgets.plot import Chart, Plot, Series, Ticks

# The classes are drawn by turns, or the last would cover the others.
_TURNS = 12


class PairView(View):
    TITLE = "Pair"
    BINDINGS = [
        Binding("left,h", "move(0, -1)", "another column across", show=False),
        Binding("right,l", "move(0, 1)", "another column across", show=False),
        Binding("x", "swap", "swap the axes", show=False),
        Binding("s", "logarithmic", "plain or logarithmic axes", show=False),
    ]
    answer: Pair

    def __init__(self, exploration: Exploration) -> None:
        super().__init__(exploration)
        self.main = self.plot = Plot(classes="pane main")
        self.plot.can_focus = False
        self.logarithmic = False

    @property
    def scope(self) -> str:
        if not self.answer:
            return super().scope
        shown, rows = len(self._points()), self.answer.of_rows
        return f"{self.exploration.stage} · {f'a sample of {shown:,}' if shown < rows else f'{rows:,}'} rows"

    def request(self) -> Request | None:
        exploration, column = self.exploration, self.column
        if column is None:
            return None
        everything = exploration.overview.columns
        if exploration.across not in (other.name for other in everything):
            # Numbers of many values make the most telling first plot.
            best = sorted(everything[1:], key=lambda own: (own.values != "number", own.kind == "id", -own.distinct))
            if column.role == "target" and len(best) > 1 and not exploration.wanted:
                column, exploration.chosen = best[1], best[1].name
            exploration.across = next((other.name for other in best if other is not column), column.name)
        return PlotPair(exploration.subject, exploration.across, column.name)

    def move(self, down: int, right: int) -> None:
        self.choose(down)
        if right and (names := [column.name for column in self.columns]):
            across = self.exploration.across
            self.exploration.across = names[moved(names.index(across), right, len(names)) if across in names else 0]

    def action_swap(self) -> None:
        if column := self.column:
            self.exploration.chosen, self.exploration.across = self.exploration.across, column.name
            self.redraw()

    def action_logarithmic(self) -> None:
        self.logarithmic = not self.logarithmic
        self.redraw()

    def frame(self) -> None:
        self.details.border_title, self.details.border_subtitle = "y: j k · x: h l", "s: log"
        self.plot.show(Chart(empty=self.excuse) if self.excuse else self._chart())

    def draw_details(self, width: int, height: int) -> list[Text]:
        pair, columns, cursor, across = self.answer, self.columns, self.cursor, self.exploration.across
        legend = [plain(self.exploration.subject.experiment.target, "bold")]
        legend += [
            Text(f"{marker} ", f"color({color})") + plain(group)
            for group, (marker, color) in zip(pair.groups, MARKERS, strict=False)
        ]
        axes = [self._axis_line("y", pair.upward), self._axis_line("x", pair.across)]
        rule, room = Text("─" * width, "dim"), height - len(legend) - len(axes) - 2
        names = [
            line(
                Text("y" if at == cursor else "x" if columns[at].name == across else " ", "bold"),
                cell(columns[at].name, width - 2, style=CURSOR * (at == cursor)),
            )
            for at in self.window.around(cursor, len(columns), room)
        ]
        return [*axes, rule, *legend, rule, *names]

    def _axis_line(self, letter: str, axis: Axis) -> Text:
        note = "length of " * (axis.values == "text") + "log " * self._is_logarithmic(axis)
        return Text.assemble((f"{letter} ", "bold"), (note, "dim"), plain(axis.name))

    def _points(self) -> list[tuple[float, float, int]]:
        """More points than a third of the cells would be a blot."""
        return self.answer.points[: max(300, self.size.width * self.size.height // 3)]

    def _is_logarithmic(self, axis: Axis) -> bool:
        return self.logarithmic and not axis.levels and axis.values != "date"

    def _chart(self) -> Chart:
        pair, points = self.answer, self._points()
        if not points:
            return Chart(empty="No row has both values.")
        xs, x_ticks = self._placed(pair.across, [x for x, _, _ in points], self.size.width - 34, across=True)
        ys, y_ticks = self._placed(pair.upward, [y for _, y, _ in points], 80, across=False)
        series = [
            Series([(xs[at], ys[at]) for at in range(turn, len(points), _TURNS) if points[at][2] == group], *style)
            for turn in range(_TURNS)
            for group, style in list(enumerate(MARKERS[: len(pair.groups)]))[:: 1 if turn % 2 else -1]
        ]
        return Chart(series=series, x_ticks=x_ticks, y_ticks=y_ticks)

    def _placed(self, axis: Axis, values: list[float], room: int, across: bool) -> tuple[list[float], Ticks]:
        if axis.levels:
            most = max(2, room // len(axis.levels) - 2) if across else 12
            return values, [(at, plain(level, most=most).plain) for at, level in enumerate(axis.levels)]
        if axis.values == "date":
            return values, axis_ticks("date", min(values), max(values), room)
        if not self._is_logarithmic(axis):
            return values, []
        factors = (1, -1) if max(map(abs, values)) > 1000 else (1, 3, -1, -3)
        powers = [0, *(factor * 10.0**power for power in range(16) for factor in factors)]
        ticks = [(_log(power), f"{power:,g}") for power in sorted(powers) if min(values) <= power <= max(values)]
        ends = [(_log(end), f"{end:.3g}") for end in (min(values), max(values))]
        return list(map(_log, values)), ticks if len(ticks) > 1 else ends


def _log(value: float) -> float:
    """Keeps 0 and the sign."""
    return math.copysign(math.log1p(abs(value)), value)
