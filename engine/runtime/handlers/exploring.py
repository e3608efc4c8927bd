"""Requests of the Data screen."""

import functools

from engine.digest import digest
from engine.errors import InputError, LabError
from engine.exploring import profiles
from engine.exploring.correlations import correlations
from engine.exploring.gaps import gap_map
from engine.exploring.pages import page
from engine.exploring.pairs import pair
from engine.exploring.sheet import Batch, Sheet, as_prepared, as_read, first_batch, fitted_through
from engine.planning.inputs import Inputs
from engine.planning.plan import Stage
from engine.protocol import Experiment, Tell
from engine.protocol.exploring import (
    Correlate,
    Correlations,
    GapMap,
    ListRows,
    MapGaps,
    Outcome,
    Overview,
    Page,
    Pair,
    PlotPair,
    ProfileColumns,
    Subject,
    TraceColumns,
)
from engine.runtime.scheduler import Task
from engine.runtime.workspace import Workspace

_DIGITS_AS_READ, _DIGITS_PREPARED = 15, 5


async def profile_columns(workspace: Workspace, request: ProfileColumns, tell: Tell) -> Overview:
    return await workspace.aside(_overview, workspace, request.subject, await _sheet(workspace, request.subject))


async def trace_columns(workspace: Workspace, request: TraceColumns, tell: Tell) -> dict[str, Outcome]:
    def trace(experiment: Experiment) -> dict[str, Outcome]:
        batch, rest, _ = _before_reducer(workspace, experiment)
        batch = fitted_through(batch, rest[1:])  # a reducer that chooses among whole columns comes ahead of the matrix
        sheet = as_prepared(workspace.problem(experiment), batch)
        return profiles.outcomes(sheet, _as_read(workspace, experiment).columns)

    return await workspace.aside(trace, request.experiment)


async def map_gaps(workspace: Workspace, request: MapGaps, tell: Tell) -> GapMap:
    return await workspace.aside(gap_map, await _sheet(workspace, request.subject), request.names)


async def correlate(workspace: Workspace, request: Correlate, tell: Tell) -> Correlations:
    return await workspace.aside(correlations, await _sheet(workspace, request.subject), request.names)


async def plot_pair(workspace: Workspace, request: PlotPair, tell: Tell) -> Pair:
    return await workspace.aside(pair, await _sheet(workspace, request.subject), request.across, request.upward)


async def list_rows(workspace: Workspace, request: ListRows, tell: Tell) -> Page:
    digits = _DIGITS_PREPARED if request.subject.for_model else _DIGITS_AS_READ
    return await workspace.aside(page, await _sheet(workspace, request.subject), request.names, request.rows, digits)


def _overview(workspace: Workspace, subject: Subject, sheet: Sheet) -> Overview:
    experiment = subject.experiment
    problem = workspace.problem(experiment)
    inputs, objection = _inputs(workspace, experiment)
    if subject.for_model:
        columns = profiles.model_profiles(sheet, problem.table, inputs.kinds if inputs else ())
    else:
        columns = profiles.read_profiles(sheet, problem.table, experiment.recipe, inputs)
    return Overview(
        columns,
        rows=sheet.rows,
        of_rows=len(problem.rows),
        of_columns=len(sheet.all_names) + 1,
        sealed=len(problem.holdout),
        without_target=problem.table.rows - len(problem.target.known),
        problem=objection,
    )


def _inputs(workspace: Workspace, experiment: Experiment) -> tuple[Inputs | None, str]:
    """The first member's, or why there are none: a recipe that cannot run is mended by looking at its table."""
    try:
        return workspace.plan(experiment)[2][0], ""
    except InputError as error:
        return None, str(error)


async def _sheet(workspace: Workspace, subject: Subject) -> Sheet:
    experiment = subject.experiment
    if not subject.for_model:
        return await workspace.aside(_as_read, workspace, experiment)
    batch, rest, key = await workspace.aside(_before_reducer, workspace, experiment)
    if rest:  # a reducer can take minutes, and a worker can be stopped
        batch = await workspace.scheduler.result(Task(key, "the reducer", fitted_through, (batch, rest)))
    return await workspace.aside(lambda: as_prepared(workspace.problem(experiment), batch))


@functools.lru_cache(maxsize=1)  # each key press asks about the same rows
def _as_read(workspace: Workspace, experiment: Experiment) -> Sheet:
    problem, (inputs, _) = workspace.problem(experiment), _inputs(workspace, experiment)
    return as_read(problem, inputs.values if inputs and inputs.names else {})


@functools.lru_cache(maxsize=1)
def _before_reducer(workspace: Workspace, experiment: Experiment) -> tuple[Batch, tuple[Stage, ...], str]:
    """The rows, the stages from the reducer up to the model, and the key of what those make of the rows."""
    problem, plan, inputs = workspace.plan(experiment)
    stages = plan.members[0].fold_stages[:-1]
    cut = next((at for at, stage in enumerate(stages) if stage.name == "reduce"), len(stages))
    try:
        batch = fitted_through(first_batch(problem, inputs[0].values), stages[:cut])
    except ValueError as error:
        raise LabError(f"The rows cannot be prepared for {plan.members[0].name}: {error}") from None
    return batch, stages[cut:], digest("explored", inputs[0].key, [stage.identity for stage in stages])
