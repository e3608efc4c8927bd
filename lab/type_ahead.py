"""Over a poor link, keys arrive in bursts. Each must act on the screen that the one before it has led to."""

import asyncio
import contextlib
from collections.abc import Awaitable, Callable
from typing import Any

from textual.app import App
from textual.events import Event
from textual.message_pump import MessagePump

_PATIENCE_SECONDS = 1  # for a widget that was removed, and will never answer


class TypeAhead:
    """Textual would hand the whole burst to the widget that has the keys now: `e` and a file's name to the Lab."""

    def __init__(self, app: App[Any], deliver: Callable[[Event], Awaitable[None]]) -> None:
        self.app, self.deliver = app, deliver
        self._waiting: list[Event] = []
        self._delivering: asyncio.Task[None] | None = None

    @property
    def busy(self) -> bool:
        return bool(self._waiting)

    def add(self, event: Event) -> None:
        self._waiting.append(event)
        if len(self._waiting) == 1:
            self._delivering = asyncio.create_task(self._deliver_all())

    async def _deliver_all(self) -> None:
        while self._waiting:
            self.app.call_later(self.deliver, self._waiting[0])
            # A key goes to the focused widget and back, its action posts a message, and that may open a window.
            for _ in range(3):
                await self._caught_up(self.app)
                for node in (self.app.focused or self.app.screen).ancestors_with_self if self.app.screen_stack else ():
                    await self._caught_up(node)
            del self._waiting[0]

    async def _caught_up(self, node: MessagePump) -> None:
        if node.call_later((reached := asyncio.Event()).set):
            with contextlib.suppress(TimeoutError):
                await asyncio.wait_for(reached.wait(), _PATIENCE_SECONDS)
