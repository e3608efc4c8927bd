"""Runs all of an option's values, or a grid of two options, and draws them with intervals as they arrive."""

from rich.text import Text
from textual import work
from textual.app import ComposeResult
from textual.binding import Binding
from textual.widgets import Input, OptionList, Static

from engine import catalog
from engine.catalog.entry import Facts, Setting
from engine.catalog.values import as_text
from engine.errors import InputError, LabError
from engine.printable import figure
from engine.protocol import Progress
from engine.protocol.history import RunRecord
from engine.protocol.sweeps import Comparison, Sweep, variants_of
from engine.recipe import Recipe, assignments
from engine.verdicts import Verdict
from screens import sitting
from screens.bridge import Bridge
from screens.closer_look import CloserLook
from screens.dialogs import Dialog
from screens.session import Session
from screens.text import plain
from screens.widgets.choices import Choices
from screens.widgets.fields import Field
from screens.widgets.grid import TextGrid
from screens.widgets.recipe_rows import name_of
from screens.widgets.score import verdict_text
from screens.wording import interval


def all_values(option: Setting, recipe: Recipe, facts: Facts | None) -> str:
    """As `--vary` takes them, the present value first."""
    usable = [entry.name for entry in option.entries if not (facts and entry.why_not(facts))] or list(option.stops)
    present = recipe[option.key]
    if isinstance(present, tuple):
        names = list(map(name_of, present))
        flipped = ([other for other in option.choices if (other in names) != (other == name)] for name in usable)
        usable, present = (
            usable if option.key == "models" else ["+".join(own) or "none" for own in flipped],
            "+".join(names) or "none",
        )
    return f"{option.key}=" + ",".join(dict.fromkeys(map(as_text, (present, *usable))))


