"""Breaking the holdout's seal."""

from dataclasses import asdict

from engine.catalog.scoring import metrics_for
from engine.errors import InputError
from engine.history.runs import as_stored
from engine.protocol import Progress, Tell
from engine.protocol.runs import Holdout, RevealHoldout
from engine.runtime.fitting import fitted_pipeline, raw_rows
from engine.runtime.reports import mean
from engine.runtime.validation import cross_validate
from engine.runtime.workspace import Workspace
from engine.steps.metrics import confusion


async def reveal(workspace: Workspace, request: RevealHoldout, tell: Tell) -> Holdout:
    if not len((await workspace.aside(workspace.problem, request.experiment)).holdout):
        raise InputError("No rows are held out, so there is nothing to reveal. Set holdout=0.15.")
    results = await cross_validate(workspace, request.experiment, tell)
    problem = results.problem
    tell(Progress("fitting on all but the holdout"))
    pipeline, _ = await fitted_pipeline(workspace, results, problem.table, problem.rows, problem.y)

    def look() -> Holdout:
        model, y = pipeline["model"], problem.target.y[problem.holdout]
        answers = model.answer(pipeline["parse"].transform(raw_rows(problem.table, problem.holdout)))
        called = model.decide(answers) if answers.ndim == 2 else None
        measured = results.scorer.all(y, answers, called)
        metrics = {name: mean([measured[name]]) for name in metrics_for(problem.facts.task)}
        of_table = (problem.table.content, problem.target.description["name"])
        found = Holdout(
            score=metrics[results.plan.metric],
            metrics=metrics,
            confusion=[] if called is None else confusion(y, answers, called).tolist(),
            rows=len(y),
            looks=len(workspace.holdouts.looks(*of_table)) + 1,
            seen=workspace.holdouts.seen(*of_table, problem.as_bits(problem.holdout)),
        )
        workspace.holdouts.note_look(*of_table, as_stored(results.recipe), asdict(found))
        return found

    return await workspace.aside(look)
