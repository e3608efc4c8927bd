"""Fits a cross-validated recipe once, as the pipeline that is exported."""

from typing import Any

import numpy as np

from engine.data.table import Table
from engine.digest import digest
from engine.planning.derived import about
from engine.runtime.results import Results
from engine.runtime.rows import Rows
from engine.runtime.scheduler import Task, together
from engine.runtime.tasks import fit_combiner, fit_member
from engine.runtime.workspace import Workspace
from engine.steps.columns import take
from engine.steps.model import trainable


def raw_rows(table: Table, rows: np.ndarray) -> Any:
    """As a pipeline takes them. They are parsed already, and parsing twice changes nothing."""
    return take(table.values if table.matrix is None else table.matrix, rows)


async def fitted_pipeline(
    workspace: Workspace, results: Results, table: Table, rows: np.ndarray, y: np.ndarray
) -> tuple[Any, int]:
    """The pipeline, and how many of these rows its members were fitted on. The combiner learns from kept answers."""
    plan, pipeline = results.plan, results.plan.pipeline.create()

    def training_rows() -> tuple[Any, np.ndarray, Any]:
        columns, rules = pipeline["parse"].fit_transform(raw_rows(table, rows), y), pipeline["model"].rules
        with about("train_rows"):
            kept = trainable(rules, plan.target, columns, y, np.arange(len(y)))
        return take(columns, kept), y[kept], take(rules.ties(columns), kept)

    training = await workspace.aside(training_rows)
    whole = Rows(digest("whole", table.key, plan.parse, plan.target, plan.folding["rules"], rows.tobytes()), training)
    tasks = [
        Task(
            digest(whole.key, own.pipeline),
            own.name,
            fit_member,
            (own.pipeline,),
            whole,
            workspace.costs.worth_threads(results.problem.rows_key, own),
            memory=own.memory * len(y) / len(results.problem.y),
        )
        for own in plan.members
    ]
    members = await together(map(workspace.scheduler.result, tasks))
    kept = results.kept(range(len(results.problem.repeats[0])))
    pipeline["model"].adopt(members, await workspace.aside(fit_combiner, plan.combiner, kept))
    return pipeline, len(training[1])
