"""Many copies of one model, each fitted on a sample of the rows."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from scipy.special import softmax
from sklearn.base import clone

from .columns import take
from .learner import Validation
from .portable import Portable


class _Committee(Portable):
    """`member` is a `Learner`; `sample` is the share of the rows that each copy draws, with replacement."""

    def __init__(self, member: Any, size: int, sample: float, learning_rate: float = 1.0, seed: int = 0) -> None:
        self.member = member
        self.size = size
        self.sample = sample
        self.learning_rate = learning_rate
        self.seed = seed

    @property
    def stops_early(self) -> bool:
        return self.member.stops_early

    def fit(self, matrix: Any, y: np.ndarray, sample_weight: Any = None, validation: Validation = None) -> Self:
        random = np.random.default_rng(self.seed)
        chances = np.ones(len(y)) if sample_weight is None else sample_weight
        seeds = [name for name in self.member.get_params() if name.endswith(("seed", "random_state"))]
        self.members_, self.weights_ = [], []
        for _ in range(self.size):
            chances = chances / chances.sum()
            rows = random.choice(len(y), max(2, round(self.sample * len(y))), p=chances)
            member = clone(self.member).set_params(**dict.fromkeys(seeds, int(random.integers(2**31))))
            self.members_.append(member.fit(take(matrix, rows), y[rows], validation=validation))
            weight, chances = self._weigh(member, matrix, y, chances)
            self.weights_.append(weight)
        return self

    def staged(self, matrix: Any, sizes: Sequence[int | None]) -> list[np.ndarray]:
        counts = [min(size or self.size, self.size) for size in sizes]
        total: Any = 0
        answers = {}
        for count, member in enumerate(self.members_[: max(counts)], 1):
            total = total + self.weights_[count - 1] * self._say(member.predict(matrix))
            if count in counts:
                answers[count] = self._conclude(total / sum(self.weights_[:count]))
        return [answers[count] for count in counts]

    def _weigh(self, member: Any, matrix: Any, y: np.ndarray, chances: np.ndarray) -> tuple[float, np.ndarray]:
        """The new member's say, and each row's chance of being drawn for the next."""
        return 1.0, chances

    def _say(self, answers: np.ndarray) -> np.ndarray:
        return answers

    def _conclude(self, mean: np.ndarray) -> np.ndarray:
        return mean


class Bagging(_Committee):
    """Every copy has the same say, and every row the same chance in each draw."""


class AdaBoost(_Committee):
    """SAMME for classes, and AdaBoost.R2 with a weighted mean for numbers.

    It samples, so the model needs no weights.
    """

    def _weigh(self, member: Any, matrix: Any, y: np.ndarray, chances: np.ndarray) -> tuple[float, np.ndarray]:
        answers = member.predict(matrix)
        if answers.ndim == 2:
            self.classes_seen_ = int(y.max()) + 1
            losses, rivals = (answers.argmax(axis=1) != y).astype(float), self.classes_seen_ - 1
        else:
            losses, rivals = np.abs(answers - y) / (np.abs(answers - y).max() or 1), 1
        error = np.clip(chances @ losses, 0.5 / len(y), 1 - 0.5 / len(y))
        weight = self.learning_rate * np.log(rivals * (1 - error) / error)
        if weight <= 0:  # no better than chance: it gets all but no say, and the next one starts afresh
            return 1e-9, np.ones(len(y))
        return float(weight), chances * np.exp(weight * (losses - 1))

    def _say(self, answers: np.ndarray) -> np.ndarray:
        return np.eye(self.classes_seen_)[answers.argmax(axis=1)] if answers.ndim == 2 else answers

    def _conclude(self, mean: np.ndarray) -> np.ndarray:
        # Shares of the vote would claim certainty whenever all members agree.
        return softmax(mean * (2 + np.log(mean.shape[1])), axis=1) if mean.ndim == 2 else mean
