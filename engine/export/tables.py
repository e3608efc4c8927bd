"""Predictions as CSV that a spreadsheet can safely open."""

import csv
import functools
import math
from typing import IO, Any

import numpy as np
import pandas as pd

from engine.printable import printable
from engine.steps.cells import to_numbers

_FORMULA_STARTS = ("=", "+", "-", "@")


def answer_columns(
    name: str, labels: list[Any], answers: np.ndarray, called: Any, with_probabilities: bool
) -> dict[str, Any]:
    if not labels:
        return {name: answers}
    probabilities = {f"proba_{label}": answers[:, at] for at, label in enumerate(labels)}
    return {name: pd.Index(labels)[called]} | (probabilities if with_probabilities else {})


class CsvWriter:
    """Text that would run as a formula gets a leading apostrophe, unless `raw`; `guarded` counts those cells."""

    def __init__(self, file: IO[bytes], raw: bool = False) -> None:
        self.file, self.raw, self.on_screen = file, raw, file.isatty()
        self.guarded = 0
        self._begun = False

    def write(self, frame: pd.DataFrame) -> None:
        safe = pd.DataFrame({at: self._safe_column(values) for at, (_, values) in enumerate(frame.items())})
        header = False if self._begun else list(map(self._safe, frame.columns))
        as_csv = functools.partial(safe.to_csv, index=False, header=header, lineterminator="\n")
        if "\r" in (text := as_csv()):  # left bare, it would begin a new row
            text = as_csv(quoting=csv.QUOTE_NONNUMERIC)
        self.file.write(text.encode(errors="replace"))
        self._begun = True

    def _safe_column(self, values: pd.Series) -> pd.Series:
        if values.dtype.kind != "O":
            return values
        return pd.Series(list(map(self._safe, values.tolist())), values.index, object)

    def _safe(self, cell: Any) -> Any:
        if not isinstance(cell, str):
            return cell
        text = cell.strip()
        if not self.raw and len(text) > 1 and text.startswith(_FORMULA_STARTS) and math.isnan(to_numbers([text])[0]):
            self.guarded += 1
            cell = f"'{cell}"
        return printable(cell) if self.on_screen else cell
