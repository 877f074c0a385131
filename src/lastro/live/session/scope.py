"""The names that a session's expressions see."""

from __future__ import annotations

import math
import operator
from collections.abc import Callable, Iterable, Mapping
from functools import partial
from typing import TYPE_CHECKING, Any, get_args

from lastro.core.errors import BadInputError
from lastro.core.names import unknown
from lastro.core.plugins import guard
from lastro.live.errors import GapError
from lastro.live.profile.expressions import compile_expression
from lastro.live.profile.model import Gap, NumberType
from lastro.live.profile.scripts import script_functions
from lastro.live.structures import ADDRESS, Record

if TYPE_CHECKING:
    from lastro.live.session.session import Session

RANGE_MAX = 10_000_000


def _range(*bounds: int) -> range:
    if len(numbers := range(*bounds)) > RANGE_MAX:
        raise ValueError(f"a range has at most {RANGE_MAX:,} numbers")
    return numbers


_PLAIN_FUNCTIONS: list[Any] = [abs, all, any, bool, dict, enumerate, float, hex, int, len, list, max, min, round, set]
_PLAIN_FUNCTIONS += [sorted, str, sum, zip, math.ceil, math.floor, math.hypot]
_GENERAL = {function.__name__: function for function in _PLAIN_FUNCTIONS}
_GENERAL |= {"range": _range, "first": lambda items: next(iter(items), None)}
BUILT_IN = (
    *_GENERAL,
    *get_args(NumberType),
    "text",
    "array",
    "linked",
    "write",
    "allocate",
    "function",
    "step",
    "base",
)


class Scope:
    def __init__(self, session: Session, settings: Mapping[str, Any], base: int) -> None:
        profile, memory = session.profile, session.memory
        self._structures = profile.structures
        constants = {**profile.constants, **profile.builds[session.build.name].constants}
        absent = Gap(unknown=f"the profile does not give it for the build {session.build.name}")
        self._computed: dict[str, str | Gap] = {
            name: absent for each in profile.builds.values() for name in each.constants
        }
        self._computed |= {**profile.values, **{name: gap for name, gap in constants.items() if isinstance(gap, Gap)}}
        self._fixed: dict[str, Any] = {
            **_GENERAL,
            **{kind: partial(memory.number, kind) for kind in memory.formats},
            **{name: getattr(memory, name) for name in ("text", "array", "linked", "allocate")},
            **{"write": memory.write_number, "function": session.function, "step": session.step, "base": base},
            **settings,
            **{name: value for name, value in constants.items() if not isinstance(value, Gap)},
            **{name: partial(self.record, name) for name in profile.structures},
            **{name: partial(session.call, name) for name in profile.functions},
            **{name: partial(session.inject, name) for name in profile.commands},
            **{name: partial(_run_script, function, session) for name, function in script_functions(profile).items()},
        }

    def evaluate(self, code: str, names: Mapping[str, Any]) -> Any:
        return compile_expression(code)(lambda name: names[name] if name in names else self._look_up(name))

    def run(self, steps: Iterable[str], names: dict[str, Any]) -> Any:
        """Gives the last step's value. `names` gains what the steps name."""
        value = None
        for step in steps:
            value = self.evaluate(step, names)
            if target := compile_expression(step).target:
                names[target] = value
        return value

    def define(self, steps: Iterable[str]) -> None:
        """What these steps name is seen by every expression from now on."""
        names: dict[str, Any] = {}
        self.run(steps, names)
        self._fixed |= names

    def known(self, name: str, code: str | Gap) -> Any:
        return self.evaluate(_unless_gap(name, code), {})

    def record(self, structure: str, address: Any) -> Record | None:
        if not address:
            return None
        return Record(operator.index(address), self._structures[structure], partial(self._read_field, structure))

    def _look_up(self, name: str) -> Any:
        if name in self._fixed:
            return self._fixed[name]
        if name in self._computed:
            return self.known(name, self._computed[name])
        raise BadInputError(unknown("name", name, [*self._computed, *self._fixed]))

    def _read_field(self, structure: str, record: Record, field: str) -> Any:
        def look_up(name: str) -> Any:
            # A field may have the name of the very thing that it is computed from, as `text = "text(this)"` has.
            return record[name] if name == ADDRESS or (name in record.fields and name != field) else self._look_up(name)

        return compile_expression(_unless_gap(f"{structure}.{field}", self._structures[structure][field]))(look_up)


def _unless_gap(name: str, code: str | Gap) -> str:
    if isinstance(code, Gap):
        raise GapError(f"{name} is not known: {code.unknown}")
    return code


def _run_script(function: Callable[..., Any], session: Session, *arguments: Any, **named: Any) -> Any:
    with guard("script", BadInputError):
        return function(session, *arguments, **named)
