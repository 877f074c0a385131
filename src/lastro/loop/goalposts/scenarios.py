"""Finds the edits that make a scenario less strict, such as a wider tolerance or a removed assertion."""

import ast
import math
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import takewhile

from lastro.core.names import find_name
from lastro.lab.expressions.syntax import read_dotted_name
from lastro.lab.scenario.model import Scenario, Tolerance

_FIXED_FIELDS = ("seed", "tuning", "overrides", "setup", "commands", "steps", "window", "stop_when")
_STRICTER = {ast.Lt: -1, ast.LtE: -1, ast.Gt: 1, ast.GtE: 1}
"""For each comparison operator, the direction that makes its bound tighter."""


def find_loosenings(old: Scenario, new: Scenario, *, is_plain: bool) -> Iterator[str]:
    """`is_plain` says that the remake is a plain program, which has no timelines and one tuning."""
    for name in _FIXED_FIELDS:
        if getattr(old, name) != getattr(new, name) and not (is_plain and name == "tuning"):
            yield f"its {Scenario.model_fields[name].alias or name} is changed"
    for assertion in old.assertions:
        if not any(_implies(other, assertion) for other in new.assertions):
            yield f"the assertion `{assertion}` is removed or loosened"
    for name, expression in old.measures.items():
        if _tree(new.measures.get(name, "")) != _tree(expression):
            yield f"the measure {name} is {'changed' if name in new.measures else 'removed'}"
    if dropped := {kind.casefold() for kind in old.record} - {kind.casefold() for kind in new.record}:
        yield f"{', '.join(sorted(dropped))} is no longer recorded"
    yield from _shadowed_names(old, new)
    yield from _loosened_tolerances(old, new)
    yield from () if is_plain else _new_measure_tolerances(old, new)


def _shadowed_names(old: Scenario, new: Scenario) -> Iterator[str]:
    """A measure hides a gauge of its name from the expressions below it, and so changes what they say."""
    for owner, text in [*old.measures.items(), *((None, each) for each in (*old.assertions, old.stop_when or ""))]:
        visible = [_measures_above(scenario, owner) for scenario in (old, new)]
        for name in sorted(_names_in(text) & (visible[0] ^ visible[1]) & _measures_above(new, None)):
            yield f"the measure {name} changes what that name means in `{text}`"


def _measures_above(scenario: Scenario, owner: str | None) -> set[str]:
    return {name.casefold() for name in takewhile(lambda name: name != owner, scenario.measures)}


def _names_in(expression: str) -> set[str]:
    with suppress(SyntaxError, ValueError, RecursionError):
        nodes = list(ast.walk(ast.parse(expression.strip(), mode="eval")))
        functions = [node.func for node in nodes if isinstance(node, ast.Call)]
        return {name.casefold() for node in nodes if node not in functions and (name := read_dotted_name(node))}  # type: ignore[arg-type]
    return set()


def _new_measure_tolerances(old: Scenario, new: Scenario) -> Iterator[str]:
    """A measure's tolerance also widens the timelines, and loosens the events that the measure uses."""
    earlier = [(each, old.measures[name]) for name, each in _measure_tolerances(old) if not each.is_any]
    share = max((each.amount for each, _ in earlier if each.is_percentage), default=0)
    delay_s = max((each.amount for each, text in earlier if not each.is_percentage and _is_time(text)), default=0)
    measured = {kind for text in old.measures.values() for kind in _kinds_in(text)}
    unmeasured = {kind.casefold() for kind in old.record} | {
        kind for text in old.assertions for kind in _kinds_in(text)
    }
    for name, now in _measure_tolerances(new):
        if name in old.measures or now.is_any or not now.amount:
            continue
        opening, text = f"the tolerance of the new measure {name}, {now.as_written()},", new.measures[name]
        if now.amount > (share if now.is_percentage else delay_s if _is_time(text) else math.inf):
            yield f"{opening} also widens the timelines' tolerance"
        elif kinds := sorted(_kinds_in(text) & (unmeasured - measured)):
            yield f"{opening} excuses {', '.join(kinds)} happening on one side only"
        elif (source := _sole_source(text)) and source[0] in measured | unmeasured:
            same = [each for each, other in earlier if _sole_source(other) == source]
            if all(_is_looser(now, each) for each in same):
                yield f"{opening} also loosens the comparison of each {source[0]} event"


def _sole_source(expression: str) -> tuple[str, ...] | None:
    """For a measure that is one call, whose tolerance each event has too: its kind, its field and its filters."""
    with suppress(SyntaxError, ValueError, RecursionError):
        match ast.parse(expression.strip(), mode="eval").body:
            case ast.Call(ast.Name(function), [ast.Constant(str(source)), *_], filters):
                kind, _, field = source.casefold().partition(".")
                if function.casefold() == "count" or (not field and function.casefold() in ("total", "rate")):
                    return kind, "", *map(ast.dump, filters)
                return None if field in ("", "t", "tick") else (kind, field, *map(ast.dump, filters))
    return None


def _measure_tolerances(scenario: Scenario) -> list[tuple[str, Tolerance]]:
    names = ((find_name(written, scenario.measures), each) for written, each in scenario.tolerance.items())
    return [(name, each) for name, each in names if name]


def _is_time(expression: str) -> bool:
    """Whether the value may be a time. The engine is not asked, so any field of an event is assumed to be one."""
    return bool(re.fullmatch(r"(?is)[\s(]*(t|(first|last)\s*\(.*|(min|max)\s*\(.*\.t['\"].*)[\s)]*", expression))


def _kinds_in(expression: str) -> set[str]:
    return {kind.casefold() for kind in re.findall(r"\(\s*['\"](\w+)", expression)}


def _loosened_tolerances(old: Scenario, new: Scenario) -> Iterator[str]:
    for name, now in new.tolerance.items():
        then = old.tolerance.get(name)
        is_fresh = find_name(name, new.measures) and not find_name(name, old.measures)
        if not is_fresh and _is_looser(now, then):
            earlier = then.as_written() if then else "none"
            yield f"the tolerance of {name} is loosened from {earlier} to {now.as_written()}"
    # Naming a timeline is what gets it recorded.
    for name in (name for name in old.tolerance if name not in new.tolerance and name not in old.measures):
        if not old.tolerance[name].is_any:
            yield f"the tolerance of {name} is removed"


def _is_looser(now: Tolerance, then: Tolerance | None) -> bool:
    if then is None:
        return now.amount > 0
    return not then.is_any and now.amount > (then.amount if now.is_percentage == then.is_percentage else 0)


def _tree(expression: str) -> str:
    """The expression's syntax tree as text, which is the same for every spacing and quoting."""
    with suppress(SyntaxError, ValueError, RecursionError):
        return ast.dump(ast.parse(expression.strip(), mode="eval").body)
    return expression


def _implies(new: str, old: str) -> bool:
    """Whether `new` is the same assertion as `old`, or the same with a tighter bound."""
    if _tree(new) == _tree(old):
        return True
    with suppress(SyntaxError, ValueError, TypeError, RecursionError):
        match [ast.parse(each.strip(), mode="eval").body for each in (old, new)]:
            case [ast.Compare(left, [test], [bound]), ast.Compare(other, [new_test], [new_bound])]:
                if ast.dump(left) == ast.dump(other) and type(test) is type(new_test):
                    moved = ast.literal_eval(new_bound) - ast.literal_eval(bound)
                    return bool(moved * _STRICTER.get(type(test), 0) > 0)
    return False
