"""How much learning from the other folds' kept answers flatters, against nesting fully, in standard errors.

python benchmarks/approximation.py DATA_FOLDER [ROWS]
"""

import os
import statistics
import sys
import tempfile
from collections import defaultdict
from pathlib import Path

import lab
from engine.catalog.scoring import is_loss

TABLES = {
    "cases/spaceship_titanic/train.csv": "Transported",
    "cases/titanic/train.csv": "Survived",
    "cases/airbnb/seattle_01.csv": "price",
    "cases/music_genre/music_genre.csv.gz": "music_genre",
    "tables/adult.csv.gz": "income >50K",
    "tables/amazon_access.csv.gz": "ACTION",
    "tables/ames_house_prices.csv": "SalePrice",
    "tables/bank_full.csv.gz": "y",
    "tables/bike_hour.csv": "cnt",
    "tables/california_housing.csv": "median_house_value",
    "tables/employee_salaries.csv": "current_annual_salary",
    "tables/german_credit.csv": "default",
    "tables/horse_colic.csv": "c24",
    "tables/nyc_flights13.csv.gz": "arr_delay",
    "tables/stroke.csv": "stroke",
    "tables/student_dropout.csv": "Target",
    "tables/winequality_red.csv": "quality",
}

RECIPES = {
    "linear stack": {"models": "lightgbm,linear", "ensemble": "stack"},
    "greedy": {"models": "lightgbm,linear", "ensemble": "greedy"},
    "calibration": {"calibrate": "isotonic", "metric": "log_loss"},
    "threshold": {"threshold": "tune", "metric": "f1"},
    "size": {"size": "best"},
}


def flattery(bench, settings):
    kept, nested = bench.run(**settings), bench.run(**settings, nested="yes")
    error = statistics.stdev(nested.fold_scores) / len(nested.fold_scores) ** 0.5
    return (kept.score - nested.score) * (-1 if is_loss(kept.metric) else 1) / error


if __name__ == "__main__":
    found = defaultdict(list)
    with tempfile.TemporaryDirectory() as home:
        os.environ["LAB_HOME"] = home
        for file, target in TABLES.items():
            with lab.open(
                Path(sys.argv[1], file), target, holdout=0, features="split,dates", sample=(*sys.argv, 2000)[2]
            ) as bench:
                for name, settings in RECIPES.items():
                    try:
                        found[name].append(flattery(bench, settings))
                    except lab.InputError:  # it does not apply to this task
                        continue
    found["all"] = [value for values in found.values() for value in values]
    for name, values in found.items():
        print(
            f"{name:<13} {statistics.fmean(values):+.2f} ± "
            f"{statistics.stdev(values) / len(values) ** 0.5:.2f} over {len(values)} runs"
        )
