"""A resolved recipe, and the one way in which it becomes scikit-learn objects."""

from dataclasses import dataclass
from typing import Any

from engine.blueprint import Blueprint, chain, make
from engine.protocol import Finding


@dataclass(frozen=True)
class Stage:
    name: str
    blueprint: Blueprint
    # Stands for the blueprint in keys, where only a part of it can matter on these rows.
    effect: Any = None
    worth_keeping: bool = False

    @property
    def identity(self) -> Any:
        return self.blueprint if self.effect is None else self.effect


@dataclass(frozen=True)
class MemberPlan:
    name: str
    row_stages: tuple[Stage, ...]  # treat each row by itself, so they run once for all folds
    fold_stages: tuple[Stage, ...]  # learn from rows; the last is the model

    @property
    def pipeline(self) -> Blueprint:
        return chain(**{stage.name: stage.blueprint for stage in (*self.row_stages, *self.fold_stages)})


@dataclass(frozen=True)
class Plan:
    parse: Blueprint
    members: tuple[MemberPlan, ...]
    ensemble: Blueprint
    metric: str
    target: dict[str, Any]
    folding: dict[str, Any]
    findings: list[Finding]

    @property
    def pipeline(self) -> Blueprint:
        """From raw rows to the user's labels."""
        model = make(
            ".model.Classifier" if "levels" in self.target else ".model.Regressor",
            members=[(member.name, member.pipeline) for member in self.members],
            ensemble=self.ensemble,
            target=self.target,
            folding=self.folding,
        )
        return chain(parse=self.parse, model=model)
