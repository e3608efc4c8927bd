"""Answers requests, several at a time, until the pipe closes."""

import asyncio
import contextlib
import functools
import pickle
import pkgutil
import signal
import threading
import traceback
from collections.abc import Callable
from typing import IO, Any

from engine.errors import LabError
from engine.folders import home_folder
from engine.limits import SUGGEST_SAMPLE
from engine.protocol import Cancel, Event, Failed, Finished, Request
from engine.runtime.cluster import Cluster
from engine.runtime.workers import Workers
from engine.runtime.workspace import Workspace

_SECONDS_TO_END = 1.0


class Server:
    def __init__(self, requests: IO[bytes], events: IO[bytes], workers: Workers | Cluster) -> None:
        self._requests, self._events, self._workers = requests, events, workers
        self._answering: dict[int, asyncio.Task[None]] = {}

    @functools.cached_property
    def _workspace(self) -> Workspace:
        return Workspace(self._workers)

    async def serve(self, end_by_force: Callable[[], None]) -> None:
        loop, closed = asyncio.get_running_loop(), asyncio.Event()
        for ending in (signal.SIGTERM, signal.SIGHUP):
            loop.add_signal_handler(ending, closed.set)
        threading.Thread(target=self._listen, args=(loop, closed), daemon=True).start()
        await closed.wait()
        # A thread that is reading a large file cannot be interrupted.
        deadline = threading.Timer(_SECONDS_TO_END, end_by_force)
        deadline.daemon = True
        deadline.start()
        for answering in self._answering.values():
            answering.cancel()
        self._workers.stop()

    def _listen(self, loop: asyncio.AbstractEventLoop, closed: asyncio.Event) -> None:
        with contextlib.suppress(RuntimeError):  # the loop has ended
            try:
                with contextlib.suppress(EOFError):
                    while True:
                        loop.call_soon_threadsafe(self._receive, *pickle.load(self._requests))
            finally:
                loop.call_soon_threadsafe(closed.set)

    def _receive(self, ticket: int, request: Request) -> None:
        if not isinstance(request, Cancel):
            self._answering[ticket] = asyncio.create_task(self._answer(ticket, request))
            self._answering[ticket].add_done_callback(lambda _: self._answering.pop(ticket))
        elif answering := self._answering.get(ticket):
            answering.cancel()

    async def _answer(self, ticket: int, request: Request) -> None:
        try:
            handler: Any = await self._workspace.aside(pkgutil.resolve_name, request.handler)
            self._send(ticket, Finished(await handler(self._workspace, request, functools.partial(self._send, ticket))))
        except LabError as error:
            self._send(ticket, Failed(error))
        except MemoryError:
            self._send(ticket, Failed(LabError(f"The lab ran out of memory. {SUGGEST_SAMPLE}")))
        except Exception as error:
            traceback.print_exc()
            message = f"Unexpected {type(error).__name__}: {str(error)[:200]}. See {home_folder() / 'engine.log'}"
            self._send(ticket, Failed(LabError(message)))

    def _send(self, ticket: int, event: Event) -> None:
        with contextlib.suppress(BrokenPipeError):
            self._events.write(pickle.dumps((ticket, event)))
            self._events.flush()
