"""What a file's cells reveal about its decimal mark and its order of day and month."""

import itertools
import math
import re
import warnings
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import astuple, dataclass
from typing import Any

import pandas as pd
from pandas.tseries.api import guess_datetime_format

from engine.recipe import Recipe
from engine.steps.cells import is_gap, looks_like_date, number_under

_CELLS_TRIED = 300
_DAY_AND_MONTH = re.compile(r"\s*(\d\d?)([-/. ]) ?(\d\d?)\2 ?\d\d")


@dataclass(frozen=True)
class Conventions:
    """None where nothing is known."""

    decimal: str | None = None
    dayfirst: bool | None = None

    @classmethod
    def chosen_in(cls, recipe: Recipe) -> "Conventions":
        dayfirst = {"dayfirst": True, "monthfirst": False}.get(recipe["read.dates"])
        return cls({"point": ".", "comma": ","}.get(recipe["read.decimal"]), dayfirst)

    @classmethod
    def shown_by(cls, cells: Sequence[Any]) -> "Conventions":
        """What one column's distinct cells prove."""
        texts = [cell for cell in cells[:_CELLS_TRIED] if isinstance(cell, str) and not is_gap(cell)]
        if mostly(map(looks_like_date, texts)):
            return cls(dayfirst=_agreed(map(_day_comes_first, _days_and_months(cells))))
        if mostly(not all(map(math.isnan, _readings(text))) for text in texts[:30]):
            return cls(decimal=_agreed(map(_decimal_mark, _marked(cells))))
        return cls()

    @classmethod
    def shared_by(cls, columns: Iterable["Conventions"]) -> "Conventions":
        columns = list(columns)
        return cls(_agreed(column.decimal for column in columns), _agreed(column.dayfirst for column in columns))

    def otherwise(self, other: "Conventions") -> "Conventions":
        return Conventions(self.decimal or other.decimal, other.dayfirst if self.dayfirst is None else self.dayfirst)

    def against(self, other: "Conventions") -> "Conventions":
        """The part of this that contradicts the other."""
        pairs: Any = zip(astuple(self), astuple(other), strict=True)
        return Conventions(*(None if its in (None, own) else own for own, its in pairs))


def number_doubt(name: str, cells: Sequence[Any], separator: str | None) -> str:
    """For a column whose decimal mark nothing has shown. Files with semicolons come from both worlds."""
    for cell in _marked(cells):
        point, comma = _readings(cell)
        open_to_doubt = separator == ";" or ("," in cell and separator in ("\t", "|"))
        if open_to_doubt and abs(point - comma) > 0 and not re.search("[$£]", cell):
            return (
                f"In column {name!r}, {cell.strip()!r} could be {point:g} or {comma:g}. "
                "Say which with read.decimal=point or read.decimal=comma."
            )
    return ""


def date_doubt(name: str, cells: Sequence[Any]) -> str:
    """For a column whose order of day and month nothing has shown."""
    for found in _days_and_months(cells):
        if int(found[1]) != int(found[3]) and max(int(found[1]), int(found[3])) <= 12:
            return (
                f"In column {name!r}, {found.string.strip()!r} could have the day or the month first. "
                "Say which with read.dates=dayfirst or read.dates=monthfirst."
            )
    return ""


def date_spelling(cells: Sequence[Any], dayfirst: bool) -> str:
    """A format that reads most of the column quickly."""
    first = next((cell.strip() for cell in cells if isinstance(cell, str) and looks_like_date(cell)), "")
    if re.match(r"\d{4}-|$", first):
        return "ISO8601"
    with warnings.catch_warnings(action="ignore"):
        spelling = guess_datetime_format(first, dayfirst=dayfirst and not first[:4].isdigit()) or ""
    in_order = not _DAY_AND_MONTH.match(first) or spelling.startswith("%d" if dayfirst else "%m")
    return spelling if spelling and in_order else "ISO8601"


def is_text(values: pd.Series) -> bool:
    return values.dtype.kind == "O"


def mostly(truths: Iterable[bool], share: float = 0.8) -> bool:
    truths = list(truths)
    return bool(truths) and sum(truths) >= share * len(truths)


def _agreed(opinions: Iterable[Any]) -> Any:
    given = set(opinions) - {None}
    return given.pop() if len(given) == 1 else None


def _marked(cells: Sequence[Any]) -> Iterator[str]:
    return itertools.islice(
        (cell for cell in cells if isinstance(cell, str) and ("," in cell or "." in cell)), _CELLS_TRIED
    )


def _readings(text: str) -> tuple[float, float]:
    return number_under(text, "."), number_under(text, ",")


def _decimal_mark(text: str) -> str | None:
    point, comma = map(math.isfinite, _readings(text))
    return None if point == comma else ".,"[comma]


def _days_and_months(cells: Sequence[Any]) -> Iterator[re.Match[str]]:
    return filter(None, (_DAY_AND_MONTH.match(cell) for cell in cells if isinstance(cell, str)))


def _day_comes_first(found: re.Match[str]) -> bool | None:
    if int(found[3]) > 12:
        return False
    return True if int(found[1]) > 12 or found[2] == "." else None  # no country writes month.day.year
