"""Settles every `auto` and preset, and removes the stages that cannot matter."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any

from engine.blueprint import Blueprint, make
from engine.catalog.ensembles import ENSEMBLE
from engine.catalog.entry import Entry, Facts, Setting
from engine.catalog.features import FEATURES
from engine.catalog.models import MODELS
from engine.catalog.preparation import ENCODE, IMPUTE, SCALE
from engine.catalog.reducers import REDUCER
from engine.catalog.scoring import AUTO_METRIC, METRIC
from engine.errors import InputError
from engine.limits import require_memory
from engine.planning.inputs import Inputs
from engine.planning.plan import MemberPlan, Plan, Stage
from engine.planning.problem import Problem
from engine.protocol import Finding
from engine.recipe import Member, Recipe


def resolve(recipe: Recipe, problem: Problem, inputs_for: Callable[[Recipe], Inputs]) -> tuple[Plan, list[Inputs]]:
    """The plan, and each member's inputs."""
    facts = problem.facts
    metric = _applicable(METRIC, recipe.entry(METRIC), facts).name
    ensemble = _applicable(ENSEMBLE, recipe.entry(ENSEMBLE), facts)
    if "single" in ensemble.traits and len(recipe["models"]) > 1:
        raise InputError(
            f"ensemble={ensemble.name} takes one model, and this recipe has {len(recipe['models'])}. Try ensemble=vote."
        )
    resolvers = [_MemberResolver(member, recipe.for_member(member), facts, inputs_for) for member in recipe["models"]]
    names = {name for resolver in resolvers for name in resolver.inputs.names}
    members = tuple(resolver.plan(names) for resolver in resolvers)
    # What was said of one member is only true of the run if it holds for all.
    findings = [finding for finding in resolvers[0].findings if all(finding in other.findings for other in resolvers)]
    plan = Plan(
        parse=_parse(problem, names, members[0]),
        members=members,
        ensemble=ensemble.build(facts, **recipe.parameters(ensemble)),
        metric=AUTO_METRIC[facts.task] if metric == "auto" else metric,
        target=problem.target.description,
        folding={"folds": recipe["folds"], "seed": recipe["seed"]},
        findings=findings,
    )
    return plan, [resolver.inputs for resolver in resolvers]


def _applicable(option: Setting, entry: Entry, facts: Facts) -> Entry:
    if reason := entry.why_not(facts):
        raise InputError(f"{option.key}={entry.name} does not apply: {reason}.")
    return entry


def _parse(problem: Problem, names: set[str], member: MemberPlan) -> Blueprint:
    table = problem.table
    if table.matrix is not None:
        return make(".parse.ParseSparse", width=table.matrix.shape[1], first_index=table.read["first_index"])
    forms = {name: column.form for name, column in table.columns.items() if name in names}
    without_target = [name for name in table.columns if name != problem.target.description["name"]]
    split = next((stage.blueprint for stage in member.row_stages if stage.name == "split"), None)
    return make(".parse.Parse", forms=forms, layouts=[list(table.columns), without_target], split=split)


