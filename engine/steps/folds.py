"""The one rule for cutting rows into folds."""

import warnings

import numpy as np
from sklearn.model_selection import KFold, StratifiedKFold

Fold = tuple[np.ndarray, np.ndarray]


def make_folds(y: np.ndarray, classify: bool, folds: int, seed: int) -> list[Fold]:
    stratify = classify and np.bincount(y).max() >= folds
    splitter = (StratifiedKFold if stratify else KFold)(folds, shuffle=True, random_state=seed)
    with warnings.catch_warnings(action="ignore", category=UserWarning):  # rare classes get a finding of our own
        return list(splitter.split(y, y))
