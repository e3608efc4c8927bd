"""Hands tasks to the workers. A task runs once however many want it, and stops when none does."""

import asyncio
import traceback
from collections.abc import Callable
from concurrent.futures import BrokenExecutor, Future
from dataclasses import dataclass, field
from typing import Any

from engine.errors import LabError
from engine.runtime.cache import Cache
from engine.runtime.workers import Workers

# The next recipe often wants the same task, and a short one ends sooner than a new worker starts.
_GRACE_SECONDS = 0.1


@dataclass(frozen=True)
class Task:
    """`function(*arguments, threads=n)`, whose result is cached under `key`."""

    key: str
    name: str  # for the message if it fails
    function: Callable[..., Any]
    arguments: tuple[Any, ...]
    uses_threads: bool = False
    cached: bool = True


@dataclass
class _Job:
    task: Task
    outcome: asyncio.Future[Any] = field(default_factory=asyncio.Future)
    wanted_by: int = 0
    running: Future[Any] | None = None
    threads: int = 0


class Scheduler:
    def __init__(self, workers: Workers, cache: Cache) -> None:
        self.workers, self.cache = workers, cache
        self._jobs: dict[str, _Job] = {}  # in the order asked for
        self._starting: asyncio.Future[None] | None = None

    async def result(self, task: Task) -> Any:
        if task.key not in self._jobs and task.cached and (found := self.cache.get(task.key)) is not None:
            return found
        if not self.workers.ready:
            await self._start_workers()
        job = self._jobs.setdefault(task.key, _Job(task))
        job.wanted_by += 1
        loop = asyncio.get_running_loop()
        loop.call_soon(self._dispatch)  # once the tasks asked for together are all known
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

    def _dispatch(self) -> None:
        free = self.workers.jobs - sum(job.threads for job in self._jobs.values())
        waiting = [job for job in self._jobs.values() if job.wanted_by and not job.running]
        for job in waiting[: max(0, free)]:
            job.threads = max(1, free // len(waiting)) if job.task.uses_threads else 1
            try:
                job.running = self.workers.submit(job.task.function, *job.task.arguments, threads=job.threads)
            except (RuntimeError, AttributeError):
                job.running = Future()
                job.running.set_exception(BrokenExecutor())
            asyncio.wrap_future(job.running).add_done_callback(lambda done, job=job: self._finish(job, done))  # type: ignore[misc]

    def _finish(self, job: _Job, done: asyncio.Future[Any]) -> None:
        if done.cancelled():
            return
        error = done.exception()
        if self._jobs.get(job.task.key) is job:
            del self._jobs[job.task.key]
        self._dispatch()
        job.outcome.set_result((None, _explained(job.task.name, error)) if error else (done.result(), None))
        if not error and job.task.cached:
            self.cache.offer(job.task.key, done.result())

    def _drop_if_unwanted(self, job: _Job) -> None:
        if not job.wanted_by and self._jobs.get(job.task.key) is job:
            del self._jobs[job.task.key]
            if job.running:
                job.running.cancel()
            self._dispatch()


def _explained(name: str, error: BaseException) -> LabError:
    from pebble import ProcessExpired

    if isinstance(error, LabError):
        return error
    traceback.print_exception(error)
    if isinstance(error, ProcessExpired | BrokenExecutor | MemoryError):
        return LabError(f"The worker for {name} died, perhaps for lack of memory. Run it again, or try a sample.")
    return LabError(f"{name} failed: {' '.join(str(error).split())[:300] or type(error).__name__}")
