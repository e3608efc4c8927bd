"""A user's formula. Recipes get passed around, so it is never run as code: only the syntax below is interpreted.

All numbers are floats and text cannot be repeated, so the cost is at most the number of nodes times the rows.
"""

import ast
import difflib
import functools
import itertools
import operator
import re
import warnings
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from .columns import Columns, categorical, row_count
from .formula_values import (
    FUNCTIONS,
    LEARNED,
    Function,
    Value,
    as_boolean,
    choose,
    common_kind,
    converted,
    from_column,
    group_of,
    joined,
    of_each_text,
    truth,
)

LONGEST = 2000
MOST_NODES = 400

_TOKENS = re.compile(r""""(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|`([^`]*)`|\b([^\W\d]\w*)|&+|\|+""")
# As signs they would bind tighter than a comparison, and `a > 1 & b < 3` would quietly mean something else.
_LOGIC_WORDS = {"&": " and ", "|": " or "}
_CONSTANTS = {"true": True, "false": False, "missing": None}
_ARITHMETIC: dict[type, Callable[..., Any]] = {
    ast.Add: np.add,
    ast.Sub: np.subtract,
    ast.Mult: np.multiply,
    ast.Div: np.divide,
    ast.FloorDiv: np.floor_divide,
    ast.Mod: np.mod,
    ast.Pow: np.power,
}
_COMPARISONS: dict[type, Callable[..., Any]] = {
    ast.Eq: operator.eq,
    ast.NotEq: operator.ne,
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
}
_OPERANDS = (ast.Expression, ast.Name, ast.Load, ast.Constant, ast.List, ast.Tuple)
_OPERATIONS = (ast.Call, ast.IfExp, ast.Compare, ast.BinOp, ast.BoolOp, ast.UnaryOp)
_OPERATORS = (ast.In, ast.NotIn, ast.And, ast.Or, ast.Not, ast.Invert, ast.USub, ast.UAdd, *_ARITHMETIC, *_COMPARISONS)
_ALLOWED = _OPERANDS + _OPERATIONS + _OPERATORS


class Formula:
    """Raises ValueError, with a message for the user, for whatever is not allowed."""

    def __init__(self, text: str) -> None:
        if len(text) > LONGEST:
            raise ValueError(f"it is longer than {LONGEST:,} characters")
        self._quoted: dict[str, str] = {}
        try:
            with warnings.catch_warnings(action="ignore"):
                self.tree = ast.parse(_TOKENS.sub(self._plain_name, " ".join(text.splitlines())).strip(), mode="eval")
        except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
            raise ValueError(
                f"{getattr(error, 'msg', 'it is nested too deeply')} (a name with spaces or signs goes in `backticks`)"
            ) from None
        nodes = list(ast.walk(self.tree))
        if sum(isinstance(node, ast.expr) for node in nodes) > MOST_NODES:
            raise ValueError(f"it has more than {MOST_NODES} parts")
        for node in nodes:
            if not isinstance(node, _ALLOWED):
                raise ValueError(f"{_described(node)} is not allowed in a formula")
        calls = [node.func for node in nodes if isinstance(node, ast.Call)]
        self.learns = any([_function_name(call) in LEARNED for call in calls])  # noqa: C419 - every call is checked
        names = (node.id for node in nodes if isinstance(node, ast.Name) and node not in calls)
        self.names = list(dict.fromkeys(self._quoted.get(name, name) for name in names if name not in _CONSTANTS))

    def evaluate(self, columns: Columns, learned: dict[int, Any]) -> Value:
        """What is not yet in `learned` is learned from these rows, and put there."""
        try:
            with np.errstate(all="ignore"):
                return _Evaluation(columns, learned, self._quoted).of(self.tree.body)
        except RecursionError:
            raise ValueError("it is nested too deeply") from None

    def _plain_name(self, token: re.Match[str]) -> str:
        # Python would also rewrite some letters, such as the µ in µg.
        name = token[1] if token[1] is not None else token[2] if token[2] and not token[2].isascii() else None
        if name is None:
            return _LOGIC_WORDS.get(token[0][0], token[0])
        self._quoted[stand_in := f"__column_{len(self._quoted)}"] = name.strip()
        return f" {stand_in} "


