"""Requests about the rows that a run gets wrong."""

from dataclasses import replace

import numpy as np

from engine.exploring.pages import cell_texts
from engine.protocol import Tell
from engine.protocol.mistakes import CompareRows, ErrorRange, ListMistakes, Mistakes, RowChanges
from engine.runtime.results import OutOfFold
from engine.runtime.scheduler import together
from engine.runtime.validation import cross_validate
from engine.runtime.workspace import Workspace
from engine.steps.metrics import confusion

_MOST_ROWS, _MOST_COLUMNS, _RANGES = 200, 40, 5


async def compare_rows(workspace: Workspace, request: CompareRows, tell: Tell) -> RowChanges | None:
    experiments = (request.experiment, replace(request.experiment, recipe=request.baseline))
    run, baseline = await together(cross_validate(workspace, experiment) for experiment in experiments)
    if run.problem.key != baseline.problem.key:
        return None
    now, before = run.out_of_fold(), baseline.out_of_fold()
    if now.answers.ndim == 1:
        gain = np.abs(before.answers - now.y) - np.abs(now.answers - now.y)
        return RowChanges([], int((gain > 0).sum()), int((gain < 0).sum()))
    right, was_right = now.called == now.y, before.called == now.y
    cells = confusion(now.y, now.answers, now.called) - confusion(now.y, before.answers, before.called)
    return RowChanges(cells.tolist(), int((right & ~was_right).sum()), int((was_right & ~right).sum()))


async def list_mistakes(workspace: Workspace, request: ListMistakes, tell: Tell) -> Mistakes:
    results = await cross_validate(workspace, request.experiment)
    problem, kept = results.problem, results.out_of_fold()
    if labels := problem.target.labels:
        among = (
            kept.called != kept.y
            if request.cell is None
            else (kept.y == request.cell[0]) & (kept.called == request.cell[1])
        )
        badness = kept.answers[np.arange(len(kept.y)), kept.called]
        named = np.array(labels, object)
        own = {"actual": named[kept.y], "predicted": named[kept.called], "confidence": badness.round(3)}
    else:
        among, badness = np.ones(len(kept.y), bool), np.abs(kept.answers - kept.y)
        own = {"actual": kept.y, "predicted": kept.answers, "error": kept.answers - kept.y}
    worst = np.flatnonzero(among)[np.argsort(-badness[among], kind="stable")[:_MOST_ROWS]]
    rows, table = problem.rows[kept.rows[worst]], problem.table
    names = [name for name in table.values if name != problem.target.description["name"]][:_MOST_COLUMNS]
    columns = [
        table.positions[rows] + 1,
        *(values[worst] for values in own.values()),
        *(table.values[name][rows] for name in names),
    ]
    texts = [cell_texts(values, digits=6 if at <= len(own) and at else 15) for at, values in enumerate(columns)]
    return Mistakes(
        ["row", *own, *names],
        list(map(list, zip(*texts, strict=True))),
        int(among.sum()),
        [] if labels else _ranges(kept),
    )


def _ranges(kept: OutOfFold) -> list[ErrorRange]:
    edges = np.unique(np.quantile(kept.y, np.arange(1, _RANGES) / _RANGES))
    bins, errors = np.searchsorted(edges, kept.y), kept.answers - kept.y
    return [
        ErrorRange(
            float(kept.y[rows].min()),
            float(kept.y[rows].max()),
            int(rows.sum()),
            float(np.abs(errors[rows]).mean()),
            float(errors[rows].mean()),
        )
        for rows in (bins == at for at in np.unique(bins))
    ]
