"""The rows of a delimited table, as strings. Arrow reads while they are regular, and `csv` takes over from there."""

import csv
import io
import itertools
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import IO, Any

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from engine.data.readers.rows import CHUNK_CELLS, SHORT_ROW, Chunk
from engine.data.readers.streams import not_in_encoding, size_of
from engine.errors import InputError, counted
from engine.limits import MOST_LINE_BYTES

_COMMENT = re.compile(r"#(\s|$)|```$|\x1a$")

csv.field_size_limit(MOST_LINE_BYTES)


def split_lines(lines: Iterable[str], separator: str, strict: bool = False) -> Any:
    if separator == " ":  # columns that are lined up
        lines = (line.strip() + "\n" for line in lines)
    return csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)


@dataclass
class Lines:
    """The bytes from `start` to `end`, in which every row must have one cell for each name."""

    file: IO[bytes]
    start: int
    end: int
    lines_above: int
    separator: str
    names: list[str]
    fewest_cells: int  # spreadsheets leave out the empty cells that end a row
    keep_empty: bool  # whether `,,,` is a row
    skipped: Counter[str]

    def chunks(self, regular: bool) -> Iterator[Chunk]:
        done = 0
        if regular and self.start < self.end:
            try:
                for batch in self._batches():
                    # A stray quote swallows the lines after it, and Arrow does not mind.
                    if any(map(_has_line_breaks, batch.columns)) or self._repeats_header(batch):
                        break
                    rows_only = _without_blank_rows(batch)
                    if self.keep_empty and len(rows_only) < len(batch):  # Arrow cannot tell `,,,` from an empty line
                        break
                    done += len(batch)
                    self.skipped["blank row"] += len(batch) - len(rows_only)
                    yield Chunk(rows_only.to_pandas())
                else:
                    return
            except pa.ArrowInvalid:
                pass
        rows, size = self._checked_rows(done), max(1, CHUNK_CELLS // 8 // len(self.names))
        while True:
            some = list(itertools.islice(rows, size))
            yield Chunk(pd.DataFrame(some, columns=self.names, dtype="str"))
            if len(some) < size:
                return

    def _repeats_header(self, batch: pa.RecordBatch) -> bool:
        return pc.index(batch[0], self.names[0]).as_py() >= 0

    def _stream(self) -> Any:
        # Arrow reads ahead on a thread of its own, which must not need Python.
        return pa.OSFile(f"/dev/fd/{self.file.fileno()}").get_stream(self.start, self.end - self.start)

    def _batches(self) -> Iterator[pa.RecordBatch]:
        return pyarrow.csv.open_csv(
            self._stream(),
            pyarrow.csv.ReadOptions(column_names=self.names, block_size=MOST_LINE_BYTES, use_threads=False),
            pyarrow.csv.ParseOptions(delimiter=self.separator, newlines_in_values=True, ignore_empty_lines=False),
            pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(self.names, pa.large_string())),
        )

    def _checked_rows(self, done: int) -> Iterator[list[str]]:
        width = len(self.names)
        empty = 0  # rows of empty cells that no row has followed yet
        for line, row in self._numbered_rows(done):
            if not any(map(str.strip, row)):
                empty += (kept := self.keep_empty and len(row) == width)
                self.skipped["blank row"] += not kept
            elif len(row) != width and _COMMENT.match(row[0]):
                self.skipped["comment line"] += 1
            elif width > 1 and row == self.names:  # files that were joined end to end
                self.skipped["repeated header"] += 1
            elif self.fewest_cells <= len(row) <= width:
                if empty:
                    yield from itertools.repeat([""] * width, empty)
                    empty = 0
                if len(row) < width:
                    self.skipped[SHORT_ROW] += 1
                    row += [""] * (width - len(row))
                yield row
            else:
                advice = "It may be cut short." if len(row) < width else "A cell may hold the separator."
                raise InputError(
                    f"Line {line:,} has {counted(len(row), 'cell')}, but the table has {width:,}. "
                    f"{advice} Mend it, or set read.separator or read.header."
                )
        # A spreadsheet's padding comes in numbers; one such row at the very end is a row of gaps.
        if empty == 1 and self.end == size_of(self.file):
            yield [""] * width
        else:
            self.skipped["blank row"] += empty

    def _numbered_rows(self, done: int) -> Iterator[tuple[int, list[str]]]:
        """The rows after the first `done`, each of which was one line."""
        text, latest = io.TextIOWrapper(self._stream(), "utf-8", newline=""), ""
        lines = (latest := line for line in itertools.islice(text, done, None))
        reader, above = split_lines(lines, self.separator, strict=True), self.lines_above + done

        while True:
            before = reader.line_num
            try:
                row = next(reader, None)
            except UnicodeError:
                raise not_in_encoding() from None
            except csv.Error:
                # Text after a closing quote does no harm within one line.
                if reader.line_num > before + 1 or latest.count('"') % 2 or len(latest) > MOST_LINE_BYTES:
                    raise InputError(
                        f"Line {above + before + 1:,} opens a quote that is not closed, or is too long. "
                        "The file may be cut short."
                    ) from None
                row = next(split_lines([latest], self.separator))
            if row is None:
                return
            yield above + before + 1, row


def _has_line_breaks(column: pa.Array) -> bool:
    data = column.buffers()[2]
    text = b"" if data is None else data.to_pybytes()
    return b"\n" in text or b"\r" in text


def _without_blank_rows(batch: pa.RecordBatch) -> pa.RecordBatch:
    blank = pa.scalar(True)
    for column in batch.columns:
        blank = pc.and_(blank, pc.equal(pc.utf8_trim_whitespace(column), ""))
        if not pc.any(blank).as_py():
            return batch
    return batch.filter(pc.invert(blank))
