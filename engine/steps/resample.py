"""Evening out the classes of the training rows. `ratio` is each smaller class's size against the largest's."""

from typing import Any

import numpy as np
import scipy.sparse

from .columns import take

_MOST_LENT = 10_000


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
        # Finding neighbours takes the square of a class's rows, so a large class lends only some.
        order = np.random.default_rng(seed).permutation(len(y))
        some = np.sort(np.concatenate([order[y[order] == label][:_MOST_LENT] for label in counts]))
        sizes = {label: min(counts[label], _MOST_LENT) + count - counts[label] for label, count in drawn.items()}
        made, labels = SMOTE(sampling_strategy=sizes, k_neighbors=nearest, random_state=seed).fit_resample(
            matrix[some], y[some]
        )
        stack = scipy.sparse.vstack if scipy.sparse.issparse(matrix) else np.vstack
        matrix, y = stack([matrix, made[len(some) :]]), np.append(y, labels[len(some) :])
        wanted = {label: count for label, count in wanted.items() if label not in drawn}
    if not wanted:
        return matrix, y
    sampler = (RandomUnderSampler if method == "undersample" else RandomOverSampler)(
        sampling_strategy=wanted, random_state=seed
    )
    rows = sampler.fit_resample(np.arange(len(y))[:, None], y)[0][:, 0]
    return take(matrix, rows), y[rows]
