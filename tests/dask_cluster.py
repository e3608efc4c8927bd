"""A real Dask scheduler and workers on loopback, started as the manual says."""

import contextlib
import json
import os
import subprocess
import sys
import time
from pathlib import Path

ROOT = Path(__file__).parent.parent


@contextlib.contextmanager
def dask_cluster(folder, workers=2):
    """Its address, and the workers' processes. They get a home of their own, so they cannot use the lab's cache."""
    folder, processes = Path(folder), []
    environment = os.environ | {"LAB_HOME": str(folder / "unused"), "PYTHONPATH": str(ROOT), "OMP_NUM_THREADS": "1"}

    def start(*words):
        command = [sys.executable, "-m", "dask", *map(str, words), "--host", "127.0.0.1", "--no-dashboard"]
        command += ["--dashboard-address", "127.0.0.1:0", "--scheduler-file", folder / "scheduler.json"]
        with (folder / "dask.log").open("ab") as log:
            processes.append(subprocess.Popen(command, cwd=folder, env=environment, stdout=log, stderr=log))

    try:
        start("scheduler", "--port", 0)
        for number in range(workers):
            start("worker", "--nthreads", 1, "--no-nanny", "--local-directory", folder / f"worker{number}")
        while (folder / "dask.log").read_text().count("Starting worker compute stream") < workers:
            assert all(process.poll() is None for process in processes), (folder / "dask.log").read_text()
            time.sleep(0.05)
        yield json.loads((folder / "scheduler.json").read_text())["address"], processes[1:]
    finally:
        for process in processes:
            process.kill()
            process.wait()
