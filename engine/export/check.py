"""Proves an export before it is saved: a process without the lab must get the engine's predictions from it."""

import asyncio
import contextlib
import pickle
import sys
from collections.abc import AsyncIterator, Collection
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from engine.errors import LabError
from engine.export.requirements import importable_with
from engine.protocol.exports import Check
from engine.steps.columns import kind_of

_SCRIPT = Path(__file__).with_name("stranger.py")


@contextlib.asynccontextmanager
async def stranger(libraries: Collection[str]) -> AsyncIterator[asyncio.subprocess.Process]:
    """Started early, so that it imports while the model is fitted."""
    allowed = await asyncio.to_thread(importable_with, libraries)
    early = ["sklearn.pipeline", *(name for name in ("lightgbm", "catboost") if name in libraries)]
    pipe = asyncio.subprocess.PIPE
    command = (sys.executable, "-P", _SCRIPT, ",".join(early), ",".join(allowed))
    process = await asyncio.create_subprocess_exec(*command, stdin=pipe, stdout=pipe, stderr=pipe)
    try:
        yield process
    finally:
        with contextlib.suppress(ProcessLookupError):
            process.kill()


async def check(process: asyncio.subprocess.Process, data: bytes, pipeline: Any, rows: Any) -> Check:
    """`rows` are parsed columns, or a sparse matrix. The stranger gets them as plain values."""
    model = pipeline["model"]
    if isinstance(rows, dict):
        parsed = {name: rows[name] for name in pipeline.feature_names_in_}
        plain = {name: _plain(values) for name, values in parsed.items()}
    else:
        parsed, plain = pipeline["parse"].transform(rows), rows
    expected = await asyncio.to_thread(model.answer, parsed)
    output, errors = await process.communicate(pickle.dumps((data, plain)))
    if process.returncode:
        print(errors.decode(errors="replace"), file=sys.stderr)
        last_line = (errors.decode(errors="replace").strip().splitlines() or ["it was killed"])[-1]
        raise LabError(f"The export does not work without the lab, so it was not saved: {last_line[:200]}")
    predictions, probabilities, one_row, per_second = pickle.loads(output)
    answers = predictions if probabilities is None else probabilities
    difference = float(np.abs(answers - expected).max() / max(1, np.abs(expected).max()))
    if not difference <= 1e-6 or (
        probabilities is not None and (predictions != model.classes_[model.decide(probabilities)]).any()
    ):
        raise LabError(f"The export's predictions differ from the lab's (by {difference:.2g}), so it was not saved.")
    return Check(len(expected), difference, one_row, per_second)


def _plain(values: Any) -> Any:
    if kind_of(values) in ("number", "date"):
        return values
    return ["" if gap else str(cell) for cell, gap in zip(values, pd.isna(values), strict=True)]
