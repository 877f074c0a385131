"""A scenario in the program's own numbers, checked without the program."""

import dataclasses
import itertools
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from string import Formatter
from typing import Any

from pydantic import TypeAdapter, ValidationError

from lastro.core.errors import BadInputError, in_file
from lastro.core.names import find_name, match_name, quote
from lastro.core.validation import explain
from lastro.lab.engine import Field, Request, Run
from lastro.lab.group_placement import spread
from lastro.live.engine.schema import MEMBERS_MAX
from lastro.live.profile.model import Gauge, Key, Profile, Section


@dataclass(frozen=True)
class Choice:
    """Which subjects a command means. They are looked up when it is due."""

    tags: list[str]
    labels: dict[str, int]


@dataclass(frozen=True)
class Act:
    """One run of a section's or a verb's steps."""

    name: str
    names: dict[str, Any]
    tag: str | None = None


class ProfilePlan:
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
        self.setup: list[Act] = []
        self.orders: list[Act] = []
        self._tags: list[str] = []
        with in_file(None, ("setup",)):
            for name, entry in _validate(setup, request.setup).items():
                with in_file(None, (name,)):
                    self.setup += self._section(name, self.table.setup[name], entry)
        with in_file(None, ("commands",)):
            for index, given in enumerate(_validate(list[command], list(request.commands))):
                with in_file(None, (index,)):
                    self.orders.append(self._order(given))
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
        setup, orders = ([_folded(dataclasses.asdict(act)) for act in acts] for acts in (self.setup, self.orders))
        return dataclasses.replace(self.request, setup={"acts": setup}, commands=orders)

    def name_of(self, vocabulary: str, number: int | None) -> str | None:
        return next((name for name, each in self.numbers[vocabulary].items() if each == number), None)

    def start(self, kinds: Collection[str]) -> Run:
        from lastro.live.engine.run import ProfileRun

        return ProfileRun(self, kinds)

    def _section(self, name: str, section: Section, entry: Any) -> Iterator[Act]:
        if section.shape == "one" and entry is not None:
            yield Act(name, self._resolve(section.keys, entry))
        elif section.shape == "named":
            yield from self._named(name, section, entry)
        elif section.shape == "subjects":
            if sum(group["count"] for group in entry) > MEMBERS_MAX:
                raise BadInputError(f"these are more than {MEMBERS_MAX:,}; place fewer")
            for index, group in enumerate(entry):
                with in_file(None, (index,)):
                    yield from self._members(name, section, group)

    def _named(self, name: str, section: Section, entries: Mapping[str, Any]) -> Iterator[Act]:
        assert section.vocabulary
        if len(entries) > len(section.numbers):
            raise BadInputError(f"the program has room for {len(section.numbers)} of these; give fewer")
        numbers = self.numbers[section.vocabulary]
        for (own_name, entry), number in zip(entries.items(), section.numbers, strict=False):
            with in_file(None, (own_name,)):
                if "." in own_name or find_name(own_name, numbers):
                    raise BadInputError("this name holds a dot, or is taken in some letter case; choose another")
                numbers[own_name] = number
                yield Act(name, {**self._resolve(section.keys, entry), section.vocabulary: number})

    def _members(self, name: str, section: Section, group: Mapping[str, Any]) -> Iterator[Act]:
        if (group["at"] is None) == (group["area"] is None):
            raise BadInputError("say where it stands; give one of 'at' and 'area'")
        if group["area"] and min(group["area"][2:]) <= 0:
            raise BadInputError(f"{quote(group['area'])} is empty; a rectangle is [x, y, width, height]", ("area",))
        names, tag = self._resolve(section.keys, group), self._learn(group["tag"])
        for spot in spread(group["count"], group["at"], group["area"], section.spacing):
            yield Act(name, {**names, "at": self._place(spot)}, tag)

    def _order(self, given: Mapping[str, Any]) -> Act:
        if "do" not in given:
            raise BadInputError(f"the profile {self.profile.name!r} has no commands for scenarios; remove this one")
        keys = self.table.commands[given["do"]].keys
        names = self._resolve(keys, given)
        return Act(given["do"], names, next((names[name] for name, key in keys.items() if key.type == "tag"), None))

    def _resolve(self, keys: Mapping[str, Key], given: Mapping[str, Any]) -> dict[str, Any]:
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
            return Choice([], {label: self._value(label, name) for label, name in labels.items()})
        if kind == "subjects":
            if not value:
                raise BadInputError("this names nobody; give a tag")
            return Choice(
                [match_name("tag", tag, self._tags) for tag in ([value] if isinstance(value, str) else value)], {}
            )
        return self._place(value) if kind == "place" else self._learn(value) if kind == "tag" else value

    def _place(self, spot: Sequence[float]) -> list[float]:
        return [
            round(each * scale + origin, 6)
            for each, scale, origin in zip(spot, self.table.scale, self.table.origin, strict=True)
        ]

    def _learn(self, tag: str | None) -> str | None:
        """The first spelling is the one that stays."""
        if tag is not None and not find_name(tag, self._tags):
            self._tags.append(tag)
        return tag and find_name(tag, self._tags)

    def _readings(self) -> Iterator[tuple[str, tuple[Gauge, dict[str, int]]]]:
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


def _folded(value: Any) -> Any:
    """Letter case must not change a scenario's hash."""
    if isinstance(value, dict):
        return {key: _folded(inner) for key, inner in value.items()}
    if isinstance(value, list):
        return [_folded(inner) for inner in value]
    return value.casefold() if isinstance(value, str) else value
