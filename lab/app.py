"""The terminal app: it only leads from screen to screen."""

import asyncio
import io
import os
import signal
import sys
import time
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from rich.console import Console
from textual import events, work
from textual.app import App
from textual.await_complete import AwaitComplete
from textual.binding import Binding
from textual.filter import LineFilter
from textual.screen import Screen

import screens
from engine.errors import InputError, LabError
from engine.folders import unexpected
from engine.printable import printable
from engine.protocol import Describe, Experiment
from engine.recipe import Recipe
from engine.source import Source
from lab.type_ahead import TypeAhead
from screens import sitting
from screens.bridge import Bridge
from screens.commands import Command, HelpDialog, Palette, commands_of
from screens.lab import LabScreen
from screens.looks import Looks
from screens.picker import PickerScreen
from screens.session import Session
from screens.session_screen import TABS, SessionScreen
from screens.target import TargetScreen
from screens.theme import sixteen_colors


class LabApp(App[LabError | None]):
    """Ends with the error, if what the command line named cannot be opened."""

    CSS_PATH = Path(screens.__file__).with_name("theme.tcss")
    ENABLE_COMMAND_PALETTE = False
    BINDINGS = [
        Binding("question_mark", "help", "help", tooltip="these keys"),
        Binding("colon,ctrl+p", "palette", "find any command", show=False),
        Binding("q", "quit", "quit"),
        Binding("ctrl+c", "quit", "quit", show=False, priority=True),
    ]

    def __init__(
        self, bridge: Bridge, source: Source | None, target: str | None, recipe: Recipe, looks: Looks | None = None
    ) -> None:
        looks = looks or Looks()
        super().__init__(ansi_color=looks.theme.ansi or None)
        self.animation_level = "none"
        self.register_theme(looks.theme)
        self.theme, self.filters = looks.theme.name, looks.filters
        self.ansi_theme_dark = self.ansi_theme_light = sixteen_colors(looks.theme)
        self.bridge, self.source, self.target, self.recipe = bridge, source, target, recipe
        self.sessions: dict[tuple[Source, str], Session] = {}
        bridge.on_restart = self._tell_of_restart
        self._last_restart = 0.0
        self.type_ahead = TypeAhead(self, super().on_event)

    async def on_event(self, event: events.Event) -> None:
        if isinstance(event, events.Key | events.Paste) and not event.is_forwarded:
            self.type_ahead.add(event)
        else:
            await super().on_event(event)

    def get_line_filters(self) -> Sequence[LineFilter]:
        return [*super().get_line_filters(), *self.filters]

    def on_mount(self) -> None:
        for ending in (signal.SIGTERM, signal.SIGHUP):
            asyncio.get_running_loop().add_signal_handler(ending, self.exit)
        if cut_off := sitting.take_over(self.source, self.target, self.recipe):
            self._resume(cut_off)
        elif self.source is None:
            self.action_choose_table()
        elif self.target is None:
            self._go_to(TargetScreen(self.bridge, self.source, self.recipe, None))
        else:
            self._open(experiment := Experiment(self.source, self.target, self.recipe))
            self.end_if_unusable(experiment)

    def _resume(self, cut_off: sitting.Sitting) -> None:
        source = Source.named(cut_off.data, self.bridge.resources)
        session = Session(source, cut_off.target, cut_off.recipe, restores=True, resumes=cut_off.activity)
        self.sessions[source, cut_off.target] = session
        self._go_to(LabScreen(self.bridge, session))
        self.notify("Going on where the lab was cut off. t opens another table.")

    def _tell_of_restart(self, cause: str) -> None:
        if time.monotonic() - self._last_restart > 1:  # all requests that were waiting hear of it
            self.notify(
                printable(f"{cause}. Starting it again; finished folds are kept."), severity="warning", markup=False
            )
        self._last_restart = time.monotonic()

    async def action_quit(self) -> None:
        sitting.forget()
        self.exit()

    @work
    async def end_if_unusable(self, experiment: Experiment) -> None:
        try:
            await self.bridge.call(Describe(experiment))
        except InputError as error:
            sitting.forget()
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

    def action_palette(self) -> None:
        """This screen's commands, and then the Lab's."""
        commands = commands_of(self.screen)
        if lab := next((screen for screen in self.screen_stack if isinstance(screen, LabScreen)), None):
            known = {command.words for command in commands}
            labs = [command for command in (*commands_of(lab), *lab.commands()) if command.words not in known]
            commands += [replace(own, keys="", run=partial(self._in_the_lab, own)) for own in labs]
        self.push_screen(Palette(commands), self._obey)

    def _obey(self, command: Command | None) -> None:
        if command:
            self.call_later(command.run)

    async def _in_the_lab(self, command: Command) -> None:
        while not isinstance(self.screen, LabScreen):
            self.pop_screen()
        self.call_later(command.run)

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


def run_app(app: LabApp) -> None:
    if not sys.stdin.isatty():  # the table came through a pipe, and the keys will come from the terminal
        os.dup2(os.open(os.ttyname(sys.stdout.fileno()), os.O_RDONLY), 0)
    app.error_console = Console(file=(details := io.StringIO()), width=120)
    if error := app.run():
        raise error
    if app.return_code:
        raise unexpected(details.getvalue())
