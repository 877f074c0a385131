"""The names that a session's expressions see."""

import operator
from collections.abc import Iterable, Mapping
from functools import partial
from typing import Any

from lastro.core.errors import BadInputError
from lastro.core.names import unknown
from lastro.live.errors import UnknownValueError
from lastro.live.process.memory import ProcessMemory
from lastro.live.profile.built_in_names import GENERAL_FUNCTIONS
from lastro.live.profile.expressions import compile_expression
from lastro.live.profile.model import Declarations, Profile, UnknownValue
from lastro.live.structures import ADDRESS, MemoryRecord


class ExpressionScope:
    """Evaluates expressions against a profile's constants, values and structures, and the session's own names."""

    def __init__(
        self,
        profile: Profile,
        build: str,
        memory: ProcessMemory,
        session_names: Mapping[str, Any],
        replaceable: Mapping[str, Any],
    ) -> None:
        """A name of the profile's comes before a declared one, and before one of `replaceable`."""
        declared = profile.declared.get(build, Declarations())
        self._structures: dict[str, Mapping[str, str | UnknownValue]] = {**declared.structures, **profile.structures}
        self._replaceable = {**{name: partial(self.record, name) for name in declared.structures}, **replaceable}
        self._declared_values = declared.values
        constants = {**profile.constants, **profile.builds[build].constants}
        absent = UnknownValue(unknown=f"the profile does not give it for the build {build}")
        self._computed: dict[str, str | UnknownValue] = {
            name: absent for each in profile.builds.values() for name in each.constants
        }
        self._computed |= {
            **profile.values,
            **{name: gap for name, gap in constants.items() if isinstance(gap, UnknownValue)},
        }
        unreached = UnknownValue(unknown="the program has not reached the hook that keeps it yet; step it until it has")
        self._computed |= {name: unreached for hook in profile.launch.hooks for name in hook.keep}
        self._fixed: dict[str, Any] = {
            **GENERAL_FUNCTIONS,
            **{kind: partial(memory.number, kind) for kind in memory.formats},
            **{name: getattr(memory, name) for name in ("text", "array", "linked", "allocate")},
            "write": memory.write_number,
            **{name: value for name, value in constants.items() if not isinstance(value, UnknownValue)},
            **{name: partial(self.record, name) for name in profile.structures},
            **session_names,
        }

    def evaluate(self, code: str, names: Mapping[str, Any]) -> Any:
        return compile_expression(code)(lambda name: names[name] if name in names else self._look_up(name))

    def run(self, steps: Iterable[str], names: dict[str, Any]) -> Any:
        """Run the steps, add the names that they assign to `names`, and return the last value."""
        value = None
        for step in steps:
            value = self.evaluate(step, names)
            if target := compile_expression(step).target:
                names[target] = value
        return value

    def define(self, steps: Iterable[str]) -> None:
        """Run the steps, and make the names that they assign visible to all later expressions."""
        names: dict[str, Any] = {}
        self.run(steps, names)
        self.add(names)

    def add(self, names: Mapping[str, Any]) -> None:
        self._fixed |= names

    def known(self, name: str, code: str | UnknownValue) -> Any:
        return self.evaluate(_require_known(name, code), {})

    def record(self, structure: str, address: Any) -> MemoryRecord | None:
        if not address:
            return None
        return MemoryRecord(operator.index(address), self._structures[structure], partial(self._read_field, structure))

    def _look_up(self, name: str) -> Any:
        if name in self._fixed:
            return self._fixed[name]
        if name in self._computed:
            return self.known(name, self._computed[name])
        if name in self._declared_values:
            return self.evaluate(self._declared_values[name], {})
        if isinstance(value := self._replaceable.get(name), BadInputError):
            raise BadInputError(value.problem)
        if value is not None:
            return value
        raise BadInputError(unknown("name", name, [*self._computed, *self._fixed, *self._replaceable]))

    def _read_field(self, structure: str, record: MemoryRecord, field: str) -> Any:
        def look_up(name: str) -> Any:
            # A field may have the name of the very thing that it is computed from, as `text = "text(this)"` has.
            return record[name] if name == ADDRESS or (name in record.fields and name != field) else self._look_up(name)

        return compile_expression(_require_known(f"{structure}.{field}", self._structures[structure][field]))(look_up)


def _require_known(name: str, code: str | UnknownValue) -> str:
    if isinstance(code, UnknownValue):
        raise UnknownValueError(f"{name} is not known: {code.unknown}")
    return code
