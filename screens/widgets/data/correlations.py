"""Correlations as a shaded table, with the strongest pairs listed."""

import math
from typing import Any

from rich.style import Style
from rich.text import Text
from textual.app import App
from textual.binding import Binding

from engine.protocol import Request
from engine.protocol.exploring import Correlate, Correlations, Profile
from screens.text import plain
from screens.theme import UNSHADED, shade
from screens.widgets.data.drawing import CURSOR, cell, line, widest
from screens.widgets.data.view import SIDEWAYS, Exploration, View, Window, moved, pointer

_PAIR_WIDTH = 37


class CorrelationsView(View):
    TITLE = "Correlations"
    BINDINGS = [*SIDEWAYS, Binding("enter", "pair", "plot these two", show=False)]
    answer: Correlations

    def __init__(self, exploration: Exploration) -> None:
        super().__init__(exploration)
        self.sideways, self.row, self.other = Window(), 0, 0

    @property
    def cursor(self) -> int:
        """A target of several classes has several rows, so the chosen name alone does not say which."""
        names, chosen = self.answer.names, self.exploration.chosen
        row = min(self.row, len(names) - 1)
        return row if names[row] == chosen or chosen not in names else names.index(chosen)

    @property
    def column(self) -> Profile | None:
        name = self.answer.names[self.cursor] if self.answer else None
        return next((column for column in self.exploration.overview.columns if column.name == name), None)

    @property
    def scope(self) -> str:
        if self.answer and self.answer.rows < self.exploration.overview.rows:
            return f"{self.exploration.stage} · a sample of {self.answer.rows:,} rows"
        return super().scope

    def request(self) -> Request:
        return Correlate(self.exploration.subject, tuple(column.name for column in self.columns))

    def move(self, down: int, right: int) -> None:
        if self.answer:
            names = self.answer.names
            self.row, self.other = moved(self.cursor, down, len(names)), moved(self.other, right, len(names))
            self.exploration.chosen = names[self.row]

    async def action_pair(self) -> None:
        if self.answer:
            self.move(0, 0)
            self.exploration.across = self.answer.names[self.other]
            await self.run_action("screen.view('Pair')")

    def frame(self) -> None:
        count = len(self.answer.names) if self.answer else 0
        self.fit_main(count * self._tall(count) + 2, max(5, self.size.height // 4))
        self.other = moved(self.other, 0, count)
        self.details.border_title = "Strongest pairs"
        cut = self.answer and count < self.answer.of_columns
        among = "the columns nearest the target" if cut else "numbers, dates and two-level columns"
        self.details.border_subtitle = f"Pearson's r, among {among}"

    def draw_main(self, width: int, height: int) -> list[Text]:
        labels, values, cursor = self.answer.labels, self.answer.values, self.cursor
        if len(labels) < 2:
            return [Text("No column here is a number. m shows the numbers that the model receives.", "dim")]
        digits, names, tall = len(str(len(labels))), widest(labels, 4, width // 4), self._tall(len(labels))
        room = width - digits - names - 3
        each = max(6, min(18, room // len(labels)))
        shown = self.sideways.around(self.other, len(labels), room // each)
        headings = (
            cell(labels[at] if each > 8 else at + 1, each - 1, "center", CURSOR if at == self.other else "bold")
            for at in shown
        )
        lines = [line(cell("", digits + names + 2), *headings)]
        for row in self.window.around(cursor, len(labels), (height - 2) // tall):
            name = cell(labels[row], names, style=CURSOR * (row == cursor))
            start = line(pointer(row == cursor) + cell(row + 1, digits, "right", "dim"), name, Text())
            cells = [
                _shaded(self.app, values[row][at], each, row == at, (row, at) == (cursor, self.other)) for at in shown
            ]
            shaded, padding = (own for own, _ in cells), Text.assemble(" " * start.cell_len, *(own for _, own in cells))
            lines += [*[padding] * (tall > 2), Text.assemble(start, *shaded), *[padding] * (tall > 1)]
        value = values[cursor][self.other]
        words = "none, since one does not vary" if math.isnan(value) else f"{value:+.3f}"
        return [
            *lines,
            plain(f" {labels[cursor]} and {labels[self.other]}: {words}") + Text("  enter plots them", "dim"),
        ]

    def draw_details(self, width: int, height: int) -> list[Text]:
        labels, values, strongest = self.answer.labels, self.answer.values, self.answer.strongest
        pairs = [f"{values[one][other]:+.2f} {labels[one]} · {labels[other]}" for one, other in strongest]
        abreast = max(1, min(width // _PAIR_WIDTH, (width + 1) // (widest(pairs, 1, width) + 2)))
        pairs = pairs[: abreast * height]
        down = math.ceil(len(pairs) / abreast)
        return [line(*(cell(pair, (width + 1) // abreast - 1) for pair in pairs[at::down])) for at in range(down)]

    def _tall(self, count: int) -> int:
        return max(1, min(3, (self.size.height * 3 // 4 - 4) // max(1, count)))


def _shaded(app: App[Any], value: float, width: int, diagonal: bool, chosen: bool) -> tuple[Text, Text]:
    """The cell's line with its figure, and a line without."""
    figure = f"{value:+.0f}" if round(abs(value), 2) == 1 else f"{value:+.2f}".replace("0.", ".")
    words = "·" if diagonal else "n/a" if math.isnan(value) else figure
    own = UNSHADED if diagonal or math.isnan(value) else shade(app, abs(value), warm=value < 0)
    marked = Text(own.around(f"[{words}]" if chosen else words, width), own.style + Style(bold=chosen))
    return marked, Text(own.around("", width), own.style)
