"""What the views share: the columns on offer, the chosen one, and a cursor."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from rich.text import Text
from textual import events, work
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Vertical
from textual.widget import Widget

from engine.errors import LabError
from engine.protocol import Request
from engine.protocol.exploring import Overview, Profile, Subject
from screens.bridge import Bridge
from screens.text import plain

FAR = 10**9
SIDEWAYS: list[BindingType] = [
    Binding("left,h", "move(0, -1)", "left", show=False),
    Binding("right,l", "move(0, 1)", "right", show=False),
]


@dataclass
class Exploration:
    """The chosen column stays chosen from one view to the next."""

    bridge: Bridge
    subject: Subject
    overview: Overview = field(default_factory=lambda: Overview([], 0, 0, 0, 0))
    wanted: str = ""  # part of a name
    chosen: str = ""
    across: str = ""  # the other column of a pair

    @property
    def listed(self) -> list[Profile]:
        return [column for column in self.overview.columns if self.wanted in column.name.lower()]

    @property
    def stage(self) -> str:
        return "as the model receives them" if self.subject.for_model else "as read"

    @property
    def scope(self) -> str:
        overview, words = self.overview, [self.stage]
        if overview.rows < overview.of_rows:
            words.append(f"a sample of {overview.rows:,} rows")
        elif overview.rows:
            words.append(f"{overview.rows:,} rows")
        if len(overview.columns) < overview.of_columns:
            words.append(f"fullest {len(overview.columns) - 1:,} of {overview.of_columns - 1:,}")
        elif overview.sealed:
            words.append(f"{overview.sealed:,} more sealed")
        return " · ".join(words)


class Window:
    """The part of a long list that is on view. It moves only as far as it must to hold the cursor."""

    first = 0

    def around(self, cursor: int, count: int, room: int) -> range:
        room = max(1, room)
        self.first = max(0, min(max(self.first, cursor - room + 1), cursor, count - room))
        return range(self.first, min(count, self.first + room))


class Canvas(Widget):
    """Draws only the lines that fit, so a table's size costs nothing."""

    def __init__(self, draw: Callable[[int, int], list[Text]], classes: str) -> None:
        super().__init__(classes=classes)
        self.draw = draw

    def render(self) -> Text:
        width, height = self.size
        lines = self.draw(width, height)[:height] if width > 10 and height else []
        for each in lines:
            each.truncate(width, overflow="ellipsis")
        return Text("\n", no_wrap=True).join(lines)


class View(Vertical, can_focus=True):
    """A main pane with a cursor, and a pane of details. `answer` is the engine's reply to `request`."""

    TITLE = ""
    BINDINGS = [
        Binding("down,j", "move(1, 0)", "down", show=False),
        Binding("up,k", "move(-1, 0)", "up", show=False),
        Binding("pagedown", "page(1)", "a page down or up", show=False),
        Binding("pageup", "page(-1)", "a page down or up", show=False),
        Binding("home,g", f"move({-FAR}, 0)", "first or last", show=False),
        Binding("end,G", f"move({FAR}, 0)", "first or last", show=False),
    ]

    def __init__(self, exploration: Exploration) -> None:
        super().__init__()
        self.exploration, self.window = exploration, Window()
        self.main: Widget = Canvas(self._draw_main, "pane main")
        self.details = Canvas(self._draw_details, "pane details")
        self.answer: Any = None
        self.asked: Request | None = None
        self.problem = ""

    def compose(self) -> ComposeResult:
        yield self.main
        yield self.details

    @property
    def columns(self) -> list[Profile]:
        return self.exploration.listed

    @property
    def cursor(self) -> int:
        return next((at for at, column in enumerate(self.columns) if column.name == self.exploration.chosen), 0)

    @property
    def column(self) -> Profile | None:
        return columns[self.cursor] if (columns := self.columns) else None

    @property
    def scope(self) -> str:
        return self.exploration.scope

    @property
    def ready(self) -> bool:
        return self.answer is not None

    def request(self) -> Request | None:
        return None

    def draw_main(self, width: int, height: int) -> list[Text]:
        return []

    def draw_details(self, width: int, height: int) -> list[Text]:
        return []

    def frame(self) -> None:
        """Sets the titles and the sizes that follow from the content."""

    def forget(self) -> None:
        self.workers.cancel_node(self)
        self.answer, self.asked, self.problem = None, None, ""

    def redraw(self) -> None:
        """Also asks the engine for whatever has come to be needed."""
        if self.exploration.overview.rows and (request := self.request()) and request != self.asked:
            self.asked = request
            self.ask(request)
        self.main.border_subtitle = plain(self.scope)
        self.frame()
        self.main.refresh()
        self.details.refresh()

    @work(exclusive=True)
    async def ask(self, request: Request) -> None:
        try:
            self.answer, self.problem = await self.exploration.bridge.call(request), ""
        except LabError as error:
            self.answer, self.problem = None, str(error)
        self.redraw()

    def fit_main(self, lines: int, details: int) -> None:
        """The main pane takes the lines that it needs, leaving at least `details` for the other."""
        self.main.styles.height = max(5, min(lines + 2, self.size.height - details))

    def choose(self, step: int) -> None:
        if columns := self.columns:
            self.exploration.chosen = columns[moved(self.cursor, step, len(columns))].name

    def move(self, down: int, right: int) -> None:
        self.choose(down)

    def action_move(self, down: int, right: int) -> None:
        self.move(down, right)
        self.redraw()

    def action_page(self, direction: int) -> None:
        self.action_move(direction * max(1, self.main.size.height - 2), 0)

    def on_mouse_scroll_down(self, event: events.MouseScrollDown) -> None:
        self.action_move(1, 0)

    def on_mouse_scroll_up(self, event: events.MouseScrollUp) -> None:
        self.action_move(-1, 0)

    def on_resize(self) -> None:
        self.redraw()

    @property
    def excuse(self) -> str:
        """Why there is nothing to draw, if so."""
        exploration = self.exploration
        if exploration.overview.columns and not exploration.listed:
            return "No column has that in its name."
        if self.ready and exploration.overview.columns:
            return ""
        return self.problem or ("Nothing to show." if exploration.overview.problem else "Working…")

    def _draw_main(self, width: int, height: int) -> list[Text]:
        if excuse := self.excuse:
            return list(plain(excuse, "dim").wrap(self.app.console, width))
        return self.draw_main(width, height)

    def _draw_details(self, width: int, height: int) -> list[Text]:
        return [] if self.excuse else self.draw_details(width, height)


def moved(place: int, step: int, count: int) -> int:
    return max(0, min(count - 1, place + step))


def pointer(chosen: bool) -> Text:
    return Text("▸" if chosen else " ")
