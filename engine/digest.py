"""Short names for content, for keys in the cache and the history."""

import contextlib
import functools
import sys
from importlib import metadata
from pathlib import Path
from typing import Any

import xxhash

_LIBRARIES: tuple[str, ...] = ("numpy", "scipy", "pandas", "pyarrow", "scikit-learn", "joblib", "imbalanced-learn")
_LIBRARIES += ("lightgbm", "catboost", "xgboost", "xgboost-cpu")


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
    return digest(sys.version_info[:2], *sources, library_versions())


@functools.cache
def library_versions() -> dict[str, str]:
    """Of those that are installed, by the names under which they are."""
    versions = {}
    for name in _LIBRARIES:
        with contextlib.suppress(metadata.PackageNotFoundError):
            versions[name] = metadata.version(name)
    return versions
