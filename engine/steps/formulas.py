"""The user's own columns."""

from typing import Any

from .columns import Columns, kind_of
from .formula import parsed
from .formula_values import FUNCTIONS, Value, as_boolean, converted, from_column, to_column
from .step import Step


class Formulas(Step):
    """Adds each of `formulas` in turn, then fills the gaps of each column in `fills` from its own formula."""

    def __init__(self, formulas: dict[str, str], fills: dict[str, str] | None = None) -> None:
        self.formulas = formulas
        self.fills = fills

    def learn(self, columns: Columns, y: Any) -> None:
        self.fit_transform(columns)

    def fit_transform(self, columns: Columns, y: Any = None) -> Columns:
        self.learned_: dict[str, dict[int, Any]] = {}
        return self.transform(columns)

    def transform(self, columns: Columns) -> Columns:
        result = dict(columns)
        for filling, formulas in ((False, self.formulas), (True, self.fills or {})):
            for name, text in formulas.items():
                key = f"columns.{name}.fill" if filling else f"formulas.{name}"
                try:
                    value = parsed(text).evaluate(result, self.learned_.setdefault(key, {}))
                    result[name] = _filled(result[name], value) if filling else to_column(value)
                except ValueError as error:
                    raise ValueError(f"{key}: {error}") from None
        return result


def _filled(values: Any, fill: Value) -> Any:
    own = from_column(values)
    array = as_boolean(fill.array) if (own.kind, fill.kind) == ("boolean", "text") else converted(fill, own.kind)
    result = to_column(FUNCTIONS["fillna"].apply(own, Value(own.kind, array)))
    return result.to_numpy(object, na_value=None) if kind_of(values) == "text" else result