class _MemberResolver:
    def __init__(self, member: Member, recipe: Recipe, facts: Facts, inputs_for: Callable[[Recipe], Inputs]) -> None:
        self.name, self.recipe, self.facts = str(member), recipe, facts
        self.inputs = inputs_for(recipe)
        self.model = _applicable(MODELS, MODELS.entry(member.model), facts)
        self.reducer = _applicable(REDUCER, recipe.entry(REDUCER), facts)
        # The model's own abilities count only where nothing stands between it and the columns.
        self.abilities = self.model.traits if self.reducer.name == "none" else frozenset()
        self.findings = list(self.inputs.findings)

    def plan(self, parsed: set[str]) -> MemberPlan:
        stages = list(self._sparse_preparation() if self.facts.sparse else self._preparation())
        if reducer := self._build(self.reducer):
            stages.append(Stage("reduce", make(".reduce.Reduce", reducer=reducer), worth_keeping=True))
        stages.append(
            Stage("model", make(".learner.Learner", model=self._build(self.model), classes=self.facts.classes))
        )
        row_stages = self.inputs.stages
        if others := sorted(parsed - set(self.inputs.names)):
            row_stages = (Stage("own_columns", make(".features.Drop", names=others)), *row_stages)
        return MemberPlan(self.name, row_stages, tuple(stages))

    def _build(self, entry: Entry) -> Any:
        return entry.build(self.facts, **self.recipe.parameters(entry))

    def _note_no_effect(self, what: str, reason: str) -> None:
        self.findings.append(Finding("no_effect", None, f"{what} changes no score here: {reason}."))

    def _sparse_preparation(self) -> Iterator[Stage]:
        if self.recipe["scale"] not in ("auto", "none") and "tree" not in self.abilities:
            # Any scaler that shifts the values would fill in the zeros.
            name = "StandardScaler" if self.recipe["scale"] == "standard" else "MaxAbsScaler"
            yield Stage(
                "scale",
                make(f"sklearn.preprocessing.{name}", **{"with_mean": False} if name == "StandardScaler" else {}),
            )

    def _preparation(self) -> Iterator[Stage]:
        yield from self._features(before_impute=True)
        yield self._impute()
        yield from self._features(before_impute=False)
        encoder = self._build(self.recipe.entry(ENCODE))
        if encoder and max(self.inputs.levels.values(), default=0) > encoder.arguments["leave_up_to"]:
            yield Stage("encode", encoder)
        if "tree" not in self.abilities and (scaler := self._build(self.recipe.entry(SCALE))):
            yield Stage("scale", make(".scale.Scale", scaler=scaler))
        elif self.recipe["scale"] != "auto" and "tree" in self.abilities:
            self._note_no_effect("Scaling", "trees see only the order of values")
        yield self._matrix(encoder)

    def _features(self, before_impute: bool) -> Iterator[Stage]:
        for entry in map(FEATURES.entry, self.recipe["features"]):
            if "placed" in entry.traits or ("before_impute" in entry.traits) != before_impute:
                continue
            if "monotone" in entry.traits and "tree" in self.abilities:
                self._note_no_effect(entry.name, "trees see only the order of values")
            else:
                yield Stage(entry.name, self._build(entry))

    def _impute(self) -> Stage:
        """It stays in the pipeline even without gaps, since new rows may have some."""
        blueprint: Blueprint = self._build(self.recipe.entry(IMPUTE))
        if blueprint.arguments["numbers"] == "keep" and "gaps" not in self.abilities:
            blueprint = replace(blueprint, arguments=blueprint.arguments | {"numbers": "median"})
        kinds = {self.inputs.kinds[name] for name in self.inputs.with_gaps}
        if not kinds and self.recipe["impute"] != "auto":
            self._note_no_effect("Imputation", "these rows have no gaps")
        idle = ({"numbers", "value"} if "number" not in kinds else set()) | (
            {"categories"} if "category" not in kinds else set()
        )
        return Stage(
            "impute", blueprint, {name: value for name, value in blueprint.arguments.items() if name not in idle}
        )

    def _matrix(self, encoder: Blueprint | None) -> Stage:
        kinds = list(self.inputs.kinds.values())
        most_levels = self.recipe["onehot.max_levels"] if encoder is None else encoder.arguments["leave_up_to"]
        arguments: dict[str, Any] = {"max_levels": max(2, most_levels)}
        per_wide_category = max(1, self.facts.classes) if encoder else most_levels
        width = kinds.count("number") + sum(
            count if count <= most_levels else per_wide_category for count in self.inputs.levels.values()
        )
        if "text" in kinds:
            dense = "dense" in self.model.traits | self.reducer.traits
            arguments |= {"words": self._build(FEATURES.entry("text")), "dense": dense}
            width += dense * kinds.count("text") * self.recipe["text.max_words"]
        require_memory(3 * 8 * self.facts.rows * width, f"A matrix of {self.facts.rows:,} rows and {width:,} columns")
        return Stage("matrix", make(".matrix.Matrix", **arguments), worth_keeping=True)
