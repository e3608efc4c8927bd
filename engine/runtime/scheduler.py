"""Hands tasks to the workers. A task runs once however many want it, and stops when none does."""

import asyncio
import functools
import math
import traceback
from collections import Counter
from collections.abc import Awaitable, Callable, Iterable
from concurrent.futures import BrokenExecutor, Future
from dataclasses import dataclass, field
from typing import Any, TypeVar

from engine.errors import LabError, ProcessDied
from engine.runtime.cache import Cache
from engine.runtime.cluster import Cluster
from engine.runtime.rows import Rows, RowsEvicted
from engine.runtime.workers import Workers

T = TypeVar("T")

AHEAD = "ahead"  # the family of tasks that nobody is waiting for

# The next recipe often wants the same task, and a short one ends sooner than a new worker starts.
_GRACE_SECONDS = 0.1
# A family that holds several workers for longer gives one up to a family that has none.
_TURN_SECONDS = 1.0
# The last task waits this share of a fit's time for the cores of those that are about to end.
_WORTH_WAITING = 0.25
_LITTLE_MEMORY = 1e8  # asking the system is not free


@dataclass(frozen=True)
class Task:
    """`function(rows, *arguments, threads=n)`, whose result is cached under `key`. Not every task has rows."""

    key: str
    name: str  # for the message if it fails
    function: Callable[..., Any]
    arguments: tuple[Any, ...]
    rows: Rows | None = None
    uses_threads: bool = False
    family: Any = None  # shared by the tasks of one run; runs take turns
    memory: float = 0


@dataclass(eq=False)
class _Job:
    task: Task
    outcome: asyncio.Future[Any] = field(default_factory=asyncio.Future)
    wanted_by: int = 0
    running: Future[Any] | None = None
    threads: int = 0
    started: float = 0.0


