"""One engine process, and the two pipes that lead to it."""

import contextlib
import os
import pickle
import signal
import subprocess
import sys
import threading
from collections.abc import Callable
from pathlib import Path
from typing import Any

from engine.errors import ProcessDied
from engine.folders import open_log
from engine.protocol import Cancel, Event, Failed, Finished, Request

# Workers get their threads from the scheduler; libraries must not take more by themselves.
_ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")


class Connection:
    def __init__(self, *arguments: object) -> None:
        with open_log("engine") as log:
            engine_reads, we_write = os.pipe()
            we_read, engine_writes = os.pipe()
            self._process = subprocess.Popen(
                [sys.executable, "-m", "engine.runtime", *map(str, (engine_reads, engine_writes, *arguments))],
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                pass_fds=(engine_reads, engine_writes),
                cwd=Path(__file__).parent.parent,  # a folder of the user's named `engine` must not be imported
                env=os.environ | _ONE_THREAD | _absolute_folders(),
                process_group=0,  # Ctrl+C reaches only us, and the engine's family can be ended as one
            )
        os.close(engine_reads)
        os.close(engine_writes)
        self._requests, self._events = os.fdopen(we_write, "wb"), os.fdopen(we_read, "rb")
        self.pid, self.log, self.stopped = self._process.pid, log.name, False
        self._listeners: dict[int, Callable[[Event], Any]] = {}
        self._sending = threading.Lock()
        threading.Thread(target=self._listen, daemon=True).start()

    def send(self, ticket: int, request: Request, listener: Callable[[Event], Any]) -> None:
        self._listeners[ticket] = listener
        self._write(ticket, request)
        if self.stopped:
            self._fail_all()

    def cancel(self, ticket: int) -> None:
        if self._listeners.pop(ticket, None):
            self._write(ticket, Cancel())

    def close(self) -> None:
        with self._sending, contextlib.suppress(OSError):
            self._requests.close()
        try:
            self._process.wait(2)
        except subprocess.TimeoutExpired:
            os.killpg(self.pid, signal.SIGKILL)
            self._process.wait()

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
            self.close()
            with contextlib.suppress(OSError):  # an engine that was killed has not ended its family
                os.killpg(self.pid, signal.SIGTERM)

    def _fail_all(self) -> None:
        for ticket in list(self._listeners):
            if listener := self._listeners.pop(ticket, None):
                listener(Failed(ProcessDied(f"The engine has stopped. Its log is {self.log}")))


def _absolute_folders() -> dict[str, str]:
    """The engine runs in another working folder."""
    chosen = {name: os.environ[name] for name in ("LAB_HOME", "LAB_CACHE") if os.environ.get(name)}
    return {name: str(Path(folder).expanduser().absolute()) for name, folder in chosen.items()}
