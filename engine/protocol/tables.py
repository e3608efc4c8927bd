"""Opening tables."""

from dataclasses import dataclass
from typing import Any

from engine.protocol.base import Finding, Request
from engine.recipe import Recipe
from engine.source import Source


@dataclass(frozen=True)
class Inspect(Request):
    """Answered with a `TableSummary`."""

    handler = "engine.runtime.handlers.tables:inspect"
    source: Source
    recipe: Recipe


@dataclass(frozen=True)
class RecentTables(Request):
    """Answered with a list of (path, target), the latest first."""

    handler = "engine.runtime.handlers.tables:recent_tables"


@dataclass(frozen=True)
class ColumnSummary:
    name: str
    kind: str
    missing: int
    distinct: int
    reason: str
    task: str | None = None  # what predicting it would be; None where it cannot be a target
    examples: tuple[str, ...] = ()


@dataclass(frozen=True)
class TableSummary:
    rows: int
    columns: list[ColumnSummary]
    read: dict[str, Any]
    warnings: list[Finding]
    width: int  # counts each feature of a sparse table, which `columns` sums up in one line
    sampled_from: int = 0

    def to_document(self) -> dict[str, Any]:
        fields = ("name", "kind", "missing", "distinct", "reason")
        columns = [{name: getattr(column, name) for name in fields} for column in self.columns]
        return {"rows": self.rows, "columns": columns, "read": self.read, "warnings": list(map(vars, self.warnings))}