class Scheduler:
    def __init__(self, workers: Workers | Cluster, cache: Cache) -> None:
        self.workers, self.cache = workers, cache
        self._jobs: dict[str, _Job] = {}  # in the order asked for
        self._dispatching: asyncio.Handle | None = None
        self._starting: asyncio.Future[None] | None = None
        self._memory = math.inf  # that was free when no large task was running
        self._last_ended: tuple[str, float] = ("", 0.0)  # its name and seconds

    async def result(self, task: Task) -> Any:
        if task.key not in self._jobs and (found := self.cache.get(task.key)) is not None:
            return found
        try:
            return await self._computed(task)
        except RowsEvicted:
            return await self._computed(task)

    async def start_workers(self) -> None:
        # One start for all who wait, so that they go on in the order in which they came.
        if not self.workers.ready:
            if self._starting is None or self._starting.done():
                self._starting = asyncio.ensure_future(asyncio.to_thread(self.workers.start))
            await asyncio.shield(self._starting)

    async def _computed(self, task: Task) -> Any:
        await self.start_workers()
        job = self._jobs.setdefault(task.key, _Job(task))
        if job.task.family == AHEAD:
            job.task = task
        job.wanted_by += 1
        self._dispatch_soon()
        try:
            result, error = await asyncio.shield(job.outcome)
        finally:
            job.wanted_by -= 1
            asyncio.get_running_loop().call_later(_GRACE_SECONDS if job.running else 0, self._drop_if_unwanted, job)
        if error:
            raise error
        return result

    def _dispatch_soon(self) -> None:
        """Once the tasks that are asked for together are all known."""
        self._dispatching = self._dispatching or asyncio.get_running_loop().call_soon(self._dispatch)

    def _dispatch(self) -> None:
        self._dispatching = None
        waiting = [job for job in self._jobs.values() if job.wanted_by and not job.running]
        waiting = [job for job in waiting if job.task.family != AHEAD] or waiting
        running = [job for job in self._jobs.values() if job.running]
        while waiting:
            held = Counter(job.task.family for job in running)
            job = min(waiting, key=lambda job: held[job.task.family])
            free = self.workers.jobs - sum(other.threads for other in running)
            if (room := self._room_for(job.task, running)) and free:
                threaded = job.task.uses_threads and self.workers.local
                if threaded and len(waiting) == 1 and self._waits_for_cores(job.task, running):
                    return
                self._start(job, max(1, free // min(room, len(waiting))) if threaded else 1)
                waiting.remove(job)
                running.append(job)
            elif stopped := self._make_way(job.task, running, turns=bool(room)):
                running.remove(stopped)
                waiting += [stopped] * (stopped.wanted_by > 0 and stopped.task.family != AHEAD)
                self._dispatch_soon()
            else:
                return

    def _room_for(self, task: Task, running: list[_Job]) -> int:
        """How many such tasks the memory allows. One may always try."""
        if task.memory < _LITTLE_MEMORY:
            return self.workers.jobs
        if (taken := sum(job.task.memory for job in running)) < _LITTLE_MEMORY:
            self._memory = self.workers.memory()
        return int(max(min((self._memory - taken) / task.memory, self.workers.jobs), not running))

    def _waits_for_cores(self, task: Task, running: list[_Job]) -> bool:
        """Else the fifth fold would begin on one core just before the fourth frees the other."""
        (name, seconds), loop = self._last_ended, asyncio.get_running_loop()
        if not (running and all(name == task.name == job.task.name for job in running)):
            return False
        late = loop.time() - (max(job.started for job in running) + seconds)
        if waits := abs(late) < _WORTH_WAITING * seconds:
            loop.call_later(_WORTH_WAITING * seconds - late, self._dispatch_soon)
        return waits

    def _make_way(self, task: Task, running: list[_Job], turns: bool) -> _Job | None:
        """Stops a job that looks ahead, or else the latest of a family that has had its turn. It starts again later.

        There are no turns at the memory: two families that cannot run side by side would stop each other for ever.
        """
        held = Counter(job.task.family for job in running)
        ahead = [job for job in running if job.task.family == AHEAD]
        greedy = [job for job in running if held[job.task.family] > 1 or job.threads > 1]
        if (
            task.family == AHEAD
            or not self.workers.local
            or not (ahead or (turns and greedy and not held[task.family]))
        ):
            return None
        latest, loop = max(ahead or greedy, key=lambda job: job.started), asyncio.get_running_loop()
        if not ahead and (left := latest.started + _TURN_SECONDS - loop.time()) > 0:
            loop.call_later(left, self._dispatch_soon)
        elif latest.running and latest.running.cancel():
            latest.running = None
            return latest
        return None

    def _start(self, job: _Job, threads: int) -> None:
        task, job.threads, job.started = job.task, threads, asyncio.get_running_loop().time()
        try:
            rows = [self.workers.deliver(task.rows, self.cache)] if task.rows else []
            job.running = self.workers.submit(task.function, rows, task.arguments, threads)
        except Exception as error:  # such as a pool that has just broken, or a full disk
            job.running = Future()
            job.running.set_exception(error if isinstance(error, LabError) else BrokenExecutor(error))
        asyncio.wrap_future(job.running).add_done_callback(functools.partial(self._finish, job, job.running))

    def _finish(self, job: _Job, attempt: Future[Any], done: asyncio.Future[Any]) -> None:
        error = BrokenExecutor() if done.cancelled() else done.exception()
        if job.running is not attempt:  # we stopped it
            return
        del self._jobs[job.task.key]
        self._last_ended = job.task.name, (asyncio.get_running_loop().time() - job.started) * job.threads
        self._dispatch()
        job.outcome.set_result((None, _explained(job.task.name, error)) if error else (done.result(), None))
        if not error:
            self.cache.offer(job.task.key, done.result())

    def _drop_if_unwanted(self, job: _Job) -> None:
        if not job.wanted_by and self._jobs.get(job.task.key) is job and (not job.running or job.running.cancel()):
            del self._jobs[job.task.key]
            job.running = None
            self._dispatch_soon()


async def together(work: Iterable[Awaitable[T]]) -> list[T]:
    """All results in order. The first failure cancels the rest."""
    futures = list(map(asyncio.ensure_future, work))
    try:
        return await asyncio.gather(*futures)
    finally:
        for future in futures:
            future.cancel()


def _explained(name: str, error: BaseException) -> LabError:
    from pebble import ProcessExpired

    if isinstance(error, LabError):
        return error
    traceback.print_exception(error)
    if isinstance(error, ProcessExpired | BrokenExecutor | MemoryError):
        return ProcessDied(f"The worker for {name} died, perhaps for lack of memory. Run it again, or try a sample.")
    return LabError(f"{name} failed: {' '.join(str(error).split())[:300] or type(error).__name__}")
