"""Recipes whose scores were shown without being chosen. They are no runs, but the best run was picked among them."""

from collections.abc import Iterable

from engine.history.runs import as_stored, from_stored
from engine.history.store import History
from engine.recipe import Recipe


class Glimpses:
    def __init__(self, history: History) -> None:
        self.history = history

    def note(self, split: str, recipes: Iterable[Recipe]) -> None:
        with self.history.transaction() as database:
            rows = [(split, as_stored(recipe)) for recipe in recipes]
            database.executemany("INSERT OR IGNORE INTO glimpses VALUES (?, ?)", rows)

    def on(self, split: str) -> list[Recipe]:
        with self.history.transaction() as database:
            found = database.execute("SELECT recipe FROM glimpses WHERE split = ? ORDER BY rowid", (split,))
            return [from_stored(recipe) for (recipe,) in found]
