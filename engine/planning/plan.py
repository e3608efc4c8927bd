"""A resolved recipe, and the one way in which it becomes scikit-learn objects."""

from dataclasses import dataclass, field
from typing import Any

from engine.blueprint import THREADS, Blueprint, chain, make
from engine.protocol import Finding


@dataclass(frozen=True)
class Stage:
    name: str
    blueprint: Blueprint
    effect: Any = None  # stands for the blueprint in keys, where only a part of it can matter on these rows
    worth_keeping: bool = False
    idle: bool = False  # it changes none of the rows being cross-validated, and is there for new ones

    @property
    def identity(self) -> Any:
        return self.blueprint if self.effect is None else self.effect


@dataclass(frozen=True)
class MemberPlan:
    name: str
    row_stages: tuple[Stage, ...]  # treat each row by itself, so they run once for all folds
    fold_stages: tuple[Stage, ...]  # learn from rows; the last is the model
    full_size: int | None = None  # its trees or members, if it can answer from the first so many
    seconds: dict[str, float] = field(default_factory=dict)  # the catalog's guess for a fold, by costly part
    memory: float = 0

    @property
    def uses_threads(self) -> bool:
        return any(THREADS in part.arguments.values() for part in self.fold_stages[-1].blueprint.parts())

    @property
    def pipeline(self) -> Blueprint:
        return chain(**{stage.name: stage.blueprint for stage in (*self.row_stages, *self.fold_stages)})


@dataclass(frozen=True)
class Plan:
    parse: Blueprint
    members: tuple[MemberPlan, ...]
    combiner: Blueprint
    nested: bool  # whether the combiner learns from inner folds, instead of from the other folds' kept answers
    target: dict[str, Any]
    folding: dict[str, Any]
    findings: list[Finding]

    @property
    def scorer(self) -> Blueprint:
        return self.combiner.arguments["scorer"]

    @property
    def metric(self) -> str:
        return self.scorer.arguments["metric"]

    @property
    def sizes(self) -> tuple[int | None, ...]:
        return self.combiner.arguments["sizes"]

    @property
    def pipeline(self) -> Blueprint:
        """From raw rows to the user's labels."""
        model = make(
            ".model.Classifier" if "levels" in self.target else ".model.Regressor",
            members=[(member.name, member.pipeline) for member in self.members],
            combiner=self.combiner,
            target=self.target,
            **self.folding,
        )
        return chain(parse=self.parse, model=model)
