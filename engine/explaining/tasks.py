"""What workers do to explain one fold."""

import pickle
import warnings
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from engine.blueprint import Blueprint
from engine.digest import digest
from engine.evaluation.screening import explained_share
from engine.explaining.own import own_importances
from engine.explaining.shuffling import SHUFFLES, orders, prepared
from engine.exploring.sheet import some_of, sparse_name
from engine.planning.splits import Split
from engine.protocol.explaining import OwnImportances
from engine.runtime.rows import Delivered
from engine.steps.columns import kind_of, take
from engine.steps.folds import fit_pipeline
from engine.steps.losses import LOSSES
from engine.steps.selection import Select

_MOST_KEPT_BYTES, _TRAINING_ROWS_SEEN = 2**25, 2000


@dataclass(frozen=True)
class FoldMembers:
    rows: Delivered  # the rows being cross-validated, before any stage
    split: Split
    pipelines: dict[str, Blueprint]

    def fitted(self, threads: int) -> dict[str, Any]:
        return {name: self._fitted(pipeline, threads) for name, pipeline in self.pipelines.items()}

    def some_training_rows(self) -> tuple[Any, np.ndarray]:
        some = some_of(len(self.split.y), _TRAINING_ROWS_SEEN)
        return take(self.rows.load(), self.split.train[some]), self.split.y[some]

    def own(self, fitted: dict[str, Any]) -> list[OwnImportances]:
        rows, _ = self.some_training_rows()
        return [own_importances(name, member, rows) for name, member in fitted.items()]

    def _fitted(self, pipeline: Blueprint, threads: int) -> Any:
        """A run keeps answers and no models. These are kept, for another metric or ensemble to use."""
        split, key = self.split, digest("fitted", self.rows.key, self.split.key, pipeline)
        if (kept := self.rows.cache.get(key)) is not None:
            return pickle.loads(kept)
        member = fit_pipeline(pipeline.create(threads), take(self.rows.load(), split.train), split.y, split.ties)
        if len(pickled := pickle.dumps(member)) < _MOST_KEPT_BYTES:
            self.rows.cache.offer(key, pickled)
        return member


class FoldExplanation(NamedTuple):
    score: float
    losses: dict[str, float]
    own: list[OwnImportances]


def explain_fold(
    rows: Delivered,
    split: Split,
    pipelines: dict[str, Blueprint],
    combiner: Any,
    held: np.ndarray,
    y: np.ndarray,
    names: list[str],
    seed: int,
    threads: int,
) -> FoldExplanation:
    """`held` are some of the fold's test rows, `y` is their target, and `combiner` is the one that the run fitted."""

    def answers(rows: Any, *shuffle: Any) -> np.ndarray:
        each = [member[-1].staged(prepared(member, rows, *shuffle), [combiner.size_])[0] for member in fitted.values()]
        return combiner.predict(np.array(each))

    def score(found: np.ndarray) -> float:
        return combiner.scorer.score(y, found, combiner.decide(found) if found.ndim == 2 else None)

    with warnings.catch_warnings(action="ignore"):
        fitted = (fold := FoldMembers(rows, split, pipelines)).fitted(threads)
        # All shuffles of a column go through in one batch, since a call costs more than a row.
        copies, order = take(fold.rows.load(), np.tile(held, SHUFFLES)), orders(len(held), seed).ravel()
        intact, worse = score(answers(copies)[: len(held)]), 1 if combiner.scorer.metric in LOSSES else -1
        losses = {
            name: np.mean([score(part) - intact for part in np.split(answers(copies, name, order), SHUFFLES)])
            for name in names
        }
        own = [
            OwnImportances(found.member, {name: found.shares.get(name, 0.0) for name in names}, found.note)
            if found.shares
            else found
            for found in fold.own(fitted)
        ]
    return FoldExplanation(intact, {name: float(worse * loss) + 0.0 for name, loss in losses.items()}, own)


def shortlist(
    delivered: Delivered, split: Split, pipelines: dict[str, Blueprint], classify: bool, most: int, threads: int
) -> tuple[list[str], str]:
    """The columns most worth shuffling, and how they were picked."""
    with warnings.catch_warnings(action="ignore"):
        rows, y = (fold := FoldMembers(delivered, split, pipelines)).some_training_rows()
        if isinstance(rows, dict):
            alone = {
                name: explained_share(values, y, classify) if kind_of(values) in ("number", "category") else 1.0
                for name, values in rows.items()
            }
        else:
            kept = Select("anova", most, regression=not classify).fit(rows, y).kept_
            alone = dict.fromkeys(map(sparse_name, kept.tolist()), 1.0)
        own = [found.shares for found in fold.own(fold.fitted(threads)) if found.shares]
    names = dict.fromkeys([*alone, *(name for shares in own for name in shares)])
    ranked = sorted(names, key=lambda name: (-sum(shares.get(name, 0) for shares in own), -alone.get(name, 0)))
    return ranked[:most], "the models' own importances" if own else "what each says alone about the target"
