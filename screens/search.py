"""Searches for a strong recipe, live. It can be stopped at any time with the best so far."""

import time

from rich.text import Text
from textual import work
from textual.app import ComposeResult
from textual.binding import Binding
from textual.widgets import Static

from engine import catalog
from engine.catalog.features import FEATURES
from engine.errors import LabError
from engine.printable import figure
from engine.protocol import Progress
from engine.protocol.search import Choice, Found, Search, Standings, StopSearch
from screens import sitting
from screens.bridge import Bridge
from screens.closer_look import CloserLook
from screens.dialogs import Dialog
from screens.session import Session
from screens.text import plain
from screens.widgets.choices import Choices
from screens.widgets.grid import TextGrid
from screens.widgets.plot import Chart, Plot, Series
from screens.wording import prediction_cost

_USUAL_FEATURES = f"features={','.join(FEATURES.default)},"
_LOCKABLE = (
    "impute",
    "encode",
    "scale",
    "features",
    "resample",
    "reducer",
    "target_transform",
    "models",
    "ensemble",
    "threshold",
)


class SearchScreen(CloserLook):
    TOPIC = "Search"
    BINDINGS = [
        Binding(
            "enter",
            "go_on",
            "stop or use",
            tooltip="stop, then use the best recipe",
            key_display="enter",
            priority=True,
        ),
        Binding("s", "use_simplest", "simplest"),
        Binding("m", "more", "longer", tooltip="twice the time, going on from the cache"),
        Binding("L", "lock", "lock", tooltip="choose options that the search must leave alone"),
        Binding("escape", "leave", "back", tooltip="stop with the best so far, or go back"),
    ]

    found: Found | None = None
    searching = False

    def __init__(self, bridge: Bridge, session: Session, budget: int = 30, locked: list[str] | None = None) -> None:
        super().__init__(bridge, session)
        self.budget = budget
        session.locked = session.locked if locked is None else frozenset(locked)

    def body(self) -> ComposeResult:
        yield Plot(classes="pane")
        yield TextGrid(classes="pane")

    def on_mount(self) -> None:
        self.query_one(TextGrid).focus().border_title = "Members"
        self.search()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        return self.found is not None or action != "use_simplest"

    @work(exclusive=True)
    async def search(self) -> None:
        self.found, self.searching = None, True
        self.refresh_bindings()
        sitting.remember(self.session, "search:SearchScreen", self.budget, sorted(self.session.locked))
        self.say(f"Searching for {self.budget} s{self._locks}. Enter stops it with the best so far.")
        try:
            found = await self.bridge.call(
                Search(self.session.experiment, time.time(), self.budget, self.session.locked), self._show_progress
            )
        except LabError as error:
            self.say(str(error), failed=True)
        else:
            self._show_found(found)
        self.searching = False
        sitting.remember(self.session)

    @property
    def _locks(self) -> str:
        return f", leaving {', '.join(sorted(self.session.locked))} alone" if self.session.locked else ""

    def _show_progress(self, progress: Progress) -> None:
        if standings := progress.partial:
            so_far = f"Best blend so far: {standings.metric} {figure(standings.trace[-1][1])}, before correction."
            self.say(f"{progress.done}/{self.budget} s, {standings.tried} members tried{self._locks}.", so_far)
            self._show_standings(standings)

    def _show_found(self, found: Found) -> None:
        self.found = found
        for choice in (found.best, found.simplest):
            self.session.keep(choice.report)
        best = f"Best (enter): {_described(found.best)}"
        expected = f"Expect {figure(found.corrected_score)} on new rows, having tried {found.standings.tried} members."
        self.say(best, expected, f"Simplest as good (s): {_described(found.simplest)}")
        self._show_standings(found.standings)
        self.refresh_bindings()

    def _show_standings(self, standings: Standings) -> None:
        series = [Series(standings.trace, joined=True), Series(standings.trace, "•")]
        self.query_one(Plot).show_titled(Chart(f"The blend's {standings.metric} ↑ against seconds →", series))
        rows: list[list[Text | str]] = [
            [
                figure(own.score),
                f"{own.weight:.0%}" if own.weight else "",
                f"{own.fit_seconds:.1f}",
                plain(own.member.replace(_USUAL_FEATURES, "+")),
            ]
            for own in standings.members[:100]
        ]
        self.query_one(TextGrid).show([standings.metric, "blend", "s", "member"], rows)

    def action_go_on(self) -> None:
        if self.searching:
            self.bridge.tell(StopSearch())
        elif self.found:
            self._use(self.found.best)

    def action_leave(self) -> None:
        if self.searching and self.query_one(TextGrid).row_count:
            self.bridge.tell(StopSearch())
        else:
            self.dismiss()

    def action_use_simplest(self) -> None:
        if self.found:
            self._use(self.found.simplest)

    def action_more(self) -> None:
        self.budget *= 2
        self.search()

    def action_lock(self) -> None:
        def search_again(locked: frozenset[str] | None) -> None:
            if locked is not None and locked != self.session.locked:
                self.session.locked = locked
                self.search()

        self.app.push_screen(_Locks(self.session.locked), search_again)

    def _use(self, choice: Choice) -> None:
        self.session.edit(choice.report.recipe)
        self.dismiss()


def _described(choice: Choice) -> str:
    report, members = choice.report, choice.report.recipe["models"]
    what = members[0].model if len(members) == 1 else f"{len(members)} members"
    return f"{report.metric} {figure(report.score)}, {what}, {prediction_cost(choice.predict_seconds)}"


class _Locks(Dialog[frozenset[str]]):
    BINDINGS = [Binding("space", "flip", "lock or unlock"), Binding("enter", "apply", "search again", priority=True)]

    def __init__(self, locked: frozenset[str]) -> None:
        super().__init__()
        self.locked = locked

    def compose(self) -> ComposeResult:
        with self.window("Options that the search leaves alone", "space lock · enter search again · esc back"):
            yield Choices(*map(self._line, _LOCKABLE))
            yield Static("Columns, formulas, rows, folds and the metric are always kept.", classes="message")

    def _line(self, key: str) -> Text:
        return Text(f"[{'x' if key in self.locked else ' '}] {catalog.setting_for(key).label}")

    def action_flip(self) -> None:
        choices = self.query_one(Choices)
        at = choices.highlighted or 0
        self.locked ^= {_LOCKABLE[at]}
        choices.replace_option_prompt_at_index(at, self._line(_LOCKABLE[at]))

    def action_apply(self) -> None:
        self.dismiss(self.locked)
