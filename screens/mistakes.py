"""The rows behind a cell of the matrix, or a run's worst rows."""

from rich.table import Table
from textual import work
from textual.app import ComposeResult
from textual.widgets import Static

from engine.errors import LabError, counted
from engine.printable import figure
from engine.protocol.mistakes import ListMistakes, Mistakes
from screens.bridge import Bridge
from screens.closer_look import CloserLook
from screens.session import Session
from screens.text import plain
from screens.widgets.grid import TextGrid


class MistakesScreen(CloserLook):
    TOPIC = "Rows"

    def __init__(self, bridge: Bridge, session: Session, cell: tuple[int, int] | None = None) -> None:
        super().__init__(bridge, session)
        self.cell = cell

    def body(self) -> ComposeResult:
        yield Static(id="ranges", classes="pane")
        yield TextGrid(classes="pane")

    @work
    async def on_mount(self) -> None:
        ranges = self.query_one("#ranges", Static)
        ranges.display = False
        self.say("Waiting for the run…")
        try:
            found: Mistakes = await self.bridge.call(ListMistakes(self.session.experiment, self.cell))
        except LabError as error:
            self.say(str(error), failed=True)
            return
        order = "the largest errors" if found.ranges else "the most confident"
        shown = f"; {len(found.rows):,} shown" * (len(found.rows) < found.total)
        total = counted(found.total, "row" if self.cell or found.ranges else "mistake")
        self.say(f"{total}{shown}, {order} first." if found.total > 1 else f"{total}.")
        self.query_one(TextGrid).show(found.header, found.rows)
        if found.ranges:
            table = Table("actual from", "to", "rows", "mean error", "too high by", box=None, padding=(0, 2, 0, 0))
            for own in found.ranges:
                ends = figure(own.low), figure(own.high)
                table.add_row(*ends, f"{own.rows:,}", figure(own.mae), figure(own.bias, signed=True))
            ranges.display, ranges.border_title = True, plain("Error by range")
            ranges.update(table)
