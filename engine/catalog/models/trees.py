"""Forests, and one tree."""

from collections.abc import Callable
from typing import Any

from engine.blueprint import THREADS, Blueprint
from engine.catalog.entry import Entry, Facts, Setting, preset, settled, traits
from engine.catalog.models.presets import by_size, for_task


def _forest_of(stem: str) -> Callable[..., Blueprint]:
    def build(facts: Facts, **chosen: Any) -> Blueprint:
        parameters = settled(
            chosen,
            n_estimators=by_size(facts, 100, 50, 50, 50),
            min_samples_leaf=by_size(facts, 1, 3, 3, 5),
            max_samples=by_size(facts, 1.0, 0.5, 0.5, min(0.5, 100_000 / facts.rows)),
            max_features=0.4 if facts.regression and facts.columns < 500 else "sqrt",
        )
        return for_task(facts, stem, **parameters, bootstrap=True, random_state=facts.seed, n_jobs=THREADS)

    return build


def _forest_parameters(model: str) -> tuple[Setting, ...]:
    return (
        preset(f"{model}.n_estimators", "The number of trees.", 1, 100_000, whole=True),
        preset(f"{model}.min_samples_leaf", "The fewest rows in a leaf.", 1, 1e6, whole=True),
        preset(f"{model}.max_samples", "The share of rows drawn for each tree.", 0, 1, above=True),
        preset(f"{model}.max_features", "The share of columns tried at each split.", 0, 1, above=True),
    )


def _bytes_of_nodes(facts: Facts, built: dict[str, Any]) -> float:
    nodes = facts.rows * built.get("max_samples", 1) / built["min_samples_leaf"]
    return built.get("n_estimators", 1) * nodes * (64 + 8 * max(1, facts.classes))


def _seconds(facts: Facts, built: dict[str, Any]) -> float:
    share, columns = built.get("max_features", 1), facts.cells / facts.rows
    tried = columns**0.5 if share == "sqrt" else share * columns
    return built.get("n_estimators", 1) * (8e-4 + 1.5e-7 * facts.rows * built.get("max_samples", 1) * (2 + tried))


def _tree(facts: Facts, **chosen: Any) -> Blueprint:
    parameters = settled(
        chosen, max_depth=by_size(facts, 5, 8, 12, 16), min_samples_leaf=max(1, min(20, facts.rows // 100))
    )
    return for_task(facts, "sklearn.tree.DecisionTree", **parameters, random_state=facts.seed)


FOREST, EXTRA_TREES = (
    Entry(
        name,
        help,
        _forest_of(f"sklearn.ensemble.{stem}"),
        _forest_parameters(name),
        traits=traits("tree", *more),
        modules=("sklearn.ensemble",),
        memory=_bytes_of_nodes,
        seconds=_seconds,
    )
    for name, stem, help, *more in (
        ("forest", "RandomForest", "A random forest: the average of many deep trees."),
        ("extra_trees", "ExtraTrees", "A forest with random cut points: smoother, and quicker to fit.", "random_cuts"),
    )
)

TREE = Entry(
    "tree",
    "One decision tree: weak alone, and the usual member for bagging and AdaBoost.",
    _tree,
    (
        preset("tree.max_depth", "The most splits from root to leaf.", 1, 100, whole=True),
        preset("tree.min_samples_leaf", "The fewest rows in a leaf.", 1, 1e6, whole=True),
    ),
    traits=traits("tree"),
    memory=_bytes_of_nodes,
    seconds=_seconds,
)
