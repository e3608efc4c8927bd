"""Requests for a run's curves."""

import numpy as np

from engine.errors import LabError
from engine.evaluation import curves
from engine.planning.splits import Split
from engine.protocol import Progress, Tell
from engine.protocol.curves import (
    CALIBRATION,
    ERRORS,
    LIFT,
    PRECISION_RECALL,
    ROC,
    AtRows,
    ClassScores,
    Curves,
    Cut,
    TraceCurves,
    TraceLearning,
)
from engine.runtime.members import Members
from engine.runtime.reports import mean
from engine.runtime.results import OutOfFold, Results
from engine.runtime.scheduler import together
from engine.runtime.validation import cross_validate
from engine.runtime.workspace import Workspace
from engine.steps.metrics import Scorer, confusion, confusions_at

_TRACES = {
    ROC: curves.roc,
    PRECISION_RECALL: curves.precision_recall,
    CALIBRATION: curves.calibration,
    LIFT: curves.lift,
}
_THRESHOLDS = (0.001, 0.002, 0.005, *(np.arange(1, 100) / 100), 0.995, 0.998, 0.999)
_CLASS_METRICS = ("precision", "recall", "f1", "roc_auc", "average_precision")
_SHARES = (0.1, 0.2, 0.4, 0.7, 1.0)
_TRAINING_ROWS_SCORED = 2000


async def trace_curves(workspace: Workspace, request: TraceCurves, tell: Tell) -> Curves:
    return await workspace.aside(_curves, await cross_validate(workspace, request.experiment), request.label)


def _curves(results: Results, label: int | None) -> Curves:
    kept, classes = results.out_of_fold(), results.problem.target.labels
    if not classes:
        return Curves({ERRORS: curves.thinned(curves.errors(kept.y, kept.answers))})
    positive = results.scorer.positive if len(classes) == 2 else 0
    label = positive if label is None else label % len(classes)
    scorer, per_class = Scorer("f1", costs=results.scorer.costs), []
    for at in range(len(classes)):
        truth, answers, called = _against_rest(kept, at)
        found = scorer.all(truth, answers, called)
        per_class.append(ClassScores(int(truth.sum()), {name: mean([found[name]]) for name in _CLASS_METRICS}))
    truth, answers, called = _against_rest(kept, label)
    lines = {
        name: curves.thinned(trace(truth, answers[:, 1])) if 0 < truth.mean() < 1 else []
        for name, trace in _TRACES.items()
    }
    if len(classes) > 2 or label != positive:
        return Curves(lines, classes, label, per_class, [_cut(None, confusion(truth, answers, called), scorer)])
    used = float(np.median([decision.combiner.threshold_ for decision in results.decisions.values()]))
    thresholds = np.unique([*_THRESHOLDS, *([] if results.recipe["threshold"] == "tune" else [used])])
    counts = confusions_at(thresholds, truth, answers, 1)
    # At a half, a recipe calls the likelier class, and so a tie goes to the first.
    counts[thresholds == 0.5] = confusion(truth, answers, kept.answers.argmax(axis=1) == label)
    cuts = [_cut(threshold, own, scorer) for threshold, own in zip(thresholds.tolist(), counts, strict=True)]
    return Curves(lines, classes, label, per_class, cuts, int(np.abs(thresholds - used).argmin()))


def _against_rest(kept: OutOfFold, label: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    chances = kept.answers[:, label]
    return (kept.y == label).astype(int), np.column_stack([1 - chances, chances]), (kept.called == label).astype(int)


def _cut(threshold: float | None, counts: np.ndarray, scorer: Scorer) -> Cut:
    metrics = {name: mean([float(value)]) for name, value in scorer.of_counts(counts).items()}
    (rest, own), called = counts.sum(axis=1).tolist(), int(counts[:, 1].sum())
    recall, precision, places = metrics["recall"] or 0.0, metrics["precision"], {}
    if rest and own:
        places = {
            ROC: (int(counts[0, 1]) / rest, recall),
            PRECISION_RECALL: (recall, precision),
            LIFT: (called / (rest + own), precision and precision * (rest + own) / own),
        }
    return Cut(threshold, counts.tolist(), metrics, places)


async def trace_learning(workspace: Workspace, request: TraceLearning, tell: Tell) -> list[AtRows]:
    results = await cross_validate(workspace, request.experiment)
    members, found = Members(workspace, results.problem, results.plan, results.inputs), list[AtRows]()
    for share in _SHARES:
        folds = range(len(results.problem.repeats[0]))
        try:
            scored = await together(_with_share(members, results, fold, share, request.metric) for fold in folds)
        except LabError:
            if share == 1:
                raise
            continue  # too few rows for this recipe
        rows, training, validation = zip(*scored, strict=True)
        if (point := AtRows(round(float(np.mean(rows))), mean(training), mean(validation))) not in found:
            found.append(point)  # with few groups or times, two shares may be the same rows
        tell(Progress("fitting on fewer rows", _SHARES.index(share) + 1, len(_SHARES), list(found)))
    return found


async def _with_share(
    members: Members, results: Results, fold: int, share: float, metric: str
) -> tuple[int, float, float]:
    """Training rows, and the scores on them and on the test rows. What combines the members stays as the run's."""
    problem, combiner = results.problem, results.decisions[fold].combiner
    whole, classify = problem.splits[fold], bool(problem.facts.classes)
    train = whole.train[curves.fewer_rows(whole.y, classify, whole.ties, share, problem.facts.seed)]
    seen = np.random.default_rng(0).permutation(train)[:_TRAINING_ROWS_SCORED]
    split = Split.of(train, np.concatenate([seen, whole.test]), problem.y, problem.ties)
    fitted = await together(members.one(at, split) for at in range(len(results.plan.members)))
    answers = combiner.predict(combiner.at_size(np.array([member.staged for member in fitted])))
    training, validation = (
        results.scorer.score(problem.y[rows], own, combiner.decide(own) if classify else None, metric)
        for rows, own in ((seen, answers[: len(seen)]), (whole.test, answers[len(seen) :]))
    )
    return len(train), training, validation
