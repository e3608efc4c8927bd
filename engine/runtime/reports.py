"""From a run's results to what the user is told."""

import statistics
import time
from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np

from engine.catalog.scoring import metrics_for
from engine.errors import listing
from engine.printable import figure
from engine.protocol import Finding, MemberScore, Report
from engine.protocol.history import RunRecord
from engine.protocol.runs import AtSize, Reduction
from engine.runtime.results import Results
from engine.runtime.tasks import projected_rows
from engine.steps.metrics import confusion, merit
from engine.verdicts import judge

_MOST_POINTS = 1500

_WHY_MISSING = {
    "rmsle": "some values or predictions are -1 or less",
    "r2": "the target does not vary in some fold",
    "precision": "no row was predicted positive in some fold",
    "mcc": "only one class occurs or was predicted in some fold",
}


def mean(values: Iterable[float]) -> float | None:
    """None if any is missing: a mean over only the folds that could be scored would flatter."""
    found = list(values)
    return statistics.fmean(found) if np.isfinite(found).all() else None


def record(results: Results) -> RunRecord:
    problem, folds = results.problem, range(len(results.problem.folds))
    measured = [results.metrics(fold) if fold in results.decisions else {} for fold in folds]
    return RunRecord(
        recipe=results.recipe,
        task=problem.facts.task,
        metric=results.plan.metric,
        fold_metrics={
            name: [mean([own.get(name, np.nan)]) for own in measured] for name in metrics_for(problem.facts.task)
        },
        rows=problem.facts.rows,
        split=problem.key,
        test_rows=float(np.mean([len(test) for _, test in problem.folds])),
        train_rows=float(np.mean([len(train) for train, _ in problem.folds])),
        fit_seconds=sum(member.seconds for fold in sorted(results.members) for member in results.members[fold]),
        model_bytes=sum(member.details["model_bytes"] for member in results.members.get(0, ())),
        complete=len(results.decisions) == len(folds),
    )


def report(results: Results) -> Report:
    problem, metric, done = results.problem, results.plan.metric, sorted(results.decisions)
    own, kept, labels = record(results), results.out_of_fold(), problem.target.labels
    metrics = {name: mean(results.metrics(fold)[name] for fold in done) for name in own.fold_metrics}
    scores, rivals = (
        [results.metrics(fold)[metric] for fold in done],
        np.transpose([results.rival_scores(fold) for fold in done]).tolist(),
    )
    members = [
        MemberScore(
            member.name,
            mean(rivals[at]),
            results.members[done[0]][at].columns,
            sum(results.members[fold][at].seconds for fold in done),
        )
        for at, member in enumerate(results.plan.members)
    ]
    step = len(kept.rows) // _MOST_POINTS + 1
    return Report(
        record=own,
        facts=problem.facts,
        score=own.score if own.complete else metrics[metric],
        spread=mean([float(np.std(scores, ddof=1))]) if len(done) > 1 else None,
        metrics={name: own.mean(name) for name in metrics} if own.complete else metrics,
        folds_done=len(done),
        guess=mean(rivals[-1]),
        members=members,
        warnings=[
            *problem.table.findings,
            *problem.findings,
            *results.plan.findings,
            *(_findings(results, own, members, rivals[-1]) if own.complete else ()),
        ],
        seconds=time.perf_counter() - results.started,
        holdout_rows=len(problem.holdout),
        first_fit_seconds=results.members[done[0]][0].details["fit_seconds"],
        classes=labels,
        positive=labels[problem.target.positive] if problem.facts.task == "binary" else None,
        confusion=confusion(kept.y, kept.answers, kept.called).tolist() if labels else [],
        points=[] if labels else list(zip(kept.y[::step].tolist(), kept.answers[::step].tolist(), strict=True)),
        chosen={
            name: [results.decisions[fold].chosen[name] for fold in done] for name in results.decisions[done[0]].chosen
        },
        sizes=_sizes(results, done) if len(results.plan.sizes) > 1 else [],
        reduction=_reduction(results),
    )


def _sizes(results: Results, done: list[int]) -> list[AtSize]:
    names = dict.fromkeys((results.plan.metric, *(("precision", "recall") if results.problem.facts.classes else ())))
    first_repeat = sum(fold < len(results.problem.repeats[0]) for fold in done) or 1
    return [
        AtSize(
            size or 0,
            {name: mean(own.training[name] for own in folds) for name in names},
            {name: mean(own.validation[name] for own in folds) for name in names},
            np.sum([own.confusion for own in folds[:first_repeat]], axis=0).tolist(),
        )
        for size, *folds in zip(results.plan.sizes, *map(results.by_size, done), strict=True)
    ]


def _reduction(results: Results) -> Reduction | None:
    details = results.members[0][0].details if 0 in results.members else {}
    if "before" not in details:
        return None
    after, y = details.get("kept_size", details["after"]), results.truth(0)
    points = details.get("projection", np.empty((0, 2)))
    y = y[projected_rows(len(y))][: len(points)]
    return Reduction(
        columns=(details["before"][0], after[0]),
        bytes=(details["before"][1], after[1]),
        fit_seconds=(None, details["fit_seconds"]),
        reducer_seconds=details["reducer_seconds"],
        **{name: details[name] for name in ("variance", "elimination", "kept") if name in details},
        # With one component, the target is the other axis.
        projection=list(
            zip(points[:, 0].tolist(), (points[:, 1] if points.shape[1] > 1 else y).tolist(), y.tolist(), strict=True)
        ),
    )


def _findings(results: Results, own: RunRecord, members: list[MemberScore], guesses: list[float]) -> Iterator[Finding]:
    metric, labels = own.metric, results.problem.target.labels
    if counts := results.members[0][0].details.get("class_counts"):
        changes = listing(
            f"{label!r} {before:,} → {after:,}" for label, before, after in zip(labels, *counts, strict=True)
        )
        yield Finding("resampled", None, f"Training rows in the first fold: {changes}. Test rows are never resampled.")
    if all(
        len(decision.answers) > 1 and not np.ptp(decision.answers, axis=0).any()
        for decision in results.decisions.values()
    ):
        yield Finding("one_value", None, "The model predicts one value for every row.")
    if own.score is None:
        why = _WHY_MISSING.get(metric, "some fold has no row of a class that it needs; try fewer folds")
        yield Finding("no_score", None, f"{metric} is n/a: {why}.")
        return
    if mean(guesses) is not None and judge(own, replace(own, fold_metrics={metric: list(guesses)})).verdict != "better":
        message = f"The model is not measurably better than always guessing ({metric} {figure(mean(guesses))})."
        yield Finding("no_better_than_guessing", None, message)
    best = max(members, key=lambda member: merit(metric, member.score if member.score is not None else np.nan))
    if len(members) > 1 and best.score is not None and merit(metric, best.score) > merit(metric, own.score) + 1e-12:
        yield Finding(
            "member_is_better",
            None,
            f"{best.name} alone scores {figure(best.score)}, and the ensemble {figure(own.score)}.",
        )
