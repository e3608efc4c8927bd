"""Asks the engine, and starts another if that one has died."""

import itertools
import queue
from collections.abc import Callable
from typing import Any, Self

from engine.connection import Connection
from engine.protocol import Event, Failed, Finished, Progress, Request


class Client:
    """With `warm`, the workers start at once, while the table is still being chosen or read.

    `scheduler` is the address of a Dask cluster, whose workers then take the place of ours.
    """

    def __init__(self, jobs: int | None = None, warm: bool = True, scheduler: str | None = None) -> None:
        self._arguments = (jobs or 0, int(warm), scheduler or "")
        self._connection, self._closed = Connection(*self._arguments), False
        self._tickets = itertools.count()

    @property
    def pid(self) -> int:
        return self._connection.pid

    def send(self, request: Request, listener: Callable[[Event], Any]) -> int:
        """Returns a ticket for `cancel`. The listener is called from another thread."""
        if self._connection.stopped and not self._closed:
            self._connection = Connection(*self._arguments)
        self._connection.send(ticket := next(self._tickets), request, listener)
        return ticket

    def cancel(self, ticket: int) -> None:
        self._connection.cancel(ticket)

    def call(
        self,
        request: Request,
        on_progress: Callable[[Progress], Any] = lambda progress: None,
        on_interrupt: Request | None = None,
    ) -> Any:
        """Waits for the answer. With `on_interrupt`, the first Ctrl+C sends that request, and the waiting goes on."""
        events: queue.SimpleQueue[Event] = queue.SimpleQueue()
        ticket = self.send(request, events.put)

        def ending() -> Finished | Failed:
            while isinstance(event := events.get(), Progress):
                on_progress(event)
            return event

        try:
            event = ending()
        except KeyboardInterrupt:
            if on_interrupt is None:
                raise
            self.send(on_interrupt, lambda event: None)
            event = ending()
        finally:
            self.cancel(ticket)
        if isinstance(event, Failed):
            raise event.error
        return event.answer

    def close(self) -> None:
        self._closed = True
        self._connection.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()
