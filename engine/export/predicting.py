"""`lab predict`."""

from collections.abc import Callable, Sequence
from typing import IO

import pandas as pd

from engine.errors import InputError, counted, unknown
from engine.export.new_rows import NewRows
from engine.export.tables import CsvWriter, answer_columns
from engine.protocol import Finding, Progress
from engine.steps.cells import plain_text
from engine.steps.parse import find_names


def predict(
    rows: NewRows, output: IO[bytes], keep: Sequence[str], proba: bool, raw: bool, tell: Callable[[Progress], None]
) -> list[Finding]:
    name, labels = rows.target["name"], rows.target.get("labels", [])
    if proba and not labels:
        raise InputError(f"--proba needs classes, and this model predicts the number {name!r}.")
    writer, done = CsvWriter(output, raw), 0
    for frame, answers in rows.answers():
        kept = _kept_columns(keep, frame).reset_index(drop=True)
        predicted = answer_columns(
            f"{name}_predicted" if name in kept else name, labels, answers, rows.called(answers), proba
        )
        writer.write(pd.concat([kept, pd.DataFrame(predicted)], axis=1))
        done += len(frame)
        tell(Progress(f"predicted {done:,} rows"))
    message = f"Put ' before {counted(writer.guarded, 'cell')} that a spreadsheet would run as a formula; see --raw."
    return rows.findings() + ([Finding("formula_cells", None, message)] if writer.guarded else [])


def _kept_columns(keep: Sequence[str], frame: pd.DataFrame) -> pd.DataFrame:
    wanted = [plain_text(part) for text in keep for part in ([text] if plain_text(text) in frame else text.split(","))]
    found = find_names(wanted, list(frame))
    for name in set(wanted) - set(found):
        raise unknown("column", name, frame)
    return frame.iloc[:, list(found.values())].set_axis(list(found), axis=1)
