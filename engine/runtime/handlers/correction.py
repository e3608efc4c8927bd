"""The corrected score of a table's best run. As in `runs`, libraries are imported only if there is work to do."""

import contextlib
from dataclasses import replace

from engine.errors import InputError
from engine.protocol import Experiment, Progress, Tell
from engine.protocol.comparing import Correction, CorrectScore
from engine.recipe import Recipe
from engine.runtime.handlers.runs import known_report
from engine.runtime.workspace import Workspace


async def correct_score(workspace: Workspace, request: CorrectScore, tell: Tell) -> Correction:
    experiment = request.experiment
    split, rivals = await workspace.aside(_rivals, workspace, experiment)
    key = workspace.key_of(("corrected", request.metric, split, rivals), experiment)
    if (found := workspace.cache.get(key)) is None:
        await workspace.aside(workspace.plan, experiment)  # the imports, away from the loop
        workspace.cache.offer(key, found := await _corrected(workspace, request, rivals, tell))
    return found


def _rivals(workspace: Workspace, experiment: Experiment) -> tuple[str, dict[Recipe, int | None]]:
    """The recipes that were scored on the experiment's folds, each with its run's number if it was chosen."""
    known = known_report(workspace, experiment)
    split = known.record.split if known else workspace.problem(experiment).key
    runs = workspace.runs.runs(*workspace.identify(experiment.source), experiment.target)
    chosen = {run.recipe: run.number for run in runs if run.split == split}
    return split, dict.fromkeys(workspace.glimpses.on(split)) | chosen


async def _corrected(
    workspace: Workspace, request: CorrectScore, rivals: dict[Recipe, int | None], tell: Tell
) -> Correction:
    from engine.evaluation.correction import corrected_score
    from engine.runtime.reports import record
    from engine.runtime.validation import cross_validate
    from engine.steps.metrics import Scorer, merit

    problem, plan, _ = await workspace.aside(workspace.plan, request.experiment)
    own = plan.scorer.create()
    scorer = Scorer(request.metric or plan.metric, own.positive, own.costs)
    numbers, scores, answers = [], [], []
    for at, (recipe, number) in enumerate(rivals.items()):
        tell(Progress("correcting the best score", at, len(rivals)))
        # A model's library may have been removed since. Any other fault must not pass for a smaller correction.
        with contextlib.suppress(InputError):
            results = await cross_validate(workspace, replace(request.experiment, recipe=recipe))
            if results.problem.key == problem.key and (score := record(results).mean(scorer.metric)) is not None:
                kept = results.out_of_fold()
                numbers.append(number)
                scores.append(score)
                answers.append((kept.answers, kept.called if problem.facts.classes else None))
    if not any(numbers):
        return Correction(scorer.metric)
    groups = problem.ties["group"][kept.rows] if "group" in problem.ties else None
    corrected = await workspace.aside(corrected_score, kept.y, answers, scores, scorer, groups)
    ranked = sorted(range(len(scores)), key=lambda at: -merit(scorer.metric, scores[at]))
    best = next(at for at in ranked if numbers[at])
    # The best of all may only have been glimpsed. The best run is then taken to flatter as much.
    expected = None if corrected is None else corrected + (scores[best] - scores[ranked[0]])
    return Correction(scorer.metric, numbers[best], scores[best], expected, len(scores))
