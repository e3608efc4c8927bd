"""A run's out-of-fold answers and their metrics, as they arrive."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from engine.planning.inputs import Inputs
from engine.planning.plan import Plan
from engine.planning.problem import Problem
from engine.recipe import Recipe
from engine.runtime.tasks import Decision, FoldAnswers
from engine.steps.metrics import confusion


class OutOfFold(NamedTuple):
    """The first repeat's rows so far, in the table's order."""

    rows: np.ndarray  # positions in `problem.rows`
    folds: np.ndarray
    y: np.ndarray
    answers: np.ndarray
    called: np.ndarray  # the predicted classes, or the answers again for regression


class SizeScores(NamedTuple):
    training: dict[str, float]
    validation: dict[str, float]
    confusion: np.ndarray


class Results:
    def __init__(self, recipe: Recipe, problem: Problem, plan: Plan, inputs: list[Inputs], started: float) -> None:
        self.recipe, self.problem, self.plan, self.inputs, self.started = recipe, problem, plan, inputs, started
        self.scorer = plan.scorer.create()
        # All by fold:
        self.members: dict[int, list[FoldAnswers]] = {}
        self.decisions: dict[int, Decision] = {}
        self._metrics: dict[int, dict[str, float]] = {}
        self._others: dict[int, list[float]] = {}
        self._sizes: dict[int, list[SizeScores]] = {}

    def add(self, fold: int, decision: Decision) -> None:
        self.decisions[fold] = decision

    def truth(self, fold: int) -> np.ndarray:
        return self.problem.y[self.problem.folds[fold][1]]

    def staged(self, fold: int) -> np.ndarray:
        return np.array([member.staged for member in self.members[fold]])

    def kept(self, folds: Iterable[int]) -> tuple[np.ndarray, np.ndarray]:
        """The members' answers for these folds' rows, and those rows' targets."""
        folds = list(folds)
        return np.concatenate(list(map(self.staged, folds)), axis=2), np.concatenate(list(map(self.truth, folds)))

    def out_of_fold(self) -> OutOfFold:
        folds = [fold for fold in range(len(self.problem.repeats[0])) if fold in self.decisions] or [
            min(self.decisions)
        ]
        tests, decisions = [self.problem.folds[fold][1] for fold in folds], [self.decisions[fold] for fold in folds]
        order = np.argsort(rows := np.concatenate(tests))
        answers = np.concatenate([decision.answers for decision in decisions])[order]
        called = np.concatenate([own.answers if own.called is None else own.called for own in decisions])[order]
        return OutOfFold(
            rows[order], np.repeat(folds, list(map(len, tests)))[order], self.problem.y[rows[order]], answers, called
        )

    def predict_seconds(self) -> float:
        """Of the members' models, for 1,000 rows. A fold's time also holds whatever else the machine was doing."""
        rates = [
            [own.details["predict_seconds"] / own.staged.shape[1] for own in members]
            for members in self.members.values()
        ]
        return float(1000 * np.min(rates, axis=0).sum())

    def metrics(self, fold: int) -> dict[str, float]:
        if fold not in self._metrics:
            self._metrics[fold] = self.scorer.all(
                self.truth(fold), self.decisions[fold].answers, self.decisions[fold].called
            )
        return self._metrics[fold]

    def rival_scores(self, fold: int) -> list[float]:
        """Each member's by itself, and last that of always guessing."""
        if fold not in self._others:
            combiner, y, trained = self.decisions[fold].combiner, self.truth(fold), self.problem.splits[fold].y
            classes = self.problem.facts.classes
            guess = (
                np.tile(np.bincount(trained, minlength=classes) / len(trained), (len(y), 1))
                if classes
                else np.full(len(y), trained.mean())
            )
            fixed = classes and combiner.threshold != "tune" and combiner.calibrate == "none"
            rivals = [
                (answers, combiner.decide(answers) if fixed else None)
                for answers in (*combiner.at_size(self.staged(fold)), guess)
            ]
            self._others[fold] = [self.scorer.score(y, *rival) for rival in rivals]
        return self._others[fold]

    def by_size(self, fold: int) -> list[SizeScores]:
        """Of the members' average, at each size."""
        if fold not in self._sizes:
            trainings = [member.training for member in self.members[fold] if member.training]
            decide = self.decisions[fold].combiner.decide if self.problem.facts.classes else lambda answers: None
            self._sizes[fold], y = [], self.truth(fold)
            for own, answers in zip(
                np.mean([staged for staged, _ in trainings], axis=0), self.staged(fold).mean(axis=0), strict=True
            ):
                counts = confusion(y, answers, decide(answers)) if answers.ndim == 2 else np.zeros(0, int)
                scores = (
                    self.scorer.all(trainings[0][1], own, decide(own)),
                    self.scorer.all(y, answers, decide(answers)),
                )
                self._sizes[fold].append(SizeScores(*scores, counts))
        return self._sizes[fold]
