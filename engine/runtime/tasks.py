"""What workers do. Plain functions of plain arguments."""

import functools
import itertools
import pickle
import time
import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from engine.blueprint import Blueprint
from engine.digest import code_version, digest
from engine.planning.plan import Stage
from engine.planning.splits import Split
from engine.runtime.cache import Cache
from engine.runtime.rows import Delivered
from engine.steps.columns import take
from engine.steps.folds import fit_pipeline, splits_rows
from engine.steps.reduce import size_of
from engine.steps.step import Step

# A larger matrix would push many smaller entries out of the cache.
_MOST_KEPT_BYTES = 2**26
_TRAINING_ROWS_SCORED = 2000
_ROWS_PROJECTED = 800
_FEWEST_CODES_KEPT = 20_000  # fewer are encoded sooner than a file is written


@dataclass(frozen=True)
class FoldAnswers:
    staged: np.ndarray  # for the test rows, at each size
    training: tuple[np.ndarray, np.ndarray] | None  # with several sizes: the same for some training rows, and their y
    columns: int
    seconds: float
    threads: int
    details: dict[str, Any]


class Prepared(NamedTuple):
    training: Any
    testing: Any
    details: dict[str, Any]


@dataclass(frozen=True)
class Decision:
    """A fold's answers after the combiner."""

    answers: np.ndarray
    called: np.ndarray | None  # the predicted classes
    combiner: Any  # fitted
    chosen: dict[str, Any]


def stage_keys(rows_key: str, split: Split, stages: Sequence[Stage]) -> list[str]:
    """Each stage's key covers the stages before it."""
    keys = itertools.accumulate(
        stages, lambda key, stage: digest(key, stage.identity), initial=digest(rows_key, split.key)
    )
    return list(keys)[1:]


def fit_fold(
    rows: Delivered, split: Split, stages: Sequence[Stage], sizes: Sequence[int | None], threads: int
) -> FoldAnswers:
    start = time.perf_counter()
    with warnings.catch_warnings(action="ignore"):
        training, testing, details = _prepared(rows, split, stages[:-1], stage_keys(rows.key, split, stages)[:-1])
        prepared = time.perf_counter()
        learner = stages[-1].blueprint.create(threads).fit(training, split.y, split.ties)
        details = details | learner.details() | {"fit_seconds": time.perf_counter() - prepared}
        fitted = time.perf_counter()
        staged = learner.staged(testing, sizes)
        details |= {"predict_seconds": time.perf_counter() - fitted, "trees": getattr(learner.model_, "trees_", None)}
        some = np.arange(0, len(split.y), len(split.y) // _TRAINING_ROWS_SCORED + 1)
        on_training = (learner.staged(take(training, some), sizes), split.y[some]) if len(sizes) > 1 else None
    if not np.isfinite(staged).all():
        raise ValueError("it predicted values that are not finite")
    if split.detailed:
        details |= {"after": size_of(training), "model_bytes": len(pickle.dumps(learner)) - len(pickle.dumps(Step()))}
        if details.get("projects"):
            details["projection"] = testing[projected_rows(len(split.test)), :2]
    return FoldAnswers(staged, on_training, training.shape[1], time.perf_counter() - start, threads, details)


def projected_rows(count: int) -> slice:
    return slice(None, None, count // _ROWS_PROJECTED + 1)


def _prepared(rows: Delivered, split: Split, stages: Sequence[Stage], keys: list[str]) -> Prepared:
    """The split's training and test rows after these stages, from the latest one that the cache holds."""
    if not stages:
        return Prepared(take(rows.load(), split.train), take(rows.load(), split.test), {})
    if stages[-1].worth_keeping and (kept := rows.cache.get(keys[-1])):
        return kept
    training, testing, details = _prepared(rows, split, stages[:-1], keys[:-1])
    step, start = stages[-1].blueprint.create(), time.perf_counter()
    step.remember = functools.partial(remembered, rows.cache, split)
    training = step.fit_transform(training, split.y, *[split.ties] * splits_rows(step))
    if hasattr(step, "details"):
        details = details | step.details() | {"reducer_seconds": time.perf_counter() - start}
    result = Prepared(training, step.transform(testing), details)
    if stages[-1].worth_keeping and size_of(training)[1] < _MOST_KEPT_BYTES:
        rows.cache.offer(keys[-1], result)
    return result


def remembered(cache: Cache, split: Split, settings: Any, column: Any, make: Callable[[], Any]) -> Any:
    """What a step makes of one column is kept, so a change to the others does not make it again."""
    if isinstance(column, list):
        content = pickle.dumps(column)
    elif len(column) >= _FEWEST_CODES_KEPT:
        content = column.tobytes()
    else:
        return make()
    return cache.get_or_make(digest(code_version(), split.key, settings, content), make)


def fit_member(rows: Delivered, pipeline: Blueprint, threads: int) -> Any:
    with warnings.catch_warnings(action="ignore"):
        fitted = fit_pipeline(pipeline.create(threads), *rows.load())
    if hasattr(fitted[-1].model_, "n_jobs"):  # starting threads takes a forest longer than predicting a row
        fitted[-1].model_.n_jobs = None
    return fitted


def fit_combiner(combiner: Blueprint, kept: tuple[np.ndarray, ...], threads: int = 1) -> Any:
    """`kept` are answers for rows that the members were not trained on, and those rows' targets."""
    with warnings.catch_warnings(action="ignore"):
        return combiner.create(threads).fit(*kept)


def decide_fold(blueprint: Blueprint, kept: tuple[np.ndarray, ...], staged: np.ndarray, threads: int = 1) -> Decision:
    combiner = fit_combiner(blueprint, kept, threads)
    answers = combiner.predict(combiner.at_size(staged))
    chosen = {"size": combiner.size_} if isinstance(combiner.size, tuple) else {}
    chosen |= {"threshold": combiner.threshold_} if combiner.threshold == "tune" else {}
    chosen |= {"weights": combiner.ensemble_.weights_.tolist()} if hasattr(combiner.ensemble_, "weights_") else {}
    return Decision(answers, combiner.decide(answers) if answers.ndim == 2 else None, combiner, chosen)
