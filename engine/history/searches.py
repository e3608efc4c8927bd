"""What to expect of recipes that a search chose, whose own scores flatter."""

from engine.history.runs import as_stored
from engine.history.store import History
from engine.recipe import Recipe


class Searches:
    def __init__(self, history: History) -> None:
        self.history = history

    def note(self, content: str, target: str, recipe: Recipe, corrected: float, tried: int) -> None:
        with self.history.transaction() as database:
            database.execute(
                "INSERT OR REPLACE INTO searches VALUES (?, ?, ?, ?, ?)",
                (content, target, as_stored(recipe), corrected, tried),
            )

    def of(self, content: str, target: str, recipe: Recipe) -> tuple[float, int] | None:
        """The corrected score, and how many members were tried."""
        query = "SELECT corrected, tried FROM searches WHERE content = ? AND target = ? AND recipe = ?"
        with self.history.transaction() as database:
            return database.execute(query, (content, target, as_stored(recipe))).fetchone()
