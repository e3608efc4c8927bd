"""Warm worker processes that can be killed in the middle of a task."""

import contextlib
import functools
import multiprocessing
import os
import signal
import threading
from collections.abc import Callable
from concurrent.futures import Future
from typing import Any

from engine.limits import memory_available
from engine.runtime.cache import Cache
from engine.runtime.fork_server import start_fork_server
from engine.runtime.rows import Rows, Stored

MOST_JOBS = 8  # by default, since hosts are shared
_NICENESS = 5


class Workers:
    local = True  # a task can be given several cores, and stopped

    def __init__(self, jobs: int) -> None:
        self._jobs = jobs
        self._context = multiprocessing.get_context("forkserver")
        self._pool: Any = None
        self._starting = threading.Lock()

    @functools.cached_property
    def jobs(self) -> int:
        from joblib import cpu_count  # knows affinity and container quotas

        return self._jobs or min(MOST_JOBS, cpu_count())

    def warm_up(self) -> None:
        start_fork_server()

    def start(self) -> None:
        """Waits for the workers. A pool that has broken is replaced."""
        import pebble

        with self._starting:
            if self._pool is None or not self._pool.active:
                self.stop()
                start_fork_server()
                pebble.CONSTS.sleep_unit = 0.02  # how long a cancelled task may run on
                pool = pebble.ProcessPool(self.jobs, initializer=_begin_work, context=self._context)
                assert pool.active  # asking starts it
                self._pool = pool

    @property
    def ready(self) -> bool:
        return self._pool is not None and self._pool.active

    def memory(self) -> float:
        return memory_available()

    def deliver(self, rows: Rows, cache: Cache) -> Any:
        return Stored.of(rows, cache)

    def submit(self, function: Callable[..., Any], rows: list[Any], arguments: tuple[Any, ...], threads: int) -> Future:
        """Cancelling the future kills the worker, if the task has begun."""
        return self._pool.schedule(function, (*rows, *arguments), {"threads": threads})

    def stop(self) -> None:
        if pool := self._pool:
            self._pool = None
            pool.stop()
            with contextlib.suppress(RuntimeError):
                pool.join()


def _begin_work() -> None:
    os.nice(_NICENESS)
    # The pool's own handler is Python code, which would wait for native code to return.
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    threading.Thread(target=_end_with_engine, daemon=True).start()


def _end_with_engine() -> None:
    engine = multiprocessing.parent_process()
    assert engine
    engine.join()
    os._exit(1)
