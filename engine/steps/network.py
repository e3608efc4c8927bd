"""A small neural network with an L1 penalty, which scikit-learn's own lack."""

import math
from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from scipy.special import expit, softmax
from sklearn.neural_network import MLPClassifier, MLPRegressor

from .learner import Validation
from .portable import Portable


class Network(Portable):
    """scikit-learn takes the steps; after each epoch, every weight is moved towards 0 by `l1` times a step's length.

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
        # Weights of columns that these rows never use would stay random, and cost time.
        self.used_ = np.unique(matrix.indices) if hasattr(matrix, "nnz") else slice(None)
        self.centre_, self.spread_ = (float(y.mean()), float(y.std())) if self.regression else (0.0, 1.0)
        inputs, batch = self._inputs(matrix), min(len(y), int(np.clip(len(y) // 16, 32, 512)))
        network = (MLPRegressor if self.regression else MLPClassifier)(
            hidden_layer_sizes=tuple(self.layers),
            alpha=self.l2,
            batch_size=batch,
            learning_rate_init=self.learning_rate,
            random_state=np.random.RandomState(self.seed),  # a number would repeat one shuffle in every epoch
        )
        arguments = (
            {"y": ((y - self.centre_) / self.spread_).astype(np.float32)}
            if self.regression
            else {"y": y, "classes": np.unique(y)}
        )
        pull = self.l1 * self.learning_rate * math.ceil(len(y) / batch)
        held = self._inputs(validation[0]) if validation else None
        best, best_epoch = math.inf, 0
        for epoch in range(self.epochs):
            network.partial_fit(inputs, sample_weight=sample_weight, **arguments)
            for weights in network.coefs_ if pull else ():
                weights -= np.clip(weights, -pull, pull)
            layers = list(zip(network.coefs_, network.intercepts_, strict=True))
            loss = _loss(self._forward(held, layers), validation[1]) if validation else -epoch
            if loss < best or not epoch:
                best, best_epoch, self.layers_ = (
                    loss,
                    epoch,
                    [(weights.copy(), biases.copy()) for weights, biases in layers],
                )
            elif epoch - best_epoch >= self.patience:
                break
        return self

    def predict(self, matrix: Any) -> np.ndarray:
        # In 64 bits, so that the rounding of a batch cannot show in a row's answer.
        return self._forward(matrix[:, self.used_], self.layers_)

    predict_proba = predict

    def _inputs(self, matrix: Any) -> Any:
        return matrix[:, self.used_].astype(np.float32)

    def _forward(self, values: Any, layers: list[tuple[np.ndarray, np.ndarray]]) -> np.ndarray:
        for weights, biases in layers[:-1]:
            values = np.maximum(values @ weights + biases, 0)
        output = (values @ layers[-1][0] + layers[-1][1]).astype(float)
        if self.regression:
            return output[:, 0] * self.spread_ + self.centre_
        return np.hstack([expit(-output), expit(output)]) if output.shape[1] == 1 else softmax(output, axis=1)


def _loss(answers: np.ndarray, y: np.ndarray) -> float:
    return float(np.mean((answers - y) ** 2 if answers.ndim == 1 else -np.log(answers[np.arange(len(y)), y] + 1e-15)))
