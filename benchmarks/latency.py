"""The short waits, the bytes sent to the terminal, and what 500 toggles leave behind, on Spaceship Titanic.

python benchmarks/latency.py DATA_FOLDER [--only NAME ...]
"""

import argparse
import contextlib
import os
import queue
import random
import time
from pathlib import Path
from statistics import median, quantiles

from measuring import RUN_ENDED, Terminal, empty_store, family_memory, timed_process

import lab
from engine import protocol
from engine.client import Client
from engine.recipe import Recipe
from engine.source import Source

TARGET = "Transported"
ENDLESS = {"models": "catboost", "catboost.iterations": 100_000}
EMPTY_APP = """
from textual.app import App
from textual.widgets import Static
class Empty(App):
    BINDINGS = [("ctrl+c", "quit")]
    def compose(self):
        yield Static("Recipe")
Empty().run()
"""


def launched(path, **settings):
    words = (f"--set={key}={value}" for key, value in settings.items())
    return Terminal("-m", "lab", path, "--target", TARGET, "--jobs=2", *words)


def launch(path):
    times = []
    for _ in range(5):
        with Terminal("-c", EMPTY_APP) as terminal:
            empty = terminal.until("Recipe")
        with empty_store(), launched(path) as terminal:
            frame, matrix = terminal.until("Recipe"), terminal.until("predicted → · run 1")
        times.append((frame, empty, matrix, timed_process("-c", "import pandas, sklearn, lightgbm, catboost")[0]))
    frame, empty, matrix, imports = map(median, zip(*times, strict=True))
    print(f"first frame {frame:.2f} s against an empty app's {empty:.2f} s: {frame / empty:.2f} times")
    print(f"first matrix {matrix:.2f} s against {imports:.2f} s of imports: {matrix / imports:.2f} times")


def keys(path):
    with empty_store(), launched(path, **ENDLESS) as terminal:
        terminal.until("fitting")
        terminal.watch(3)
        waits = []
        for key in "j" * 30 + "k" * 30:
            waits.append(1000 * terminal.press(key, r"\w"))
            terminal.watch(0.1)
    print(
        f"key to repaint while both cores fit: median {median(waits):.0f} ms, 95% {quantiles(waits, n=20)[-1]:.0f} ms"
    )


def traffic(path):
    for name, target in {"binary": TARGET, "regression": "Age"}.items():
        words = [f"--target={target}", "--set=folds=50", "--set=models=catboost", "--set=catboost.iterations=250"]
        with empty_store(), Terminal("-m", "lab", path, *words) as terminal:
            terminal.until("Run 1")
            rate = terminal.watch(4) / 4
            terminal.until("fold 50/50 · ")
            terminal.watch(16)  # looking ahead ends within that
            print(f"{name}: {rate / 1000:.1f} kB a second during a run; {terminal.watch(3)} bytes in 3 idle seconds")


def cached(path):
    two = ["lightgbm", "catboost"]
    changes = {
        "seen before": [{"models": two}] * 5,
        "a new vote": [{"models": two, "weights": [1, weight]} for weight in range(2, 7)],
        "a new metric": [{"models": two, "metric": name} for name in ("accuracy", "f1", "log_loss", "mcc", "recall")],
        "a new threshold": [{"models": two, "threshold": share / 10} for share in (2, 3, 4, 6, 7)],
    }
    with empty_store():
        with lab.open(path, target=TARGET, jobs=2) as bench:
            bench.run(models=two)
            for name, steps in changes.items():
                times = []
                for step in steps:
                    start = time.perf_counter()
                    bench.run(**step)
                    times.append(1000 * (time.perf_counter() - start))
                print(f"{name}: median {median(times):.0f} ms, at most {max(times):.0f} ms")
        command = ("-m", "lab", "run", path, "--target", TARGET, "--set=models=lightgbm,catboost")
        print(f"the whole command, seen before: {median(timed_process(*command)[0] for _ in range(5)):.2f} s")
        with launched(path, models="lightgbm,catboost") as terminal:
            terminal.until(RUN_ENDED)
            terminal.child.send("kkkkkk")  # to the threshold
            terminal.watch(1)
            times = []
            for _ in range(4):
                times.append(1000 * terminal.press("l", RUN_ENDED))
                terminal.watch(0.5)
            print(f"a new threshold, from key to screen: median {median(times):.0f} ms, at most {max(times):.0f} ms")


def cancel(path):
    """Until the next run has a fold's result, which is later than its start."""
    with empty_store(), contextlib.ExitStack() as resources:
        client, source, times = resources.enter_context(Client(2)), Source.named(path, resources), []

        def run(**settings):
            return protocol.Run(protocol.Experiment(source, TARGET, Recipe().with_(settings)))

        for depth in range(1, 9):
            client.call(run(models="dummy"))
            ticket = client.send(run(**ENDLESS), lambda event: None)
            time.sleep(1)
            events, start = queue.SimpleQueue(), time.perf_counter()
            client.cancel(ticket)
            client.send(run(models="tree", tree={"max_depth": depth}), events.put)
            while isinstance(event := events.get(), protocol.Progress) and not event.done:
                pass
            times.append(1000 * (time.perf_counter() - start))
    print(f"from cancelling to the next run's first fold: median {median(times):.0f} ms, at most {max(times):.0f} ms")


def toggles(path):
    draw, settings, cap, largest = random.Random(0), {}, 100, 0
    options = {
        "impute": ["auto", "median", "mean", "most_frequent", "constant"],
        "encode": ["auto", "ordinal", "target", "frequency"],
        "scale": ["auto", "minmax", "robust"],
        "features": ["split", "none", "split,missing_flags", "split,unskew", "split,bins"],
        "reducer": ["none", "pca", "lda", "anova"],
        "models": ["lightgbm", "linear", "tree", "naive_bayes", "linear,tree"],
        "drop": ["Age", "Spa", "VIP", "Cabin"],
        "seed": [0, 1, 2],
    }
    with empty_store(LAB_CACHE_MB=str(cap)) as home, lab.open(path, target=TARGET, jobs=2) as bench:
        for count in range(1, 501):
            key = draw.choice(list(options))
            settings[key] = draw.choice([own for own in options[key] if own != settings.get(key)])
            bench.run(**settings)
            with contextlib.suppress(FileNotFoundError):
                largest = max(largest, sum(entry.stat().st_size for entry in Path(home).glob("*/*.pickle")))
            if count % 100 == 0:
                print(f"after {count} toggles: {family_memory(os.getpid())[0] / 1e6:.0f} MB of memory")
    print(f"the cache was at most {largest / 1e6:.0f} MB under a cap of {cap} MB")


PARTS = {part.__name__: part for part in (launch, keys, traffic, cached, cancel, toggles)}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder")
    parser.add_argument("--only", nargs="+", choices=PARTS, default=list(PARTS))
    arguments = parser.parse_args()
    for part in arguments.only:
        PARTS[part](Path(arguments.folder, "cases/spaceship_titanic/train.csv"))
