"""The recipe being edited and the runs so far, apart from how they are drawn."""

from dataclasses import dataclass, field, replace
from typing import Any

from engine.catalog.entry import Facts
from engine.protocol import Experiment, Exported, Report, TableSummary
from engine.protocol.history import Editing, RunRecord, SaveEditing
from engine.recipe import Recipe
from engine.source import Source
from engine.verdicts import BASELINE, Verdict, judge

_REPORTS_KEPT = 50


@dataclass
class Session:
    source: Source
    target: str
    recipe: Recipe
    restores: bool = False  # whether the recipe is still to be taken from the history
    resumes: list[Any] = field(default_factory=list)  # the screen, with its arguments, on which the lab was cut off
    runs: list[RunRecord] = field(default_factory=list)  # the earliest first
    outdated: list[RunRecord] = field(default_factory=list)  # from before the file changed
    pinned: Recipe | None = None
    shown: Report | None = None  # the last finished run on the Lab screen
    table: TableSummary | None = None  # these two are known once the engine has read the table
    facts: Facts | None = None
    locked: frozenset[str] = frozenset()  # against a search
    exported: Exported | None = None
    titles: dict[Recipe, str] = field(default_factory=dict)  # for runs that the last change would describe badly
    _reports: dict[Recipe, Report] = field(default_factory=dict)
    _undone: list[Recipe] = field(default_factory=list)
    _earlier: list[Recipe] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.opened_with = self.recipe

    @property
    def experiment(self) -> Experiment:
        return self.experiment_of(self.recipe)

    def experiment_of(self, recipe: Recipe) -> Experiment:
        return Experiment(self.source, self.target, recipe)

    @property
    def saving(self) -> SaveEditing:
        """The request that lets the next start go on from here."""
        return SaveEditing(self.source, self.target, Editing(self.recipe, self.pinned))

    def edit(self, recipe: Recipe, continuing: bool = False) -> None:
        """`continuing` joins this to the last edit, so that a held key is undone in one step."""
        if not continuing:
            self._earlier.append(self.recipe)
        self.recipe = recipe
        self._undone.clear()

    def undo(self) -> bool:
        return self._move(self._earlier, self._undone)

    def redo(self) -> bool:
        return self._move(self._undone, self._earlier)

    def _move(self, source: list[Recipe], destination: list[Recipe]) -> bool:
        while source and source[-1] == self.recipe:
            source.pop()
        if not source:
            return False
        destination.append(self.recipe)
        self.recipe = source.pop()
        return True

    def note(self, run: RunRecord) -> None:
        """Adds a run, or replaces the one of its number."""
        self.runs = sorted(
            [run, *(other for other in self.runs if other.number != run.number)], key=lambda own: own.number
        )

    def keep(self, report: Report) -> None:
        self.note(report.record)
        self._reports[report.recipe] = report
        if len(self._reports) > _REPORTS_KEPT:
            del self._reports[next(iter(self._reports))]

    def run_of(self, recipe: Recipe | None) -> RunRecord | None:
        return next((run for run in self.runs if run.recipe == recipe), None)

    def report_of(self, recipe: Recipe) -> Report | None:
        return self.numbered(self._reports[recipe]) if recipe in self._reports else None

    def numbered(self, report: Report) -> Report:
        """With the number and name that it has, or is about to get."""
        known = self.run_of(report.recipe)
        number = known.number if known else 1 + max((run.number for run in self.runs), default=0)
        marks = {"change": known.change, "name": known.name} if known else {"change": self.change_to(report.recipe)}
        return replace(report, record=replace(report.record, number=number, **marks))  # type: ignore[arg-type]

    def change_to(self, recipe: Recipe) -> str:
        if recipe in self.titles:
            return self.titles[recipe]
        before = self.shown.recipe if self.shown else self.runs[-1].recipe if self.runs else None
        return ", ".join(recipe.changes_from(before)) or "the same recipe" if before else "first run"

    @property
    def baseline(self) -> RunRecord | None:
        """The first run, until another is pinned."""
        return self.run_of(self.pinned) or next(iter(self.runs), None)

    def verdict(self, run: RunRecord, metric: str = "") -> Verdict | None:
        if self.baseline is None or not run.complete:
            return None
        return BASELINE if run.recipe == self.baseline.recipe else judge(run, self.baseline, metric)
