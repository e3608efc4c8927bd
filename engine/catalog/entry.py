"""What the catalog is made of."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

from engine.catalog.values import AnyOf, Number, OneOf, Values

CLASSIFICATION = ("binary", "multiclass")
TASKS = (*CLASSIFICATION, "regression")


@dataclass(frozen=True)
class Facts:
    """What presets and reasons may know about the rows being cross-validated."""

    task: str
    rows: int
    columns: int
    classes: int
    sparse: bool = False
    seed: int = 0
    text: bool = False  # whether words are among the columns

    @property
    def regression(self) -> bool:
        return self.task == "regression"

    @property
    def outputs(self) -> int:
        return self.classes if self.classes > 2 else 1

    @property
    def cells(self) -> int:
        """That hold a value: most of a sparse table's do not."""
        return self.rows * min(self.columns, 2000)


@dataclass(frozen=True)
class Entry:
    """One value of an option. `build` takes the facts and the parameters, and describes what to fit."""

    name: str
    help: str
    build: Callable[..., Any] = lambda facts: None
    parameters: tuple["Setting", ...] = ()
    tasks: tuple[str, ...] = TASKS
    objection: Callable[[Facts], str] = lambda facts: ""
    traits: frozenset[str] = frozenset()
    modules: tuple[str, ...] = ()  # imported ahead of time, so that workers start warm
    # Rough needs for one fold, from the blueprint's arguments. Measured runs correct the seconds.
    memory: Callable[[Facts, dict[str, Any]], float] = lambda facts, built: 0
    seconds: Callable[[Facts, dict[str, Any]], float] = lambda facts, built: 0

    def why_not(self, facts: Facts) -> str:
        """The reason that this does not apply to a table, if there is one."""
        return wrong_task(self.tasks, facts) or self.objection(facts)


def wrong_task(tasks: tuple[str, ...], facts: Facts) -> str:
    needed = "classes" if tasks == CLASSIFICATION else f"a {' or '.join(tasks)} target"
    return "" if facts.task in tasks else f"it needs {needed}, and this target is {facts.task}"


@dataclass(frozen=True)
class Setting:
    """One key of a recipe."""

    key: str
    default: Any
    values: Values
    help: str
    label: str = ""  # settings with a label get a row on the Lab screen
    entries: tuple[Entry, ...] = ()
    stops: tuple[Any, ...] = ()  # the numbers that the arrow keys visit
    tasks: tuple[str, ...] = TASKS
    needs_native: bool = False  # a model's parameter that acts only on categories left whole

    @property
    def name(self) -> str:
        return self.key.rpartition(".")[2]

    @property
    def choices(self) -> tuple[Any, ...]:
        return self.values.names if isinstance(self.values, OneOf | AnyOf) else self.stops

    def entry(self, name: str) -> Entry:
        return next(entry for entry in self.entries if entry.name == name)


def one_of(key: str, label: str, help: str, entries: Iterable[Entry]) -> Setting:
    """An option that holds one entry, the first by default."""
    entries = tuple(entries)
    return Setting(key, entries[0].name, OneOf(tuple(entry.name for entry in entries)), help, label, entries)


def any_of(key: str, label: str, help: str, entries: Iterable[Entry], default: tuple[str, ...]) -> Setting:
    entries = tuple(entries)
    return Setting(key, default, AnyOf(tuple(entry.name for entry in entries)), help, label, entries)


def word(key: str, help: str, *names: str) -> Setting:
    return Setting(key, names[0], OneOf(names), help)


def whole(key: str, default: int, low: int, high: int, help: str) -> Setting:
    return Setting(key, default, Number(low, high, whole=True), help)


def share(key: str, default: float, help: str) -> Setting:
    return Setting(key, default, Number(0, 1, above=True), help)


def preset(key: str, help: str, low: float, high: float, whole: bool = False, above: bool = False) -> Setting:
    """A number that follows the table's size and task until it is set."""
    return Setting(key, "auto", Number(low, high, whole, above, words=("auto",)), help)


def settled(chosen: dict[str, Any], **presets: Any) -> dict[str, Any]:
    """The chosen parameters, with presets in place of each `auto`."""
    return presets | {name: value for name, value in chosen.items() if value != "auto"}


def traits(*names: str) -> frozenset[str]:
    return frozenset(names)
