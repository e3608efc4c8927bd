"""JSON, in the shapes that pandas and web services write, and JSON Lines."""

import itertools
import json
from collections.abc import Iterable, Iterator
from typing import IO, Any

import pandas as pd

from engine.data.readers.rows import CHUNK_CELLS, Chunk, Rows, tidy
from engine.data.readers.streams import not_in_encoding, size_of
from engine.errors import InputError
from engine.limits import MOST_LINE_BYTES, require_columns, require_memory

Record = dict[str, Any]

_NO_TABLE = "The JSON holds no table: it should be a list of records, or an object of columns."


def read_json(file: IO[bytes]) -> Rows:
    if _is_json_lines(file):
        # A first pass, since a record may leave out the keys for which it has no value.
        names = _names(_lines(file))
        return Rows(_chunks(_lines(file), names), {"format": "jsonl"}, size_of(file), typed=True)
    require_memory(8 * size_of(file), "It", "Save it as JSON Lines, which can be sampled with --set sample=100000.")
    file.seek(0)
    records = [_flat(record) for record in _records(_parsed(file.read()))]
    if not (names := _names(records)):
        raise InputError("It has no rows.")
    return Rows(_chunks(iter(records), names), {"format": "json"}, size_of(file), typed=True)


def _names(records: Iterable[Record]) -> list[str]:
    names = list(dict.fromkeys(name for record in records for name in record))
    require_columns(len(names))
    return names


def _is_json_lines(file: IO[bytes]) -> bool:
    file.seek(0)
    lines = filter(None, map(bytes.strip, iter(lambda: file.readline(MOST_LINE_BYTES), b"")))
    first, second = next(lines, b""), next(lines, b"")
    return first.startswith(b"{") and first.endswith(b"}") and second.startswith(b"{")


def _parsed(text: bytes, lines_above: int = 0) -> Any:
    try:
        document = json.loads(text.decode().rstrip())
        if b"\\ud" in text.lower():  # half of an emoji, from text that was cut, is no character
            document = json.loads(json.dumps(document, ensure_ascii=False).encode(errors="replace"))
        return document
    except json.JSONDecodeError as error:
        raise InputError(
            f"Line {lines_above + error.lineno:,} is not valid JSON, or is cut short: {error.msg}."
        ) from None
    except UnicodeError:
        raise not_in_encoding() from None
    except (RecursionError, ValueError):
        raise InputError(_NO_TABLE) from None


def _lines(file: IO[bytes]) -> Iterator[Record]:
    file.seek(0)
    for above, line in enumerate(file):
        if line.strip():
            if not isinstance(record := _parsed(line, above), dict):
                raise InputError(f"Line {above + 1:,} is not a JSON object.")
            yield _flat(record)


def _records(document: Any) -> list[Record]:
    match document:
        case {"columns": list(names), "data": list(rows)} if _all(rows, list):
            if any(len(row) != len(names) for row in rows):
                raise InputError("The JSON's rows do not all have one value for each of its columns.")
            return [dict(zip(map(str, names), row, strict=True)) for row in rows]
        case list() if _all(document, dict):
            return document
        case list() if _all(document, list):
            return [{f"c{at + 1}": cell for at, cell in enumerate(row)} for row in document]
        case dict():
            return _records_in_object(document)
    raise InputError(_NO_TABLE)


def _records_in_object(document: Record) -> list[Record]:
    values = list(document.values())
    if len(wrapped := [value for value in values if value and isinstance(value, list) and _all(value, dict)]) == 1:
        return wrapped[0]
    if _all(values, list):
        if len(set(map(len, values))) > 1:
            raise InputError("The JSON's columns differ in length.")
        return [dict(zip(document, row, strict=True)) for row in zip(*values, strict=True)]
    if not _all(values, dict):
        return [document]
    if all(key.isdecimal() for key in document) and not all(key.isdecimal() for key in values[0]):
        return values
    labels = dict.fromkeys(label for column in values for label in column)
    return [{name: column.get(label) for name, column in document.items()} for label in labels]


def _all(values: list[Any], kind: type) -> bool:
    return all(isinstance(value, kind) for value in values)


def _flat(record: Record, prefix: str = "", depth: int = 8) -> Record:
    """Nested objects become columns such as `address.city`, as `pandas.json_normalize` names them."""
    flat: Record = {}
    for name, value in record.items():
        flat |= (
            _flat(value, f"{prefix}{name}.", depth - 1) if depth and isinstance(value, dict) else {prefix + name: value}
        )
    return flat


def _chunks(records: Iterator[Record], names: list[str]) -> Iterator[Chunk]:
    while names and (some := list(itertools.islice(records, max(1, CHUNK_CELLS // 4 // len(names))))):
        # As objects, so that long whole numbers keep their digits beside a gap.
        yield tidy(pd.DataFrame([[record.get(name) for name in names] for record in some], columns=names, dtype=object))
