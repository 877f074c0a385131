"""Type-checks an expression before the run, and rebuilds it from the few nodes that the evaluator supports."""

import ast
from itertools import pairwise
from typing import NamedTuple

from lastro.core.errors import BadInputError
from lastro.core.names import find_name, match_name, quote, unknown
from lastro.lab.decimal_arithmetic import Number
from lastro.lab.engine import GaugeValue
from lastro.lab.expressions.aggregates import ACCUMULATORS, Aggregate
from lastro.lab.expressions.evaluator import ARITHMETIC, NUMERIC_FUNCTIONS
from lastro.lab.expressions.scope import (
    CONDITION,
    NULL,
    NUMBER,
    TEXT,
    TIME_SLOT,
    CheckedExpression,
    ExpressionInputs,
    ExpressionScope,
    ValueType,
    gauge_slot,
)
from lastro.lab.expressions.syntax import (
    NAMED_CONSTANTS,
    parse,
    quote_node,
    read_constant,
    read_constants,
    read_dotted_name,
)

EXPONENT_MAX = 100
_LEAVES = (ast.Name, ast.Constant)
_EQUALITIES = {ast.Eq: ast.Eq, ast.Is: ast.Eq, ast.NotEq: ast.NotEq, ast.IsNot: ast.NotEq}
_NEED_A_FIELD = ("total", "mean", "min", "max", "percentile")
_TAKE_NO_FIELD = ("count", "interval")
_TAKE_ANY_FIELD = ("first", "last")


def check_expression(text: str, scope: ExpressionScope, *, condition: bool = False) -> CheckedExpression:
    checker = _Checker(scope)
    term = checker.check(parse(text))
    if condition:
        _require(term, CONDITION)
    return CheckedExpression(text, term.tree, term.type, checker.needs, checker.shown)


class _Term(NamedTuple):
    tree: ast.expr
    type: ValueType
    source: ast.expr


def _require(term: _Term, expected: ValueType) -> ast.expr:
    if term.type != expected:
        remedy = "compare it with something, using == or >" if expected == CONDITION else "use a number here"
        raise BadInputError(f"{quote_node(term.source)} is {term.type}, not {expected}; {remedy}")
    return term.tree


def _call(function: str, operands: list[ast.expr]) -> ast.expr:
    return ast.Call(ast.Name(function), operands, [])


