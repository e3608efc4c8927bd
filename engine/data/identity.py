"""What makes two tables the same one. This needs no pandas, so a cached answer comes without importing it."""

import hashlib
from pathlib import Path

import xxhash

from engine.digest import code_version, digest
from engine.errors import file_error
from engine.recipe import Recipe
from engine.source import Source


def fingerprint(source: Source) -> str:
    if not source.is_file:
        return digest(source.scheme, source.location)
    source.require_unchanged()
    path = Path(source.location)
    try:
        with path.open("rb") as file:
            return hashlib.file_digest(file, xxhash.xxh3_128).hexdigest()
    except OSError as error:
        raise file_error("read", path, error) from None


def table_key(content: str, recipe: Recipe) -> str:
    return digest("table", content, recipe.reading, code_version())
