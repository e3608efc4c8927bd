"""What workers do. Plain functions of plain arguments."""

import functools
import itertools
import time
import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from engine.blueprint import Blueprint
from engine.digest import digest
from engine.errors import LabError
from engine.planning.plan import Stage
from engine.runtime.cache import Cache
from engine.steps.columns import take

# A larger matrix would push many smaller entries out of the cache.
_MOST_KEPT_BYTES = 2**26


class RowsEvicted(LabError):
    """The engine puts the rows back and asks again."""


@dataclass(frozen=True)
class Stored:
    """A value that reaches workers through the cache, once, instead of with every task."""

    cache: Cache
    key: str

    @functools.lru_cache(maxsize=4)  # noqa: B019 - equal references share the value, which is the point
    def load(self) -> Any:
        if (value := self.cache.get(self.key)) is None:
            raise RowsEvicted(f"The cache {self.cache.folder} is being emptied while the lab needs it.")
        return value


@dataclass(frozen=True)
class FoldAnswers:
    answers: np.ndarray
    columns: int
    seconds: float


def stage_keys(rows_key: str, fold: int, stages: Sequence[Stage]) -> list[str]:
    """Each stage's key covers the stages before it."""
    keys = itertools.accumulate(stages, lambda key, stage: digest(key, stage.identity), initial=digest(rows_key, fold))
    return list(keys)[1:]


def fit_fold(rows: Stored, folds: Stored, fold: int, stages: Sequence[Stage], threads: int) -> FoldAnswers:
    start = time.perf_counter()
    y, splits = folds.load()
    train, test = splits[fold]
    with warnings.catch_warnings(action="ignore"):
        training, testing = _prepared(
            rows, (train, test), y[train], stages[:-1], stage_keys(rows.key, fold, stages)[:-1]
        )
        answers = stages[-1].blueprint.create(threads).fit(training, y[train]).predict(testing)
    if not np.isfinite(answers).all():
        raise ValueError("it predicted values that are not finite")
    return FoldAnswers(answers, training.shape[1], time.perf_counter() - start)


def _prepared(
    rows: Stored, fold: tuple[Any, Any], y: np.ndarray, stages: Sequence[Stage], keys: list[str]
) -> tuple[Any, Any]:
    """The fold's training and test rows after these stages, from the latest one that the cache holds."""
    if not stages:
        return take(rows.load(), fold[0]), take(rows.load(), fold[1])
    if stages[-1].worth_keeping and (kept := rows.cache.get(keys[-1])):
        return kept
    training, testing = _prepared(rows, fold, y, stages[:-1], keys[:-1])
    step = stages[-1].blueprint.create()
    result = step.fit_transform(training, y), step.transform(testing)
    if stages[-1].worth_keeping and 8 * result[0].size < _MOST_KEPT_BYTES:
        rows.cache.offer(keys[-1], result)
    return result


def fit_member(rows: Stored, pipeline: Blueprint, threads: int) -> Any:
    with warnings.catch_warnings(action="ignore"):
        return pipeline.create(threads).fit(*rows.load())


def combine_fold(ensemble: Blueprint, others: np.ndarray, y: np.ndarray, own: np.ndarray, threads: int) -> np.ndarray:
    """Fits an ensemble on the other folds' answers, and applies it to this fold's."""
    with warnings.catch_warnings(action="ignore"):
        return ensemble.create(threads).fit(others, y).predict(own)
