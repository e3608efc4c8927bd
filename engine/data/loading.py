"""Reads a whole table, or a sample of it, into memory."""

from typing import Any

import numpy as np
import pandas as pd
import scipy.sparse

from engine.data.identity import table_key
from engine.data.profile import profile
from engine.data.readers import open_rows
from engine.data.readers.rows import Chunk, Rows, skipped_findings
from engine.data.table import Table
from engine.errors import InputError
from engine.limits import SUGGEST_SAMPLE
from engine.protocol import Finding
from engine.recipe import Recipe
from engine.source import Source


def load_table(source: Source, recipe: Recipe, content: str) -> Table:
    try:
        return _loaded(source, recipe, content)
    except MemoryError:
        raise InputError(f"{source.name} does not fit into the memory that is free. {SUGGEST_SAMPLE}") from None


def _loaded(source: Source, recipe: Recipe, content: str) -> Table:
    most = None if recipe["sample"] == "all" else recipe["sample"]
    with open_rows(source, recipe, whole=most is None) as rows:
        (frame, matrix), total = gather(rows, most)
    columns, values, findings = profile(frame, recipe, rows.read.get("separator"), rows.typed)
    skipped = skipped_findings(rows.skipped)
    sampled_from = total if total > len(frame) else 0
    if sampled_from:
        skipped.append(
            Finding("sample", None, f"This is a random sample of {len(frame):,} of the table's {total:,} rows.")
        )
    if matrix is not None:
        rows.read["first_index"] = first_index = int(not matrix[:, 0].nnz)
        matrix = matrix[:, first_index:]
    return Table(
        table_key(content, recipe),
        content,
        columns,
        values,
        frame.index.to_numpy(),
        rows.read,
        skipped + findings,
        matrix,
        sampled_from,
    )


def gather(rows: Rows, most: int | None = None) -> tuple[Chunk, int]:
    """All chunks as one, or a random sample in the file's order, indexed by position; and the number of rows read."""
    random, kept, lots, total = np.random.default_rng(0), [], np.empty(0), 0
    for chunk in rows.chunks:
        kept.append(Chunk(chunk.frame.set_axis(range(total, total + len(chunk.frame))), chunk.matrix))
        total += len(chunk.frame)
        if most:
            lots = np.append(lots, random.random(len(chunk.frame)))
            lowest = np.sort(np.argsort(lots)[:most])
            frame, matrix = _joined(kept)
            kept, lots = [Chunk(frame.iloc[lowest], matrix if matrix is None else matrix[lowest])], lots[lowest]
    if not total:
        raise InputError("It has a header, but no rows." if rows.read.get("header") else "It has no rows.")
    frame, matrix = _joined(kept)
    padding = [name for name in frame if str(name).startswith("Unnamed: ") and _blank(frame[name])]
    return Chunk(frame.drop(columns=padding), matrix), total


def _joined(chunks: list[Chunk]) -> Chunk:
    frame = pd.concat([chunk.frame for chunk in chunks])
    # Chunks with different categories lose the dtype.
    frame = frame.astype({name: "category" for name, dtype in chunks[0].frame.dtypes.items() if dtype == "category"})
    return Chunk(frame, None if chunks[0].matrix is None else _stacked([chunk.matrix for chunk in chunks]))


def _stacked(matrices: list[Any]) -> Any:
    width = max(matrix.shape[1] for matrix in matrices)
    for matrix in matrices:
        matrix.resize(matrix.shape[0], width)
    return scipy.sparse.vstack(matrices, format="csr")


def _blank(values: pd.Series) -> bool:
    return not any(str(cell).strip() for cell in values.dropna().unique())
