"""The history: SQLite, versioned, never evicted. It keeps the default journal, since WAL is unsafe on NFS."""

import contextlib
import json
import os
import sqlite3
import time
import zlib
from collections.abc import Iterator
from pathlib import Path

from engine.errors import LabError
from engine.folders import damage_notice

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


class _Damaged(Exception):
    pass


class _SetAside(LabError):
    pass


_DAMAGE = (_Damaged, json.JSONDecodeError, zlib.error)
_DAMAGE_CODES = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)


class History:
    """One that is damaged is set aside, never overwritten, and `damage_notice` then says so."""

    def __init__(self, folder: Path) -> None:
        self.path = folder / "history.sqlite"
        self._checked = False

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
        if not self._checked:
            self._checked = True
            with contextlib.suppress(_SetAside), self._opened() as database:
                if database.execute("PRAGMA quick_check(1)").fetchone() != ("ok",):
                    raise _Damaged
        with self._opened() as database:
            yield database

    @contextlib.contextmanager
    def _opened(self) -> Iterator[sqlite3.Connection]:
        try:
            # Not `touch`: closing a descriptor of the file would drop the locks that our other threads hold on it.
            with contextlib.suppress(FileExistsError):
                os.close(os.open(self.path, os.O_CREAT | os.O_EXCL, 0o600))
            opened = self.path.stat()
            with contextlib.closing(sqlite3.connect(self.path, timeout=30)) as database, database:
                database.execute("BEGIN IMMEDIATE")
                self._migrate(database)
                yield database
        except (sqlite3.Error, OSError, *_DAMAGE) as error:
            if isinstance(error, _DAMAGE) or getattr(error, "sqlite_errorcode", 0) & 0xFF in _DAMAGE_CODES:
                raise self._set_aside(opened) from None
            raise self._unusable(error) from None

    def _set_aside(self, damaged: os.stat_result) -> LabError:
        aside = self.path.with_name(f"history-damaged-{time.strftime('%Y%m%d-%H%M%S')}-{os.urandom(2).hex()}.sqlite")
        try:
            if os.path.samestat(self.path.stat(), damaged):  # else another lab has just done it
                for ending in ("-journal", ""):
                    with contextlib.suppress(FileNotFoundError):
                        Path(f"{self.path}{ending}").rename(f"{aside}{ending}")
        except OSError as error:
            return self._unusable(error)
        return _SetAside(damage_notice(self.path.parent))

    def _unusable(self, error: Exception) -> LabError:
        return LabError(f"The history {self.path} cannot be used ({error}). LAB_HOME chooses another folder.")

    def _migrate(self, database: sqlite3.Connection) -> None:
        (version,) = database.execute("PRAGMA user_version").fetchone()
        if version > len(_MIGRATIONS):
            raise LabError(f"The history {self.path} was written by a newer lab. Upgrade, or set LAB_HOME.")
        for number, statements in enumerate(_MIGRATIONS[version:], version + 1):
            for statement in (*statements, f"PRAGMA user_version = {number}"):
                database.execute(statement)
