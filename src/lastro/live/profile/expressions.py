"""Compiles a profile's expressions. They are Python expressions that can reach only the names they are given.

Every free name becomes a call of `_lookup`, and every attribute a call of `_member`, which allows the fields of records
and a few methods of lists, tables and text. With no other access to attributes, an expression cannot leave its scope.
"""

import ast
import functools
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from lastro.core.errors import BadInputError
from lastro.core.names import quote, unknown
from lastro.live.structures import MemoryRecord

CHARACTERS_MAX = 10_000
BITS_MAX = 4_096
"""For an exponent or a shift, which could otherwise take hours."""
_METHODS = ("count", "endswith", "get", "index", "items", "keys", "lower", "split", "startswith", "upper", "values")
_FORBIDDEN = {ast.Lambda: "lambda", ast.NamedExpr: ":=", ast.Await: "await", ast.Yield: "yield", ast.YieldFrom: "yield"}
_USER_ERRORS = (ArithmeticError, LookupError, TypeError, ValueError, AttributeError)

Lookup = Callable[[str], Any]


@dataclass(frozen=True)
class CompiledExpression:
    """An expression that is called with a function that looks up its names."""

    text: str
    target: str | None
    """In a step, the name that gets the value."""
    names: frozenset[str]
    members: frozenset[str]
    _run: Callable[[Lookup], Any]

    def __call__(self, lookup: Lookup) -> Any:
        try:
            value = self._run(lookup)
            # An iterator would be evaluated later, where its errors could not name this expression.
            return list(value) if isinstance(value, Iterator) else value
        except _USER_ERRORS as error:
            raise BadInputError(f"{quote(self.text)} cannot be computed: {error}") from None
        except RecursionError:
            raise BadInputError(
                f"{quote(self.text)} is defined in terms of itself; remove the circular reference"
            ) from None


@functools.lru_cache(maxsize=4096)
def compile_expression(text: str) -> CompiledExpression:
    if len(text) > CHARACTERS_MAX:
        raise BadInputError(f"an expression is longer than {CHARACTERS_MAX:,} characters; split it into values")
    rewriter = _Rewriter()
    try:
        target, tree = parse_expression(text)
        function = ast.parse("lambda _lookup: 0", mode="eval")
        assert isinstance(function.body, ast.Lambda)
        function.body.body = rewriter.visit(tree)
        code = compile(ast.fix_missing_locations(function), "<profile>", "eval")
    except (SyntaxError, ValueError) as error:
        raise BadInputError(f"{quote(text)} is not an expression: {getattr(error, 'msg', error)}") from None
    except (RecursionError, MemoryError):
        raise BadInputError(f"{quote(text)} is nested too deeply; split it into values") from None
    run = eval(code, {"__builtins__": {}, "_member": _member, "_bounded": _bounded})
    return CompiledExpression(text, target, frozenset(rewriter.names), frozenset(rewriter.members), run)


def parse_expression(text: str) -> tuple[str | None, ast.expr]:
    """The name that a step sets, and the syntax tree. It may run over several lines, as it would inside brackets."""
    name, equals, rest = text.partition("=")
    is_step = bool(equals) and name.strip().isidentifier() and not rest.startswith("=")
    source = rest if is_step else text
    if not source.strip():
        raise ValueError("it is empty")
    return name.strip() if is_step else None, ast.parse(f"({source}\n)", mode="eval").body


class _Rewriter(ast.NodeTransformer):
    def __init__(self) -> None:
        self.names: set[str] = set()
        self.members: set[str] = set()
        self._bound: set[str] = set()

    def visit(self, node: ast.AST) -> Any:
        if word := _FORBIDDEN.get(type(node)):
            raise ValueError(f"{word} is not available")
        match node:
            case ast.Name(name) if name in self._bound:
                return ast.Name(f"own_{name}", node.ctx)
            case ast.Name(name):
                self.names.add(name)
                return _call("_lookup", ast.Constant(name))
            case ast.Attribute(value, name):
                self.members.add(name)
                return _call("_member", self.visit(value), ast.Constant(name))
            case ast.BinOp(left, ast.Pow() | ast.LShift(), right):
                return ast.BinOp(self.visit(left), node.op, _call("_bounded", self.visit(right)))
            case ast.ListComp() | ast.SetComp() | ast.DictComp() | ast.GeneratorExp():
                with self._inside(node.generators):
                    for part in ("elt", "key", "value"):
                        if hasattr(node, part):
                            setattr(node, part, self.visit(getattr(node, part)))
                return node
        return self.generic_visit(node)

    @contextmanager
    def _inside(self, loops: list[ast.comprehension]) -> Iterator[None]:
        outer = set(self._bound)
        for loop in loops:
            loop.iter = self.visit(loop.iter)
            self._bound |= {name.id for name in ast.walk(loop.target) if isinstance(name, ast.Name)}
            loop.target, loop.ifs = self.visit(loop.target), [self.visit(test) for test in loop.ifs]
        yield
        self._bound = outer


def _call(function: str, *arguments: ast.expr) -> ast.Call:
    return ast.Call(ast.Name(function, ast.Load()), list(arguments), [])


def _member(value: Any, name: str) -> Any:
    if isinstance(value, MemoryRecord):
        return value[name]
    if isinstance(value, Mapping) and name in value:
        return value[name]
    if isinstance(value, list | tuple | dict | str) and name in _METHODS:
        return getattr(value, name)
    if isinstance(value, Mapping):
        raise ValueError(unknown("field", name, value))
    if isinstance(value, int):
        raise ValueError(
            f"{value:#x} is a number, with no field {name!r}; for a record there, write STRUCTURE(address)"
        )
    raise ValueError(f"{'None' if value is None else quote(value)} has no field {name!r}")


def _bounded(bits: float) -> float:
    if abs(bits) > BITS_MAX:
        raise ValueError(f"an exponent or a shift is at most {BITS_MAX:,}")
    return bits
