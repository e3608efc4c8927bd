"""A small table of users' text."""

from collections.abc import Iterable, Sequence

from rich.text import Text
from textual.binding import Binding
from textual.widgets import DataTable

from screens.keys import UP_AND_DOWN
from screens.text import plain

_WIDEST = 40


class TextGrid(DataTable[Text]):
    BINDINGS = [
        *UP_AND_DOWN,
        Binding("h", "cursor_left", "left", show=False),
        Binding("l", "cursor_right", "right", show=False),
    ]

    def __init__(self, classes: str = "") -> None:
        super().__init__(classes=classes, cursor_type="row", fixed_columns=1)

    def show(self, header: Iterable[str], rows: Iterable[Sequence[Text | str | None]]) -> None:
        """None is a gap. The cursor stays where it was."""
        place = self.cursor_coordinate
        self.clear(columns=True)
        self.add_columns(*(plain(name, most=_WIDEST) for name in header))
        self.add_rows(
            [
                cell if isinstance(cell, Text) else Text("·", "dim") if cell is None else plain(cell, most=_WIDEST)
                for cell in row
            ]
            for row in rows
        )
        self.move_cursor(row=place.row, column=place.column)
