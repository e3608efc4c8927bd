"""A fitted model's own importances, summed to the user's columns and formulas."""

import re
from collections import defaultdict
from typing import Any

import numpy as np
import scipy.sparse
from sklearn.utils.sparsefuncs import mean_variance_axis

from engine.exploring.sheet import sparse_name
from engine.protocol.explaining import OwnImportances

Origins = tuple[str, ...]

_SPLITS, _COEFFICIENTS = "what its splits gained on the training rows", "coefficients times their columns' spread"


def own_importances(name: str, member: Any, rows: Any) -> OwnImportances:
    """`rows` are some of the raw rows that it was trained on."""
    origins, matrix = _traced(member, rows)
    weights, note = _weights(member[-1], matrix)
    if weights is None:
        return OwnImportances(name, {}, note)
    if origins is None:
        return OwnImportances(name, {}, "the reducer's components each mix many columns")
    if not weights.sum() > 0:
        return OwnImportances(name, {}, "it found no use for any column")
    shares: dict[str, float] = defaultdict(float)
    for sources, share in zip(origins, (weights / weights.sum()).tolist(), strict=True):
        for source in sources if share else ():
            shares[source] += share / len(sources)
    return OwnImportances(name, dict(shares), note)


def _weights(learner: Any, matrix: Any) -> tuple[np.ndarray | None, str]:
    """One for each of the matrix's columns and what they measure, or why there are none."""
    model = learner.model_
    if hasattr(model, "members_"):
        copies = [_weights(copy, matrix) for copy in model.members_]
        parts = [
            (say * weights / weights.sum(), note)
            for say, (weights, note) in zip(model.weights_, copies, strict=True)
            if weights is not None and weights.sum() > 0
        ]
        return (np.sum([part for part, _ in parts], axis=0), parts[0][1]) if parts else copies[0]
    if hasattr(model, "coef_"):
        spread = np.sqrt(mean_variance_axis(matrix, 0)[1]) if scipy.sparse.issparse(matrix) else matrix.std(axis=0)
        return np.abs(np.atleast_2d(model.coef_)).mean(axis=0) * spread, _COEFFICIENTS
    if hasattr(model, "feature_importances_"):
        return np.nan_to_num(np.asarray(model.feature_importances_, float)), _SPLITS
    return None, "this kind of model keeps no weight for a column"


def _traced(member: Any, rows: Any) -> tuple[list[Origins] | None, Any]:
    """The matrix that the model gets, and the user's columns behind each of its own. None after a projection."""
    named: dict[str, Origins] = {name: (name,) for name in rows} if isinstance(rows, dict) else {}
    origins: list[Origins] | None = None if named else [(sparse_name(at),) for at in range(rows.shape[1])]
    for stage, step in member.steps[:-1]:  # by name, since a step that has been pickled has a class of its own
        rows = step.transform(rows)
        if stage == "formulas":
            named |= {name: (name,) for name in step.formulas}
        elif isinstance(rows, dict):
            named = {name: named.get(name) or _made_from(name, named) for name in rows}
        elif stage == "matrix":
            origins = [named[name] for name in _matrix_sources(step)] or [()]
        elif stage == "reduce" and step.reducer_ is not None:
            kept = getattr(step.reducer_, "kept_", None)
            origins = None if kept is None or origins is None else [origins[at] for at in kept]
    return origins, rows


def _matrix_sources(step: Any) -> list[str]:
    names = list(step.numbers_)
    for name, levels in step.levels_.items():
        names += [name] * (1 if step.native else len(levels))
    for name, words in step.words_.items():
        names += [name] * len(words.get_feature_names_out())
    return names


def _made_from(name: str, known: dict[str, Origins]) -> Origins:
    """For a name that a step has just added, such as `deck_1`, `city~2`, `a×b` or `end_minus_start`."""
    if (stem := re.sub(r"[_~][^_~]+_*\Z", "", name)) in known:
        return known[stem]
    for joint in re.finditer("[×/+−]|_minus_", name):
        first, second = name[: joint.start()], name[joint.end() :]
        while second not in known and second.endswith("_"):  # added to make the name a fresh one
            second = second[:-1]
        if first in known and second in known:
            return known[first] + known[second]
    return ()
