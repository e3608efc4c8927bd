"""The confusion matrix, as a shaded table."""

from rich.cells import cell_len
from rich.style import Style
from rich.text import Text
from textual.binding import Binding
from textual.widgets import DataTable

from engine.printable import printable
from engine.protocol import Report
from screens.keys import UP_AND_DOWN
from screens.text import plain

MOST_CLASSES = 40

# From the 256-colour palette, since blends do not survive SSH; blue and orange, which most eyes tell apart.
_RIGHT, _WRONG = (236, 17, 18, 24, 25, 26), (236, 238, 94, 130, 166, 202)


class Matrix(DataTable[Text]):
    BINDINGS = [
        *UP_AND_DOWN,
        Binding("h", "cursor_left", "left", show=False),
        Binding("l", "cursor_right", "right", show=False),
    ]

    def __init__(self, id: str) -> None:
        super().__init__(id=id, cell_padding=0, fixed_columns=1, show_cursor=False)
        self.report: Report | None = None
        self.shares = False

    def show(self, report: Report | None) -> None:
        self.report = report
        place = self.cursor_coordinate
        self.clear(columns=True)
        if report and report.classes and self.size.width:
            self._fill(report)
            self.move_cursor(row=place.row, column=max(1, place.column), scroll=self.has_focus)

    def on_resize(self) -> None:
        self.show(self.report)

    def on_focus(self) -> None:
        self.show_cursor = True

    def on_blur(self) -> None:
        self.show_cursor = False

    def _fill(self, report: Report) -> None:
        totals = list(map(sum, report.confusion))
        shown = sorted(sorted(range(len(totals)), key=lambda at: -totals[at])[:MOST_CLASSES])
        labels = [printable(report.classes[at]) for at in shown]
        cells = [[self._words(report.confusion[row][column], totals[row]) for column in shown] for row in shown]
        longest, needed = max(map(cell_len, labels)), max(len(cell) for row in cells for cell in row) + 1
        room = self.size.width - 1
        first = max(4, min(longest + 1, 20, room - needed * len(shown)), min(longest + 1, 8))
        width = max(needed, min(24, (room - first) // len(shown)))
        height = max(1, min(5, (self.size.height - 1) // len(shown)))
        self.add_column("", width=first)
        for label in labels:
            self.add_column(_centered(plain(label, most=width - 1), width), width=width)
        for label, row, words in zip(labels, shown, cells, strict=True):
            shaded = [
                _block(
                    Text(text),
                    width,
                    height,
                    _shade(report.confusion[row][column] / (totals[row] or 1), row == column),
                )
                for column, text in zip(shown, words, strict=True)
            ]
            self.add_row(Text("\n" * ((height - 1) // 2)) + plain(label, "bold", first - 1), *shaded, height=height)

    def _words(self, count: int, total: int) -> str:
        if not self.shares:
            return f"{count:,}" if count else "·"
        return f"{count / total:.0%}" if count else "·"


def _shade(share: float, right: bool) -> Style:
    if not share:
        return Style(dim=True)
    ramp = _RIGHT if right else _WRONG
    return Style(
        bgcolor=f"color({ramp[min(int(share**0.7 * len(ramp)), len(ramp) - 1)]})", color="color(231)", bold=right
    )


def _centered(text: Text, width: int) -> Text:
    text.align("center", width)
    return text


def _block(text: Text, width: int, height: int, style: Style) -> Text:
    lines = [_centered(text if line == (height - 1) // 2 else Text(), width).plain for line in range(height)]
    # Trailing spaces would be stripped, and their shade with them.
    return Text("\n".join(lines).replace(" ", "\u00a0"), style=style, no_wrap=True)
