"""Feature engineering.

Traits: `before_impute` steps need to see the gaps, `levels` ones may add categories of many levels,
and `monotone` ones keep each column's order, so cannot matter to
a tree. The `placed` ones have places of their own in a pipeline; see `engine.planning`.
"""

from engine.blueprint import Blueprint, make
from engine.catalog.entry import Entry, Facts, Setting, any_of, traits, whole
from engine.catalog.preparation import FEW_LEVELS
from engine.catalog.values import Number, Text

_PLACED = traits("placed")


def _words(facts: Facts, max_words: int) -> Blueprint:
    least_rows = max(2, min(20, facts.rows // 1000))
    return make(
        "sklearn.feature_extraction.text.TfidfVectorizer", min_df=least_rows, max_features=max_words, sublinear_tf=True
    )


FEATURES = any_of(
    "features",
    "Features",
    "New columns made from the table's own.",
    [
        Entry("split", "Cuts compound text such as B/0/P into its parts.", traits=_PLACED),
        Entry(
            "dates",
            "Turns dates into calendar parts, and the days between them.",
            lambda facts: make(".features.DateParts"),
            traits=_PLACED,
        ),
        Entry(
            "text",
            "Weighs the common words of free text (TF-IDF).",
            _words,
            (Setting("text.max_words", 1000, Number(1, 1_000_000, whole=True), "The most words kept for a column."),),
            traits=_PLACED,
        ),
        Entry(
            "missing_flags",
            "Adds a flag for where each column had a gap.",
            lambda facts: make(".features.MissingFlags"),
            traits=traits("before_impute"),
        ),
        Entry(
            "codes",
            "Also treats whole numbers that repeat as categories.",
            lambda facts: make(".features.Codes"),
            traits=traits("before_impute", "levels"),
            memory=lambda facts, built: 400 * facts.rows * facts.columns,
        ),
        Entry(
            "counts",
            "Adds how common each level is, for categories of many levels.",
            lambda facts: make(".features.Counts", leave_up_to=FEW_LEVELS),
        ),
        Entry(
            "clip",
            "Keeps numbers within the range that is usual in training.",
            lambda facts, share: make(".features.Clip", share=share),
            (Setting("clip.share", 0.005, Number(0, 0.4), "The share of rows that is clipped at each end."),),
        ),
        Entry(
            "unskew",
            "Takes the logarithm of numbers with a long tail.",
            lambda facts, threshold: make(".features.Unskew", threshold=threshold),
            (Setting("unskew.threshold", 1.0, Number(0), "The skewness above which a column is changed."),),
            traits=traits("monotone"),
        ),
        Entry(
            "bins",
            "Adds each number's quantile bin as a category.",
            lambda facts, count: make(".features.Bins", count=count),
            (whole("bins.count", 5, 2, 24, "How many bins."),),
            memory=lambda facts, built: 24 * facts.rows * facts.columns * built["count"],
        ),
        Entry(
            "ratios",
            "Adds the ratios, or sums and differences, of the most correlated numbers.",
            lambda facts, pairs: make(".pairs.Ratios", pairs=pairs),
            (whole("ratios.pairs", 12, 1, 1000, "The most pairs."),),
            objection=lambda facts: "it takes at most 2,000 columns" if facts.columns > 2000 else "",
            memory=lambda facts, built: 32 * facts.rows * built["pairs"],
        ),
        Entry(
            "interactions",
            "Adds the products of the most telling numbers, in pairs.",
            lambda facts, columns: make(".pairs.Interactions", columns=columns, regression=facts.regression),
            (whole("interactions.columns", 8, 2, 100, "How many numbers take part."),),
            memory=lambda facts, built: 16 * facts.rows * min(built["columns"], facts.columns) ** 2,
        ),
    ],
    default=("split", "dates", "text"),
)

FORMULA = Setting("formulas.*", "", Text(), "A new column, as an expression over others.")
