"""From raw columns to typed values, with a description of each."""

import re
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np
import pandas as pd

from engine.catalog.table import KIND
from engine.data.cells import Cells
from engine.data.compounds import find_compound
from engine.data.conventions import Conventions, is_text
from engine.data.kinds import Verdict, find_kind
from engine.data.table import Column
from engine.errors import InputError, counted, unknown
from engine.protocol import Finding
from engine.recipe import Recipe
from engine.steps.cells import to_boolean
from engine.steps.columns import Columns, kind_of
from engine.steps.forms import Tally, parse_cells, parse_column

_SHORT_CODE = re.compile(r"[A-Z]{1,6}")
_MANY_ROWS = 50_000


def profile(
    frame: pd.DataFrame, recipe: Recipe, separator: str | None, typed: bool
) -> tuple[dict[str, Column], Columns, list[Finding]]:
    """`typed` says that the source knows text from numbers, as a CSV file does not."""
    chosen = recipe.per_column(KIND)
    for name in chosen.keys() - set(frame):
        raise unknown("column", name, frame)
    raw = examine(frame, recipe)
    verdicts = {cells.name: _overruled(find_kind(cells), chosen.get(cells.name)) for cells in raw}
    na_marks_gaps = any(
        verdicts[cells.name].read_as in ("number", "boolean", "date") and is_text(cells.raw) and "NA" in cells.levels
        for cells in raw
    )
    columns, values, tally = {}, {}, Tally()
    for cells in raw:
        verdict = verdicts[cells.name]
        form = cells.form(verdict.read_as)
        if verdict.read_as == "category" and na_marks_gaps and "NA" in cells.levels and not _short_codes(cells.levels):
            form["aliases"] = {"NA": None}
        if is_text(cells.raw):
            values[cells.name] = parse_cells(cells.codes, cells.distinct, form, cells.name, tally)
        else:
            values[cells.name] = parse_column(cells.raw, form, cells.name, tally)
        if tally.unreadable[cells.name] and not tally.read[cells.name]:
            example = tally.examples[cells.name]
            raise InputError(
                f"Column {cells.name!r} cannot be a {verdict.kind}: it holds only {example!r} and the like."
            )
        columns[cells.name] = _described(
            cells, verdict, form, values[cells.name], separator, typed, cells.name in chosen
        )
    findings = [Finding("ambiguous", name, column.doubt) for name, column in columns.items() if column.doubt]
    return columns, values, findings + unreadable_findings(tally)


def unreadable_findings(tally: Tally) -> list[Finding]:
    return [
        Finding(
            "unreadable_cells",
            name,
            f"In {name!r}, {counted(count, 'unreadable cell')} read as missing, such as {tally.examples[name][:40]!r}.",
        )
        for name, count in (+tally.unreadable).items()
    ]


def examine(frame: pd.DataFrame, recipe: Recipe) -> list[Cells]:
    """A column that shows no convention of its own follows the rest of the file."""
    chosen = Conventions.chosen_in(recipe)
    with ThreadPoolExecutor(2) as threads:  # Arrow and pandas let go of the interpreter while they count cells
        each = threads.map if len(frame) > _MANY_ROWS else map
        raw = list(each(lambda own: Cells(str(own[0]), own[1], chosen), frame.items()))
    shared = Conventions.shared_by(cells.shown for cells in raw)
    for cells in raw:
        cells.conventions = cells.conventions.otherwise(shared)
    return raw


def _overruled(found: Verdict, chosen: str | None) -> Verdict:
    if chosen is None:
        return found
    return Verdict(chosen, "set by you", found.read_as if chosen in ("id", "constant") else chosen)


def _short_codes(levels: Iterable[str | None]) -> bool:
    """Among EU and APAC, NA is North America, whatever it means elsewhere in the file."""
    return all(_SHORT_CODE.fullmatch(level) for level in levels if level)


def _described(
    cells: Cells, verdict: Verdict, form: dict[str, Any], values: Any, separator: str | None, typed: bool, chosen: bool
) -> Column:
    gaps = pd.isna(values)
    missing = int(gaps.sum())
    # The distinct cells' values, from one row that holds each.
    row_of_cell = np.zeros(len(cells.distinct) + 1, np.intp)
    row_of_cell[cells.codes] = np.arange(len(cells.codes))
    rows = row_of_cell[:-1][cells.counts > 0]
    distinct = len(pd.unique(values[rows[~gaps[rows]]]))
    kind, reason = verdict.kind, verdict.reason
    if not chosen and kind != "constant" and (distinct == 0 or (distinct == 1 and not missing)):
        kind, reason = "constant", "the same in every row"
    compound = None
    if kind in ("category", "id") and kind_of(values) == "category":
        compound = find_compound(values.categories.tolist())
    if compound:
        reason += f"; {len(compound.kinds)} parts, cut at {compound.separator}"
    label_type = _label_type(cells, typed)
    return Column(
        name=cells.name,
        kind=kind,
        reason=reason,
        form=form,
        missing=missing,
        distinct=distinct,
        examples=tuple(str(cell).strip()[:40] for cell in cells.distinct[:4] if str(cell).strip())[:3],
        label_type=label_type,
        spellings=_spellings(cells, label_type) if form["kind"] == "boolean" else (False, True),
        compound=compound,
        doubt=cells.doubt(form["kind"], separator),
    )


def _label_type(cells: Cells, typed: bool) -> type:
    """The type that `pandas.read_csv` would give, or that a typed source holds."""
    if typed and all(isinstance(cell, str) for cell in cells.tried):
        return str
    texts = {str(cell).strip().lower() for cell in cells.tried}
    if texts <= {"true", "false"}:
        return bool
    if all(re.fullmatch(r"[-+]?(0|[1-9]\d*)", text) for text in texts):
        return int
    return float if all(re.fullmatch(r"[-+]?(0|[1-9]\d*)(\.\d+)?", text) for text in texts) else str


def _spellings(cells: Cells, label_type: type) -> tuple[Any, Any]:
    """The commonest way in which the file writes false and true."""
    if label_type is not str:
        return label_type(0), label_type(1)
    by_count = np.argsort(cells.counts, kind="stable")
    spelling = {to_boolean(cells.distinct[at]): str(cells.distinct[at]).strip() for at in by_count}
    return spelling.get(False, "False"), spelling.get(True, "True")
