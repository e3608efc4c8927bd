"""The recipe as rows that the arrow keys change. The rows follow from the catalog."""

import contextlib
from dataclasses import dataclass
from itertools import chain, zip_longest
from typing import Any

from rich.text import Text
from textual.binding import Binding
from textual.message import Message
from textual.widgets import OptionList

from engine import catalog
from engine.catalog.ensembles import ENSEMBLE
from engine.catalog.entry import Entry, Facts, Setting, wrong_task
from engine.catalog.features import FEATURES, FORMULA
from engine.catalog.values import AnyOf, as_text
from engine.errors import InputError, counted
from engine.recipe import Member, Recipe
from screens.widgets.choices import Choices

_LABEL_WIDTH = 10


@dataclass(frozen=True, eq=False)
class Row:
    """An option, one toggle of an option, or the way to a window."""

    option: Setting | None = None
    toggle: Entry | None = None
    help: str = ""


FORMULAS = Row(help="Enter: new columns, as expressions over the others.")
MORE = Row(help="Enter: weights, size, groups, time, rows, columns to drop, the seed, and how the file is read.")


def all_rows() -> list[Row]:
    rows = []
    for option in catalog.OPTIONS:
        if option.label:
            rows += (
                [Row(option, entry) for entry in option.entries] if isinstance(option.values, AnyOf) else [Row(option)]
            )
        rows += [FORMULAS] * (option is FEATURES)
    return [*rows, MORE]


def _place(stop: Any) -> float:
    """A word comes after the numbers."""
    return 1e300 if isinstance(stop, str) else stop


def name_of(item: Any) -> str:
    return item.model if isinstance(item, Member) else item


def switched(recipe: Recipe, option: Setting, name: str, on: bool) -> Recipe:
    items = list(recipe[option.key])
    if on == (name in map(name_of, items)):
        return recipe
    items = [*items, name] if on else [item for item in items if name_of(item) != name]
    return recipe.with_({option.key: sorted(items, key=lambda item: option.choices.index(name_of(item)))})


