"""The pipeline's last stage: the members and their ensemble, answering in the user's own labels and units."""

from typing import Any, Self

import numpy as np
from sklearn.base import ClassifierMixin, RegressorMixin, clone

from .columns import take
from .combine import decide
from .folds import make_folds
from .forms import read_target
from .portable import Portable


class _Model(Portable):
    """`members` are named pipelines that end in a `Learner`. `target` says how the target column is read."""

    def __init__(
        self, members: list[tuple[str, Any]], ensemble: Any, target: dict[str, Any], folding: dict[str, Any]
    ) -> None:
        self.members = members
        self.ensemble = ensemble
        self.target = target
        self.folding = folding

    def fit(self, columns: Any, y: Any) -> Self:
        y = read_target(y, self.target)
        classify = "levels" in self.target
        known = np.flatnonzero(y >= 0 if classify else np.isfinite(y))
        if classify and len(known) < len(y):
            raise ValueError(f"The target holds gaps, or labels other than {self.target['labels']}.")
        columns, y = take(columns, known), y[known]
        ensemble = clone(self.ensemble)
        if ensemble.learns:
            folds = make_folds(y, classify, **self.folding)
            answers = [
                np.array(
                    [
                        clone(member).fit(take(columns, train), y[train]).predict(take(columns, test))
                        for _, member in self.members
                    ]
                )
                for train, test in folds
            ]
            ensemble.fit(np.concatenate(answers, axis=1), np.concatenate([y[test] for _, test in folds]))
        return self.adopt([clone(member).fit(columns, y) for _, member in self.members], ensemble)

    def adopt(self, members: list[Any], ensemble: Any) -> Self:
        """Become fitted, from parts that were fitted elsewhere."""
        self.members_ = dict(zip((name for name, _ in self.members), members, strict=True))
        self.ensemble_ = ensemble
        return self

    def answer(self, columns: Any) -> np.ndarray:
        return self.ensemble_.predict(np.array([member.predict(columns) for member in self.members_.values()]))


class Classifier(ClassifierMixin, _Model):
    @property
    def classes_(self) -> np.ndarray:
        labels = self.target["labels"]
        return np.array(labels, dtype=object if isinstance(labels[0], str) else None)

    def predict_proba(self, columns: Any) -> np.ndarray:
        return self.answer(columns)

    def predict(self, columns: Any) -> np.ndarray:
        return self.labels_for(self.answer(columns))

    def labels_for(self, probabilities: np.ndarray) -> np.ndarray:
        return self.classes_[decide(probabilities)]


class Regressor(RegressorMixin, _Model):
    def predict(self, columns: Any) -> np.ndarray:
        return self.answer(columns)
