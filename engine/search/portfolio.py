"""The members that a search tries, as the settings that a recipe would give them.

They follow from the table's size and kinds alone, never from the budget, so a longer search finds a shorter one's fits
in the cache. `features` lists the features to add; a booster with `early_stopping` has its trees counted first.
"""

import math
import random
from collections.abc import Iterator
from typing import Any

from engine.catalog.models.presets import by_size
from engine.search.traits import Traits

Settings = dict[str, Any]

_SMOOTH = {"features": ("missing_flags", "clip", "unskew")}


def quick_start(traits: Traits) -> Settings:
    """Something that is sure to end in time."""
    coarse = {"n_estimators": 25, "learning_rate": 0.35, "max_bin": 63}
    return {"model": "lightgbm"} | (coarse if traits.cells > 3e6 else {})


def toggles(traits: Traits, features: tuple[str, ...], locked: frozenset[str]) -> dict[str, float]:
    """The features and reducers worth a try, each with the share of the loss that it must get under."""
    margins: dict[str, float] = {}
    if "features" not in locked and not traits.facts.sparse:
        # Words are costly, so they go unless they help; a new feature must earn its place.
        margins |= {"text": 1.005} if traits.text and traits.numbers + traits.categories else {}
        margins |= {"counts": 0.997} if traits.wide_categories and "counts" not in features else {}
        margins |= {"ratios": 0.997} if traits.pairs and "ratios" not in features else {}
    if "reducer" not in locked and (traits.facts.sparse or traits.numbers >= 50):
        margins["importance"] = 0.97
    return margins


def portfolio(traits: Traits) -> Iterator[Settings]:
    """Strong members that differ from each other, by expected gain for each second."""
    facts, wide = traits.facts, traits.wide_categories > 0
    rate = by_size(facts, 0.03, 0.05, 0.08, 0.15)
    logged = {"target_transform": "log1p"} if traits.long_tail else {}
    codes = {"features": ("codes",)} if traits.codes else {}
    smooth = {"features": (*_SMOOTH["features"], *codes.get("features", ()))}
    deep = traits.clear and facts.rows >= 5000  # then what is left to find is detail, not noise
    if deep:
        yield _lightgbm(1.2 * rate, by_size(facts, 0, 100, 150, 255), colsample_bytree=0.8, min_child_samples=4)
    else:
        yield _lightgbm(rate, by_size(facts, 10, 20, 31, 127), colsample_bytree=0.5)
    if traits.wide_categories > max(1, traits.numbers):  # then what matters lies in their combinations
        yield _catboost(0.12, 6, encode="native", max_ctr_complexity=2, iterations=250, early_stopping=0)
    yield {"model": "linear", "C": 0.1, **_SMOOTH, **logged}
    yield _catboost(1.5 * rate, 8 if deep else by_size(facts, 5, 6, 6, 8)) | logged
    if wide:
        yield {"model": "linear", "C": 1.0, "encode": "onehot", "onehot.max_levels": 10_000, **_SMOOTH}
    yield _lightgbm(
        1.3 * rate, by_size(facts, 16, 31, 63, 127), extra_trees="yes", colsample_bytree=0.7, min_child_samples=10
    )
    if facts.rows <= 6000:
        yield {"model": "svm", "C": 1.0, "scale": "quantile" if facts.regression else "standard", **_SMOOTH, **logged}
    yield _mlp((128, 64), 0.002) | _SMOOTH
    yield _lightgbm(1.5 * rate, by_size(facts, 4, 6, 8, 31), colsample_bytree=0.3, max_bin=1023) | codes | logged
    if facts.rows < 15_000 or facts.regression or wide:
        yield _forest("extra_trees", facts.rows, 0.5 if facts.regression else 0.35)
    if wide:
        yield _lightgbm(
            rate, by_size(facts, 16, 63, 127, 255), colsample_bytree=0.5, min_child_samples=5, encode="frequency"
        )
    if facts.classes and (traits.text or facts.sparse):
        yield {"model": "naive_bayes"}
        yield {"model": "linear", "C": 30.0}
    if facts.rows <= 6000:
        yield {"model": "svm", "C": 8.0, **_SMOOTH, **logged}
    if facts.columns > 100 and not traits.selected:
        yield _lightgbm(rate, 31, reducer="anova", **{"anova.count": 20 if not facts.sparse else 300})
    yield {"model": "linear", "C": 0.03, "scale": "quantile", **smooth, **logged}
    yield _forest("forest", facts.rows, 0.3)
    if traits.categories:
        yield _catboost(2 * rate, 6, encode="native", max_ctr_complexity=1 + wide) | codes
    yield _lightgbm(rate / 2, by_size(facts, 20, 63, 127, 255), colsample_bytree=0.4, subsample=0.8, reg_lambda=3.0)
    yield _mlp((256, 128), 0.002) | {"scale": "quantile", **smooth, **logged}
    yield _catboost(1.5 * rate, by_size(facts, 4, 4, 8, 10), rsm=0.4)
    if traits.numbers > 1:
        yield _lightgbm(rate, by_size(facts, 10, 20, 31, 127), colsample_bytree=0.4, features=("interactions",))


