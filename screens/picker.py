"""The first screen: recent files, samples and a file browser, with a preview."""

import asyncio
import contextlib
import os
from dataclasses import dataclass
from pathlib import Path

from rich.text import Text
from textual import work
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Horizontal, Vertical
from textual.message import Message
from textual.screen import Screen
from textual.widgets import Footer, Input, Static
from textual.widgets.option_list import Option

from engine.catalog.samples import SAMPLES
from engine.errors import LabError
from engine.protocol import Inspect, RecentTables
from engine.recipe import Recipe
from engine.source import Source
from screens.bridge import Bridge
from screens.text import plain
from screens.widgets.choices import Choices
from screens.widgets.column_list import ColumnList, about
from screens.widgets.fields import Filter
from screens.wording import file_size

_TABLE_ENDINGS = {
    *(".csv", ".tsv", ".tab", ".txt", ".data", ".dat", ".test"),
    *(".parquet", ".pq", ".feather", ".arrow", ".arff", ".json", ".jsonl", ".ndjson"),
    *(".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"),
    *(".libsvm", ".svm", ".svmlight"),
    *(".gz", ".bz2", ".xz", ".zst", ".zip"),
}
_MOST_LISTED = 500
_MOST_PREVIEWED_BYTES = 20_000_000


@dataclass(frozen=True)
class Place:
    label: str
    data: str  # as it would be typed
    target: str | None = None
    is_folder: bool = False


