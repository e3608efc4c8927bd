"""Settles every `auto` and preset. Keys, folds and exports see only the plan that comes out."""

from collections.abc import Callable
from typing import Any

import numpy as np

from engine.blueprint import Blueprint, make
from engine.catalog.ensembles import CALIBRATE, ENSEMBLE, THRESHOLD, vote
from engine.catalog.entry import Facts, wrong_task
from engine.catalog.models import MODELS
from engine.catalog.scoring import AUTO_METRIC, METRIC
from engine.catalog.size_rule import size_rule
from engine.errors import InputError, counted
from engine.limits import require_memory
from engine.planning.inputs import Inputs
from engine.planning.member import MemberResolver, applicable
from engine.planning.plan import MemberPlan, Plan
from engine.planning.problem import Problem
from engine.recipe import Recipe
from engine.steps.metrics import FROM_PROBABILITIES

_EVERY_SIZE_UP_TO = 64


def resolve(
    recipe: Recipe, problem: Problem, inputs_for: Callable[[Recipe], Inputs], by_size: bool = False
) -> tuple[Plan, list[Inputs]]:
    """The plan, and each member's inputs. `by_size` asks for the answers at many sizes, even if all are used."""
    facts = problem.facts
    recipes = {member: recipe.for_member(member) for member in recipe["models"]}
    resolvers = [MemberResolver(member, own, problem, inputs_for(own)) for member, own in recipes.items()]
    names = {name for resolver in resolvers for name in resolver.inputs.names}
    members = tuple(resolver.plan(names | set(problem.rules.reads)) for resolver in resolvers)
    scorer = make(
        ".metrics.Scorer",
        metric=_metric(recipe["metric"], facts),
        positive=problem.target.positive,
        costs=(recipe["cost.fp"], recipe["cost.fn"]),
    )
    if recipe["threshold"] != THRESHOLD.default and (reason := wrong_task(THRESHOLD.tasks, facts)):
        raise InputError(f"threshold does not apply: {reason}.")
    sizes = _sizes(recipe, members, facts, by_size or "committee" in recipe.entry(ENSEMBLE).traits)
    combiner = make(
        ".combiner.Combiner",
        ensemble=_ensemble(recipe, facts, scorer),
        scorer=scorer,
        sizes=sizes,
        size=_size(recipe, facts),
        calibrate=applicable(CALIBRATE, recipe.entry(CALIBRATE), facts).name,
        threshold=recipe["threshold"],
    )
    # What was said of one member is only true of the run if it holds for all.
    findings = [finding for finding in resolvers[0].findings if all(finding in other.findings for other in resolvers)]
    plan = Plan(
        parse=_parse(problem, names, members[0]),
        members=members,
        combiner=combiner,
        nested=recipe["nested"] == "yes" or (recipe["ensemble"] == "stack" and recipe["stack.meta"] != "linear"),
        target=problem.target.description,
        folding={"rules": problem.rules.blueprint, "folds": recipe["folds"], "seed": recipe["seed"]},
        findings=findings,
    )
    return plan, [resolver.inputs for resolver in resolvers]


def _metric(name: str, facts: Facts) -> str:
    return AUTO_METRIC[facts.task] if name == "auto" else applicable(METRIC, METRIC.entry(name), facts).name


def _ensemble(recipe: Recipe, facts: Facts, scorer: Blueprint) -> Blueprint:
    entry, count, weights = recipe.entry(ENSEMBLE), len(recipe["models"]), recipe["weights"]
    if "single" in entry.traits and count > 1:
        raise InputError(f"ensemble={entry.name} takes one model, and this recipe has {count}. Try ensemble=vote.")
    if entry.name == "stack":
        meta = applicable(MODELS, MODELS.entry(recipe["stack.meta"]), facts).name
        if meta != "linear" and (recipe["calibrate"] != "none" or recipe["threshold"] == "tune"):
            raise InputError(
                f"calibrate and threshold=tune do not apply after stack.meta={meta}: they would learn from answers "
                "that it knows by heart. Try stack.meta=linear."
            )
    ensemble = vote(facts) if "committee" in entry.traits else entry.build(facts, **recipe.parameters(entry))
    if entry.name == "greedy":  # a metric of counts moves in steps, between which picks would wander
        smooth = facts.regression or scorer.arguments["metric"] in FROM_PROBABILITIES
        ensemble = ensemble.with_(scorer=scorer if smooth else scorer.with_(metric="log_loss"))
    if weights and "weighted" not in entry.traits:
        raise InputError(f"weights are for votes, and ensemble={entry.name} takes none.")
    if weights and (len(weights) != count or not any(weights)):
        raise InputError(f"weights needs {counted(count, 'number')}, one for each model, and not all 0.")
    return ensemble.with_(weights=weights) if weights else ensemble


def _size(recipe: Recipe, facts: Facts) -> Any:
    if recipe["size"] == "all" or isinstance(recipe["size"], int):
        return None if recipe["size"] == "all" else recipe["size"]
    metric, conditions = size_rule(recipe["size"])
    best = _metric(recipe["metric"] if metric == "auto" else metric, facts)
    return best, [(_metric(name, facts), relation, bound) for name, relation, bound in conditions]


def _sizes(recipe: Recipe, members: tuple[MemberPlan, ...], facts: Facts, by_size: bool) -> tuple[int | None, ...]:
    """The sizes at which the members answer."""
    chosen, (full, *others) = recipe["size"], {member.full_size for member in members}
    if chosen == "all" and not by_size:
        return (None,)
    if full is None or others:
        raise InputError("A size needs bagging, AdaBoost or one booster (or several with the same number of trees).")
    if isinstance(chosen, int) and chosen > full:
        raise InputError(f"size={chosen} is more than the {full} members or trees that are fitted.")
    spread = np.geomspace(1, full, 20).tolist() + np.linspace(1, full, 21).tolist()
    sizes = range(1, full + 1) if full <= _EVERY_SIZE_UP_TO else map(round, spread)
    found = tuple(sorted({*sizes, *([chosen] if isinstance(chosen, int) else [])}))
    needed = 16 * len(found) * len(members) * facts.rows * max(1, facts.classes) * recipe["repeats"]
    require_memory(needed, "Keeping the answers at every size")
    return found


def _parse(problem: Problem, names: set[str], member: MemberPlan) -> Blueprint:
    table = problem.table
    if table.matrix is not None:
        return make(".parse.ParseSparse", width=table.matrix.shape[1], first_index=table.read["first_index"])
    without_target = [name for name in table.columns if name != problem.target.description["name"]]
    return make(
        ".parse.Parse",
        forms={name: column.form for name, column in table.columns.items() if name in names},
        layouts=[list(table.columns), without_target],
        split=next((stage.blueprint for stage in member.row_stages if stage.name == "split"), None),
        fit_only={name: table.columns[name].form for name in problem.rules.reads if name not in names},
    )
