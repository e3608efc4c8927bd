"""Short names for content, for keys in the cache and the history."""

import functools
import sys
from importlib import metadata
from pathlib import Path
from typing import Any

import xxhash


def digest(*parts: Any) -> str:
    """Parts are bytes, or values whose `repr` says all about them."""
    state = xxhash.xxh3_128()
    for part in parts:
        data = part if isinstance(part, bytes) else repr(part).encode(errors="backslashreplace")
        state.update(len(data).to_bytes(8) + data)
    return state.hexdigest()


@functools.cache
def code_version() -> str:
    """Changes with the engine's source and with the libraries, so that no cached result outlives either."""
    sources = [path.read_bytes() for path in sorted(Path(__file__).parent.rglob("*.py"))]
    libraries = ("numpy", "scipy", "pandas", "pyarrow", "scikit-learn", "lightgbm", "catboost")
    return digest(sys.version, *sources, *map(metadata.version, libraries))
