"""Reading and profiling nyc_flights13.csv.gz beside `pandas.read_csv`: as it is, at ten times the size, and cached.

python benchmarks/reading.py DATA_FOLDER
"""

import argparse
import gzip
import os
import sys
import tempfile
import time
from pathlib import Path

import pandas as pd

sys.path.insert(0, str(Path(__file__).parent.parent))

from engine import protocol
from engine.client import Client
from engine.data.identity import fingerprint
from engine.data.loading import load_table
from engine.data.summary import summarize
from engine.recipe import Recipe
from engine.source import Source


def in_the_lab(path):
    source = Source.of_file(path)
    summarize(load_table(source, Recipe(), fingerprint(source)))


def best_of(tries, read, path):
    """Seconds by the clock, and of all threads' CPU time."""
    times = []
    for _ in range(tries):
        clock, cpu = time.perf_counter(), time.process_time()
        read(path)
        times.append((time.perf_counter() - clock, time.process_time() - cpu))
    return map(min, zip(*times, strict=True))


def compare(name, path, tries):
    (lab, lab_cpu), (pandas, pandas_cpu) = best_of(tries, in_the_lab, path), best_of(tries, pd.read_csv, path)
    print(
        f"{name:10} lab {lab:.2f} s (CPU {lab_cpu:.2f})   pandas {pandas:.2f} s (CPU {pandas_cpu:.2f})   "
        f"ratio {lab / pandas:.2f} (CPU {lab_cpu / pandas_cpu:.2f})"
    )


def in_a_new_engine(path):
    start = time.perf_counter()
    with Client(warm=False) as client:
        client.call(protocol.Inspect(Source.of_file(path), Recipe()))
        return time.perf_counter() - start


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, metavar="DATA_FOLDER")
    path = parser.parse_args().data / "tables" / "nyc_flights13.csv.gz"
    compare("as it is", path, 5)
    with tempfile.TemporaryDirectory() as folder:
        header, body = gzip.decompress(path.read_bytes()).split(b"\n", 1)
        larger = Path(folder, "larger.csv.gz")
        larger.write_bytes(gzip.compress(header + b"\n") + gzip.compress(body, 6) * 10)
        compare("ten times", larger, 2)
        os.environ |= {"LAB_HOME": folder, "LAB_CACHE": f"{folder}/cache"}
        print(f"with the engine's start: first {in_a_new_engine(path):.2f} s, second {in_a_new_engine(path):.2f} s")


if __name__ == "__main__":
    main()
