"""A run's out-of-fold answers as they arrive, and the report that they make."""

import time
from collections.abc import Iterable

import numpy as np

from engine.catalog.scoring import metrics_for
from engine.digest import digest
from engine.evaluation.metrics import all_metrics, confusion, guesses, why_missing
from engine.planning.plan import Plan
from engine.planning.problem import Problem
from engine.protocol import Finding, MemberScore, Report
from engine.recipe import Recipe
from engine.runtime.tasks import FoldAnswers

_MOST_POINTS = 1500


class Results:
    def __init__(self, recipe: Recipe, problem: Problem, plan: Plan, started: float) -> None:
        self.recipe, self.problem, self.plan, self.started = recipe, problem, plan, started
        self.members: dict[int, list[FoldAnswers]] = {}  # all by fold
        self.answers: dict[int, np.ndarray] = {}
        self._metrics: dict[int, dict[str, float]] = {}
        self._member_scores: dict[int, list[float]] = {}
        self._guesses: dict[int, float] = {}

    def add_members(self, fold: int, members: list[FoldAnswers]) -> None:
        self.members[fold] = members

    def add_answers(self, fold: int, answers: np.ndarray) -> None:
        (train, test), metric = self.problem.folds[fold], self.plan.metric
        self.answers[fold] = answers
        self._metrics[fold] = own = self._measure(fold, answers)
        self._member_scores[fold] = [
            (own if np.array_equal(member.answers, answers) else self._measure(fold, member.answers))[metric]
            for member in self.members[fold]
        ]
        self._guesses[fold] = self._measure(
            fold, guesses(self.problem.y[train], len(test), self.problem.facts.classes)
        )[metric]

    def member_answers(self, fold: int) -> np.ndarray:
        return np.array([member.answers for member in self.members[fold]])

    def kept_answers(self, folds: Iterable[int]) -> tuple[np.ndarray, np.ndarray]:
        """The members' answers for these folds' rows, and those rows' targets."""
        folds = list(folds)
        y = np.concatenate([self.problem.y[self.problem.folds[fold][1]] for fold in folds])
        return np.concatenate(list(map(self.member_answers, folds)), axis=1), y

    def out_of_fold(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The first repeat's rows so far, in order: their positions in `problem.rows`, folds and answers."""
        folds = [fold for fold in range(len(self.problem.repeats[0])) if fold in self.answers] or [min(self.answers)]
        tests = [self.problem.folds[fold][1] for fold in folds]
        rows = np.concatenate(tests)
        order = np.argsort(rows)
        return (
            rows[order],
            np.repeat(folds, list(map(len, tests)))[order],
            np.concatenate([self.answers[fold] for fold in folds])[order],
        )

    def report(self) -> Report:
        problem, metric, done = self.problem, self.plan.metric, sorted(self.answers)
        metrics = {name: _mean(self._metrics[fold][name] for fold in done) for name in metrics_for(problem.facts.task)}
        scores = [self._metrics[fold][metric] for fold in done]
        rows, _, answers = self.out_of_fold()
        y, labels, step = problem.y[rows], problem.target.labels, len(rows) // _MOST_POINTS + 1
        return Report(
            recipe=self.recipe,
            facts=problem.facts,
            metric=metric,
            score=metrics[metric],
            spread=_mean([float(np.std(scores, ddof=1))]) if len(done) > 1 else None,
            metrics=metrics,
            fold_scores=[
                _mean([self._metrics[fold][metric]]) if fold in self.answers else None
                for fold in range(len(problem.folds))
            ],
            folds_done=len(done),
            guess=_mean(self._guesses[fold] for fold in done),
            members=[self._member_score(at, done) for at in range(len(self.plan.members))],
            warnings=[
                *problem.table.findings,
                *problem.findings,
                *self.plan.findings,
                *self._findings(metrics[metric], done),
            ],
            seconds=time.perf_counter() - self.started,
            holdout_rows=len(problem.holdout),
            split=digest(problem.key, len(problem.folds)),
            classes=labels,
            positive=labels[problem.target.positive] if problem.facts.task == "binary" else None,
            confusion=confusion(y, answers).tolist() if labels else [],
            points=[] if labels else list(zip(y[::step].tolist(), answers[::step].tolist(), strict=True)),
        )

    def _measure(self, fold: int, answers: np.ndarray) -> dict[str, float]:
        return all_metrics(self.problem.y[self.problem.folds[fold][1]], answers, self.problem.target.positive)

    def _member_score(self, at: int, done: list[int]) -> MemberScore:
        folds = [self.members[fold][at] for fold in done]
        score = _mean(self._member_scores[fold][at] for fold in done)
        return MemberScore(self.plan.members[at].name, score, folds[0].columns, sum(fold.seconds for fold in folds))

    def _findings(self, score: float | None, done: list[int]) -> list[Finding]:
        findings, metric = [], self.plan.metric
        if score is None:
            findings.append(Finding("no_score", None, f"{metric} is n/a: {why_missing(metric)}."))
        if all(len(self.answers[fold]) > 1 and not np.ptp(self.answers[fold], axis=0).any() for fold in done):
            findings.append(Finding("one_value", None, "The model predicts one value for every row."))
        return findings


def _mean(values: Iterable[float]) -> float | None:
    """None if any is missing: a mean over only the folds that could be scored would flatter."""
    mean = float(np.mean(list(values)))
    return mean if np.isfinite(mean) else None
