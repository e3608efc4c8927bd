"""Saving what a screen lists."""

from pathlib import Path

import pandas as pd

from engine.export.tables import CsvWriter
from engine.files import users_file
from engine.protocol import Tell
from engine.protocol.comparing import SaveTable
from engine.runtime.workspace import Workspace


async def save_table(workspace: Workspace, request: SaveTable, tell: Tell) -> None:
    def write() -> None:
        with users_file(Path(request.path)) as file:
            CsvWriter(file).write(pd.DataFrame(request.rows, dtype=object))

    await workspace.aside(write)