@functools.lru_cache(maxsize=512)
def parsed(text: str) -> Formula:
    return Formula(text)


def _described(node: ast.AST) -> str:
    hints = {
        ast.BitXor: "^ (a power is **)",
        ast.Attribute: "a dot after a name (use `backticks`)",
        ast.Is: "is (use isna or ==)",
    }
    return hints.get(type(node), f"this syntax ({type(node).__name__})")


def _function_name(node: ast.expr) -> str:
    name = node.id if isinstance(node, ast.Name) else "(...)"
    if name not in FUNCTIONS and name not in LEARNED:
        nearest = difflib.get_close_matches(name.lower(), [*FUNCTIONS, *LEARNED], n=1)
        raise ValueError(f"there is no function {name}" + (f"; did you mean {nearest[0]}?" if nearest else ""))
    return name


class _Evaluation:
    def __init__(self, columns: Columns, learned: dict[int, Any], quoted: dict[str, str]) -> None:
        self.columns, self.learned, self.quoted, self.rows = columns, learned, quoted, row_count(columns)
        self.learning_calls = itertools.count()

    def of(self, node: ast.expr) -> Value:
        match node:
            case ast.Name(name) if name in _CONSTANTS:
                return self._constant(_CONSTANTS[name])
            case ast.Name(name):
                return from_column(self.columns[self.quoted.get(name, name)])
            case ast.Constant(value):
                return self._constant(value)
            case ast.UnaryOp(ast.Not() | ast.Invert(), operand):
                return Value("boolean", 1 - self._as("boolean", operand))
            case ast.UnaryOp(sign, operand):
                return Value("number", self._as("number", operand) * (-1 if isinstance(sign, ast.USub) else 1))
            case ast.BoolOp(logic, operands):
                return _logic(isinstance(logic, ast.And), [self._as("boolean", operand) for operand in operands])
            case ast.BinOp(left, operation, right):
                return _arithmetic(type(operation), self.of(left), self.of(right))
            case ast.Compare(left, relations, rights):
                return self._chain(self.of(left), relations, rights)
            case ast.IfExp(condition, then, otherwise):
                return choose(self._as("boolean", condition), self.of(then), self.of(otherwise))
            case ast.Call(function, arguments):
                return self._call(_function_name(function), arguments)
        raise ValueError("a list can only follow `in`")

    def _as(self, kind: str, node: ast.expr) -> Any:
        if kind in "#$":
            return _written_out(node, str if kind == "$" else float)
        return self.of(node) if kind == "any" else converted(self.of(node), kind)

    def _constant(self, value: Any) -> Value:
        if isinstance(value, str):
            return Value("text", categorical(np.zeros(self.rows, np.int8), [value]))
        if value is None:
            return Value("gap", np.full(self.rows, np.nan))
        return Value("boolean" if isinstance(value, bool) else "number", np.full(self.rows, _as_float(value)))

    def _chain(self, left: Value, relations: list[ast.cmpop], rights: list[ast.expr]) -> Value:
        results = []
        for relation, node in zip(relations, rights, strict=True):
            if type(relation) in _COMPARISONS:
                results.append(_compared(type(relation), left, left := self.of(node)))
            elif isinstance(node, ast.List | ast.Tuple) and node.elts:
                found = _logic(False, [_compared(ast.Eq, left, self.of(item)) for item in node.elts]).array
                results.append(found if isinstance(relation, ast.In) else 1 - found)
            else:
                raise ValueError("`in` takes a list, such as ['a', 'b']; contains(...) looks inside text")
        return _logic(True, results)

    def _call(self, name: str, nodes: list[ast.expr]) -> Value:
        function = FUNCTIONS.get(name) or LEARNED[name]
        kinds = _argument_kinds(name, function, len(nodes))
        arguments = list(map(self._as, kinds, nodes))
        if name in FUNCTIONS:
            result = function.apply(*arguments)
            if function.gives == "number":
                return _finite(result)
            return Value(function.gives, result) if function.gives else result
        if (call := next(self.learning_calls)) not in self.learned:
            self.learned[call] = function.apply(*arguments)
        if not isinstance(known := self.learned[call], dict):
            return Value("number", np.full(self.rows, known))
        group = group_of(*(argument for argument, kind in zip(arguments, kinds, strict=True) if kind == "text"))
        return Value("number", of_each_text(known.get)(group))


