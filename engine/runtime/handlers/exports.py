"""Fits a recipe on all rows and saves it."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from engine.data.table import Table
from engine.errors import InputError, counted
from engine.export.model_file import save_model
from engine.protocol import Experiment, Export, Exported, Finding, Progress, Tell
from engine.runtime.fitting import fitted_pipeline
from engine.runtime.reports import report
from engine.runtime.results import Results
from engine.runtime.validation import cross_validate
from engine.runtime.workspace import Workspace
from engine.steps.forms import read_target


async def export(workspace: Workspace, request: Export, tell: Tell) -> Exported:
    results = await cross_validate(workspace, request.experiment, tell)
    tell(Progress("fitting on all rows"))
    table, rows, y, findings = await workspace.aside(_all_rows, workspace, request.experiment, results)
    pipeline = await fitted_pipeline(workspace, results, table, rows, y)
    tell(Progress("saving"))
    await workspace.aside(
        save_model, pipeline, Path(request.path), report(results), results.plan.target["name"], table.read
    )
    return Exported(request.path, Path(request.path).stat().st_size, len(y), findings)


def _all_rows(
    workspace: Workspace, experiment: Experiment, results: Results
) -> tuple[Table, np.ndarray, np.ndarray, list[Finding]]:
    """The rows that have a target and pass the `rows` formula, the holdout among them."""
    problem, target = results.problem, results.plan.target
    table = problem.table
    if table.sampled_from and experiment.recipe["export_rows"] == "all":
        read = {target["name"], *problem.rules.reads, *(name for inputs in results.inputs for name in inputs.names)}
        kinds = {f"kinds.{name}": table.columns[name].form["kind"] for name in read}
        try:
            problem = workspace.problem(
                replace(
                    experiment,
                    recipe=experiment.recipe.with_(
                        {"sample": "all", "holdout": 0, "task": "auto", "positive": "", **kinds}
                    ),
                )
            )
        except InputError as error:
            raise InputError(f"{error} To fit the export on the sample alone, set export_rows=sample.") from None
        shift = table.read.get("first_index", 0) - problem.table.read.get("first_index", 0)
        table = replace(problem.table, matrix=problem.table.matrix[:, shift:]) if shift else problem.table
    rows = problem.rules.rows[problem.rules.passing]
    y = read_target(table.values[target["name"]][rows], target)
    known = y >= 0 if "levels" in target else np.isfinite(y)
    message = f"The export leaves out {counted(int((~known).sum()), 'row')} of classes that the sample lacks."
    return table, rows[known], y[known], [] if known.all() else [Finding("missing_target", target["name"], message)]
