"""Fits a recipe on all rows and saves it."""

from pathlib import Path
from typing import Any

import numpy as np

from engine.data.loading import gather
from engine.data.readers import open_rows
from engine.digest import digest
from engine.errors import InputError, counted
from engine.export.model_file import save_model
from engine.planning.plan import Plan
from engine.planning.problem import Problem
from engine.protocol import Experiment, Export, Exported, Finding, Progress, Tell
from engine.runtime.handlers.runs import THREADED_CELLS, cross_validate, together, with_stored
from engine.runtime.scheduler import Task
from engine.runtime.tasks import Stored, fit_member
from engine.runtime.workspace import Workspace
from engine.steps.columns import take
from engine.steps.forms import read_target


async def export(workspace: Workspace, request: Export, tell: Tell) -> Exported:
    experiment = request.experiment
    results = await cross_validate(workspace, experiment, tell)
    problem, plan = results.problem, results.plan
    tell(Progress("fitting on all rows"))
    pipeline = plan.pipeline.create()
    raw, y, findings = await workspace.aside(_all_rows, experiment, problem, plan)
    columns = await workspace.aside(pipeline["parse"].fit_transform, raw)
    rows = Stored(workspace.cache, digest("all rows", problem.table.key, plan.parse, plan.target, y.tobytes()))
    await workspace.aside(workspace.cache.ensure, rows.key, (columns, y))
    threaded = len(y) * problem.facts.columns > THREADED_CELLS
    tasks = (
        Task(digest(rows.key, member.pipeline), member.name, fit_member, (rows, member.pipeline), threaded)
        for member in plan.members
    )
    members = await together(with_stored(workspace, task, {rows.key: (columns, y)}) for task in tasks)
    ensemble = plan.ensemble.create()
    if ensemble.learns:
        await workspace.aside(ensemble.fit, *results.kept_answers(range(len(problem.repeats[0]))))
    pipeline["model"].adopt(members, ensemble)
    tell(Progress("saving"))
    await workspace.aside(
        save_model, pipeline, Path(request.path), results.report(), plan.target["name"], problem.table.read
    )
    return Exported(request.path, Path(request.path).stat().st_size, len(y), findings)


def _all_rows(experiment: Experiment, problem: Problem, plan: Plan) -> tuple[Any, np.ndarray, list[Finding]]:
    """The rows that have a target, the holdout among them."""
    table, target = problem.table, problem.target
    if not table.sampled_from or experiment.recipe["export_rows"] == "sample":
        return take(table.values if table.matrix is None else table.matrix, target.known), target.y[target.known], []
    experiment.source.require_unchanged()
    try:
        with open_rows(experiment.source, experiment.recipe, whole=True) as rows:
            (frame, matrix), _ = gather(rows)
    except InputError as error:
        raise InputError(f"{error} To fit the export on the sample alone, set export_rows=sample.") from None
    y = read_target(frame[plan.target["name"]], plan.target)
    known = np.flatnonzero(y >= 0 if target.labels else np.isfinite(y))
    message = (
        f"The export leaves out {counted(len(y) - len(known), 'row')} with no target, or a class that the sample lacks."
    )
    findings = [Finding("missing_target", plan.target["name"], message)] if len(known) < len(y) else []
    return take(frame if matrix is None else matrix[:, table.read["first_index"] :], known), y[known], findings
