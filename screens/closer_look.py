"""The base of the screens that lie over the Lab and look closer at its recipe."""

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding
from textual.screen import Screen
from textual.widgets import Footer, Static

from screens.bridge import Bridge
from screens.session import Session
from screens.text import plain


class CloserLook(Screen[None]):
    """Subclasses give a `TOPIC` and a `body`, and change the recipe with `session.edit`."""

    TOPIC = ""
    CSS_PATH = "closer_look.tcss"
    SCOPED_CSS = False
    BINDINGS = [Binding("escape", "dismiss", "back")]

    def __init__(self, bridge: Bridge, session: Session) -> None:
        super().__init__()
        self.bridge, self.session = bridge, session

    def compose(self) -> ComposeResult:
        run = self.session.run_of(self.session.recipe)
        yield Static(
            plain(self.TOPIC, "bold") + plain(f" · run {run.number}: {run.title}" if run else "", "not bold"),
            id="heading",
        )
        yield Static(id="remark")
        yield from self.body()
        yield Footer()

    def body(self) -> ComposeResult:
        raise NotImplementedError

    def say(self, *lines: str, failed: bool = False) -> None:
        self.query_one("#remark", Static).set_class(failed, "failed").update(Text("\n").join(map(plain, lines)))
