"""Drawing the rows that are set aside."""

import numpy as np

from engine.steps.folds import Ties


def draw_holdout(y: np.ndarray, classify: bool, share: float, ties: Ties | None = None) -> np.ndarray:
    """Positions in `y`: the latest rows under a time, else whole groups, else single rows, by class.

    No seed moves them, a larger share holds a smaller one, and every class keeps a row or a group.
    """
    ties = ties or {}
    if "time" in ties:
        return np.flatnonzero(ties["time"] > np.sort(ties["time"])[-round(share * len(y)) - 1])
    groups = ties.get("group", np.arange(len(y)))
    _, first_rows, group_of_row, sizes = np.unique(groups, return_index=True, return_inverse=True, return_counts=True)
    order, classes = np.random.default_rng(20_240_229).permutation(len(sizes)), y[first_rows]
    held = []
    for stratum in [order[classes[order] == value] for value in np.unique(classes)] if classify else [order]:
        middles = np.cumsum(sizes[stratum]) - sizes[stratum] / 2
        held.append(stratum[:-1][middles[:-1] < share * sizes[stratum].sum()])
    return np.flatnonzero(np.isin(group_of_row, np.concatenate(held)))
