"""A table's columns, with the kind of each and the reason for it."""

from rich.text import Text
from textual.widgets import DataTable

from engine.protocol import ColumnSummary, TableSummary
from screens.keys import UP_AND_DOWN
from screens.text import plain
from screens.wording import how_read

_MOST_LISTED = 2000
_LEAST_NOTE_WIDTH = 10


def about(table: TableSummary) -> Text:
    sample = f" (a sample of {table.sampled_from:,})" if table.sampled_from else ""
    lines = [f"{table.rows:,} rows{sample} × {table.width:,} columns; read as {how_read(table.read)}"]
    return Text("\n").join(map(plain, lines + [f"! {finding.message}" for finding in table.warnings[:3]]))


class ColumnList(DataTable[Text]):
    BINDINGS = [*UP_AND_DOWN]

    def __init__(self, preview: bool = False) -> None:
        super().__init__(cursor_type="none" if preview else "row")
        self.preview = preview
        self.can_focus = not preview
        self.listed: list[ColumnSummary] = []

    @property
    def chosen(self) -> ColumnSummary | None:
        return self.listed[self.cursor_row] if self.listed else None

    def show(self, columns: list[ColumnSummary]) -> None:
        # The target is most often first or last, and `/` finds the others.
        half = _MOST_LISTED // 2
        self.listed = columns if len(columns) <= _MOST_LISTED else columns[:half] + columns[-half:]
        header = ["column", "kind"] if self.preview else ["column", "kind", "missing", "distinct", "as target"]
        rows = list(map(self._cells, self.listed))
        if (room := self._room_beside([list(map(Text, header)), *rows])) >= _LEAST_NOTE_WIDTH:
            header.append("examples" if self.preview else "why")
            for row, column in zip(rows, self.listed, strict=True):
                row.append(plain(", ".join(column.examples) if self.preview else column.reason, most=room))
        self.clear(columns=True)
        self.add_columns(*header)
        self.add_rows(rows)

    def _cells(self, column: ColumnSummary) -> list[Text]:
        cells = [plain(column.name, most=max(6, self.size.width // 3 or 24)), Text(column.kind)]
        if self.preview:
            return cells
        counts = (Text(f"{count:,}", justify="right") for count in (column.missing, column.distinct))
        return [*cells, *counts, Text(column.task or "–")]

    def _room_beside(self, rows: list[list[Text]]) -> int:
        """For the text of one more column, even when there is a scrollbar."""
        padding = 2 * self.cell_padding
        taken = sum(max(cell.cell_len for cell in cells) + padding for cells in zip(*rows, strict=True))
        return self.size.width - taken - padding - self.styles.scrollbar_size_vertical

    def on_resize(self) -> None:
        row = self.cursor_row
        self.show(self.listed)
        self.move_cursor(row=row)
