"""The commands' JSON documents, as lines for people."""

from collections.abc import Iterator, Sequence
from typing import Any

from rich.cells import cell_len

from engine.errors import listing
from engine.printable import figure, printable
from engine.recipe import Recipe
from screens.wording import bought, chosen, file_size, how_read, interval, prediction_cost, proof, seal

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
    for name, values in run.get("chosen", {}).items():
        yield f"{name} learned for each fold: {' '.join(map(chosen, values))}"
    if reduction := run.get("reduction"):
        yield "the reducer: " + "; ".join(bought(reduction))
        if removed := [name for _, _, names in reduction["elimination"] for name in names]:
            yield f"order of removal: {listing(removed, 30)}; kept: {listing(reduction['kept'], 30)}"
    if shown := run.get("holdout"):
        state = seal(shown["looks"], shown["seen"])
        yield f"holdout: {run['metric']} {figure(shown['score'])} on {shown['rows']:,} rows; {state}"
    yield ""
    yield from _aligned([(name, figure(value)) for name, value in run["metrics"].items()], right=(1,))
    if 0 < len(run["classes"]) <= _MOST_CLASSES_SHOWN:
        yield ""
        rows = [(label, *counts) for label, counts in zip(run["classes"], run["confusion"], strict=True)]
        yield from _aligned([("true \\ predicted", *run["classes"]), *rows], right=range(1, len(rows) + 1))
    yield from _warnings(run)


def comparison(sweep: dict[str, Any]) -> Iterator[str]:
    rows = [("value", sweep["metric"], "difference", "95% interval", "verdict")]
    for run in sweep["runs"]:
        change = (
            ("", "")
            if run["verdict"] == "baseline"
            else (figure(run["difference"], signed=True), interval(run["interval"]))
        )
        verdict = run.get("error") or run["verdict"] + ("" if run["paired"] else " (other rows, folds or costs)")
        rows.append((run["value"], figure(run["score"]), *change, verdict))
    yield from _aligned(rows, right=(1, 2))
    if sweep["corrected_over"] > 1:
        yield ""
        yield (
            f"best of the {sweep['corrected_over']} scores seen on these folds: run {sweep['best_run']}, "
            f"{figure(sweep['best_score'])}; corrected for picking it: {figure(sweep['corrected_score'])}"
        )


def history(log: dict[str, Any]) -> Iterator[str]:
    rows = [("run", "target", "metric", "score", "recipe")]
    for run in log["runs"]:
        recipe = f"{run['name']}: " * bool(run["name"]) + str(Recipe().with_document(run["recipe"]))
        recipe += "" if run["current"] else " (the file has changed since)"
        rows.append((f"{'*' * run['starred']}{run['run']}", run["target"], run["metric"], figure(run["score"]), recipe))
    yield from _aligned(rows, right=(0, 3)) if log["runs"] else ["No runs yet."]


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


def export(done: Any) -> Iterator[str]:
    yield from (finding.message for finding in done.warnings)
    yield (
        f"Exported {done.path} ({file_size(done.size)}, fitted on {done.rows:,} "
        "rows), with its recipe, requirements and card."
    )
    yield f"Check {proof(done.check)}."


def search(found: dict[str, Any]) -> Iterator[str]:
    simplest = found["simplest"]
    yield f"best: {found['metric']} {figure(found['score'])}; {prediction_cost(found['predict_seconds'])}"
    yield (
        f"expect {figure(found['corrected_score'])} on new rows, having tried "
        f"{found['tried']} members in {found['seconds']:.0f} s"
    )
    blend = sorted((own for own in found["leaderboard"] if own["weight"]), key=lambda own: -own["weight"])
    yield from _aligned(
        [("", f"{own['weight']:.0%}", figure(own["score"]), own["member"]) for own in blend], right=(1, 2)
    )
    yield (
        f"simplest that is not measurably worse: {figure(simplest['score'])}; "
        f"{prediction_cost(simplest['predict_seconds'])}"
    )
    yield "  " + ", ".join(map(str, Recipe().with_document(simplest["recipe"])["models"]))
    yield f"They are runs {found['run']} and {simplest['run']} in the history; --export saves the best with its recipe."
    yield from _warnings(found)
