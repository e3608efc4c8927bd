"""A run's headline figures."""

from rich.text import Text

from engine.catalog.scoring import is_loss
from screens.session import NumberedRun
from screens.text import plain
from screens.wording import figure

_ALSO_SHOWN = ("accuracy", "roc_auc", "f1", "f1_macro", "log_loss", "rmse", "mae", "r2")


def difference(run: NumberedRun, baseline: NumberedRun | None) -> Text:
    """The change in score, with an arrow that points up for a gain, whichever way the metric runs."""
    metric, score = run.report.metric, run.report.score
    before = baseline.report.metrics.get(metric) if baseline else None
    if score is None or before is None or run.report.folds_done < len(run.report.fold_scores):
        return Text()
    if score == before:
        return Text("= same")
    return Text(f"{'▲' if (score < before) == is_loss(metric) else '▼'} {figure(score - before, signed=True)}")


def headline(run: NumberedRun, baseline: NumberedRun | None, width: int) -> Text:
    report = run.report
    first = Text(f"{report.metric} {figure(report.score)}", "bold")
    if report.spread is not None:
        first.append(f" ± {figure(report.spread)}", "not bold")
    if baseline and (change := difference(run, baseline)):
        first = Text.assemble(first, "  ", change, f" vs run {baseline.number}")
    others = [
        f"{name} {figure(report.metrics[name])}"
        for name in _ALSO_SHOWN
        if name in report.metrics and name != report.metric
    ]
    members = [f"{member.name} {figure(member.score)}" for member in report.members] if len(report.members) > 1 else []
    last = [f"guessing {figure(report.guess)}", *members, f"{report.facts.rows:,} rows"]
    if report.positive is not None:
        last.append(f"positive: {report.positive}")
    return Text("\n").join([first, _as_many_as_fit(others, width), _as_many_as_fit(last, width)])


def _as_many_as_fit(parts: list[str], width: int) -> Text:
    while len(parts) > 1 and plain("  ".join(parts)).cell_len > width:
        parts = parts[:-1]
    return plain("  ".join(parts), most=width)
