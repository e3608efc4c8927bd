"""Applies a saved model to a file, a chunk at a time."""

import contextlib
import warnings
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from engine.data.conventions import Conventions, is_text
from engine.data.profile import examine, unreadable_findings
from engine.data.readers import open_rows
from engine.data.readers.rows import Chunk, Rows, skipped_findings
from engine.errors import InputError, counted
from engine.export.model_file import version_findings
from engine.protocol import Finding
from engine.recipe import Recipe
from engine.source import Source
from engine.steps.forms import Tally


class NewRows:
    """Uses only what every export of format 1 has; see docs/architecture.md."""

    def __init__(self, pipeline: Any, source: Source, recipe: Recipe) -> None:
        self.parse, self.model = pipeline["parse"], pipeline["model"]
        self.about = getattr(pipeline, "model_lab_", {"read": {}})  # a refitted clone has none
        self._versions = version_findings(pipeline)
        self.source, self.recipe = source, recipe
        self.forms: dict[str, dict[str, Any]] = getattr(self.parse, "forms_", {})
        self.target: dict[str, Any] = self.model.target
        self._tally, self._unseen, self._skipped = Tally(), Counter[str](), Counter[str]()
        self._trained = {name: Conventions(f.get("decimal"), f.get("dayfirst")) for name, f in self.forms.items()}
        self._proven: dict[str, Conventions] = {}
        self._assumed: dict[str, str] = {}  # why some cells that were read as in training could be read otherwise
        self._count = 0
        self.read: dict[str, Any] = {}

    def answers(self) -> Iterator[tuple[pd.DataFrame, np.ndarray]]:
        """Each chunk's raw rows, and the model's answers for them."""
        with open_rows(self.source, self.recipe, expected=self.forms) as rows:
            self.read, self._skipped = rows.read, rows.skipped
            for chunk in rows.chunks:
                frame = self._named(chunk.frame, rows)
                columns = self._columns(Chunk(frame, chunk.matrix))
                self._count += len(frame)
                classes = len(self.target.get("labels", ()))
                yield frame, self.model.answer(columns) if len(frame) else np.empty((0, classes) if classes else 0)

    def called(self, answers: np.ndarray) -> np.ndarray | None:
        """Each row's class, under the model's threshold."""
        return self.model.decide(answers) if answers.ndim == 2 else None

    def findings(self) -> list[Finding]:
        found = self._versions + skipped_findings(self._skipped)
        for name, count in (+self._unseen).items():
            message = f"In {name!r}, {counted(count, 'cell')} with a value unseen in training."
            found.append(Finding("unseen_values", name, message))
        counted_kinds = ("number", "date", "boolean")
        for name, form in self.forms.items():
            if self._count > 1 and form["kind"] in counted_kinds and not self._tally.read[name]:
                found.append(Finding("empty_column", name, f"{name!r} is missing in every row."))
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
            with warnings.catch_warnings(action="ignore"):  # they are about what pandas.read_csv loses
                columns = self.parse.read(chunk.frame, self._tally)
            self._tally.refuse_unreadable_columns(self.forms)
        self._unseen.update(self.parse.unseen(columns))
        return columns

    def _follow_conventions(self, frame: pd.DataFrame) -> None:
        """Numbers and dates are read as in training, unless this file proves that it writes them in another way."""
        spelled = [name for name, form in self.forms.items() if form["kind"] in ("number", "date")]
        columns = examine(frame[[name for name in spelled if is_text(frame[name])]], self.recipe)
        separator, chosen = self.read.get("separator"), Conventions.chosen_in(self.recipe)
        changed = Conventions.shared_by(cells.shown.against(self._trained[cells.name]) for cells in columns)
        for cells in columns:
            name, form = cells.name, self.forms[cells.name]
            shared, trained = cells.conventions, self._trained[name]
            if separator != self.about["read"].get("separator"):
                trained = replace(trained, decimal=None)
            proven = chosen.otherwise(self._proven.get(name, Conventions())).otherwise(cells.shown).otherwise(changed)
            cells.conventions = self._proven[name] = proven
            if open_to_doubt := cells.doubt(form["kind"], ";"):
                self._assumed.setdefault(name, open_to_doubt)
            elif name in self._assumed and proven.against(trained) != Conventions():
                raise InputError(self._assumed[name])  # earlier chunks were read the other way
            cells.conventions = proven.otherwise(trained).otherwise(shared)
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
