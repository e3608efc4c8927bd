from dataclasses import replace

import numpy as np
import pytest
from scipy import stats

from benchmarks.verdicts import verdicts
from engine.errors import InputError
from engine.protocol.history import RunRecord
from engine.protocol.sweeps import Sweep, variants_of
from engine.recipe import Recipe
from engine.verdicts import judge, t_quantile
from tests.engine.contract import saved

BEFORE, AFTER = [0.80, 0.78, 0.82, 0.79, 0.81], [0.82, 0.81, 0.83, 0.81, 0.83]


def record(scores, metric="accuracy", split="same"):
    return RunRecord(Recipe(), "binary", metric, {metric: scores}, 1000, split, 200, 800)


def test_t_quantiles_equal_scipy():
    for freedom in (1, 2, 3, 4, 9, 24, 99, 1999):
        for coverage in (0.5, 0.95, 1 - 0.05 / 399):
            assert t_quantile(coverage, freedom) == pytest.approx(stats.t.ppf((1 + coverage) / 2, freedom))


@pytest.mark.parametrize(("comparisons", "verdict"), [(1, "better"), (10, "unclear")])
def test_the_interval_is_nadeau_and_bengio_s(comparisons, verdict):
    differences = np.subtract(AFTER, BEFORE)
    error = np.sqrt((1 / 5 + 1 / 4) * differences.var(ddof=1))
    found = judge(record(AFTER), record(BEFORE), comparisons=comparisons)
    assert found.interval == pytest.approx(stats.t.interval(1 - 0.05 / comparisons, 4, differences.mean(), error))
    assert found.verdict == verdict


def test_a_higher_loss_is_worse():
    found = judge(record(AFTER, "log_loss"), record(BEFORE, "log_loss"))
    assert (found.verdict, found.difference) == ("worse", pytest.approx(0.02))


def test_what_cannot_be_judged_is_unclear():
    baseline = record(BEFORE)
    one_row_more, other_folds = record([score + 0.005 for score in BEFORE]), record([0.99] * 5, split="other")
    for run in (baseline, one_row_more, other_folds, record([*AFTER[:4], None])):
        assert judge(run, baseline).verdict == "unclear"
    assert not judge(other_folds, baseline).paired
    dearer = replace(record(AFTER, "cost"), recipe=Recipe().with_({"cost.fn": 5}))
    assert judge(dearer, record(BEFORE, "cost")).verdict == "unclear"


def test_equally_good_recipes_are_rarely_told_apart_and_a_large_gain_is_found():
    assert verdicts("tree", 200, 100)["unclear"] >= 93
    assert verdicts("tree", 600, 10, boost=2)["better"] >= 9


@pytest.mark.parametrize("scoring", [{"holdout": 0.15}, {"metric": "accuracy"}], ids=["by default", "as in the study"])
def test_scaling_helps_an_svm_on_titanic(engine, real_data, scoring):
    path, svm = real_data / "cases/titanic/train.csv", {"models": "svm", "impute": "median"} | scoring
    raw, scaled = (engine.run(path, "Survived", **svm, scale=scale).record for scale in ("none", "standard"))
    assert judge(scaled, raw).verdict == "better"


def test_imputation_without_gaps_is_unclear_and_fits_nothing(engine, table_for):
    """Fitting times are kept with the answers, so an equal time means no new fit."""
    path = saved(engine, table_for("binary").dropna())
    baseline = engine.run(path, models="linear").record
    for impute in ("mean", "least_frequent", "constant", "knn", "iterative"):
        run = engine.run(path, models="linear", impute=impute).record
        assert (judge(run, baseline).verdict, run.fit_seconds) == ("unclear", baseline.fit_seconds)


def test_only_runs_on_the_same_rows_and_folds_are_paired(engine, table_for):
    path = saved(engine, table_for("binary"))
    baseline = engine.run(path, models="dummy").record
    changes = {"drop": "cost", "train_rows": "cost < 20", "rows": "cost < 20", "seed": 1, "holdout": 0.1, "folds": 3}
    paired = [
        key for key in changes if judge(engine.run(path, models="dummy", **{key: changes[key]}).record, baseline).paired
    ]
    assert paired == ["drop", "train_rows"]


def test_typed_values_become_variants():
    def values(key, typed):
        return [variant.recipe[key] for variant in variants_of(Recipe(), {key: typed})]

    assert values("linear.C", "0.001..100") == [0.001, 0.01, 0.1, 1, 10, 100]
    assert values("folds", "2..4") == [2, 3, 4]
    assert values("features", "none,bins+text") == [(), ("text", "bins")]
    assert values("formulas.f", "a+b,a-b") == ["a+b", "a-b"]
    assert len(variants_of(Recipe(), {"reducer": "none,pca,lda", "models": "tree,tree+knn"})) == 6
    with pytest.raises(InputError, match="from 2 to"):
        values("impute", "mean")


def test_a_sweep_outlives_a_refused_value_and_allows_for_the_rest(engine, table_for):
    experiment = engine.experiment(table_for("regression"))
    comparison = engine.client.call(
        Sweep(experiment, variants_of(experiment.recipe, {"models": "naive_bayes,dummy,linear,tree"}))
    )
    refused, dummy, linear, _ = comparison.outcomes
    assert "needs classes" in refused
    assert [row["verdict"] for row in comparison.to_document()["runs"]] == ["unclear", "baseline", "better", "better"]
    assert comparison.verdict(2) == judge(linear, dummy, comparisons=2)
