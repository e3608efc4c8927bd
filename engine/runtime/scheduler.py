"""Hands tasks to the workers. A task runs once however many want it, and stops when none does."""

import asyncio
import functools
import traceback
from collections import Counter
from collections.abc import Callable
from concurrent.futures import BrokenExecutor, Future
from dataclasses import dataclass, field
from typing import Any

from engine.errors import LabError
from engine.runtime.cache import Cache
from engine.runtime.workers import Workers

# The next recipe often wants the same task, and a short one ends sooner than a new worker starts.
_GRACE_SECONDS = 0.1
# A family that holds several workers for longer gives one up to a family that has none.
_TURN_SECONDS = 1.0


@dataclass(frozen=True)
class Task:
    """`function(*arguments, threads=n)`, whose result is cached under `key`."""

    key: str
    name: str  # for the message if it fails
    function: Callable[..., Any]
    arguments: tuple[Any, ...]
    uses_threads: bool = False
    family: Any = None  # shared by the tasks of one run; runs take turns


@dataclass
class _Job:
    task: Task
    outcome: asyncio.Future[Any] = field(default_factory=asyncio.Future)
    wanted_by: int = 0
    running: Future[Any] | None = None
    threads: int = 0
    started: float = 0.0


class Scheduler:
    def __init__(self, workers: Workers, cache: Cache) -> None:
        self.workers, self.cache = workers, cache
        self._jobs: dict[str, _Job] = {}  # in the order asked for
        self._dispatching: asyncio.Handle | None = None
        self._starting: asyncio.Future[None] | None = None

    def known(self, task: Task) -> Any:
        """The result if it is cached, else None."""
        return None if task.key in self._jobs else self.cache.get(task.key)

    async def result(self, task: Task) -> Any:
        if (found := self.known(task)) is not None:
            return found
        if not self.workers.ready:
            await self._start_workers()
        job = self._jobs.setdefault(task.key, _Job(task))
        job.wanted_by += 1
        loop = asyncio.get_running_loop()
        self._dispatch_soon()
        try:
            result, error = await asyncio.shield(job.outcome)
        finally:
            job.wanted_by -= 1
            loop.call_later(_GRACE_SECONDS if job.running else 0, self._drop_if_unwanted, job)
        if error:
            raise error
        return result

    async def _start_workers(self) -> None:
        # One start for all who wait, so that they go on in the order in which they came.
        if self._starting is None or self._starting.done():
            self._starting = asyncio.ensure_future(asyncio.to_thread(self.workers.start))
        await asyncio.shield(self._starting)

    def _dispatch_soon(self) -> None:
        """Once the tasks that are asked for together are all known."""
        self._dispatching = self._dispatching or asyncio.get_running_loop().call_soon(self._dispatch)

    def _dispatch(self) -> None:
        self._dispatching = None
        waiting = [job for job in self._jobs.values() if job.wanted_by and not job.running]
        while waiting:
            running = [job for job in self._jobs.values() if job.running]
            held = Counter(job.task.family for job in running)
            job = min(waiting, key=lambda job: held[job.task.family])
            greedy = [other for other in running if held[other.task.family] > 1 or other.threads > 1]
            if (free := self.workers.jobs - sum(other.threads for other in running)) > 0:
                self._start(job, max(1, free // len(waiting)) if job.task.uses_threads else 1)
                waiting.remove(job)
            elif held[job.task.family] or not greedy or not self._take_back(greedy):
                return

    def _take_back(self, greedy: list[_Job]) -> bool:
        """Stops the latest of these jobs if it has had its turn. It starts again later."""
        latest, loop = max(greedy, key=lambda job: job.started), asyncio.get_running_loop()
        if (left := latest.started + _TURN_SECONDS - loop.time()) > 0:
            loop.call_later(left, self._dispatch_soon)
        elif latest.running and latest.running.cancel():
            latest.running = None
            self._dispatch_soon()
        return latest.running is None

    def _start(self, job: _Job, threads: int) -> None:
        job.threads, job.started = threads, asyncio.get_running_loop().time()
        try:
            job.running = self.workers.submit(job.task.function, *job.task.arguments, threads=threads)
        except (RuntimeError, AttributeError):
            job.running = Future()
            job.running.set_exception(BrokenExecutor())
        asyncio.wrap_future(job.running).add_done_callback(functools.partial(self._finish, job))

    def _finish(self, job: _Job, done: asyncio.Future[Any]) -> None:
        if done.cancelled():
            return
        error = done.exception()
        if self._jobs.get(job.task.key) is job:
            del self._jobs[job.task.key]
        self._dispatch()
        job.outcome.set_result((None, _explained(job.task.name, error)) if error else (done.result(), None))
        if not error:
            self.cache.offer(job.task.key, done.result())

    def _drop_if_unwanted(self, job: _Job) -> None:
        if not job.wanted_by and self._jobs.get(job.task.key) is job:
            del self._jobs[job.task.key]
            if job.running:
                job.running.cancel()
            self._dispatch_soon()


def _explained(name: str, error: BaseException) -> LabError:
    from pebble import ProcessExpired

    if isinstance(error, LabError):
        return error
    traceback.print_exception(error)
    if isinstance(error, ProcessExpired | BrokenExecutor | MemoryError):
        return LabError(f"The worker for {name} died, perhaps for lack of memory. Run it again, or try a sample.")
    return LabError(f"{name} failed: {' '.join(str(error).split())[:300] or type(error).__name__}")
