"""Warm worker processes that can be killed in the middle of a task."""

import contextlib
import functools
import multiprocessing
import multiprocessing.forkserver
import os
import signal
import threading
from collections.abc import Callable
from concurrent.futures import Future
from typing import Any

MOST_JOBS = 8  # by default, since hosts are shared
_NICENESS = 5


class Workers:
    def __init__(self, jobs: int) -> None:
        self._jobs = jobs
        self._context = multiprocessing.get_context("forkserver")
        self._context.set_forkserver_preload(["engine.runtime.preload"])
        self._pool: Any = None
        self._starting = threading.Lock()

    @functools.cached_property
    def jobs(self) -> int:
        from joblib import cpu_count  # knows affinity and container quotas

        return self._jobs or min(MOST_JOBS, cpu_count())

    def warm_up(self) -> None:
        """Returns at once; the fork server imports the libraries meanwhile."""
        multiprocessing.forkserver.ensure_running()

    def start(self) -> None:
        """Waits for the workers. A pool that has broken is replaced."""
        import pebble

        with self._starting:
            if self._pool is None or not self._pool.active:
                self.stop()
                pebble.CONSTS.sleep_unit = 0.02  # how long a cancelled task may run on
                pool = pebble.ProcessPool(self.jobs, initializer=_begin_work, context=self._context)
                assert pool.active  # asking starts it
                self._pool = pool

    @property
    def ready(self) -> bool:
        return self._pool is not None and self._pool.active

    def submit(self, function: Callable[..., Any], *arguments: Any, **named: Any) -> Future[Any]:
        """Cancelling the future kills the worker, if the task has begun."""
        return self._pool.schedule(function, arguments, named)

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
