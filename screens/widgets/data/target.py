"""The balance of the classes, or the distribution of a number."""

from rich.text import Text

from engine.errors import counted
from engine.protocol.exploring import Profile
from screens.text import plain
from screens.widgets.data.drawing import bars, distribution, share
from screens.widgets.data.figures import figure_lines
from screens.widgets.data.view import View, moved

_LOPSIDED, _SKEWED = 3, 1


class TargetView(View):
    TITLE = "Target"
    first = 0  # of the classes on view

    @property
    def columns(self) -> list[Profile]:
        return [column for column in self.exploration.overview.columns[:1] if column.role == "target"]

    @property
    def ready(self) -> bool:
        return bool(self.exploration.overview.rows)

    def move(self, down: int, right: int) -> None:
        if target := self.column:
            self.first = moved(self.first, down, len(target.levels) - self.main.size.height + 1)

    def frame(self) -> None:
        self.details.border_title = plain(self.exploration.subject.experiment.target)

    def draw_main(self, width: int, height: int) -> list[Text]:
        target, rows = self.columns[0], self.exploration.overview.rows
        if target.figures:
            return distribution(target, rows, width, height)
        levels = target.levels[self.first : self.first + height]
        each, lines = min(20, height // len(levels)), []
        thickness = max(1, each - 1)
        for at, bar in enumerate(bars(levels, rows, width, target.levels[0][1], thickness)):
            lines += [Text()] * (each > 1 and at % thickness == 0) + [bar]
        return lines

    def draw_details(self, width: int, height: int) -> list[Text]:
        target, rows = self.columns[0], self.exploration.overview.rows
        if target.figures:
            lines = figure_lines([("as read", target.figures, share(target.gaps, rows))], width)
            long_tail = (target.figures.skew or 0) > _SKEWED
            return lines + [Text("It has a long tail: a few large values will weigh most in rmse.")] * long_tail
        (largest, most), (smallest, least) = target.levels[0], target.levels[-1]
        classes = f"{target.distinct:,} classes. Always guessing {largest} is right in {share(most, rows)} of the rows."
        lines = [
            plain(classes),
            plain(f"The smallest class, {smallest}, has {counted(least, 'row')}: {share(least, most)} of the largest."),
        ]
        return lines + [Text("Accuracy flatters on classes this uneven.")] * (most >= _LOPSIDED * least)
