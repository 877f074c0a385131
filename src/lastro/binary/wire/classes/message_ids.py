"""Finds the number that tells each message class from the others."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import takewhile

from lastro.binary.wire.classes.constructors import Constructors
from lastro.binary.wire.classes.subclasses import Member
from lastro.binary.wire.emulation.interpreter import Interpreter
from lastro.binary.wire.emulation.values import Value
from lastro.binary.wire.layouts import Field

SLOTS_MAX = 64
_GETTER_STEPS_MAX = 80
_LEADING_FIELDS = 4
_DISTINCT_SHARE_MIN = 0.75
Wires = Mapping[str, Sequence[Field]]


@dataclass
class Identities:
    ids: dict[str, int] = field(default_factory=dict)
    """By class."""
    source: str | None = None
    slot: int | None = None
    members: dict[str, int] = field(default_factory=dict)
    """By class, the offset of the member that holds the id."""


class IdentityFinder:
    def __init__(self, interpreter: Interpreter, family: Sequence[Member], constructors: Constructors) -> None:
        self.interpreter, self.family, self.constructors = interpreter, family, constructors

    def find(self, wires: Wires) -> Identities:
        """A getter is preferred, unless what the messages send says otherwise: it might give their sizes."""
        getters = [found for found in self.getters() if self._is_telling(found)]
        sent = next(filter(self._is_telling, self._on_wire(wires)), None)
        if sent is None:
            return max(getters, key=lambda found: len(set(found.ids.values())), default=Identities())
        for getter in getters:
            if all(getter.ids.get(name) == number for name, number in sent.ids.items()):
                return Identities(getter.ids, getter.source, getter.slot, getter.members | sent.members)
        return max([*getters, sent], key=lambda found: (len(set(found.ids.values())), found is sent))

    def getters(self) -> Iterator[Identities]:
        slot_count = min(len(member.vtable.slots) for member in self.family)
        return (self.from_slot(slot) for slot in range(min(slot_count, SLOTS_MAX)))

    def from_slot(self, slot: int) -> Identities:
        found, failures = Identities(source=f"slot {slot}", slot=slot), 0
        for member in self.family:
            value = self.interpreter.result(member.method(slot), _GETTER_STEPS_MAX)
            number = None if value is None else self._read_result(member, value, found)
            if number is not None and not self.interpreter.image.section_at(number):
                found.ids[member.name] = number
            elif (failures := failures + 1) > 2 and not found.ids:
                break
        return found

    def _read_result(self, member: Member, value: Value, found: Identities) -> int | None:
        """A narrow result leaves the rest of the register as it was."""
        tags, space = value.spread(self.interpreter.image.pointer_bytes), self.interpreter.space
        if (start := tags[0]) is None:
            return value.part(0, sum(1 for _ in takewhile(lambda tag: tag is None, tags))).number
        if not isinstance(start, int) or not space.is_message(start):
            return None
        found.members[member.name] = start - space.object
        return self._constructed(member, start - space.object, sum(tag == start + at for at, tag in enumerate(tags)))

    def _constructed(self, member: Member, offset: int, size: int) -> int | None:
        constants = self.constructors.constants(member.vtables[0][1])
        places = range(offset, offset + size)
        return int.from_bytes([constants[at] for at in places], "little") if constants.keys() >= set(places) else None

    def _on_wire(self, wires: Wires) -> Iterator[Identities]:
        def constant(member: Member, part: Field) -> int | None:
            return part.value

        def constructed(member: Member, part: Field) -> int | None:
            is_own = part.member is not None and not part.pointers
            return self._constructed(member, part.member or 0, part.width or 0) if is_own else None

        readers: dict[str, Callable[[Member, Field], int | None]] = {"serialiser": constant, "constructor": constructed}
        for source, read in readers.items():
            for index in range(_LEADING_FIELDS):
                found = Identities(source=source)
                for member in self.family:
                    for part in wires[member.name][index : index + 1]:
                        if part.is_integer and (number := read(member, part)) is not None:
                            found.ids[member.name] = number
                            found.members |= {} if part.member is None else {member.name: part.member}
                yield found

    def _is_telling(self, found: Identities) -> bool:
        distinct = len(set(found.ids.values()))
        return (
            2 * len(found.ids) > len(self.family) and distinct > 1 and distinct >= _DISTINCT_SHARE_MIN * len(found.ids)
        )
