"""What the Lab screen's plots show."""

from screens.session import NumberedRun
from screens.widgets.plot import FAINT, Chart, Series


def score_by_fold(run: NumberedRun, baseline: NumberedRun | None) -> Chart:
    report = run.report
    series, legend = [Series(list(enumerate(report.fold_scores, 1)), "●")], f"● run {run.number}"
    if baseline and baseline.report.metric == report.metric:
        series.insert(0, Series(list(enumerate(baseline.report.fold_scores, 1)), "○", FAINT))
        legend += f"  ○ run {baseline.number}"
    return Chart(f"{report.metric} by fold", series, legend, len(report.fold_scores), "No fold could be scored.")


def score_by_run(run: NumberedRun, runs: list[NumberedRun]) -> Chart:
    metric = run.report.metric
    others = [(other.number, other.report.metrics.get(metric)) for other in runs if other.number != run.number]
    series = [Series(others, "○", FAINT), Series([(run.number, run.report.score)], "●")]
    return Chart(f"{metric} by run", series, f"● run {run.number}", max(len(runs), run.number))


def predicted_against_actual(run: NumberedRun) -> Chart:
    points = run.report.points
    ends = [min(actual for actual, _ in points), max(actual for actual, _ in points)] if points else []
    series = [Series([(end, end) for end in ends], color=FAINT, joined=True), Series(points)]
    return Chart("Predicted ↑ against actual →", series, f"run {run.number}")


def residuals(run: NumberedRun) -> Chart:
    points = [(predicted, actual - predicted) for actual, predicted in run.report.points]
    ends = [min(points)[0], max(points)[0]] if points else []
    series = [Series([(end, 0) for end in ends], color=FAINT, joined=True), Series(points)]
    return Chart("Residual ↑ against predicted →", series, f"run {run.number}")
