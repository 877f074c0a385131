"""Validates a scenario and converts it to the program's own numbers and coordinates, without the program."""

import dataclasses
import itertools
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from string import Formatter
from typing import Any

from pydantic import TypeAdapter, ValidationError

from lastro.core.errors import BadInputError, in_file
from lastro.core.names import find_name, match_name, quote
from lastro.core.validation import explain
from lastro.lab.engine import Field, Request
from lastro.lab.group_placement import group_positions
from lastro.live.engine.schema import MEMBERS_MAX
from lastro.live.profile.model import GaugeSpec, Parameter, Profile, SetupSection


@dataclass(frozen=True)
class SubjectSelector:
    """The subjects that a command applies to. They are looked up when the command is due."""

    tags: list[str]
    labels: dict[str, int]


@dataclass(frozen=True)
class PlannedAction:
    """One run of the steps of a setup section or of a command, with the values that they see."""

    name: str
    names: dict[str, Any]
    tag: str | None = None


class ResolvedScenario:
    """A scenario's setup, commands and gauges, with every name resolved to the program's number for it."""

    def __init__(
        self, profile: Profile, request: Request, setup: Any, command: Any, events: Mapping[str, Mapping[str, Field]]
    ) -> None:
        for path in request.overrides:
            raise BadInputError(
                "an original is measured as it is, and cannot be tuned; remove this", ("overrides", path)
            )
        assert profile.engine
        self.profile, self.table, self.request, self.events = profile, profile.engine, request, events
        self.numbers = {name: dict(self.table.names.get(name, {})) for name in self.table.vocabularies}
        self.setup: list[PlannedAction] = []
        self.commands: list[PlannedAction] = []
        self._tags: list[str] = []
        with in_file(None, ("setup",)):
            for name, entry in _validate(setup, request.setup).items():
                with in_file(None, (name,)):
                    self.setup += self._section(name, self.table.setup[name], entry)
        with in_file(None, ("commands",)):
            for index, given in enumerate(_validate(list[command], list(request.commands))):
                with in_file(None, (index,)):
                    self.commands.append(self._command(given))
        self.readings = dict(self._readings())

    @property
    def gauges(self) -> Mapping[str, Field]:
        return {
            name: Field("text", gauge.vocabulary) if gauge.vocabulary else Field("number")
            for name, (gauge, _) in self.readings.items()
        }

    @property
    def vocabularies(self) -> Mapping[str, Sequence[str]]:
        names = {name: list(numbers) for name, numbers in self.numbers.items()}
        return {**names, "tag": self._tags, "command": list(self.table.commands)}

    @property
    def canonical(self) -> Request:
        setup, commands = (
            [_casefolded(dataclasses.asdict(action)) for action in actions] for actions in (self.setup, self.commands)
        )
        return dataclasses.replace(self.request, setup={"acts": setup}, commands=commands)

    def name_of(self, vocabulary: str, number: int | None) -> str | None:
        return next((name for name, each in self.numbers[vocabulary].items() if each == number), None)

    def _section(self, name: str, section: SetupSection, entry: Any) -> Iterator[PlannedAction]:
        if section.shape == "one" and entry is not None:
            yield PlannedAction(name, self._resolve(section.keys, entry))
        elif section.shape == "named":
            yield from self._named(name, section, entry)
        elif section.shape == "subjects":
            if sum(group["count"] for group in entry) > MEMBERS_MAX:
                raise BadInputError(f"there are more than {MEMBERS_MAX:,} subjects; place fewer")
            for index, group in enumerate(entry):
                with in_file(None, (index,)):
                    yield from self._members(name, section, group)

    def _named(self, name: str, section: SetupSection, entries: Mapping[str, Any]) -> Iterator[PlannedAction]:
        assert section.vocabulary
        if len(entries) > len(section.numbers):
            raise BadInputError(f"the program has room for {len(section.numbers)} of these; give fewer")
        numbers = self.numbers[section.vocabulary]
        for (own_name, entry), number in zip(entries.items(), section.numbers, strict=False):
            with in_file(None, (own_name,)):
                if "." in own_name or find_name(own_name, numbers):
                    raise BadInputError("this name contains a dot, or is taken in some letter case; choose another")
                numbers[own_name] = number
                yield PlannedAction(name, {**self._resolve(section.keys, entry), section.vocabulary: number})

    def _members(self, name: str, section: SetupSection, group: Mapping[str, Any]) -> Iterator[PlannedAction]:
        if (group["at"] is None) == (group["area"] is None):
            raise BadInputError("it has no position, or two; give one of 'at' and 'area'")
        if group["area"] and min(group["area"][2:]) <= 0:
            raise BadInputError(f"{quote(group['area'])} is empty; a rectangle is [x, y, width, height]", ("area",))
        names, tag = self._resolve(section.keys, group), self._register_tag(group["tag"])
        for point in group_positions(group["count"], group["at"], group["area"], section.spacing):
            yield PlannedAction(name, {**names, "at": self._position(point)}, tag)

    def _command(self, given: Mapping[str, Any]) -> PlannedAction:
        if "do" not in given:
            raise BadInputError(f"the profile {self.profile.name!r} has no commands for scenarios; remove this one")
        keys = self.table.commands[given["do"]].keys
        names = self._resolve(keys, given)
        return PlannedAction(
            given["do"], names, next((names[name] for name, key in keys.items() if key.type == "tag"), None)
        )

    def _resolve(self, keys: Mapping[str, Parameter], given: Mapping[str, Any]) -> dict[str, Any]:
        resolved = {}
        for name, key in keys.items():
            with in_file(None, (name,)):
                resolved[name] = None if given[name] is None else self._value(key.type, given[name])
        return resolved

    def _value(self, kind: str, value: Any) -> Any:
        if kind in self.numbers:
            return self.numbers[kind][match_name(kind, value, self.numbers[kind])]
        if kind == "subjects" and isinstance(value, dict):
            labels = {match_name("label", label, self.table.labels): name for label, name in value.items()}
            return SubjectSelector([], {label: self._value(label, name) for label, name in labels.items()})
        if kind == "subjects":
            if not value:
                raise BadInputError("this selects no subject; give a tag")
            return SubjectSelector(
                [match_name("tag", tag, self._tags) for tag in ([value] if isinstance(value, str) else value)], {}
            )
        return self._position(value) if kind == "place" else self._register_tag(value) if kind == "tag" else value

    def _position(self, point: Sequence[float]) -> list[float]:
        return [
            round(each * scale + origin, 6)
            for each, scale, origin in zip(point, self.table.scale, self.table.origin, strict=True)
        ]

    def _register_tag(self, tag: str | None) -> str | None:
        """Tags match in any letter case, and the first spelling is kept."""
        if tag is not None and not find_name(tag, self._tags):
            self._tags.append(tag)
        return tag and find_name(tag, self._tags)

    def _readings(self) -> Iterator[tuple[str, tuple[GaugeSpec, dict[str, int]]]]:
        """By name, each gauge and the numbers that it sees."""
        for pattern, gauge in self.table.gauges.items():
            slots = [slot for _, slot, _, _ in Formatter().parse(pattern) if slot]
            for names in itertools.product(*(self.numbers[slot] for slot in slots)):
                chosen = dict(zip(slots, names, strict=True))
                numbers = {slot: self.numbers[slot][name] for slot, name in chosen.items()}
                yield pattern.format_map(chosen), (gauge, numbers)


def _validate(model: Any, given: Any) -> Any:
    adapter = TypeAdapter(model)
    try:
        return adapter.dump_python(adapter.validate_python(given))
    except ValidationError as error:
        raise explain(error, model) from None


def _casefolded(value: Any) -> Any:
    """Letter case must not change a scenario's hash."""
    if isinstance(value, dict):
        return {key: _casefolded(inner) for key, inner in value.items()}
    if isinstance(value, list):
        return [_casefolded(inner) for inner in value]
    return value.casefold() if isinstance(value, str) else value
