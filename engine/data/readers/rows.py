"""What every reader returns."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import pandas as pd

from engine.errors import counted
from engine.limits import require_columns
from engine.protocol import Finding
from engine.steps.cells import column_names

CHUNK_CELLS = 2_000_000
SHORT_ROW = "short row"  # counted with the skipped ones, though it is kept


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
    return [
        Finding("short_rows", None, f"Read {counted(count, what)} as ending in empty cells.")
        if what == SHORT_ROW
        else Finding("rows_skipped", None, f"Skipped {counted(count, what)}.")
        for what, count in (+skipped).items()
    ]


def frame_rows(frame: pd.DataFrame, read: dict[str, Any]) -> Rows:
    return Rows(iter([tidy(frame)]), read, 8 * frame.size, typed=True)


def tidy(frame: pd.DataFrame) -> Chunk:
    """A typed frame, with only the dtypes that the lab knows."""
    require_columns(frame.shape[1])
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
