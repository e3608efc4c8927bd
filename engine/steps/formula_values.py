"""The values inside a formula, and the functions that it may call. A gap in an argument gives a gap."""

import functools
import warnings
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from .cells import bounded, distinct, to_boolean, to_dates, to_numbers
from .columns import as_days, flags, kind_of
from .forms import from_levels, parse_column

_LONGEST_TEXT = 1000


class Value(NamedTuple):
    """Text is a `Categorical`. Numbers, booleans (0 or 1) and dates (days since 1970) are floats."""

    kind: str
    array: Any


def from_column(values: Any) -> Value:
    match kind_of(values):
        case "number":
            return Value("number", values)
        case "date":
            return Value("date", as_days(values))
        case "text":
            return Value("text", from_levels(*distinct(values)))
    if values.categories.tolist() == ["False", "True"]:
        return Value("boolean", np.array([0, 1, np.nan])[values.codes])
    return Value("text", values)


def to_column(value: Value) -> Any:
    match value.kind:
        case "boolean":
            return flags(value.array)
        case "date":
            return _stamps(value.array).to_numpy()
        case "text":
            return value.array
    return bounded(value.array)


def converted(value: Value, kind: str) -> Any:
    """The array of a value that is used as another kind."""
    if value.kind == kind or (value.kind, kind) == ("boolean", "number") or (value.kind == "gap" and kind != "text"):
        return value.array
    if kind == "text":
        return parse_column(to_column(value), {"kind": "category"})
    if (value.kind, kind) == ("number", "boolean"):
        return truth(value.array != 0, value.array)
    if (value.kind, kind) == ("text", "date"):
        dates = np.append(to_dates(value.array.categories.tolist()), np.datetime64("NaT", "s"))
        return as_days(dates)[value.array.codes]
    hint = "; number(...) reads numbers from text" if value.kind == "text" and kind == "number" else ""
    raise ValueError(f"a {value.kind} stands where a {kind} is needed{hint}")


def common_kind(*values: Value) -> str:
    kinds = {value.kind for value in values}
    return next((kind for kind in ("date", "text", "number", "boolean") if kind in kinds), "number")


def truth(holds: np.ndarray, *sources: Any) -> np.ndarray:
    return np.where(functools.reduce(np.logical_or, map(pd.isna, sources)), np.nan, holds)


def choose(condition: np.ndarray, then: Value, otherwise: Value) -> Value:
    kind = common_kind(then, otherwise)
    first, second = converted(then, kind), converted(otherwise, kind)
    if kind != "text":
        return Value(kind, truth(np.where(condition == 1, first, second), condition))
    shifted = np.where(second.codes < 0, -1, second.codes.astype(np.intp) + len(first.categories))
    codes = np.where(np.isnan(condition), -1, np.where(condition == 1, first.codes, shifted))
    return Value(kind, from_levels(codes, [*first.categories, *second.categories]))


