"""Earlier runs, the latest first, each with what changed."""

from rich.text import Text
from textual.binding import Binding
from textual.widgets import OptionList

from screens.keys import UP_AND_DOWN
from screens.session import NumberedRun, Session
from screens.text import plain
from screens.widgets.score import difference
from screens.wording import figure


class RunList(OptionList):
    BINDINGS = [*UP_AND_DOWN, Binding("enter", "select", "go back to this run", key_display="enter")]

    def __init__(self, session: Session, id: str) -> None:
        super().__init__(id=id)
        self.session = session

    def run_at(self, index: int) -> NumberedRun:
        return self.session.runs[-1 - index]

    def show(self) -> None:
        runs, current = self.session.runs[::-1], self.session.last_shown
        self.set_options(self._line(run, run is current) for run in runs)
        if current:
            self.highlighted = runs.index(current)

    def on_resize(self) -> None:
        self.show()

    def _line(self, run: NumberedRun, current: bool) -> Text:
        report, width = run.report, self.size.width - 1
        change = difference(run, self.session.baseline_for(run)).plain
        figures = f" {figure(report.score):>7} {change:<9}"
        if width >= 70:
            figures = f" {report.metric}{figures} {report.seconds:5.1f} s"
        words = plain(f"{'▸' if current else ' '}{run.number:>2} {run.change}", most=max(8, width - len(figures)))
        words.align("left", max(8, width - len(figures)))
        return Text.assemble(words, figures, no_wrap=True, overflow="ellipsis")
