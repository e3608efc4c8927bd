"""Workbooks: xlsx, xls, xlsb and ods."""

from collections import Counter
from collections.abc import Collection
from typing import IO, Any

import pandas as pd
from python_calamine import CalamineError, CalamineWorkbook

from engine.data.readers.layout import FOOTER_ROWS, filled, find_layout, footer_length
from engine.data.readers.rows import Chunk, Rows
from engine.errors import InputError, listing, unknown
from engine.recipe import Recipe

_HEAD_ROWS = 120


def read_workbook(file: IO[bytes], recipe: Recipe, expected: Collection[str]) -> Rows:
    file.seek(0)
    try:
        workbook = CalamineWorkbook.from_filelike(file)
        sheet = _sheet(workbook, recipe["read.sheet"])
        grid = sheet.to_python(skip_empty_area=False)
    except CalamineError as error:
        raise InputError(f"The workbook is damaged, locked or cut short ({error}).") from None
    header = recipe["read.header"]
    header = header - 1 if isinstance(header, int) else header
    layout = find_layout(grid[: _HEAD_ROWS + (header if isinstance(header, int) else 0)], header, expected)
    body = grid[layout.first :]
    end = len(body) - footer_length(body[-FOOTER_ROWS:], body[:_HEAD_ROWS])
    rows = [list(map(_whole, row)) for row in body[:end] if filled(row)]
    skipped = Counter({"title line": layout.above, "footer line": sum(bool(filled(row)) for row in body[end:])})
    skipped["blank row"] = len(body) - len(rows) - skipped["footer line"]
    frame = pd.DataFrame(rows, columns=layout.names, dtype=object)
    read = {"format": "excel", "sheet": sheet.name, "header": "none" if layout.header is None else layout.header + 1}
    return Rows(iter([Chunk(frame)]), read, 8 * frame.size, skipped=skipped)


def _sheet(workbook: CalamineWorkbook, chosen: str) -> Any:
    names = workbook.sheet_names
    if chosen in names:
        return workbook.get_sheet_by_name(chosen)
    if chosen.isdecimal() and 0 < int(chosen) <= len(names):
        return workbook.get_sheet_by_index(int(chosen) - 1)
    if chosen != "auto":
        raise unknown("sheet", chosen, names)
    sheets = list(map(workbook.get_sheet_by_name, names))
    largest = max(sheets, key=lambda sheet: sheet.height * sheet.width)
    # A cover or a page of notes is no rival to the table.
    if sum(5 * sheet.height * sheet.width > largest.height * largest.width for sheet in sheets) > 1:
        raise InputError(f"It has several sheets: {listing(map(repr, names), 12)}. Choose one with read.sheet=NAME.")
    return largest


def _whole(cell: Any) -> Any:
    """Spreadsheets keep every number as a float."""
    return int(cell) if isinstance(cell, float) and cell.is_integer() and abs(cell) < 1e15 else cell
