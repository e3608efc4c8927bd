"""The pipeline's last stage: the members and their combiner, answering in the user's own labels and units."""

from typing import Any, Self

import joblib
import numpy as np
from sklearn.base import ClassifierMixin, RegressorMixin, clone

from .columns import Columns, categorical, take
from .folds import Ties, fit_pipeline, make_folds
from .forms import read_target
from .portable import Portable


def trainable(rules: Any, target: dict[str, Any], columns: Any, y: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """Those of `rows` that `train_rows` lets through. It may read the target, and learns from these rows alone."""
    if not rules.train_rows:
        return rows
    labels = target.get("labels")
    if labels and (target["form"]["kind"] == "boolean" or isinstance(labels[0], str)):
        values = categorical(y, target["levels"]).reorder_categories(sorted(target["levels"]))
    else:
        values = np.array(labels, float)[y] if labels else y
    named: Columns = (columns if isinstance(columns, dict) else {}) | {target["name"]: values}
    kept = rows[rules.holds(rules.train_rows, take(named, rows))]
    if not len(kept):
        raise ValueError("it leaves no row to train on")
    return kept


class _Model(Portable):
    """`members` are named pipelines that end in a `Learner`. `target` says how the target column is read."""

    def __init__(
        self,
        members: list[tuple[str, Any]],
        combiner: Any,
        target: dict[str, Any],
        rules: Any,
        folds: int = 5,
        seed: int = 0,
    ) -> None:
        self.members = members
        self.combiner = combiner
        self.target = target
        self.rules = rules
        self.folds = folds
        self.seed = seed

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """A member's are under its name, as in `lightgbm__model__model__model__num_leaves`."""
        members = self.members if deep else ()
        return super().get_params(deep) | {
            f"{name}__{key}": value for name, member in members for key, value in member.get_params().items()
        }

    def set_params(self, **params: Any) -> Self:
        for name, member in self.members:
            own = [key for key in params if key.startswith(f"{name}__")]
            member.set_params(**{key.removeprefix(f"{name}__"): params.pop(key) for key in own})
        return super().set_params(**params)

    def fit(self, columns: Any, y: Any) -> Self:
        classify, given, y = "levels" in self.target, np.ravel(y), read_target(y, self.target)
        # scikit-learn's ensembles and `cross_val_predict` number the classes before they pass them on.
        self.numbered_ = (
            classify
            and (y < 0).any()
            and given.dtype.kind in "iu"
            and set(given) <= set(range(len(self.target["levels"])))
        )
        y = given if self.numbered_ else y
        if not (y >= 0 if classify else np.isfinite(y)).all():
            raise ValueError(
                "The target holds gaps" + (f", or labels other than {self.target['labels']}." if classify else ".")
            )
        ties, combiner = self.rules.ties(columns), clone(self.combiner)
        kept: tuple[np.ndarray, ...] = ()
        if self.combiner.learns:
            folds = make_folds(y, classify, self.folds, self.seed, ties)
            staged = [
                [
                    member[-1].staged(_prepared(member, take(columns, test), {}), self.combiner.sizes)
                    for member in self._fitted(columns, y, ties, train)
                ]
                for train, test in folds
            ]
            kept = (np.concatenate(staged, axis=2), np.concatenate([y[test] for _, test in folds]))
        return self.adopt(self._fitted(columns, y, ties, np.arange(len(y))), combiner.fit(*kept))

    def adopt(self, members: list[Any], combiner: Any) -> Self:
        """Become fitted, from parts that were fitted elsewhere."""
        self.members_ = dict(zip((name for name, _ in self.members), members, strict=True))
        self.combiner_ = combiner
        # Members that begin alike share those steps, which then run once.
        shared: dict[tuple[int, str], Any] = {}
        for member in members:
            member[-1].size_, before = combiner.size_, None
            for at, (name, step) in enumerate(member.steps[:-1] if len(members) > 1 else ()):
                before = shared.setdefault((id(before), joblib.hash(step)), step)
                member.steps[at] = (name, before)
        return self

    def answer(self, columns: Any) -> np.ndarray:
        """Numbers, or each class's probability."""
        done: dict[int, Any] = {}
        answers = [member.steps[-1][1].predict(_prepared(member, columns, done)) for member in self.members_.values()]
        return self.combiner_.predict(np.array(answers))

    def _fitted(self, columns: Any, y: np.ndarray, ties: Ties, rows: np.ndarray) -> list[Any]:
        rows = trainable(self.rules, self.target, columns, y, rows)
        return [
            fit_pipeline(clone(member), take(columns, rows), y[rows], take(ties, rows)) for _, member in self.members
        ]


def _prepared(member: Any, columns: Any, done: dict[int, Any]) -> Any:
    for _, step in member.steps[:-1]:
        columns = done[id(step)] = done[id(step)] if id(step) in done else step.transform(columns)
    return columns


class Classifier(ClassifierMixin, _Model):
    @property
    def classes_(self) -> np.ndarray:
        labels = range(len(self.target["labels"])) if getattr(self, "numbered_", False) else self.target["labels"]
        return np.array(labels, dtype=object if isinstance(labels[0], str) else None)

    def predict_proba(self, columns: Any) -> np.ndarray:
        return self.answer(columns)

    def predict(self, columns: Any) -> np.ndarray:
        return self.classes_[self.decide(self.answer(columns))]

    def decide(self, probabilities: np.ndarray) -> np.ndarray:
        """The position of each row's class, under the chosen threshold."""
        return self.combiner_.decide(probabilities)


class Regressor(RegressorMixin, _Model):
    def predict(self, columns: Any) -> np.ndarray:
        return self.answer(columns)
