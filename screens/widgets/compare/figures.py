"""The figures that stand beside the curves."""

from rich.text import Text

from engine.printable import figure
from engine.protocol.curves import AtRows, Curves, Cut
from screens.text import plain
from screens.widgets.compare.charts import Traced

Table = tuple[list[str], list[list[Text]]]  # a header, and rows

_AT_CUT = {"balanced_accuracy": "balanced"}  # where the name is too long


def cut_figures(cut: Cut, own: Cut) -> Text:
    """With the change from the recipe's own threshold."""
    lines, binary = [], cut.threshold is not None
    for name in ("precision", "recall", "f1", *("accuracy", "balanced_accuracy", "mcc", "cost") * binary):
        value, before = cut.metrics[name], own.metrics[name]
        change = "" if cut is own or value is None or before is None else figure(value - before, signed=True)
        lines.append(f"{_AT_CUT.get(name, name):<10}{figure(value):>8}{change:>9}")
    return Text("\n".join(lines), no_wrap=True)


def class_rows(curves: Curves, baseline: Traced | None) -> Table:
    names, rows = ["precision", "recall", "f1", "roc_auc"], []
    for at, (label, own) in enumerate(zip(curves.classes, curves.per_class, strict=True)):
        cells = [f"{own.rows:,}", *(figure(own.metrics[name]) for name in names)]
        if baseline:
            now, before = own.metrics["f1"], baseline.curves.per_class[at].metrics["f1"]
            cells.append("" if now is None or before is None else figure(now - before, signed=True))
        rows.append([plain(label, most=16), *map(right, cells)])
    return ["class", "rows", *names, *["Δ f1"] * bool(baseline)], rows


def learning_rows(points: list[AtRows]) -> Table:
    rows = [[right(f"{own.rows:,}"), right(figure(own.validation)), right(figure(own.training))] for own in points]
    return ["rows", "unseen", "trained"], rows


def right(words: str, style: str = "") -> Text:
    return Text(words, style, justify="right")
