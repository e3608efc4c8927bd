"""Evening out the classes of the training rows. `ratio` is each smaller class's size against the largest's."""

from typing import Any

import numpy as np

from .columns import take


def balancing_weights(y: np.ndarray, ratio: float) -> np.ndarray:
    counts = np.bincount(y)
    weights = np.maximum(1, ratio * counts.max() / counts[y])
    return weights / weights.mean()


def resampled(
    matrix: Any, y: np.ndarray, method: str, ratio: float, seed: int, neighbors: int = 5
) -> tuple[Any, np.ndarray]:
    # Imported here, so that an export predicts without imbalanced-learn.
    from imblearn.over_sampling import SMOTE, RandomOverSampler
    from imblearn.under_sampling import RandomUnderSampler

    counts = {label: count for label, count in enumerate(np.bincount(y).tolist()) if count}
    if method == "undersample":
        most = round(min(counts.values()) / ratio)
        wanted = {label: most for label, count in counts.items() if count > most}
    else:
        least = round(max(counts.values()) * ratio)
        wanted = {label: least for label, count in counts.items() if count < least}
    # SMOTE draws lines between rows, so a class of one row is copied instead.
    if method == "smote" and (drawn := {label: count for label, count in wanted.items() if counts[label] > 1}):
        nearest = min(neighbors, min(map(counts.__getitem__, drawn)) - 1)
        matrix, y = SMOTE(sampling_strategy=drawn, k_neighbors=nearest, random_state=seed).fit_resample(matrix, y)
        wanted = {label: count for label, count in wanted.items() if label not in drawn}
    if not wanted:
        return matrix, y
    sampler = (RandomUnderSampler if method == "undersample" else RandomOverSampler)(
        sampling_strategy=wanted, random_state=seed
    )
    rows = sampler.fit_resample(np.arange(len(y))[:, None], y)[0][:, 0]
    return take(matrix, rows), y[rows]
