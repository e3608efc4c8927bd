"""The terminal app: it only leads from screen to screen."""

import asyncio
import contextlib
import os
import signal
import sys
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from textual import work
from textual.app import App
from textual.await_complete import AwaitComplete
from textual.binding import Binding
from textual.screen import Screen

import screens
from engine.client import Client
from engine.errors import InputError, LabError
from engine.protocol import Describe, Experiment
from engine.recipe import Recipe
from engine.source import Source
from screens.bridge import Bridge
from screens.dialogs import HelpDialog
from screens.lab import LabScreen
from screens.picker import PickerScreen
from screens.session import Session
from screens.session_screen import TABS, SessionScreen
from screens.target import TargetScreen
from screens.theme import THEME


class LabApp(App[LabError | None]):
    """Ends with the error, if what the command line named cannot be opened."""

    CSS_PATH = Path(screens.__file__).with_name("theme.tcss")
    ENABLE_COMMAND_PALETTE = False
    BINDINGS = [
        Binding("question_mark", "help", "help", tooltip="these keys"),
        Binding("q", "quit", "quit"),
        Binding("ctrl+c", "quit", "quit", show=False, priority=True),
    ]

    def __init__(self, bridge: Bridge, source: Source | None, target: str | None, recipe: Recipe) -> None:
        super().__init__()
        self.animation_level = "none"
        self.register_theme(THEME)
        self.theme = THEME.name
        self.bridge, self.source, self.target, self.recipe = bridge, source, target, recipe
        self.sessions: dict[tuple[Source, str], Session] = {}

    def on_mount(self) -> None:
        for ending in (signal.SIGTERM, signal.SIGHUP):
            asyncio.get_running_loop().add_signal_handler(ending, self.exit)
        if self.source is None:
            self.action_choose_table()
        elif self.target is None:
            self._go_to(TargetScreen(self.bridge, self.source, self.recipe, None))
        else:
            self._open(experiment := Experiment(self.source, self.target, self.recipe))
            self.end_if_unusable(experiment)

    @work
    async def end_if_unusable(self, experiment: Experiment) -> None:
        try:
            await self.bridge.call(Describe(experiment))
        except InputError as error:
            self.exit(error)
        except LabError:
            pass  # the Lab screen shows it, and can try again

    def on_picker_screen_picked(self, event: PickerScreen.Picked) -> None:
        self._go_to(TargetScreen(self.bridge, event.source, self.recipe, event.target))

    def on_target_screen_chosen(self, event: TargetScreen.Chosen) -> None:
        self._open(event.experiment)

    def action_choose_table(self) -> None:
        self._go_to(PickerScreen(self.bridge, self.recipe))

    def action_choose_target(self) -> None:
        assert isinstance(self.screen, SessionScreen)
        session = self.screen.session
        self.push_screen(
            TargetScreen(self.bridge, session.source, self.recipe.with_reading_of(session.recipe), session.target)
        )

    def action_leave_target(self) -> None:
        """Back to where the user came from."""
        if isinstance(self.screen_stack[-2], SessionScreen):
            self.pop_screen()
        else:
            self.action_choose_table()

    def action_show(self, tab: str) -> None:
        """The other screens lie over the Lab, whose run goes on beneath them."""
        present = self.screen
        assert isinstance(present, SessionScreen)
        if tab == present.TAB:
            return
        if not isinstance(present, LabScreen):
            self.pop_screen()
        if tab != LabScreen.TAB:
            self.push_screen(resolve_name(TABS[tab])(self.bridge, present.session))

    def action_help(self) -> None:
        self.push_screen(HelpDialog(self.screen))

    def _open(self, experiment: Experiment) -> None:
        """A table and target that were open before come back with their runs."""
        source, target = experiment.source, experiment.target
        session = self.sessions.setdefault(
            (source, target), Session(source, target, experiment.recipe, restores=experiment.recipe == Recipe())
        )
        session.edit(session.recipe.with_reading_of(experiment.recipe))
        self._go_to(LabScreen(self.bridge, session))

    def pop_screen(self) -> AwaitComplete:
        """Textual ends a screen's workers only after removing its widgets, and one that wakes between would fail."""
        for node in self.screen.walk_children(with_self=True):
            self.workers.cancel_node(node)
        return super().pop_screen()

    def _go_to(self, screen: Screen[Any]) -> None:
        while len(self.screen_stack) > 1:
            self.pop_screen()
        self.push_screen(screen)


def run_app(
    client: Client,
    resources: contextlib.ExitStack,
    source: Source | None,
    target: str | None,
    recipe: Recipe,
    look_ahead: bool,
) -> None:
    if not sys.stdin.isatty():  # the table came through a pipe, and the keys will come from the terminal
        os.dup2(os.open(os.ttyname(sys.stdout.fileno()), os.O_RDONLY), 0)
    app = LabApp(Bridge(client, resources, look_ahead), source, target, recipe)
    if error := app.run():
        raise error
    if app.return_code:
        raise LabError("The lab met an unexpected error; the details are above.")
