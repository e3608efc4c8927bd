"""Requests of the Explain screen. Every row comes from `problem.rows`, which keeps the holdout sealed."""

import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from engine.digest import digest
from engine.explaining.shuffling import SHUFFLES
from engine.explaining.slices import worst_slices
from engine.explaining.tasks import FoldExplanation, explain_fold, shortlist
from engine.exploring.sheet import some_of, sparse_name, sparse_position
from engine.planning.splits import Split
from engine.protocol import Progress, Tell
from engine.protocol.explaining import Explain, Explanation, Importance, OwnImportances, Slices
from engine.runtime.results import OutOfFold, Results
from engine.runtime.rows import Rows
from engine.runtime.scheduler import Task, together
from engine.runtime.validation import cross_validate
from engine.runtime.workspace import Workspace
from engine.steps.columns import take

_MOST_COLUMNS, _MOST_FOLDS, _MOST_SLICED_ROWS = 100, 10, 50_000
# A fold's rows are as many as this many predictions allow, within bounds.
_PREDICTIONS, _FEWEST_ROWS, _MOST_ROWS = 150_000, 500, 2000


async def explain(workspace: Workspace, request: Explain, tell: Tell) -> Explanation:
    results = await cross_validate(workspace, request.experiment)
    problem, formulas = results.problem, _formulas(results)
    rows, sources = await workspace.aside(_raw_rows, results)
    raw = Rows(digest("raw", problem.table.key, problem.rows_key, sources), rows)
    pipelines = {member.name: member.pipeline for member in results.plan.members}
    folds = problem.splits[: min(_MOST_FOLDS, len(problem.repeats[0]))]
    threaded = any(workspace.costs.worth_threads(problem.rows_key, member) for member in results.plan.members)
    memory = max(member.memory for member in results.plan.members)

    async def in_worker(about: Any, function: Callable[..., Any], fold: Split, *arguments: Any) -> Any:
        key = digest(about, raw.key, fold.key, pipelines)
        task = Task(key, "the explanation", function, (fold, pipelines, *arguments), raw, threaded, id(results), memory)
        return await workspace.scheduler.result(task)

    names, chosen_by = sources, ""
    of_columns = len({*sources, *formulas})
    if len(sources) > _MOST_COLUMNS:
        tell(Progress("choosing the columns to shuffle"))
        names, chosen_by = await in_worker("shortlist", shortlist, folds[0], bool(problem.facts.classes), _MOST_COLUMNS)
    names = list(dict.fromkeys([*names, *formulas]))
    slices = await workspace.aside(_slices, results, names)
    most = max(_FEWEST_ROWS, min(_MOST_ROWS, _PREDICTIONS // (SHUFFLES * len(names))))
    held = [_spread_over(fold.test, problem.y, most) for fold in folds]
    done: dict[int, FoldExplanation] = {}

    def so_far() -> Explanation:
        found = [done[at] for at in sorted(done)]
        importances = [_importance(name, name in formulas, found) for name in names if found]
        return Explanation(
            results.plan.metric,
            sorted(importances, key=lambda own: math.inf if own.loss is None else -own.loss),
            [_averaged(own) for own in zip(*(fold.own for fold in found), strict=True)],
            slices,
            [_finite(fold.score) for fold in found],
            len(folds),
            sum(map(len, held)),
            sum(len(test) for _, test in problem.repeats[0]),
            of_columns,
            chosen_by,
        )

    async def one(at: int) -> None:
        combiner, seed = results.decisions[at].combiner, problem.facts.seed + at
        # A combiner follows from its blueprint and from the members' answers on the run's splits.
        taught_by = (results.plan.combiner, results.plan.nested, [split.key for split in problem.splits])
        about = digest("explained", taught_by, held[at].tobytes(), names, seed)
        done[at] = await in_worker(about, explain_fold, folds[at], combiner, held[at], problem.y[held[at]], names, seed)
        tell(Progress("shuffling", len(done), len(folds), so_far()))

    tell(Progress("shuffling", 0, len(folds), so_far()))
    await together(map(one, range(len(folds))))
    return so_far()


def _formulas(results: Results) -> list[str]:
    stages = (stage for member in results.plan.members for stage in (*member.row_stages, *member.fold_stages))
    return [name for stage in stages if stage.name == "formulas" for name in stage.blueprint.arguments["formulas"]]


def _raw_rows(results: Results) -> tuple[Any, list[str]]:
    """The columns that any member reads, and their names."""
    table, rows = results.problem.table, results.problem.rows
    if table.matrix is not None:
        return results.inputs[0].values, list(map(sparse_name, range(table.matrix.shape[1])))
    read = {name for inputs in results.inputs for name in inputs.names}
    columns = {name: values[rows] for name, values in table.values.items() if name in read}
    return columns, list(columns)


def _spread_over(rows: np.ndarray, y: np.ndarray, most: int) -> np.ndarray:
    """At most so many of the rows, with the target spread as in all of them."""
    mixed = np.random.default_rng(0).permutation(rows)
    ranked = mixed[np.argsort(y[mixed], kind="stable")]
    return np.sort(ranked[np.linspace(0, len(rows) - 1, min(most, len(rows))).round().astype(int)])


def _slices(results: Results, shuffled: list[str]) -> Slices:
    """Columns that the model does not get count too, unless the table is wide."""
    problem, table, kept = results.problem, results.problem.table, results.out_of_fold()
    of_rows = len(kept.y)
    kept = OutOfFold(*(values[some_of(of_rows, _MOST_SLICED_ROWS)] for values in kept))
    if table.matrix is not None:
        block = table.matrix[:, list(map(sparse_position, shuffled))][problem.rows[kept.rows]].toarray()
        return worst_slices(dict(zip(shuffled, block.T.astype(float), strict=True)), kept, results.scorer, of_rows)
    made = {name: own for name, own in results.inputs[0].values.items() if name not in table.values}
    names = [name for name in (*table.values, *made) if name != problem.target.description["name"]]
    names = [name for name in names if name in shuffled or len(names) <= 2 * _MOST_COLUMNS]
    columns = take({name: table.values[name] for name in names if name not in made}, problem.rows[kept.rows])
    columns |= take({name: made[name] for name in names if name in made}, kept.rows)
    return worst_slices(columns, kept, results.scorer, of_rows)


def _importance(name: str, formula: bool, folds: list[FoldExplanation]) -> Importance:
    by_fold = [_finite(fold.losses[name]) for fold in folds]
    known = [loss for loss in by_fold if loss is not None]
    spread = float(np.std(known, ddof=1)) if len(known) > 1 else None
    return Importance(name, formula, float(np.mean(known)) if known else None, spread, by_fold)


def _averaged(folds: Sequence[OwnImportances]) -> OwnImportances:
    having = [fold for fold in folds if fold.shares] or folds
    shares = {name: float(np.mean([fold.shares[name] for fold in having])) for name in having[0].shares}
    return OwnImportances(having[0].member, shares, having[0].note)


def _finite(value: float) -> float | None:
    return value if math.isfinite(value) else None
