"""The history: SQLite, versioned, never evicted. It keeps the default journal, since WAL is unsafe on NFS."""

import contextlib
import sqlite3
import time
from collections.abc import Iterator
from pathlib import Path

from engine.errors import LabError

# Entry n takes a history from version n to n + 1. A released entry never changes.
_MIGRATIONS = (
    (
        "CREATE TABLE tables (path BLOB PRIMARY KEY, target TEXT NOT NULL, opened REAL NOT NULL)",
        "CREATE TABLE holdouts (key TEXT PRIMARY KEY, rows BLOB NOT NULL)",
        "CREATE TABLE used_rows (content TEXT, target TEXT, rows BLOB, PRIMARY KEY (content, target))",
        "CREATE TABLE looks (content TEXT, target TEXT, recipe TEXT, result TEXT, time REAL)",
        """CREATE TABLE searches (
            content TEXT, target TEXT, recipe TEXT, corrected REAL, tried INTEGER,
            PRIMARY KEY (content, target, recipe))""",
        "CREATE TABLE editing (place BLOB, target TEXT, recipe TEXT, baseline TEXT, PRIMARY KEY (place, target))",
        """CREATE TABLE runs (
            content TEXT, target TEXT, recipe TEXT, place BLOB, number INTEGER, scores TEXT, change TEXT,
            name TEXT, starred INTEGER, time REAL, UNIQUE (content, target, recipe))""",
    ),
    ("CREATE TABLE glimpses (split TEXT, recipe TEXT, UNIQUE (split, recipe))",),
)


class History:
    def __init__(self, folder: Path) -> None:
        self.path = folder / "history.sqlite"

    def remember_table(self, path: str, target: str) -> None:
        with self.transaction() as database:
            row = (path.encode(errors="surrogateescape"), target, time.time())
            database.execute("INSERT OR REPLACE INTO tables VALUES (?, ?, ?)", row)

    def recent_tables(self, most: int = 8) -> list[tuple[str, str]]:
        with self.transaction() as database:
            rows = database.execute("SELECT path, target FROM tables ORDER BY opened DESC LIMIT 100").fetchall()
        found = ((path.decode(errors="surrogateescape"), target) for path, target in rows)
        return [(path, target) for path, target in found if Path(path).exists()][:most]

    @contextlib.contextmanager
    def transaction(self) -> Iterator[sqlite3.Connection]:
        try:
            self.path.touch(mode=0o600)
            with contextlib.closing(sqlite3.connect(self.path, timeout=30)) as database, database:
                database.execute("BEGIN IMMEDIATE")
                self._migrate(database)
                yield database
        except (sqlite3.Error, OSError) as error:
            raise LabError(
                f"The history {self.path} cannot be used ({error}). LAB_HOME chooses another folder."
            ) from None

    def _migrate(self, database: sqlite3.Connection) -> None:
        (version,) = database.execute("PRAGMA user_version").fetchone()
        if version > len(_MIGRATIONS):
            raise LabError(f"The history {self.path} was written by a newer lab. Upgrade, or set LAB_HOME.")
        for number, statements in enumerate(_MIGRATIONS[version:], version + 1):
            for statement in (*statements, f"PRAGMA user_version = {number}"):
                database.execute(statement)
