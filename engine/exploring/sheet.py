"""The rows being explored. They are drawn from `problem.rows` here and nowhere else, which keeps the holdout sealed."""

import re
import warnings
from collections.abc import Container, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import scipy.sparse

from engine.planning.plan import Stage
from engine.planning.problem import Problem
from engine.steps.columns import Columns, as_days, categorical, fresh_name, kind_of, largest, take

MOST_FITTED_ROWS, _FEWEST_FITTED_ROWS, _MOST_FITTED_CELLS = 10_000, 500, 5_000_000
MOST_SPARSE_COLUMNS = 1000


@dataclass(frozen=True)
class Sheet:
    columns: Columns  # the target is first
    numbers: np.ndarray  # of the rows in the source, from 1
    all_names: Sequence[str]  # of the features, with those that a sparse matrix has too many of to list

    @property
    def target(self) -> str:
        return next(iter(self.columns))

    @property
    def rows(self) -> int:
        return len(self.numbers)


def some_of(count: int, most: int) -> np.ndarray:
    """Positions in order, the same each time."""
    return np.arange(count) if count <= most else np.sort(np.random.default_rng(0).choice(count, most, replace=False))


def as_read(problem: Problem, made: Columns) -> Sheet:
    """`made` are columns for `problem.rows`; those that the table lacks go after the column that they are named for."""
    table, target = problem.table, problem.target.description["name"]
    if table.matrix is not None:
        chosen = some_of(len(problem.rows), MOST_FITTED_ROWS)
        names = _sparse_names(problem)
        return _sheet(problem, chosen, _columns_of(table.matrix[problem.rows[chosen]], names), names)
    columns = take({name: values for name, values in table.values.items() if name != target}, problem.rows)
    places = {name: at for at, name in enumerate(columns)}
    columns |= {name: values for name, values in made.items() if name not in table.values}
    names = sorted(columns, key=lambda name: places.get(origin_of(name, places, "_") or "", len(places)))
    return _sheet(problem, np.arange(len(problem.rows)), {name: columns[name] for name in names}, names)


@dataclass(frozen=True)
class Batch:
    """A bounded number of rows on their way through the stages before the model."""

    chosen: np.ndarray  # positions in `problem.rows`
    y: np.ndarray
    values: Any
    names: list[str] | None


def first_batch(problem: Problem, values: Any) -> Batch:
    sparse = problem.facts.sparse
    affordable = MOST_FITTED_ROWS if sparse else _MOST_FITTED_CELLS // problem.facts.columns
    chosen = some_of(len(problem.rows), min(MOST_FITTED_ROWS, max(_FEWEST_FITTED_ROWS, affordable)))
    return Batch(chosen, problem.y[chosen], take(values, chosen), _sparse_names(problem) if sparse else None)


def fitted_through(batch: Batch, stages: Sequence[Stage], threads: int = 1) -> Batch:
    for stage in stages:
        step = stage.blueprint.create(threads)
        with warnings.catch_warnings(action="ignore"):
            values = step.fit_transform(batch.values, batch.y)
        names = list(step.get_feature_names_out(batch.names)) if hasattr(step, "get_feature_names_out") else None
        batch = replace(batch, values=values, names=names)
    return batch


def as_prepared(problem: Problem, batch: Batch) -> Sheet:
    names = batch.names or [f"component {at + 1}" for at in range(batch.values.shape[1])]
    return _sheet(problem, batch.chosen, _columns_of(batch.values, names), names)


def origin_of(name: str, known: Container[str], marks: str = "=:~") -> str | None:
    """The column behind a name such as `deck=B`, `title:word` or `city~2`."""
    ends = [len(name), *reversed([found.start() for found in re.finditer(f"[{marks}]", name)])]
    return next((name[:end] for end in ends if name[:end] in known), None)


def as_numbers(values: Any) -> np.ndarray:
    """Numbers as they are, dates as days since 1970, texts as their lengths and levels as their codes; gaps are NaN."""
    match kind_of(values):
        case "date":
            return as_days(values)
        case "text":
            return np.array([len(text) if isinstance(text, str) else np.nan for text in values], float)
        case "category":
            return np.where(values.codes < 0, np.nan, values.codes)
    return values


def sparse_name(at: int) -> str:
    return f"c{at + 1}"


def sparse_position(name: str) -> int:
    return int(name[1:]) - 1


def _sparse_names(problem: Problem) -> list[str]:
    return list(map(sparse_name, range(problem.table.matrix.shape[1])))


def _columns_of(matrix: Any, names: Sequence[str]) -> Columns:
    kept = np.arange(len(names))
    if scipy.sparse.issparse(matrix):
        filled = np.bincount(matrix.nonzero()[1], minlength=len(names))
        kept = largest(filled, MOST_SPARSE_COLUMNS)
        matrix = matrix.tocsr()[:, kept].toarray()
    columns: Columns = {}
    for at, values in zip(kept.tolist(), np.asarray(matrix, float).T, strict=True):
        columns[fresh_name(str(names[at]), columns)] = values
    return columns


def _sheet(problem: Problem, chosen: np.ndarray, features: Columns, all_names: Sequence[str]) -> Sheet:
    name, labels, y = problem.target.description["name"], problem.target.labels, problem.y[chosen]
    target = categorical(y, [str(label) for label in labels]) if labels else y
    columns = {name: target} | {fresh_name(own, (name,)): values for own, values in features.items()}
    return Sheet(columns, problem.table.positions[problem.rows[chosen]] + 1, all_names)
