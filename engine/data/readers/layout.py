"""Where the table lies among a file's or a sheet's rows: below titles, above footers, with or without a header."""

import itertools
import math
import re
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any

from engine.data.readers.rows import column_names
from engine.errors import InputError
from engine.steps.cells import is_gap, looks_like_date, to_level, to_numbers

Row = Sequence[Any]

FOOTER_ROWS = 20

_TOTAL = re.compile(r"(grand |sub)?totals?\b.{0,20}|sum|summe|gesamt|average|mean", re.IGNORECASE)
_NOTE = re.compile(r"[#*©(]|(sources?|notes?|generated|exported|created|printed|copyright|end of)\b.", re.IGNORECASE)


@dataclass(frozen=True)
class Layout:
    names: list[str]
    header: int | None  # the header's row
    first: int  # the first row of data
    above: int  # how many rows that are not blank stand above the table


def filled(row: Row) -> list[Any]:
    return [cell for cell in row if str(cell).strip()]


def find_layout(rows: Sequence[Row], header: Any, expected: Collection[str]) -> Layout:
    """`rows` are the first few. `header` is a setting's word, or the position of a row."""
    used = [at for at, row in enumerate(rows) if filled(row)]
    if not used:
        raise InputError("The file is empty.")
    start = header if isinstance(header, int) else _named_row(rows, expected) if header != "none" else None
    named = start is not None
    start = _start(rows, used) if start is None else start
    if start not in used:
        raise InputError("The line that read.header names is blank, or past the end.")
    body = [rows[at] for at in used if at > start]
    if header == "auto" and not named:
        # A model that was trained without a header expects none, however few the rows.
        named = not (expected and all(re.fullmatch(r"c\d+", name) for name in expected)) and _is_header(
            rows[start], body
        )
    above = sum(at < start for at in used)
    if not named and header != "first":
        return Layout(column_names(f"c{at + 1}" for at in range(len(rows[start]))), None, start, above)
    cells = [int(cell) if isinstance(cell, float) and cell.is_integer() else cell for cell in rows[start]]
    if len(body) > 1 and all(len(row) == len(cells) + 1 for row in body[:FOOTER_ROWS]):
        # Each row ends with a separator, or begins with its name, as R writes them.
        cells = [*cells, ""] if not any(filled(row[-1:]) for row in body[:FOOTER_ROWS]) else ["", *cells]
    return Layout(column_names(cells), start, start + 1, above)


def footer_length(last: Sequence[Row], body: Sequence[Row]) -> int:
    """How many of the last rows are blank, notes or totals. `body` shows what ordinary rows look like."""
    body = [row for row in body if filled(row)]
    if not body:
        return 0
    usual = sorted(len(filled(row)) for row in body)[len(body) // 2]
    firsts = [row[0] for row in body]
    first_holds_values = _mostly_values(firsts)
    count = 0
    for at in reversed(range(len(last))):
        row, cells = last[at], filled(last[at])
        text = str(cells[0]).strip() if cells and not _is_value(cells[0]) and not is_gap(cells[0]) else ""
        thin = len(cells) <= usual / 2 or len(row) < len(body[0])
        set_apart = usual > 1 and any(
            not filled(last[gap]) and all(len(filled(below)) <= usual * 0.6 for below in last[gap:])
            for gap in range(at)
        )
        total = _TOTAL.fullmatch(text) and sum(str(first).strip() == text for first in firsts) <= 1 and usual > 1
        total = (
            total
            and all(map(_is_value, cells[1:]))
            and (first_holds_values or len(cells) < usual or text.lower() == "total")
        )
        lone = (
            len(cells) == 1
            and usual > 1
            and " " in text
            and (first_holds_values or len(row) == 1)
            and row[0] == cells[0]
        )
        if cells and not (set_apart or total or lone or (thin and usual > 1 and _NOTE.match(text))):
            break
        count += 1
    return count


def _named_row(rows: Sequence[Row], expected: Collection[str]) -> int | None:
    """The row that holds most of the names that a model expects."""
    names = set(expected)
    return next(
        (at for at, row in enumerate(rows) if len(names & {str(cell).strip() for cell in row}) > len(names) / 2), None
    )


def _start(rows: Sequence[Row], used: list[int]) -> int:
    """The first row that is about as full as those below it. Titles are short, or padded with empty cells."""
    width = Counter(len(rows[at]) for at in reversed(used)).most_common(1)[0][0]
    usual = sorted(len(filled(rows[at])) for at in used)[len(used) // 2]
    for at, following in zip(used, [*used[1:], None], strict=True):
        row, count = rows[at], len(filled(rows[at]))
        comment = str(row[0]).startswith("#") and len(row) != width
        # Data whose first rows have many gaps is no title.
        data = len(row) == width and _mostly_values(filled(row)) and count > 1
        saved_index = len(row) == width == 2 and not filled(row[:1])
        set_apart = following != at + 1 and count < usual
        if not comment and (data or saved_index or (count > usual / 2 and not set_apart)):
            return at
    return used[0]


def _is_header(row: Row, body: Sequence[Row]) -> bool:
    columns = list(zip(*(other for other in body if len(other) == len(row)), strict=True))
    if not columns:
        return not any(map(_is_value, row))
    above_values = [cell for cell, column in zip(row, columns, strict=True) if _mostly_values(column)]
    if any(not _is_value(cell) and not is_gap(cell) for cell in above_values):
        return True
    # Years, or the 0, 1, 2 that pandas writes.
    numbers = to_numbers([cell for cell in above_values if not is_gap(cell)])
    if (
        len(numbers) >= 3
        and {later - earlier for earlier, later in itertools.pairwise(numbers)} == {1}
        and (numbers[0] == 0 or numbers[0] > 1800)
    ):
        return True
    levels = [{to_level(cell) for cell in column} for column in columns]
    recurs = [
        to_level(cell) in seen
        for cell, column, seen in zip(row, columns, levels, strict=True)
        if len(seen) <= len(column) / 2 and not _mostly_values(column) and not is_gap(cell)
    ]
    if len(numbers):
        return len(recurs) > 1 and not any(recurs)
    return not recurs or sum(recurs) <= len(recurs) / 2


def _is_value(cell: Any) -> bool:
    """A number, a date or a truth value: what a name or a note is not."""
    if not isinstance(cell, str):
        return True
    is_date = cell.strip()[:1].isdigit() and looks_like_date(cell)
    return not math.isnan(to_numbers([cell])[0]) or is_date or to_level(cell) in ("True", "False")


def _mostly_values(cells: Sequence[Any]) -> bool:
    known = [cell for cell in cells[:30] if not is_gap(cell)]
    return bool(known) and sum(map(_is_value, known)) >= 0.8 * len(known)
