"""Ways to make the matrix narrower.

Traits: `dense` asks for a dense matrix, `selects` keeps some columns as they are, and `judged` works on the user's
columns, with the member's own model as its judge.
"""

from collections.abc import Callable
from typing import Any

from engine.blueprint import Blueprint, make
from engine.catalog.entry import (
    CLASSIFICATION,
    TASKS,
    Entry,
    Facts,
    Setting,
    one_of,
    preset,
    share,
    traits,
    whole,
    word,
)
from engine.catalog.values import Number

_MOST_ELIMINATED = 2000


def _pca(facts: Facts, variance: float) -> Blueprint:
    return make("sklearn.decomposition.PCA", n_components=variance if variance < 1 else None)


def _kpca(facts: Facts, components: Any, gamma: Any) -> Blueprint:
    components = min(facts.columns, 30) if components == "auto" else components
    return make(".reduce.KernelPca", components=components, gamma=None if gamma == "auto" else gamma, seed=facts.seed)


def _svd(facts: Facts, components: Any) -> Blueprint:
    return make(
        ".reduce.Svd",
        components=min(max(2, facts.columns // 2), 100) if components == "auto" else components,
        seed=facts.seed,
    )


def _selector(test: str, help: str, tasks: tuple[str, ...] = TASKS) -> Entry:
    def build(facts: Facts, count: Any, share: float) -> Blueprint:
        amount = {"share": share} if count == "auto" else {"count": count}
        return make(".selection.Select", test=test, **amount, regression=facts.regression, seed=facts.seed)

    parameters = (
        preset(f"{test}.count", "How many columns to keep; auto goes by the share.", 1, 1e8, whole=True),
        share(f"{test}.share", 0.5, "The share of the columns to keep."),
    )
    return Entry(
        test,
        help,
        build,
        parameters,
        tasks,
        traits=traits("selects"),
        memory=lambda facts, built: 48 * facts.columns * max(5, facts.classes),
        seconds=lambda facts, built: 1e-6 * min(facts.rows, 5000) * min(facts.columns, 2000) * (test == "mutual_info"),
    )


def _backward(facts: Facts, count: Any, threshold: float, method: str, rows: int) -> Blueprint:
    amount = {"threshold": threshold} if count == "auto" else {"count": count}
    return make(
        ".backward.Backward", **amount, classes=facts.classes, refit=method == "refit", rows=rows, seed=facts.seed
    )


def _dense_only(facts: Facts) -> str:
    return "it would make this sparse table dense; try svd or chi2" if facts.sparse else ""


def _few_enough(facts: Facts) -> str:
    too_many = facts.sparse or facts.columns > _MOST_ELIMINATED
    return f"it takes at most {_MOST_ELIMINATED:,} named columns; try chi2 or anova" if too_many else ""


def _bytes_of_factors(rows: Callable[[Facts], int]) -> Callable[[Facts, dict[str, Any]], float]:
    return lambda facts, built: 32 * rows(facts) * built.get("components", min(facts.rows, facts.columns))


REDUCER = one_of(
    "reducer",
    "Reducer",
    "How the columns are made fewer.",
    [
        Entry("none", "The model gets every column."),
        Entry(
            "pca",
            "Keeps the directions in which the rows vary most.",
            _pca,
            (share("pca.variance", 0.95, "The share of the variance to keep."),),
            objection=_dense_only,
            traits=traits("dense"),
            modules=("sklearn.decomposition", "engine.steps.reduce"),
            memory=_bytes_of_factors(lambda facts: facts.columns),
        ),
        Entry(
            "lda",
            "Keeps the directions that best part the classes: one fewer than there are classes.",
            lambda facts: make("sklearn.discriminant_analysis.LinearDiscriminantAnalysis"),
            tasks=CLASSIFICATION,
            objection=_dense_only,
            traits=traits("dense"),
            modules=("sklearn.discriminant_analysis",),
            memory=_bytes_of_factors(lambda facts: facts.columns),
        ),
        Entry(
            "kpca",
            "PCA under an RBF kernel: exact up to 2,000 rows, Nyström above.",
            _kpca,
            (
                preset("kpca.components", "How many to keep.", 1, 2000, whole=True),
                preset(
                    "kpca.gamma", "Higher makes the kernel more local; auto is 1 over the columns.", 0, 1e6, above=True
                ),
            ),
            memory=_bytes_of_factors(lambda facts: facts.rows),
            seconds=lambda facts, built: 0.2 + 5e-6 * facts.rows,
        ),
        Entry(
            "svd",
            "PCA without centring, so that a sparse table stays sparse on the way in.",
            _svd,
            (preset("svd.components", "How many to keep.", 1, 5000, whole=True),),
            memory=_bytes_of_factors(lambda facts: facts.rows + facts.columns),
            seconds=lambda facts, built: 2e-9 * facts.cells * built["components"],
        ),
        _selector(
            "chi2", "Keeps the columns whose counts depend most on the class; signed ones are rescaled.", CLASSIFICATION
        ),
        _selector("anova", "Keeps the columns whose means depend most on the target."),
        _selector("mutual_info", "Keeps the columns that share most information with the target."),
        Entry(
            "importance",
            "Keeps the columns that a forest uses more than shuffled copies: for wide tables of mostly noise.",
            lambda facts, trees: make(
                ".selection.Important", trees=trees, regression=facts.regression, seed=facts.seed
            ),
            (whole("importance.trees", 40, 1, 10_000, "The forest's trees; more make the choice steadier."),),
            traits=traits("selects"),
            modules=("engine.steps.selection",),
            seconds=lambda facts, built: 1.2e-8 * built["trees"] * min(facts.rows, 5000) * min(facts.columns + 20, 700),
        ),
        Entry(
            "backward",
            "Removes the column that the model misses least, again and again; it fits once for each.",
            _backward,
            (
                preset(
                    "backward.count",
                    "How many columns to keep; auto goes by the threshold.",
                    1,
                    _MOST_ELIMINATED,
                    whole=True,
                ),
                Setting(
                    "backward.threshold",
                    0.01,
                    Number(0, 10),
                    "The rise in loss, as a share of the best, that is accepted.",
                ),
                word(
                    "backward.method",
                    "Find the least missed by shuffling each column, or by refitting without it.",
                    "shuffle",
                    "refit",
                ),
                whole("backward.rows", 8000, 50, 10**8, "The most training rows on which columns are judged."),
            ),
            objection=_few_enough,
            traits=traits("judged"),
        ),
    ],
)