class RecipeRows(Choices):
    BINDINGS = [
        Binding("left,h", "step(-1)", "previous value", show=False),
        Binding("right,l", "step(1)", "change", key_display="←→", tooltip="next value"),
        Binding("space", "flip", "flip", show=False, key_display="space", tooltip="turn on or off"),
        Binding("o", "only", "only this model or feature", show=False),
        Binding("enter", "select", "details", key_display="enter", tooltip="all values, and parameters"),
    ]

    @dataclass
    class Edited(Message):
        row: Row

    @dataclass
    class Explained(Message):
        text: str

    def __init__(self, recipe: Recipe) -> None:
        self.rows = all_rows()
        self.recipe = recipe
        self.facts: Facts | None = None
        self.row = self.rows[0]
        self._listed: dict[Row, Text] = {}
        super().__init__()

    def on_resize(self) -> None:
        self.go_to(self.row)

    def go_to(self, row: Row) -> None:
        """Where there is no room for all, toggles that are off show only while the cursor is in their group."""
        self.row, roomy = row, self.size.height >= len(self.rows)
        listed = [
            own
            for own in self.rows
            if roomy
            or not own.toggle
            or own.option is row.option
            or self._is_on(own.option, own.toggle)
            or self._leads(own)
        ]
        prompts = {
            own: self._prompt(own, first=not at or listed[at - 1].option is not own.option)
            for at, own in enumerate(listed)
        }
        with self.prevent(OptionList.OptionHighlighted):
            if list(prompts) != list(self._listed):
                self.set_options(prompts.values())
            else:
                for at, (prompt, before) in enumerate(zip(prompts.values(), self._listed.values(), strict=True)):
                    if (prompt, prompt.style) != (before, before.style):
                        self.replace_option_prompt_at_index(at, prompt)
            self._listed, self.highlighted = prompts, listed.index(row)
        self._explain()

    def _leads(self, row: Row) -> bool:
        """Whether it stands for a group in which nothing is on."""
        return bool(row.option and row.toggle is row.option.entries[0] and not self.recipe[row.option.key])

    def action_cursor_down(self) -> None:
        self.go_to(self.rows[(self.rows.index(self.row) + 1) % len(self.rows)])

    def action_cursor_up(self) -> None:
        self.go_to(self.rows[self.rows.index(self.row) - 1])

    def show(self, recipe: Recipe, facts: Facts | None) -> None:
        self.recipe, self.facts = recipe, facts
        self.go_to(self.row)

    def on_option_list_option_highlighted(self) -> None:
        """By the mouse, or by a page."""
        self.go_to(list(self._listed)[self.highlighted or 0])

    def action_step(self, direction: int) -> None:
        option, toggle = self.row.option, self.row.toggle
        if toggle:
            self._switch(direction > 0)
        elif option and (beyond := self._beyond(option, direction)):
            self._edit(self.recipe.with_({option.key: beyond[0]}))

    def action_flip(self) -> None:
        option, toggle = self.row.option, self.row.toggle
        if option and toggle:
            self._switch(not self._is_on(option, toggle))
        elif option and (onward := self._beyond(option, 1) or self._beyond(option, -1)[::-1]):
            self._edit(self.recipe.with_({option.key: onward[0]}))

    def action_only(self) -> None:
        if self.row.option and self.row.toggle and not self._why_not(self.row.toggle):
            self._edit(self.recipe.with_({self.row.option.key: [self.row.toggle.name]}))

    def _switch(self, on: bool) -> None:
        option, toggle = self.row.option, self.row.toggle
        assert option and toggle
        if not on and option.key == "models" and set(map(name_of, self.recipe["models"])) == {toggle.name}:
            self.post_message(self.Explained("A recipe needs a model. Turn another on first, or press o on it."))
        elif not (on and self._why_not(toggle)):
            self._edit(switched(self.recipe, option, toggle.name, on))

    def neighbours(self) -> dict[str, Recipe]:
        """The recipes that lie a key or two from the cursor, the nearest first, by the words for each."""
        at = self.rows.index(self.row)
        group = [row for row in self.rows if row is self.row or (row.toggle and row.option is self.row.option)]
        nearest = sorted(group, key=lambda row: abs(self.rows.index(row) - at - 0.1))
        return {words: recipe for row in nearest for words, recipe in self._changes(row).items()}

    def _changes(self, row: Row) -> dict[str, Recipe]:
        option, toggle, found = row.option, row.toggle, {}
        if option and toggle and ((on := self._is_on(option, toggle)) or not self._why_not(toggle)):
            with contextlib.suppress(InputError):  # the last model cannot go
                found[f"{'without' if on else 'with'} {toggle.name}"] = switched(
                    self.recipe, option, toggle.name, not on
                )
        elif option and not toggle:
            right, left = (
                [(arrow, value) for value in self._beyond(option, way)] for arrow, way in (("→", 1), ("←", -1))
            )
            for arrow, value in filter(None, chain.from_iterable(zip_longest(right, left))):
                found[f"{arrow} {as_text(value)}"] = self.recipe.with_({option.key: value})
        return {words: self._settled(recipe) for words, recipe in found.items()}

    def all_changes(self) -> dict[str, Recipe]:
        """Every recipe that one row leads to."""
        found: dict[str, Recipe] = {}
        for row in self.rows:
            found |= {
                f"{row.option.key}: {words.lstrip('←→ ')}": own
                for words, own in self._changes(row).items()
                if row.option
            }
        return found

    def _settled(self, recipe: Recipe) -> Recipe:
        if recipe["models"] != self.recipe["models"] or "weighted" not in recipe.entry(ENSEMBLE).traits:
            return recipe.with_({"weights": ()})  # they were meant for another vote
        return recipe

    def _edit(self, recipe: Recipe) -> None:
        if (recipe := self._settled(recipe)) != self.recipe:
            self.show(recipe, self.facts)
            self.post_message(self.Edited(self.row))

    def _beyond(self, option: Setting, direction: int) -> list[Any]:
        """The values that apply on one side of the present one, the nearest first."""
        value, choices = self.recipe[option.key], option.choices[::direction]
        if not option.entries:
            if self.facts and wrong_task(option.tasks, self.facts):
                return []
            return [stop for stop in choices if (_place(stop) - _place(value)) * direction > 0]
        return [name for name in choices[choices.index(value) + 1 :] if not self._why_not(option.entry(name))]

    def _why_not(self, entry: Entry) -> str:
        if "single" in entry.traits and len(self.recipe["models"]) > 1:
            return "it takes one model"
        return entry.why_not(self.facts) if self.facts else ""

    def barred(self, row: Row) -> str:
        """Why a row's value does not apply, or why it has no other that does."""
        option, entry = row.option, self._entry(row)
        if not option or not self.facts:
            return ""
        others = [self._why_not(other) for other in option.entries if other is not entry and not row.toggle]
        return (
            wrong_task(option.tasks, self.facts)
            or (self._why_not(entry) if entry else "")
            or (others[0] if others and all(others) else "")
        )

    def _is_on(self, option: Setting | None, toggle: Entry) -> bool:
        return option is not None and toggle.name in map(name_of, self.recipe[option.key])

    def _entry(self, row: Row) -> Entry | None:
        return row.toggle or (self.recipe.entry(row.option) if row.option and row.option.entries else None)

    def _prompt(self, row: Row, first: bool) -> Text:
        option, entry = row.option, self._entry(row)
        if option is None:
            formulas = len(self.recipe.per_column(FORMULA))
            return Text(
                "More…"
                if row is MORE
                else " " * _LABEL_WIDTH + (f"+ {counted(formulas, 'formula')}" if formulas else "+ formula…")
            )
        label = option.label if first else ""
        tuned = "*" if entry and any(self.recipe[own.key] != own.default for own in entry.parameters) else ""
        style = "dim" if self.barred(row) else ""
        if row.toggle:
            value = Text(f"[{'x' if self._is_on(option, row.toggle) else ' '}] {row.toggle.name}{tuned}", style)
        else:
            left, right = ("‹" if self._beyond(option, -1) else " "), ("›" if self._beyond(option, 1) else "")
            value = Text(f"{left} {as_text(self.recipe[option.key])}{tuned} {right}", style)
        return Text.assemble(label.ljust(_LABEL_WIDTH), value, style=style, no_wrap=True, overflow="ellipsis")

    def _explain(self) -> None:
        entry, option = self._entry(self.row), self.row.option
        reason = self.barred(self.row)
        subject = entry or option
        help = subject.help if subject else self.row.help
        self.post_message(self.Explained(f"Does not apply: {reason}." if reason else help))
