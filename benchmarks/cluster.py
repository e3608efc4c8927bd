"""A sweep on a Dask cluster of two workers on loopback, and an estimate of the same sweep on more.

python benchmarks/cluster.py DATA_FOLDER
"""

import argparse
import heapq
import tempfile
import threading
import time
from pathlib import Path

import distributed
import psutil
from measuring import empty_store

import lab
from tests.dask_cluster import dask_cluster

TABLE, TARGET = "tables/adult.csv.gz", "income >50K"
SWEEP = {"lightgbm.num_leaves": "8..128", "lightgbm.n_estimators": [100, 200, 400]}
LINK_BYTES_PER_SECOND = 1e9 / 8  # assumed: loopback says nothing of a real network


def swept(path, during=lambda: None, **where):
    """The scores, the seconds, and the engine's own CPU seconds."""
    others = set(psutil.Process().children())
    with empty_store(), lab.open(path, target=TARGET, **where) as bench:
        (engine,) = set(psutil.Process().children()) - others
        bench.run(models="tree", seed=1)  # the workers import their libraries
        during()
        start, used = time.perf_counter(), sum(engine.cpu_times()[:2])
        scores = [row.score for row in bench.compare(**SWEEP)]
        return scores, time.perf_counter() - start, sum(engine.cpu_times()[:2]) - used


def estimate(tasks, workers, serial, loading, sending):
    """The table reaches the workers one after another, over one link, and each then loads it and its libraries.

    Tasks go in order to the first free worker, each after its share of what only the engine can do.
    """
    free, ends = [sending * (number + 1) + loading for number in range(workers)], []
    for at, seconds in enumerate(tasks, 1):
        ends.append(max(free[0], at * serial) + seconds)
        heapq.heapreplace(free, ends[-1])
    return max(ends)


def main(path):
    local, local_seconds, _ = swept(path, jobs=2)
    with tempfile.TemporaryDirectory() as folder, dask_cluster(folder) as (address, workers):
        with distributed.Client(address) as client, distributed.get_task_stream(client) as stream:
            remote, seconds, engine_seconds = swept(path, scheduler=address)
        survived, _, _ = swept(path, threading.Timer(3, workers[0].kill).start, scheduler=address)
    print(f"local {local_seconds:.1f} s, Dask {seconds:.1f} s")
    for name, scores in (("Dask", remote), ("Dask with one worker killed", survived)):
        print(f"{name}: scores differ by at most {max(abs(a - b) for a, b in zip(local, scores, strict=True)):.1g}")
    fits = [task for task in stream.data if task["key"].startswith("_run")][5:]
    tasks = [
        sum(part["stop"] - part["start"] for part in task["startstops"] if part["action"] == "compute") for task in fits
    ]
    moved = [
        part["stop"] - part["start"]
        for task in stream.data
        for part in task["startstops"]
        if part["action"] == "transfer"
    ]
    table_bytes = sum(task["nbytes"] for task in stream.data if task["key"].startswith("_received"))
    gap = max(0, 2 * seconds - sum(tasks)) / len(tasks)  # a worker's wait for its next task
    serial, loading, sending = engine_seconds / len(tasks), max(moved, default=0), table_bytes / LINK_BYTES_PER_SECOND
    print(
        f"{len(tasks)} tasks of {min(tasks):.2f} to {max(tasks):.2f} s, {1000 * gap:.0f} ms between them;",
        f"{1000 * serial:.0f} ms of the engine each; {table_bytes / 1e6:.1f} MB moved and loaded in {loading:.2f} s",
    )
    for count in (2, 8, 16, 64):
        expected = estimate([own + gap for own in tasks], count, serial, loading, sending)
        print(f"estimate, {count:>2} workers: {expected:.1f} s, {seconds / expected:.1f} times the pace measured on 2")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder")
    main(Path(parser.parse_args().folder, TABLE))
