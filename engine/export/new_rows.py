"""Applies a saved model to a file, a chunk at a time."""

import contextlib
from collections import Counter
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from engine.data.conventions import Conventions, is_text
from engine.data.profile import examine, unreadable_findings
from engine.data.readers import open_rows
from engine.data.readers.rows import Chunk, Rows, skipped_findings
from engine.errors import InputError, counted
from engine.protocol import Finding
from engine.recipe import Recipe
from engine.source import Source
from engine.steps.forms import Tally


class NewRows:
    """Uses only what every export of format 1 has; see docs/architecture.md."""

    def __init__(self, pipeline: Any, source: Source, recipe: Recipe) -> None:
        self.parse, self.model, self.about = pipeline["parse"], pipeline["model"], pipeline.model_lab_
        self.source, self.recipe = source, recipe
        self.forms: dict[str, dict[str, Any]] = getattr(self.parse, "forms_", {})
        self.target: dict[str, Any] = self.model.target
        self._tally, self._unseen, self._skipped = Tally(), Counter[str](), Counter[str]()
        self._shown: dict[str, Conventions] = {}
        self.read: dict[str, Any] = {}

    def answers(self) -> Iterator[tuple[pd.DataFrame, np.ndarray]]:
        """Each chunk's raw rows, and the model's answers for them."""
        with open_rows(self.source, self.recipe, expected=self.forms) as rows:
            self.read, self._skipped = rows.read, rows.skipped
            for chunk in rows.chunks:
                frame = self._named(chunk.frame, rows)
                columns = self._columns(Chunk(frame, chunk.matrix))
                classes = len(self.target.get("labels", ()))
                yield frame, self.model.answer(columns) if len(frame) else np.empty((0, classes) if classes else 0)

    def findings(self) -> list[Finding]:
        found = skipped_findings(self._skipped)
        for name, count in (+self._unseen).items():
            found.append(
                Finding(
                    "unseen_values", name, f"In {name!r}, {counted(count, 'cell')} with a value unseen in training."
                )
            )
        return found + unreadable_findings(self._tally)

    def _named(self, frame: pd.DataFrame, rows: Rows) -> pd.DataFrame:
        """A file without a header has the training file's columns, with or without the target."""
        layouts = [names for names in getattr(self.parse, "layouts", ()) if len(names) == frame.shape[1]]
        return frame.set_axis(layouts[0], axis=1) if rows.read.get("header") == "none" and layouts else frame

    def _columns(self, chunk: Chunk) -> Any:
        if (chunk.matrix is None) != bool(self.forms):
            raise InputError(
                "The model was trained on "
                + ("named columns, and this file is sparse." if self.forms else "a sparse file, and this is none.")
            )
        if chunk.matrix is not None:
            return self.parse.transform(chunk.matrix[:, self.parse.first_index :])
        with _as_input_error():
            self._follow_conventions(pd.DataFrame(self.parse.select(chunk.frame), copy=False))
            columns = self.parse.read(chunk.frame, self._tally)
            self._tally.refuse_unreadable_columns(self.forms)
        self._unseen.update(self.parse.unseen(columns))
        return columns

    def _follow_conventions(self, frame: pd.DataFrame) -> None:
        """This file may write numbers and dates in another way than the training file did."""
        spelled = [
            name for name, form in self.forms.items() if form["kind"] in ("number", "date") and is_text(frame[name])
        ]
        separator = self.read.get("separator")
        for cells in examine(frame[spelled], self.recipe):
            form = self.forms[cells.name]
            trained = Conventions(
                form.get("decimal") if separator == self.about["read"].get("separator") else None, form.get("dayfirst")
            )
            shown = self._shown[cells.name] = self._shown.get(cells.name, Conventions()).otherwise(cells.conventions)
            cells.conventions = shown.otherwise(trained)
            if doubt := cells.doubt(form["kind"], separator):
                raise InputError(doubt)
            form |= cells.form(form["kind"])


@contextlib.contextmanager
def _as_input_error() -> Iterator[None]:
    """An export knows nothing of our errors."""
    try:
        yield
    except ValueError as error:
        raise InputError(str(error)) from None
