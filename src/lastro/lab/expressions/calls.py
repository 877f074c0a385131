"""Checks a call of a function over events, such as `mean('reading.level', site='north')`."""

import ast

from lastro.core.errors import BadInputError
from lastro.core.names import match_name
from lastro.lab.decimal_arithmetic import Number
from lastro.lab.engine import GaugeValue
from lastro.lab.expressions.aggregates import Aggregate
from lastro.lab.expressions.scope import NUMBER, Scope, Type
from lastro.lab.expressions.syntax import read_constant, read_constants, show

_NEED_A_FIELD = ("total", "mean", "min", "max", "percentile")
_TAKE_NO_FIELD = ("count", "interval")
_TAKE_ANY_FIELD = ("first", "last")


def check_aggregate(function: str, call: ast.Call, scope: Scope) -> tuple[Aggregate, Type]:
    is_percentile = function == "percentile"
    match call.args:
        case [ast.Constant(value=str() as subject), *rest] if len(rest) == is_percentile:
            kind, field = _subject(function, subject, scope)
        case _:
            form = "'EVENT.FIELD'" if function in _NEED_A_FIELD else "'EVENT'"
            form += ", 99" if is_percentile else ""
            raise BadInputError(f"{show(call)} has the wrong arguments; write {function}({form}, FIELD=VALUE, ...)")
    percent = _percent(rest[0]) if is_percentile else None
    aggregate = Aggregate(function, kind, field, _filters(kind, call.keywords, scope), percent)
    return aggregate, scope.fields(kind)[field] if field else NUMBER


def _subject(function: str, subject: str, scope: Scope) -> tuple[str, str | None]:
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
        raise BadInputError(f"{show(node)} is not a percentile; write a number from 0 to 100")
    return percent


def _filters(kind: str, keywords: list[ast.keyword], scope: Scope) -> tuple[tuple[str, tuple[GaugeValue, ...]], ...]:
    fields = scope.fields(kind)
    filters = {}
    for keyword in keywords:
        key = match_name(f"field of {kind}", keyword.arg or "**", fields)
        if key in filters:
            raise BadInputError(f"the filter {key!r} is given twice; to allow several values, write {key}=[A, B]")
        values = {scope.spell(value, fields[key], key) for value in read_constants(keyword.value)}
        filters[key] = tuple(sorted(values, key=repr))
    return tuple(sorted(filters.items()))
