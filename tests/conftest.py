import json
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import HealthCheck, settings

ROOT = Path(__file__).parent.parent

settings.register_profile(
    "quick", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("quick")


def pytest_addoption(parser):
    parser.addoption("--long", action="store_true", help="10,000 random keys and 100 random signals, not a few")


def pytest_generate_tests(metafunc):
    long = metafunc.config.getoption("long")
    if "walk" in metafunc.fixturenames:  # a seed, and how many keys
        metafunc.parametrize("walk", [(seed, 250) for seed in range(40)] if long else [(2, 120)], ids=str)
    if "moments" in metafunc.fixturenames:
        metafunc.parametrize(
            "moments", [range(at, at + 10) for at in range(0, 100, 10)] if long else [range(3)], ids=str
        )


@pytest.fixture(scope="session", autouse=True)
def lab_home(tmp_path_factory):
    """No test touches the user's own history or cache."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("LAB_HOME", str(home := tmp_path_factory.mktemp("home")))
        patch.delenv("LAB_CACHE", raising=False)
        yield home


@pytest.fixture(scope="session")
def real_data():
    """Public data sets that may not be redistributed: $LAB_TEST_DATA, or shared/data beside the checkout."""
    folder = Path(os.environ.get("LAB_TEST_DATA", ROOT.parent / "shared" / "data"))
    if not folder.is_dir():
        pytest.skip("the public data sets are not here; set LAB_TEST_DATA")
    return folder


@pytest.fixture(scope="session")
def engine(lab_home):
    """One warm engine for the tests of a process."""
    from tests.driving import Engine

    with Engine(lab_home) as started:
        yield started


@pytest.fixture
def cli(tmp_path):
    """Runs the real command in an empty folder. With --json, the document is in `.json`."""

    def run(*words, status=0, path="", **options):
        command = [sys.executable, "-m", "lab", *map(str, words)]
        environment = os.environ | {"PYTHONPATH": os.pathsep.join(map(str, filter(None, (path, ROOT))))}
        done = subprocess.run(
            command, cwd=tmp_path, env=environment, capture_output=True, text=True, timeout=120, **options
        )
        assert done.returncode == status, done.stderr
        assert "Traceback" not in done.stderr
        done.json = json.loads(done.stdout) if "--json" in words and status == 0 else None
        return done

    return run


@pytest.fixture(scope="session")
def mixed():
    """Numbers and categories with gaps, and a target for each task."""
    random, rows = np.random.default_rng(0), 300
    size, cost = random.normal(size=rows), random.lognormal(2, 1, rows).round(2)
    colour = random.choice(["red", "green", "blue"], rows)
    signal = size + np.log(cost) / 2 + (colour == "red") + random.normal(0, 0.6, rows)
    return pd.DataFrame(
        {
            "size": np.where(random.random(rows) < 0.1, np.nan, size.round(3)),
            "cost": cost,
            "visits": random.poisson(3, rows),
            "colour": pd.Series(colour).where(random.random(rows) > 0.1),
            "shape": random.choice(["round", "square"], rows),
            "binary": np.where(signal > 1.5, "won", "lost"),
            "multiclass": np.array(["low", "mid", "top"])[np.digitize(signal, [0.8, 1.9])],
            "regression": (100 + 20 * signal).round(2),
        }
    )


@pytest.fixture(scope="session")
def table_for(mixed):
    """The mixed table with one task's target, named y."""
    return lambda task: mixed[["size", "cost", "visits", "colour", "shape", task]].rename(columns={task: "y"})
