"""Boosted trees."""

from collections.abc import Callable
from importlib.util import find_spec
from typing import Any

from engine.blueprint import THREADS, Blueprint, make
from engine.catalog.entry import Entry, Facts, Setting, preset, settled, share, traits, whole, word
from engine.catalog.models.presets import by_size, for_task
from engine.catalog.values import Number

_TRAITS = traits("tree", "gaps", "native", "booster")


def _trees_and_rate(facts: Facts) -> dict[str, Any]:
    return {
        "n_estimators": by_size(facts, 150, 150, 200, 200) if facts.regression else by_size(facts, 80, 80, 100, 150),
        "learning_rate": 0.05 if facts.regression and facts.rows < 2_000 else 0.1,
        # Classes gain from trees that differ. A number often follows one column, which every tree then needs.
        "colsample_bytree": 1.0 if facts.regression or facts.columns < 10 else 0.7,
    }


def _lightgbm(facts: Facts, early_stopping: int, extra_trees: str, **chosen: Any) -> Blueprint:
    parameters = settled(
        chosen,
        **_trees_and_rate(facts),
        num_leaves=by_size(facts, 8, 15, 31, 63),
        min_child_samples=max(2, min(20, facts.rows // 25)),
    )
    # On such a table, one thread that sums by rows beats two that sum by columns. With more, its sums would vary.
    by_rows = facts.rows < 50_000 and facts.columns <= 200
    model = for_task(
        facts,
        "lightgbm.LGBM",
        **parameters,
        subsample_freq=int(parameters["subsample"] < 1),  # LightGBM ignores `subsample` without it
        min_data_in_bin=1 if facts.rows < 100 else 3,
        min_data_per_group=max(2, min(100, facts.rows // 50)),
        extra_trees=extra_trees == "yes",
        importance_type="gain",
        deterministic=True,
        random_state=facts.seed,
        **({"force_row_wise": True, "n_jobs": 1} if by_rows else {"force_col_wise": True, "n_jobs": THREADS}),
        verbose=-1,
    )
    return make(".boosters.LightGBM", model=model, patience=early_stopping)


def _catboost(facts: Facts, early_stopping: int, **chosen: Any) -> Blueprint:
    parameters = settled(
        chosen,
        iterations=by_size(facts, 250, 250, 400, 400) if facts.regression else by_size(facts, 150, 130, 250, 300),
        learning_rate=by_size(facts, 0.06, 0.1, 0.12, 0.15)
        if facts.regression
        else by_size(facts, 0.08, 0.14, 0.14, 0.15),
        depth=by_size(facts, 5 if facts.regression else 4, 5, 6, 7),
        border_count=128 if facts.regression else by_size(facts, 64, 64, 128, 128),
        rsm=min(1.0, 500 / facts.columns),
    )
    model = for_task(
        facts,
        "catboost.CatBoost",
        **parameters,
        leaf_estimation_iterations=1,
        bootstrap_type="Bernoulli",
        subsample=0.8 if facts.rows >= 100 else 1.0,
        one_hot_max_size=25,
        random_seed=facts.seed,
        thread_count=THREADS,
        allow_writing_files=False,
        verbose=0,
    )
    return make(".boosters.CatBoost", model=model, patience=early_stopping)


def _xgboost(facts: Facts, early_stopping: int, **chosen: Any) -> Blueprint:
    parameters = settled(chosen, **_trees_and_rate(facts), max_depth=by_size(facts, 3, 5, 6, 8))
    model = for_task(
        facts, "xgboost.XGB", **parameters, enable_categorical=True, random_state=facts.seed, n_jobs=THREADS
    )
    return make(".boosters.XGBoost", model=model, patience=early_stopping)


def _seconds(trees: str, per_tree: float, per_row: float) -> Callable[[Facts, dict[str, Any]], float]:
    """A column adds about a tenth to the cost of a row."""
    return lambda facts, built: (
        built["model"].arguments[trees] * facts.outputs * (per_tree + per_row * (facts.rows + facts.cells / 10))
    )


def _common(
    model: str, trees: str = "n_estimators", penalty: str = "reg_lambda", strength: float = 1.0
) -> tuple[Setting, ...]:
    return (
        preset(f"{model}.{trees}", "The number of trees.", 1, 100_000, whole=True),
        preset(f"{model}.learning_rate", "How much each tree adds.", 0, 1, above=True),
        # Without a penalty, the leaves of a rare class grow without bound.
        Setting(f"{model}.{penalty}", strength, Number(0, 1e9), "The L2 penalty on leaves."),
        whole(
            f"{model}.early_stopping",
            0,
            0,
            10_000,
            "Stop after so many trees without gain on held-back rows; 0 is never.",
        ),
    )


def _sampling(model: str) -> tuple[Setting, ...]:
    return (
        share(f"{model}.subsample", 1.0, "The share of rows that each tree sees."),
        preset(f"{model}.colsample_bytree", "The share of columns that each tree sees.", 0, 1, above=True),
    )


LIGHTGBM = Entry(
    "lightgbm",
    "Boosted trees: fast, and strong on most tables.",
    _lightgbm,
    (
        *_common("lightgbm"),
        preset("lightgbm.num_leaves", "The most leaves in a tree.", 2, 4096, whole=True),
        preset("lightgbm.min_child_samples", "The fewest rows in a leaf.", 1, 1e6, whole=True),
        whole("lightgbm.max_bin", 255, 2, 65_535, "The cut points tried for each number."),
        word("lightgbm.extra_trees", "Whether cut points are drawn at random, which is smoother.", "no", "yes"),
        *_sampling("lightgbm"),
    ),
    traits=_TRAITS,
    modules=("lightgbm", "engine.steps.boosters"),
    seconds=_seconds("n_estimators", 1e-4, 1.3e-8),
)

CATBOOST = Entry(
    "catboost",
    "Boosted symmetric trees: slower, and hard to overfit.",
    _catboost,
    (
        *_common("catboost", "iterations", "l2_leaf_reg", 3.0),
        preset("catboost.depth", "The depth of each tree.", 1, 12, whole=True),
        preset("catboost.border_count", "The cut points tried for each number.", 1, 65_535, whole=True),
        Setting(
            "catboost.max_ctr_complexity",
            1,
            Number(1, 8, whole=True),
            "With encode=native, how many categories may be crossed; slow above 1.",
            needs_native=True,
        ),
        preset("catboost.rsm", "The share of columns tried at each split.", 0, 1, above=True),
    ),
    traits=_TRAITS,
    modules=("catboost",),
    seconds=_seconds("iterations", 5e-4, 2e-8),
    memory=lambda facts, built: (
        2 ** built["model"].arguments["depth"] * facts.columns * 200 * max(1, facts.classes) * (not facts.sparse)
    ),
)

XGBOOST = Entry(
    "xgboost",
    "Boosted trees, grown level by level.",
    _xgboost,
    (
        *_common("xgboost"),
        preset("xgboost.max_depth", "The depth of each tree.", 1, 20, whole=True),
        *_sampling("xgboost"),
    ),
    objection=lambda facts: (
        "" if find_spec("xgboost") else "it is not installed (the lab's extra named xgboost brings it)"
    ),
    seconds=_seconds("n_estimators", 2e-4, 1.6e-8),
    traits=_TRAITS,
)
