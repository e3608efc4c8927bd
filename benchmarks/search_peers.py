"""Fits one peer on train.csv, and writes its answers for test.csv.

benchmarks/search.py runs it in the peer's Python.
"""

import json
import sys
from pathlib import Path

import pandas as pd


def autogluon(train, test, target, regression, seconds, **options):
    from autogluon.tabular import TabularPredictor

    kind = {"problem_type": "regression"} if regression else {"eval_metric": "log_loss"}
    predictor = TabularPredictor(target, **kind, verbosity=0).fit(train, time_limit=seconds, **options)
    return predictor.predict(test) if regression else predictor.predict_proba(test).sort_index(axis=1)


def flaml(train, test, target, regression, seconds):
    from flaml import AutoML

    task, metric = ("regression", "rmse") if regression else ("classification", "log_loss")
    train, test = (
        rows.astype(dict.fromkeys(test.select_dtypes(exclude="number"), "category")) for rows in (train, test)
    )
    plain = {name: f"column{at}" for at, name in enumerate(test)}  # its LightGBM refuses punctuation in names
    train, test, search = train.rename(columns=plain), test.rename(columns=plain), AutoML()
    search.fit(dataframe=train, label=target, task=task, metric=metric, time_budget=seconds, verbose=0)
    return search.predict(test) if regression else search.predict_proba(test)


PEERS = {
    "autogluon": autogluon,
    "autogluon-bagged": lambda *arguments: autogluon(*arguments, num_bag_folds=5),
    "flaml": flaml,
}

if __name__ == "__main__":
    name, target, task, seconds = sys.argv[1:]
    answers = PEERS[name](
        pd.read_csv("train.csv"), pd.read_csv("test.csv"), target, task == "regression", float(seconds)
    )
    Path("answers.json").write_text(json.dumps(pd.DataFrame(answers).squeeze(axis=1).to_numpy().tolist()))
