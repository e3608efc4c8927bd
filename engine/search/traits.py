"""What a portfolio may know about a table."""

from dataclasses import dataclass

import numpy as np

from engine.catalog.entry import Facts
from engine.catalog.preparation import FEW_LEVELS
from engine.planning.inputs import Inputs
from engine.planning.problem import Problem
from engine.steps.features import could_be_code
from engine.steps.pairs import Ratios


@dataclass(frozen=True)
class Traits:
    facts: Facts
    numbers: int
    categories: int
    wide_categories: int  # of too many levels for one-hot
    codes: int  # numbers that may be categories
    pairs: bool  # whether any numbers are correlated enough for `ratios`
    text: bool
    gaps: bool
    long_tail: bool  # a positive target that is skewed
    # These two are learned from the first members:
    clear: bool = False  # whether the columns explain nearly all of the target
    selected: bool = False  # whether every member is to get only the important columns

    @classmethod
    def of(cls, problem: Problem, inputs: Inputs) -> "Traits":
        kinds, y = list(inputs.kinds.values()), problem.y
        numbers = [name for name, kind in inputs.kinds.items() if kind == "number" and name in inputs.values]
        return cls(
            facts=problem.facts,
            numbers=kinds.count("number"),
            categories=kinds.count("category"),
            wide_categories=sum(levels > FEW_LEVELS for levels in inputs.levels.values()),
            codes=sum(could_be_code(inputs.values[name][:20_000]) for name in numbers) if len(numbers) <= 100 else 0,
            pairs=1 < len(numbers) <= 2000
            and bool(Ratios().fit({name: inputs.values[name] for name in numbers}).pairs_),
            text="text" in kinds,
            gaps=bool(inputs.with_gaps),
            long_tail=bool(problem.facts.regression and y.min() >= 0 and np.mean((y - y.mean()) ** 3) > y.std() ** 3),
        )

    @property
    def cells(self) -> int:
        """What the cost of a boosted tree follows."""
        return self.facts.cells * self.facts.outputs
