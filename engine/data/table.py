"""A table, read and typed."""

from dataclasses import dataclass, field
from typing import Any

from engine.protocol import Finding
from engine.steps.columns import Columns


@dataclass(frozen=True)
class Compound:
    separator: str
    kinds: tuple[str | None, ...]  # None for a part that tells rows apart and nothing more


@dataclass(frozen=True)
class Column:
    name: str
    kind: str
    reason: str
    form: dict[str, Any]  # how `Parse` reads it; ids and constants have a form too
    missing: int
    distinct: int
    examples: tuple[str, ...]
    label_type: type = str  # of the values that the user expects back when this is the target
    spellings: tuple[Any, Any] = (False, True)  # a boolean's own two values
    compound: Compound | None = None
    doubt: str = ""  # why it could be read in two ways, and the setting that says which


@dataclass(frozen=True)
class Table:
    key: str  # covers the content and how it was read
    content: str  # covers the content alone
    columns: dict[str, Column]
    values: Columns
    positions: Any  # of its rows among those in the source; they differ in a sample
    read: dict[str, Any] = field(default_factory=dict)
    findings: list[Finding] = field(default_factory=list)
    matrix: Any = None  # a sparse file's features; `values` then holds only its label
    sampled_from: int = 0

    @property
    def rows(self) -> int:
        return len(self.positions)
