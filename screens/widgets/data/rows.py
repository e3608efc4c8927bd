"""The rows themselves. Only those near the cursor are fetched."""

from rich.text import Text

from engine.protocol import Request
from engine.protocol.exploring import ListRows, Page, Profile
from screens.text import plain
from screens.widgets.data.drawing import CURSOR, GAP, cell, line, widest
from screens.widgets.data.view import SIDEWAYS, Exploration, View, moved, pointer

# Pages reach this far, or further, to each side of the cursor.
_ROWS, _COLUMNS = 100, 40


class RowsView(View):
    TITLE = "Rows"
    BINDINGS = [*SIDEWAYS]
    answer: Page

    def __init__(self, exploration: Exploration) -> None:
        super().__init__(exploration)
        self.row = self.leftmost = 0

    @property
    def columns(self) -> list[Profile]:
        return [column for column in self.exploration.listed if column.role != "made"]

    def request(self) -> Request:
        self.row = moved(self.row, 0, self.exploration.overview.rows)
        row, column = self.row // _ROWS * _ROWS, self.cursor // _COLUMNS * _COLUMNS
        names = tuple(near.name for near in self.columns[max(0, column - _COLUMNS) : column + 2 * _COLUMNS])
        return ListRows(self.exploration.subject, names, range(max(0, row - _ROWS), row + 2 * _ROWS))

    def move(self, down: int, right: int) -> None:
        self.row = moved(self.row, down, self.exploration.overview.rows)
        self.choose(right)

    def frame(self) -> None:
        column = self.column
        self.details.border_title = plain(column.name) if column else None
        self.details.border_subtitle = f"column {self.cursor + 1:,} of {len(self.columns):,}" if column else None

    def draw_main(self, width: int, height: int) -> list[Text]:
        page, columns, cursor = self.answer, self.columns, self.cursor
        if not columns:
            return [Text("The file has no column with that in its name.", "dim")]
        digits = max(3, len(f"{page.numbers[-1]:,}"))
        widths = self._widths(width - digits - 1)
        headings = (
            cell(columns[at].name, room, "right" if columns[at].values == "number" else "left", "bold")
            for at, room in widths.items()
        )
        lines = [line(cell("row", digits + 1, "right", "dim"), *(Text(" ") + heading for heading in headings))]
        for row in self.window.around(self.row, self.exploration.overview.rows, height - 1):
            number = f"{page.numbers[row - page.rows.start]:,}" if row in page.rows else ""
            cells = (self._cell(columns[at], row, room, (row, at) == (self.row, cursor)) for at, room in widths.items())
            lines.append(line(pointer(row == self.row) + cell(number, digits, "right", "dim"), *cells))
        return lines

    def draw_details(self, width: int, height: int) -> list[Text]:
        value = self._value(column, self.row) if (column := self.column) else ""
        return [Text("a gap", GAP)] if value is None else list(plain(value).wrap(self.app.console, width))

    def _value(self, column: Profile, row: int) -> str | None:
        page = self.answer
        return page.cells[column.name][row - page.rows.start] if row in page.rows and column.name in page.cells else ""

    def _cell(self, column: Profile, row: int, width: int, chosen: bool) -> Text:
        value = self._value(column, row)
        style = CURSOR if chosen else GAP if value is None else ""
        words = cell("∅" if value is None else value, width, "right" if column.values == "number" else "left", style)
        return Text("›" if chosen else " ") + words

    def _widths(self, room: int) -> dict[int, int]:
        """Of the columns on view, which hold the cursor's."""
        columns, cursor = self.columns, self.cursor
        near = range(max(0, cursor - _COLUMNS), min(len(columns), cursor + _COLUMNS))
        needs = {}
        for at in near:
            longest = max((value or "" for value in self.answer.cells.get(columns[at].name, ())), key=len, default="")
            needs[at] = widest(
                (columns[at].name, longest),
                3,
                max(20, room // min(3, len(columns)) - 2, (room - 16) * (len(columns) < 3)),
            )
        self.leftmost = max(near.start, min(self.leftmost, cursor))
        while self.leftmost < cursor and sum(needs[at] + 2 for at in range(self.leftmost, cursor + 1)) > room:
            self.leftmost += 1
        widths: dict[int, int] = {}
        for at in range(self.leftmost, near.stop):
            if needs[at] + 2 > room and widths and (columns[at].values == "number" or room < 10):
                break
            widths[at] = max(1, min(needs[at], room - 2))
            room -= widths[at] + 2
        return widths
