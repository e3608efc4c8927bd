"""A member's imputation: the recipe's, and that of single columns."""

import math
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from engine.catalog.entry import Facts
from engine.catalog.preparation import COLUMN_IMPUTE, COLUMN_VALUE, IMPUTE
from engine.errors import InputError
from engine.planning.inputs import Inputs
from engine.planning.plan import Stage
from engine.protocol import Finding
from engine.recipe import Recipe
from engine.steps.cells import to_level, to_numbers


def imputation_stages(
    recipe: Recipe, facts: Facts, inputs: Inputs, sees_gaps: bool, findings: list[Finding]
) -> Iterator[Stage]:
    """They stay in the pipeline even without gaps, since new rows may have some; `effect` keeps them out of the
    keys.
    """
    usual, own = recipe.entry(IMPUTE), _own_strategies(recipe, inputs, findings)
    for entry in IMPUTE.entries:
        only = [name for name, (strategy, _) in own.items() if strategy == entry.name]
        if "learned" in entry.traits and (entry is usual or only):
            if reason := entry.why_not(replace(facts, columns=len(inputs.kinds))):  # words take no part
                raise InputError(f"impute={entry.name} does not apply: {reason}.")
            which = {"besides": [name for name in own if name not in only]} if entry is usual else {"only": only}
            blueprint = entry.build(facts, **recipe.parameters(entry)).with_(**which)
            yield Stage(f"{entry.name}_impute", blueprint, idle=not inputs.with_gaps)
    plain = IMPUTE.entry("median") if "learned" in usual.traits or (usual.name == "auto" and not sees_gaps) else usual
    columns = {name: chosen for name, chosen in own.items() if "learned" not in IMPUTE.entry(chosen[0]).traits}
    blueprint = plain.build(facts, **recipe.parameters(plain)).with_(columns=columns)
    if not inputs.with_gaps and usual.name != "auto":
        findings.append(Finding("no_effect", None, "Imputation changes no score here: these rows have no gaps."))
    settings = blueprint.arguments
    by_kind = {"number": (settings["numbers"], settings.get("value")), "category": settings["categories"]}
    yield Stage(
        "impute", blueprint, [(name, columns.get(name) or by_kind[inputs.kinds[name]]) for name in inputs.with_gaps]
    )


def _own_strategies(recipe: Recipe, inputs: Inputs, findings: list[Finding]) -> dict[str, tuple[str, Any]]:
    values = recipe.per_column(COLUMN_VALUE)
    own = {}
    for name, strategy in (dict.fromkeys(values, "constant") | recipe.per_column(COLUMN_IMPUTE)).items():
        kind = inputs.kinds.get(name)
        if kind not in ("number", "category"):
            message = (
                f"The imputation of {name!r} changes no score here: "
                "the model does not get it as a number or a category."
            )
            findings.append(Finding("no_effect", name, message))
        elif kind == "category" and strategy in ("median", "mean"):
            raise InputError(
                f"columns.{name}.impute={strategy} needs numbers, and {name!r} is a category. Try most_frequent."
            )
        else:
            own[name] = (strategy, _constant(name, kind, values.get(name), recipe) if strategy == "constant" else None)
    return own


def _constant(name: str, kind: str, text: str | None, recipe: Recipe) -> Any:
    if kind == "category":
        return to_level(text or "")
    if not math.isfinite(value := recipe["constant.value"] if text is None else float(to_numbers([text])[0])):
        raise InputError(f"columns.{name}.value must be a number, not {text!r}.")
    return value
