"""Earlier runs, the latest first, each with what changed."""

import re

from rich.text import Text
from textual.binding import Binding

from engine.printable import figure
from engine.protocol.history import RunRecord
from screens.session import Session
from screens.text import plain
from screens.widgets.choices import Choices
from screens.widgets.score import verdict_text

_MOST_LISTED = 100


class RunList(Choices):
    BINDINGS = [Binding("enter", "select", "return to this run", key_display="enter")]

    def __init__(self, session: Session, id: str) -> None:
        super().__init__(id=id)
        self.session = session
        self.listed: list[RunRecord] = []

    @property
    def chosen(self) -> RunRecord | None:
        return None if self.highlighted is None else self.listed[self.highlighted]

    def show(self) -> None:
        self.listed = self.session.runs[::-1][:_MOST_LISTED]
        current = [self.session.shown is not None and run.recipe == self.session.shown.recipe for run in self.listed]
        self.set_options(map(self._line, self.listed, current))
        self.highlighted = current.index(True) if any(current) else None

    def on_resize(self) -> None:
        self.show()

    def _line(self, run: RunRecord, current: bool) -> Text:
        width, verdict = self.size.width - 1, self.session.verdict(run)
        word = verdict_text(verdict)
        word.align("left", 10)
        figures = Text.assemble(f" {figure(run.score):>7} ", word)
        if width >= 76:
            change = (
                figure(verdict.difference, signed=True) if verdict and verdict.paired and verdict.difference else ""
            )
            figures = Text.assemble(
                f" {run.metric} {figure(run.score):>7} {change:>8} ", word, f" {run.fit_seconds:5.1f} s"
            )
        room = max(8, width - figures.cell_len)
        title = run.title if run.name or len(run.title) <= room - 4 else _new_values(run.title)
        words = plain(f"{'▸' if current else ' '}{run.number:>2}{'★' if run.starred else ' '}{title}", most=room)
        words.align("left", room)
        return Text.assemble(words, figures, no_wrap=True, overflow="ellipsis")


def _new_values(change: str) -> str:
    """`scale: auto → robust` as `scale=robust`, so that a narrow list does not cut off the part that matters."""
    return re.sub(r": [^→]* → ", "=", change.removeprefix("sweep: ")).replace("formulas.", "")
