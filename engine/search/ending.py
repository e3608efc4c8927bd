"""From the pool of members to a search's two answers."""

from collections import Counter
from dataclasses import dataclass
from functools import partial

import numpy as np

from engine.catalog.models import MODELS
from engine.evaluation.correction import corrected_score
from engine.protocol.history import RunRecord
from engine.recipe import Member
from engine.search.blending import Blend, best_product, cross_fitted, greedy_vote
from engine.search.pool import Finished, Pool
from engine.search.portfolio import Settings
from engine.search.space import Space
from engine.steps.folds import Ties
from engine.steps.metrics import merit
from engine.verdicts import judge

_BEST_OF_EACH = 3
_PRODUCT_MARGIN = 0.999
_MOST_SMOOTH_SHARE, _NEAR = 0.25, 1.1


@dataclass(frozen=True)
class Pick:
    weights: dict[Member, int]
    settings: Settings  # of the ensemble
    optimism: float | None  # its score, minus what to expect on new rows


def best_pick(pool: Pool, space: Space, ties: Ties) -> Pick:
    """The blend, or else the best member by itself."""
    kept, metric = pool.members[0].kept, pool.scorer.metric
    runs = pool.answers
    scores = list(map(pool.score, runs))
    leader = int(merit(metric, np.array(scores, float)).argmax())
    weights, apparent, expected = {pool.members[leader].member: 1}, scores[leader], []
    settings: Settings = {}
    if space.blends and len(runs) > 1:
        members = _shortlist(pool)
        honest, blend = _best_blend(pool, members, "ensemble" not in space.locked, "time" in ties)
        score = pool.score(blend.of([own.kept.answers for own in members]))
        runs, scores = [*runs, honest], [*scores, pool.score(honest)]
        # The leader is the luckiest of many, so the blend may trail it a little and still be the better bet.
        trail = 0.05 if metric == pool.smooth.metric or runs[0].ndim == 1 else 0.002
        if score is not None and apparent is not None and merit(metric, score - apparent) >= -trail * abs(apparent):
            shares = blend.shares
            weights = {members[at].member: round(100 * shares[at]) for at in np.argsort(-shares) if shares[at] > 0.005}
            apparent, expected, settings = score, scores[-1:], blend.settings
    groups = ties["group"][kept.rows] if "group" in ties else None
    corrected = corrected_score(kept.y, [(own, pool.called(own)) for own in runs], scores, pool.scorer, groups)
    if apparent is None or corrected is None:
        return Pick(weights, settings, None)
    estimates = [score for score in (corrected, apparent, *expected) if score is not None]
    return Pick(weights, settings, apparent - min(estimates, key=lambda score: merit(metric, score)))


def _best_blend(pool: Pool, members: list[Finished], any_kind: bool, in_time: bool) -> tuple[np.ndarray, Blend]:
    """With its cross-fitted answers. A product gains where classes are clear-cut; elsewhere a vote is steadier."""
    answers, kept = [own.kept.answers for own in members], members[0].kept
    voted, vote = cross_fitted(answers, kept.folds, partial(greedy_vote, answers, kept.y, pool.smooth), in_time)
    if voted.ndim == 1:
        return voted, _guarded(vote.shares, members)
    if any_kind:
        multiplied, product = cross_fitted(answers, kept.folds, partial(best_product, answers, kept.y), in_time)
        if pool.loss(kept.y, multiplied) < _PRODUCT_MARGIN * pool.loss(kept.y, voted):
            return multiplied, product
    return voted, vote


def _shortlist(pool: Pool) -> list[Finished]:
    """The blend so far, and the best few of each model: many variations of one would crowd out the rest."""
    counts, chosen = Counter[str](), []
    for at in sorted(range(len(pool.members)), key=lambda at: pool.members[at].loss):
        counts[model := pool.members[at].member.model] += 1
        chosen += [pool.members[at]] if pool.weights[at] or counts[model] <= _BEST_OF_EACH else []
    return chosen


def _guarded(shares: np.ndarray, members: list[Finished]) -> Blend:
    """A regression's vote, trimmed.

    On a row unlike any in training, a smooth model's number can be wild, and a tree's cannot. Such rows are too rare
    for the folds to price. So where trees do nearly as well, the others get no more weight than the trim can remove.
    """
    trees = np.array(["tree" in MODELS.entry(own.member.model).traits for own in members])
    losses, smooth = np.array([own.loss for own in members]), shares[~trees].sum()
    if not smooth or losses[trees].min(initial=np.inf) > _NEAR * losses.min():
        return Blend(shares)
    if smooth > _MOST_SMOOTH_SHARE:
        shares = shares + 0.1 * np.isin(np.arange(len(shares)), np.flatnonzero(trees)[np.argsort(losses[trees])[:3]])
        shares *= np.where(trees, (1 - _MOST_SMOOTH_SHARE) / shares[trees].sum(), _MOST_SMOOTH_SHARE / smooth)
    return Blend(shares, trim=round(float(shares[~trees].sum()), 2))


def simplest_member(pool: Pool, best: RunRecord) -> Finished | None:
    """The one that predicts fastest, of those that are not measurably worse."""
    verdicts = ((own, judge(own.record, best)) for own in sorted(pool.members, key=lambda own: own.predict_seconds))
    return next(
        (own for own, verdict in verdicts if verdict.verdict != "worse" and verdict.difference is not None), None
    )
