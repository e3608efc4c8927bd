"""A map of where values are missing."""

import itertools

from rich.text import Text

from engine.errors import counted
from engine.protocol import Request
from engine.protocol.exploring import GapMap, MapGaps, Profile
from screens.widgets.data.drawing import CURSOR, GAP, bars, cell, line, share, widest
from screens.widgets.data.view import View, pointer

# Each mark, and the share of a stretch's rows up to which it is used.
_MARKS = (("·", 0), ("░", 0.05), ("▒", 0.25), ("▓", 0.75), ("█", 1))
_LEGEND = "  ".join(f"{mark} {f'to {most:.0%}' if most else 'none'}" for mark, most in _MARKS)


def _is_mapped(column: Profile) -> bool:
    """A part's gaps only repeat those of the whole."""
    return column.gaps > 0 and column.role != "made"


class GapsView(View):
    TITLE = "Gaps"
    answer: GapMap

    @property
    def columns(self) -> list[Profile]:
        return [column for column in self.exploration.listed if _is_mapped(column)]

    @property
    def _tall(self) -> int:
        """The lines that each column gets."""
        return max(1, min(6, (self.size.height * 2 // 3 - 4) // max(1, len(self.columns))))

    def request(self) -> Request:
        columns = self.exploration.overview.columns
        return MapGaps(self.exploration.subject, tuple(column.name for column in columns if _is_mapped(column)))

    def frame(self) -> None:
        self.details.display = bool(self.columns)
        lines = len(self.columns) * self._tall + 2 if self.columns else self.size.height
        self.fit_main(lines, max(6, self.size.height // 4) * self.details.display)
        self.details.border_title = "What a row lacks"
        if self.answer:
            complete = self.answer.complete_rows
            self.details.border_subtitle = (
                f"{complete:,} rows ({share(complete, sum(self.answer.stretches))}) lack nothing"
            )

    def draw_main(self, width: int, height: int) -> list[Text]:
        columns, cursor, rows = self.columns, self.cursor, self.exploration.overview.rows
        if not columns:
            return [Text("These columns have no gaps."), *self._without_target()]
        names, digits = widest((column.name for column in columns), 6, width // 4), max(4, len(f"{rows:,}"))
        room = max(1, width - names - digits - 10)
        ends = Text(f"{'first row':{max(0, room - 8)}}last row", "dim")
        lines = [
            line(cell(" column", names + 1, style="bold"), cell("gaps", digits, "right", "bold"), cell("", 6), ends)
        ]
        for at in self.window.around(cursor, len(columns), (height - 2) // self._tall):
            column = columns[at]
            name = pointer(at == cursor) + cell(column.name, names, style=CURSOR * (at == cursor))
            counts = cell(f"{column.gaps:,}", digits, "right"), cell(share(column.gaps, rows), 6, "right")
            strip = self._strip(column.name, room)
            below = [line(cell("", width - room - 1), strip)] * (self._tall - 2)
            lines += [line(name, *counts, strip), *below, *[Text()] * (self._tall > 1)]
        place = f"{cursor + 1:,} of {len(columns):,}"
        return [*lines, Text(f" {place}{_LEGEND:>{max(0, width - len(place) - 1)}}", "dim")]

    def draw_details(self, width: int, height: int) -> list[Text]:
        patterns = [(" + ".join(names), count) for names, count in self.answer.patterns[:height]]
        return self._without_target() + bars(patterns, sum(self.answer.stretches), width)

    def _without_target(self) -> list[Text]:
        count = self.exploration.overview.without_target
        return [Text(f"Not shown, and in no run: {counted(count, 'row')} without a target.", "dim")] * bool(count)

    def _strip(self, name: str, width: int) -> Text:
        gaps, stretches, marks = self.answer.gaps[name], self.answer.stretches, []
        for start, end in itertools.pairwise(at * len(gaps) // width for at in range(width + 1)):
            part = slice(start, max(end, start + 1))
            lacking = sum(gaps[part]) / sum(stretches[part])
            marks.append((next(mark for mark, most in _MARKS if lacking <= most), GAP if lacking else "dim"))
        return Text.assemble(*marks)
