"""A small neural network with an L1 penalty, which scikit-learn's own lack."""

import math
from collections.abc import Sequence
from itertools import pairwise
from typing import Any, Self

import numpy as np
from scipy.special import expit, softmax

from .learner import Validation
from .portable import Portable

Layers = list[tuple[np.ndarray, np.ndarray]]  # weights and biases


class Network(Portable):
    """ReLU layers, fitted by Adam on the mean loss + `l1` Σ|w| + `l2` Σw² / 2.

    With `patience`, it keeps the weights that did best on held-back rows, and stops that many epochs later.
    """

    def __init__(
        self,
        layers: Sequence[int] = (64,),
        epochs: int = 100,
        learning_rate: float = 0.003,
        l1: float = 0.0,
        l2: float = 1e-4,
        patience: int = 8,
        regression: bool = False,
        seed: int = 0,
    ) -> None:
        self.layers = layers
        self.epochs = epochs
        self.learning_rate = learning_rate
        self.l1 = l1
        self.l2 = l2
        self.patience = patience
        self.regression = regression
        self.seed = seed

    @property
    def stops_early(self) -> bool:
        return self.patience > 0

    def fit(self, matrix: Any, y: np.ndarray, sample_weight: Any = None, validation: Validation = None) -> Self:
        random = np.random.default_rng(self.seed)
        # Weights of columns that these rows never use would stay random, and cost time.
        self.used_ = np.unique(matrix.indices) if hasattr(matrix, "nnz") else slice(None)
        self.centre_, self.spread_ = (float(y.mean()), float(y.std())) if self.regression else (0.0, 1.0)
        inputs, wanted = self._inputs(matrix), self._wanted(y)
        say = np.ones(len(y)) if sample_weight is None else sample_weight / sample_weight.mean()
        widths = pairwise((inputs.shape[1], *self.layers, wanted.shape[1]))
        layers = [(_first_weights(shape, random), np.zeros(shape[1], np.float32)) for shape in widths]
        movers = [
            (_Adam(weights, self.learning_rate, self.l1, self.l2), _Adam(biases, self.learning_rate))
            for weights, biases in layers
        ]
        held = self._inputs(validation[0]) if validation else None
        batches = math.ceil(len(y) / np.clip(len(y) // 16, 32, 512))
        best, best_epoch = math.inf, 0
        for epoch in range(self.epochs):
            for rows in np.array_split(random.permutation(len(y)), batches):
                self._step(layers, movers, inputs[rows], wanted[rows], say[rows])
            loss = _loss(self._answers(held, layers), validation[1]) if validation else -epoch
            if loss < best or not epoch:
                best, best_epoch = loss, epoch
                self.layers_ = [(weights.copy(), biases.copy()) for weights, biases in layers]
            elif epoch - best_epoch >= self.patience:
                break
        return self

    def predict(self, matrix: Any) -> np.ndarray:
        # In 64 bits, so that the rounding of a batch cannot show in a row's answer.
        return self._answers(matrix[:, self.used_].astype(float), self.layers_)

    predict_proba = predict

    def _inputs(self, matrix: Any) -> Any:
        return matrix[:, self.used_].astype(np.float32)

    def _wanted(self, y: np.ndarray) -> np.ndarray:
        """One column for each output; numbers and two classes need only one."""
        if self.regression or y.max() == 1:
            return ((y - self.centre_) / self.spread_)[:, None]
        return np.eye(y.max() + 1)[y]

    def _step(self, layers: Layers, movers: list[Any], inputs: Any, wanted: np.ndarray, say: np.ndarray) -> None:
        *values, output = _forward(inputs, layers)
        errors = ((self._linked(output) - wanted) * say[:, None] / len(say)).astype(np.float32)
        for depth in reversed(range(len(layers))):
            slopes = values[depth].T @ errors, errors.sum(axis=0)
            if depth:
                errors = errors @ layers[depth][0].T * (values[depth] > 0)
            for mover, slope in zip(movers[depth], slopes, strict=True):
                mover.move(slope)

    def _linked(self, output: np.ndarray) -> np.ndarray:
        if self.regression:
            return output
        return expit(output) if output.shape[1] == 1 else softmax(output, axis=1)

    def _answers(self, inputs: Any, layers: Layers) -> np.ndarray:
        answers = self._linked(_forward(inputs, layers)[-1].astype(float))
        if self.regression:
            return answers[:, 0] * self.spread_ + self.centre_
        return np.hstack([1 - answers, answers]) if answers.shape[1] == 1 else answers


class _Adam:
    """Moves an array in place. L1 is a proximal step, so a weight whose slope stays below `l1` is exactly 0."""

    def __init__(self, values: np.ndarray, rate: float, l1: float = 0.0, l2: float = 0.0) -> None:
        self.values, self.rate, self.l1, self.l2 = values, rate, l1, l2
        self.mean, self.square, self.steps = np.zeros_like(values), np.zeros_like(values), 0

    def move(self, slope: np.ndarray) -> None:
        self.steps += 1
        slope += self.l2 * self.values
        self.mean += 0.1 * (slope - self.mean)
        self.square += 0.001 * (slope * slope - self.square)
        length = self.rate / (np.sqrt(self.square / (1 - 0.999**self.steps)) + 1e-8)
        self.values -= length * self.mean / (1 - 0.9**self.steps)
        if self.l1:
            length *= self.l1
            self.values -= np.minimum(np.maximum(self.values, -length), length)


def _first_weights(shape: tuple[int, int], random: np.random.Generator) -> np.ndarray:
    return (random.uniform(-1, 1, shape) * math.sqrt(6 / sum(shape))).astype(np.float32)


def _forward(inputs: Any, layers: Layers) -> list[Any]:
    """What each layer receives, then the last one's output."""
    values = [inputs]
    for weights, biases in layers[:-1]:
        values.append(np.maximum(values[-1] @ weights + biases, 0))
    return [*values, values[-1] @ layers[-1][0] + layers[-1][1]]


def _loss(answers: np.ndarray, y: np.ndarray) -> float:
    return float(np.mean((answers - y) ** 2 if answers.ndim == 1 else -np.log(answers[np.arange(len(y)), y] + 1e-15)))