class _Checker:
    def __init__(self, scope: ExpressionScope) -> None:
        self.scope = scope
        self.needs = ExpressionInputs()
        self.shown: dict[str, str] = {}

    def check(self, node: ast.expr) -> _Term:
        return _Term(*self._rebuild(node), node)

    def _check_all(self, nodes: list[ast.expr], expected: ValueType) -> list[ast.expr]:
        return [_require(self.check(node), expected) for node in nodes]

    def _rebuild(self, node: ast.expr) -> tuple[ast.expr, ValueType]:
        if name := read_dotted_name(node):
            return self._name(name)
        match node:
            case ast.Constant(value=value):
                return _constant(value if isinstance(value, bool) else read_constant(node))
            case ast.BoolOp(op=op, values=values):
                return _call("all" if isinstance(op, ast.And) else "any", self._check_all(values, CONDITION)), CONDITION
            case ast.UnaryOp(op=op, operand=operand) if not isinstance(op, ast.Invert):
                type_ = CONDITION if isinstance(op, ast.Not) else NUMBER
                return ast.UnaryOp(op, _require(self.check(operand), type_)), type_
            case ast.BinOp(op=op) if type(op) in ARITHMETIC:
                return self._arithmetic(node), NUMBER
            case ast.Compare():
                return self._chain(node), CONDITION
            case ast.Call(func=ast.Name(id=function)):
                return self._function(function, node)
        raise BadInputError(
            f"{quote_node(node)} is not allowed, because expressions cannot run code; "
            "use names, numbers, arithmetic, comparisons, and, or, not and the functions over events"
        )

    def _slot(self, label: str, slot: str, type_: ValueType) -> tuple[ast.expr, ValueType]:
        self.shown[label] = slot
        return ast.Name(slot), type_

    def _name(self, name: str) -> tuple[ast.expr, ValueType]:
        if name.casefold() in NAMED_CONSTANTS:
            return _constant(NAMED_CONSTANTS[name.casefold()])
        if found := find_name(name, self.scope.measures):
            measure = self.scope.measures[found]
            slot = f"measure:{measure.digest}"
            self.needs.include(measure.needs)
            self.needs.measures[slot] = measure.tree
            return self._slot(found, slot, measure.type)
        if name.casefold() == TIME_SLOT:
            return self._slot(TIME_SLOT, TIME_SLOT, NUMBER)
        if found := find_name(name, self.scope.gauges):
            self.needs.gauges[gauge_slot(found)] = found
            return self._slot(found, gauge_slot(found), ValueType.of(self.scope.gauges[found]))
        if find_name(name, self.scope.measure_names):
            raise BadInputError(f"the measure {quote(name)} is not defined yet; a measure can use only those above it")
        for gauge in self.scope.gauges:
            if gauge.casefold().startswith(f"{name.casefold()}."):
                raise BadInputError(f"{quote(name)} is a group of gauges; name one of them, such as {gauge!r}")
        raise BadInputError(unknown("name", name, [TIME_SLOT, *self.scope.measures, *self.scope.gauges]))

    def _arithmetic(self, node: ast.BinOp) -> ast.expr:
        if isinstance(node.op, ast.Pow):
            match node.right.operand if isinstance(node.right, ast.UnaryOp) else node.right:
                case ast.Constant(value=int() | float() as exponent) if exponent <= EXPONENT_MAX:
                    pass
                case _:
                    raise BadInputError(
                        f"{quote_node(node.right)} is not allowed as an exponent; "
                        f"write a number from -{EXPONENT_MAX} to {EXPONENT_MAX}"
                    )
        left, right = self._check_all([node.left, node.right], NUMBER)
        return ast.BinOp(left, node.op, right)

    def _chain(self, node: ast.Compare) -> ast.expr:
        """`a < b < c` becomes `all(a < b, b < c)`, so that an unknown link cannot hide a false one."""
        if any(isinstance(op, ast.In | ast.NotIn) for op in node.ops):
            return self._membership(node)
        terms = [self.check(operand) for operand in (node.left, *node.comparators)]
        links = [self._compare(left, op, right) for op, (left, right) in zip(node.ops, pairwise(terms), strict=True)]
        return links[0] if len(links) == 1 else _call("all", links)

    def _membership(self, node: ast.Compare) -> ast.expr:
        match node.comparators:
            case [ast.List(elts=[_, *_] as choices) | ast.Tuple(elts=[_, *_] as choices)]:
                subject = self.check(node.left)
                found = _call("any", [self._compare(subject, ast.Eq(), self.check(choice)) for choice in choices])
                return found if isinstance(node.ops[0], ast.In) else ast.UnaryOp(ast.Not(), found)
        raise BadInputError(f"{quote_node(node)} needs a list of values; write NAME in [A, B]")

    def _compare(self, left: _Term, op: ast.cmpop, right: _Term) -> ast.expr:
        if type(op) not in _EQUALITIES:
            return ast.Compare(_require(left, NUMBER), [op], [_require(right, NUMBER)])
        # A chain repeats its middle terms, so chains of conditions inside chains would double at every level.
        if CONDITION in (left.type, right.type) and not all(isinstance(term.tree, _LEAVES) for term in (left, right)):
            raise BadInputError("conditions cannot be compared with == or !=; join them with and, or and not")
        if left.type.kind != right.type.kind and NULL not in (left.type, right.type):
            types = " and ".join(f"{quote_node(term.source)} is {term.type}" for term in (left, right))
            raise BadInputError(f"{types}; compare like with like")
        return ast.Compare(self._normalised(left, right), [_EQUALITIES[type(op)]()], [self._normalised(right, left)])

    def _normalised(self, term: _Term, other: _Term) -> ast.expr:
        match term.tree:
            case ast.Constant(value=str() as text) if other.type.vocabulary:
                return ast.Constant(self.scope.normalise_constant(text, other.type, ast.unparse(other.source)))
        return term.tree

    def _function(self, name: str, call: ast.Call) -> tuple[ast.expr, ValueType]:
        function = match_name("function", name, {**ACCUMULATORS, **NUMERIC_FUNCTIONS})
        if function == "abs" and (len(call.args) != 1 or call.keywords):
            raise BadInputError(f"{quote_node(call)} has the wrong arguments; write abs(NUMBER)")
        if function == "abs" or (function in NUMERIC_FUNCTIONS and len(call.args) > 1 and not call.keywords):
            return _call(function, self._check_all(call.args, NUMBER)), NUMBER
        aggregate, type_ = _check_aggregate(function, call, self.scope)
        self.needs.aggregates[str(aggregate)] = aggregate
        return self._slot(str(aggregate), str(aggregate), type_)


