"""Requests about all of a table's runs together."""

import contextlib
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from engine.errors import LabError
from engine.evaluation.correction import corrected_score
from engine.export.tables import CsvWriter
from engine.files import users_file
from engine.protocol import Progress, Tell
from engine.protocol.comparing import Correction, CorrectScore, SaveTable
from engine.runtime.validation import cross_validate
from engine.runtime.workspace import Workspace
from engine.steps.metrics import Scorer, merit


async def correct_score(workspace: Workspace, request: CorrectScore, tell: Tell) -> Correction:
    experiment = request.experiment
    problem, plan, _ = await workspace.aside(workspace.plan, experiment)
    own = plan.scorer.create()
    scorer = Scorer(request.metric or plan.metric, own.positive, own.costs)
    history = await workspace.aside(
        lambda: workspace.runs.runs(*workspace.identify(experiment.source), experiment.target)
    )
    rivals = [run for run in history if run.split == problem.key and run.mean(scorer.metric) is not None]
    covered, answers = [], []
    for at, run in enumerate(rivals):
        tell(Progress("correcting the best score", at, len(rivals)))
        with contextlib.suppress(LabError):  # such as a model whose library has been removed since
            results = await cross_validate(workspace, replace(experiment, recipe=run.recipe))
            if results.problem.key == problem.key:
                kept = results.out_of_fold()
                covered.append(run)
                answers.append((kept.answers, kept.called if problem.facts.classes else None))
    if not covered:
        return Correction(scorer.metric)
    scores = [run.mean(scorer.metric) for run in covered]
    groups = problem.ties["group"][kept.rows] if "group" in problem.ties else None
    corrected = await workspace.aside(corrected_score, kept.y, answers, scores, scorer, groups)
    best = int(np.argmax(merit(scorer.metric, scores)))
    return Correction(scorer.metric, covered[best].number, scores[best], corrected, len(covered))


async def save_table(workspace: Workspace, request: SaveTable, tell: Tell) -> None:
    def write() -> None:
        with users_file(Path(request.path)) as file:
            CsvWriter(file).write(pd.DataFrame(request.rows, dtype=object))

    await workspace.aside(write)
