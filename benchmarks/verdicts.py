"""How often a verdict is wrong between equally good recipes, and how often it finds a true gain of two points.

python benchmarks/verdicts.py [--comparisons 1000]

Each comparison draws a new table, and cross-validates one model on two different sets of its columns. The sets are
interchangeable, so neither recipe is better. For the gain, one column of the second set is made stronger.
"""

import argparse
from collections import Counter

import numpy as np
from sklearn.base import clone
from sklearn.linear_model import LogisticRegression
from sklearn.tree import DecisionTreeClassifier

from engine.protocol.history import RunRecord
from engine.recipe import Recipe
from engine.steps.folds import make_folds
from engine.verdicts import judge

MODELS = {"linear": LogisticRegression(), "tree": DecisionTreeClassifier(max_depth=4, random_state=0)}
BASELINE, RIVAL = [0, 1, 2, 3], [0, 1, 2, 4]
GAIN = 0.02


def draw(random: np.random.Generator, rows: int, boost: float) -> tuple[np.ndarray, np.ndarray]:
    y = random.integers(0, 2, rows)
    return random.normal(size=(rows, 5)) + np.outer(y, [1, 0.7, 0.4, 0.4, 0.4 + boost]), y


def boost_for_gain(model: str, rows: int) -> float:
    """Found by bisection, from models trained on a fold's worth of rows and scored on fresh ones."""

    def gain(boost: float) -> float:
        random, gains = np.random.default_rng(0), []
        for _ in range(100):
            (x, y), (fresh, truth) = draw(random, rows * 4 // 5, boost), draw(random, 5000, boost)
            before, after = (
                clone(MODELS[model]).fit(x[:, own], y).score(fresh[:, own], truth) for own in (BASELINE, RIVAL)
            )
            gains.append(after - before)
        return float(np.mean(gains))

    low, high = 0.0, 1.0
    for _ in range(7):
        middle = (low + high) / 2
        low, high = (middle, high) if gain(middle) < GAIN else (low, middle)
    return (low + high) / 2


def cross_validated(model: str, x: np.ndarray, y: np.ndarray, repeats: int) -> RunRecord:
    folds = [fold for seed in range(repeats) for fold in make_folds(y, True, 5, seed)]
    scores = [
        np.mean(clone(MODELS[model]).fit(x[train], y[train]).predict(x[test]) == y[test]) for train, test in folds
    ]
    return RunRecord(Recipe(), "binary", "accuracy", {"accuracy": scores}, len(y), "", len(y) / 5, len(y) * 4 / 5)


def verdicts(model: str, rows: int, comparisons: int, boost: float = 0.0, repeats: int = 1) -> Counter[str]:
    random, found = np.random.default_rng(1), Counter[str]()
    for _ in range(comparisons):
        x, y = draw(random, rows, boost)
        found[judge(*(cross_validated(model, x[:, own], y, repeats) for own in (RIVAL, BASELINE))).verdict] += 1
    return found


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--comparisons", type=int, default=1000)
    comparisons = parser.parse_args().comparisons
    print("| Model | Rows | Repeats | Tables | Equal, yet better or worse | Gain found |\n|---|---|---|---|---|---|")
    for model, rows, repeats in (("linear", 1000, 1), ("tree", 1000, 1), ("linear", 5000, 1), ("linear", 1000, 5)):
        count = comparisons // repeats
        wrong = 1 - verdicts(model, rows, count, repeats=repeats)["unclear"] / count
        power = verdicts(model, rows, count, boost_for_gain(model, rows), repeats)["better"] / count
        print(f"| {model} | {rows:,} | {repeats} | {count:,} | {wrong:.1%} | {power:.1%} |", flush=True)


if __name__ == "__main__":
    main()
