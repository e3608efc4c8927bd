"""How long a member takes: the catalog's guess, corrected by what was measured here."""

import functools
from typing import TYPE_CHECKING, Any

from engine.runtime.cache import Cache

if TYPE_CHECKING:
    from engine.planning.plan import MemberPlan

_KEY = "costs"
_MOST_KEPT = 2000
_TOO_SHORT = 0.02  # seconds, which are mostly overhead
_THREADED_SECONDS = 0.08  # for a shorter fit, a second thread costs more than it saves


class Costs:
    """Keeps, for each kind of member, measured over guessed seconds: on each table, and on tables at large."""

    def __init__(self, cache: Cache) -> None:
        self.cache = cache

    @functools.cached_property
    def _factors(self) -> dict[Any, float]:
        return self.cache.get(_KEY) or {}

    def of_fold(self, table: str, member: "MemberPlan") -> float:
        kind = tuple(member.seconds)
        return sum(member.seconds.values()) * self._factors.get((table, kind), self._factors.get(kind, 1.0))

    def worth_threads(self, table: str, member: "MemberPlan") -> bool:
        return member.uses_threads and self.of_fold(table, member) > _THREADED_SECONDS

    def learn(self, table: str, member: "MemberPlan", measured: float) -> None:
        if measured < _TOO_SHORT or abs(measured / self.of_fold(table, member) - 1) < 0.2:
            return
        kind, factor = tuple(member.seconds), measured / sum(member.seconds.values())
        self._factors[table, kind], self._factors[kind] = factor, (factor * self._factors.pop(kind, 1.0)) ** 0.5
        while len(self._factors) > _MOST_KEPT:
            del self._factors[next(iter(self._factors))]
        self.cache.offer(_KEY, self._factors)
