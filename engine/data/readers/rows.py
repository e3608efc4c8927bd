"""What every reader returns."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import pandas as pd

from engine.errors import counted
from engine.limits import require_columns
from engine.protocol import Finding

CHUNK_CELLS = 2_000_000


class Chunk(NamedTuple):
    frame: pd.DataFrame
    matrix: Any = None  # a sparse file's features, by the file's own numbers


@dataclass
class Rows:
    chunks: Iterator[Chunk]
    read: dict[str, Any]  # the format, and the `read.` settings as they were found
    size: int  # roughly, the bytes that all rows take in memory
    typed: bool = False
    skipped: Counter[str] = field(default_factory=Counter)  # complete once the chunks have been read


def skipped_findings(skipped: Counter[str]) -> list[Finding]:
    return [Finding("rows_skipped", None, f"Skipped {counted(count, what)}.") for what, count in (+skipped).items()]


def column_names(cells: Iterable[Any]) -> list[str]:
    """Stripped and unique. Empty and repeated names are completed as `pandas.read_csv` completes them."""
    given = [str(cell).strip() or f"Unnamed: {at}" for at, cell in enumerate(cells)]
    require_columns(len(given))
    taken, repeats, names = set(given), Counter[str](), []
    for name in given:
        unique = name
        while repeats[name] and unique in taken:
            unique = f"{name}.{repeats[name]}"
            repeats[name] += unique in taken
        repeats[name] += 1
        taken.add(unique)
        names.append(unique)
    return names


def frame_rows(frame: pd.DataFrame, read: dict[str, Any]) -> Rows:
    return Rows(iter([tidy(frame)]), read, 8 * frame.size, typed=True)


def tidy(frame: pd.DataFrame) -> Chunk:
    """A typed frame, with only the dtypes that the lab knows."""
    columns = dict(zip(column_names(frame.columns), (_plain(values) for _, values in frame.items()), strict=True))
    return Chunk(pd.DataFrame({name: values.reset_index(drop=True) for name, values in columns.items()}, copy=False))


def _plain(values: pd.Series) -> pd.Series:
    if isinstance(values.dtype, pd.SparseDtype):
        return values.sparse.to_dense()
    if values.dtype.kind == "M":
        return pd.to_datetime(values, utc=True).dt.tz_localize(None).astype("datetime64[s]")
    if values.dtype.kind == "m":
        return values.dt.total_seconds()
    if values.dtype == object and pd.api.types.infer_dtype(values).startswith(("mixed", "unknown")):
        return values.map(lambda cell: cell if pd.api.types.is_scalar(cell) else str(cell)).astype(object)
    return values
