"""Ways to combine the members, and what is decided after them.

Traits: `single` takes one model, `weighted` takes `weights`, and a `committee` is built around each member's model.
"""

from collections.abc import Callable
from typing import Any

from engine.blueprint import Blueprint, make
from engine.catalog.entry import CLASSIFICATION, Entry, Facts, Setting, one_of, share, traits, whole, word
from engine.catalog.models import MODELS
from engine.catalog.size_rule import SizeRule
from engine.catalog.values import Number, Numbers

_WEIGHTED = traits("weighted")


def vote(facts: Facts, trim: float = 0.0) -> Blueprint:
    return make(".ensembles.Vote", trim=trim)


def _stack(facts: Facts, meta: str) -> Blueprint:
    entry = MODELS.entry(meta)
    # It knows nothing of groups and times, so it must not hold back rows of its own to stop early.
    defaults = {own.name: 0 if own.name == "early_stopping" else own.default for own in entry.parameters}
    model = entry.build(facts, **defaults)
    if meta == "linear" and facts.regression:  # members' answers are so alike that free weights would cancel wildly
        model = make("sklearn.linear_model.LinearRegression", positive=True)
    elif meta != "linear" and "tree" not in entry.traits:
        return make(
            ".ensembles.Stack", meta=_learner(facts, model), scaler=make("sklearn.preprocessing.StandardScaler")
        )
    return make(".ensembles.Stack", meta=_learner(facts, model))


def _learner(facts: Facts, model: Blueprint) -> Blueprint:
    return make(".learner.Learner", model=model, classes=facts.classes, seed=facts.seed)


def _committee(name: str) -> Callable[..., Blueprint]:
    def build(facts: Facts, members: int, **parameters: Any) -> Blueprint:
        return make(f".committees.{name}", size=members, **parameters, seed=facts.seed)

    return build


def _committee_parameters(name: str, members: int, sample: float) -> tuple[Setting, ...]:
    return (
        whole(f"{name}.members", members, 1, 2000, "How many copies of each model are fitted."),
        share(f"{name}.sample", sample, "The share of the rows that each copy draws."),
    )


ENSEMBLE = one_of(
    "ensemble",
    "Ensemble",
    "How the members' answers are combined.",
    [
        Entry("auto", "None for one model, else a vote.", vote, traits=_WEIGHTED),
        Entry("none", "One model by itself.", vote, traits=traits("single")),
        Entry(
            "vote",
            "Averages the members' answers, by `weights` if given.",
            vote,
            (
                Setting(
                    "vote.trim",
                    0.0,
                    Number(0, 0.45),
                    "The share of the weight left out at each end of a row's answers, against wild ones.",
                ),
            ),
            traits=_WEIGHTED,
        ),
        Entry(
            "hard_vote",
            "Each member names a class; shares of the vote stand for probabilities.",
            lambda facts: make(".ensembles.Vote", hard=True),
            tasks=CLASSIFICATION,
            traits=_WEIGHTED,
        ),
        Entry(
            "product",
            "Multiplies the members' probabilities, so it is surer than a vote where they agree.",
            lambda facts, sharpness: make(".ensembles.Product", sharpness=sharpness),
            (Setting("product.sharpness", 1.0, Number(0, 100, above=True), "Above 1, the answers are surer still."),),
            tasks=CLASSIFICATION,
            traits=_WEIGHTED,
        ),
        Entry(
            "stack",
            "A meta-model learns how far to trust each member.",
            _stack,
            (
                word(
                    "stack.meta",
                    "The meta-model. Any but linear fits the members six times as often.",
                    *dict.fromkeys(("linear", *MODELS.choices)),
                ),
            ),
        ),
        Entry(
            "greedy",
            "Picks, again and again, the member that helps the average most.",
            lambda facts, picks: make(".ensembles.Greedy", picks=picks),
            (whole("greedy.picks", 25, 1, 1000, "The most picks."),),
        ),
        Entry(
            "bagging",
            "Averages copies of each model, fitted on random samples of the rows.",
            _committee("Bagging"),
            _committee_parameters("bagging", 10, 1.0),
            traits=traits("committee", "weighted"),
        ),
        Entry(
            "adaboost",
            "Fits copies of each model in turn, on samples that favour the rows got wrong.",
            _committee("AdaBoost"),
            (
                *_committee_parameters("adaboost", 30, 0.5),
                Setting(
                    "adaboost.learning_rate",
                    0.3,
                    Number(0, 2, above=True),
                    "How sharply the samples turn to the mistakes.",
                ),
            ),
            traits=traits("committee", "weighted"),
        ),
    ],
)

WEIGHTS = Setting("weights", (), Numbers(Number(0, 1e9)), "One weight for each model in a vote, such as 2,1.")

SIZE = Setting(
    "size",
    "all",
    SizeRule(),
    "How many members or trees answer: all, a number, best, or a rule such as `best recall with precision >= 0.82`.",
)

NESTED = word(
    "nested",
    "yes learns stacks, sizes, calibration and thresholds from inner folds, at six times the cost.",
    "auto",
    "yes",
)

CALIBRATE = one_of(
    "calibrate",
    "Calibrate",
    "Makes the probabilities match how often things happen.",
    [
        Entry("none", "The model's own probabilities."),
        Entry("sigmoid", "Bends the probabilities along an S-curve, learned from other folds.", tasks=CLASSIFICATION),
        Entry("isotonic", "Bends the probabilities freely; needs many rows.", tasks=CLASSIFICATION),
    ],
)

THRESHOLD = Setting(
    "threshold",
    0.5,
    Number(0, 1, words=("tune",)),
    "The probability from which a row is called positive; tune learns it from other folds.",
    "Threshold",
    stops=(0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, "tune"),
    tasks=("binary",),
)
