"""The members that have run in every fold."""

from dataclasses import dataclass, field

import numpy as np

from engine.protocol.history import RunRecord
from engine.protocol.search import Standing, Standings
from engine.recipe import Member
from engine.runtime.reports import mean, record
from engine.runtime.results import OutOfFold, Results
from engine.search.blending import Blend, greedy_vote, smooth_scorer
from engine.steps.metrics import Scorer, merit


@dataclass(frozen=True)
class Finished:
    member: Member
    record: RunRecord
    kept: OutOfFold
    loss: float  # by the smooth scorer; infinite where that cannot be computed
    predict_seconds: float  # for 1,000 rows


@dataclass
class Pool:
    members: list[Finished] = field(default_factory=list)
    weights: np.ndarray = field(default_factory=lambda: np.zeros(0))
    trace: list[tuple[float, float | None]] = field(default_factory=list)
    tried: int = 0

    def add(self, member: Member, results: Results, elapsed: float) -> Finished:
        kept = results.out_of_fold()
        self.scorer: Scorer = results.scorer
        self.smooth = smooth_scorer(results.plan.metric, bool(results.problem.facts.classes))
        self.decide = results.decisions[0].combiner.decide
        finished = Finished(member, record(results), kept, self.loss(kept.y, kept.answers), results.predict_seconds())
        members = [*self.members, finished]
        # Those that the blend has passed over are unlikely to be picked now; the last blend asks all again.
        rivals = [at for at, weight in enumerate((*self.weights, 1)) if weight]
        weights, everything = np.zeros(len(members)), np.arange(len(kept.y))
        weights[rivals] = greedy_vote(
            [members[at].kept.answers for at in rivals], kept.y, self.smooth, everything
        ).weights
        self.members, self.weights = members, weights
        self.trace.append((elapsed, self.score(Blend(weights).of(self.answers))))
        return finished

    @property
    def answers(self) -> list[np.ndarray]:
        return [own.kept.answers for own in self.members]

    def loss(self, y: np.ndarray, answers: np.ndarray) -> float:
        return -float(merit(self.smooth.metric, self.smooth.score(y, answers)))

    def called(self, answers: np.ndarray) -> np.ndarray | None:
        return self.decide(answers) if answers.ndim == 2 else None

    def score(self, answers: np.ndarray) -> float | None:
        """In the run's metric, as a mean over the first repeat's folds."""
        kept = self.members[0].kept
        folds = (kept.folds == fold for fold in np.unique(kept.folds))
        return mean(self.scorer.score(kept.y[rows], answers[rows], self.called(answers[rows])) for rows in folds)

    def could_help(self, model: str, answers: np.ndarray, leeway: float, by_itself: bool = False) -> bool:
        """On the first fold, it is within `leeway` of the best member, or a little of it improves the blend.

        A model that is in the blend need only match its own best, since one fold may favour another by luck.
        """
        kin = (
            [own for own in self.members if own.member.model == model]
            if self.share_of(model) and not by_itself
            else self.members
        )
        best = min(kin, key=lambda own: own.loss).kept
        rows = np.flatnonzero(best.folds == 0)
        blend = Blend(self.weights).of(self.answers, rows)
        own, leader, mixed, plain = (
            self.loss(best.y[rows], values)
            for values in (answers, best.answers[rows], 0.9 * blend + 0.1 * answers, blend)
        )
        return bool(own <= (1 + leeway) * leader or (mixed < plain and not by_itself))

    def share_of(self, model: str) -> float:
        return sum(weight for own, weight in zip(self.members, self.weights, strict=True) if own.member.model == model)

    def standings(self) -> Standings:
        metric = self.scorer.metric
        rows = [
            Standing(str(own.member), own.record.score, float(weight), own.record.fit_seconds)
            for own, weight in zip(self.members, self.weights, strict=True)
        ]
        rows.sort(key=lambda row: -merit(metric, np.nan if row.score is None else row.score))
        return Standings(metric, rows, self.tried, list(self.trace))
