"""From cells as people write them to numbers, levels and dates.

Every function works on a column's distinct cells, and on each cell by itself: no result depends on the rows beside it.
"""

import math
import re
import unicodedata
import warnings
from collections import Counter
from collections.abc import Iterable, Sequence
from datetime import date
from typing import Any

import numpy as np
import pandas as pd

GAP_MARKS = frozenset({"", "?", "n/a", "#n/a", "#na", "nan", "-nan", "null", "<na>", "nat", "\\n"})
# Gaps among numbers, dates and booleans, but possible values among categories.
GAP_WORDS = frozenset({"na", "n.a.", "none", "nil", "missing", "unknown", "-", "--", "–", "—", ".", ".."})
GAP_WORDS |= {"#div/0!", "#value!", "#ref!", "#name?", "#num!", "#null!"}
BOOLEAN_WORDS = {"true": True, "yes": True, "y": True, "t": True, "1": True}
BOOLEAN_WORDS |= {"false": False, "no": False, "n": False, "f": False, "0": False}

# Tree models keep numbers in 32 bits, and sums of squares must stay finite too.
LARGEST_NUMBER = 1e30

_CURRENCY = r"(?:[A-Z]{0,2}\$|[€£¥₹₩₽]|USD|EUR|GBP|CHF|JPY)"
_DRESSED = re.compile(
    rf"(\()?([-+−]?)\s*{_CURRENCY}?\s*([-+−]?)([\d.,][\d.,'’\s]*?)([eE][-+]?\d+)?\s*(?:%|{_CURRENCY})?(?(1)\))"
)
_DIGITS = {
    ".": re.compile(r"(?:\d*|[1-9]\d{0,2}(?:,\d\d)*(?:[,'’\s]\d{3})+)(?:\.\d*)?"),
    ",": re.compile(r"(?:\d*|[1-9]\d{0,2}(?:[.'’\s]\d{3})+)(?:,\d*)?"),
}
_NOT_DIGITS = re.compile(r"\D")
_WHOLE = re.compile(r"(-?\d+)\.0+")
_DATE_LIKE = re.compile(
    r"\d{1,4}([-/. ])\d{1,2}\1 ?\d{2}|\d[-a-z ]+[a-z]{3}[-a-z., ]+\d{2}|[a-z]{3}\W+\d+\w*\W+\d{2}"
    r"|^(19|20)\d\d-(0[1-9]|1[0-2])$",
    re.I,
)


def plain_text(cell: Any) -> str:
    """Without stray spaces, and with accents in one piece, however the system stored them."""
    text = str(cell).strip()
    return text if text.isascii() else unicodedata.normalize("NFC", text)


def column_names(cells: Iterable[Any]) -> list[str]:
    """Stripped and unique. Empty and repeated names are completed as `pandas.read_csv` completes them."""
    given = [plain_text(cell) or f"Unnamed: {at}" for at, cell in enumerate(cells)]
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


def distinct(values: Any) -> tuple[np.ndarray, list[Any]]:
    """Each row's code (-1 for a gap), and the cell that each code stands for."""
    if isinstance(values.dtype, pd.CategoricalDtype):
        values = getattr(values, "array", values)
        return values.codes, values.categories.tolist()
    codes, cells = pd.factorize(values)
    return codes, pd.Index(cells, dtype=cells.dtype).tolist()


def is_gap(cell: Any) -> bool:
    """Whether a cell among numbers, dates or booleans says that the value is missing."""
    text = str(cell).strip().lower()
    return text in GAP_MARKS or text in GAP_WORDS


def to_level(cell: Any) -> str | None:
    """One spelling for a category, whether it came as 7, 7.0 or " 7"."""
    text = plain_text(cell)
    if len(text) < 5:
        if text.lower() in GAP_MARKS:
            return None
    elif text.lower() == "false":
        return "False"
    if text[-1] == "0" and "." in text and (whole := _WHOLE.fullmatch(text)):
        return whole[1]
    return "True" if text.lower() == "true" else text


def to_boolean(cell: Any) -> bool | None:
    return BOOLEAN_WORDS.get((to_level(cell) or "").lower().removeprefix("+"))


def number_under(text: str, decimal: str) -> float:
    """The number that a text spells with this decimal mark, or NaN. `42%` is 42."""
    found = _DRESSED.fullmatch(text.strip()) if len(text) < 64 else None
    if not found or not _DIGITS[decimal].fullmatch(found[4]) or found[4] == decimal:
        return math.nan
    whole, _, fraction = found[4].partition(decimal)
    number = float(f"0{_NOT_DIGITS.sub('', whole)}.{fraction}{found[5] or ''}")
    return -number if found[1] or (found[2] + found[3]).strip("+") else number


def to_numbers(cells: Sequence[Any], decimal: str = ".") -> np.ndarray:
    """NaN where a cell is no number. `decimal` settles cells such as 1,234 that could be read either way."""
    return np.array([_to_number(cell, decimal) for cell in cells], dtype=float)


def _to_number(cell: Any, decimal: str) -> float:
    # Python would read the compound id 0001_01 as 101.
    if not (isinstance(cell, str) and ("_" in cell or (decimal == "," and "." in cell))):
        try:
            return float(cell)
        except (TypeError, ValueError, OverflowError):
            pass
    number = number_under(str(cell), decimal)
    return number_under(str(cell), ",."[decimal == ","]) if math.isnan(number) else number


def bounded(numbers: np.ndarray) -> np.ndarray:
    """Infinite and absurdly large values count as missing."""
    return np.where(np.abs(numbers) <= LARGEST_NUMBER, numbers, np.nan)


def looks_like_date(text: str) -> bool:
    return len(text) < 48 and _DATE_LIKE.search(text) is not None


def to_dates(cells: Sequence[Any], spelling: str = "ISO8601", dayfirst: bool = False) -> np.ndarray:
    """NaT where a cell is no date. The column's own spelling is tried first; times with a zone become UTC."""
    texts = np.array([cell.isoformat() if isinstance(cell, date) else to_level(cell) or "" for cell in cells], object)
    dates = dates_under(texts, spelling)
    for rest in ("ISO8601", "mixed"):
        unread = [at for at in np.flatnonzero(np.isnat(dates)) if looks_like_date(texts[at])]
        for year_first in {texts[at][:4].isdigit() for at in unread}:
            alike = [at for at in unread if texts[at][:4].isdigit() == year_first]
            dates[alike] = dates_under(texts[alike], rest, dayfirst and not year_first)
    return dates


def dates_under(texts: Any, spelling: str, dayfirst: bool = False) -> np.ndarray:
    # pandas reads these two words as the present moment.
    cells = pd.Index(["" if text in ("now", "today") else text for text in texts], dtype=object)
    with warnings.catch_warnings(action="ignore"):
        dates = pd.to_datetime(cells, format=spelling, dayfirst=dayfirst, errors="coerce", utc=True)
    return dates.tz_localize(None).to_numpy().astype("datetime64[s]")
