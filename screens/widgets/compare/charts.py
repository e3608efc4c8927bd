"""Charts that lay one run over another. A line is this run and crosses are the other, so colour is not needed."""

import bisect
import itertools
import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from rich.text import Text

from engine.catalog.scoring import is_loss
from engine.printable import figure
from engine.protocol.curves import CALIBRATION, ERRORS, LIFT, PRECISION_RECALL, ROC, AtRows, Curves, Cut
from engine.protocol.history import RunRecord
from screens.text import plain
from screens.widgets.plot import FAINT, SECOND, Chart, Plot, Point, Series
from screens.wording import file_size

AXES = {
    ROC: "recall ↑ false alarms →",
    PRECISION_RECALL: "precision ↑ recall →",
    CALIBRATION: "happened ↑ predicted →",
    LIFT: "↑ in the likeliest share of rows →",
    ERRORS: "share of rows ↑ within this error →",
}
_MOST_COST_TICKS = 5
_AREAS = {ROC: "roc_auc", PRECISION_RECALL: "average_precision"}


class Traced(NamedTuple):
    name: str
    curves: Curves


def tabs(names: Sequence[str], chosen: str) -> Text:
    return Text(" ").join(Text(f"[{name}]", "bold") if name == chosen else Text(name, "dim not bold") for name in names)


def show_chart(plot: Plot, chart: Chart) -> None:
    """With the legend below, since a narrow border has no room for it beside the title."""
    plot.border_title, plot.border_subtitle = plain(chart.title), plain(chart.legend)
    plot.show(chart)


def overlaid(kind: str, run: Traced, other: Traced | None, cut: Cut | None = None) -> Chart:
    series, legend = [Series(_guessing(kind, run.curves), color=FAINT)], [f"⠒ {_named(kind, run)}"]
    if other and other.curves.classes == run.curves.classes:
        series.append(Series(_line(kind, other.curves), "+", SECOND, joined=True))
        legend.append(f"+ {_named(kind, other)}")
    series.append(Series(points := _line(kind, run.curves), joined=True))
    if kind == CALIBRATION:
        series.append(Series(points, "●"))
    if cut and kind in cut.places:
        series.append(Series([cut.places[kind]], "◆", 15))
    empty = "This needs rows both of the class and of others."
    return Chart(f"{kind} · {AXES[kind]}", series if points else [], "  ".join(legend), empty=empty)


def _named(kind: str, run: Traced) -> str:
    if kind not in _AREAS:
        return run.name
    return f"{run.name} {figure(run.curves.per_class[run.curves.label].metrics[_AREAS[kind]])}"


def _line(kind: str, curves: Curves) -> list[Point]:
    points = curves.lines[kind]
    # Many rows may share a probability, and a straight line across them would flatter these two.
    if kind == PRECISION_RECALL:
        return [(x, top) for (left, _), (right, top) in itertools.pairwise(points) for x in (left, right)]
    if kind == LIFT:
        return points[:1] + [point for ends in itertools.pairwise(points) for point in _lift_between(*ends)]
    return points


def _lift_between(left: Point, right: Point) -> Iterator[Point]:
    """Among tied rows, it is the count of hits that grows evenly."""
    steps, before, after = math.ceil(50 * (right[0] - left[0])), math.prod(left), math.prod(right)
    for part in (at / steps for at in range(1, steps + 1)):
        share = left[0] + part * (right[0] - left[0])
        yield share, (before + part * (after - before)) / share


def _guessing(kind: str, curves: Curves) -> list[Point]:
    """Sparse dots where guessing would lie, or for calibration, a perfect model."""
    if kind == ERRORS:
        return []
    share = curves.per_class[curves.label].rows / sum(own.rows for own in curves.per_class)
    end = max(map(max, curves.lines[kind]), default=1) if kind == CALIBRATION else 1
    return [(x, {PRECISION_RECALL: share, LIFT: 1}.get(kind, x)) for x in (end * at / 20 for at in range(21))]


def learning(metric: str, names: Sequence[str], run: list[AtRows], baseline: list[AtRows]) -> Chart:
    validation = [(own.rows, own.validation) for own in run]
    series = [
        Series([(own.rows, own.validation) for own in baseline], "+", SECOND, joined=True),
        Series([(own.rows, own.training) for own in run], "○", FAINT),
        Series(validation, joined=True),
        Series(validation, "●"),
    ]
    legend = f"● {names[0]}  ○ trained" + (f"  + {names[1]}" if baseline else "")
    return Chart(f"Learning · {metric} ↑ training rows →", series, legend)


def score_against_cost(runs: list[RunRecord], chosen: RunRecord, metric: str, by_size: bool) -> Chart:
    """The chosen run and those on its folds. Costs differ by factors, so their axis is logarithmic."""
    placed = sorted(
        (math.log10(max(run.model_bytes, 1000) if by_size else max(run.fit_seconds, 0.001)), score, run is chosen)
        for run in runs
        if run.split == chosen.split and (score := run.mean(metric)) is not None
    )
    unbeaten: list[Point] = []
    for cost, score, _ in placed:
        if not unbeaten or (score < unbeaten[-1][1] if is_loss(metric) else score > unbeaten[-1][1]):
            unbeaten.append((cost, score))
    costs = _round_costs(placed[0][0], placed[-1][0]) if placed else []
    series = [
        Series([(math.log10(cost), placed[0][1]) for cost in costs], " "),  # blanks, so that the axis reaches its ticks
        Series([point[:2] for point in placed], "○", FAINT),
        Series(unbeaten, "●"),
        Series([point[:2] for point in placed if point[2]], "◆", SECOND),
    ]
    return Chart(
        f"{metric} ↑ {'size' if by_size else 'time to fit'} →",
        series,
        f"◆ run {chosen.number}  ● best for its cost  ○ others",
        x_ticks=[(math.log10(cost), file_size(round(cost)) if by_size else f"{cost:,g} s") for cost in costs],
        empty=f"These runs have no {metric}.",
    )


def _round_costs(low: float, high: float) -> list[float]:
    """From one at or below 10**`low` to one at or above 10**`high`: 1, 2, 5 and so on, or if too many, powers of 10."""
    powers = [10.0**power for power in range(math.floor(low), math.ceil(high) + 1)]
    costs = [factor * power for power in powers for factor in (1, 2, 5)]
    first, last = bisect.bisect_right(costs, low, key=math.log10) - 1, bisect.bisect_left(costs, high, key=math.log10)
    return costs[first : last + 1] if last - first < _MOST_COST_TICKS else powers
