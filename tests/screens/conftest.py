import asyncio
import contextlib
import sqlite3

import pytest
from textual.worker import WorkerError

from engine.recipe import Recipe
from lab.app import LabApp
from screens import sitting
from screens.bridge import Bridge


class User:
    """Presses keys, waits for the work that they start, and reads the screen."""

    def __init__(self, pilot):
        self.pilot, self.app = pilot, pilot.app

    async def press(self, *keys):
        await self.pilot.press(*keys)
        await self.wait()

    async def type(self, text):
        await self.press(*text)

    async def wait(self):
        async with asyncio.timeout(90):
            await self.pilot.pause()
            while self.app.type_ahead.busy or any(not worker.is_finished for worker in self.app.workers):
                with contextlib.suppress(WorkerError):
                    await self.app.workers.wait_for_complete()
                await self.pilot.pause()

    async def go_to(self, name):
        """Moves the recipe's cursor to an option or a toggle."""
        rows = self.app.screen.rows
        rows.go_to(
            next(row for row in rows.rows if row.option and name == (row.toggle.name if row.toggle else row.option.key))
        )
        await self.pilot.pause()

    @property
    def sees(self):
        screen = self.app.screen
        return "\n".join(strip.text for strip in screen._compositor.render_strips()).replace("\u00a0", " ")


@pytest.fixture
def launch(engine):
    with sqlite3.connect(engine.folder / "history.sqlite") as history, contextlib.suppress(sqlite3.OperationalError):
        history.executescript(
            "DELETE FROM runs; DELETE FROM editing; DELETE FROM looks; DELETE FROM used_rows; DELETE FROM glimpses"
        )

    @contextlib.asynccontextmanager
    async def launched(data=None, target="y", size=(80, 24), look_ahead=False, looks=None, cut_off=False, **settings):
        if not cut_off:
            sitting.forget()
        source = None if data is None else engine.source(data)
        app = LabApp(Bridge(engine.client, engine, look_ahead), source, target, Recipe().with_(settings), looks)
        async with app.run_test(size=size) as pilot:
            user = User(pilot)
            await user.wait()
            yield user

    return launched
