"""A column's mean, spread and other figures, as text."""

from rich.text import Text

from engine.protocol.exploring import Figures
from screens.widgets.data.drawing import cell, line

_FIGURES = ("least", "median", "most", "mean", "deviation", "skew")


def figure_words(figures: Figures | None, name: str) -> str:
    value = getattr(figures, name, None)
    if figures is None or value is None:
        return ""
    if name == "skew":
        return f"{round(value, 2) + 0.0:.2f}"
    return _short(0 if name == "mean" and abs(value) < 1e-7 * figures.deviation else value)  # only rounding is left


def figure_lines(rows: list[tuple[str, Figures | None, str]], width: int) -> list[Text]:
    """A heading, and a line for each label with its figures and gaps."""
    each = min(14, (width - 11) // 7 - 1)
    widths = [max(each, 9) if name == "deviation" else each for name in (*_FIGURES, "gaps")]
    table = [("", [*_FIGURES, "gaps"])]
    table += [(label, [*(figure_words(figures, name) for name in _FIGURES), gaps]) for label, figures, gaps in rows]
    return [
        line(
            cell(label, 10, style="dim"),
            *(cell(word, room, "right", "" if label else "dim") for word, room in zip(words, widths, strict=True)),
        )
        for label, words in table
    ]


def _short(value: float) -> str:
    """In at most eight cells."""
    size = abs(value)
    if size >= 1e6 or 0 < size < 1e-3:
        return f"{value:.2g}" if size < 1 or size >= 1e9 else f"{value / 1e6:.4g}M"
    return f"{value:,.0f}" if size >= 1000 else f"{value + 0.0:.{4 if size >= 1 else 3}g}"
