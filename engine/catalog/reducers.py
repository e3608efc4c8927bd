"""Ways to make the matrix narrower. The trait `dense` asks for a dense matrix."""

from engine.blueprint import Blueprint, make
from engine.catalog.entry import CLASSIFICATION, Entry, Facts, Setting, one_of, traits
from engine.catalog.values import Number


def _pca(facts: Facts, variance: float) -> Blueprint:
    return make("sklearn.decomposition.PCA", n_components=variance if variance < 1 else None)


def _dense_only(facts: Facts) -> str:
    return "it would make this sparse table dense" if facts.sparse else ""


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
            (Setting("pca.variance", 0.95, Number(0, 1, above=True), "The share of the variance to keep."),),
            objection=_dense_only,
            traits=traits("dense"),
            modules=("sklearn.decomposition",),
        ),
        Entry(
            "lda",
            "Keeps the directions that best part the classes: one fewer than there are classes.",
            lambda facts: make("sklearn.discriminant_analysis.LinearDiscriminantAnalysis"),
            tasks=CLASSIFICATION,
            objection=_dense_only,
            traits=traits("dense"),
            modules=("sklearn.discriminant_analysis",),
        ),
    ],
)
