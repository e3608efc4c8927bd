"""Starts the engine's process and talks to it over two pipes."""

import contextlib
import itertools
import os
import pickle
import queue
import signal
import subprocess
import sys
import threading
from collections.abc import Callable
from pathlib import Path
from typing import Any, Self

from engine.errors import LabError
from engine.folders import home_folder
from engine.protocol import Cancel, Event, Failed, Finished, Progress, Request

_LOG_BYTES = 1_000_000
# Workers get their threads from the scheduler; libraries must not take more by themselves.
_ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")


class Client:
    """With `warm`, the workers start at once, while the table is still being chosen or read.

    `scheduler` is the address of a Dask cluster, whose workers then take the place of ours.
    """

    def __init__(self, jobs: int | None = None, warm: bool = True, scheduler: str | None = None) -> None:
        self.jobs, self.scheduler = jobs, scheduler
        self.log = home_folder() / "engine.log"
        engine_reads, we_write = os.pipe()
        we_read, engine_writes = os.pipe()
        self._requests, self._events = os.fdopen(we_write, "wb"), os.fdopen(we_read, "rb")
        arguments = map(str, (engine_reads, engine_writes, jobs or 0, int(warm), scheduler or ""))
        with self.log.open("wb" if self.log.exists() and self.log.stat().st_size > _LOG_BYTES else "ab") as log:
            self._process = subprocess.Popen(
                [sys.executable, "-m", "engine.runtime", *arguments],
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                pass_fds=(engine_reads, engine_writes),
                cwd=Path(__file__).parent.parent,  # a folder of the user's named `engine` must not be imported
                env=os.environ | _ONE_THREAD | _absolute_folders(),
                process_group=0,  # Ctrl+C reaches only us, and the engine's family can be ended as one
            )
        self.pid = self._process.pid
        os.close(engine_reads)
        os.close(engine_writes)
        self._tickets = itertools.count()
        self._listeners: dict[int, Callable[[Event], Any]] = {}
        self._sending = threading.Lock()
        self.stopped = False
        threading.Thread(target=self._listen, daemon=True).start()

    def send(self, request: Request, listener: Callable[[Event], Any]) -> int:
        """Returns a ticket for `cancel`. The listener is called from another thread."""
        ticket = next(self._tickets)
        self._listeners[ticket] = listener
        self._write(ticket, request)
        if self.stopped:
            self._fail_all()
        return ticket

    def cancel(self, ticket: int) -> None:
        if self._listeners.pop(ticket, None):
            self._write(ticket, Cancel())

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
        with self._sending, contextlib.suppress(OSError):
            self._requests.close()
        try:
            self._process.wait(3)
        except subprocess.TimeoutExpired:
            os.killpg(self.pid, signal.SIGKILL)
            self._process.wait()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def _write(self, ticket: int, request: Request) -> None:
        # A closed pipe means that the engine has ended, which `_listen` reports.
        with self._sending, contextlib.suppress(OSError, ValueError):
            self._requests.write(pickle.dumps((ticket, request)))
            self._requests.flush()

    def _listen(self) -> None:
        try:
            with self._events, contextlib.suppress(EOFError, pickle.UnpicklingError):
                while True:
                    ticket, event = pickle.load(self._events)
                    find = self._listeners.pop if isinstance(event, Finished | Failed) else self._listeners.get
                    if listener := find(ticket, None):
                        listener(event)
        finally:
            self.stopped = True
            self._fail_all()

    def _fail_all(self) -> None:
        for ticket in list(self._listeners):
            if listener := self._listeners.pop(ticket, None):
                listener(Failed(LabError(f"The engine has stopped. Its log is {self.log}")))


def _absolute_folders() -> dict[str, str]:
    """The engine runs in another working folder."""
    chosen = {name: os.environ[name] for name in ("LAB_HOME", "LAB_CACHE") if os.environ.get(name)}
    return {name: str(Path(folder).expanduser().absolute()) for name, folder in chosen.items()}