def _constant(value: bool | int | float | str | None) -> tuple[ast.expr, ValueType]:
    return ast.Constant(value), {bool: CONDITION, str: TEXT, type(None): NULL}.get(type(value), NUMBER)


def _check_aggregate(function: str, call: ast.Call, scope: ExpressionScope) -> tuple[Aggregate, ValueType]:
    """Checks a call of an aggregate function, such as `mean('reading.level', site='north')`."""
    is_percentile = function == "percentile"
    match call.args:
        case [ast.Constant(value=str() as subject), *rest] if len(rest) == is_percentile:
            kind, field = _event_and_field(function, subject, scope)
        case _:
            form = "'EVENT.FIELD'" if function in _NEED_A_FIELD else "'EVENT'"
            form += ", 99" if is_percentile else ""
            raise BadInputError(
                f"{quote_node(call)} has the wrong arguments; write {function}({form}, FIELD=VALUE, ...)"
            )
    percent = _percent(rest[0]) if is_percentile else None
    aggregate = Aggregate(function, kind, field, _filters(kind, call.keywords, scope), percent)
    return aggregate, scope.fields(kind)[field] if field else NUMBER


def _event_and_field(function: str, subject: str, scope: ExpressionScope) -> tuple[str, str | None]:
    kind, dot, field = subject.partition(".")
    kind = match_name("event", kind, scope.events)
    fields = scope.fields(kind)
    number = next(name for name, type_ in fields.items() if type_ == NUMBER)
    remedy = f"name a numeric field, as in {function}('{kind}.{number}')"
    if not dot:
        if function in _NEED_A_FIELD:
            raise BadInputError(f"{function}({subject!r}) needs a field; {remedy}")
        return kind, None
    if function in _TAKE_NO_FIELD:
        raise BadInputError(f"{function}({subject!r}) takes no field; write {function}({kind!r})")
    field = match_name(f"field of {kind}", field, fields)
    if fields[field] != NUMBER and function not in _TAKE_ANY_FIELD:
        raise BadInputError(f"{kind}.{field} is text; {remedy}")
    return kind, field


def _percent(node: ast.expr) -> Number:
    percent = read_constant(node)
    if not isinstance(percent, int | float) or not 0 <= percent <= 100:
        raise BadInputError(f"{quote_node(node)} is not a percentile; write a number from 0 to 100")
    return percent


def _filters(
    kind: str, keywords: list[ast.keyword], scope: ExpressionScope
) -> tuple[tuple[str, tuple[GaugeValue, ...]], ...]:
    fields = scope.fields(kind)
    filters = {}
    for keyword in keywords:
        key = match_name(f"field of {kind}", keyword.arg or "**", fields)
        if key in filters:
            raise BadInputError(f"the filter {key!r} is given twice; to allow several values, write {key}=[A, B]")
        values = {scope.normalise_constant(value, fields[key], key) for value in read_constants(keyword.value)}
        filters[key] = tuple(sorted(values, key=repr))
    return tuple(sorted(filters.items()))
