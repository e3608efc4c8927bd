"""Ten what-ifs in the lab and as a careful notebook runs them, each in a new process, the lab's cache cold.

python benchmarks/whatif.py DATA_FOLDER [--table NAME ...]
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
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


def in_the_lab(path, target, dropped):
    import lab

    with lab.open(path, target=target, drop=dropped, holdout=0, impute="median", metric="accuracy", jobs=2) as bench:
        for step in STEPS.values():
            yield bench.run(**step).score


def in_a_notebook(path, target, dropped):
    """Library defaults, one pipeline from raw rows, and folds on two cores."""
    import pandas as pd
    from catboost import CatBoostClassifier
    from lightgbm import LGBMClassifier
    from sklearn import (
        compose,
        decomposition,
        discriminant_analysis,
        ensemble,
        impute,
        linear_model,
        model_selection,
        pipeline,
        preprocessing,
    )

    rows = pd.read_csv(path).drop(columns=dropped)
    y, _ = pd.factorize(rows.pop(target))
    numbers = list(rows.select_dtypes("number"))
    words = [name for name in rows if name not in numbers]
    rows[words] = rows[words].astype(str).fillna("missing").astype(object)
    models = {
        "lightgbm": LGBMClassifier(n_jobs=1, verbose=-1),
        "catboost": CatBoostClassifier(thread_count=1, verbose=0, allow_writing_files=False),
        "forest": ensemble.RandomForestClassifier(random_state=0),
    }
    reducers = {"pca": decomposition.PCA(0.95), "lda": discriminant_analysis.LinearDiscriminantAnalysis()}
    folds = model_selection.StratifiedKFold(5, shuffle=True, random_state=0)
    for step in STEPS.values():
        members = [(name, models[name]) for name in step.get("models", ["lightgbm"])]
        last = {
            None: members[0][1],
            "vote": ensemble.VotingClassifier(members, voting="soft"),
            "stack": ensemble.StackingClassifier(members, linear_model.LogisticRegression()),
        }[step.get("ensemble")]
        filled = pipeline.make_pipeline(
            impute.SimpleImputer(strategy=step.get("impute", "median")), preprocessing.StandardScaler()
        )
        onehot = preprocessing.OneHotEncoder(handle_unknown="ignore", sparse_output=False, max_categories=25)
        prepared = compose.make_column_transformer((filled, numbers), (onehot, words))
        whole = pipeline.make_pipeline(prepared, reducers.get(step.get("reducer"), "passthrough"), last)
        yield model_selection.cross_val_score(whole, rows, y, cv=folds, n_jobs=2).mean()


SIDES = {"lab": in_the_lab, "notebook": in_a_notebook}


def timed(side, folder, table):
    """Wall time of the whole process, and each step's accuracy."""
    with tempfile.TemporaryDirectory() as home:
        command = [sys.executable, __file__, folder, "--table", table, "--side", side]
        environment = os.environ | {"LAB_HOME": home, "LAB_CACHE": home}
        start = time.perf_counter()
        output = subprocess.run(command, env=environment, check=True, stdout=subprocess.PIPE).stdout
        return time.perf_counter() - start, json.loads(output)


def compare(folder, table):
    (ours, our_scores), (theirs, their_scores) = (timed(side, folder, table) for side in SIDES)
    gaps = [mine - other for mine, other in zip(our_scores, their_scores, strict=True)]
    print(f"\n{table:<20}{'lab':>8}{'notebook':>10}")
    for step, mine, other in zip(STEPS, our_scores, their_scores, strict=True):
        print(f"{step:<20}{mine:8.4f}{other:10.4f}")
    print(f"{'seconds':<20}{ours:8.2f}{theirs:10.2f}")
    print(
        f"{theirs / ours:.1f} times faster; accuracy {sum(gaps) / len(gaps):+.4f} on average, {min(gaps):+.4f} at worst"
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder")
    parser.add_argument("--table", nargs="+", choices=TABLES, default=["spaceship"])
    parser.add_argument("--side", choices=SIDES, help="run one side, and print its scores")
    options = parser.parse_args()
    for name in options.table:
        if options.side:
            warnings.simplefilter("ignore")
            file, target, dropped = TABLES[name]
            print(json.dumps(list(SIDES[options.side](Path(options.folder, file), target, dropped))))
        else:
            compare(options.folder, name)
