"""Requests to the history."""

from engine.protocol import Tell
from engine.protocol.ahead import NoteGlimpses
from engine.protocol.history import Editing, ListRuns, LoadEditing, MarkRun, RunRecord, SaveEditing
from engine.runtime.workspace import Workspace


async def list_runs(workspace: Workspace, request: ListRuns, tell: Tell) -> list[RunRecord]:
    return await workspace.aside(lambda: workspace.runs.runs(*workspace.identify(request.source), request.target))


async def mark_run(workspace: Workspace, request: MarkRun, tell: Tell) -> None:
    experiment = request.experiment
    content, _ = await workspace.aside(workspace.identify, experiment.source)
    workspace.runs.mark(content, experiment.target, experiment.recipe, request.name, request.starred)


async def save_editing(workspace: Workspace, request: SaveEditing, tell: Tell) -> None:
    await workspace.aside(
        lambda: workspace.runs.save_editing(workspace.identify(request.source)[1], request.target, request.editing)
    )


async def load_editing(workspace: Workspace, request: LoadEditing, tell: Tell) -> Editing | None:
    return await workspace.aside(lambda: workspace.runs.editing(workspace.identify(request.source)[1], request.target))


async def note_glimpses(workspace: Workspace, request: NoteGlimpses, tell: Tell) -> None:
    await workspace.aside(workspace.glimpses.note, request.split, request.recipes)
