"""The order in which tasks start, on workers that end a task only when told to."""

import asyncio
from concurrent.futures import Future

import pytest

from engine.runtime.cache import Cache
from engine.runtime.scheduler import AHEAD, Scheduler, Task


class HeldWorkers:
    jobs, ready, local = 2, True, True

    def __init__(self):
        self.started = {}

    def memory(self):
        return 3e9

    def submit(self, function, rows, arguments, threads):
        self.started[arguments[0]] = future = Future()
        future.threads = threads
        return future

    @property
    def running(self):
        return {key: future.threads for key, future in self.started.items() if not future.done()}


@pytest.fixture
async def scheduler(tmp_path):
    (scheduler := Scheduler(HeldWorkers(), Cache(tmp_path, 10**6))).asked = []
    yield scheduler
    for asked in scheduler.asked:
        asked.cancel()


async def settle():
    for _ in range(10):
        await asyncio.sleep(0)


async def ask(scheduler, keys, **needs):
    scheduler.asked += [asyncio.ensure_future(scheduler.result(Task(key, key, print, (key,), **needs))) for key in keys]
    await settle()


async def end(scheduler, key):
    scheduler.workers.started[key].set_result(key)
    await settle()


async def test_looking_ahead_gives_way_at_once_and_goes_on_afterwards(scheduler):
    await ask(scheduler, "ab", family=AHEAD)
    await ask(scheduler, "xyz", family="run")
    assert set(scheduler.workers.running) == {"x", "y"}
    await end(scheduler, "x")
    assert set(scheduler.workers.running) == {"y", "z"}
    await end(scheduler, "y")
    assert set(scheduler.workers.running) == {"z", "a"}


async def test_a_fit_that_was_begun_ahead_is_kept_when_it_is_chosen(scheduler):
    await ask(scheduler, "ab", family=AHEAD)
    begun = scheduler.workers.started["b"]
    await ask(scheduler, "bc", family="run")
    assert set(scheduler.workers.running) == {"b", "c"} and scheduler.workers.started["b"] is begun


async def test_tasks_that_do_not_fit_into_memory_together_take_turns_with_all_threads(scheduler):
    await ask(scheduler, "abc", memory=2e9, uses_threads=True)
    assert scheduler.workers.running == {"a": 2}
    await end(scheduler, "a")
    assert scheduler.workers.running == {"b": 2}


async def test_the_fifth_fold_gets_both_cores(scheduler, monkeypatch):
    loop, now = asyncio.get_running_loop(), asyncio.get_running_loop().time()
    monkeypatch.setattr(loop, "time", lambda: now)
    tasks = [Task(key, "a model", print, (key,), uses_threads=True) for key in "12345"]
    scheduler.asked += map(asyncio.ensure_future, map(scheduler.result, tasks))
    await settle()
    for pair in ("12", "34"):
        assert scheduler.workers.running == dict.fromkeys(pair, 1)
        now += 10
        for key in pair:
            await end(scheduler, key)
    assert scheduler.workers.running == {"5": 2}


async def test_runs_that_cannot_share_the_memory_do_not_stop_each_other(scheduler, monkeypatch):
    await ask(scheduler, "ab", memory=2e9, uses_threads=True, family="one")
    later = (loop := asyncio.get_running_loop()).time() + 60
    monkeypatch.setattr(loop, "time", lambda: later)
    await ask(scheduler, "xy", memory=2e9, uses_threads=True, family="other")
    assert scheduler.workers.running == {"a": 2} and len(scheduler.workers.started) == 1


async def test_on_a_cluster_each_task_takes_one_place(scheduler):
    scheduler.workers.jobs, scheduler.workers.local = 4, False
    await ask(scheduler, "ab", uses_threads=True, family="one")
    await ask(scheduler, "xy", uses_threads=True, family="other")
    assert scheduler.workers.running == dict.fromkeys("abxy", 1)
