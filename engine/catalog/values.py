"""The kinds of value that a setting can hold. Each reads typed text and native values alike."""

import csv
import io
import math
from collections.abc import Iterable
from dataclasses import dataclass
from numbers import Real
from typing import Any, Protocol

from engine.errors import InputError, unknown


class Values(Protocol):
    def parse(self, key: str, value: Any) -> Any: ...


@dataclass(frozen=True)
class Number:
    low: float
    high: float = math.inf
    whole: bool = False
    above: bool = False  # whether `low` itself is ruled out
    words: tuple[str, ...] = ()

    def parse(self, key: str, value: Any) -> Any:
        if isinstance(value, str) and value.strip() in self.words:
            return value.strip()
        try:
            number = float(value) if isinstance(value, str | Real) and not isinstance(value, bool) else math.nan
        except (ValueError, OverflowError):
            number = math.nan
        inside = math.isfinite(number) and self.low <= number <= self.high and not (self.above and number == self.low)
        if not inside or (self.whole and not number.is_integer()):
            raise InputError(f"{key} must be {self}, not {value!r}.")
        return int(number) if self.whole else number

    def __str__(self) -> str:
        bounds = []
        if math.isfinite(self.low):
            bounds.append(f"{'above' if self.above else 'at least'} {self.low:,.10g}")
        if math.isfinite(self.high):
            bounds.append(f"at most {self.high:,.10g}")
        number = f"a {'whole ' if self.whole else ''}number {' and '.join(bounds)}".strip()
        return " or ".join([*self.words, number])


@dataclass(frozen=True)
class Numbers:
    each: Number
    least: int = 0

    def parse(self, key: str, value: Any) -> tuple[Any, ...]:
        if not self.least <= len(items := as_list(value)) <= 100:
            raise InputError(f"{key} takes from {self.least} to 100 numbers, such as 2,1.")
        return tuple(self.each.parse(f"Each of {key}", item) for item in items)


@dataclass(frozen=True)
class OneOf:
    names: tuple[str, ...]

    def parse(self, key: str, value: Any) -> str:
        name = "none" if value is None else as_text(value).strip().lower()
        if name not in self.names:
            raise unknown(f"{key} value", as_text(value), self.names)
        return name


@dataclass(frozen=True)
class AnyOf:
    names: tuple[str, ...]

    def parse(self, key: str, value: Any) -> tuple[str, ...]:
        chosen = {OneOf((*self.names, "none")).parse(key, item) for item in as_list(value)}
        return tuple(name for name in self.names if name in chosen)


@dataclass(frozen=True)
class ColumnNames:
    def parse(self, key: str, value: Any) -> tuple[str, ...]:
        return tuple(dict.fromkeys(str(item).strip() for item in as_list(value)))


@dataclass(frozen=True)
class Text:
    def parse(self, key: str, value: Any) -> str:
        if isinstance(value, list | tuple | dict):
            raise InputError(f"{key} takes one value, not {value!r}.")
        return "" if value is None else str(value)


@dataclass(frozen=True)
class Separator:
    def parse(self, key: str, value: Any) -> str:
        words = {"tab": "\t", "\\t": "\t", "space": " ", "comma": ",", "semicolon": ";", "pipe": "|"}
        separator = words.get(str(value).lower(), str(value))
        if separator != "auto" and (len(separator) != 1 or not separator.isascii() or separator in '"\r\n\0'):
            raise InputError(f"{key} must be auto, tab, space or one character such as ;, not {value!r}.")
        return separator


@dataclass(frozen=True)
class HeaderLine:
    def parse(self, key: str, value: Any) -> Any:
        words = {"true": "first", "yes": "first", "false": "none", "no": "none"}
        text = as_text(value).strip().lower()
        return Number(1, 1000, whole=True, words=("auto", "none", "first")).parse(key, words.get(text, text))


@dataclass(frozen=True)
class Encoding:
    def parse(self, key: str, value: Any) -> str:
        if value != "auto":
            try:
                "a".encode(str(value))
            except (LookupError, ValueError):
                raise InputError(f"{key} must name an encoding, such as utf-8 or cp1251, not {value!r}.") from None
        return str(value)


def as_list(value: Any) -> list[Any]:
    """Typed lists have commas; an item that holds one is put in double quotes."""
    if isinstance(value, str):
        return [item for row in csv.reader(io.StringIO(value), skipinitialspace=True) for item in row if item.strip()]
    if isinstance(value, Iterable) and not isinstance(value, dict):
        return list(value)
    return [] if value is None else [value]


def as_text(value: Any) -> str:
    """A value as it would be typed."""
    match value:
        case bool():
            return str(value).lower()
        case float():
            return f"{value:.10g}"
        case tuple() | list():
            line = io.StringIO()
            csv.writer(line, lineterminator="").writerow(map(as_text, value))
            return line.getvalue()
    return str(value)
