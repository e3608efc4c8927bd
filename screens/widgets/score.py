"""A run's headline figures, and its verdict."""

from rich.text import Text

from engine.printable import figure
from engine.protocol import Report
from engine.recipe import Recipe
from engine.verdicts import Verdict
from screens.session import Session
from screens.text import flowed, plain
from screens.wording import chosen, interval

REPEATS_TO_SETTLE = 5
_ALSO_SHOWN = ("accuracy", "roc_auc", "f1", "f1_macro", "log_loss", "rmse", "mae", "r2")
_LOOKS = {"better": ("▲", "green"), "worse": ("▼", "red"), "unclear": ("≈", ""), "baseline": ("◆", "")}


def verdict_text(verdict: Verdict | None) -> Text:
    """A sign and a word, so that colour never carries it alone."""
    if verdict is None:
        return Text()
    sign, color = _LOOKS[verdict.verdict]
    return Text(f"{sign} {verdict.verdict}" if verdict.paired else "≠ unpaired", color)


def headline(report: Report, session: Session, width: int) -> Text:
    spread = "" if report.spread is None else f" ± {figure(report.spread)}"
    first = _as_many_as_fit(
        [f"{report.metric} {figure(report.score)}{spread}", f"guessing {figure(report.guess)}", *_about(report)], width
    )
    first.stylize("bold", 0, len(f"{report.metric} {figure(report.score)}"))
    others = [
        f"{name} {figure(report.metrics[name])}"
        for name in _ALSO_SHOWN
        if name in report.metrics and name != report.metric
    ]
    lines = [first, _against_baseline(report, session, width), _as_many_as_fit(others, width)]
    if len(report.members) > 1:
        members = flowed(
            (
                f"{member.name.partition('(')[0]}{'*' * ('(' in member.name)} {figure(member.score)}"
                for member in report.members
            ),
            width,
        )
        lines += [plain(line, most=width) for line in (*members[:1], "  ".join(members[1:])) if line]
    lines += [
        plain(f"{name} by fold: {' '.join(map(chosen, values))}", most=width) for name, values in report.chosen.items()
    ]
    return Text("\n").join(lines)


def yardstick(report: Report, session: Session) -> list[str]:
    """The run that the verdict is against, and the key that may settle it."""
    verdict, baseline = session.verdict(report.record), session.baseline
    if verdict is None or baseline is None or verdict.verdict == "baseline" or not verdict.paired:
        return []
    unsettled = verdict.verdict == "unclear" and verdict.difference and can_repeat(report.recipe)
    return [f"vs run {baseline.number}", *(["R repeats"] if unsettled else [])]


def can_repeat(recipe: Recipe) -> bool:
    return recipe["repeats"] < REPEATS_TO_SETTLE and not recipe["time"]


def _about(report: Report) -> list[str]:
    return [f"{report.facts.rows:,} rows", *([f"positive: {report.positive}"] if report.positive is not None else [])]


def _against_baseline(report: Report, session: Session, width: int) -> Text:
    verdict, baseline = session.verdict(report.record), session.baseline
    if verdict is None or baseline is None:
        return Text()
    if verdict.verdict == "baseline":
        return Text("◆ the baseline; change an option to compare", "dim")
    if not verdict.paired:
        return plain(f"≠ other folds than run {baseline.number}; b pins this one", most=width)
    change = figure(verdict.difference, signed=True)
    tails = [f" {change} {interval(verdict.interval)}", f" {change}"]
    if verdict.interval == (0, 0):
        tails = [": the same score in every fold"]
    return verdict_text(verdict) + Text(next((tail for tail in tails if len(tail) + 9 <= width), ""), "default")


def _as_many_as_fit(parts: list[str], width: int) -> Text:
    while len(parts) > 1 and plain("  ".join(parts)).cell_len > width:
        parts = parts[:-1]
    return plain("  ".join(parts), most=width)
