"""Requests that cross-validate. Those that were answered before are answered without importing a model library."""

import pkgutil
import time
from dataclasses import replace

from engine.catalog.entry import Facts
from engine.errors import LabError
from engine.protocol import Describe, Experiment, Progress, Report, Run, Tell
from engine.protocol.history import RunRecord
from engine.protocol.sweeps import Comparison, Sweep
from engine.runtime.scheduler import together
from engine.runtime.workspace import Workspace


async def describe(workspace: Workspace, request: Describe, tell: Tell) -> Facts:
    return (await workspace.aside(workspace.problem, request.experiment)).facts


async def run(workspace: Workspace, request: Run, tell: Tell) -> Report:
    experiment = request.experiment
    found = await _report(workspace, experiment, tell, request.by_size)
    if found.reduction:
        # Only if that has been run: it may be the very fit that the reducer is there to avoid.
        without = replace(experiment, recipe=experiment.recipe.with_({"reducer": "none"}))
        before = await workspace.aside(known_report, workspace, without)
        seconds = before.first_fit_seconds if before else None, found.first_fit_seconds
        found = replace(found, reduction=replace(found.reduction, fit_seconds=seconds))
    return await workspace.aside(workspace.recorded, experiment, found, request.change) if request.recorded else found


def known_report(workspace: Workspace, experiment: Experiment, by_size: bool = False) -> Report | None:
    found = workspace.cache.get(workspace.key_of(("report", by_size), experiment))
    return found if found and workspace.has_run_on(experiment, found.record.split) else None


async def _report(
    workspace: Workspace, experiment: Experiment, tell: Tell | None = None, by_size: bool = False
) -> Report:
    started = time.perf_counter()
    if not (found := await workspace.aside(known_report, workspace, experiment, by_size)):
        workspace.scheduler.workers.warm_up()
        if tell:
            tell(Progress(f"reading {experiment.source.name}"))
        reported = await workspace.aside(pkgutil.resolve_name, "engine.runtime.running:reported")
        found = await reported(workspace, experiment, tell, by_size)
        workspace.cache.offer(workspace.key_of(("report", by_size), experiment), found)
    assert found
    return replace(found, seconds=time.perf_counter() - started)


async def sweep(workspace: Workspace, request: Sweep, tell: Tell) -> Comparison:
    outcomes: list[RunRecord | str | None] = [None] * len(request.variants)
    errors = []

    async def one(at: int) -> None:
        variant = request.variants[at]
        experiment = replace(request.experiment, recipe=variant.recipe)
        try:
            found = await _report(workspace, experiment)
            change = "sweep: " + ", ".join(f"{key}={value}" for key, value in variant.values)
            outcomes[at] = await workspace.aside(workspace.record, experiment, found.record, change)
        except LabError as error:
            outcomes[at] = str(error)
            errors.append(error)
        so_far = Comparison(request.variants, tuple(outcomes))
        tell(Progress("comparing", len(outcomes) - outcomes.count(None), len(outcomes), so_far))

    tell(Progress("comparing", 0, len(outcomes)))
    await together(map(one, range(len(outcomes))))
    if len(errors) == len(outcomes):
        raise errors[0]
    return Comparison(request.variants, tuple(outcomes))
