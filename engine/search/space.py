"""What a search may change in the user's recipe."""

from dataclasses import dataclass, replace

from engine.catalog.ensembles import ENSEMBLE
from engine.catalog.models import MODELS
from engine.catalog.reducers import REDUCER
from engine.catalog.values import as_text
from engine.errors import InputError
from engine.recipe import Member, Recipe
from engine.search.portfolio import Settings

_COMBINING = {
    "ensemble": "auto",
    "weights": (),
    "size": "all",
    "nested": "auto",
    "vote.trim": 0.0,
    "product.sharpness": 1.0,
}


@dataclass(frozen=True)
class Space:
    recipe: Recipe
    locked: frozenset[str]
    features: tuple[str, ...]  # these two are what new members start from
    reducer: str = "none"

    @classmethod
    def of(cls, recipe: Recipe, locked: frozenset[str]) -> "Space":
        """Refuses locks under which members could not be changed, or whose cost could not be kept to the budget."""
        costly = "committee" in recipe.entry(ENSEMBLE).traits or (
            recipe["ensemble"] == "stack" and recipe["stack.meta"] != "linear"
        )
        for key in sorted(locked & _COMBINING.keys()):
            if costly if key == "ensemble" else recipe[key] != _COMBINING[key]:
                raise InputError(
                    f"A search cannot keep {key}={as_text(recipe[key])} for other members. Unlock it, or sweep instead."
                )
        return cls(recipe, locked, recipe["features"])

    def toggled(self, feature: str) -> "Space":
        """A feature on or off, or a reducer on."""
        if feature in REDUCER.choices:
            return replace(self, reducer=feature)
        others = tuple(name for name in self.features if name != feature)
        return replace(self, features=others if feature in self.features else (*others, feature))

    @property
    def blends(self) -> bool:
        return "ensemble" not in self.locked or self.recipe["ensemble"] != "none"

    def member(self, settings: Settings) -> Member | None:
        """None if its model is ruled out. Settings that are locked keep the recipe's value."""
        model = settings["model"]
        if "models" in self.locked and model not in (member.model for member in self.recipe["models"]):
            return None
        parameters = {parameter.name: parameter.key for parameter in MODELS.entry(model).parameters}
        # Resampling serves the metrics of counts, and only spoils probabilities.
        fresh = {"reducer": self.reducer} | ({"resample": "none"} if self.recipe["metric"] == "log_loss" else {})
        wanted = fresh | settings | {"features": (*self.features, *settings.get("features", ()))}
        free = {name: value for name, value in wanted.items() if not self._is_locked(parameters.get(name, name))}
        if any(self._is_locked(parameters.get(name, "")) for name in ("n_estimators", "iterations")):
            free.pop("early_stopping", None)
        (member,) = self.recipe.with_({"models": [free]})["models"]
        return Member(model, tuple((key, value) for key, value in member.overrides if value != self.recipe[key]))

    def alone(self, member: Member) -> Recipe:
        """For its own answers, with nothing after it."""
        return self.recipe.with_(
            _COMBINING | {"models": [member], "calibrate": "none", "threshold": self._fixed_threshold}
        )

    def answer(self, weights: dict[Member, int], ensemble: Settings | None = None) -> Recipe:
        """These members, followed by whatever the user's recipe has after its own."""
        blend: Settings = ensemble | {"weights": list(weights.values())} if ensemble and len(weights) > 1 else {}
        if "ensemble" in self.locked:
            blend["ensemble"] = self.recipe["ensemble"]
        if "weights" in self.locked or "weighted" not in ENSEMBLE.entry(blend.get("ensemble", "auto")).traits:
            blend["weights"] = ()
        return self.recipe.with_(_COMBINING | blend | {"models": list(weights)})

    @property
    def _fixed_threshold(self) -> float:
        return 0.5 if self.recipe["threshold"] == "tune" else self.recipe["threshold"]

    def _is_locked(self, key: str) -> bool:
        return key in self.locked or (key.startswith("onehot.") and "encode" in self.locked)
