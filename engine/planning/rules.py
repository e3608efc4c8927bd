"""A recipe's rules about rows, applied to a table."""

from dataclasses import dataclass

import numpy as np

from engine.blueprint import Blueprint, make
from engine.data.table import Table
from engine.data.target import Target
from engine.errors import InputError, counted
from engine.evaluation.screening import count_copies
from engine.planning.derived import Derived, about
from engine.protocol import Finding
from engine.recipe import Recipe
from engine.steps.columns import take
from engine.steps.folds import Ties


@dataclass(frozen=True)
class Rules:
    blueprint: Blueprint  # of `RowRules`
    reads: list[str]  # the table's columns that it needs, the target aside
    rows: np.ndarray  # those with a target, and a time where one is needed
    ties: Ties  # for `rows`
    passing: np.ndarray  # whether each of `rows` passes the `rows` formula
    findings: list[Finding]


def apply_rules(table: Table, target: Target, recipe: Recipe, rows: np.ndarray) -> Rules:
    name = target.description["name"]
    derived = Derived(table, name, recipe)
    texts = {key: recipe[key].strip() for key in ("rows", "train_rows", "group", "time") if recipe[key].strip()}
    read = {key: derived.read_by(key, text, may_read_target=key.endswith("rows")) for key, text in texts.items()}
    copies, findings = _copies(table, target, recipe, rows)

    def rules_for(*keys: str) -> tuple[Blueprint, list[str]]:
        made = derived.derivation((column for key in keys for column in read.get(key, ())), with_fills=False)
        if doubt := next((table.columns[source].doubt for source in made.sources if table.columns[source].doubt), ""):
            raise InputError(doubt)
        chosen = {key: texts[key] for key in keys if key in texts and key != "rows"}
        return make(
            ".row_rules.RowRules", steps=[stage.blueprint for stage in made.stages], copies=copies, **chosen
        ), made.sources

    blueprint, sources = rules_for("train_rows", "group", "time")
    filtering, filter_sources = rules_for("rows")
    columns = take({source: table.values[source] for source in {*sources, *filter_sources, *copies, name}}, rows)
    with about(" or ".join(key for key in ("group", "time") if key in texts)):
        ties = blueprint.create().ties(columns)
    with about("rows"):
        passing = filtering.create().holds(texts["rows"], columns) if "rows" in texts else np.ones(len(rows), bool)
    if not passing.all():
        findings.append(Finding("rows_filtered", None, f"rows leaves out {counted(int((~passing).sum()), 'row')}."))
    timed = ~np.isnan(ties.get("time", np.zeros(len(rows))))
    if not timed.all():
        findings.append(
            Finding("missing_time", None, f"Left out {counted(int((~timed).sum()), 'row')} without a time.")
        )
    reads = [source for source in table.columns if source != name and (source in sources or source in copies)]
    return Rules(blueprint, reads, rows[timed], take(ties, timed), passing[timed], findings)


def _copies(table: Table, target: Target, recipe: Recipe, rows: np.ndarray) -> tuple[list[str], list[Finding]]:
    """The columns in which rows must agree to be kept together, if any are to be. `drop` does not move folds."""
    names = [
        name
        for name, column in table.columns.items()
        if name != target.description["name"] and column.kind not in ("id", "constant")
    ]
    if recipe["duplicates"] == "together" and table.matrix is not None:
        raise InputError("duplicates=together needs named columns, and this table is sparse.")
    if recipe["duplicates"] != "auto" or recipe["time"] or not names:
        return names if recipe["duplicates"] == "together" else [], []
    if not (count := count_copies(take({name: table.values[name] for name in names}, rows), names, target.y[rows])):
        return [], []
    message = (
        f"{counted(count, 'row')} are copies of others, and stay on one side of every split; "
        "duplicates=apart lets them part."
    )
    return names, [Finding("duplicates", None, message)]
