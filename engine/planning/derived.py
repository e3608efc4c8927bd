"""The columns that a recipe derives from the table's own: parts of compound text, and formulas."""

import contextlib
import graphlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from engine.blueprint import make
from engine.catalog.features import FORMULA
from engine.catalog.preparation import COLUMN_FILL
from engine.data.table import Table
from engine.errors import InputError, unknown
from engine.planning.plan import Stage
from engine.recipe import Recipe
from engine.steps.columns import fresh_name
from engine.steps.formula import Formula, parsed

MOST_FORMULAS = 200


@dataclass(frozen=True)
class Derivation:
    sources: list[str]  # the table's columns that are read
    stages: list[Stage]
    made: list[str]
    learns: bool


@contextlib.contextmanager
def about(key: str = "") -> Iterator[None]:
    """The steps know nothing of our errors."""
    try:
        yield
    except InputError:
        raise
    except ValueError as error:
        raise InputError(f"{key}: {error}." if key else f"{error}.") from None


class Derived:
    def __init__(self, table: Table, target: str, recipe: Recipe) -> None:
        self.table, self.target = table, target
        self.formulas, self.fills = recipe.per_column(FORMULA), recipe.per_column(COLUMN_FILL)
        if len(self.formulas) + len(self.fills) > MOST_FORMULAS:
            raise InputError(f"A recipe can hold at most {MOST_FORMULAS} formulas.")
        if target in self.formulas or target in self.fills:
            raise InputError(f"A formula cannot change the target {target!r}; target_transform can.")
        self.parts = {
            name: [
                (fresh_name(f"{name}_{at}", table.columns), kind) for at, kind in enumerate(column.compound.kinds, 1)
            ]
            for name, column in table.columns.items()
            if column.compound and name != target
        }
        self.whole_of = {part: name for name, parts in self.parts.items() for part, kind in parts if kind}
        self.names = dict.fromkeys([*table.columns, *self.whole_of, *self.formulas])

    def require(self, names: Iterable[str]) -> None:
        for name in names:
            if name not in self.names:
                raise unknown("column", name, self.names)

    def read_by(self, key: str, text: str, may_read_target: bool = False) -> list[str]:
        """The names in a setting that holds a formula, or just a column's name."""
        names = (
            [text]
            if text in self.names and not key.startswith(("formulas.", "columns."))
            else _formula(key, text).names
        )
        try:
            self.require(names)
        except InputError as error:
            raise InputError(f"{key}: {error}") from None
        if self.target in names and not may_read_target:
            raise InputError(
                f"{key} reads the target {self.target!r}, which new rows lack. "
                "For its mean by group, try encode=target."
            )
        return names

    def derivation(self, wanted: Iterable[str], with_fills: bool = True) -> Derivation:
        """How to make these columns, and all that they need."""
        needs: dict[str, list[str]] = {}
        fills, waiting, read = {}, list(wanted), set()
        while waiting:
            if (name := waiting.pop()) in read:
                continue
            read.add(name)
            if name in self.formulas:
                needs[name] = self.read_by(f"formulas.{name}", self.formulas[name])
                waiting += needs[name]
            if name in self.fills and with_fills:
                fills[name] = self.fills[name]
                waiting += self.read_by(f"columns.{name}.fill", fills[name])
        # A formula that is named after a column, and reads it, replaces it.
        own = {name for name in read if name not in needs or name in needs[name]}
        wholes = [name for name in self.parts if any(self.whole_of.get(part) == name for part in own)]
        formulas = {name: self.formulas[name] for name in self._in_order(needs)}
        stages = (
            [Stage("split", make(".features.Split", compounds={name: self._cut(name) for name in wholes}))]
            if wholes
            else []
        )
        if formulas or fills:
            stages.append(
                Stage("formulas", make(".formulas.Formulas", formulas=formulas, fills=dict(sorted(fills.items()))))
            )
        return Derivation(
            sources=[name for name in self.table.columns if name in own or name in wholes],
            stages=stages,
            made=[*(part for part, whole in self.whole_of.items() if whole in wholes), *formulas],
            learns=any(parsed(text).learns for text in (*formulas.values(), *fills.values())),
        )

    def _cut(self, name: str) -> tuple[str, list[tuple[str, str | None]]]:
        compound = self.table.columns[name].compound
        assert compound
        return compound.separator, self.parts[name]

    def _in_order(self, needs: dict[str, list[str]]) -> list[str]:
        replaceable = {*self.table.columns, *self.whole_of}
        before = {
            name: [other for other in needs[name] if other in needs and (other != name or name not in replaceable)]
            for name in sorted(needs)
        }
        try:
            return list(graphlib.TopologicalSorter(before).static_order())
        except graphlib.CycleError as error:
            raise InputError(f"Formulas need each other in a circle: {' → '.join(error.args[1])}.") from None


def _formula(key: str, text: str) -> Formula:
    with about(key):
        return parsed(text)
