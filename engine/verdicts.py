"""Whether one run is really better than another. Plain Python, so the interface judges without asking the engine.

Folds share training rows, so their scores are not independent: the variance is widened as Nadeau and Bengio (2003)
propose.
"""

import functools
import math
import statistics
from dataclasses import dataclass

from engine.catalog.scoring import is_loss
from engine.protocol.history import RunRecord


@dataclass(frozen=True)
class Verdict:
    verdict: str  # "baseline", "better", "worse" or "unclear"
    difference: float | None = None  # run minus baseline
    interval: tuple[float, float] | None = None
    paired: bool = True


BASELINE = Verdict("baseline", 0.0, (0.0, 0.0))


def judge(run: RunRecord, baseline: RunRecord, metric: str = "", comparisons: int = 1) -> Verdict:
    """The interval is 95% for all of `comparisons` together. Other rows, folds or costs are always unclear."""
    metric = metric or run.metric
    same_measure = metric != "cost" or run.recipe.only("cost.") == baseline.recipe.only("cost.")
    paired = run.split == baseline.split and same_measure
    score, before = run.mean(metric), baseline.mean(metric)
    if score is None or before is None:
        return Verdict("unclear", paired=paired)
    ours, theirs = ([value or 0.0 for value in record.fold_metrics[metric]] for record in (run, baseline))
    difference = score - before
    if paired:
        differences = [mine - other for mine, other in zip(ours, theirs, strict=True)]
        if max(map(abs, differences)) <= 1e-12 * abs(before):
            return Verdict("unclear", 0.0, (0.0, 0.0))
        # The same gain in every fold is still only known to within one row.
        one_row = (abs(before) if is_loss(metric) else 1) / run.test_rows
        spread = statistics.stdev(differences)
        error = _widening(run, len(ours)) * (spread if spread > 1e-9 * abs(difference) else one_row)
    else:
        error = math.hypot(
            *(_widening(record, len(own)) * statistics.stdev(own) for record, own in ((run, ours), (baseline, theirs)))
        )
    margin = error * t_quantile(1 - 0.05 / comparisons, min(len(ours), len(theirs)) - 1)
    verdict = (
        "unclear"
        if abs(difference) <= margin or not paired
        else "better"
        if (difference < 0) == is_loss(metric)
        else "worse"
    )
    return Verdict(verdict, difference, (difference - margin, difference + margin), paired)


def _widening(run: RunRecord, folds: int) -> float:
    return math.sqrt(1 / folds + run.test_rows / run.train_rows)


@functools.cache
def t_quantile(coverage: float, freedom: int) -> float:
    """The t for which Student's distribution holds `coverage` between -t and t."""
    low, high = 0.0, math.pi / 2
    for _ in range(50):
        middle = (low + high) / 2
        low, high = (middle, high) if _coverage(middle, freedom) < coverage else (low, middle)
    return math.sqrt(freedom) * math.tan(low)


def _coverage(angle: float, freedom: int) -> float:
    """For whole degrees of freedom this is a finite series in the angle atan(t / √freedom)."""
    odd = freedom % 2
    term, total = math.cos(angle) ** odd, 0.0
    for power in range(odd, freedom - 1, 2):
        total += term
        term *= math.cos(angle) ** 2 * (power + 1) / (power + 2)
    return 2 / math.pi * (angle + math.sin(angle) * total) if odd else math.sin(angle) * total