class SweepScreen(CloserLook):
    TOPIC = "Sweep"
    BINDINGS = [
        Binding("enter", "choose", "use this", key_display="enter", priority=True),
        Binding("g", "grid", "grid", tooltip="cross this with a second option"),
        Binding("v", "values", "values", tooltip="other values, or a range"),
    ]

    def __init__(self, bridge: Bridge, session: Session, varied: list[str]) -> None:
        super().__init__(bridge, session)
        self.varied = varied
        self.comparison: Comparison | None = None
        self.grid = TextGrid(classes="pane")

    def body(self) -> ComposeResult:
        yield self.grid
        yield Static(id="chosen", classes="remark")

    def on_mount(self) -> None:
        self.sweep(self.varied) if self.varied else self.action_values()

    def on_resize(self) -> None:
        self._draw()

    def _vary(self, varied: list[str] | None) -> None:
        if varied:
            self.sweep(varied)
        elif not self.varied:
            self.dismiss()

    @work(exclusive=True)
    async def sweep(self, varied: list[str]) -> None:
        try:
            variants = variants_of(self.session.recipe, assignments(varied))
            self.varied = varied
            sitting.remember(self.session, "sweep:SweepScreen", varied)
            self._show(Comparison(variants, (None,) * len(variants)))
            self._show(await self.bridge.call(Sweep(self.session.experiment, variants), self._show_partial))
        except LabError as error:
            self.say(str(error), failed=True)

    def _show_partial(self, progress: Progress) -> None:
        if progress.partial:
            self._show(progress.partial)

    def _show(self, comparison: Comparison) -> None:
        self.comparison = comparison
        for outcome in comparison.outcomes:
            if isinstance(outcome, RunRecord):
                self.session.note(outcome)
        count = len(comparison.outcomes)
        self.say(
            f"{count - comparison.outcomes.count(None)}/{count} runs, each against the first. "
            "Intervals are 95% for all together."
        )
        self._draw()

    @property
    def _columns(self) -> list[str]:
        """The second option's values, in a grid."""
        variants = self.comparison.variants if self.comparison else ()
        return list(dict.fromkeys(variant.values[1][1] for variant in variants if len(variant.values) > 1))

    @property
    def _at(self) -> int:
        return self.grid.cursor_row * (len(self._columns) or 1) + (
            max(0, self.grid.cursor_column - 1) if self._columns else 0
        )

    def _draw(self) -> None:
        if not (comparison := self.comparison):
            return
        metric = comparison.baseline.metric if comparison.baseline else "score"
        scores = [
            figure(run.mean(metric)) if isinstance(run, RunRecord) else "failed" if run else "…"
            for run in comparison.outcomes
        ]
        verdicts = list(map(comparison.verdict, range(len(scores))))
        (key, _), *second = comparison.variants[0].values
        labels = [plain(variant.values[0][1], most=max(12, self.size.width // 4)) for variant in comparison.variants]
        self.grid.cursor_type = "cell" if second else "row"
        self.grid.border_title = plain(f"{metric}: {key}" + "".join(f" ↓ by {other} →" for other, _ in second))
        if columns := self._columns:
            cells = [verdict_text(verdict)[:2] + Text(score) for verdict, score in zip(verdicts, scores, strict=True)]
            self.grid.show(
                [key, *columns],
                [[labels[at], *cells[at : at + len(columns)]] for at in range(0, len(cells), len(columns))],
            )
        else:
            width = max(11, self.size.width - max(label.cell_len for label in labels) - max(len(metric), 7) - 37)
            ends = [0.0, *(end for verdict in verdicts if verdict and verdict.interval for end in verdict.interval)]
            rows: list[list[Text | str]] = [
                [
                    label,
                    score,
                    figure(verdict.difference, signed=True) if verdict and verdict.verdict != "baseline" else "",
                    _bar(verdict, min(ends), max(ends), width),
                    verdict_text(verdict),
                ]
                for label, score, verdict in zip(labels, scores, verdicts, strict=True)
            ]
            self.grid.show([key[:12], metric, "change", "interval", "verdict"], rows)
        self._explain()

    def on_data_table_row_highlighted(self) -> None:
        self._explain()

    def on_data_table_cell_highlighted(self) -> None:
        self._explain()

    def _explain(self) -> None:
        if self.comparison and self._at < len(self.comparison.variants):
            outcome, verdict = self.comparison.outcomes[self._at], self.comparison.verdict(self._at)
            words = (
                "running"
                if verdict is None
                else "the others are measured against this one"
                if verdict.verdict == "baseline"
                else f"{verdict.verdict} {figure(verdict.difference, signed=True)} {interval(verdict.interval)}"
                if verdict.paired
                else "on other rows or folds than the first, so not paired with it"
            )
            self.query_one("#chosen", Static).update(
                plain(f"{self.comparison.variants[self._at].label}: {outcome if isinstance(outcome, str) else words}")
            )

    def action_choose(self) -> None:
        if self.comparison:
            self.session.edit(self.comparison.variants[self._at].recipe)
            self.dismiss()

    def action_grid(self) -> None:
        first = next(iter(assignments(self.varied)), None)
        options = [option for option in catalog.OPTIONS if option.label and option.key != first]

        def cross(at: int | None) -> None:
            if at is not None:
                self.sweep([*self.varied[:1], all_values(options[at], self.session.recipe, self.session.facts)])

        self.app.push_screen(_SecondOption([option.label for option in options]), cross)

    def action_values(self) -> None:
        self.app.push_screen(_Values(self.varied, self.session.recipe), self._vary)


def _bar(verdict: Verdict | None, low: float, high: float, width: int) -> Text:
    """The interval on a scale that all rows share, with a line at no change."""

    def place(value: float) -> int:
        return round((value - low) / (high - low) * (width - 1)) if high > low else width // 2

    cells = [" "] * width
    if verdict and verdict.interval and verdict.difference is not None:
        left, right = map(place, verdict.interval)
        cells[left : right + 1] = "─" * (right + 1 - left)
    cells[place(0)] = "┼" if cells[place(0)] != " " else "│"
    if verdict and verdict.difference is not None:
        cells[place(verdict.difference)] = "●"
    return Text("".join(cells), verdict_text(verdict).style)


class _SecondOption(Dialog[int]):
    def __init__(self, labels: list[str]) -> None:
        super().__init__()
        self.labels = labels

    def compose(self) -> ComposeResult:
        with self.window("Cross it with", "enter choose · esc back"):
            yield Choices(*self.labels)

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        self.dismiss(event.option_index)


class _Values(Dialog[list[str]]):
    def __init__(self, varied: list[str], recipe: Recipe) -> None:
        super().__init__()
        self.varied, self.recipe = varied, recipe

    def compose(self) -> ComposeResult:
        with self.window("What to vary", "enter run · tab next · esc back"):
            yield Field("".join(self.varied[:1]), "lightgbm.num_leaves=4..128")
            yield Field("".join(self.varied[1:]), "a second key, for a grid")
            yield Static("KEY=A,B,A+B. Any key of the recipe will do; LOW..HIGH is a range.", classes="message")

    def on_input_submitted(self) -> None:
        varied = [field.value.strip() for field in self.query(Input) if field.value.strip()]
        try:
            variants_of(self.recipe, assignments(varied))
            self.dismiss(varied)
        except InputError as error:
            self.say(str(error), failed=True)
