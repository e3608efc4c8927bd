"""Saving a recipe's model, and using it on a file."""

import asyncio
import contextlib
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from engine.data.table import Table
from engine.errors import InputError, LabError, counted
from engine.export.card import Card
from engine.export.check import check, stranger
from engine.export.model_file import load_model, model_bytes
from engine.export.new_rows import NewRows
from engine.export.predicting import predict
from engine.export.requirements import libraries_of, requirements_text
from engine.export.scoring import score
from engine.files import users_file, write_together
from engine.history.runs import as_stored
from engine.protocol import Experiment, Export, Exported, Finding, Progress, Tell
from engine.protocol.exports import PredictFile, ScoreFile, companions, model_path
from engine.recipe import Recipe
from engine.runtime.fitting import fitted_pipeline, raw_rows
from engine.runtime.reports import report
from engine.runtime.results import Results
from engine.runtime.validation import cross_validate
from engine.runtime.workspace import Workspace
from engine.steps.forms import read_target

_ROWS_CHECKED = 1000


async def export(workspace: Workspace, request: Export, tell: Tell) -> Exported:
    experiment, path = request.experiment, Path(request.path)
    beside = companions(model_path(path, experiment.source.location))
    results = await cross_validate(workspace, experiment, tell)
    libraries, found = libraries_of(results.plan.pipeline), report(results)
    async with stranger(libraries) as process:
        tell(Progress("fitting on all rows"))
        table, rows, y, findings = await workspace.aside(_all_rows, workspace, experiment, results)
        pipeline, fitted_rows = await fitted_pipeline(workspace, results, table, rows, y)
        found = await workspace.aside(workspace.recorded, experiment, found, None)
        data = await workspace.aside(model_bytes, pipeline, libraries, {"read": table.read, "run": found.to_document()})
        tell(Progress("checking it without the lab"))
        some = raw_rows(table, rows[:: len(rows) // _ROWS_CHECKED + 1])
        proof = await check(process, data, pipeline, some)
    of_table = (table.content, results.plan.target["name"])
    looks = workspace.holdouts.looks(*of_table)
    card = Card(
        path=path,
        experiment=experiment,
        report=found,
        pipeline=pipeline,
        fingerprint=table.content,
        table_rows=table.sampled_from or table.rows,
        fitted_rows=fitted_rows,
        holdout=dict(looks).get(as_stored(experiment.recipe)),
        looks=len(looks),
        runs=len(workspace.runs.runs(table.content, b"", experiment.target)),
        check=proof,
    )
    texts = {
        "recipe": f"# {card.command}\n{experiment.recipe.to_toml()}",
        "requirements": requirements_text(results.plan.pipeline),
        "card": card.text(),
    }
    with contextlib.suppress(InputError):
        if Recipe().with_file(beside["recipe"]) == experiment.recipe:  # it may be the user's own, with comments
            del beside["recipe"]
    await workspace.aside(write_together, {path: data} | {own: texts[what].encode() for what, own in beside.items()})
    return Exported(request.path, len(data), fitted_rows, libraries, proof, card.usage, findings)


async def predict_file(workspace: Workspace, request: PredictFile, tell: Tell) -> list[Finding]:
    """With probabilities, where there are classes."""
    loop, wanted = asyncio.get_running_loop(), True

    def progress(step: Progress) -> None:
        if not wanted:
            raise LabError("It was stopped.")
        loop.call_soon_threadsafe(tell, step)

    def write() -> list[Finding]:
        rows = NewRows(load_model(Path(request.model)), request.source, Recipe())
        with users_file(Path(request.output)) as file:
            return predict(rows, file, (), "labels" in rows.target, False, progress)

    try:
        return await asyncio.to_thread(write)
    finally:
        wanted = False


async def score_file(workspace: Workspace, request: ScoreFile, tell: Tell) -> dict[str, Any]:
    return await asyncio.to_thread(
        lambda: score(NewRows(load_model(Path(request.model)), request.source, Recipe()), None)
    )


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
