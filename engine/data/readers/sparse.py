"""svmlight (`+1 3:0.5 7:1`), and a label followed by the numbers of the features present (`1<tab>3 7`)."""

import io
import itertools
import re
from collections.abc import Iterator
from typing import IO

import pandas as pd

from engine.data.readers.rows import Chunk, Rows
from engine.data.readers.streams import size_of
from engine.errors import InputError
from engine.limits import MOST_SPARSE_COLUMNS, require_columns

LABEL = "label"

_SVMLIGHT = re.compile(r"[-+]?[\d.]+( qid:\d+)?([ \t]+\d+:[-+\d.eE]*)*[ \t]*(#.*)?")
_INDICES = re.compile(r"([-+]?\d+\t)?[\d ]*")
_CHUNK_BYTES = 2**22


def sparse_format(head: str) -> str | None:
    lines = [line for line in head.splitlines() if line.strip() and not line.startswith("#")][:10]
    if lines and all(map(_SVMLIGHT.fullmatch, lines)) and any(":" in line for line in lines):
        return "svmlight"
    if lines and all(map(_INDICES.fullmatch, lines)):
        indices = [[int(index[:18]) for index in line.rpartition("\t")[2].split()] for line in lines]
        rising = [all(earlier < later for earlier, later in itertools.pairwise(row)) for row in indices]
        if sum(rising) > 0.8 * len(lines) and max(map(len, indices)) > 1:
            return "indices" if any("\t" in line for line in lines) else "unlabelled indices"
    return None


def read_sparse(file: IO[bytes], format: str) -> Rows:
    rows = Rows(iter(()), {"format": format}, 3 * size_of(file))
    rows.chunks = _chunks(file, rows)
    return rows


def _chunks(file: IO[bytes], rows: Rows) -> Iterator[Chunk]:
    format, above = rows.read["format"], 0
    while lines := file.readlines(_CHUNK_BYTES):
        if format != "unlabelled indices":  # there, a blank line is a row without features
            rows.skipped["blank row"] += sum(not line.strip() for line in lines)
        try:
            yield _chunk(lines, format)
        except InputError:
            raise
        except (ValueError, OverflowError):
            for number, line in enumerate(lines, above + 1):
                _refuse_if_broken(line, number, format)
            raise InputError(f"It is not valid {format}.") from None
        above += len(lines)


def _refuse_if_broken(line: bytes, number: int, format: str) -> None:
    try:
        _chunk([line], format)
    except (ValueError, OverflowError) as error:
        raise InputError(f"Line {number:,} is not valid {format} ({str(error)[:80]}).") from None


def _chunk(lines: list[bytes], format: str) -> Chunk:
    from sklearn.datasets import load_svmlight_file

    if format != "svmlight":
        lines = [_as_svmlight((b"0 " if format == "unlabelled indices" else b"") + line) for line in lines]
    matrix, labels = load_svmlight_file(io.BytesIO(b"".join(lines)), zero_based=True)
    require_columns(matrix.shape[1] - 1, MOST_SPARSE_COLUMNS)
    frame = pd.DataFrame({LABEL: labels}).convert_dtypes()
    return Chunk(frame[[]] if format == "unlabelled indices" else frame, matrix)


def _as_svmlight(line: bytes) -> bytes:
    label, *indices = line.split() or [b""]
    return b" ".join([label, *(b"%d:1" % index for index in sorted(set(map(int, indices))))]) + b"\n"
