"""How one version of a scenario asks less than another."""

import ast
from collections.abc import Iterator
from contextlib import suppress

from lastro.lab.scenario import Scenario, Tolerance

_DECISIVE = ("seed", "tuning", "overrides", "setup", "commands", "steps", "window", "stop_when")
_STRICTER = {ast.Lt: -1, ast.LtE: -1, ast.Gt: 1, ast.GtE: 1}
"""The way in which a bound may move."""


def loosened(old: Scenario, new: Scenario) -> Iterator[str]:
    for name in _DECISIVE:
        if getattr(old, name) != getattr(new, name):
            yield f"its {Scenario.model_fields[name].alias or name} is changed"
    for assertion in old.assertions:
        if not any(_implies(other, assertion) for other in new.assertions):
            yield f"the assertion `{assertion}` is removed or loosened"
    for name, expression in old.measures.items():
        if _tree(new.measures.get(name, "")) != _tree(expression):
            yield f"the measure {name} is {'changed' if name in new.measures else 'removed'}"
    if dropped := {kind.casefold() for kind in old.record} - {kind.casefold() for kind in new.record}:
        yield f"{', '.join(sorted(dropped))} is no longer recorded"
    yield from _tolerances(old, new)


def _tolerances(old: Scenario, new: Scenario) -> Iterator[str]:
    for name, now in new.tolerance.items():
        then = old.tolerance.get(name)
        is_fresh = name in new.measures and name not in old.measures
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
    """The same for every spacing and quoting."""
    with suppress(SyntaxError, ValueError, RecursionError):
        return ast.dump(ast.parse(expression.strip(), mode="eval").body)
    return expression


def _implies(new: str, old: str) -> bool:
    """Whether it is the same assertion, or that with a tighter bound."""
    if _tree(new) == _tree(old):
        return True
    with suppress(SyntaxError, ValueError, TypeError, RecursionError):
        match [ast.parse(each.strip(), mode="eval").body for each in (old, new)]:
            case [ast.Compare(left, [test], [bound]), ast.Compare(other, [new_test], [new_bound])]:
                if ast.dump(left) == ast.dump(other) and type(test) is type(new_test):
                    moved = ast.literal_eval(new_bound) - ast.literal_eval(bound)
                    return bool(moved * _STRICTER.get(type(test), 0) > 0)
    return False
