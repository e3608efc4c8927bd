"""The confusion matrix, as a shaded table."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from rich.cells import cell_len
from rich.text import Text
from textual.binding import Binding
from textual.widgets import DataTable

from engine.printable import printable
from engine.protocol.runs import Counts
from screens.keys import UP_AND_DOWN
from screens.text import plain
from screens.theme import UNSHADED, Shade, shade

MOST_CLASSES = 40
VIEWS = ("counts", "row shares", "change")


@dataclass(frozen=True)
class Confusion:
    classes: Sequence[Any]
    counts: Counts
    change: Counts | None = None  # against the baseline

    def pairs(self, most: int) -> list[tuple[int, int]]:
        """The cells that hold most mistakes."""
        cells = [
            (true, called)
            for true, row in enumerate(self.counts)
            for called, count in enumerate(row)
            if count and true != called
        ]
        return sorted(cells, key=lambda cell: -self.counts[cell[0]][cell[1]])[:most]


class Matrix(DataTable[Text]):
    BINDINGS = [
        *UP_AND_DOWN,
        Binding("h", "cursor_left", "left", show=False),
        Binding("l", "cursor_right", "right", show=False),
        Binding("enter", "select_cursor", "this cell's rows", key_display="enter"),
    ]

    def __init__(self, id: str = "matrix") -> None:
        super().__init__(id=id, cell_padding=0, fixed_columns=1, show_cursor=False)
        self.confusion: Confusion | None = None
        self.view = VIEWS[0]
        self._shown: list[int] = []
        self._drawn: object = None

    @property
    def cell(self) -> tuple[int, int]:
        """The true and the predicted class under the cursor."""
        return self._shown[self.cursor_row], self._shown[max(0, self.cursor_column - 1)]

    def show(self, confusion: Confusion | None) -> None:
        self.confusion = confusion
        if self._drawn == (drawn := (confusion, self.view, self.size)):
            return
        self._drawn, place = drawn, self.cursor_coordinate
        self.clear(columns=True)
        if confusion and confusion.classes and self.size.width:
            self._fill(confusion)
            self.move_cursor(row=place.row, column=max(1, place.column), scroll=self.has_focus)

    def on_resize(self) -> None:
        self.show(self.confusion)

    def on_focus(self) -> None:
        self.show_cursor = True

    def on_blur(self) -> None:
        self.show_cursor = False

    def _fill(self, confusion: Confusion) -> None:
        totals = list(map(sum, confusion.counts))
        shown = self._shown = sorted(sorted(range(len(totals)), key=lambda at: -totals[at])[:MOST_CLASSES])
        labels, room = [printable(confusion.classes[at]) for at in shown], self.size.width - 1
        longest = max(map(cell_len, labels))
        for with_change in (True, False):  # the change stands beside each count where there is room
            cells = [[self._words(confusion, row, column, with_change) for column in shown] for row in shown]
            needed = max(len(cell) for row in cells for cell in row) + 1
            if needed * len(shown) + min(longest + 1, 8) <= room:
                break
        if needed * len(shown) + min(longest + 1, 8) > room:  # the shades part the cells too
            needed = max(2, needed - 1)
        first = max(min(longest + 1, 20, room - needed * len(shown)), min(longest + 1, 8))
        width = max(needed, min(36, (room - first) // len(shown)))
        height = max(1, min(9, (self.size.height - 1) // len(shown)))
        self.add_column("", width=first)
        for label in labels:
            self.add_column(_centered(plain(label, most=width - 1), width), width=width)
        for label, row, words in zip(labels, shown, cells, strict=True):
            shares = {column: confusion.counts[row][column] / (totals[row] or 1) for column in shown}
            shades = (shade(self.app, own**0.7, warm=row != at) if own else UNSHADED for at, own in shares.items())
            shaded = [_block(text, width, height, own) for text, own in zip(words, shades, strict=True)]
            self.add_row(Text("\n" * ((height - 1) // 2)) + plain(label, "bold", first - 1), *shaded, height=height)

    def _words(self, confusion: Confusion, row: int, column: int, with_change: bool) -> str:
        count, change = confusion.counts[row][column], confusion.change[row][column] if confusion.change else 0
        if self.view == "change":
            return f"{change:+,}" if change else "·"
        if self.view == "row shares":
            return f"{count / sum(confusion.counts[row]):.0%}" if count else "·"
        return (f"{count:,}" if count else "·") + (f" ({change:+,})" if change and with_change else "")


def _centered(text: Text, width: int) -> Text:
    text.align("center", width)
    return text


def _block(words: str, width: int, height: int, own: Shade) -> Text:
    lines = (own.around(words if line == (height - 1) // 2 else "", width) for line in range(height))
    # Trailing spaces would be stripped, and their shade with them.
    return Text("\n".join(lines).replace(" ", "\u00a0"), style=own.style, no_wrap=True)
