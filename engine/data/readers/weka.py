"""ARFF, Weka's format."""

import io
import itertools
import re
from collections.abc import Iterator
from typing import IO, Any

import arff
import pandas as pd

from engine.data.readers.rows import CHUNK_CELLS, Chunk, Rows, tidy
from engine.data.readers.streams import size_of
from engine.errors import InputError

_DATE_TYPE = re.compile(r"""^(\s*@attribute\s+(?:'[^']*'|"[^"]*"|\S+)\s+)date\b.*""", re.IGNORECASE)


def read_arff(file: IO[bytes]) -> Rows:
    return Rows(_chunks(file), {"format": "arff"}, size_of(file))


def _chunks(file: IO[bytes]) -> Iterator[Chunk]:
    line_number = 0

    def lines() -> Iterator[str]:
        nonlocal line_number
        for line in io.TextIOWrapper(file, "utf-8"):
            line_number += 1
            yield _DATE_TYPE.sub(r"\1string", line)  # the library knows no dates, and we find them in text

    try:
        document: dict[str, Any] = arff.load(lines(), return_type=arff.DENSE_GEN)
        names = [name for name, _ in document["attributes"]]
        nominal = {name: "category" for name, kind in document["attributes"] if isinstance(kind, list)}
        while some := list(itertools.islice(document["data"], max(1, CHUNK_CELLS // 4 // max(1, len(names))))):
            yield tidy(pd.DataFrame(some, columns=names).astype(nominal))
    except InputError:
        raise
    except (arff.ArffException, ValueError, IndexError, OverflowError) as error:
        fault = re.sub(r"(?<!^)(?=[A-Z])", " ", type(error).__name__).lower()
        raise InputError(f"Line {line_number:,} is not valid ARFF ({fault}).") from None
