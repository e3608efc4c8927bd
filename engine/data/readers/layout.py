"""Where the table lies among a file's or a sheet's rows: below titles, above footers, with or without a header."""

import itertools
import math
import re
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import date
from typing import Any

from engine.errors import InputError
from engine.limits import require_columns
from engine.steps.cells import column_names, is_gap, looks_like_date, to_level, to_numbers

Row = Sequence[Any]

HEAD_ROWS = 120
FOOTER_ROWS = 20

_TOTAL = re.compile(r"(grand |sub)?totals?:?|summe|gesamt", re.IGNORECASE)
_SUMMARY = re.compile(r"(grand |sub)?totals?\b.{0,20}|sum|average|mean", re.IGNORECASE)
_NOTE = re.compile(r"[#*©(]|(sources?|notes?|generated|exported|created|printed|copyright|end of)\b.", re.IGNORECASE)
_SURE_NOTE = re.compile(r"(sources?|notes?): ", re.IGNORECASE)


@dataclass(frozen=True)
class Layout:
    names: list[str]
    header: int | None  # the header's row
    first: int  # the first row of data
    skipped: Counter[str]  # the rows above it that are neither blank nor the header


def filled(row: Row) -> list[Any]:
    return [cell for cell in row if str(cell).strip()]


def find_layout(rows: Sequence[Row], header: Any, expected: Collection[str]) -> Layout:
    """`rows` are the first few. `header` is a setting's word, or the position of a row."""
    used = [at for at, row in enumerate(rows) if filled(row)]
    if not used:
        raise InputError("The file is empty.")
    require_columns(max(map(len, rows)))
    start, named = _start(rows, used, header, expected)
    if start not in used:
        raise InputError("The line that read.header names is blank, or past the end.")
    skipped = Counter({"title line": used.index(start)})
    if not named:
        return Layout([f"c{at + 1}" for at in range(len(rows[start]))], None, start, skipped)
    cells = [int(cell) if isinstance(cell, float) and cell.is_integer() else cell for cell in rows[start]]
    body = [rows[at] for at in used if at > start][:FOOTER_ROWS]
    if body and all(len(row) == len(cells) + 1 for row in body):
        if not any(filled(row[-1:]) for row in body):  # each row ends with a separator
            cells = [*cells, ""]
        elif len(body) > 1 and len({row[0] for row in body}) == len(body):  # or begins with its name, as R writes it
            cells = ["", *cells]
    skipped["line of units"] = units = int(header == "auto" and start + 1 in used and _is_units(body[0], body[1:]))
    return Layout(column_names(cells), start, start + 1 + units, skipped)


