"""What the best of many runs can be expected to score on new rows.

Bootstrap bias correction (Tsamardinos, Greasidou and Borboudakis, 2018): resample the rows, pick the winner there,
and score it on the rows that were left out.
"""

from collections.abc import Sequence
from itertools import compress

import numpy as np

from engine.steps.losses import LOSSES
from engine.steps.metrics import Scorer, merit

Answers = tuple[np.ndarray, np.ndarray | None]  # out-of-fold answers, and any predicted classes

_MOST_ROWS = 8000
_ROWS_SCORED = 6_000_000  # over all draws and runs
_FEWEST_DRAWS, _MOST_DRAWS = 25, 200
# Each row also trained the other folds' models, which a resample cannot see, so scores vary more than it shows.
# Without this allowance, about a fifth of the optimism on noise remains.
_MORE_VARIANCE = 1.25


def corrected_score(
    y: np.ndarray,
    runs: Sequence[Answers],
    scores: Sequence[float | None],
    scorer: Scorer,
    groups: np.ndarray | None = None,
) -> float | None:
    """Never better than the best of `scores`. None if no run has a score, or no resample can be scored.

    Reported scores are means over folds, which pooled rows do not quite reproduce. So a resample only says how far
    each run moves from its reported score.
    """
    reported = np.array(scores, float)
    # A run that a few wild rows have ruined wins every resample that lacks them, though nobody would pick it.
    contends = reported <= 1.25 * np.nanmin([*reported, np.inf]) if scorer.metric in LOSSES else np.isfinite(reported)
    runs, reported = list(compress(runs, contends)), reported[contends]
    if len(runs) < 2:
        return float(reported[0]) if runs else None

    def score(run: int, rows: np.ndarray) -> float:
        answers, called = runs[run]
        return scorer.score(y[rows], answers.take(rows, axis=0), None if called is None else called[rows])

    random, everyone = np.random.default_rng(0), range(len(runs))
    rows, units = _some_rows(np.arange(len(y)) if groups is None else groups, random)
    pooled, count = np.array([score(run, rows) for run in everyone]), units.max() + 1
    scale = np.sqrt(_MORE_VARIANCE * len(rows) / len(y))  # scores of all rows move less than those of some
    best, regrets = int(merit(scorer.metric, reported).argmax()), []
    for _ in range(np.clip(_ROWS_SCORED // (len(rows) * len(runs)), _FEWEST_DRAWS, _MOST_DRAWS)):
        times = np.bincount(random.integers(count, size=count), minlength=count)[units]
        drawn, left = np.repeat(rows, times), rows[times == 0]
        if not len(left):
            continue
        moved = reported + scale * ([score(run, drawn) for run in everyone] - pooled)
        winner = int(merit(scorer.metric, moved).argmax())
        # Measuring against the best run on the same rows cancels the luck of the draw, so that few draws are enough.
        ours, theirs = (reported[run] + scale * (score(run, left) - pooled[run]) for run in (winner, best))
        if np.isfinite(ours - theirs):
            regrets.append(ours - theirs)
    if not regrets:
        return None
    regret = float(np.mean(regrets))
    return float(reported[best] + (regret if merit(scorer.metric, regret) < 0 else 0))


def _some_rows(groups: np.ndarray, random: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """About `_MOST_ROWS` rows, and their groups numbered from 0. Groups stay whole, and few groups all stay."""
    names, units = np.unique(groups, return_inverse=True)
    units = random.permutation(len(names))[units]
    rows = np.flatnonzero(units < max(100, len(names) * _MOST_ROWS / len(groups)))
    return rows, units[rows]
