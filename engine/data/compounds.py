"""Finds text such as `B/0/P` or `0001_01` that holds several values."""

from collections import Counter
from collections.abc import Sequence

from engine.data.table import Compound

_SEPARATORS = "/_-|:"
_FEWEST_LEVELS = 8
_MOST_PARTS = 5
_LEVELS_TRIED = 20_000


def find_compound(levels: Sequence[str]) -> Compound | None:
    if len(levels) < _FEWEST_LEVELS:
        return None
    tried = levels[:_LEVELS_TRIED]
    for separator in _SEPARATORS:
        marks, count = Counter(level.count(separator) for level in tried).most_common(1)[0]
        if not 0 < marks < _MOST_PARTS or count < 0.95 * len(tried):
            continue
        parts = list(zip(*(level.split(separator) for level in tried if level.count(separator) == marks), strict=True))
        kinds = tuple(map(_kind_of_part, parts))
        if any(kinds) and all(map(all, parts)):
            return Compound(separator, kinds)
    return None


def _kind_of_part(pieces: tuple[str, ...]) -> str | None:
    different = set(pieces)
    if len(different) == 1:
        return None
    if all(piece.strip().replace(".", "", 1).isdecimal() for piece in different):
        # The number in `row_17` would tell a model where a row stands in the file.
        return "number" if len(different) < len(pieces) else None
    return "category" if len(different) < 0.95 * len(pieces) else None
