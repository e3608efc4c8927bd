"""Decides what each column is, and says why."""

import re
from datetime import date
from typing import Any, NamedTuple

import numpy as np

from engine.data.cells import Cells
from engine.data.conventions import mostly
from engine.steps.cells import BOOLEAN_WORDS, looks_like_date

_ID_NAME = re.compile(r"(?i:(^|[\W_])(id|uuid|guid)$|^id[\W_]|^(index|idx|row|rowid|row_?n\w+)$)|[a-z](Id|ID)$")
_CODE_NAME = re.compile(r"(?i)(^|[\W_])(zip|(zip|post|postal)?_?code|plz)$")
_SAVED_INDEX = re.compile(r"Unnamed: 0(\.\d)?|__index_level_\d+__")
_PADDED_OR_LONG = re.compile(r"0\d+|\d{16,}")
_VERSION_NUMBER = re.compile(r"\d\.\d\d?\.\d\d|\d\d\.\d\.\d\d")
_BOOLEAN_PAIRS = ({"true", "false"}, {"yes", "no"}, {"y", "n"}, {"t", "f"}, {"1", "0"})
_FEWEST_FOR_AN_ID = 10


class Verdict(NamedTuple):
    kind: str
    reason: str
    read_as: str  # the kind under which its cells are parsed; differs for ids and constants


def find_kind(cells: Cells) -> Verdict:
    if not cells.filled:
        return Verdict("constant", "every cell is empty", "category")
    return _boolean(cells) or _declared(cells) or _date(cells) or _number(cells) or _words(cells)


def _verdict(kind: str, reason: str) -> Verdict:
    return Verdict(kind, reason, kind)


def _boolean(cells: Cells) -> Verdict | None:
    if len(cells.counts) > 30:
        return None
    words = {level.lower() for level in cells.levels if level} - {"na"}
    if not words:
        return Verdict("constant", "every cell says that it is missing", "number")
    if words <= BOOLEAN_WORDS.keys() and (pair := next((pair for pair in _BOOLEAN_PAIRS if pair <= words), None)):
        return _verdict("boolean", "holds only " + " and ".join(sorted(pair, key=BOOLEAN_WORDS.__getitem__)))
    return None


def _declared(cells: Cells) -> Verdict | None:
    return _verdict("category", "stored as categories") if cells.raw.dtype == "category" else None


def _date(cells: Cells) -> Verdict | None:
    if cells.raw.dtype.kind == "M":
        return _verdict("date", "stored as dates")
    if not mostly(map(_could_be_date, cells.tried)):
        return None
    readable = cells.counts[~np.isnat(cells.dates)].sum()
    if readable >= 0.9 * (readable + cells.counts[cells.unread(np.isnat(cells.dates))].sum()) > 0:
        return _verdict("date", f"dates such as {cells.tried[0]}")
    return None


def _could_be_date(cell: Any) -> bool:
    return isinstance(cell, date) or (
        isinstance(cell, str) and looks_like_date(cell) and not _VERSION_NUMBER.fullmatch(cell)
    )


def _number(cells: Cells) -> Verdict | None:
    if cells.raw.dtype.kind not in "fiu" and not mostly(~np.isnan(cells.to_numbers(cells.tried)), 0.5):
        return None
    readable = ~np.isnan(cells.numbers)
    odd = cells.unread(~readable)
    if len(odd) and (cells.counts[odd].sum() > 0.1 * cells.filled or readable.sum() < 3 + 2 * len(odd)):
        return None
    numbers, filled = np.unique(cells.numbers[readable]), cells.counts[readable].sum()
    if np.any(numbers != np.round(numbers)) or len(odd):
        return _verdict(
            "number", f"numbers, but for cells such as {cells.distinct[odd[0]]!r}" if len(odd) else "numbers"
        )
    if reason := _reason_for_id(cells.name, numbers, filled):
        return Verdict("id", reason, "category" if _padded_or_long(cells) else "number")
    if example := _padded_or_long(cells):
        kind = "id" if _all_but_distinct(readable.sum(), filled) else "category"
        return Verdict(kind, f"codes such as {example}, whose digits are kept", "category")
    if _ID_NAME.search(cells.name) or _CODE_NAME.search(cells.name):
        return _verdict("category", "whole numbers that repeat, under the name of a code")
    if _spread_like_codes(cells.numbers[readable], cells.counts[readable]):
        return _verdict("category", "long whole numbers that repeat as codes do")
    return _verdict("number", "whole numbers")


def _spread_like_codes(numbers: np.ndarray, counts: np.ndarray) -> bool:
    """A common quantity has common neighbours, or is round. Codes have neither, and are handed out in runs."""
    if len(numbers) < 30 or counts.sum() < 4 * len(numbers) or numbers.min() < 0:
        return False
    numbers, counts = numbers[order := np.argsort(numbers)], counts[order]
    low, middle, high = np.percentile(numbers, [25, 50, 75])
    commonest = np.argsort(counts[1:-1])[-10:] + 1
    alone = counts[commonest] >= 3 * np.minimum(counts[commonest - 1], counts[commonest + 1])
    round_ = np.isin(numbers[commonest] % 10, (0, 5, 9))
    in_runs = high - low < 0.15 * middle or np.mean(np.diff(numbers) == 1) > 0.3
    return bool(1e4 <= middle < 1e7 and alone.mean() >= 0.8 and round_.mean() <= 0.6 and in_runs)


def _reason_for_id(name: str, numbers: np.ndarray, filled: int) -> str:
    if _SAVED_INDEX.fullmatch(name):
        return "a saved index"
    if _ID_NAME.search(name) and len(numbers) >= 0.95 * filled:
        return "named like an id, and differs from row to row"
    if len(numbers) == filled >= _FEWEST_FOR_AN_ID and numbers[0] in (0, 1) and numbers[-1] - numbers[0] == filled - 1:
        return "numbers the rows"
    return ""


def _padded_or_long(cells: Cells) -> str:
    if cells.raw.dtype.kind == "f" or (cells.raw.dtype.kind in "iu" and np.abs(cells.numbers).max() < 1e15):
        return ""
    return next((level for level in cells.levels if level and _PADDED_OR_LONG.fullmatch(level)), "")


def _all_but_distinct(distinct: int, filled: int) -> bool:
    return filled >= _FEWEST_FOR_AN_ID and distinct >= 0.95 * filled


def _words(cells: Cells) -> Verdict:
    distinct = len(set(cells.levels) - {None})
    filled = cells.filled - sum(count for level, count in zip(cells.levels, cells.counts, strict=True) if level == "NA")
    words = np.mean([len(str(cell).split()) for cell in cells.tried] or [1])
    if distinct >= _FEWEST_FOR_AN_ID and ((words >= 1.8 and distinct > filled / 2) or (words >= 8 and distinct > 100)):
        return _verdict("text", f"about {words:.0f} words a cell, seldom repeated")
    if _all_but_distinct(distinct, filled):
        return Verdict("id", "differs from row to row", "category")
    return _verdict("category", f"{distinct:,} values that repeat" if distinct < filled else "a few words")
