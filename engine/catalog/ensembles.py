"""Ways to combine the members."""

from engine.blueprint import Blueprint, make
from engine.catalog.entry import Entry, Facts, one_of, traits


def _vote(facts: Facts) -> Blueprint:
    return make(".combine.Vote")


def _stack(facts: Facts) -> Blueprint:
    if facts.regression:
        meta = make("sklearn.linear_model.LinearRegression", positive=True)
    else:
        meta = make("sklearn.linear_model.LogisticRegression", max_iter=1000)
    return make(".combine.Stack", meta=make(".learner.Learner", model=meta, classes=facts.classes))


ENSEMBLE = one_of(
    "ensemble",
    "Ensemble",
    "How the members' answers are combined.",
    [
        Entry("auto", "None for one model, else a vote.", _vote),
        Entry("none", "One model by itself.", _vote, traits=traits("single")),
        Entry("vote", "Averages the members' answers.", _vote),
        Entry("stack", "A linear model learns how far to trust each member.", _stack),
    ],
)
