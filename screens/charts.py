"""What the Lab screen's plots show."""

from engine.protocol import Report
from engine.protocol.history import RunRecord
from screens.widgets.plot import FAINT, Chart, Series


def score_by_fold(run: RunRecord, baseline: RunRecord | None) -> Chart:
    scores = run.fold_metrics[run.metric]
    series, legend = [Series(list(enumerate(scores, 1)), "●")], f"● run {run.number}"
    if baseline and baseline.split == run.split and baseline.number != run.number:
        series.insert(0, Series(list(enumerate(baseline.fold_metrics[run.metric], 1)), "○", FAINT))
        legend += f"  ○ run {baseline.number}"
    return Chart(f"{run.metric} by fold", series, legend, len(scores), "No fold could be scored.")


def score_by_run(report: Report, runs: list[RunRecord]) -> Chart:
    number = report.record.number
    others = [(other.number, other.mean(report.metric)) for other in runs if other.number != number]
    series = [Series(others, "○", FAINT), Series([(number, report.score)], "●")]
    return Chart(f"{report.metric} by run", series, f"● run {number}", max(len(runs), number))


def predicted_against_actual(report: Report) -> Chart:
    ends = [min(report.points)[0], max(report.points)[0]] if report.points else []
    series = [Series([(end, end) for end in ends], color=FAINT, joined=True), Series(report.points)]
    return Chart("Predicted ↑ against actual →", series, f"run {report.record.number}")


def residuals(report: Report) -> Chart:
    points = [(predicted, actual - predicted) for actual, predicted in report.points]
    ends = [min(points)[0], max(points)[0]] if points else []
    series = [Series([(end, 0) for end in ends], color=FAINT, joined=True), Series(points)]
    return Chart("Residual ↑ against predicted →", series)
