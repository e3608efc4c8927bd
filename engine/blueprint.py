"""Descriptions of scikit-learn objects, which can be compared and sent without importing them."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from pkgutil import resolve_name
from typing import Any

# Stands for the thread count, which is known only when a task starts and never changes a result.
THREADS = "<threads>"


@dataclass(frozen=True)
class Blueprint:
    path: str
    arguments: dict[str, Any] = field(default_factory=dict)

    def create(self, threads: int = 1) -> Any:
        return resolve_name(self.path)(**_created(self.arguments, threads))

    def parts(self) -> Iterator["Blueprint"]:
        """Itself, and every blueprint inside it."""
        yield self
        yield from _inside(self.arguments)

    def with_(self, **arguments: Any) -> "Blueprint":
        return Blueprint(self.path, self.arguments | arguments)


def make(path: str, /, **arguments: Any) -> Blueprint:
    """A blueprint for `path(**arguments)`. A path that starts with a dot is one of our own steps."""
    return Blueprint(f"engine.steps{path}" if path.startswith(".") else path, arguments)


def chain(**steps: Blueprint) -> Blueprint:
    return make("sklearn.pipeline.Pipeline", steps=list(steps.items()))


def _inside(value: Any) -> Iterator[Blueprint]:
    if isinstance(value, Blueprint):
        yield from value.parts()
    elif isinstance(value, dict | list | tuple):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _inside(item)


def _created(value: Any, threads: int) -> Any:
    match value:
        case Blueprint():
            return value.create(threads)
        case dict():
            return {name: _created(item, threads) for name, item in value.items()}
        case list() | tuple():
            return type(value)(_created(item, threads) for item in value)
    return threads if value == THREADS else value
