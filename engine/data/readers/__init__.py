"""Opens a source as chunks of raw rows. The format is told from the content, so names and pipes need no hint."""

import contextlib
import re
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import IO

import pandas as pd

from engine.data.readers.rows import Rows, frame_rows
from engine.data.readers.streams import as_utf8, head_of, unpacked
from engine.errors import InputError, file_error
from engine.limits import MOST_UNPACKED_BYTES, memory_available, require_memory
from engine.recipe import Recipe
from engine.source import Source

# A table in memory, with the copies that folds make of it, against the size of its file.
_GROWTH = 7

_JSON = re.compile(r'(?:(?://|```).*\n)?\s*(\{\s*["}]|\[\s*[\[{\]])')
_ARFF = re.compile(r"(?:[ \t]*(?:%.*)?\r?\n)*\s*@relation\s", re.IGNORECASE)


@contextlib.contextmanager
def open_rows(source: Source, recipe: Recipe, whole: bool = False, expected: Collection[str] = ()) -> Iterator[Rows]:
    """`whole` says that all rows will be held at once. `expected` are the names of a model's columns."""
    try:
        with contextlib.ExitStack() as files:
            if source.scheme == "file":
                most = min(MOST_UNPACKED_BYTES, memory_available() // _GROWTH) if whole else MOST_UNPACKED_BYTES
                rows = _file_rows(files, unpacked(files, Path(source.location), most), recipe, expected)
            else:
                rows = frame_rows(_frame(source), {"format": source.scheme})
            if whole:
                require_memory(rows.size * _GROWTH, "It")
            yield rows
    except OSError as error:
        if isinstance(error, BrokenPipeError):
            raise
        raise file_error("read", source.name, error) from None
    except InputError as error:
        raise InputError(f"{source.name}: {error}") from None


# Each reader is imported when its format is met: together they would add a second to every start.
def _frame(source: Source) -> pd.DataFrame:
    if source.scheme == "frame":
        return pd.DataFrame(pd.read_pickle(source.location))
    if source.scheme == "openml":
        from engine.data.readers.openml import fetch

        return fetch(source.location)
    from engine.data.samples import sample_frame

    return sample_frame(source.location)


def _file_rows(files: contextlib.ExitStack, file: IO[bytes], recipe: Recipe, expected: Collection[str]) -> Rows:
    start = head_of(file, 8)
    if start.startswith((b"PAR1", b"ARROW1")):
        from engine.data.readers.columnar import read_columnar

        return read_columnar(file, parquet=start.startswith(b"PAR1"))
    if start.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        from engine.data.readers.excel import read_workbook

        return read_workbook(file, recipe, expected)
    file, encoding = as_utf8(files, file, recipe["read.encoding"])
    rows = _text_rows(file, recipe, expected)
    rows.read["encoding"] = encoding
    return rows


def _text_rows(file: IO[bytes], recipe: Recipe, expected: Collection[str]) -> Rows:
    from engine.data.readers.sparse import read_sparse, sparse_format

    head = head_of(file, 2**18).decode(errors="ignore")
    if not head.strip():
        raise InputError("The file is empty.")
    if recipe["read.separator"] == "auto":
        if _JSON.match(head):
            from engine.data.readers.records import read_json

            return read_json(file)
        if _ARFF.match(head):
            from engine.data.readers.weka import read_arff

            return read_arff(file)
        if format := sparse_format(head):
            return read_sparse(file, format)
    from engine.data.readers.delimited import read_delimited

    return read_delimited(file, recipe, expected)
