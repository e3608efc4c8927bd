"""The rows, the target and the folds: all that runs must share to be compared."""

import functools
from dataclasses import dataclass, replace

import numpy as np

from engine.catalog.entry import Facts
from engine.data.table import Table
from engine.data.target import Target, find_target
from engine.digest import digest
from engine.errors import InputError, counted, listing
from engine.evaluation import screening
from engine.evaluation.holdout import draw_holdout
from engine.history.holdouts import Holdouts
from engine.planning.derived import about
from engine.planning.rules import Rules, apply_rules
from engine.planning.splits import Split
from engine.protocol import Finding
from engine.recipe import Recipe
from engine.steps.columns import Columns, names_of, take
from engine.steps.folds import Fold, Ties, make_folds
from engine.steps.model import trainable

_ROWS_SCREENED = 5000
_VERY_PREDICTIVE = 0.9


@dataclass(frozen=True)
class Problem:
    table: Table
    target: Target
    rules: Rules
    rows: np.ndarray  # the table's rows that are cross-validated
    holdout: np.ndarray
    holdout_key: str
    y: np.ndarray  # these two are for `rows`
    ties: Ties
    repeats: list[list[Fold]]  # positions in `rows`, before `train_rows`
    facts: Facts
    findings: list[Finding]

    @functools.cached_property
    def folds(self) -> list[Fold]:
        return [fold for repeat in self.repeats for fold in repeat]

    @functools.cached_property
    def splits(self) -> list[Split]:
        return [self.split(train, test, detailed=not at) for at, (train, test) in enumerate(self.folds)]

    @functools.cached_property
    def rows_key(self) -> str:
        return digest(self.table.content, self.target.description["name"], self.rows.tobytes(), self.y.tobytes())

    @functools.cached_property
    def key(self) -> str:
        """Equal for runs that are scored on the same rows in the same folds."""
        return digest(self.rows_key, self.target.positive, *(test.tobytes() for _, test in self.folds))

    @functools.cached_property
    def numbers(self) -> Columns:
        """Of `rows`: the bulk of a table, which all recipes share."""
        names = [name for name in names_of(self.table.values, "number") if name != self.target.description["name"]]
        return take({name: self.table.values[name] for name in names}, self.rows)

    def sampled(self, count: int) -> "Problem":
        """So many of its rows, in two of its folds."""
        kept = np.sort(np.random.default_rng(0).choice(len(self.rows), count, replace=False))
        places = np.full(len(self.rows), -1)
        places[kept] = np.arange(count)

        def within(rows: np.ndarray) -> np.ndarray:
            return (found := places[rows])[found >= 0]

        return replace(
            self,
            rows=self.rows[kept],
            y=self.y[kept],
            ties=take(self.ties, kept),
            repeats=[[(within(train), within(test)) for train, test in self.repeats[0][-2:]]],
            facts=replace(self.facts, rows=count),
        )

    def as_bits(self, rows: np.ndarray) -> int:
        """Some of the table's rows, as a number with one bit for each row of the source."""
        marks = np.zeros(self.table.sampled_from or self.table.rows, bool)
        marks[self.table.positions[rows]] = True
        return int.from_bytes(np.packbits(marks, bitorder="little").tobytes(), "little")

    def split(self, train: np.ndarray, test: np.ndarray, detailed: bool = False) -> Split:
        return Split.of(self.trainable(self.rows[train], train), test, self.y, self.ties, detailed)

    def inner_splits(self, fold: int) -> list[Split]:
        """A fold's training rows, cut as an export's `fit` would cut them."""
        rows = self.folds[fold][0]
        inner = make_folds(
            self.y[rows], bool(self.facts.classes), len(self.repeats[0]), self.facts.seed, take(self.ties, rows)
        )
        if not inner:
            raise InputError(
                "There are too few rows, groups or times for the inner folds that this recipe learns from."
            )
        return [self.split(rows[train], rows[test]) for train, test in inner]

    def trainable(self, rows: np.ndarray, labels: np.ndarray) -> np.ndarray:
        """Those of `labels` whose rows in the table `train_rows` lets through."""
        rules = self.rules.blueprint.create()
        if not rules.train_rows:
            return labels
        columns = take({name: self.table.values[name] for name in self.rules.reads}, rows)
        with about("train_rows"):
            return labels[trainable(rules, self.target.description, columns, self.target.y[rows], np.arange(len(rows)))]

    @functools.cached_property
    def restating(self) -> dict[str, str]:
        return screening.restating_columns(*self._screened, bool(self.facts.classes))

    @functools.cached_property
    def pointers(self) -> list[Finding]:
        """Columns that deserve a second look."""
        (columns, y), found = self._screened, []
        for name in names_of(columns, "number", "category"):
            explained = screening.explained_share(columns[name], y, bool(self.facts.classes))
            if screening.likely_group(name, columns[name], explained):
                message = (
                    f"Rows that share {name!r} may belong together. "
                    f"If new rows will bring new values of it, set group={name}."
                )
                found.append(Finding("likely_group", name, message))
            if explained > _VERY_PREDICTIVE:
                message = (
                    f"{name!r} alone explains {explained:.0%} of the target. "
                    f"If it is known only afterwards, set drop={name}."
                )
                found.append(Finding("very_predictive", name, message))
        return found

    @functools.cached_property
    def _screened(self) -> tuple[Columns, np.ndarray]:
        some = np.random.default_rng(0).permutation(len(self.rows))[:_ROWS_SCREENED]
        names = [
            name
            for name, column in self.table.columns.items()
            if column.kind != "constant" and name != self.target.description["name"]
        ]
        return take({name: self.table.values[name] for name in names}, self.rows[some]), self.y[some]


