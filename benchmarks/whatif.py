"""Ten what-ifs in the lab and as a careful notebook runs them, each in a new process, the lab's cache cold.

python benchmarks/whatif.py DATA_FOLDER [--table NAME ...]
"""

import argparse
import json
import time
import warnings
from pathlib import Path

TABLES = {
    "spaceship": ("cases/spaceship_titanic/train.csv", "Transported", ["PassengerId", "Name", "Cabin"]),
    "adult": ("tables/adult.csv.gz", "income >50K", []),
    "credit": ("tables/german_credit.csv", "default", []),
}

THREE = ["lightgbm", "catboost", "forest"]
STEPS = {
    "lightgbm": {},
    "mean imputation": {"impute": "mean"},
    "pca": {"reducer": "pca"},
    "lda": {"reducer": "lda"},
    "catboost": {"models": ["catboost"]},
    "vote of two": {"models": THREE[:2], "ensemble": "vote"},
    "forest": {"models": ["forest"]},
    "vote of three": {"models": THREE, "ensemble": "vote"},
    "stack of three": {"models": THREE, "ensemble": "stack"},
    "back to the first": {},
}
SETTINGS = {"holdout": 0, "impute": "median", "metric": "accuracy"}

# The steps after the first: how often to undo, the row to go to, keys that only lead the way, and the key that asks.
KEYS = [
    (0, "impute", "", "l"),
    (1, "reducer", "", "l"),
    (0, "reducer", "", "l"),
    (2, "catboost", "", "o"),
    (0, "lightgbm", "", " "),
    (0, "forest", "", "o"),
    (1, "forest", "", " "),
    (0, "ensemble", "\rjjjjj", "\r"),
    (0, "ensemble", "r\x1b[F", "\r"),
]
READING_SECONDS = 3


def in_the_lab(path, target, dropped):
    import lab

    with lab.open(path, target=target, drop=dropped, jobs=2, **SETTINGS) as bench:
        for step in STEPS.values():
            yield bench.run(**step).score


def in_a_notebook(path, target, dropped, presets=False):
    from notebook import Notebook

    return map(Notebook(path, target, dropped, presets).accuracy, STEPS.values())


SIDES = {"lab": in_the_lab, "notebook": in_a_notebook, "presets": lambda *table: in_a_notebook(*table, presets=True)}


def in_the_terminal(path, target, dropped, *options):
    """The seconds spent waiting in each step. The cursor goes to the next option when the reading begins."""
    from measuring import RUN_ENDED, Terminal, empty_store

    from screens.widgets.recipe_rows import all_rows

    names = [row.toggle.name if row.toggle else row.option and row.option.key for row in all_rows()]
    settings = [f"--set={key}={value}" for key, value in (SETTINGS | {"drop": ",".join(dropped)}).items()]
    with empty_store(), Terminal("-m", "lab", path, "--target", target, "--jobs=2", *settings, *options) as terminal:
        waits, at = [terminal.until(RUN_ENDED)], 0
        for undos, row, leading, key in KEYS:
            undoing = 0
            for _ in range(undos):
                undoing += terminal.press("u", RUN_ENDED)
                terminal.watch(0.2)
            moves, at = names.index(row) - at, names.index(row)
            terminal.child.send("j" * moves + "k" * -moves + leading[:1])
            terminal.watch(0.5)
            terminal.child.send(leading[1:])
            terminal.watch(READING_SECONDS - 0.5 - 0.2 * undos)
            waits.append(undoing + terminal.press(key, rf"Run {len(waits) % 9 + 1} ·(?s:.*){RUN_ENDED}"))
            terminal.watch(0.1)
    return waits


def timed(side, folder, table):
    """Wall time of the whole process, that of its steps after the first, and each step's accuracy."""
    from measuring import empty_store, timed_process

    with empty_store():
        seconds, output = timed_process(__file__, folder, "--table", table, "--side", side)
    scores, ends = zip(*json.loads(output), strict=True)
    return seconds, ends[-1] - ends[0], scores


def compare(folder, table):
    (ours, _, our_scores), (theirs, their_steps, their_scores), (alike, _, _) = (
        timed(side, folder, table) for side in SIDES
    )
    gaps = [mine - other for mine, other in zip(our_scores, their_scores, strict=True)]
    print(f"\n{table:<20}{'lab':>8}{'notebook':>10}")
    for step, mine, other in zip(STEPS, our_scores, their_scores, strict=True):
        print(f"{step:<20}{mine:8.4f}{other:10.4f}")
    print(f"accuracy {sum(gaps) / len(gaps):+.4f} on average, {min(gaps):+.4f} at worst")
    print(f"{ours:.2f} s against {theirs:.1f} s: {theirs / ours:.1f} times faster")
    print(f"with the lab's model settings on both sides, against {alike:.1f} s: {alike / ours:.1f} times")
    file, target, dropped = TABLES[table]
    for options in ([], ["--no-look-ahead"]):
        launch, *waits = in_the_terminal(Path(folder, file), target, dropped, *options)
        print(
            f"terminal {' '.join(options):<16}waiting {launch:.2f} + {sum(waits):.2f} s:",
            f"{theirs / (launch + sum(waits)):.1f} times less; {their_steps / sum(waits):.0f} after the first result",
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder")
    parser.add_argument("--table", nargs="+", choices=TABLES, default=list(TABLES))
    parser.add_argument("--side", choices=SIDES, help="run one side, and print its scores and when each came")
    options = parser.parse_args()
    for name in options.table:
        if options.side:
            warnings.simplefilter("ignore")
            file, target, dropped = TABLES[name]
            scores = SIDES[options.side](Path(options.folder, file), target, dropped)
            print(json.dumps([(score, time.perf_counter()) for score in scores]))
        else:
            compare(options.folder, name)
