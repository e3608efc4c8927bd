"""Drawing the rows that are set aside."""

import numpy as np


def draw_holdout(y: np.ndarray, classify: bool, share: float) -> np.ndarray:
    """Positions in `y`. No seed moves them, a larger share holds a smaller one, and every class keeps a row."""
    order = np.random.default_rng(20_240_229).permutation(len(y))
    strata = [order[y[order] == value] for value in np.unique(y)] if classify else [order]
    return np.sort(np.concatenate([rows[: min(round(share * len(rows)), len(rows) - 1)] for rows in strata]))
