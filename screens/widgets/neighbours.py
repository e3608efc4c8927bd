"""What the values beside the cursor would do to the score, before they are chosen."""

import asyncio
import contextlib

from rich.text import Text
from textual import work
from textual.widgets import Static

from engine.errors import LabError
from engine.printable import figure
from engine.protocol.ahead import Glimpse, LookAhead, NoteGlimpses
from engine.recipe import Recipe
from screens.bridge import Bridge
from screens.session import Session
from screens.text import plain
from screens.widgets.score import verdict_text
from screens.wording import SLOW_SECONDS, wait

_REST_SECONDS = 0.12  # the cursor may only be passing


class Neighbours(Static):
    def __init__(self, bridge: Bridge, session: Session) -> None:
        super().__init__()
        self.bridge, self.session = bridge, session
        self._offered: dict[str, Recipe] = {}
        self._asked: LookAhead | None = None
        self._noted: set[Recipe] = set()

    def offer(self, recipes: dict[str, Recipe]) -> None:
        """One for each line, by the words that stand for it. Fitting waits until the present run has ended."""
        session, self._offered = self.session, dict(list(recipes.items())[: self.size.height])
        fits = self.bridge.looks_ahead and session.report_of(session.recipe) is not None
        request = LookAhead(session.experiment, tuple(self._offered.values()), fits)
        if request != self._asked:
            self.stop()
            if request.recipes and session.shown:
                self._asked = request
                self.look(request)

    def stop(self) -> None:
        self.workers.cancel_node(self)
        self._asked = None
        self._show({})

    @work
    async def look(self, request: LookAhead) -> None:
        await asyncio.sleep(_REST_SECONDS)
        with contextlib.suppress(LabError):  # a run will say why
            self._show(await self.bridge.call(request, lambda progress: self._show(progress.partial)))

    def _show(self, glimpses: dict[Recipe, Glimpse]) -> None:
        lines = Text("\n").join(self._line(words, glimpses.get(recipe)) for words, recipe in self._offered.items())
        if lines != self.content:
            self.update(lines, layout=False)
        shown = {recipe for recipe, glimpse in glimpses.items() if glimpse.verdict} - self._noted
        if shown and self.session.shown:
            self._noted |= shown
            self.bridge.tell(NoteGlimpses(self.session.shown.record.split, tuple(shown)))

    def _line(self, words: str, glimpse: Glimpse | None) -> Text:
        if glimpse and (verdict := glimpse.verdict):
            change = figure(verdict.difference, signed=True) if verdict.difference != 0 else "the same"
            outlook = verdict_text(verdict)[:2] + Text(change)
        else:
            outlook = Text(wait(glimpse.seconds) if glimpse and glimpse.seconds >= SLOW_SECONDS else "")
        line = plain(words)
        line.truncate(max(1, self.size.width - outlook.cell_len - 2), overflow="ellipsis", pad=True)
        return Text.assemble(line, " ", outlook)