def footer_length(last: Sequence[Row], body: Sequence[Row]) -> int:
    """How many of the last rows are blank, notes or totals. `body` shows what ordinary rows look like."""
    body = [row for row in body if filled(row)]
    if not body:
        return 0
    usual = sorted(len(filled(row)) for row in body)[len(body) // 2]
    # Where ordinary rows can be thin, being thin says nothing.
    thinnest = min(len(filled(row)) for row in [body[0], *body[: max(len(body) // 2, len(body) - FOOTER_ROWS)]])
    thin = [len(filled(row)) <= min(0.6 * usual, thinnest - 1) for row in last]
    firsts = [row[0] for row in body]
    for at in reversed(range(len(last))):
        set_apart = any(not filled(last[gap]) and all(thin[gap:]) for gap in range(at))
        if filled(last[at]) and not set_apart and not (usual > 1 and _is_footer(last[at], thin[at], firsts)):
            return len(last) - 1 - at
    return len(last)


def footer_counts(rows: Sequence[Row]) -> Counter[str]:
    return Counter("footer line" if filled(row) else "blank row" for row in rows)


def _is_footer(row: Row, thin: bool, firsts: list[Any]) -> bool:
    """A total or a note. `firsts` are the table's first column."""
    first, *rest = filled(row)
    text = str(first).strip()
    if _is_value(first) or is_gap(first) or sum(str(cell).strip() == text for cell in firsts) > 1:
        return False
    out_of_place = first == row[0] and _mostly_values([cell for cell in firsts if cell != first])
    if rest and all(map(_is_value, rest)) and (_TOTAL.fullmatch(text) or (out_of_place and _SUMMARY.fullmatch(text))):
        return True
    if rest:
        return thin and bool(_NOTE.match(text))
    sentence = not text[0].isdigit() and (" " in text if out_of_place else len(row) == 1 and text.count(" ") > 2)
    return bool(sentence or _SURE_NOTE.match(text) or ((thin or len(row) == 1) and _NOTE.match(text)))


def _start(rows: Sequence[Row], used: list[int], header: Any, expected: Collection[str]) -> tuple[int, bool]:
    """The table's first row, and whether that is a header."""
    if isinstance(header, int):
        return header, True
    names = {name.casefold() for name in expected}
    for at in used if names and header != "none" else ():
        if len(names & {name.casefold() for name in column_names(rows[at])}) > len(names) / 2:
            return at, True
    width = Counter(len(rows[at]) for at in reversed(used)).most_common(1)[0][0]
    start = _below_titles(rows, used, width)
    # A model that was trained without a header expects none, however few the rows.
    presumed = not (names and all(re.fullmatch(r"c\d+", name) for name in names))
    body = [rows[at] for at in used if at > start]
    if header == "first" or (header == "auto" and _is_header(rows[start], body, presumed)):
        return start, True
    # With no header below it, a thin row is a title only if its first cell does not fit the column.
    titled = _mostly_values([rows[at][0] for at in used if at >= start])
    for at in used[: used.index(start)]:
        if len(rows[at]) == width and not (titled and _is_word(rows[at][0])):
            return at, False
    return start, False


def _below_titles(rows: Sequence[Row], used: list[int], width: int) -> int:
    """The first row that is about as full as those below it. Titles are short, or padded with empty cells."""
    counts = [len(filled(row)) for row in rows]
    usual = sorted(counts[at] for at in used)[len(used) // 2]
    for at in used:
        row, count = rows[at], counts[at]
        block = list(itertools.takewhile(bool, counts[at:]))
        below = next((rows[other] for other in used if other >= at + len(block)), [])
        set_apart = len(block) < 10 and max(block) < len(filled(below)) and not any(map(_is_value, filled(below)))
        comment = str(row[0]).startswith("#") and len(row) != width
        # Data whose first rows have many gaps is no title.
        data = len(row) == width and _mostly_values(filled(row)) and count > 1
        saved_index = len(row) == width == 2 and not filled(row[:1])
        full = count > usual / 2 and (count > 1 or max(counts) == 1 or len(row) == width == 1)
        if not comment and (data or saved_index or (full and not set_apart)):
            return at
    return used[0]


def _is_header(row: Row, body: Sequence[Row], presumed: bool) -> bool:
    """`presumed` is the answer where nothing speaks either way."""
    columns = _columns(body, len(row))
    if not columns:
        return presumed and not any(map(_is_value, filled(row)))
    above = [(cell, column) for cell, column in zip(row, columns, strict=True) if _mostly_values(column)]
    above_values = [cell for cell, _ in above if not is_gap(cell)]
    words = sum(_is_word(cell) or (_is_date(cell) and not any(map(_is_date, column[:30]))) for cell, column in above)
    numbers = [number for number in to_numbers(above_values) if not math.isnan(number)]
    steps = {later - earlier for earlier, later in itertools.pairwise(numbers)}
    # Names that are numbers come in order: years, wavelengths, or the 0, 1, 2 that pandas writes.
    in_order = len(numbers) > 2 and (min(steps) > 0 or max(steps) < 0)
    if words and (words >= len(numbers) or in_order):
        return True
    if not presumed:
        return False
    if len(filled(row)) > 2 and to_numbers(filled(row)).tolist() == list(range(len(filled(row)))):
        return True
    if len(steps) == 1 and steps != {0} and all(map(_is_year, numbers)):
        return sum(_is_year(to_numbers(column[:1])[0]) for column in columns) < len(numbers)
    levels = [{to_level(cell) for cell in column} for column in columns]
    recurs = [
        to_level(cell) in seen
        for cell, column, seen in zip(row, columns, levels, strict=True)
        if len(seen) <= len(column) / 2 and not _mostly_values(column) and not is_gap(cell)
    ]
    if above_values:
        return in_order and bool(recurs) and not any(recurs)
    return not recurs or sum(recurs) <= len(recurs) / 2


def _is_units(row: Row, body: Sequence[Row]) -> bool:
    """Whether a row holds nothing but words above columns of numbers, such as kg and %."""
    if len(body) < 5 or any(map(_is_value, filled(row))) or not (columns := _columns(body, len(row))):
        return False
    said = [(cell, column) for cell, column in zip(row, columns, strict=True) if not is_gap(cell)]
    return bool(said) and all(_mostly_values(column) and cell not in column for cell, column in said)


def _columns(body: Sequence[Row], width: int) -> list[Row]:
    return list(zip(*(row for row in body[:HEAD_ROWS] if len(row) == width), strict=True))


def _is_year(number: float) -> bool:
    return 1800 < number < 2200 and number == int(number)


def _is_word(cell: Any) -> bool:
    return not is_gap(cell) and not _is_value(cell)


def _is_value(cell: Any) -> bool:
    """A number, a date or a truth value: what a name or a note is not."""
    if not isinstance(cell, str):
        return True
    return not math.isnan(to_numbers([cell])[0]) or _is_date(cell) or to_level(cell) in ("True", "False")


def _is_date(cell: Any) -> bool:
    return isinstance(cell, date) or (isinstance(cell, str) and cell.strip()[:1].isdigit() and looks_like_date(cell))


def _mostly_values(cells: Sequence[Any]) -> bool:
    known = [cell for cell in cells[:30] if not is_gap(cell)]
    return bool(known) and sum(map(_is_value, known)) >= 0.8 * len(known)
