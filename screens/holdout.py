"""Asks before breaking the holdout's seal, then shows its score."""

from textual import work
from textual.app import ComposeResult
from textual.binding import Binding
from textual.widgets import Static

from engine.errors import LabError
from engine.printable import figure
from engine.protocol.runs import Holdout, RevealHoldout
from engine.recipe import Recipe
from screens.bridge import Bridge
from screens.dialogs import Dialog
from screens.session import Session
from screens.text import flowed
from screens.wording import seal


class HoldoutDialog(Dialog[None]):
    BINDINGS = [Binding("y,enter", "reveal", "reveal it"), Binding("n", "dismiss", "keep it sealed")]

    def __init__(self, bridge: Bridge, session: Session, recipe: Recipe | None = None) -> None:
        super().__init__()
        self.bridge, self.session, self.recipe = bridge, session, recipe or session.recipe
        self.asked = False

    def compose(self) -> ComposeResult:
        run = self.session.run_of(self.recipe)
        with self.window(f"Holdout of run {run.number}" if run else "Holdout", "y reveal · esc keep it sealed"):
            yield Static(
                "Reveal the holdout? It is an honest test only until you choose "
                "by it, so look once, at the end. Looks are counted.",
                classes="message",
            )

    def on_mount(self) -> None:
        if not self.recipe["holdout"]:
            self.asked, self.query_one(".window").border_subtitle = True, "esc back"
            self.say("This recipe keeps no holdout. Set one on the Holdout row.")

    def action_reveal(self) -> None:
        if not self.asked:
            self.asked, self.query_one(".window").border_subtitle = True, "esc back"
            self.reveal()

    @work
    async def reveal(self) -> None:
        self.say("Fitting on all other rows…")
        try:
            found: Holdout = await self.bridge.call(RevealHoldout(self.session.experiment_of(self.recipe)))
        except LabError as error:
            self.say(str(error), failed=True)
            return
        run = self.session.run_of(self.recipe)
        against = f" ({run.metric}; {figure(run.score)} in cross-validation)" if run else ""
        others = (f"{name} {figure(value)}" for name, value in found.metrics.items())
        self.say(
            f"{figure(found.score)} on {found.rows:,} rows{against}.",
            f"This is {seal(found.looks, found.seen)}.",
            "",
            *flowed(others, self.query_one(".message").size.width),
        )
