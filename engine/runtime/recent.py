"""The few values that were used last."""

from collections.abc import Callable
from typing import Any, TypeVar

T = TypeVar("T")


class Recent(dict[Any, Any]):
    def __init__(self, most: int) -> None:
        self.most = most

    def get_or_make(self, key: Any, make: Callable[[], T]) -> T:
        self[key] = self.pop(key) if key in self else make()
        if len(self) > self.most:
            del self[next(iter(self))]
        return self[key]
