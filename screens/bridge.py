"""The screens' one way to the engine."""

import asyncio
import contextlib
from collections.abc import Callable
from typing import Any

from engine.client import Client
from engine.errors import ProcessDied
from engine.protocol import Event, Failed, Progress, Request

# Redrawing the results sends up to 16 kB at 120×40, and the link may be slow.
_SECONDS_BETWEEN_REDRAWS = 1.0
_SECONDS_UNANNOUNCED = 0.2  # what ends sooner is drawn only once


class Bridge:
    def __init__(self, client: Client, resources: contextlib.ExitStack, looks_ahead: bool = True) -> None:
        self.client, self.looks_ahead = client, looks_ahead
        self.resources = resources  # closed when the lab ends
        self.on_restart: Callable[[str], Any] = lambda cause: None

    def tell(self, request: Request) -> None:
        """For a request whose answer does not matter, and which must not be cancelled."""
        self.client.send(request, lambda event: None)

    async def call(self, request: Request, on_progress: Callable[[Progress], Any] = lambda progress: None) -> Any:
        """The answer. Cancelling the caller cancels the request, and nothing more is heard of it.

        A request whose process was killed is made once more.
        """
        try:
            return await self._call(request, on_progress)
        except ProcessDied as error:
            self.on_restart(str(error).partition(".")[0])
            return await self._call(request, on_progress)

    async def _call(self, request: Request, on_progress: Callable[[Progress], Any]) -> Any:
        client, loop = self.client, asyncio.get_running_loop()
        began = loop.time()
        ending: asyncio.Future[Event] = loop.create_future()
        latest: list[Progress] = []
        next_redraw = 0.0

        def show_latest() -> None:
            nonlocal next_redraw
            if not ending.done():
                on_progress(latest[-1])
                next_redraw = loop.time() + _SECONDS_BETWEEN_REDRAWS * (latest[-1].partial is not None)
            latest.clear()

        def hear(event: Event) -> None:
            if isinstance(event, Progress):
                if not latest:
                    loop.call_at(max(next_redraw, began + _SECONDS_UNANNOUNCED), show_latest)
                latest.append(event)
            elif not ending.done():
                ending.set_result(event)

        def pass_on(event: Event) -> None:
            with contextlib.suppress(RuntimeError):  # the app has ended
                loop.call_soon_threadsafe(hear, event)

        ticket = client.send(request, pass_on)
        try:
            event: Any = await ending
        finally:
            client.cancel(ticket)
        if isinstance(event, Failed):
            raise event.error
        return event.answer