class PickerScreen(Screen[None]):
    CSS_PATH = "picker.tcss"
    AUTO_FOCUS = "Choices"
    BINDINGS = [
        Binding("enter", "open", "open", key_display="enter", priority=True),
        Binding("slash", "filter", "filter, or type a path"),
        Binding("left,h,backspace", "parent", "parent folder", key_display="←"),
    ]

    @dataclass
    class Picked(Message):
        source: Source
        target: str | None

    def __init__(self, bridge: Bridge, recipe: Recipe) -> None:
        super().__init__()
        self.bridge, self.recipe = bridge, recipe
        self.folder = Path.cwd()
        self.recent: list[Place] = []
        self.places: list[Place | None] = []
        self.choices, self.filter = Choices(), Filter(placeholder="name, path or openml:NAME")

    def compose(self) -> ComposeResult:
        yield Static("Model lab: choose a table", id="heading")
        with Horizontal():
            with Vertical(id="places", classes="pane"):
                yield self.choices
                yield self.filter
            with Vertical(id="preview", classes="pane") as preview:
                preview.border_title = "Preview"
                yield Static(id="about")
                yield ColumnList(preview=True)
        yield Footer()

    def on_mount(self) -> None:
        self._list()
        self.find_recent()

    @work(group="recent")
    async def find_recent(self) -> None:
        with contextlib.suppress(LabError):
            self.recent = [
                Place(Path(path).name, path, target) for path, target in await self.bridge.call(RecentTables())
            ]
        if self.recent:
            place = self.place
            self._list()
            # Keys pressed meanwhile were meant for what was under the cursor.
            self.choices.highlighted = self.places.index(place) if place else None

    @property
    def place(self) -> Place | None:
        return None if self.choices.highlighted is None else self.places[self.choices.highlighted]

    def on_input_changed(self, event: Input.Changed) -> None:
        self._list()

    def on_option_list_option_highlighted(self) -> None:
        self.preview(self.place)

    def on_option_list_option_selected(self) -> None:
        self.action_open()

    def action_filter(self) -> None:
        self.filter.open()

    def action_move(self, step: int) -> None:
        (self.choices.action_cursor_down if step > 0 else self.choices.action_cursor_up)()

    def action_parent(self) -> None:
        self._browse(self.folder.parent)

    def action_open(self) -> None:
        place = self.place
        if place and place.is_folder:
            self._browse(Path(place.data))
        elif place:
            try:
                self.post_message(self.Picked(self._source(place), place.target))
            except LabError as error:
                self._say(plain(error), failed=True)

    def _source(self, place: Place) -> Source:
        return (
            Source.named(place.data, self.bridge.resources)
            if ":" in place.data[:7]
            else Source.of_file(Path(place.data))
        )

    def _browse(self, folder: Path) -> None:
        self.folder = folder.resolve()
        with self.prevent(Input.Changed):
            self.filter.action_close()
        self.choices.focus()
        self._list()
        inside = [at for at, place in enumerate(self.places) if place and Path(place.data).parent == self.folder]
        self.choices.highlighted = next(iter(inside), self.choices.highlighted)

    def _list(self) -> None:
        typed = self.filter.value.strip()
        path = self.folder / os.path.expanduser(typed)  # noqa: PTH111 - `Path.expanduser` raises for an unknown user
        folder, wanted = (
            (path, "") if typed.endswith("/") else (path.parent, path.name) if "/" in typed else (self.folder, typed)
        )
        samples = [Place(name, f"sample:{name}", target) for name, (target, _) in SAMPLES.items()]
        groups = {"Recent": self.recent, "Samples": samples} if "/" not in typed else {}
        groups = {
            title: [place for place in places if wanted.lower() in place.label.lower()]
            for title, places in groups.items()
        }
        groups[f"Files in {folder.name or folder}"] = _places_in(folder, wanted)
        if typed.startswith(("openml:", "sample:")):
            groups = {"Typed": [Place(typed, typed)]}
        self.places, options = [], []
        for title, places in groups.items():
            if places:
                self.places += [None, *places]
                options += [
                    Option(plain(title, "bold"), disabled=True),
                    *(Option(plain(f" {place.label}")) for place in places),
                ]
        self.choices.set_options(options)
        self.choices.highlighted = 1 if options else None
        if not options:
            self.preview(None)

    @work(exclusive=True)
    async def preview(self, place: Place | None) -> None:
        self.query_one(ColumnList).show([])
        if place is None or place.is_folder:
            self._say(
                plain(f"{place.data}: Enter opens this folder." if place else "Nothing matches. Esc clears the filter.")
            )
            return
        try:
            source = self._source(place)
            title = plain(SAMPLES[source.location][1] if source.usual_target else place.data, "bold")
            if source.scheme == "openml" or source.stamp[0] > _MOST_PREVIEWED_BYTES:
                self._say(title + Text(f"\n{file_size(source.stamp[0])}. " * source.is_file + "\nEnter opens it."))
                return
            self._say(title + Text("\nReading…"))
            await asyncio.sleep(0.1)  # the cursor may only be passing
            table = await self.bridge.call(Inspect(source, self.recipe))
        except LabError as error:
            self._say(plain(error), failed=True)
        else:
            self._say(Text.assemble(title, "\n", about(table)))
            self.query_one(ColumnList).show(table.columns[:200])

    def _say(self, text: Text, failed: bool = False) -> None:
        self.query_one("#about", Static).set_class(failed, "failed").update(text)


def _places_in(folder: Path, wanted: str) -> list[Place]:
    """Tables, then folders. A file of another ending shows once its name is typed."""
    tables, folders = [], []
    with contextlib.suppress(OSError, ValueError):
        for entry in sorted(os.scandir(folder), key=lambda entry: (entry.name != wanted, entry.name.lower())):
            if wanted.lower() not in entry.name.lower() or (entry.name.startswith(".") and not wanted.startswith(".")):
                continue
            if entry.is_dir():
                folders.append(Place(f"{entry.name}/", entry.path, is_folder=True))
            elif wanted or Path(entry.name).suffix.lower() in _TABLE_ENDINGS:
                tables.append(Place(entry.name, entry.path))
    parent = [Place("../", str(folder.parent), is_folder=True)] if not wanted else []
    return [*tables[:_MOST_LISTED], *folders[:_MOST_LISTED], *parent]
