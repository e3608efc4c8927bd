"""The recipe being edited and the runs so far, apart from how they are drawn."""

from dataclasses import dataclass, field

from engine.catalog.entry import Facts
from engine.protocol import Experiment, Report, TableSummary
from engine.recipe import Recipe
from engine.source import Source


@dataclass(frozen=True)
class NumberedRun:
    number: int
    change: str  # from the run before it
    report: Report


@dataclass
class Session:
    source: Source
    target: str
    recipe: Recipe
    runs: list[NumberedRun] = field(default_factory=list)
    last_shown: NumberedRun | None = None
    table: TableSummary | None = None  # these two are known once the engine has read the table
    facts: Facts | None = None
    _undone: list[Recipe] = field(default_factory=list)
    _earlier: list[Recipe] = field(default_factory=list)

    @property
    def experiment(self) -> Experiment:
        return Experiment(self.source, self.target, self.recipe)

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

    def run_of(self, recipe: Recipe) -> NumberedRun | None:
        return next((run for run in self.runs if run.report.recipe == recipe), None)

    def change_to(self, recipe: Recipe) -> str:
        if self.last_shown is None:
            return "first run"
        return ", ".join(recipe.changes_from(self.last_shown.report.recipe))

    def numbered(self, report: Report) -> NumberedRun:
        return NumberedRun(len(self.runs) + 1, self.change_to(report.recipe), report)

    def baseline_for(self, run: NumberedRun) -> NumberedRun | None:
        """The first run on the same rows and folds."""
        first = next((other for other in self.runs if other.report.split == run.report.split), None)
        return first if first and first.number != run.number else None
