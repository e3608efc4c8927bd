"""All that comes after the members: their size, the ensemble, calibration and the threshold."""

import operator
from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from scipy.special import logit
from sklearn.base import clone
from sklearn.isotonic import IsotonicRegression
from sklearn.linear_model import LogisticRegression

from .metrics import FROM_PROBABILITIES, confusions_at, merit
from .portable import Portable


class Combiner(Portable):
    """Fitted on the members' answers at each of `sizes`, as (member, size, row) or (member, size, row, class).

    `size` is one of `sizes`, or a rule: the metric to make best, and conditions such as ("precision", "ge", 0.82).
    """

    def __init__(
        self,
        ensemble: Any,
        scorer: Any,
        sizes: Sequence[int | None] = (None,),
        size: Any = None,
        calibrate: str = "none",
        threshold: Any = 0.5,
    ) -> None:
        self.ensemble = ensemble
        self.scorer = scorer
        self.sizes = sizes
        self.size = size
        self.calibrate = calibrate
        self.threshold = threshold

    @property
    def learns(self) -> bool:
        return (
            self.ensemble.learns or isinstance(self.size, tuple) or self.calibrate != "none" or self.threshold == "tune"
        )

    def fit(self, staged: Any = None, y: Any = None) -> Self:
        """One that does not learn needs no answers."""
        self.size_ = self._best_size(staged, y) if isinstance(self.size, tuple) else self.size or self.sizes[-1]
        self.ensemble_, self.threshold_ = clone(self.ensemble), self.threshold
        self.calibrators_: list[Any] = []
        if self.ensemble.learns:
            self.ensemble_.fit(self.at_size(staged), y)
        if self.calibrate != "none":
            blended = self.predict(self.at_size(staged))
            labels = range(blended.shape[1] == 2, blended.shape[1])
            self.calibrators_ = [self._calibrator(blended[:, label], y == label) for label in labels]
        if self.threshold == "tune":
            self.threshold_ = self._best_threshold(self.predict(self.at_size(staged)), y)
        return self

    def at_size(self, staged: np.ndarray) -> np.ndarray:
        return staged[:, list(self.sizes).index(self.size_)]

    def predict(self, answers: np.ndarray) -> np.ndarray:
        """From the members' answers at the chosen size."""
        blended = self.ensemble_.predict(answers)
        if not self.calibrators_:
            return blended
        own = blended.T[-len(self.calibrators_) :]
        chances = np.column_stack(
            [self._calibrated(calibrator, column) for calibrator, column in zip(self.calibrators_, own, strict=True)]
        )
        return np.hstack([1 - chances, chances]) if len(own) == 1 else chances / chances.sum(axis=1, keepdims=True)

    def decide(self, probabilities: np.ndarray) -> np.ndarray:
        if self.threshold_ == 0.5:
            return probabilities.argmax(axis=1)
        positive = self.scorer.positive
        return np.where(probabilities[:, positive] >= self.threshold_, positive, 1 - positive)

    def _best_size(self, staged: np.ndarray, y: np.ndarray) -> int | None:
        """The best of those that meet the conditions, or else the one that misses them least."""
        metric, conditions = self.size
        self.threshold_ = 0.5 if self.threshold == "tune" else self.threshold
        ranks = []
        for answers in staged.mean(axis=0):
            found = self.scorer.all(y, answers, self.decide(answers) if answers.ndim == 2 else None)
            misses = [
                abs(found[name] - bound)
                for name, relation, bound in conditions
                if not getattr(operator, relation)(found[name], bound)
            ]
            ranks.append((-np.nan_to_num(sum(misses), nan=np.inf), merit(metric, found[metric])))
        return self.sizes[ranks.index(max(ranks))]

    def _best_threshold(self, probabilities: np.ndarray, y: np.ndarray) -> float:
        metric = "balanced_accuracy" if self.scorer.metric in FROM_PROBABILITIES else self.scorer.metric
        levels = np.unique(np.quantile(probabilities[:, self.scorer.positive], np.linspace(0, 1, 501)))
        candidates = np.append((levels[1:] + levels[:-1]) / 2, 0.5)
        candidates = candidates[np.argsort(np.abs(candidates - 0.5), kind="stable")]  # of equals, the nearest to a half
        scores = self.scorer.of_counts(confusions_at(candidates, y, probabilities, self.scorer.positive))[metric]
        return float(candidates[merit(metric, scores).argmax()])

    def _calibrator(self, chances: np.ndarray, truth: np.ndarray) -> Any:
        if truth.all() or not truth.any():
            return None
        if self.calibrate == "sigmoid":
            return LogisticRegression(C=100).fit(_odds(chances), truth)
        # So many rows cannot show that anything is certain.
        margin = 1 / (len(truth) + 2)
        return IsotonicRegression(y_min=margin, y_max=1 - margin, out_of_bounds="clip").fit(chances, truth)

    def _calibrated(self, calibrator: Any, chances: np.ndarray) -> np.ndarray:
        if calibrator is None:
            return np.clip(chances, 1e-9, 1 - 1e-9)
        return (
            calibrator.predict_proba(_odds(chances))[:, 1]
            if self.calibrate == "sigmoid"
            else calibrator.predict(chances)
        )


def _odds(chances: np.ndarray) -> np.ndarray:
    return logit(np.clip(chances, 1e-6, 1 - 1e-6))[:, None]
