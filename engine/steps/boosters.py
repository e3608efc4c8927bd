"""The boosting libraries behind one way of stopping early, taking categories and answering from the first trees."""

import os
from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from sklearn.base import clone

from .learner import Validation
from .portable import Portable


class _Booster(Portable):
    """With `patience`, it stops once that many trees have not lowered its own loss on held-back rows."""

    def __init__(self, model: Any, patience: int = 0) -> None:
        self.model = model
        self.patience = patience

    @property
    def stops_early(self) -> bool:
        return self.patience > 0

    @property
    def feature_importances_(self) -> np.ndarray:
        return self.model_.feature_importances_

    def fit(self, matrix: Any, y: np.ndarray, sample_weight: Any = None, validation: Validation = None) -> Self:
        self.model_ = clone(self.model)
        self.trees_ = self._fit(matrix, y, sample_weight, validation)
        return self

    def staged(self, matrix: Any, sizes: Sequence[int | None]) -> list[np.ndarray]:
        return [self._answer(matrix, min(size or self.trees_, self.trees_)) for size in sizes]

    @property
    def _classifies(self) -> bool:
        return hasattr(self.model_, "predict_proba")

    def _fit(self, matrix: Any, y: np.ndarray, weights: Any, validation: Validation) -> int:
        """Returns the number of trees."""
        raise NotImplementedError

    def _answer(self, matrix: Any, trees: int) -> np.ndarray:
        raise NotImplementedError


class LightGBM(_Booster):
    def _fit(self, matrix: Any, y: np.ndarray, weights: Any, validation: Validation) -> int:
        watched = {"eval_X": validation[0], "eval_y": validation[1]} if validation else {}
        if validation:
            self.model_.set_params(early_stopping_round=self.patience)
        self.model_.set_params(subsample=min(1, max(self.model_.subsample, 2 / len(y))))  # an empty sample crashes it
        self.model_.fit(matrix, y, sample_weight=weights, **watched)
        return self.model_.booster_.best_iteration or self.model_.booster_.current_iteration()

    def _answer(self, matrix: Any, trees: int) -> np.ndarray:
        answers = self.model_.booster_.predict(matrix, num_iteration=trees)
        return np.column_stack([1 - answers, answers]) if self._classifies and answers.ndim == 1 else answers


class CatBoost(_Booster):
    def _fit(self, matrix: Any, y: np.ndarray, weights: Any, validation: Validation) -> int:
        categories = [at for at, dtype in enumerate(getattr(matrix, "dtypes", ())) if dtype == "category"]
        watched = {"eval_set": validation, "early_stopping_rounds": self.patience} if validation else {}
        return self.model_.fit(matrix, y, cat_features=categories or None, sample_weight=weights, **watched).tree_count_

    def _answer(self, matrix: Any, trees: int) -> np.ndarray:
        threads = 1 if os.environ.get("OMP_NUM_THREADS") == "1" else -1  # the other boosters heed this by themselves
        ask = self.model_.predict_proba if self._classifies else self.model_.predict
        return ask(matrix, ntree_end=trees, thread_count=threads)


class XGBoost(_Booster):
    def _fit(self, matrix: Any, y: np.ndarray, weights: Any, validation: Validation) -> int:
        if validation:
            self.model_.set_params(early_stopping_rounds=self.patience)
        self.model_.fit(matrix, y, sample_weight=weights, eval_set=[validation] if validation else None, verbose=False)
        return self.model_.best_iteration + 1 if validation else self.model_.n_estimators

    def _answer(self, matrix: Any, trees: int) -> np.ndarray:
        ask = self.model_.predict_proba if self._classifies else self.model_.predict
        return ask(matrix, iteration_range=(0, trees))