def _argument_kinds(name: str, function: Function, count: int) -> list[str]:
    kinds = function.takes.split()
    least = sum(kind[-1] not in "*?" for kind in kinds)
    if count < least or (count > len(kinds) and not kinds[-1].endswith("*")):
        shown = function.takes.replace("#", "N").replace("$", "'text'").replace("*", "…").replace(" ", ", ")
        raise ValueError(f"{name} is written {name}({shown})")
    return [kinds[min(at, len(kinds) - 1)].rstrip("*?") for at in range(count)]


def _as_float(value: Any) -> float:
    if not isinstance(value, int | float) or not abs(value) < 1e300:
        raise ValueError(f"{str(value)[:20]} is no number that a formula can hold")
    return float(value)


def _written_out(node: ast.expr, kind: type) -> Any:
    match node:
        case ast.UnaryOp(ast.USub(), operand) if kind is float:
            return -_written_out(operand, float)
        case ast.Constant(value) if isinstance(value, str) == (kind is str):
            return value if kind is str else _as_float(value)
    raise ValueError(
        f"a {'text in quotes' if kind is str else 'plain number'} is needed in place of {ast.unparse(node)[:30]}"
    )


def _logic(every: bool, truths: list[np.ndarray]) -> Value:
    """False and a gap is false; true or a gap is true."""
    settled = np.any(np.array(truths) == (not every), axis=0)
    return Value("boolean", np.where(settled, not every, truth(np.full(len(settled), every), *truths)))


def _arithmetic(operation: type, left: Value, right: Value) -> Value:
    kinds = (left.kind, right.kind)
    if "date" in kinds and operation is ast.Sub and "number" not in kinds:
        return Value("number", converted(left, "date") - converted(right, "date"))
    if kinds == ("date", "number") and operation in (ast.Add, ast.Sub):
        return Value("date", _ARITHMETIC[operation](left.array, right.array))
    if kinds == ("text", "text") and operation is ast.Add:
        return Value("text", joined(left.array, right.array))
    numbers = converted(left, "number"), converted(right, "number")
    return _finite(truth(_ARITHMETIC[operation](*numbers), *numbers))


def _finite(numbers: np.ndarray) -> Value:
    return Value("number", np.where(np.isfinite(numbers), numbers, np.nan))


def _compared(relation: type, left: Value, right: Value) -> np.ndarray:
    kinds, kind = {left.kind, right.kind}, common_kind(left, right)
    if "gap" in kinds:
        raise ValueError("nothing equals a gap; isna(...) finds gaps")
    if kinds == {"boolean", "text"}:
        first, second = (as_boolean(value.array) if value.kind == "text" else value.array for value in (left, right))
    elif kinds == {"number", "text"} and relation not in (ast.Eq, ast.NotEq):
        raise ValueError("text cannot be ordered against a number; number(...) reads numbers from text")
    elif kind == "text":
        texts = converted(left, kind), converted(right, kind)
        order = pd.Index(sorted({*texts[0].categories, *texts[1].categories}), dtype=object)
        first, second = (np.append(order.get_indexer(text.categories), np.nan)[text.codes] for text in texts)
    else:
        first, second = converted(left, kind), converted(right, kind)
    return truth(_COMPARISONS[relation](first, second), first, second)
