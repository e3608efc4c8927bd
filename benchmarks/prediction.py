"""An export's time to predict, against a hand-written pipeline of the same model, for one row and for 100,000.

python benchmarks/prediction.py DATA_FOLDER
"""

import os
import sys
import tempfile
import timeit
from pathlib import Path

import joblib
import pandas as pd
from sklearn.base import clone
from sklearn.compose import make_column_transformer
from sklearn.ensemble import VotingClassifier, VotingRegressor
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

import lab

TABLES = {"tables/adult.csv.gz": "income >50K", "tables/california_housing.csv": "median_house_value"}
RECIPES = ("linear", "lightgbm", "catboost", "forest", "lightgbm,catboost")


def by_hand(export, rows, y):
    """Around the same estimators, with the same settings."""
    models = [(name, member[-1].model_) for name, member in export["model"].members_.items()]
    models = [(name, clone(getattr(model, "model_", model))) for name, model in models]
    for name, model in models:
        model.set_params(**{"lightgbm": {"n_jobs": None}, "catboost": {"thread_count": -1}}.get(name, {}))
    vote = VotingClassifier(models, voting="soft") if hasattr(export, "predict_proba") else VotingRegressor(models)
    numbers = make_pipeline(SimpleImputer(strategy="median"), *[StandardScaler()] * (models[0][0] == "linear"))
    onehot = OneHotEncoder(handle_unknown="ignore", drop="if_binary", sparse_output=False)
    prepare = make_column_transformer((numbers, list(rows.select_dtypes("number"))), remainder=onehot)
    return make_pipeline(prepare, vote if len(models) > 1 else models[0][1]).fit(rows, y)


def seconds(model, rows):
    return min(timeit.repeat(lambda: model.predict(rows), number=1, repeat=30 if len(rows) == 1 else 3))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as home:
        os.environ["LAB_HOME"] = home
        for file, target in TABLES.items():
            rows = pd.read_csv(Path(sys.argv[1], file))
            with lab.open(rows, target, impute="median", encode="onehot", folds=2) as bench:
                exports = {
                    models: joblib.load(bench.export(bench.run(models=models), Path(home, "m"))) for models in RECIPES
                }
            y = rows.pop(target)
            for models, export in exports.items():
                plain, figures = by_hand(export, rows, y), []
                for batch in (rows[:1], rows.sample(100_000, replace=True, random_state=0)):
                    ours, theirs = seconds(export, batch), seconds(plain, batch)
                    figures.append(f"{len(batch):>7,} rows {1000 * ours:7.1f} ms, ratio {ours / theirs:.2f}")
                print(f"{Path(file).name[:10]:<11}{models:<18}", *figures, flush=True)
