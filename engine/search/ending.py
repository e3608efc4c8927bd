"""From the pool of members to a search's two answers."""

from collections import Counter
from dataclasses import dataclass

import numpy as np

from engine.catalog.models import MODELS
from engine.evaluation.correction import corrected_score
from engine.protocol.history import RunRecord
from engine.recipe import Member
from engine.search.blending import cross_fitted
from engine.search.pool import Finished, Pool
from engine.steps.ensembles import Vote
from engine.steps.folds import Ties
from engine.steps.metrics import merit
from engine.verdicts import judge

_BEST_OF_EACH = 6
_MOST_SMOOTH_SHARE, _NEAR = 0.25, 1.1


@dataclass(frozen=True)
class Pick:
    weights: dict[Member, int]
    trim: float
    optimism: float | None  # its score, minus what to expect on new rows


def best_pick(pool: Pool, blends: bool, ties: Ties) -> Pick:
    """The blend, or else the best member by itself."""
    kept, metric = pool.members[0].kept, pool.scorer.metric
    runs = pool.answers
    scores = list(map(pool.score, runs))
    leader = int(merit(metric, np.array(scores, float)).argmax())
    weights, apparent, expected = {pool.members[leader].member: 1}, scores[leader], []
    trim = 0.0
    if blends and len(runs) > 1:
        ranked = _shortlist(pool)
        honest, shares = cross_fitted([runs[at] for at in ranked], kept.y, kept.folds, pool.smooth, "time" in ties)
        guard = 0.0
        if runs[0].ndim == 1:
            shares, guard = _guarded(shares, [pool.members[at] for at in ranked])
        blend = pool.score(Vote(shares, trim=guard).predict(np.array([runs[at] for at in ranked])))
        runs, scores = [*runs, honest], [*scores, pool.score(honest)]
        # The leader is the luckiest of many, so the blend may trail it a little and still be the better bet.
        trail = 0.05 if metric == pool.smooth.metric or runs[0].ndim == 1 else 0.002
        if blend is not None and apparent is not None and merit(metric, blend - apparent) >= -trail * abs(apparent):
            weights = {
                pool.members[ranked[at]].member: round(100 * shares[at])
                for at in np.argsort(-shares)
                if shares[at] > 0.005
            }
            apparent, expected, trim = blend, scores[-1:], guard
    groups = ties["group"][kept.rows] if "group" in ties else None
    corrected = corrected_score(kept.y, [(own, pool.called(own)) for own in runs], scores, pool.scorer, groups)
    if apparent is None or corrected is None:
        return Pick(weights, trim, None)
    estimates = [score for score in (corrected, apparent, *expected) if score is not None]
    return Pick(weights, trim, apparent - min(estimates, key=lambda score: merit(metric, score)))


def _shortlist(pool: Pool) -> list[int]:
    """The blend so far, and the best few of each model: many variations of one would crowd out the rest."""
    counts, chosen = Counter[str](), []
    for at in sorted(range(len(pool.members)), key=lambda at: pool.members[at].loss):
        counts[model := pool.members[at].member.model] += 1
        chosen += [at] if pool.weights[at] or counts[model] <= _BEST_OF_EACH else []
    return chosen


def _guarded(shares: np.ndarray, members: list[Finished]) -> tuple[np.ndarray, float]:
    """The weights of a regression's blend, and how far to trim its vote.

    On a row unlike any in training, a smooth model's number can be wild, and a tree's cannot. Such rows are too rare
    for the folds to price. So where trees do nearly as well, the others get no more weight than the trim can remove.
    """
    trees = np.array(["tree" in MODELS.entry(own.member.model).traits for own in members])
    losses, smooth = np.array([own.loss for own in members]), shares[~trees].sum()
    if not smooth or losses[trees].min(initial=np.inf) > _NEAR * losses.min():
        return shares, 0.0
    if smooth > _MOST_SMOOTH_SHARE:
        shares = shares + 0.1 * np.isin(np.arange(len(shares)), np.flatnonzero(trees)[np.argsort(losses[trees])[:3]])
        shares *= np.where(trees, (1 - _MOST_SMOOTH_SHARE) / shares[trees].sum(), _MOST_SMOOTH_SHARE / smooth)
    return shares, round(float(shares[~trees].sum()), 2)


def simplest_member(pool: Pool, best: RunRecord) -> Finished | None:
    """The one that predicts fastest, of those that are not measurably worse."""
    verdicts = ((own, judge(own.record, best)) for own in sorted(pool.members, key=lambda own: own.predict_seconds))
    return next(
        (own for own, verdict in verdicts if verdict.verdict != "worse" and verdict.difference is not None), None
    )
