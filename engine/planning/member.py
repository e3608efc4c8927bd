"""One member's stages, with every `auto` settled and without those that cannot matter."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from engine.blueprint import Blueprint, chain, make
from engine.catalog.ensembles import ENSEMBLE
from engine.catalog.entry import Entry, Facts, Setting
from engine.catalog.features import FEATURES
from engine.catalog.models import MODELS
from engine.catalog.preparation import ENCODE, IMPUTE, SCALE, TARGET_TRANSFORM
from engine.catalog.reducers import REDUCER
from engine.catalog.rows import RESAMPLE
from engine.errors import InputError
from engine.limits import require_memory
from engine.planning.imputation import imputation_stages
from engine.planning.inputs import Inputs
from engine.planning.plan import MemberPlan, Stage
from engine.planning.problem import Problem
from engine.protocol import Finding
from engine.recipe import Member, Recipe

_MOST_DENSE_INDICATORS = 500
_SECONDS_TO_BEGIN, _SECONDS_PER_CELL = 0.008, 1e-8


def applicable(option: Setting, entry: Entry, facts: Facts) -> Entry:
    if reason := entry.why_not(facts):
        raise InputError(f"{option.key}={entry.name} does not apply: {reason}.")
    return entry


class MemberResolver:
    def __init__(self, member: Member, recipe: Recipe, problem: Problem, inputs: Inputs) -> None:
        self.name, self.recipe, self.inputs = str(member), recipe, inputs
        self.facts = problem.facts
        self.seconds: dict[str, float] = {}  # these two by part
        self.memory: dict[str, float] = {}
        self.findings = [found for found in inputs.findings if not (found.code == "likely_group" and recipe["group"])]
        self.model = applicable(MODELS, MODELS.entry(member.model), self.facts)
        self.reducer, self.resample, self.ensemble = map(self._chosen, (REDUCER, RESAMPLE, ENSEMBLE))
        self.log_target = self._chosen(TARGET_TRANSFORM).name == "log1p"
        if self.log_target and problem.target.y[problem.rules.rows].min() <= -1:
            raise InputError("target_transform=log1p does not apply: some values of the target are -1 or less.")
        self.abilities = self._abilities()
        self.native = "native" in recipe.entry(ENCODE).traits & self.abilities and bool(inputs.levels)
        self.encoder: Blueprint | None = None if self.native else self._build(recipe.entry(ENCODE))
        self.facts = replace(self.facts, columns=self._width(), text="text" in inputs.kinds.values())

    def plan(self, parsed: set[str]) -> MemberPlan:
        """`parsed` are the columns that the whole recipe reads."""
        model = self._model(self.facts)
        stages = [
            *self.inputs.fold_stages,
            *(self._sparse_preparation() if self.facts.sparse else self._preparation(model)),
        ]
        if "judged" not in self.reducer.traits and (reducer := self._build(self.reducer)):
            stages.append(Stage("reduce", make(".reduce.Reduce", reducer=reducer), worth_keeping=True))
        full_size = _trees_of(model) if "booster" in self.model.traits else None
        if "committee" in self.ensemble.traits:
            committee = self._build(self.ensemble)
            full_size, rows = committee.arguments["size"], max(2, int(self.facts.rows * committee.arguments["sample"]))
            model = committee.with_(member=self._learner(self._model(replace(self.facts, rows=rows), copies=full_size)))
        learner = self._learner(model).with_(resample=self._resampling(), log_target=self.log_target)
        row_stages = self.inputs.row_stages
        if others := sorted(parsed - set(self.inputs.names)):
            row_stages = (Stage("own_columns", make(".features.Drop", names=others)), *row_stages)
        self.seconds["preparation"] = _SECONDS_TO_BEGIN + _SECONDS_PER_CELL * self.facts.cells
        fold_stages, memory = (*stages, Stage("model", learner)), sum(self.memory.values())
        return MemberPlan(self.name, row_stages, fold_stages, full_size, dict(sorted(self.seconds.items())), memory)

    def _chosen(self, option: Setting) -> Entry:
        return applicable(option, self.recipe.entry(option), self.facts)

    def _abilities(self) -> frozenset[str]:
        """Those of the model's that count, given what stands between it and the columns."""
        if "distances" in self.resample.traits:
            return frozenset()
        if self.reducer.name == "none" or "judged" in self.reducer.traits:
            return self.model.traits
        return self.model.traits & {"tree"} if "selects" in self.reducer.traits else frozenset()

    def _build(self, entry: Entry, facts: Facts | None = None, copies: int = 1) -> Any:
        facts = facts or self.facts
        built = entry.build(facts, **self.recipe.parameters(entry))
        if isinstance(built, Blueprint):
            self._require_memory(copies * entry.memory(facts, built.arguments), entry.name)
            if seconds := copies * entry.seconds(facts, built.arguments):
                self.seconds[entry.name] = seconds
        return built

    def _require_memory(self, needed: float, what: str) -> None:
        self.memory[what] = needed
        if needed > 1e8:  # asking the system is not free
            require_memory(2 * needed, f"On {self.facts.rows:,} rows and {self.facts.columns:,} columns, {what}")

    def _model(self, facts: Facts, copies: int = 1) -> Blueprint:
        if self.reducer.name != "none" and "judged" not in self.reducer.traits:
            asked = self._build(self.reducer).arguments
            kept = asked.get("components") or asked.get("count") or facts.columns * asked.get("share", 1)
            facts = replace(facts, columns=max(1, min(facts.columns, int(kept))))
            facts = facts if "selects" in self.reducer.traits else replace(facts, sparse=False, text=False)
        return self._build(self.model, facts, copies)

    def _learner(self, model: Blueprint) -> Blueprint:
        return make(".learner.Learner", model=model, classes=self.facts.classes, seed=self.facts.seed)

    def _resampling(self) -> dict[str, Any] | None:
        if (how := self._build(self.resample)) and not self.facts.sparse:
            self._require_memory(
                16 * self.facts.rows * self.facts.classes * how["ratio"] * self.facts.columns, self.resample.name
            )
        return how

    def _note_no_effect(self, what: str, reason: str) -> None:
        self.findings.append(Finding("no_effect", None, f"{what} changes no score here: {reason}."))

    def _sparse_preparation(self) -> Iterator[Stage]:
        if self.recipe.only("impute", "encode", "features").chosen:
            self._note_no_effect("Imputation, encoding or a feature", "a sparse table goes to the model as it is")
        if self.recipe["scale"] not in ("auto", "none") and "tree" not in self.abilities:
            # A scaler that shifts the values would fill in the zeros.
            standard = make("sklearn.preprocessing.StandardScaler", with_mean=False)
            yield Stage(
                "scale", standard if self.recipe["scale"] == "standard" else make("sklearn.preprocessing.MaxAbsScaler")
            )

    def _preparation(self, model: Blueprint) -> Iterator[Stage]:
        yield from self._features(before_impute=True)
        if self.inputs.with_gaps:
            self._build(self.recipe.entry(IMPUTE))  # for its cost
        yield from imputation_stages(self.recipe, self.facts, self.inputs, "gaps" in self.abilities, self.findings)
        yield from self._features(before_impute=False)
        to_matrix = list(self._to_matrix(holds_back=model.arguments.get("patience", 0) > 0))
        if "judged" in self.reducer.traits:
            reducer = self._build(self.reducer)
            whole, rows = self.seconds.get(self.model.name, 0), min(self.facts.rows, reducer.arguments["rows"])
            judge = self._model(replace(self.facts, rows=rows))
            self.seconds[self.reducer.name] = len(self.inputs.kinds) * self.seconds.get(self.model.name, 0)
            self.seconds[self.model.name] = whole
            stages = {stage.name: stage.blueprint for stage in to_matrix}
            pipeline = chain(**stages, model=self._learner(judge).with_(log_target=self.log_target))
            yield Stage("reduce", reducer.with_(judge=pipeline))
        yield from to_matrix

    def _features(self, before_impute: bool) -> Iterator[Stage]:
        # Products and ratios are not in the order of their factors.
        ordered_only = (
            "tree" in self.abilities
            and "random_cuts" not in self.model.traits
            and not {"interactions", "ratios"} & set(self.recipe["features"])
        )
        for entry in map(FEATURES.entry, self.recipe["features"]):
            if "placed" in entry.traits or ("before_impute" in entry.traits) != before_impute:
                continue
            if "monotone" in entry.traits and ordered_only and self.reducer.name == "none":
                self._note_no_effect(entry.name, "trees see only the order of values")
            else:
                yield Stage(entry.name, self._build(entry))

    def _to_matrix(self, holds_back: bool) -> Iterator[Stage]:
        # Bins and flags bring categories of their own, though of few levels.
        added = any("levels" in FEATURES.entry(name).traits for name in self.recipe["features"])
        if self.encoder and (added or max(self.inputs.levels.values(), default=1) > self._most_levels):
            yield Stage("encode", self.encoder.with_(holds_back=holds_back))
        if "native" in self.recipe.entry(ENCODE).traits and not self.native:
            self._note_no_effect(
                "encode=native", "it needs categories, and a booster with no reducer or SMOTE before it"
            )
        for parameter in () if self.native else self.model.parameters:
            if parameter.needs_native and self.recipe[parameter.key] != parameter.default:
                self._note_no_effect(parameter.key, "it needs encode=native")
        needless = "tree" in self.abilities and (self.recipe["scale"] == "auto" or "selects" not in self.reducer.traits)
        if not needless and (scaler := self._build(self.recipe.entry(SCALE))):
            yield Stage("scale", make(".scale.Scale", scaler=scaler))
        elif needless and self.recipe["scale"] != "auto":
            self._note_no_effect("Scaling", "trees see only the order of values")
        arguments: dict[str, Any] = {"native": True} if self.native else {"max_levels": max(2, self._most_levels)}
        if self.facts.text:
            arguments |= {"words": self._build(FEATURES.entry("text")), "dense": self._dense}
        words = 0 if self._dense else self._words
        if self.facts.columns - self._words - len(self.inputs.kinds) > _MOST_DENSE_INDICATORS and not self._dense:
            arguments["sparse"], words = True, self.facts.columns - len(self.inputs.kinds)
        self._require_memory(16 * self.facts.rows * (self.facts.columns - words), "the matrix")
        yield Stage("matrix", make(".matrix.Matrix", **arguments), worth_keeping=True)

    @property
    def _most_levels(self) -> int:
        """That a category may have and still be one-hot."""
        return self.encoder.arguments["leave_up_to"] if self.encoder else self.recipe["onehot.max_levels"]

    @property
    def _dense(self) -> bool:
        return self.native or "dense" in self.model.traits | self.reducer.traits

    @property
    def _words(self) -> int:
        return list(self.inputs.kinds.values()).count("text") * self.recipe["text.max_words"]

    def _width(self) -> int:
        """About how many columns the matrix will have."""
        if self.facts.sparse:
            return self.facts.columns
        wide = self._most_levels if not self.encoder else self.facts.outputs
        levels = (
            1 if self.native or count == 2 else count if count <= self._most_levels else wide
            for count in self.inputs.levels.values()
        )
        return max(1, list(self.inputs.kinds.values()).count("number") + sum(levels) + self._words)


def _trees_of(booster: Blueprint) -> int:
    arguments = booster.arguments["model"].arguments
    return arguments.get("n_estimators") or arguments["iterations"]
