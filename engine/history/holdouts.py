"""The rows that are set aside, and how well their seal has held."""

import json
import time
import zlib
from collections.abc import Callable
from typing import Any

from engine.history.store import History


class Holdouts:
    """Sets of rows are whole numbers, with one bit for each row of the source."""

    def __init__(self, history: History) -> None:
        self.history = history

    def rows(self, key: str, draw: Callable[[], bytes]) -> bytes:
        """The rows stored under a key, drawn only the first time."""
        with self.history.transaction() as database:
            if found := database.execute("SELECT rows FROM holdouts WHERE key = ?", (key,)).fetchone():
                return bytes(found[0])
            database.execute("INSERT INTO holdouts VALUES (?, ?)", (key, rows := draw()))
            return rows

    def note_use(self, content: str, target: str, rows: int) -> None:
        with self.history.transaction() as database:
            if (used := rows | (before := _used(database, content, target))) != before:
                packed = zlib.compress(used.to_bytes(used.bit_length() // 8 + 1, "little"))
                database.execute("INSERT OR REPLACE INTO used_rows VALUES (?, ?, ?)", (content, target, packed))

    def seen(self, content: str, target: str, rows: int) -> bool:
        with self.history.transaction() as database:
            return bool(rows & _used(database, content, target))

    def note_look(self, content: str, target: str, recipe: str, result: dict[str, Any]) -> None:
        with self.history.transaction() as database:
            database.execute(
                "INSERT INTO looks VALUES (?, ?, ?, ?, ?)", (content, target, recipe, json.dumps(result), time.time())
            )

    def looks(self, content: str, target: str) -> list[tuple[str, dict[str, Any]]]:
        """Each look's recipe and result, whatever the holdout's share was then: a larger one holds a smaller."""
        with self.history.transaction() as database:
            found = database.execute(
                "SELECT recipe, result FROM looks WHERE content = ? AND target = ? ORDER BY rowid", (content, target)
            )
            return [(recipe, json.loads(result)) for recipe, result in found]


def _used(database: Any, content: str, target: str) -> int:
    found = database.execute(
        "SELECT rows FROM used_rows WHERE content = ? AND target = ?", (content, target)
    ).fetchone()
    return int.from_bytes(zlib.decompress(found[0]), "little") if found else 0
