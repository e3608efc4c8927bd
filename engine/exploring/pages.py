"""Some rows, as text."""

from collections.abc import Sequence
from typing import Any

import pandas as pd

from engine.exploring.sheet import Sheet
from engine.protocol.exploring import Page
from engine.steps.columns import kind_of

_LONGEST_CELL = 1000


def page(sheet: Sheet, names: Sequence[str], rows: range, digits: int) -> Page:
    part = slice(rows.start, rows.stop)
    cells = {name: cell_texts(sheet.columns[name][part], digits) for name in names}
    return Page(range(sheet.rows)[part], sheet.numbers[part].tolist(), cells)


def cell_texts(values: Any, digits: int) -> list[str | None]:
    """None for a gap."""

    def text(value: Any) -> str:
        match kind_of(values):
            case "number":
                return f"{float(f'{value:.{digits}g}'):.15g}"
            case "date":
                return str(value).removesuffix("T00:00:00").replace("T", " ")
        return str(value)[:_LONGEST_CELL]

    return [None if gap else text(value) for value, gap in zip(values, pd.isna(values), strict=True)]
