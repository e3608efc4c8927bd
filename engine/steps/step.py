"""The base of the transformers that work on columns."""

from typing import Any, Self

from .columns import Columns
from .portable import Portable


class Step(Portable):
    def learn(self, columns: Columns, y: Any) -> None:
        """Steps that treat each row by itself have nothing to learn."""

    def transform(self, columns: Columns) -> Any:
        raise NotImplementedError

    def fit(self, columns: Columns, y: Any = None) -> Self:
        self.learn(columns, y)
        self.fitted_ = True
        return self

    def fit_transform(self, columns: Columns, y: Any = None) -> Any:
        return self.fit(columns, y).transform(columns)
