"""A formula's live preview."""

import numpy as np
import pandas as pd

from engine.exploring.pages import cell_texts
from engine.planning.derived import Derived, about
from engine.protocol import Tell
from engine.protocol.formulas import FormulaPreview, PreviewFormula
from engine.runtime.workspace import Workspace
from engine.steps.columns import take
from engine.steps.formula_values import from_column

_ROWS_TRIED, _ROWS_SHOWN = 5000, 8


async def preview(workspace: Workspace, request: PreviewFormula, tell: Tell) -> FormulaPreview:
    return await workspace.aside(_preview, workspace, request)


def _preview(workspace: Workspace, request: PreviewFormula) -> FormulaPreview:
    problem, name = workspace.problem(request.experiment), request.name
    derived = Derived(problem.table, problem.target.description["name"], request.experiment.recipe)
    made, rows = derived.derivation([name], with_fills=False), problem.rows[:: len(problem.rows) // _ROWS_TRIED + 1]
    columns = before = take({source: problem.table.values[source] for source in made.sources}, rows) or {
        "": rows.astype(float)
    }
    with about():
        for stage in made.stages:
            columns = stage.blueprint.create().fit_transform(before := columns)
    read = derived.read_by(f"formulas.{name}", derived.formulas[name])
    shown = [*((before if other == name else columns)[other] for other in read), columns[name]]
    texts = [cell_texts(values[:_ROWS_SHOWN], digits=6) for values in shown]
    value, known = from_column(columns[name]), ~pd.isna(columns[name])
    summary = (
        f"{value.kind}; {len(pd.unique(columns[name][known])):,} distinct "
        f"and {(~known).sum():,} missing in {'a sample of ' * (len(rows) < len(problem.rows))}{len(rows):,} rows"
    )
    if value.kind == "number" and known.any():
        summary += f"; from {np.nanmin(value.array):.6g} to {np.nanmax(value.array):.6g}"
    return FormulaPreview(
        summary + "; learned inside each fold" * made.learns, [*read, name], list(map(list, zip(*texts, strict=True)))
    )
