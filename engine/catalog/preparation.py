"""Imputation, encoding and scaling. A `learned` imputation runs ahead of the plain one."""

import math
from collections.abc import Callable

from engine.blueprint import Blueprint, make
from engine.catalog.entry import Entry, Facts, Setting, one_of, traits, whole, word
from engine.catalog.values import Number, Text


def _fill(numbers: str, categories: str = "keep") -> Callable[..., Blueprint]:
    return lambda facts, **parameters: make(".impute.Impute", numbers=numbers, categories=categories, **parameters)


def _learned(method: str) -> Callable[..., Blueprint]:
    return lambda facts, **parameters: make(
        ".learned_impute.LearnedImpute", method=method, seed=facts.seed, **parameters
    )


def _narrow_enough(facts: Facts) -> str:
    return "it takes at most 1,000 columns" if facts.columns > 1000 else ""


IMPUTE = one_of(
    "impute",
    "Impute",
    "How gaps are filled.",
    [
        Entry(
            "auto",
            "Boosters see the gaps; other models get the median. A missing category is its own level.",
            _fill("keep"),
        ),
        Entry("median", "Numbers get their median. A missing category is its own level.", _fill("median")),
        Entry("mean", "Numbers get their mean. A missing category is its own level.", _fill("mean")),
        Entry(
            "most_frequent",
            "Numbers and categories get their commonest value.",
            _fill("most_frequent", "most_frequent"),
        ),
        Entry(
            "least_frequent",
            "Numbers and categories get their rarest value.",
            _fill("least_frequent", "least_frequent"),
        ),
        Entry(
            "constant",
            "Numbers get one fixed value. A missing category is its own level.",
            _fill("constant"),
            (Setting("constant.value", 0.0, Number(-math.inf), "The value."),),
        ),
        Entry(
            "knn",
            "Gaps get the values of the most similar rows.",
            _learned("knn"),
            (whole("knn_impute.neighbors", 5, 1, 100, "How many rows are asked."),),
            objection=_narrow_enough,
            traits=traits("learned"),
            seconds=lambda facts, built: 0.02 + 5e-7 * facts.cells,
        ),
        Entry(
            "iterative",
            "Gaps are predicted from the other columns, a few times over.",
            _learned("iterative"),
            objection=_narrow_enough,
            traits=traits("learned"),
            seconds=lambda facts, built: 0.02 + 1e-7 * facts.cells,
        ),
    ],
)


# For single columns, with * in the name's place.
COLUMN_IMPUTE = word("columns.*.impute", "This column's own imputation; auto follows the recipe.", *IMPUTE.choices)
COLUMN_VALUE = Setting("columns.*.value", "", Text(), "The value for this column's gaps, with impute=constant.")
COLUMN_FILL = Setting("columns.*.fill", "", Text(), "A formula whose value fills this column's gaps.")


def _to_numbers(method: str, leave_up_to: int = 0) -> Callable[[Facts], Blueprint]:
    return lambda facts: make(
        ".encode.Encode", method=method, leave_up_to=leave_up_to, classes=facts.classes, seed=facts.seed
    )


FEW_LEVELS = 25

ENCODE = one_of(
    "encode",
    "Encode",
    "How categories become numbers.",
    [
        Entry(
            "auto", f"One-hot up to {FEW_LEVELS} levels, target encoding above that.", _to_numbers("target", FEW_LEVELS)
        ),
        Entry(
            "onehot",
            "One indicator for each level.",
            lambda facts, max_levels: None,
            (
                Setting(
                    "onehot.max_levels", 100, Number(2, 100_000, whole=True), "Only this many levels, the commonest."
                ),
            ),
        ),
        Entry("ordinal", "Each level's place in alphabetical order.", _to_numbers("ordinal")),
        Entry("target", "Each level's mean target, learned from other rows.", _to_numbers("target")),
        Entry("frequency", "Each level's share of the rows.", _to_numbers("frequency")),
        Entry(
            "native",
            "The boosters take categories as they are; other models get auto.",
            _to_numbers("target", FEW_LEVELS),
            traits=traits("native"),
        ),
    ],
)


def _scaler(name: str) -> Callable[[Facts], Blueprint]:
    return lambda facts: make(f"sklearn.preprocessing.{name}")


def _quantiles(facts: Facts) -> Blueprint:
    return make("sklearn.preprocessing.QuantileTransformer", output_distribution="normal", random_state=facts.seed)


SCALE = one_of(
    "scale",
    "Scale",
    "How numbers are brought to one range.",
    [
        Entry("auto", "Standard, for the models and reducers that need it.", _scaler("StandardScaler")),
        Entry("none", "Numbers keep their own units."),
        Entry("standard", "Mean 0 and deviation 1.", _scaler("StandardScaler")),
        Entry("minmax", "From 0 to 1.", _scaler("MinMaxScaler")),
        Entry("robust", "By median and quartiles, which outliers do not move.", _scaler("RobustScaler")),
        Entry("quantile", "Ranks, spread as a normal distribution.", _quantiles),
    ],
)

TARGET_TRANSFORM = one_of(
    "target_transform",
    "Target",
    "The scale on which the model learns the target. Scores and predictions keep its own units.",
    [
        Entry("none", "The model learns the target as it is."),
        Entry(
            "log1p",
            "The model learns log(1 + target); answers keep its units, to 1.25 times its largest.",
            tasks=("regression",),
        ),
    ],
)
