"""The commands' JSON documents, as lines for people."""

from collections.abc import Iterator, Sequence
from typing import Any

from rich.cells import cell_len

from engine.printable import printable
from screens.wording import figure, how_read

_MOST_CLASSES_SHOWN = 30


def inspection(table: dict[str, Any]) -> Iterator[str]:
    yield f"{table['rows']:,} rows, {len(table['columns']):,} columns; read as {how_read(table['read'])}"
    yield ""
    rows = [(c["name"], c["kind"], f"{c['missing']:,}", f"{c['distinct']:,}", c["reason"]) for c in table["columns"]]
    yield from _aligned([("column", "kind", "missing", "distinct", "why"), *rows], right=(2, 3))
    yield from _warnings(table)


def scores(run: dict[str, Any]) -> Iterator[str]:
    positive = f", positive class {run['positive']}" if run["positive"] is not None else ""
    holdout = f"; {run['holdout_rows']:,} more are held out" if run.get("holdout_rows") else ""
    yield f"{run['metric']} {figure(run['score'])} on {run['rows']:,} rows ({run['task']}{positive}){holdout}"
    if "fold_scores" in run:
        yield f"folds: {' '.join(map(figure, run['fold_scores']))}; always guessing: {figure(run['guess'])}"
    if len(run.get("members", ())) > 1:
        yield "members: " + ", ".join(f"{member['name']} {figure(member['score'])}" for member in run["members"])
    yield ""
    yield from _aligned([(name, figure(value)) for name, value in run["metrics"].items()], right=(1,))
    if 0 < len(run["classes"]) <= _MOST_CLASSES_SHOWN:
        yield ""
        rows = [(label, *counts) for label, counts in zip(run["classes"], run["confusion"], strict=True)]
        yield from _aligned([("true \\ predicted", *run["classes"]), *rows], right=range(1, len(rows) + 1))
    yield from _warnings(run)


def _warnings(document: dict[str, Any]) -> Iterator[str]:
    if document["warnings"]:
        yield ""
    yield from (f"! {warning['message']}" for warning in document["warnings"])


def _aligned(rows: Sequence[Sequence[Any]], right: Sequence[int] = ()) -> Iterator[str]:
    texts = [list(map(printable, row)) for row in rows]
    widths = [max(map(cell_len, column)) for column in zip(*texts, strict=True)]
    for row in texts:
        pads = [" " * (width - cell_len(cell)) for width, cell in zip(widths, row, strict=True)]
        yield "  ".join(pads[at] + cell if at in right else cell + pads[at] for at, cell in enumerate(row)).rstrip()
