"""The pipeline's first stage: from raw rows to columns of a known kind."""

import warnings
from collections import Counter
from collections.abc import Collection, Sequence
from typing import Any, Self

import numpy as np
import pandas as pd
import scipy.sparse

from .cells import bounded, column_names
from .columns import Columns, level_counts, names_of, present_levels
from .forms import Tally, parse_column, respellings
from .portable import Portable

# `pandas.read_csv` turns these two categories into gaps.
LOST_LEVELS = ("NA", "None")


class Parse(Portable):
    """Finds each column by name, whatever the order and dtype, and reads it as `forms` says."""

    def __init__(
        self,
        forms: dict[str, dict[str, Any]],
        layouts: Sequence[list[str]] = (),
        split: Any = None,
        fit_only: dict[str, dict[str, Any]] | None = None,
    ) -> None:
        self.forms = forms
        self.layouts = layouts  # the training file's columns with and without the target, for rows that have no header
        self.split = split  # the step that cuts compound columns, whose parts are the categories that count
        self.fit_only = fit_only  # the forms of columns, such as a group, that only fitting needs

    def fit(self, rows: Any, y: Any = None) -> Self:
        self.fit_transform(rows)
        return self

    def fit_transform(self, rows: Any, y: Any = None) -> Columns:
        self.feature_names_in_ = np.array(list(self.forms), dtype=object)
        self.n_features_in_ = len(self.forms)
        columns = {name: parse_column(values, self.forms[name]) for name, values in self.select(rows).items()}
        self.forms_ = {name: dict(form) for name, form in self.forms.items()}
        self.levels_ = {name: present_levels(values) for name, values in self._categories(columns).items()}
        for name, form in self.forms_.items():
            if form["kind"] == "category" and (levels := self.levels_.get(name)):
                form["aliases"] = respellings(levels) | form.get("aliases", {})
                lost = [level for level in LOST_LEVELS if level in levels]
                if len(lost) == 1 and not columns[name].isna().any():
                    form["gap"] = lost[0]
                elif lost:
                    form["lossy"] = lost
        extra = self.fit_only or {}
        return columns | {name: parse_column(values, extra[name]) for name, values in self.select(rows, extra).items()}

    def transform(self, rows: Any) -> Columns:
        tally = Tally()
        columns = self.read(rows, tally)
        tally.refuse_unreadable_columns(self.forms)
        for name in +tally.unreadable:
            if not tally.read[name]:
                warnings.warn(
                    f"In {name!r}, {tally.examples[name]!r} cannot be read, and counts as missing.", stacklevel=2
                )
        return columns

    def read(self, rows: Any, tally: Tally) -> Columns:
        columns = {}
        for name, values in self.select(rows).items():
            form = self.forms_[name]
            columns[name] = parse_column(values, form, name, tally)
            if form.get("lossy") and pd.isna(values).any() and not pd.Series(values).isin(form["lossy"]).any():
                warnings.warn(
                    f"In {name!r}, {form['lossy'][0]!r} is a value, but pandas.read_csv makes it a gap. "
                    "Read the file with keep_default_na=False to keep the two apart.",
                    stacklevel=2,
                )
        return columns

    def unseen(self, columns: Columns) -> dict[str, int]:
        """How many cells of each category hold a level that training never saw."""
        return {
            name: int(level_counts(values)[~values.categories.isin(self.levels_[name])].sum())
            for name, values in self._categories(columns).items()
        }

    def _categories(self, columns: Columns) -> Columns:
        wholes = self.split.compounds if self.split else ()
        columns = self.split.transform(columns) if self.split else columns
        return {name: columns[name] for name in names_of(columns, "category") if name not in wholes}

    def select(self, rows: Any, forms: dict[str, Any] | None = None) -> Columns:
        forms = self.forms if forms is None else forms
        if not isinstance(rows, dict) or not all(hasattr(values, "dtype") for values in rows.values()):
            rows = rows if isinstance(rows, pd.DataFrame) else pd.DataFrame(rows)
        labels = list(rows)
        names = column_names(labels)
        if forms.keys() - set(names) and all(isinstance(label, int) for label in labels):
            fitting = (layout for layout in (*self.layouts, list(self.forms)) if len(layout) == len(names))
            names = next(fitting, [f"c{at + 1}" for at in range(len(names))])
        found = find_names(forms, names)
        if absent := [name for name in forms if name not in found]:
            shown = ", ".join(map(repr, absent[:8])) + (f" and {len(absent) - 8} more" if len(absent) > 8 else "")
            raise ValueError(f"The model needs the column{'s' * (len(absent) > 1)} {shown}, which these rows lack.")
        columns = [values for _, values in rows.items()]
        return {name: columns[at] for name, at in found.items()}


def find_names(wanted: Collection[str], names: Sequence[str]) -> dict[str, int]:
    """Where each wanted name stands. Letter case may differ, if that leaves no doubt."""
    exact = {name: at for at, name in enumerate(names)}
    spare = Counter(name.casefold() for name in names if name not in wanted)
    sought = Counter(name.casefold() for name in wanted if name not in exact)
    folded = {name.casefold(): at for name, at in exact.items() if name not in wanted}
    return {
        name: exact[name] if name in exact else folded[name.casefold()]
        for name in wanted
        if name in exact or spare[name.casefold()] == sought[name.casefold()] == 1
    }


class ParseSparse(Portable):
    """Takes a sparse matrix of any width: features that training never saw are left out."""

    def __init__(self, width: int, first_index: int = 1) -> None:
        self.width = width
        self.first_index = first_index  # the number that files give to the matrix's first column

    def fit(self, rows: Any, y: Any = None) -> Self:
        self.n_features_in_ = self.width
        return self

    def fit_transform(self, rows: Any, y: Any = None) -> Any:
        return self.fit(rows).transform(rows)

    def transform(self, rows: Any) -> Any:
        matrix = scipy.sparse.csr_matrix(rows, dtype=float, copy=True)
        matrix.resize(matrix.shape[0], self.width)
        matrix.data = np.nan_to_num(bounded(matrix.data))
        return matrix
