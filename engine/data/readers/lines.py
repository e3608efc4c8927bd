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
from engine.data.readers.streams import not_in_encoding
from engine.errors import InputError, counted
from engine.limits import MOST_LINE_BYTES

_COMMENT = re.compile(r"#(\s|$)|```$")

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
                    if any(map(_has_line_breaks, batch.columns)) or _has_blank_row(batch):
                        break
                    done += len(batch)
                    yield Chunk(batch.to_pandas())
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
        """The rows after the first `done`, each of which was one line."""
        text = io.TextIOWrapper(self._stream(), "utf-8", newline="")
        reader, width = split_lines(itertools.islice(text, done, None), self.separator, strict=True), len(self.names)
        line = first = self.lines_above + done + 1
        try:
            for row in reader:
                if not any(map(str.strip, row)) and not (self.keep_empty and len(row) == width):
                    self.skipped["blank row"] += 1
                elif len(row) == width:
                    yield row
                elif _COMMENT.match(row[0]):
                    self.skipped["comment line"] += 1
                elif self.fewest_cells <= len(row) < width:
                    self.skipped[SHORT_ROW] += 1
                    yield row + [""] * (width - len(row))
                else:
                    cut = len(row) < width and not text.read(1)
                    advice = "It may be cut short." if cut else "Mend that line, or set read.separator or read.header."
                    raise InputError(
                        f"Line {line:,} has {counted(len(row), 'cell')}, but the table has {width:,}. {advice}"
                    )
                line = first + reader.line_num
        except csv.Error:
            raise InputError(
                f"Line {line:,} opens a quote that is not properly closed. The file may be cut short."
            ) from None
        except UnicodeError:
            raise not_in_encoding() from None


def _has_line_breaks(column: pa.Array) -> bool:
    data = column.buffers()[2]
    text = b"" if data is None else data.to_pybytes()
    return b"\n" in text or b"\r" in text


def _has_blank_row(batch: pa.RecordBatch) -> bool:
    for column in range(batch.num_columns):
        batch = batch.filter(pc.equal(pc.utf8_trim_whitespace(batch[column]), ""))
        if not len(batch):
            return False
    return True
