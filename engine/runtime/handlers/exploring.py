"""Requests of the Data screen."""

import functools

from engine.errors import InputError, LabError
from engine.exploring import profiles
from engine.exploring.correlations import correlations
from engine.exploring.gaps import gap_map
from engine.exploring.pages import page
from engine.exploring.pairs import pair
from engine.exploring.sheet import Sheet, as_read, prepared
from engine.planning.inputs import Inputs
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
from engine.runtime.workspace import Workspace

_DIGITS_AS_READ, _DIGITS_PREPARED = 15, 5


async def profile_columns(workspace: Workspace, request: ProfileColumns, tell: Tell) -> Overview:
    return await workspace.aside(_overview, workspace, request.subject)


async def trace_columns(workspace: Workspace, request: TraceColumns, tell: Tell) -> dict[str, Outcome]:
    def trace(experiment: Experiment) -> dict[str, Outcome]:
        sheet = _prepared(workspace, experiment, reduced=False)
        return profiles.outcomes(sheet, set(_sheet(workspace, Subject(experiment)).columns))

    return await workspace.aside(trace, request.experiment)


async def map_gaps(workspace: Workspace, request: MapGaps, tell: Tell) -> GapMap:
    return await workspace.aside(lambda: gap_map(_sheet(workspace, request.subject), request.names))


async def correlate(workspace: Workspace, request: Correlate, tell: Tell) -> Correlations:
    return await workspace.aside(lambda: correlations(_sheet(workspace, request.subject), request.names))


async def plot_pair(workspace: Workspace, request: PlotPair, tell: Tell) -> Pair:
    return await workspace.aside(lambda: pair(_sheet(workspace, request.subject), request.across, request.upward))


async def list_rows(workspace: Workspace, request: ListRows, tell: Tell) -> Page:
    digits = _DIGITS_PREPARED if request.subject.for_model else _DIGITS_AS_READ
    return await workspace.aside(lambda: page(_sheet(workspace, request.subject), request.names, request.rows, digits))


def _overview(workspace: Workspace, subject: Subject) -> Overview:
    experiment = subject.experiment
    problem, sheet = workspace.problem(experiment), _sheet(workspace, subject)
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


@functools.lru_cache(maxsize=1)  # each key press asks about the same sheet
def _sheet(workspace: Workspace, subject: Subject) -> Sheet:
    if subject.for_model:
        return _prepared(workspace, subject.experiment, reduced=True)
    problem, (inputs, _) = workspace.problem(subject.experiment), _inputs(workspace, subject.experiment)
    return as_read(problem, inputs.values if inputs and inputs.names else {})


@functools.lru_cache(maxsize=2)
def _prepared(workspace: Workspace, experiment: Experiment, reduced: bool) -> Sheet:
    problem, plan, inputs = workspace.plan(experiment)
    stages = plan.members[0].fold_stages[:-1]
    names = [stage.name for stage in stages]
    if reduced and "reduce" not in names:
        return _prepared(workspace, experiment, reduced=False)
    if not reduced and "reduce" in names:
        stages = stages[: names.index("reduce")]
    try:
        return prepared(problem, inputs[0].values, stages)
    except ValueError as error:
        raise LabError(f"The rows cannot be prepared for {plan.members[0].name}: {error}") from None
