"""Blends of the members' kept answers: greedy votes (Caruana et al., 2004), and products."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.optimize import minimize
from scipy.special import softmax

from engine.steps.ensembles import Greedy, Product, Vote, log_chances
from engine.steps.metrics import Scorer

_MOST_ROWS = 30_000
_MOST_CELLS = 400_000  # of the answers from which a product's weights are learned
_LEAST_SHARE = 0.03
_PENALTY = 15  # on a product's squared weights, against the summed loss

Answers = Sequence[np.ndarray]


@dataclass(frozen=True)
class Blend:
    weights: np.ndarray
    product: bool = False  # then the sum of the weights is its sharpness
    trim: float = 0.0

    @property
    def shares(self) -> np.ndarray:
        return self.weights / self.weights.sum()

    @property
    def settings(self) -> dict[str, Any]:
        """As a recipe has them, but for the weights."""
        if self.product:
            return {"ensemble": "product", "product.sharpness": max(0.01, round(float(self.weights.sum()), 2))}
        return {"ensemble": "vote", "vote.trim": self.trim}

    def of(self, answers: Answers, rows: Any = slice(None)) -> np.ndarray:
        used: list[int] = np.flatnonzero(self.weights).tolist()
        weights = self.weights[used]
        ensemble = Product(weights, weights.sum()) if self.product else Vote(weights, trim=self.trim)
        return ensemble.predict(np.array([answers[at][rows] for at in used]))


def smooth_scorer(metric: str, classify: bool) -> Scorer:
    """What members are chosen by. Log loss serves every metric of classes, and is far less noisy than they are."""
    return Scorer("log_loss" if classify else "rmse" if metric == "r2" else metric)


def greedy_vote(answers: Answers, y: np.ndarray, scorer: Scorer, rows: np.ndarray, picks: int = 16) -> Blend:
    rows = rows[:: len(rows) // _MOST_ROWS + 1]
    if scorer.metric == "log_loss":  # only the true class's probability counts
        stacked, y = np.array([own[rows, y[rows]] for own in answers], np.float32)[:, :, None], np.zeros(len(rows), int)
    else:
        stacked, y = np.array([own[rows] for own in answers]), y[rows]
    return Blend(Greedy(scorer, picks).fit(stacked, y).weights_)


def best_product(answers: Answers, y: np.ndarray, rows: np.ndarray) -> Blend:
    rows = rows[:: len(rows) * len(answers) * answers[0].shape[1] // _MOST_CELLS + 1]
    logs = log_chances(np.array([own[rows].T for own in answers]))  # (member, class, row)
    truth = y[rows] == np.arange(logs.shape[1])[:, None]

    def loss_and_slope(weights: np.ndarray) -> tuple[float, np.ndarray]:
        chances = softmax(np.tensordot(weights, logs, 1), axis=0)
        loss = _PENALTY * weights @ weights - np.log(chances[truth] + 1e-300).sum()
        return loss / len(rows), (2 * _PENALTY * weights + np.tensordot(logs, chances - truth)) / len(rows)

    start, bounds = np.full(len(logs), 1 / len(logs)), [(1e-9, None)] * len(logs)
    found = minimize(loss_and_slope, start, jac=True, bounds=bounds, options={"maxiter": 25})
    return Blend(found.x, product=True)


def cross_fitted(
    answers: Answers, folds: np.ndarray, choose: Callable[[np.ndarray], Blend], in_time: bool = False
) -> tuple[np.ndarray, Blend]:
    """Each fold's answers under the blend that the other folds' rows chose; and the mean of those blends."""
    honest, chosen = np.zeros_like(answers[0]), []
    for fold in np.unique(folds):
        chosen.append(blend := choose(np.flatnonzero(folds != fold)))
        if in_time:  # only earlier folds may teach this one, and the first trusts all members alike
            blend = choose(np.flatnonzero(folds < fold)) if fold else Blend(np.ones(len(answers)))
        honest[folds == fold] = blend.of(answers, folds == fold)
    weights = np.mean([blend.weights for blend in chosen], axis=0)
    # A slight member would cost as much to export and to ask as any other.
    kept = np.where(weights >= min(_LEAST_SHARE * weights.sum(), weights.max()), weights, 0)
    return honest, Blend(kept * weights.sum() / kept.sum(), chosen[0].product)
