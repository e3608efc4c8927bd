"""Nothing crosses a split: not a group, a later time, or the holdout."""

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone

from engine.protocol.runs import RevealHoldout
from engine.steps import folds, model
from tests.engine.contract import assert_export_is_what_was_scored, planned, posed, saved

RULES = [{"group": "person"}, {"time": "week"}, {"group": "person", "time": "week"}]
INNER = {
    "target encoding": {"encode": "target"},
    "early stopping": {"models": "lightgbm", "lightgbm.early_stopping": 2, "lightgbm.n_estimators": 5},
    "backward": {"reducer": "backward", "encode": "target", "backward.count": 2},
    "nested stack": {"ensemble": "stack", "stack.meta": "tree"},
    "network on a stack": {"ensemble": "stack", "stack.meta": "mlp"},
}


@pytest.fixture(scope="module")
def visits(engine):
    random = np.random.default_rng(0)
    person = random.integers(0, 120, 500)
    table = pd.DataFrame(
        {
            "person": [f"p{at}" for at in person],
            "week": person + random.integers(0, 4, 500),
            "x": random.normal(size=500).round(3),
            "y": random.integers(0, 2, 120)[person],
        }
    )
    return table, saved(engine, table)


def assert_apart(ties, train, test):
    if "group" in ties:
        assert not set(ties["group"][train]) & set(ties["group"][test])
    if "time" in ties:
        assert ties["time"][train].max() < ties["time"][test].min()


@pytest.mark.parametrize("rule", RULES, ids="+".join)
def test_outer_folds_nested_folds_and_the_holdout(engine, visits, rule):
    table, path = visits
    problem = posed(engine, path, holdout=0.15, **rule)
    ties = {key: table[column].to_numpy() for key, column in rule.items()}
    assert len(problem.holdout) == pytest.approx(75, abs=8)
    assert_apart(ties, problem.rows, problem.holdout)
    for at, outer in enumerate(problem.splits):
        for split in (outer, *problem.inner_splits(at)):
            assert_apart(ties, problem.rows[split.train], problem.rows[split.test])
            assert split is outer or {*split.train, *split.test} <= set(outer.train)


@pytest.mark.parametrize("stage", INNER)
@pytest.mark.parametrize("rule", RULES, ids="+".join)
def test_every_inner_split_follows_the_rule(engine, visits, monkeypatch, rule, stage):
    """The export's are watched, and the lab's give the same scores."""
    table, path = visits
    settings = {"models": "linear", "folds": 2} | rule | INNER[stage]
    _, exported = assert_export_is_what_was_scored(engine, path, table, table["y"], **settings)
    made, make_folds = [], folds.make_folds

    def watched(y, classify, count, seed, ties=None):
        assert set(ties or ()) == set(rule)
        made.extend((ties, *fold) for fold in make_folds(y, classify, count, seed, ties))
        return make_folds(y, classify, count, seed, ties)

    for module in (folds, model):
        monkeypatch.setattr(module, "make_folds", watched)
    watched_fit = planned(engine, path, nested="yes", **settings).pipeline.create().fit(table, table["y"])
    assert watched_fit.predict_proba(table) == pytest.approx(
        clone(exported).fit(table, table["y"]).predict_proba(table)
    )
    assert made
    for split in made:
        assert_apart(*split)


def test_a_target_that_belongs_to_the_group_is_learned_only_without_the_rule(engine, visits):
    _, path = visits
    plain, grouped = (engine.run(path, drop="week", **rule) for rule in ({}, {"group": "person"}))
    assert plain.score > 0.9
    assert grouped.score == pytest.approx(0.5, abs=0.1)
    assert [found.column for found in plain.warnings if found.code == "likely_group"] == ["person"]
    assert "likely_group" not in [found.code for found in grouped.warnings]


def test_seed_folds_drop_and_rows_do_not_move_the_holdout(engine, visits):
    _, path = visits
    held = set(posed(engine, path, holdout=0.15).holdout)
    assert set(posed(engine, path, holdout=0.15, seed=3, folds=2, drop="x").holdout) == held
    assert set(posed(engine, path, holdout=0.15, rows="x > 0").holdout) < held
    assert set(posed(engine, path, holdout=0.3).holdout) > held


@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"models": "linear,knn", "ensemble": "stack", "impute": "knn", "encode": "target", "reducer": "pca"},
        {"models": "linear", "formulas.f": "group_mean(cost, colour)", "features": "bins,unskew", "threshold": "tune"},
    ],
)
def test_scrambling_the_holdout_changes_no_figure(engine, table_for, settings):
    table, settings = table_for("binary"), settings | {"holdout": 0.2, "folds": 3}
    held, scrambled = posed(engine, table, **settings).holdout, table.copy()
    scrambled.loc[held, ["size", "cost", "visits", "colour", "shape"]] = [np.nan, 1e6, 99, "mauve", "round"]
    before, after = (engine.run(own, **settings) for own in (table, scrambled))
    assert (after.record.fold_metrics, after.confusion) == (before.record.fold_metrics, before.confusion)
    assert after.warnings == before.warnings
    assert engine.client.call(RevealHoldout(engine.experiment(scrambled, **settings))).score == 0.5
