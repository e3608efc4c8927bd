"""Delimited text: finds its separator, and which of its bytes are the table."""

import csv
import itertools
import math
import os
from collections.abc import Collection
from typing import IO, Any

from engine.data.readers.layout import FOOTER_ROWS, HEAD_ROWS, Row, filled, find_layout, footer_counts, footer_length
from engine.data.readers.lines import Lines, split_lines
from engine.data.readers.rows import Rows
from engine.data.readers.streams import head_of, size_of
from engine.errors import InputError
from engine.limits import MOST_LINE_BYTES, require_columns
from engine.recipe import Recipe
from engine.steps.cells import number_under, to_numbers

_SEPARATORS = ",;\t|"
_DIALECT_CHARACTERS = 30_000


def read_delimited(file: IO[bytes], recipe: Recipe, expected: Collection[str]) -> Rows:
    header = recipe["read.header"]
    lines = _first_lines(file, HEAD_ROWS + (header if isinstance(header, int) else 0))
    separator = recipe["read.separator"] if recipe["read.separator"] != "auto" else _separator(lines, expected)
    head, ends = _records(lines, separator)
    if lines[0].strip().lower() == f"sep={separator}".strip():  # a spreadsheet's note to itself
        head[0] = []
    require_columns(max(map(len, head)))
    layout = find_layout(head, sum(end < header for end in ends) if isinstance(header, int) else header, expected)
    lines_above, body, width = [0, *ends][layout.first], head[layout.first :], len(layout.names)
    start = sum(len(line.encode(errors="surrogateescape")) for line in lines[:lines_above])
    tail = _last_lines(file, start)
    # An odd quote closes a cell of several lines, whose last line could pass for a note.
    simple = list(itertools.takewhile(lambda line: line.count(b'"') % 2 == 0, reversed(tail)))[::-1]
    last = [_records(_decoded(line), separator)[0][0] for line in simple]
    kept = len(last) - footer_length(last, body)
    if [len(row) for row in last[kept:]] == [width] and not filled(last[-1]):
        kept += 1  # it may be a row of gaps
    end = size_of(file) - sum(map(len, simple[kept:]))
    skipped = layout.skipped + footer_counts(last[kept:])
    table = Lines(
        file, start, end, lines_above, separator, layout.names, _fewest_cells(body, width), bool(expected), skipped
    )
    # Arrow takes no spaces before a quote or between columns, and overlooks a quote left open at the end.
    regular = separator != " " and simple == tail and not any(f'{separator} "' in line for line in lines)
    read: dict[str, Any] = {"format": "csv", "separator": separator}
    read["header"] = "none" if layout.header is None else [0, *ends][layout.header] + 1
    return Rows(table.chunks(regular), read, end - start, skipped=skipped)


def _decoded(data: bytes) -> list[str]:
    return [line.decode(errors="surrogateescape") for line in data.splitlines(keepends=True)]


def _first_lines(file: IO[bytes], count: int) -> list[str]:
    for size in (2**17, 2 * MOST_LINE_BYTES):
        lines = _decoded(head_of(file, size))[: count + 1]
        if size >= size_of(file):
            return lines
        if len(lines) > count:
            break
    if len(lines) < 3:
        raise InputError(f"A line is longer than the lab's limit of {MOST_LINE_BYTES // 2**20} MiB.")
    return lines[:-1]


def _separator(lines: list[str], expected: Collection[str]) -> str:
    first, *rest = [line.strip() for line in lines if line.strip()] or [""]
    if "," not in first and rest and not any(math.isnan(number_under(line, ",")) for line in rest):
        return ";" if any("," in line for line in rest) else ","  # one column, perhaps with decimal commas
    if first.strip('"') in expected:  # one column, whose text may hold anything
        return ","
    within = sum(size <= _DIALECT_CHARACTERS for size in itertools.accumulate(map(len, lines)))
    sample = "".join(lines[:within]) if within > 2 else "\n".join(line[:3000] for line in lines[:10])
    # Words are parted by spaces too, so a space counts only among numbers, and where nothing else could.
    spaced = not set(sample) & set(_SEPARATORS) and len({len(line.split()) for line in [first, *rest]}) == 1
    if spaced and rest and " " in first and not all(map(math.isnan, to_numbers(rest[-1].split()))):
        return " "
    if not set(sample) & set(_SEPARATORS) - {","}:
        return ","
    from clevercsv import Detector  # its import takes longer than reading most tables

    dialect = Detector().detect(sample.replace("\0", ""), delimiters=list(_SEPARATORS))
    return (dialect and dialect.delimiter) or ","


def _records(lines: list[str], separator: str) -> tuple[list[Row], list[int]]:
    """The rows, and the line on which each ends."""
    reader = split_lines(lines, separator)
    try:
        rows, ends = zip(*((row, reader.line_num) for row in reader), strict=True)
    except csv.Error as error:
        raise InputError(f"Line {reader.line_num:,} cannot be read: {error}.") from None
    return list(rows), list(ends)


def _last_lines(file: IO[bytes], start: int) -> list[bytes]:
    tail_start = max(start, size_of(file) - 2**16)
    lines = os.pread(file.fileno(), 2**16, tail_start).splitlines(keepends=True)
    return lines[tail_start > start :][-FOOTER_ROWS:]


def _fewest_cells(body: list[Row], width: int) -> int:
    """A row may stop before the last columns only where these are empty in nearly every row."""
    rows = [row for row in body if filled(row)]
    if not any(len(row) == width for row in rows) and len(rows) < FOOTER_ROWS:
        return width
    while width > 1 and sum(bool(filled(row[width - 1 : width])) for row in rows) <= len(rows) / 10:
        width -= 1
    return width
