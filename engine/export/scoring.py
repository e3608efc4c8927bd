"""`lab score`: a saved model against the user's own labels."""

from typing import Any

import numpy as np
import pandas as pd

from engine.catalog.scoring import metrics_for
from engine.data.cells import Cells
from engine.data.conventions import Conventions
from engine.data.loading import gather
from engine.data.readers import open_rows
from engine.errors import InputError, counted, listing
from engine.export.new_rows import NewRows
from engine.protocol import Finding
from engine.recipe import Recipe
from engine.source import Source
from engine.steps.cells import is_gap, to_level
from engine.steps.forms import read_target
from engine.steps.metrics import confusion
from engine.steps.parse import find_names


def score(rows: NewRows, labels_from: Source | None) -> dict[str, Any]:
    target, scorer = rows.target, rows.model.combiner.scorer
    task = {0: "regression", 2: "binary"}.get(len(target.get("labels", ())), "multiclass")
    chunks = [
        (None if labels_from else _target_column(frame, target["name"]), answers) for frame, answers in rows.answers()
    ]
    if not sum(len(answers) for _, answers in chunks):
        raise InputError(f"{rows.source.name} has no rows.")
    answers = np.concatenate([answers for _, answers in chunks])
    truth = (
        _labels(labels_from, target["name"], len(answers)) if labels_from else pd.concat([cells for cells, _ in chunks])
    )
    findings, classes = rows.findings(), list(target.get("labels", []))
    called = rows.called(answers)
    if classes:
        y, strangers = _classes(truth, target, findings)
        classes, answers = classes + strangers, np.pad(answers, ((0, 0), (0, len(strangers))))
    else:
        cells = Cells(target["name"], truth, Conventions.chosen_in(rows.recipe))
        y = read_target(truth, {"form": cells.form("number") if cells.conventions.decimal else target["form"]})
    known = y >= 0 if classes else np.isfinite(y)
    if not known.any():
        raise InputError(f"No row has a usable {target['name']!r} to score against.")
    if not known.all():
        message = f"Left out {counted(int((~known).sum()), 'row')} without a label."
        findings.append(Finding("missing_target", target["name"], message))
    measured = scorer.all(y[known], answers[known], called if called is None else called[known])
    metrics = {name: None if np.isnan(measured[name]) else measured[name] for name in metrics_for(task)}
    return {
        "task": task,
        "metric": scorer.metric,
        "positive": classes[scorer.positive] if task == "binary" else None,
        "rows": int(known.sum()),
        "score": metrics[scorer.metric],
        "metrics": metrics,
        "classes": classes,
        "confusion": [] if called is None else confusion(y[known], answers[known], called[known]).tolist(),
        "warnings": list(map(vars, findings)),
    }


def _target_column(frame: pd.DataFrame, name: str) -> pd.Series:
    if not (found := find_names([name], list(frame))):
        raise InputError(
            f"It has no column {name!r} to score against. If the labels are in another file, give --labels FILE."
        )
    return frame.iloc[:, found[name]]


def _labels(source: Source, name: str, count: int) -> pd.Series:
    """The target's column, or the only one; its first line is a header if that makes the count come out."""
    with open_rows(source, Recipe().with_({"read.header": "none"})) as rows:
        (frame, _), _ = gather(rows)
    if rows.read.get("header") == "none" and (len(frame) == count + 1 or name in frame.iloc[0].tolist()):
        frame = frame.iloc[1:].set_axis([str(cell).strip() for cell in frame.iloc[0]], axis=1)
    if name not in frame and frame.shape[1] > 1:
        raise InputError(f"{source.name} has several columns, and none is {name!r}.")
    if len(frame) != count:
        raise InputError(
            f"{source.name} has {counted(len(frame), 'label')}, but there are {counted(count, 'row')} to score."
        )
    return frame[name] if name in frame else frame.iloc[:, 0]


def _classes(truth: pd.Series, target: dict[str, Any], findings: list[Finding]) -> tuple[np.ndarray, list[Any]]:
    """Each row's class, and the labels that the model has never seen, which come after its own."""
    y, labels = read_target(truth, target), target["labels"]
    unmatched = pd.Series(
        [None if pd.isna(cell) or is_gap(cell) else to_level(cell) for cell in truth[y < 0]], dtype=object
    )
    codes, strangers = pd.factorize(unmatched, sort=True)
    if not len(strangers):
        return y, []
    named = f"the labels {listing(map(repr, strangers))} do not match the model's classes, {listing(map(repr, labels))}"
    # 0 and -1 are two customs for the class that is not 1.
    if (
        len(strangers) == 1
        and {*map(str, labels), *strangers} == {"-1", "0", "1"}
        and strangers[0] != "1"
        and not (y == 0).any()
    ):
        findings.append(
            Finding("relabelled", target["name"], f"Read the label {strangers[0]} as the model's class {labels[0]}.")
        )
        y[y < 0] = np.where(codes < 0, -1, 0)
        return y, []
    if len(labels) == 2 or (codes >= 0).sum() > len(y) / 2:
        raise InputError(f"In {counted(int((codes >= 0).sum()), 'row')}, {named}.")
    findings.append(Finding("unknown_labels", target["name"], f"Counted as mistakes: {named}."))
    y[y < 0] = np.where(codes < 0, -1, codes + len(labels))
    return y, strangers.tolist()