def posing_of(recipe: Recipe) -> Recipe:
    """The part of a recipe on which the problem depends."""
    rules = ("rows", "train_rows", "group", "time")
    formulas = ("formulas.",) if recipe.only(*rules).chosen else ()
    return recipe.only("task", "positive", "folds", "repeats", "holdout", "seed", "duplicates", *rules, *formulas)


def pose(table: Table, target_name: str, recipe: Recipe, holdouts: Holdouts) -> Problem:
    target = find_target(table, target_name, recipe)
    name = target.description["name"]
    if doubt := table.columns[name].doubt:
        raise InputError(doubt)
    rules = apply_rules(table, target, recipe, target.known)
    holdout_key, held = _holdout(table, target, rules, recipe["holdout"], holdouts)
    used = rules.passing & ~held
    if "group" in rules.ties:  # under time folds, a group may reach back from the holdout
        used &= ~np.isin(rules.ties["group"], rules.ties["group"][held])
    rows, ties = rules.rows[used], take(rules.ties, used)
    y = target.y[rows]
    repeats = _repeats(y, bool(target.labels), ties, recipe)
    width = len(table.columns) - 1 if table.matrix is None else table.matrix.shape[1]
    facts = Facts(target.task, len(rows), width, len(target.labels), table.matrix is not None, recipe["seed"])
    findings = rules.findings + _findings(table, target, y, recipe)
    if crossing := int((rules.passing & ~held & ~used).sum()):
        findings.append(
            Finding("rows_filtered", None, f"Left out {counted(crossing, 'row')} whose group goes on into the holdout.")
        )
    return Problem(
        table, target, rules, rows, rules.rows[held & rules.passing], holdout_key, y, ties, repeats, facts, findings
    )


def _holdout(table: Table, target: Target, rules: Rules, share: float, holdouts: Holdouts) -> tuple[str, np.ndarray]:
    """Its key, and whether each of the rules' rows is in it. The `rows` formula does not move it."""
    if not share or not len(rules.rows):
        return "", np.zeros(len(rules.rows), bool)

    def draw() -> bytes:
        return draw_holdout(target.y[rules.rows], bool(target.labels), share, rules.ties).astype("<i8").tobytes()

    arrays = (rules.rows.astype("<i8"), *(values.astype("<f8") for values in rules.ties.values()))
    key = digest(
        table.content, target.description["name"], share, list(rules.ties), *(values.tobytes() for values in arrays)
    )
    return key, np.isin(np.arange(len(rules.rows)), np.frombuffer(holdouts.rows(key, draw), "<i8"))


def _repeats(y: np.ndarray, classify: bool, ties: Ties, recipe: Recipe) -> list[list[Fold]]:
    folds = recipe["folds"]
    if len(y) < folds:
        raise InputError(
            f"{folds} folds need at least {folds} rows, and there are {len(y)} to cross-validate. Use fewer folds."
        )
    if y.min() == y.max():
        raise InputError("The target has only one class or value in the rows that are left to cross-validate.")
    if "time" in ties and recipe["repeats"] > 1:
        raise InputError("Folds by time are the same every time, so repeats must be 1. Use more folds instead.")
    repeats = [make_folds(y, classify, folds, recipe["seed"] + repeat, ties) for repeat in range(recipe["repeats"])]
    if min(map(len, repeats)) < folds:
        what = (
            "different times, in separate groups,"
            if len(ties) > 1
            else "different times"
            if "time" in ties
            else "groups"
        )
        raise InputError(f"There are too few {what} for {folds} folds. Use fewer folds.")
    return repeats


def _findings(table: Table, target: Target, y: np.ndarray, recipe: Recipe) -> list[Finding]:
    name, findings = target.description["name"], []
    if lacking := table.rows - len(target.known):
        findings.append(
            Finding("missing_target", name, f"Left out {counted(lacking, 'row')} without a usable {name!r}.")
        )
    if target.labels:
        counts = zip(target.labels, np.bincount(y, minlength=len(target.labels)), strict=True)
        if rare := [f"{label!r} ({counted(count, 'row')})" for label, count in counts if count < recipe["folds"]]:
            findings.append(Finding("rare_class", name, f"Classes with fewer rows than folds: {listing(rare)}."))
    dates = (column for column in names_of(table.values, "date") if screening.in_time_order(table.values[column]))
    if not recipe["time"] and (column := next(dates, None)):
        message = f"The rows are in the order of {column!r}. If the model is for later rows, set time={column}."
        findings.append(Finding("time_order", column, message))
    return findings
