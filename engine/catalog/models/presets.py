"""What the models' presets share. They follow the table's size and task."""

from bisect import bisect
from typing import Any

from engine.blueprint import Blueprint, make
from engine.catalog.entry import Facts


def by_size(facts: Facts, tiny: Any, small: Any, medium: Any, large: Any) -> Any:
    return (tiny, small, medium, large)[bisect((2_000, 15_000, 100_000), facts.rows)]


def for_task(facts: Facts, stem: str, /, **arguments: Any) -> Blueprint:
    return make(stem + ("Regressor" if facts.regression else "Classifier"), **arguments)
