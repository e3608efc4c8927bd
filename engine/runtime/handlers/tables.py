"""Requests about tables."""

from engine.protocol import Inspect, Progress, RecentTables, TableSummary, Tell
from engine.runtime.workspace import Workspace


async def inspect(workspace: Workspace, request: Inspect, tell: Tell) -> TableSummary:
    tell(Progress(f"reading {request.source.name}"))
    return await workspace.aside(workspace.summary, request.source, request.recipe)


async def recent_tables(workspace: Workspace, request: RecentTables, tell: Tell) -> list[tuple[str, str]]:
    return await workspace.aside(workspace.history.recent_tables)
