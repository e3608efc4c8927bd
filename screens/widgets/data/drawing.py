"""Cells, bars and histograms as lines of text."""

import math
from collections.abc import Iterable, Sequence
from datetime import datetime, timedelta
from typing import Literal

from rich.text import Text

from engine.protocol.exploring import Histogram, Profile
from screens.text import plain
from screens.widgets.ticks import round_ticks

BAR, GAP, CURSOR = "blue", "yellow", "bold reverse"

_RISING, _WIDENING = " ▁▂▃▄▅▆▇█", " ▏▎▍▌▋▊▉"
_MOST_BARS, _ROUND_SIZES = 80, (1, 2, 5, 10, 20, 50, 100, 1000)
_EPOCH = datetime(1970, 1, 1)


def share(count: int, total: int) -> str:
    """Only none is 0%, and only all is 100%."""
    part = count / (total or 1)
    return "<0.1%" if 0 < part < 0.001 else ">99.9%" if 0.999 < part < 1 else f"{part:.{0 if part in (0, 1) else 1}%}"


def cell(value: object, width: int, align: Literal["left", "center", "right"] = "left", style: str = "") -> Text:
    text = plain(value, style, width)
    text.align(align, width)
    return text


def line(*cells: Text) -> Text:
    return Text(" ").join(cells)


def widest(values: Iterable[object], least: int, most: int) -> int:
    return max(least, min(most, max((plain(value).cell_len for value in values), default=0)))


def grouped(counts: Sequence[int], size: int) -> list[int]:
    return [sum(counts[at : at + size]) for at in range(0, len(counts), size)]


def stretched(marks: Sequence[str], width: int) -> str:
    return "".join(marks[at * len(marks) // width] for at in range(width))


def sparkline(profile: Profile, width: int) -> Text:
    if histogram := profile.histogram:
        counts = grouped(histogram.counts, math.ceil(len(histogram.counts) / width))
    else:
        counts = [count for _, count in profile.levels[:width]]
    marks = [_RISING[math.ceil(6 * count / max(counts))] for count in counts]
    each = width // max(2, len(marks))
    apart = "".join(mark * (each - 1) + (" " if each > 2 else mark) for mark in marks)
    return cell(stretched(marks, width) if histogram else apart, width, style=BAR)


def bar(cells: float, style: str = BAR) -> Text:
    whole, eighths = divmod(round(8 * cells), 8)
    return Text(("█" * whole + _WIDENING[eighths]).rstrip(), style)


def bars(levels: Sequence[tuple[str, int]], total: int, width: int, most: int = 0, thickness: int = 1) -> list[Text]:
    """A bar for each level. `most` is the count that fills the width."""
    most = most or max((count for _, count in levels), default=1)
    names = widest((name for name, _ in levels), 1, width // 2)
    room, lines = max(1, width - names - len(f"{total:,}") - 9), []
    for name, count in levels:
        drawn = bar(math.ceil(8 * room * count / most) / 8)
        beside = [line(cell("", names), drawn) for _ in range(thickness - 1)]
        named = line(cell(name, names), drawn, Text(f"{count:,}"), Text(share(count, total), "dim"))
        lines += [*beside[: len(beside) // 2], named, *beside[len(beside) // 2 :]]
    return lines


def distribution(profile: Profile, rows: int, width: int, height: int) -> list[Text]:
    if profile.histogram:
        return _histogram(profile.histogram, profile.values, width, height)
    shown = profile.levels[: height if profile.distinct <= min(height, len(profile.levels)) else max(0, height - 1)]
    lines = bars(shown, rows, width)
    if rest := profile.distinct - len(shown):
        left = rows - profile.gaps - sum(count for _, count in shown)
        lines.append(Text(f"and {rest:,} more, in {share(left, rows)} of the rows", "dim"))
    return lines or [Text("Every cell is empty.", "dim")]


def axis_ticks(values: str, low: float, high: float, width: int) -> list[tuple[float, str]]:
    """Places and labels for an axis of numbers, or of days since 1970."""
    if low == high:  # too large a number for the span to show
        return []
    if values != "date":
        return list(zip(*round_ticks(low, high, width // 9), strict=True))
    count = max(1, min(6, width // 20))
    days = [low + (high - low) * (at + 0.5) / count for at in range(count)]
    style = "%Y-%m-%d" if high - low > count else "%m-%d %H:%M"
    first, last = (datetime.min - _EPOCH).days, (datetime.max - _EPOCH).days
    return [(day, format(_EPOCH + timedelta(day), style)) for day in days if first <= day <= last]


def _histogram(histogram: Histogram, values: str, width: int, height: int) -> list[Text]:
    margin = len(f"{sum(histogram.counts):,}")
    room, tall = max(1, width - margin - 1), max(1, height - 1)
    size = next(size for size in _ROUND_SIZES if len(histogram.counts) <= size * min(room, _MOST_BARS))
    counts = grouped(histogram.counts, size)
    most = max(counts)
    eighths = [math.ceil(8 * tall * count / most) for count in counts]
    lines = [
        Text.assemble(
            (f"{most:>{margin},}┤" if level == tall - 1 else f"{'':{margin}}│", "dim"),
            (stretched([_RISING[max(0, min(8, top - 8 * level))] for top in eighths], room), BAR),
        )
        for level in reversed(range(tall))
    ]
    span = histogram.step * size * len(counts)
    axis = "length " if values == "text" else ""
    for place, label in axis_ticks(values, histogram.start, histogram.start + span, room):
        at = margin + 1 + int((place - histogram.start) / span * room) - len(label) // 2
        if len(axis) <= at <= width - len(label):
            axis = f"{axis:{at}}{label} "
    return [*lines, Text(axis.rstrip(), "dim")]
