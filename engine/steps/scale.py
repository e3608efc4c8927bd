"""Scaling the numbers, and nothing else."""

import warnings
from typing import Any

from sklearn.base import clone

from .columns import Columns, block, names_of
from .step import Step


class Scale(Step):
    def __init__(self, scaler: Any) -> None:
        self.scaler = scaler

    def learn(self, columns: Columns, y: Any) -> None:
        self.names_ = names_of(columns, "number")
        if self.names_:
            # The quantile scaler remarks on tables with fewer rows than quantiles, and copes.
            with warnings.catch_warnings(action="ignore", category=UserWarning):
                self.scaler_ = clone(self.scaler).fit(block(columns, self.names_))

    def transform(self, columns: Columns) -> Columns:
        if not self.names_:
            return columns
        return columns | dict(zip(self.names_, self.scaler_.transform(block(columns, self.names_)).T, strict=True))
