"""Rows reach the workers once, not with every task."""

import functools
from dataclasses import dataclass, field
from typing import Any, Protocol

from engine.errors import LabError
from engine.runtime.cache import ROWS, Cache


class RowsEvicted(LabError):
    """The engine puts the rows back and asks again."""


@dataclass(frozen=True)
class Rows:
    """In the engine. Columns that `base` holds too are not sent again."""

    key: str
    value: Any = field(compare=False)
    base: "Rows | None" = None

    @property
    def own(self) -> Any:
        """With None in the place of each of the base's columns."""
        if self.base is None:
            return self.value
        return {name: None if values is self.base.value.get(name) else values for name, values in self.value.items()}


def joined(own: Any, base: Any) -> Any:
    if base is None:
        return own
    return {name: base[name] if values is None else values for name, values in own.items()}


class Delivered(Protocol):
    """In a worker, with a place to keep what it makes of them."""

    @property
    def key(self) -> str: ...

    @property
    def cache(self) -> Cache: ...

    def load(self) -> Any: ...


@dataclass(frozen=True)
class Stored:
    """Delivered through the cache, which the workers map."""

    cache: Cache
    key: str
    base: "Stored | None" = None

    @classmethod
    def of(cls, rows: Rows, cache: Cache) -> "Stored":
        base = cls.of(rows.base, cache) if rows.base else None
        if not cache.holds(ROWS + rows.key):
            cache.put(ROWS + rows.key, rows.own)
        return cls(cache, rows.key, base)

    @functools.lru_cache(maxsize=4)  # noqa: B019 - equal references share the value, which is the point
    def load(self) -> Any:
        own, base = self.cache.get(ROWS + self.key), self.base and self.base.load()
        if own is None:
            raise RowsEvicted(f"The cache {self.cache.folder} is being emptied while the lab needs it.")
        return joined(own, base)
