"""Every entry and parameter of the catalog, found from the catalog itself."""

import functools

import numpy as np
import pandas as pd
import pytest

from engine import catalog
from engine.catalog.entry import Facts
from engine.catalog.values import Numbers, OneOf
from engine.errors import InputError
from tests.engine.contract import assert_export_is_what_was_scored, saved

ENTRIES = [(option, entry) for option in catalog.OPTIONS for entry in option.entries]
ROWS = 160


@pytest.fixture(scope="module")
def file_for(engine, table_for):
    """A column of every kind, so that every entry has something to work on."""

    @functools.cache
    def file_for(task):
        table, random = table_for(task)[:ROWS], np.random.default_rng(1)
        table = table.assign(
            town=[f"town{at}" for at in random.integers(0, 30, ROWS)],
            seat=[
                f"{random.choice(['A', 'B'])}/{random.integers(90)}/{random.choice(['P', 'S'])}" for _ in table.index
            ],
            day=pd.Timestamp("2024-01-01") + pd.to_timedelta(random.integers(0, 400, ROWS), "D"),
            note=[" ".join(random.choice("good bad late quick order parcel".split(), 7)) for _ in table.index],
            **{name: (table["cost"] * random.uniform(0.7, 1.3, ROWS)).round(2) for name in ("fee", "tax")},
        )
        return saved(engine, table)

    return file_for


def settings_for(option, entry, task):
    if reason := entry.why_not(Facts(task, ROWS, 10, 2)):
        pytest.skip(reason)
    settings = {"folds": 2, "models": "linear", option.key: entry.name}
    if option.key != "features":
        settings |= {"drop": "seat,day,note,fee,tax"}
    if option.key == "ensemble" and not entry.traits & {"single", "committee"}:
        settings |= {"models": "linear,tree,knn"}
    return settings


@pytest.mark.parametrize(
    ("option", "entry", "task"),
    [
        pytest.param(option, entry, task, id=f"{option.key}={entry.name}-{task}")
        for option, entry in ENTRIES
        for task in entry.tasks
    ],
)
def test_an_entry_runs_exports_and_clones(engine, file_for, option, entry, task):
    table = pd.read_csv(file_for(task))
    report, _ = assert_export_is_what_was_scored(
        engine, file_for(task), table.drop(columns="y"), table["y"], **settings_for(option, entry, task)
    )
    assert np.isfinite(report.score)


def test_an_entry_refuses_the_tasks_that_it_does_not_claim(engine, file_for):
    for option, entry in ENTRIES:
        for task in sorted({"binary", "multiclass", "regression"} - set(entry.tasks)):
            with pytest.raises(InputError, match=f"{option.key}={entry.name} does not apply: it needs"):
                engine.run(file_for(task), **{option.key: entry.name})


def other_values(parameter):
    values = parameter.values
    if isinstance(values, OneOf):
        return values.names[1:]
    if isinstance(values, Numbers):
        return [(3, 3)]
    tried = (2, 3, 60) if values.whole else (0.3, 0.9, 8)
    return [value for value in tried if values.low <= value <= values.high and value != parameter.default]


@pytest.mark.parametrize(
    ("option", "entry"),
    [pytest.param(option, entry, id=f"{option.key}={entry.name}") for option, entry in ENTRIES if entry.parameters],
)
def test_every_parameter_has_an_effect(engine, file_for, option, entry):
    task = "multiclass" if "multiclass" in entry.tasks else entry.tasks[0]
    settings = settings_for(option, entry, task) | {"drop": "" if option.key == "features" else "seat,note,fee,tax"}
    settings |= {"encode": "native"} if option.key == "models" and "native" in entry.traits else {}

    def outcome(**changes):
        report = engine.run(file_for(task), **settings, **changes)
        return report.metrics, report.reduction and report.reduction.elimination

    usual = outcome()
    idle = [
        parameter.key
        for parameter in entry.parameters
        if all(outcome(**{parameter.key: value}) == usual for value in other_values(parameter))
    ]
    assert not idle
