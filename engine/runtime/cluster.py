"""Workers on a Dask cluster. They share no disk with the lab."""

import functools
import math
import pickle
import tempfile
from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from engine.digest import code_version
from engine.errors import InputError, LabError
from engine.runtime.cache import Cache
from engine.runtime.recent import Recent
from engine.runtime.rows import Rows, joined

_SECONDS_TO_CONNECT = 10
_TABLES_HELD = 16
_WORKERS_CACHE_BYTES = 2**29


class Cluster:
    """Stands in for `Workers`. `jobs` tasks are out at a time: by default, as many as the cluster has threads."""

    local = False

    def __init__(self, address: str, jobs: int) -> None:
        self.address, self._jobs, self.jobs = address, jobs, jobs or 1
        self._client: Any = None

    @property
    def ready(self) -> bool:
        return self._client is not None and self._client.status == "running"

    def warm_up(self) -> None:
        """The cluster's workers are running already."""

    def memory(self) -> float:
        return math.inf  # Dask keeps each worker within its own limit

    def start(self) -> None:
        try:
            import dask
            import distributed
        except ImportError:
            raise InputError("--scheduler needs Dask, which the lab's extra named dask brings.") from None
        self.stop()
        dask.config.set({"distributed.admin.large-graph-warning-threshold": "1PB"})  # rows are sent so on purpose
        try:
            self._client = distributed.Client(self.address, timeout=_SECONDS_TO_CONNECT, set_as_default=False)
            self._client.wait_for_workers(1, timeout=_SECONDS_TO_CONNECT)
            self._client.run(code_version)
        except Exception as error:  # Dask has an error class for each cause
            self.stop()
            cause = " ".join(str(error).split())[:200]
            raise InputError(f"No Dask worker with the lab installed answers at {self.address}: {cause}") from None
        self.jobs = self._jobs or sum(self._client.nthreads().values())
        self._sent, self._executor = Recent(_TABLES_HELD), self._client.get_executor(pure=False)

    def deliver(self, rows: Rows, cache: Cache) -> Any:
        """As a task, not scattered: the scheduler then keeps them, and hands them out again if a worker is lost."""
        base = rows.base and self.deliver(rows.base, cache)
        return self._sent.get_or_make(
            rows.key,
            lambda: self._client.submit(_received, rows.key, pickle.dumps(rows.own, protocol=5), base, pure=False),
        )

    def submit(self, function: Callable[..., Any], rows: list[Any], arguments: tuple[Any, ...], threads: int) -> Future:
        # Pickled, or Dask would search the arguments for tasks of its own.
        return self._executor.submit(_run, code_version(), pickle.dumps((function, arguments), protocol=5), *rows)

    def stop(self) -> None:
        if client := self._client:
            self._client = None
            client.close(timeout=1)


@dataclass(frozen=True)
class _Received:
    key: str
    own: Any
    base: "_Received | None"
    size: int

    def __sizeof__(self) -> int:
        """By this, Dask decides what to move and what to spill."""
        return self.size

    @property
    def cache(self) -> Cache:
        return Cache(_scratch_folder(), _WORKERS_CACHE_BYTES)

    def load(self) -> Any:
        return joined(self.own, self.base and self.base.load())


def _received(key: str, pickled: bytes, base: _Received | None) -> _Received:
    return _Received(key, pickle.loads(pickled), base, len(pickled))


def _run(version: str, call: bytes, *rows: _Received) -> Any:
    if version != code_version():  # its answers would be kept as if they were ours
        raise LabError("A Dask worker has other versions of Python, the lab or its libraries. Install the same there.")
    function, arguments = pickle.loads(call)
    return function(*rows, *arguments, threads=1)


@functools.cache
def _scratch_folder() -> Path:
    """Dask removes it with the worker."""
    from distributed import get_worker

    return Path(tempfile.mkdtemp(prefix="model-lab-", dir=get_worker().local_directory))
