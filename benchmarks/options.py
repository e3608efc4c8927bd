"""Times every entry of the catalog on a small and a large table, as one change to a run that has just finished.

python benchmarks/options.py DATA_FOLDER [--table NAME ...] [--option KEY ...] [--limit SECONDS] [--folds N]
"""

import argparse
import contextlib
import os
import queue
import tempfile
import time
from pathlib import Path

import psutil

from engine import catalog, protocol
from engine.client import Client
from engine.recipe import Recipe
from engine.source import Source

# A file, and a target for each task. An entry is timed on the first task that it takes.
TABLES = {
    "titanic": ("cases/titanic/train.csv", {"binary": "Survived", "regression": "Fare"}),
    "flights": ("tables/nyc_flights13.csv.gz", {"regression": "distance", "multiclass": "origin"}),
    "music": ("cases/music_genre/music_genre.csv.gz", {"multiclass": "music_genre", "regression": "popularity"}),
}
OPTIONS = {option.key: option for option in catalog.OPTIONS if option.entries}


def settings_for(key, entry, task):
    """The model is quick, so that the time is the entry's own, and no tree, so that no stage is skipped."""
    settings = {"task": task, "models": ["linear" if task == "regression" else "naive_bayes"]}
    if key == "ensemble" and "single" not in entry.traits:
        settings["models"] = ["tree"] if "committee" in entry.traits else [*settings["models"], "tree"]
    return settings


def usage_of(pid):
    """CPU seconds so far of the engine and each worker, and their resident bytes, shared pages counted for each."""
    seconds, resident, engine = {}, 0, psutil.Process(pid)
    for process in (engine, *engine.children(recursive=True)):
        with contextlib.suppress(psutil.NoSuchProcess):
            seconds[process.pid] = sum(process.cpu_times()[:2])
            resident += process.memory_info().rss
    return seconds, resident


def timed(client, experiment, limit):
    """Seconds, CPU seconds, peak bytes, and what went wrong, if anything."""
    events, event, start = queue.SimpleQueue(), None, time.perf_counter()
    before, peak = usage_of(client.pid)
    ticket = client.send(protocol.Run(experiment), events.put)
    while not isinstance(event, protocol.Finished | protocol.Failed) and time.perf_counter() - start < limit:
        with contextlib.suppress(queue.Empty):
            event = events.get(timeout=0.2)
        after, resident = usage_of(client.pid)
        peak = max(peak, resident)
    client.cancel(ticket)
    cpu = sum(seconds - before.get(pid, 0) for pid, seconds in after.items())
    note = "" if isinstance(event, protocol.Finished) else getattr(event, "error", "stopped at the limit")
    return time.perf_counter() - start, cpu, peak, note


def time_table(name, options):
    file, targets = TABLES[name]
    with contextlib.ExitStack() as resources:
        os.environ["LAB_HOME"] = os.environ["LAB_CACHE"] = resources.enter_context(tempfile.TemporaryDirectory())
        client = resources.enter_context(Client(jobs=2))
        source = Source.named(Path(options.folder, file), resources)
        print(f"\n{name:<28}{'task':<12}{'seconds':>8}{'CPU':>8}{'GB':>6}")
        for key in options.option:
            for entry in OPTIONS[key].entries:
                label = f"{key}={entry.name}"
                if not (task := next((task for task in targets if task in entry.tasks), None)):
                    print(f"{label:<28}no target of its kind in this table")
                    continue
                before = Recipe().with_({"holdout": 0, "folds": options.folds} | settings_for(key, entry, task))
                client.call(protocol.Run(protocol.Experiment(source, targets[task], before)))
                after = protocol.Experiment(source, targets[task], before.with_({key: entry.name}))
                seconds, cpu, peak, note = timed(client, after, options.limit)
                print(f"{label:<28}{task:<12}{seconds:8.2f}{cpu:8.2f}{peak / 1e9:6.1f}  {note}", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder")
    parser.add_argument("--table", nargs="+", choices=TABLES, default=["titanic", "flights"])
    parser.add_argument("--option", nargs="+", choices=OPTIONS, default=list(OPTIONS))
    parser.add_argument("--limit", type=float, default=15, help="seconds for each entry")
    parser.add_argument("--folds", type=int, default=2)
    arguments = parser.parse_args()
    for table in arguments.table:
        time_table(table, arguments)
