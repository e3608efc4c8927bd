from dataclasses import replace

import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

from benchmarks.correction import AUC, best_on_noise
from engine.evaluation.correction import corrected_score
from engine.protocol import Run
from engine.protocol.comparing import CorrectScore
from engine.steps.metrics import Scorer


def corrected(y, chances, groups=None):
    scores = [roc_auc_score(y, own) for own in chances]
    return max(scores), corrected_score(y, [(np.c_[1 - own, own], None) for own in chances], scores, AUC, groups)


def test_the_best_of_fifty_recipes_on_noise_is_corrected_to_a_half():
    reported, honest = np.mean([best_on_noise(seed) for seed in range(6)], axis=0)
    assert reported > 0.55
    assert honest == pytest.approx(0.5, abs=0.02)


def test_a_lone_run_and_a_clear_winner_keep_their_scores():
    random = np.random.default_rng(0)
    y, noise = random.integers(2, size=300), random.random((4, 300))
    for chances in ([noise[0]], [*noise, (y + 2 * noise[0]) / 3]):
        reported, honest = corrected(y, chances)
        assert honest == reported
    assert corrected_score(y, [(noise[0], None)], [None], AUC) is None


def test_a_loss_is_corrected_upwards_and_the_same_every_time():
    random = np.random.default_rng(0)
    y, answers = random.normal(size=20_000), random.normal(size=(10, 20_000))
    scores = np.sqrt(((answers - y) ** 2).mean(axis=1))
    first, again = (corrected_score(y, [(own, None) for own in answers], scores, Scorer("rmse")) for _ in range(2))
    assert first == again > scores.min()
    assert first == pytest.approx(scores.mean(), abs=2 * scores.std())


def test_copies_of_a_row_are_no_new_evidence_when_they_are_grouped():
    random, groups = np.random.default_rng(0), np.repeat(np.arange(60), 30)
    y, chances = random.integers(2, size=60)[groups], random.random((30, 60))[:, groups]
    assert corrected(y, chances, groups)[1] < corrected(y, chances)[1] - 0.04


@pytest.mark.parametrize("task", ["binary", "multiclass", "regression"])
def test_it_covers_the_historys_runs_on_the_same_folds(engine, table_for, task):
    first = engine.experiment(table_for(task), models="linear", seed=71)
    changes = ({}, {"impute": "mean"}, {"models": "tree"}, {"seed": 72})
    runs = [engine.client.call(Run(replace(first, recipe=first.recipe.with_(change)))) for change in changes]
    found, sign = engine.client.call(CorrectScore(first)), -1 if task == "regression" else 1
    best = max(runs[:3], key=lambda run: sign * run.score)
    assert (found.corrected_over, found.best_run, found.best_score) == (3, best.record.number, best.score)
    assert sign * found.corrected_score <= sign * best.score
    assert found.corrected_score == pytest.approx(best.score, rel=0.05)
