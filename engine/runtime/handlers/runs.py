"""Requests that cross-validate."""

from dataclasses import replace

from engine.catalog.entry import Facts
from engine.errors import InputError, LabError
from engine.protocol import Describe, Experiment, Progress, Report, Run, Tell
from engine.protocol.history import RunRecord
from engine.protocol.sweeps import Comparison, Sweep
from engine.runtime.reports import record, report
from engine.runtime.validation import Members, cross_validate, together
from engine.runtime.workspace import Workspace


async def describe(workspace: Workspace, request: Describe, tell: Tell) -> Facts:
    return (await workspace.aside(workspace.problem, request.experiment)).facts


async def run(workspace: Workspace, request: Run, tell: Tell) -> Report:
    found = report(await cross_validate(workspace, request.experiment, tell, request.by_size))
    if found.reduction:
        before = await workspace.aside(_seconds_without_reducer, workspace, request.experiment)
        found = replace(found, reduction=replace(found.reduction, fit_seconds=(before, found.reduction.fit_seconds[1])))
    return (
        await workspace.aside(workspace.recorded, request.experiment, found, request.change)
        if request.recorded
        else found
    )


def _seconds_without_reducer(workspace: Workspace, experiment: Experiment) -> float | None:
    """Only if that has been fitted: it may be the very fit that the reducer is there to avoid."""
    try:
        problem, plan, inputs = workspace.plan(replace(experiment, recipe=experiment.recipe.with_({"reducer": "none"})))
    except InputError:
        return None
    answers = workspace.scheduler.known(Members(workspace, problem, plan, inputs).task(0, problem.splits[0]))
    return answers and answers.details["fit_seconds"]


async def sweep(workspace: Workspace, request: Sweep, tell: Tell) -> Comparison:
    outcomes: list[RunRecord | str | None] = [None] * len(request.variants)
    errors = []

    async def one(at: int) -> None:
        variant = request.variants[at]
        experiment = replace(request.experiment, recipe=variant.recipe)
        try:
            found = record(await cross_validate(workspace, experiment))
            change = "sweep: " + ", ".join(f"{key}={value}" for key, value in variant.values)
            outcomes[at] = await workspace.aside(workspace.record, experiment, found, change)
        except LabError as error:
            outcomes[at] = str(error)
            errors.append(error)
        tell(
            Progress(
                "comparing",
                len(outcomes) - outcomes.count(None),
                len(outcomes),
                Comparison(request.variants, tuple(outcomes)),
            )
        )

    tell(Progress("comparing", 0, len(outcomes)))
    await together(map(one, range(len(outcomes))))
    if len(errors) == len(outcomes):
        raise errors[0]
    return Comparison(request.variants, tuple(outcomes))
