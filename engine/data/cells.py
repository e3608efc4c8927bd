"""A raw column seen through its distinct cells, so that the cost of examining it follows their number."""

import contextlib
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from engine.data.conventions import Conventions, date_doubt, date_spelling, is_text, number_doubt
from engine.steps.cells import distinct, is_gap, to_dates, to_level, to_numbers

_TRIED = 200


class Cells:
    def __init__(self, name: str, raw: pd.Series, chosen: Conventions) -> None:
        self.name = name
        first = raw.iloc[:_TRIED].dropna().unique().tolist() if raw.dtype == "str" else []
        # Measurements have about as many distinct cells as rows, so they are converted whole.
        measured = len(first) > _TRIED / 2 and chosen.decimal != "," and Conventions.shown_by(first).decimal == "."
        self.raw = _as_floats(raw) if measured else raw
        self.codes, self.distinct = distinct(self.raw)
        self.counts = np.bincount(self.codes.astype(np.intp) + 1, minlength=len(self.distinct) + 1)[1:]
        self.shown = Conventions(".") if measured else Conventions.shown_by(self.distinct if is_text(raw) else [])
        self.conventions = chosen.otherwise(self.shown)

    @cached_property
    def tried(self) -> list[Any]:
        """Cells from all over the column, gaps aside."""
        spread = self.distinct[:: max(1, len(self.distinct) // _TRIED)]
        return [cell for cell in spread if not is_gap(cell)]

    @cached_property
    def levels(self) -> list[str | None]:
        return [to_level(cell) for cell in self.distinct]

    @cached_property
    def filled(self) -> int:
        known = [level is not None for level in self.levels] if is_text(self.raw) else slice(None)
        return int(self.counts[known].sum())

    @cached_property
    def numbers(self) -> np.ndarray:
        return self.to_numbers(self.distinct) if self.raw.dtype.kind not in "fiu" else np.array(self.distinct, float)

    @cached_property
    def dates(self) -> np.ndarray:
        form = self.form("date")
        return to_dates(self.distinct, form["spelling"], bool(form["dayfirst"]))

    def to_numbers(self, cells: list[Any]) -> np.ndarray:
        return to_numbers(cells, self.conventions.decimal or ".")

    def unread(self, failed: np.ndarray) -> list[int]:
        """The cells that gave no value, though they are no gaps."""
        return [at for at in np.flatnonzero(failed).tolist() if not is_gap(self.distinct[at])]

    def form(self, kind: str) -> dict[str, Any]:
        """How `Parse` is to read this column as that kind."""
        if kind == "date":
            dayfirst = self.conventions.dayfirst
            return {
                "kind": kind,
                "spelling": date_spelling(self.distinct[:_TRIED], bool(dayfirst)),
                "dayfirst": dayfirst,
            }
        return {"kind": kind, "decimal": self.conventions.decimal} if kind == "number" else {"kind": kind}

    def doubt(self, kind: str, separator: str | None) -> str:
        if kind == "number" and is_text(self.raw) and self.conventions.decimal is None:
            return number_doubt(self.name, self.distinct, separator)
        if kind == "date" and self.conventions.dayfirst is None:
            return date_doubt(self.name, self.distinct)
        return ""


def _as_floats(raw: pd.Series) -> pd.Series:
    texts = pa.array(raw)
    with contextlib.suppress(pa.ArrowInvalid):
        numbers = pc.if_else(pc.is_in(texts, pa.array(["", "NA"], texts.type)), None, texts).cast(pa.float64())
        return pd.Series(numbers.to_numpy(zero_copy_only=False))
    return raw
