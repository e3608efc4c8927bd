"""A table's columns, with the kind of each and the reason for it."""

from rich.text import Text
from textual.widgets import DataTable

from engine.protocol import ColumnSummary, TableSummary
from screens.keys import UP_AND_DOWN
from screens.text import plain
from screens.wording import how_read

_MOST_LISTED = 2000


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
        self.clear(columns=True)
        name_width = min(
            max((plain(column.name).cell_len for column in self.listed), default=6), self.size.width // 3 or 24
        )
        rest = max(10, self.size.width - max(6, name_width) - (16 if self.preview else 47))
        self.add_columns(
            *(
                ("column", "kind", "examples")
                if self.preview
                else ("column", "kind", "missing", "distinct", "as target", "why")
            )
        )
        for column in self.listed:
            name, kind = plain(column.name, most=max(6, name_width)), Text(column.kind)
            if self.preview:
                self.add_row(name, kind, plain(", ".join(column.examples), most=rest))
            else:
                counts = (Text(f"{count:,}", justify="right") for count in (column.missing, column.distinct))
                self.add_row(name, kind, *counts, Text(column.task or "–"), plain(column.reason, most=rest))

    def on_resize(self) -> None:
        row = self.cursor_row
        self.show(self.listed)
        self.move_cursor(row=row)