def joined(first: Any, second: Any, between: str = "") -> Any:
    known = (first.codes >= 0) & (second.codes >= 0)
    pairs, which = np.unique(
        (first.codes.astype(np.int64) * len(second.categories) + second.codes)[known], return_inverse=True
    )
    codes = np.full(len(known), -1)
    codes[known] = which
    left, right = first.categories.tolist(), second.categories.tolist()
    return from_levels(
        codes,
        [(left[pair // len(right)] + between + right[pair % len(right)])[:_LONGEST_TEXT] for pair in pairs.tolist()],
    )


def each_text(change: Callable[..., str | None]) -> Callable[..., Any]:
    return lambda text, *rest: from_levels(text.codes, [change(level, *rest) or None for level in text.categories])


def of_each_text(measure: Callable[..., Any]) -> Callable[..., np.ndarray]:
    def apply(text: Any, *rest: Any) -> np.ndarray:
        return np.array([*(measure(level, *rest) for level in text.categories), None], float)[text.codes]

    return apply


def _stamps(days: np.ndarray) -> pd.DatetimeIndex:
    within = np.abs(days) < 500_000
    seconds = np.round(np.where(within, days, 0) * 86_400).astype(np.int64).astype("datetime64[s]")
    return pd.DatetimeIndex(np.where(within, seconds, np.datetime64("NaT", "s")))


def _across(reduce: Callable[..., np.ndarray]) -> Callable[..., np.ndarray]:
    """Row by row over the arguments that have a value."""

    def apply(*arrays: np.ndarray) -> np.ndarray:
        with warnings.catch_warnings(action="ignore"):
            return np.where(np.isnan(arrays).all(axis=0), np.nan, reduce(arrays, axis=0))

    return apply


def _part(text: str, separator: str, number: float) -> str | None:
    parts = text.split(separator or None)
    return parts[int(number) - (number > 0)].strip() if 0 < abs(int(number)) <= len(parts) else None


def _calendar(part: str) -> Callable[[np.ndarray], np.ndarray]:
    return lambda days: np.asarray(getattr(_stamps(days), part.replace("weekday", "day_of_week")), dtype=float)


def _number(value: Value) -> np.ndarray:
    return of_each_text(lambda text: to_numbers([text])[0])(value.array) if value.kind == "text" else value.array


def _fillna(value: Value, other: Value) -> Value:
    return choose(pd.isna(value.array).astype(float), other, value)


as_boolean = of_each_text(to_boolean)


class Function(NamedTuple):
    """`takes` names each argument's kind: # is a number and $ a text, written out; * repeats and ? may be left out."""

    takes: str
    gives: str | None  # None where `apply` returns a `Value`
    apply: Callable[..., Any]


FUNCTIONS = {
    **{
        name: Function("number", "number", getattr(np, name))
        for name in ("abs", "sqrt", "exp", "log", "log1p", "log10", "floor", "ceil", "sign")
    },
    **{
        name: Function("number number*", "number", _across(getattr(np, f"nan{name}")))
        for name in ("sum", "mean", "min", "max")
    },
    **{name: Function("date", "number", _calendar(name)) for name in ("year", "month", "day", "weekday", "hour")},
    "round": Function(
        "number #?", "number", lambda numbers, digits=0: np.round(numbers, int(np.clip(digits, -30, 30)))
    ),
    "clip": Function("number number number", "number", np.clip),
    "where": Function("boolean any any", None, choose),
    "isna": Function("any", "boolean", lambda value: pd.isna(value.array).astype(float)),
    "fillna": Function("any any", None, _fillna),
    "number": Function("any", "number", _number),
    "text": Function("text", "text", lambda text: text),
    "date": Function("date", "date", lambda days: days),
    "lower": Function("text", "text", each_text(str.lower)),
    "upper": Function("text", "text", each_text(str.upper)),
    "left": Function("text #", "text", each_text(lambda text, count: text[: int(count)])),
    "right": Function("text #", "text", each_text(lambda text, count: text[::-1][: int(count)][::-1])),
    "part": Function("text $ #", "text", each_text(_part)),
    "len": Function("text", "number", of_each_text(len)),
    "words": Function("text", "number", of_each_text(lambda text: len(text.split()))),
    "contains": Function("text $", "boolean", of_each_text(str.__contains__)),
    "startswith": Function("text $", "boolean", of_each_text(str.startswith)),
    "endswith": Function("text $", "boolean", of_each_text(str.endswith)),
}


def _of_groups(statistic: str) -> Callable[..., Any]:
    def learn(*arguments: Any) -> dict[str, float]:
        numbers, keys = (None, arguments) if statistic == "size" else (arguments[0], arguments[1:])
        group = group_of(*keys)
        values = pd.Series(np.zeros(len(group)) if numbers is None else numbers)
        return values.groupby(group, observed=True).agg(statistic).astype(float).to_dict()

    return learn


def _quantile(numbers: np.ndarray, share: float = 0.5) -> float:
    if not 0 <= share <= 1:
        raise ValueError("a quantile lies between 0 and 1")
    return float(pd.Series(numbers).quantile(share))


def group_of(*keys: Any) -> Any:
    return functools.reduce(lambda first, second: joined(first, second, "\x1f"), keys)


# These return what they learn from the training rows: one number, or one for each group.
LEARNED = {
    "quantile": Function("number #", "number", _quantile),
    "median": Function("number", "number", _quantile),
    "group_size": Function("text text*", "number", _of_groups("size")),
    **{
        f"group_{name}": Function("number text text*", "number", _of_groups(name))
        for name in ("mean", "median", "min", "max", "sum", "std")
    },
}
