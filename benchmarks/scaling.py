"""One uncached LightGBM run on generated tables of 30 mixed columns, beside `cross_val_score(n_jobs=2)`.

python benchmarks/scaling.py [--rows N ...]
"""

import argparse
import tempfile
import time
import warnings
from pathlib import Path


def write_table(path, rows):
    """Twenty numbers, five of them with gaps; eight categories; two booleans."""
    import numpy as np
    import pyarrow as pa
    import pyarrow.csv

    random = np.random.default_rng(0)
    columns = {f"measure{at}": random.normal(size=rows).round(4) for at in range(10)}
    columns |= {f"amount{at}": random.lognormal(3, 1, rows).round(2) for at in range(5)}
    columns |= {f"count{at}": random.poisson(2 + 5 * at, rows) for at in range(5)}
    codes = [random.integers(0, levels, rows) for levels in (3, 3, 4, 4, 5, 6, 8, 12)]
    odds = np.sin(2 * columns["measure0"]) + columns["measure5"] * columns["measure6"] + np.log(columns["amount0"]) - 3
    odds += 1.0 * (codes[0] == 1) - (codes[7] % 3 == 0) + (columns["count1"] - 7) / 4
    columns |= {name: pa.array(columns[name], mask=random.random(rows) < 0.05) for name in list(columns)[:5]}
    columns |= {
        f"kind{at}": np.array([f"level {name}" for name in "abcdefghijkl"])[own] for at, own in enumerate(codes)
    }
    columns |= {f"flag{at}": random.random(rows) < 0.3 for at in range(2)}
    pyarrow.csv.write_csv(pa.table(columns | {"y": (random.logistic(size=rows) < odds).astype(int)}), path)


def in_the_lab(path):
    import lab

    with lab.open(path, target="y", holdout=0, impute="median", metric="accuracy", jobs=2) as bench:
        bench.run(models="dummy", folds=2, train_rows="measure9 > 2", drop=[f"kind{at}" for at in range(8)])
        start = time.perf_counter()
        return bench.run().score, time.perf_counter() - start


def in_a_notebook(path):
    import joblib
    from notebook import Notebook

    notebook = Notebook(path, "y", presets=True)
    joblib.Parallel(2)(joblib.delayed(exec)("import lightgbm, sklearn.compose, sklearn.impute") for _ in range(2))
    start = time.perf_counter()
    return notebook.accuracy({}), time.perf_counter() - start


SIDES = {"lab": in_the_lab, "notebook": in_a_notebook}


def compare(path, rows):
    from measuring import RUN_ENDED, Terminal, empty_store, timed_process, watching_memory

    found = []
    for side in SIDES:
        with empty_store():
            whole, output = timed_process(__file__, "--side", side, path)
        found.append((whole, *map(float, output.split())))
    (our_whole, our_score, ours), (their_whole, their_score, theirs) = found
    print(
        f"{rows:>9,} rows: run {ours:.2f} s against {theirs:.2f} s ({theirs / ours:.2f} times faster);",
        f"process {our_whole:.1f} s against {their_whole:.1f} s; accuracy {our_score:.4f} against {their_score:.4f}",
    )
    if rows >= 100_000:
        with (
            empty_store(),
            Terminal("-m", "lab", path, "--target=y", "--jobs=2") as terminal,
            watching_memory(terminal.child.pid) as samples,
        ):
            first, last = terminal.until(r"roc_auc 0\."), terminal.until(RUN_ENDED)
        once, each = (max(column) / 1e9 for column in zip(*samples, strict=True))
        print(
            f"{'':>15} terminal: first score at {first:.1f} s, all folds at {last:.1f} s;",
            f"peak {once:.2f} GB, or {each:.2f} GB with shared pages counted for each process",
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", nargs="+", type=int, default=[1000, 10_000, 100_000, 1_000_000])
    parser.add_argument("--side", nargs=2, metavar=("SIDE", "FILE"), help="run one side, once its workers are up")
    options = parser.parse_args()
    if options.side:
        warnings.simplefilter("ignore")
        print(*SIDES[options.side[0]](options.side[1]))
    for count in () if options.side else options.rows:
        with tempfile.TemporaryDirectory() as folder:
            write_table(table := Path(folder, "table.csv"), count)
            compare(table, count)
