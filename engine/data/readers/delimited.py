"""Delimited text. Arrow reads the cells as strings; `layout` says which bytes are the table."""

import csv
import io
import itertools
import os
import re
from collections import Counter
from collections.abc import Collection, Iterator
from typing import IO, Any

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
from clevercsv import Detector

from engine.data.readers.layout import FOOTER_ROWS, Row, filled, find_layout, footer_length
from engine.data.readers.rows import Chunk, Rows
from engine.data.readers.streams import head_of, not_in_encoding, size_of
from engine.errors import InputError, counted
from engine.limits import MOST_LINE_BYTES, require_columns
from engine.recipe import Recipe

_HEAD_LINES = 120
_DIALECT_CHARACTERS = 30_000

csv.field_size_limit(MOST_LINE_BYTES)


def read_delimited(file: IO[bytes], recipe: Recipe, expected: Collection[str]) -> Rows:
    header = recipe["read.header"]
    lines = _first_lines(file, _HEAD_LINES + (header if isinstance(header, int) else 0))
    separator = recipe["read.separator"] if recipe["read.separator"] != "auto" else _separator(lines)
    head, ends = _records(lines, separator)
    if lines[0].strip().lower() == f"sep={separator}".strip():  # a spreadsheet's note to itself
        head[0] = []
    require_columns(max(map(len, head)))
    layout = find_layout(head, sum(end < header for end in ends) if isinstance(header, int) else header, expected)
    first_line = [0, *ends][layout.first]
    start = sum(len(line.encode(errors="surrogateescape")) for line in lines[:first_line])
    end, footer = _end_of_table(file, start, separator, head[layout.first :])
    skipped = Counter({"title line": layout.above, "footer line": sum(bool(filled(row)) for row in footer)})
    skipped["blank row"] = len(footer) - skipped["footer line"]
    table = _Table(file, start, end, first_line, separator, layout.names, skipped)
    header_line = "none" if layout.header is None else [0, *ends][layout.header] + 1
    return Rows(
        table.chunks(), {"format": "csv", "separator": separator, "header": header_line}, end - start, skipped=skipped
    )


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


def _separator(lines: list[str]) -> str:
    within = sum(size <= _DIALECT_CHARACTERS for size in itertools.accumulate(map(len, lines)))
    sample = "".join(lines[:within]) if within > 2 else "\n".join(line[:3000] for line in lines[:10])
    dialect = Detector().detect(sample, delimiters=[",", ";", "\t", "|"])
    if dialect is None:
        raise InputError("The separator between its cells is unclear. Name it, as in read.separator=tab.")
    return dialect.delimiter or ","


def _records(lines: list[str], separator: str) -> tuple[list[Row], list[int]]:
    """The rows, and the line on which each ends."""
    reader = csv.reader(lines, delimiter=separator)
    try:
        rows, ends = zip(*((row, reader.line_num) for row in reader), strict=True)
    except csv.Error as error:
        raise InputError(f"Line {reader.line_num:,} cannot be read: {error}.") from None
    return list(rows), list(ends)


def _end_of_table(file: IO[bytes], start: int, separator: str, body: list[Row]) -> tuple[int, list[Row]]:
    size = size_of(file)
    tail_start = max(start, size - 2**16)
    lines = os.pread(file.fileno(), size - tail_start, tail_start).splitlines(keepends=True)[tail_start > start :]
    # An odd quote closes a cell of several lines, whose last line could pass for a note.
    last = list(itertools.takewhile(lambda line: line.count(b'"') % 2 == 0, reversed(lines[-FOOTER_ROWS:])))[::-1]
    if not last:
        return size, []
    rows = [_records(_decoded(line), separator)[0][0] for line in last]
    kept = len(rows) - footer_length(rows, body)
    return size - sum(map(len, last[kept:])), rows[kept:]


class _Table:
    """The bytes from `start` to `end`, in which every row must have one cell for each name."""

    def __init__(
        self,
        file: IO[bytes],
        start: int,
        end: int,
        lines_above: int,
        separator: str,
        names: list[str],
        skipped: Counter[str],
    ) -> None:
        self.file, self.start, self.end, self.lines_above = file, start, end, lines_above
        self.separator, self.names, self.skipped = separator, names, skipped

    def chunks(self) -> Iterator[Chunk]:
        if self.start == self.end:
            yield Chunk(pd.DataFrame(columns=self.names, dtype="str"))
            return
        checked = False
        try:
            for batch in self._batches():
                # A stray quote swallows the lines after it, and Arrow does not mind.
                if not checked and any(map(_has_line_breaks, batch.columns)):
                    self._refuse_broken_line()
                    checked = True
                yield Chunk(self._without_blanks(batch).to_pandas())
        except pa.ArrowInvalid as error:
            if "UTF8" in str(error):
                raise not_in_encoding() from None
            self._refuse_broken_line()
            raise InputError(f"It cannot be read as delimited text ({str(error)[:100]}).") from None

    def _stream(self) -> Any:
        # Arrow reads ahead on a thread of its own, which must not need Python.
        return pa.OSFile(f"/dev/fd/{self.file.fileno()}").get_stream(self.start, self.end - self.start)

    def _batches(self) -> Iterator[pa.RecordBatch]:
        return pyarrow.csv.open_csv(
            self._stream(),
            pyarrow.csv.ReadOptions(column_names=self.names, block_size=MOST_LINE_BYTES, use_threads=False),
            pyarrow.csv.ParseOptions(
                delimiter=self.separator,
                newlines_in_values=True,
                ignore_empty_lines=False,
                invalid_row_handler=self._odd_row,
            ),
            pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(self.names, pa.large_string())),
        )

    def _odd_row(self, row: Any) -> str:
        if what := self._harmless(row.text):
            self.skipped[what] += 1
        return "skip" if what else "error"

    def _harmless(self, line: str) -> str:
        """What a line with the wrong number of cells is, if it is no row."""
        if not line.strip(f'{self.separator}" \t\r\n\x1a'):
            return "blank row"
        return "comment line" if re.match(r"#(\s|$)", line) else ""

    def _without_blanks(self, batch: pa.RecordBatch) -> pa.RecordBatch:
        blank = None
        for column in batch.columns:
            empty = pc.equal(pc.utf8_trim_whitespace(column), "")
            blank = empty if blank is None else pc.and_(blank, empty)
            if not pc.any(blank).as_py():
                return batch
        self.skipped["blank row"] += pc.sum(blank).as_py()
        return batch.filter(pc.invert(blank))

    def _refuse_broken_line(self) -> None:
        """A slower reading that knows line numbers."""
        text = io.TextIOWrapper(self._stream(), "utf-8", errors="replace", newline="")
        reader = csv.reader(text, delimiter=self.separator, strict=True)
        line = self.lines_above + 1
        try:
            for row in reader:
                if len(row) != len(self.names) and not self._harmless(self.separator.join(row)):
                    cut = len(row) < len(self.names) and not text.read(1)
                    raise InputError(
                        f"Line {line:,} has {counted(len(row), 'cell')}, but the table has {len(self.names):,}. "
                        + (
                            "The file may be cut short."
                            if cut
                            else "Mend that line, or set read.separator or read.header."
                        )
                    )
                line = self.lines_above + reader.line_num + 1
        except csv.Error:
            raise InputError(
                f"Line {line:,} opens a quote that is not properly closed. The file may be cut short."
            ) from None


def _has_line_breaks(column: pa.Array) -> bool:
    data = column.buffers()[2]
    return data is not None and any(mark in data.to_pybytes() for mark in (b"\n", b"\r"))
