"""Finished runs, and the recipe that was last edited.

Runs belong to a table's content. Its `place`, such as its path, finds them again after the file has changed.
"""

import json
import time
from dataclasses import replace
from typing import Any

from engine.history.store import History
from engine.protocol.history import Editing, RunRecord
from engine.recipe import Recipe

_FIELDS = "recipe, scores, number, target, change, name, starred, time, content"


class RunLog:
    def __init__(self, history: History) -> None:
        self.history = history

    def record(self, content: str, place: bytes, target: str, run: RunRecord, change: str | None) -> RunRecord:
        """A recipe that was run before keeps its number and name."""
        key, of_table = (content, target, as_stored(run.recipe)), "FROM runs WHERE content = ? AND target = ?"
        with self.history.transaction() as database:
            if place != content.encode():  # a file that has moved takes its runs along
                database.execute("UPDATE runs SET place = ? WHERE content = ? AND place != ?", (place, content, place))
            if found := database.execute(f"SELECT {_FIELDS} {of_table} AND recipe = ?", key).fetchone():
                if found[1] != run.scores_as_json():
                    database.execute(
                        "UPDATE runs SET scores = ? WHERE content = ? AND target = ? AND recipe = ?",
                        (run.scores_as_json(), *key),
                    )
                return _record((found[0], run.scores_as_json(), *found[2:]), content)
            number, before = database.execute(f"SELECT max(number), recipe {of_table}", key[:2]).fetchone()
            change = change or (", ".join(run.recipe.changes_from(from_stored(before))) if before else "first run")
            run = replace(run, number=(number or 0) + 1, target=target, change=change, time=time.time())
            row = (*key, place, run.number, run.scores_as_json(), change, "", False, run.time)
            database.execute("INSERT INTO runs VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", row)
            return run

    def runs(self, content: str, place: bytes, target: str | None) -> list[RunRecord]:
        query = (
            f"SELECT {_FIELDS} FROM runs WHERE (content = ? OR place = ?) "
            "AND target = coalesce(?, target) ORDER BY rowid"
        )
        with self.history.transaction() as database:
            return [_record(row, content) for row in database.execute(query, (content, place, target))]

    def has_split(self, content: str, target: str, split: str) -> bool:
        query = "SELECT 1 FROM runs WHERE content = ? AND target = ? AND instr(scores, ?)"
        with self.history.transaction() as database:
            return bool(database.execute(query, (content, target, split)).fetchone())

    def mark(self, content: str, target: str, recipe: Recipe, name: str, starred: bool) -> None:
        with self.history.transaction() as database:
            query = "UPDATE runs SET name = ?, starred = ? WHERE content = ? AND target = ? AND recipe = ?"
            database.execute(query, (name, starred, content, target, as_stored(recipe)))

    def save_editing(self, place: bytes, target: str, editing: Editing) -> None:
        row = (place, target, as_stored(editing.recipe), editing.baseline and as_stored(editing.baseline))
        with self.history.transaction() as database:
            database.execute("INSERT OR REPLACE INTO editing VALUES (?, ?, ?, ?)", row)

    def editing(self, place: bytes, target: str) -> Editing | None:
        with self.history.transaction() as database:
            found = database.execute(
                "SELECT recipe, baseline FROM editing WHERE place = ? AND target = ?", (place, target)
            ).fetchone()
        return Editing(from_stored(found[0]), from_stored(found[1]) if found[1] else None) if found else None


def as_stored(recipe: Recipe) -> str:
    return json.dumps(recipe.to_document(), sort_keys=True)


def from_stored(stored: str) -> Recipe:
    return Recipe().with_document(json.loads(stored))


def _record(row: tuple[Any, ...], content: str) -> RunRecord:
    recipe, scores, number, target, change, name, starred, when, its_content = row
    marks = {"name": name, "starred": bool(starred), "time": when, "current": its_content == content}
    return RunRecord(from_stored(recipe), **json.loads(scores), number=number, target=target, change=change, **marks)
