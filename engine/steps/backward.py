"""Backward elimination, on the user's own columns."""

from typing import Any, Self

import numpy as np
from sklearn.base import clone

from .columns import Columns, take
from .folds import Ties, fit_pipeline, inner_folds
from .metrics import Scorer
from .portable import Portable

_ONE_AT_A_TIME = 20


class Backward(Portable):
    """Removes the column that `judge` misses least on held-back training rows, fits again, and so on down to one.

    A column is missed by how far the loss rises once it is shuffled, or with `refit`, once the judge is fitted without
    it. Kept are `count` columns, or else the fewest whose loss is within `threshold` of the best.
    """

    splits_rows = True

    def __init__(
        self,
        judge: Any,
        classes: int = 0,
        count: int | None = None,
        threshold: float = 0.01,
        refit: bool = False,
        rows: int = 10_000,
        seed: int = 0,
    ) -> None:
        self.judge = judge
        self.classes = classes
        self.count = count
        self.threshold = threshold
        self.refit = refit
        self.rows = rows
        self.seed = seed

    def fit(self, columns: Columns, y: np.ndarray, ties: Ties | None = None) -> Self:
        random = np.random.default_rng(self.seed)
        self.path_: list[tuple[list[str], float]] = []  # the columns at each size, and their loss
        self.kept_, self.rows_, self.columns_ = list(columns), len(y), len(columns)
        for fold in inner_folds(y, bool(self.classes), self.seed, ties)[-1:]:
            train, held = (
                np.sort(random.permutation(rows)[:most])
                for rows, most in zip(fold, (self.rows, self.rows // 2), strict=True)
            )
            self._eliminate(
                (take(columns, train), y[train], take(ties or {}, train)), take(columns, held), y[held], random
            )
            least = min(loss for _, loss in self.path_)
            good = (names for names, loss in reversed(self.path_) if self.count or loss <= least * (1 + self.threshold))
            self.kept_ = next(good)
        return self

    def fit_transform(self, columns: Columns, y: np.ndarray, ties: Ties | None = None) -> Columns:
        return self.fit(columns, y, ties).transform(columns)

    def transform(self, columns: Columns) -> Columns:
        return {name: columns[name] for name in self.kept_}

    def details(self) -> dict[str, Any]:
        before = [names for names, _ in self.path_[:1] + self.path_[:-1]]
        steps = [
            (len(names), loss, [name for name in earlier if name not in names])
            for earlier, (names, loss) in zip(before, self.path_, strict=True)
        ]
        sizes = [(count, 8 * count * self.rows_) for count in (self.columns_, len(self.kept_))]
        return {"elimination": steps, "kept": self.kept_, "before": sizes[0], "kept_size": sizes[1]}

    def _eliminate(self, training: tuple[Columns, np.ndarray, Ties], held: Columns, y: np.ndarray, random: Any) -> None:
        scorer, names, fewest = Scorer("log_loss" if self.classes else "rmse"), list(held), self.count or 1

        def fitted(kept: list[str]) -> Any:
            return fit_pipeline(clone(self.judge), {name: training[0][name] for name in kept}, *training[1:])

        def loss(judge: Any, kept: list[str], **changed: Any) -> float:
            return scorer.score(y, judge.predict({name: held[name] for name in kept} | changed))

        def missed(judge: Any, name: str) -> float:
            others = [other for other in names if other != name]
            return loss(fitted(others), others) if self.refit else loss(judge, names, **{name: held[name][order]})

        while True:
            judge, order = fitted(names), random.permutation(len(y))
            self.path_.append((names, loss(judge, names)))
            if len(names) <= fewest:
                return
            going = min(len(names) - fewest, len(names) // 3 if len(names) > _ONE_AT_A_TIME else 1)
            gone = sorted(names, key=lambda name, judge=judge: missed(judge, name))[:going]  # type: ignore[misc]
            names = [name for name in names if name not in gone]
