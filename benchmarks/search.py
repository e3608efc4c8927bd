"""The search beside AutoGluon and FLAML: each fits on three quarters of a table, and is scored on the rest.

python benchmarks/search.py DATA_FOLDER [--table NAME ...] [--seconds 30] [--peer flaml=PATH/TO/python ...]

A peer runs in an environment of its own, for twice the lab's time:
    python -m venv flaml && flaml/bin/pip install 'flaml[automl]' catboost
    python -m venv autogluon && autogluon/bin/pip install 'autogluon.tabular[lightgbm,catboost,xgboost]' torch
"""

import argparse
import json
import math
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import joblib
import pandas as pd
from sklearn import datasets
from sklearn.metrics import log_loss, root_mean_squared_error
from sklearn.model_selection import train_test_split

# File, target, whether it is a regression, and the best peer's error in 60 s on two cores where that has been measured.
TABLES = {
    "spaceship": ("cases/spaceship_titanic/train.csv", "Transported", False, 0.4423),
    "adult": ("tables/adult.csv.gz", "income >50K", False, 0.2758),
    "amazon": ("tables/amazon_access.csv.gz", "ACTION", False, 0.1436),
    "students": ("tables/student_dropout.csv", "Target", False, 0.5209),
    "california": ("tables/california_housing.csv", "median_house_value", True, 44_183),
    "ames": ("tables/ames_house_prices.csv", "SalePrice", True, 25_972),
    "bank": ("tables/bank_full.csv.gz", "y", False, None),
    "credit": ("tables/german_credit.csv", "default", False, None),
    "salaries": ("tables/employee_salaries.csv", "current_annual_salary", True, None),
    "stroke": ("tables/stroke.csv", "stroke", False, None),
    "madelon": ("tables/madelon.csv.gz", "Class", False, None),
    "titanic": ("cases/titanic/train.csv", "Survived", False, None),
    "wine": ("tables/winequality_red.csv", "quality", False, None),
    "music": ("cases/music_genre/music_genre.csv.gz", "music_genre", False, None),
    "airbnb": ("cases/airbnb/seattle_01.csv", "price", True, None),
    "bikes": ("tables/bike_hour.csv", "cnt", True, None),
    "colic": ("tables/horse_colic.csv", "c24", False, None),
    "cancer": ("load_breast_cancer", "target", False, None),
    "diabetes": ("load_diabetes", "target", True, None),
    "flights": ("tables/nyc_flights13.csv.gz", "arr_delay", True, None),
}


LEAKS = ["casual", "registered"]  # their sum is the count of bikes


def read(path):
    if path.name.startswith("load_"):
        return getattr(datasets, path.name)(as_frame=True).frame
    if path.name == "horse_colic.csv":
        return pd.read_csv(path, names=[f"c{number}" for number in range(1, 29)], na_values="?")
    return pd.read_csv(path, sep=None, engine="python", encoding="utf-8-sig").drop(columns=LEAKS, errors="ignore")


def split(path, target, regression, folder):
    rows = read(path).dropna(subset=target)
    train, test = train_test_split(rows, test_size=0.25, random_state=0, stratify=None if regression else rows[target])
    train.to_csv(folder / "train.csv", index=False)
    test.drop(columns=target).to_csv(folder / "test.csv", index=False)
    return test[target]


def run_lab(folder, target, regression, seconds):
    """The answers for the test part, the search's document, and the seconds that search and export took together."""
    settings = ["holdout=0", *(["task=regression", "metric=rmse"] if regression else ["metric=log_loss"])]
    command = [
        sys.executable,
        "-m",
        "lab",
        "search",
        "train.csv",
        "--target",
        target,
        "--seconds",
        str(seconds),
        "--json",
    ]
    command += ["--export", "model.joblib", *(word for setting in settings for word in ("--set", setting))]
    start = time.perf_counter()
    done = subprocess.run(
        command, cwd=folder, env=os.environ | {"LAB_HOME": str(folder)}, capture_output=True, check=True
    )
    elapsed, model, rows = (
        time.perf_counter() - start,
        joblib.load(folder / "model.joblib"),
        pd.read_csv(folder / "test.csv"),
    )
    return (model.predict if regression else model.predict_proba)(rows), json.loads(done.stdout), elapsed


def run_peer(peer, folder, target, regression, seconds):
    name, _, python = peer.partition("=")
    script = Path(__file__).with_name("search_peers.py").absolute()
    command = [
        Path(python).absolute(),
        script,
        name,
        target,
        "regression" if regression else "classification",
        str(seconds),
    ]
    subprocess.run(command, cwd=folder, check=True, timeout=3 * seconds, stdout=subprocess.DEVNULL)
    return json.loads((folder / "answers.json").read_text())


def compare(name, options):
    file, target, regression, recorded = TABLES[name]
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        truth = split(Path(options.folder, file), target, regression, folder)
        measure = root_mean_squared_error if regression else log_loss
        answers, found, elapsed = run_lab(folder, target, regression, options.seconds)
        peers = {
            peer.partition("=")[0]: measure(truth, run_peer(peer, folder, target, regression, 2 * options.seconds))
            for peer in options.peer
        }
    error, best = measure(truth, answers), min(peers.values(), default=recorded)
    print(
        f"{name:<11} error {error:<9.5g} ratio {error / best if best else math.nan:.3f} "
        f" corrected {found['corrected_score']:<9.5g}",
        f"search {found['seconds']:.1f} s, export {elapsed - found['seconds']:.1f} s, {found['tried']} tried",
        *(f" {peer} {value:.5g}" for peer, value in peers.items()),
        flush=True,
    )
    for member in found["leaderboard"] if options.members else ():
        print(f"    {member['score']:<9.5g} {member['weight']:4.0%} {member['fit_seconds']:5.1f} s  {member['member']}")
    return error / best if best else None


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder")
    parser.add_argument("--table", nargs="+", choices=TABLES, default=list(TABLES)[:6])
    parser.add_argument("--seconds", type=float, default=30)
    parser.add_argument(
        "--peer", action="append", default=[], help="autogluon, autogluon-bagged or flaml, =, and its Python"
    )
    parser.add_argument("--members", action="store_true", help="list each search's members")
    options = parser.parse_args()
    if ratios := [ratio for name in options.table if (ratio := compare(name, options))]:
        print(f"geometric mean of our error over the best peer's: {math.prod(ratios) ** (1 / len(ratios)):.3f}")
