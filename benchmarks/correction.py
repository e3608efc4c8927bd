"""The best of 50 recipes on noise: its AUC as reported, and corrected. An honest figure is a half.

python benchmarks/correction.py [SEEDS]
"""

import sys
import time

import numpy as np
from sklearn.base import clone
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.naive_bayes import GaussianNB
from sklearn.tree import DecisionTreeClassifier

from engine.evaluation.correction import corrected_score
from engine.steps.folds import make_folds
from engine.steps.metrics import Scorer

MODELS = (GaussianNB(), LinearDiscriminantAnalysis(), DecisionTreeClassifier(max_depth=3, random_state=0))
AUC = Scorer("roc_auc")


def best_on_noise(seed: int, recipes: int = 50, rows: int = 300) -> tuple[float, float | None]:
    """Each recipe is a model on five of 60 columns."""
    random = np.random.default_rng(seed)
    table, y = random.normal(size=(rows, 60)), random.integers(2, size=rows)
    folds, runs, scores = make_folds(y, True, 5, seed), [], []
    for recipe in range(recipes):
        columns, answers = table[:, random.choice(60, 5, replace=False)], np.empty((rows, 2))
        for train, test in folds:
            model = clone(MODELS[recipe % len(MODELS)]).fit(columns[train], y[train])
            answers[test] = model.predict_proba(columns[test])
        runs.append((answers, None))
        scores.append(float(np.mean([AUC.score(y[test], answers[test]) for _, test in folds])))
    return max(scores), corrected_score(y, runs, scores, AUC)


def seconds_to_correct(runs: int = 30, rows: int = 25_000) -> float:
    random = np.random.default_rng(0)
    y, answers = random.integers(2, size=rows), random.dirichlet([1, 1], (runs, rows))
    scores, started = [AUC.score(y, own) for own in answers], time.process_time()
    corrected_score(y, [(own, None) for own in answers], scores, AUC)
    return time.process_time() - started


if __name__ == "__main__":
    found = np.array([best_on_noise(seed) for seed in range(int(sys.argv[1]) if sys.argv[1:] else 40)], float)
    for name, values in zip(("reported", "corrected"), found.T, strict=True):
        print(f"{name}: {values.mean():.3f} ± {values.std(ddof=1) / len(values) ** 0.5:.3f} over {len(values)} seeds")
    print(f"30 runs of 25,000 rows are corrected in {seconds_to_correct():.2f} s")
