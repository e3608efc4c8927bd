"""Reads a raw column by its form: a dict with its kind and, as needed, its decimal mark, date format and aliases."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from .cells import bounded, distinct, is_gap, plain_text, to_boolean, to_dates, to_level, to_numbers
from .columns import categorical, flags, positions


@dataclass
class Tally:
    """Cells that the model could not use as they were, by column."""

    unreadable: Counter[str] = field(default_factory=Counter)
    read: Counter[str] = field(default_factory=Counter)
    examples: dict[str, str] = field(default_factory=dict)

    def refuse_unreadable_columns(self, forms: dict[str, dict[str, Any]]) -> None:
        """One odd cell is a gap; several, with nothing readable beside them, are the wrong column."""
        for name, count in self.unreadable.items():
            if count > 1 and not self.read[name]:
                kind = forms[name]["kind"]
                raise ValueError(
                    f"Column {name!r} should hold {kind}s, but holds only {self.examples[name]!r} and the like."
                )


def from_levels(codes: np.ndarray, levels: Sequence[str | None], gap: str | None = None) -> pd.Categorical:
    """Categories in sorted order. Code -1 stands for `gap`."""
    spelled = [*levels, gap]
    names = sorted(level for level in dict.fromkeys(spelled) if level is not None)
    position: dict[Any, int] = {level: at for at, level in enumerate(names)}
    return categorical(np.array([position.get(level, -1) for level in spelled])[codes], names)


def parse_column(values: Any, form: dict[str, Any], name: str = "", tally: Tally | None = None) -> Any:
    """One raw column as the kind that `form` names. Parsing twice changes nothing."""
    kind = form["kind"]
    if kind == "number" and values.dtype.kind in "fiub":
        numbers = bounded(pd.Series(values, copy=False).to_numpy(float, na_value=np.nan))
        if tally:
            tally.read[name] += int(np.isfinite(numbers).sum())
        return numbers
    if kind == "date" and isinstance(values.dtype, np.dtype) and values.dtype.kind == "M":
        if tally:
            tally.read[name] += int(pd.notna(values).sum())
        return np.asarray(values).astype("datetime64[s]")
    return parse_cells(*distinct(values), form, name, tally)


def parse_cells(
    codes: np.ndarray, cells: list[Any], form: dict[str, Any], name: str = "", tally: Tally | None = None
) -> Any:
    match form["kind"]:
        case "number":
            parsed = np.append(to_numbers(cells, form.get("decimal") or "."), np.nan)
            values = bounded(parsed)[codes]
        case "date":
            parsed = to_dates([*cells, ""], form.get("spelling", "ISO8601"), bool(form.get("dayfirst")))
            values = parsed[codes]
        case "boolean":
            parsed = np.array([*map(to_boolean, cells), None], dtype=float)
            values = flags(parsed)[codes]
        case "text":
            return np.array([None if is_gap(cell) else plain_text(cell) for cell in cells] + [None], object)[codes]
        case _:
            levels = [to_level(cell) for cell in cells]
            if aliases := form.get("aliases"):
                levels = [aliases.get(level, level) for level in levels]
            return from_levels(codes, levels, form.get("gap"))
    if tally:
        counts, failed = np.bincount(codes[codes >= 0], minlength=len(cells)), pd.isna(parsed[:-1])
        tally.read[name] += int(counts[~failed].sum())
        if odd := [at for at in np.flatnonzero(failed & (counts > 0)) if not is_gap(cells[at])]:
            tally.unreadable[name] += int(counts[odd].sum())
            tally.examples.setdefault(name, str(cells[odd[0]]))
    return values


def respellings(levels: Sequence[str]) -> dict[str, str]:
    """Finds 00123 again after pandas or a spreadsheet has made it 123."""
    numeric = [level for level in levels if level.lstrip("+-").replace(".", "", 1).isdecimal()]
    spellings = {to_level(float(level)): level for level in numeric}
    spellings |= {str(int(level)): level for level in numeric if level.isdecimal() and len(level) < 40}
    known = set(levels)
    return {spelling: level for spelling, level in spellings.items() if spelling and spelling not in known}


def read_target(y: Any, target: dict[str, Any]) -> np.ndarray:
    """Numbers, or class positions with -1 for a label that is no class."""
    y = y if hasattr(y, "dtype") and y.ndim == 1 else pd.Series(np.ravel(np.asarray(y, dtype=object)))
    if "levels" not in target:
        return parse_column(y, target["form"])
    position = {level: at for at, level in enumerate(target["levels"])}
    aliases = {spelling: position[level] for spelling, level in respellings(target["levels"]).items()}
    return positions(parse_classes(y, target["form"]), aliases | position)


def parse_classes(values: Any, form: dict[str, Any]) -> pd.Categorical:
    """Numbers are read as such first, so that +1, 1 and 1.0 are one class."""
    parsed = parse_column(values, form)
    return parsed if isinstance(parsed, pd.Categorical) else parse_column(parsed, {"kind": "category"})
