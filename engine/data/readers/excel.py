"""Workbooks: xlsx, xls, xlsb and ods."""

import contextlib
import functools
import re
import zipfile
from collections.abc import Collection
from typing import IO, Any

import pandas as pd
from python_calamine import CalamineError, CalamineWorkbook

from engine.data.readers.layout import FOOTER_ROWS, HEAD_ROWS, filled, find_layout, footer_counts, footer_length
from engine.data.readers.rows import Chunk, Rows
from engine.errors import InputError, listing, unknown
from engine.limits import memory_available, require_memory
from engine.recipe import Recipe

_DIMENSION = re.compile(rb'<dimension ref="\w+:([A-Z]{1,3})(\d{1,7})"')
_FILLED_CELL = re.compile(rb'<c r="([A-Z]{1,3})(\d{1,7})"[^>/]*><[vif]')
_CELL_BYTES = 64


def read_workbook(file: IO[bytes], recipe: Recipe, expected: Collection[str]) -> Rows:
    require_memory(_largest_grid(file), "A sheet", "Delete stray cells far from the table, or save it as CSV.")
    file.seek(0)
    try:
        workbook = CalamineWorkbook.from_filelike(file)
        sheet = _sheet(workbook, recipe["read.sheet"])
        grid = sheet.to_python(skip_empty_area=False)
    except CalamineError as error:
        raise InputError(f"The workbook is damaged, locked or cut short ({error}).") from None
    header = recipe["read.header"]
    header = header - 1 if isinstance(header, int) else header
    layout = find_layout(grid[: HEAD_ROWS + (header if isinstance(header, int) else 0)], header, expected)
    body = grid[layout.first :]
    end = len(body) - footer_length(body[-FOOTER_ROWS:], body[:HEAD_ROWS])
    rows = [list(map(_whole, row)) for row in body[:end] if filled(row)]
    skipped = layout.skipped + footer_counts(body[end:])
    skipped["blank row"] += end - len(rows)
    frame = pd.DataFrame(rows, columns=layout.names, dtype=object)
    read = {"format": "excel", "sheet": sheet.name, "header": "none" if layout.header is None else layout.header + 1}
    return Rows(iter([Chunk(frame)]), read, 8 * frame.size, skipped=skipped)


def _largest_grid(file: IO[bytes]) -> int:
    """A sheet is held as a full grid, so one stray cell in a far corner can take all memory."""
    sizes = [0]
    with contextlib.suppress(Exception), zipfile.ZipFile(file) as archive:  # the reader names any damage
        for name in filter(re.compile(r"xl/worksheets/[^/]*\.xml").fullmatch, archive.namelist()):
            with archive.open(name) as sheet:
                claimed = _grid_bytes(_DIMENSION.findall(sheet.read(4096)))
            if claimed > memory_available():  # the claim includes cells that are only coloured
                sizes.append(_grid_bytes(_FILLED_CELL.findall(archive.read(name))))
    return max(sizes)


def _grid_bytes(places: list[tuple[bytes, bytes]]) -> int:
    columns = (functools.reduce(lambda at, letter: 26 * at + letter - 64, letters, 0) for letters, _ in places)
    return _CELL_BYTES * max(columns, default=0) * max((int(row) for _, row in places), default=0)


def _sheet(workbook: CalamineWorkbook, chosen: str) -> Any:
    names = workbook.sheet_names
    if not names:
        raise InputError("The workbook has no sheets.")
    sheet_named = functools.partial(workbook.get_sheet_by_name, load_merged_cells=False)
    if chosen in names:
        return sheet_named(chosen)
    if chosen.isdecimal() and 0 < int(chosen) <= len(names):
        return sheet_named(names[int(chosen) - 1])
    if chosen != "auto":
        raise unknown("sheet", chosen, names)
    sheets = list(map(sheet_named, names))
    largest = max(sheets, key=lambda sheet: sheet.height * sheet.width)
    # A cover or a page of notes is no rival to the table.
    if sum(5 * sheet.height * sheet.width > largest.height * largest.width for sheet in sheets) > 1:
        raise InputError(f"It has several sheets: {listing(map(repr, names), 12)}. Choose one with read.sheet=NAME.")
    return largest


def _whole(cell: Any) -> Any:
    """Spreadsheets keep every number as a float."""
    return int(cell) if isinstance(cell, float) and cell.is_integer() and abs(cell) < 1e15 else cell
