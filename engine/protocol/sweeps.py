"""Running many values of one or two options, each against the first."""

import itertools
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from engine import catalog
from engine.catalog.values import AnyOf, ColumnNames, Number, Numbers, as_list, as_text
from engine.errors import InputError
from engine.protocol.base import Experiment, Request
from engine.protocol.history import RunRecord
from engine.recipe import Recipe
from engine.verdicts import BASELINE, Verdict, judge

MOST_VARIANTS = 400


@dataclass(frozen=True)
class Variant:
    values: tuple[tuple[str, str], ...]  # each varied key, and its value as typed
    recipe: Recipe

    @property
    def label(self) -> str:
        return self.values[0][1] if len(self.values) == 1 else ", ".join(f"{key}={value}" for key, value in self.values)


@dataclass(frozen=True)
class Sweep(Request):
    """Answered with `Comparison`, after a partial one as each run ends. A variant that fails does not stop the rest."""

    handler = "engine.runtime.handlers.runs:sweep"
    experiment: Experiment
    variants: tuple[Variant, ...]


@dataclass(frozen=True)
class Comparison:
    variants: tuple[Variant, ...]
    outcomes: tuple[RunRecord | str | None, ...]  # a run, why it failed, or None while it goes on

    @property
    def baseline(self) -> RunRecord | None:
        """The first variant that has not failed, once it has ended."""
        return next((outcome for outcome in self.outcomes if not isinstance(outcome, str)), None)

    def verdict(self, at: int) -> Verdict | None:
        run, baseline = self.outcomes[at], self.baseline
        if not isinstance(run, RunRecord) or baseline is None:
            return None
        rivals = sum(not isinstance(outcome, str) for outcome in self.outcomes) - 1
        return BASELINE if at == self.outcomes.index(baseline) else judge(run, baseline, baseline.metric, rivals)

    def to_document(self) -> dict[str, Any]:
        metric, runs = self.baseline.metric if self.baseline else None, []
        for at, (variant, run) in enumerate(zip(self.variants, self.outcomes, strict=True)):
            found = (
                {"run": run.number, "score": run.mean(metric or "")}
                if isinstance(run, RunRecord)
                else {"score": None, "error": run}
            )
            runs.append(
                {
                    "value": variant.label,
                    "values": dict(variant.values),
                    **found,
                    **vars(self.verdict(at) or Verdict("unclear")),
                }
            )
        return {"metric": metric, "runs": runs}


def variants_of(recipe: Recipe, varied: Mapping[str, Sequence[Any] | str]) -> tuple[Variant, ...]:
    """Every combination. In a typed value, + joins the items of a list."""
    choices = [
        [(key, value) for item in as_list(values) for value in _spread(key, item)] for key, values in varied.items()
    ]
    combinations = list(itertools.islice(itertools.product(*choices), MOST_VARIANTS + 1))
    if not 2 <= len(combinations) <= MOST_VARIANTS:
        raise InputError(f"A comparison takes from 2 to {MOST_VARIANTS} recipes, as in --vary impute=median,mean.")
    return tuple(
        Variant(
            tuple((key, _typed(value)) for key, value in pairs),
            recipe.with_({key: _value(key, value) for key, value in pairs}),
        )
        for pairs in combinations
    )


def _typed(value: Any) -> str:
    return "+".join(map(as_text, value)) or "none" if isinstance(value, list | tuple) else as_text(value)


def _value(key: str, value: Any) -> Any:
    values = catalog.setting_for(key).values
    if isinstance(value, str) and isinstance(values, AnyOf | ColumnNames | Numbers):
        return [] if value == "none" and key != "models" else value.split("+")
    return value


def _spread(key: str, value: Any) -> list[Any]:
    """`LOW..HIGH` stands for six numbers, in equal ratios where the range is wide."""
    values = catalog.setting_for(key).values
    if not (isinstance(values, Number) and isinstance(value, str) and ".." in value):
        return [value]
    low, high = (replace(values, words=()).parse(key, end) for end in value.split("..", 1))
    spread = (
        low * (high / low) ** (at / 5) if 0 < 20 * low <= high else low + (high - low) * at / 5 for at in range(6)
    )
    return list(dict.fromkeys(round(number) if values.whole else float(f"{number:.3g}") for number in spread))
