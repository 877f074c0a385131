"""Parses an expression within limits, and reads the constants and dotted names in it."""

import ast
import warnings

from lastro.core.errors import BadInputError
from lastro.core.long_decimals import read_float
from lastro.core.names import quote
from lastro.lab.decimal_arithmetic import to_number
from lastro.lab.engine import GaugeValue

CHARACTERS_MAX = 2_000
DEPTH_MAX = 100
NAMED_CONSTANTS = {"null": None, "none": None, "true": True, "false": False}
_TOO_DEEP = f"the expression is nested more than {DEPTH_MAX} deep; split it into measures"


def parse(text: str) -> ast.expr:
    if len(text) > CHARACTERS_MAX:
        raise BadInputError(f"{quote(text)} is longer than {CHARACTERS_MAX:,} characters; split it into measures")
    line = " ".join(text.strip().splitlines())
    try:
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse(line, mode="eval").body
    except (SyntaxError, ValueError) as error:
        column = f" at column {error.offset}" if isinstance(error, SyntaxError) and error.offset else ""
        raise BadInputError(
            f"{quote(text)} is not an expression ({error.args[0].partition('.')[0]}{column}); "
            "write one such as \"t > 60 or count('EVENT') == 3\", with and, or and not in lower case"
        ) from None
    except (RecursionError, MemoryError):
        raise BadInputError(_TOO_DEEP) from None
    level: list[ast.AST] = [tree]
    for _ in range(DEPTH_MAX):
        for node in level:
            if isinstance(node, ast.Constant) and type(node.value) is float and abs(node.value) >= 10**5:
                node.value = read_float(str(ast.get_source_segment(line, node)).replace("_", ""))
        level = [child for node in level for child in ast.iter_child_nodes(node)]
    if level:
        raise BadInputError(_TOO_DEEP)
    return tree


def quote_node(node: ast.expr) -> str:
    return quote(ast.unparse(node))


def read_constant(node: ast.expr) -> GaugeValue:
    """A number, text or null that is written out."""
    match node:
        case ast.Constant(value=bool()):
            pass
        case ast.Constant(value=str() | None as value):
            return value
        case ast.Constant(value=int() | float() as number):
            if number > 1e300:
                raise BadInputError("a number is larger than 1e300; use a smaller one")
            return to_number(number)
        case ast.UnaryOp(op=ast.USub(), operand=ast.Constant(value=int() | float()) as operand):
            return -read_constant(operand)  # type: ignore[operator]
        case ast.Name(id=word) if NAMED_CONSTANTS.get(word.casefold(), False) is None:
            return None
    raise BadInputError(f"{quote_node(node)} is not a constant; write a number, text in quotes, or null")


def read_constants(node: ast.expr) -> list[GaugeValue]:
    """One constant, or a list of them."""
    if not isinstance(node, ast.List | ast.Tuple):
        return [read_constant(node)]
    if not node.elts:
        raise BadInputError("an empty list matches nothing; put a value in it")
    return [read_constant(element) for element in node.elts]


def read_dotted_name(node: ast.expr) -> str | None:
    """`a.b['c d']` as `a.b.c d`, or None if the node is something else."""
    match node:
        case ast.Name(id=name):
            return name
        case ast.Attribute(value=parent, attr=part) | ast.Subscript(value=parent, slice=ast.Constant(value=part)):
            prefix = read_dotted_name(parent)
            return prefix and f"{prefix}.{part!s}"
    return None
