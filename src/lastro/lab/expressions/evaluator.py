"""Evaluates checked expressions.

A value can be missing in two ways. `None` was reported by the engine, as for an empty gauge, and can be compared.
`UNKNOWN` is the lack of evidence, such as the mean of no events: it propagates through arithmetic and comparisons, and
through `and` and `or` unless the other side settles the answer. Both are written as null.
"""

import ast
import enum
import operator
from collections.abc import Callable
from typing import Any, Final

from simpleeval import SimpleEval

from lastro.lab.decimal_arithmetic import to_fraction, to_number


class Unknown(enum.Enum):
    """The type of `UNKNOWN`, the third truth value of the expressions' logic."""

    UNKNOWN = enum.auto()


UNKNOWN: Final = Unknown.UNKNOWN
Value = bool | int | float | str | Unknown | None


def _on_numbers(function: Callable[..., Any]) -> Callable[..., Value]:
    def apply(*operands: Any) -> Value:
        if None in operands or UNKNOWN in operands:
            return UNKNOWN
        try:
            result = function(*(to_fraction(operand) for operand in operands))
            return UNKNOWN if isinstance(result, complex) else to_number(result)
        except ArithmeticError:
            return UNKNOWN

    return apply


def _ordering(compare: Callable[[Any, Any], bool]) -> Callable[[Value, Value], Value]:
    def apply(left: Value, right: Value) -> Value:
        if left is None or right is None or left is UNKNOWN or right is UNKNOWN:
            return UNKNOWN
        return compare(left, right)

    return apply


def _equality(compare: Callable[[Any, Any], bool]) -> Callable[[Value, Value], Value]:
    return lambda left, right: UNKNOWN if left is UNKNOWN or right is UNKNOWN else compare(left, right)


def _connective(decisive: bool) -> Callable[..., Value]:
    def apply(*operands: Value) -> Value:
        if decisive in operands:
            return decisive
        return UNKNOWN if UNKNOWN in operands else not decisive

    return apply


ARITHMETIC: Final[dict[type[ast.AST], Callable[..., Any]]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.FloorDiv: operator.floordiv,
    ast.Mod: operator.mod,
    ast.Pow: operator.pow,
    ast.USub: operator.neg,
    ast.UAdd: operator.pos,
}
NUMERIC_FUNCTIONS: Final[dict[str, Callable[..., Any]]] = {"abs": abs, "min": min, "max": max}
_OPERATORS: Final = {
    **{node: _on_numbers(function) for node, function in ARITHMETIC.items()},
    ast.Lt: _ordering(operator.lt),
    ast.LtE: _ordering(operator.le),
    ast.Gt: _ordering(operator.gt),
    ast.GtE: _ordering(operator.ge),
    ast.Eq: _equality(operator.eq),
    ast.NotEq: _equality(operator.ne),
    ast.Not: lambda operand: UNKNOWN if operand is UNKNOWN else not operand,
}
_FUNCTIONS: Final = {
    **{name: _on_numbers(function) for name, function in NUMERIC_FUNCTIONS.items()},
    "all": _connective(False),
    "any": _connective(True),
}


def make_evaluator(slots: dict[str, Value]) -> Callable[[ast.expr], Value]:
    """Returns a function that evaluates a checked tree with the values that are in `slots` when it is called."""
    evaluator = SimpleEval(operators=_OPERATORS, functions=_FUNCTIONS, names=slots)
    return lambda tree: evaluator.eval("", tree)
