import queue
import time
from functools import partial

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from scipy.stats import trim_mean
from sklearn.metrics import log_loss

from engine import protocol
from engine.catalog.entry import Facts
from engine.errors import InputError
from engine.protocol.runs import RevealHoldout
from engine.protocol.search import Search, StopSearch, locks
from engine.recipe import Recipe
from engine.search.blending import Blend, best_product, cross_fitted, greedy_vote
from engine.search.portfolio import portfolio, quick_start, variation
from engine.search.space import Space
from engine.search.traits import Traits
from engine.steps.ensembles import Vote
from engine.steps.metrics import Scorer
from engine.steps.selection import Important


def search(engine, experiment, members=6, lock=()):
    """Stopped by a count of members, not by the clock."""
    events = queue.SimpleQueue()
    engine.client.send(Search(experiment, time.time(), 3600, locks(lock)), events.put)
    while isinstance(event := events.get(timeout=120), protocol.Progress):
        if event.partial and len(event.partial.members) >= members:
            engine.client.send(StopSearch(), lambda event: None)
    return event.answer


@pytest.mark.parametrize("task", ["binary", "regression"])
def test_the_answers_are_ordinary_recipes_that_keep_the_users_choices(engine, table_for, task):
    own = {"drop": "visits", "formulas.big": "cost > 10", "folds": 3, "holdout": 0.2, "seed": 21}
    table = table_for(task).assign(cost=lambda rows: rows["cost"] + 0.5)  # a table of its own, for a count of looks
    experiment = engine.experiment(table, **own)
    found = search(engine, experiment)
    start, sign = engine.client.call(protocol.Run(experiment)), 1 if task == "binary" else -1
    assert sign * start.score < sign * found.best.report.score >= sign * found.corrected_score
    for choice in (found.best, found.simplest):
        recipe = Recipe().with_document(choice.report.recipe.to_document())
        assert recipe.only(*own) == experiment.recipe.only(*own)
        again = engine.client.call(protocol.Run(protocol.Experiment(experiment.source, "y", recipe)))
        assert again.fold_scores == choice.report.fold_scores and again.facts.rows == 240
    assert found.simplest.predict_seconds <= found.best.predict_seconds
    holdout = engine.client.call(RevealHoldout(experiment))
    assert (holdout.looks, holdout.seen) == (1, False)


def test_locked_options_stay(engine, table_for):
    experiment = engine.experiment(table_for("multiclass"), models="linear", scale="minmax", ensemble="none", folds=3)
    found = search(engine, experiment, members=3, lock="models,scale,ensemble")
    assert all(own.member.startswith("linear") and "scale" not in own.member for own in found.standings.members)
    assert len(found.best.report.recipe["models"]) == 1


def test_a_lock_that_cannot_be_kept_is_refused_at_once(engine, table_for):
    with pytest.raises(InputError, match="ensemble=bagging"):
        engine.client.call(
            Search(engine.experiment(table_for("binary"), ensemble="bagging"), time.time(), 3600, locks("ensemble"))
        )


def test_the_best_is_no_worse_than_the_users_own_and_its_card_says_what_to_expect(engine, table_for):
    table = table_for("regression").assign(y=lambda rows: rows["y"] > rows["y"].quantile(0.88))
    experiment = engine.experiment(table, models="linear", resample="class_weight", metric="recall", folds=3)
    found = search(engine, experiment)
    assert found.best.report.score >= engine.client.call(protocol.Run(experiment)).score
    best = protocol.Experiment(experiment.source, "y", found.best.report.recipe)
    engine.client.call(protocol.Export(best, str(engine.folder / "searched.joblib")))
    assert f"Expect {found.corrected_score:.5g} on new rows" in (engine.folder / "searched.card.md").read_text()


def test_on_noise_the_corrected_score_is_chance(engine, table_for):
    table = table_for("binary").assign(y=np.random.default_rng(3).random(300) < 0.5)
    found = search(engine, engine.experiment(table, metric="log_loss", folds=3), members=5)
    assert found.corrected_score > np.log(2) - 0.01


@pytest.mark.parametrize(("task", "classes"), [("binary", 2), ("multiclass", 5), ("regression", 0)])
@pytest.mark.parametrize("rows", [30, 5000, 3_000_000])
def test_every_candidate_is_a_valid_member(task, classes, rows):
    traits = Traits(
        Facts(task, rows, 200, classes), 100, 100, 3, 2, pairs=True, text=True, gaps=True, long_tail=not classes
    )
    candidates = [quick_start(traits), {"model": "xgboost"}, {"model": "knn"}, {"model": "tree"}, *portfolio(traits)]
    candidates += filter(
        None, (variation(own["model"], number, traits) for own in list(candidates) for number in range(3))
    )
    space = Space(Recipe(), frozenset(), ("split",))
    assert [space.member(own).model for own in candidates] == [own["model"] for own in candidates]


def test_weights_find_the_mix_and_cross_fitting_does_not_flatter():
    random = np.random.default_rng(0)
    y = random.normal(size=2000)
    noise = random.normal(size=(3, 2000))
    weights = greedy_vote([y + noise[0], y + noise[1], noise[2] + 5], y, Scorer("rmse"), np.arange(2000)).weights
    assert weights == pytest.approx([0.5, 0.5, 0], abs=0.07)
    labels, guesses = random.integers(0, 2, 100), list(random.dirichlet([30, 30], (200, 100)))
    honest, blend = cross_fitted(guesses, np.arange(100) % 5, partial(greedy_vote, guesses, labels, Scorer("log_loss")))
    assert (
        log_loss(labels, np.average(guesses, axis=0, weights=blend.weights))
        < np.log(2) - 0.01
        < log_loss(labels, honest)
    )


def test_a_trimmed_vote_is_a_trimmed_mean_and_ignores_a_wild_member():
    answers = np.random.default_rng(0).normal(size=(5, 20))
    np.testing.assert_allclose(Vote(trim=0.2).predict(answers), trim_mean(answers, 0.2))
    assert Vote([40, 40, 20], trim=0.2).predict(np.array([[1.0], [2.0], [1e9]])) == pytest.approx(5 / 3, abs=1e-3)


def test_a_product_of_independent_witnesses_is_bayes_rule():
    random = np.random.default_rng(0)
    y = random.integers(0, 2, 20_000)
    odds = 2 * random.normal(2 * y - 1, size=(2, len(y)))
    answers = [np.column_stack([expit(-own), expit(own)]) for own in odds]
    blend = best_product(answers, y, np.arange(len(y)))
    assert blend.settings["product.sharpness"] == pytest.approx(2, abs=0.1)
    np.testing.assert_allclose(blend.of(answers)[:, 1], expit(odds.sum(axis=0)), atol=0.04)


def test_among_many_columns_of_noise_the_members_get_the_few_that_matter(engine):
    columns = np.random.default_rng(0).normal(size=(600, 60)).round(3)
    table = pd.DataFrame(columns).add_prefix("x").assign(y=columns[:, 7] ** 2 + columns[:, 40] ** 2 > 1.4)
    assert {7, 40} <= set(kept := Important().fit(columns, table["y"].to_numpy()).kept_) and len(kept) < 6
    found = search(engine, engine.experiment(table, metric="log_loss", folds=3), members=6)
    assert "reducer=importance" in found.standings.members[0].member


def test_a_product_that_trusts_nobody_is_still_a_recipe():
    assert Recipe().with_(Blend(np.full(3, 1e-9), product=True).settings)["product.sharpness"] == 0.01
