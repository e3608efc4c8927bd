"""The values of `size`."""

import re
from typing import Any

from engine.catalog.scoring import METRIC
from engine.catalog.values import Number, as_text
from engine.errors import InputError

_RULE = re.compile(r"(?:the )?best(?: (?!with)(\w+))?(?: with (.+))?")
_CONDITION = re.compile(r"(\w+) ?(>=|<=|of) ?(\d*\.?\d+)(?: or (more|less))?")


class SizeRule:
    def parse(self, key: str, value: Any) -> Any:
        text = " ".join(as_text(value).lower().split())
        if "best" not in text:
            return Number(1, 100_000, whole=True, words=("all", "best")).parse(key, text)
        size_rule(text)
        return text


def size_rule(text: str) -> tuple[str, list[tuple[str, str, float]]]:
    """The metric to make best, and the conditions as (metric, name of the comparison, bound)."""
    rule = _RULE.fullmatch(text)
    found = [_CONDITION.fullmatch(part) for part in rule[2].split(" and ")] if rule and rule[2] else []
    if not rule or not all(found):
        raise InputError(f"A rule for size is written like `best recall with precision >= 0.82`, not {text!r}.")
    conditions = [
        (_metric(one[1]), "le" if one[2] == "<=" or one[4] == "less" else "ge", float(one[3])) for one in found if one
    ]
    return _metric(rule[1] or "auto"), conditions


def _metric(name: str) -> str:
    return METRIC.values.parse("metric", name)