def variation(model: str, number: int, traits: Traits) -> Settings | None:
    """The same settings each time for a model's first, second, … variation; None for a model that is not tuned."""
    draw, facts = random.Random(f"{model} {number}"), traits.facts

    def between(low: float, high: float) -> float:
        return float(f"{math.exp(draw.uniform(math.log(low), math.log(high))):.2g}")

    rate = by_size(facts, 0.03, 0.04, 0.06, 0.15) * between(0.5, 1.3)
    extras: Settings = {"features": ("codes",) * (traits.codes > 0 and draw.random() < 0.3)}
    extras |= {"target_transform": "log1p"} if traits.long_tail and draw.random() < 0.4 else {}
    smooth = extras | {
        "features": extras["features"] + _SMOOTH["features"],
        "scale": draw.choice(("standard", "quantile")),
    }
    match model:
        case "lightgbm":
            encode = draw.choice(("auto", "auto", "native", "target", "frequency")) if traits.categories else "auto"
            return extras | _lightgbm(
                rate,
                round(between(4, by_size(facts, 32, 100, 200, 400))),
                min_child_samples=round(between(3, 60)),
                colsample_bytree=between(0.2, 0.9),
                subsample=draw.choice((0.7, 0.9, 1.0)),
                reg_lambda=between(0.1, 20),
                extra_trees=draw.choice(("no", "yes")),
                max_bin=draw.choice((63, 255, 1023)),
                encode=encode,
            )
        case "catboost":
            return extras | _catboost(1.5 * rate, draw.randint(4, 8), l2_leaf_reg=between(1, 10), rsm=between(0.3, 1))
        case "xgboost":
            shape = {"max_depth": draw.randint(2, 9), "colsample_bytree": between(0.3, 1), "subsample": between(0.6, 1)}
            return extras | {"model": model, **_counted("n_estimators", rate), **shape}
        case "knn":
            return smooth | {"model": model, "n_neighbors": round(between(3, 60)), "weights": "distance"}
        case "tree":
            return extras | {
                "model": model,
                "max_depth": draw.randint(2, 14),
                "min_samples_leaf": round(between(1, 50)),
            }
        case "mlp":
            layers = draw.choice(((64,), (256,), (128, 64), (256, 128), (128, 128, 64)))
            return (
                smooth
                | _mlp(layers, between(0.0007, 0.005))
                | {"l2": between(1e-5, 0.02), "l1": draw.choice((0, 1e-4, 1e-3))}
            )
        case "linear":
            return smooth | {"model": model, "C": between(0.003, 3)}
        case "svm":
            return smooth | {"model": model, "C": between(0.3, 10)}
        case "forest" | "extra_trees":
            return extras | _forest(model, facts.rows, between(0.15, 0.9)) | {"min_samples_leaf": draw.randint(1, 6)}
    return None


def _counted(trees: str, rate: float) -> Settings:
    return {"learning_rate": round(rate, 3), trees: round(100 / rate), "early_stopping": round(3 / rate)}


def _lightgbm(rate: float, leaves: int, **more: Any) -> Settings:
    return {"model": "lightgbm", "num_leaves": leaves, **_counted("n_estimators", rate), **more}


def _catboost(rate: float, depth: int, **more: Any) -> Settings:
    return {"model": "catboost", "depth": depth, "border_count": 128, **_counted("iterations", rate), **more}


def _mlp(layers: tuple[int, ...], rate: float) -> Settings:
    return {"model": "mlp", "layers": layers, "learning_rate": rate, "l2": 0.001, "early_stopping": 6}


def _forest(model: str, rows: int, columns: float) -> Settings:
    size = {"n_estimators": 200 if rows < 6000 else 80, "min_samples_leaf": 1 if rows < 2000 else 2}
    return {"model": model, **size, "max_features": columns, "max_samples": min(1.0, round(15_000 / rows, 2) or 0.01)}
