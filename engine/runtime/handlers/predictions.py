"""A run's out-of-fold predictions, as a table."""

import io

import numpy as np
import pandas as pd

from engine.export.tables import CsvWriter, answer_columns
from engine.protocol import Predictions, Tell
from engine.runtime.validation import cross_validate
from engine.runtime.workspace import Workspace
from engine.steps.columns import fresh_name


async def predictions(workspace: Workspace, request: Predictions, tell: Tell) -> pd.DataFrame | bytes:
    """The index holds each row's position in the source."""
    results = await cross_validate(workspace, request.experiment, tell)
    problem, kept = results.problem, results.out_of_fold()
    labels = problem.target.labels
    columns = {"fold": kept.folds + 1, "actual": np.array(labels)[kept.y] if labels else kept.y}
    columns |= answer_columns("prediction", labels, kept.answers, kept.called, with_probabilities=True)
    frame = pd.DataFrame(columns, index=problem.table.positions[problem.rows[kept.rows]])
    if not request.as_csv:
        return frame
    CsvWriter(file := io.BytesIO()).write(frame.reset_index(names=fresh_name("row", frame)))
    return file.getvalue()
