"""Finds the type id of each message class: the number that identifies it on the wire."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import takewhile

from lastro.binary.wire.classes.constructors import ConstructorAnalysis
from lastro.binary.wire.classes.subclasses import MessageClass
from lastro.binary.wire.emulation.interpreter import Interpreter
from lastro.binary.wire.emulation.tagged_values import Value
from lastro.binary.wire.layouts import Field

SLOTS_MAX = 64
_GETTER_STEPS_MAX = 80
_LEADING_FIELDS = 4
_DISTINCT_SHARE_MIN = 0.75
FieldsByClass = Mapping[str, Sequence[Field]]


@dataclass
class TypeIds:
    """The type ids that one source gives: a getter's slot, the serialiser or the constructor."""

    ids: dict[str, int] = field(default_factory=dict)
    """The id of each class, by name."""
    source: str | None = None
    slot: int | None = None
    members: dict[str, int] = field(default_factory=dict)
    """For each class, the offset of the member that stores the id."""


class TypeIdFinder:
    """Tries each possible source of type ids, and picks the one that best distinguishes the classes."""

    def __init__(
        self, interpreter: Interpreter, family: Sequence[MessageClass], constructors: ConstructorAnalysis
    ) -> None:
        self.interpreter, self.family, self.constructors = interpreter, family, constructors

    def find(self, fields_by_class: FieldsByClass) -> TypeIds:
        """Prefers a getter, unless the sent bytes disagree with it: a getter might return the size instead."""
        getters = [found for found in self.getters() if self._is_distinctive(found)]
        sent = next(filter(self._is_distinctive, self._from_sent_fields(fields_by_class)), None)
        if sent is None:
            return max(getters, key=lambda found: len(set(found.ids.values())), default=TypeIds())
        for getter in getters:
            if all(getter.ids.get(name) == number for name, number in sent.ids.items()):
                return TypeIds(getter.ids, getter.source, getter.slot, getter.members | sent.members)
        return max([*getters, sent], key=lambda found: (len(set(found.ids.values())), found is sent))

    def getters(self) -> Iterator[TypeIds]:
        slot_count = min(len(message_class.vtable.slots) for message_class in self.family)
        return (self.from_slot(slot) for slot in range(min(slot_count, SLOTS_MAX)))

    def from_slot(self, slot: int) -> TypeIds:
        found, failures = TypeIds(source=f"slot {slot}", slot=slot), 0
        for message_class in self.family:
            value = self.interpreter.result(message_class.method(slot), _GETTER_STEPS_MAX)
            number = None if value is None else self._read_result(message_class, value, found)
            if number is not None and not self.interpreter.image.section_at(number):
                found.ids[message_class.name] = number
            elif (failures := failures + 1) > 2 and not found.ids:
                break
        return found

    def _read_result(self, message_class: MessageClass, value: Value, found: TypeIds) -> int | None:
        """The constant that a getter returned. A narrow result leaves the rest of the register unchanged."""
        tags, space = value.byte_tags(self.interpreter.image.pointer_bytes), self.interpreter.space
        if (start := tags[0]) is None:
            return value.part(0, sum(1 for _ in takewhile(lambda tag: tag is None, tags))).number
        if not isinstance(start, int) or not space.is_message(start):
            return None
        found.members[message_class.name] = start - space.object
        return self._constructed(
            message_class, start - space.object, sum(tag == start + at for at, tag in enumerate(tags))
        )

    def _constructed(self, message_class: MessageClass, offset: int, size: int) -> int | None:
        constants = self.constructors.constants(message_class.vtables[0][1])
        locations = range(offset, offset + size)
        return (
            int.from_bytes([constants[at] for at in locations], "little")
            if constants.keys() >= set(locations)
            else None
        )

    def _from_sent_fields(self, fields_by_class: FieldsByClass) -> Iterator[TypeIds]:
        def constant(message_class: MessageClass, part: Field) -> int | None:
            return part.value

        def constructed(message_class: MessageClass, part: Field) -> int | None:
            is_own = part.member is not None and not part.pointers
            return self._constructed(message_class, part.member or 0, part.width or 0) if is_own else None

        readers: dict[str, Callable[[MessageClass, Field], int | None]] = {
            "serialiser": constant,
            "constructor": constructed,
        }
        for source, read in readers.items():
            for index in range(_LEADING_FIELDS):
                found = TypeIds(source=source)
                for message_class in self.family:
                    for part in fields_by_class[message_class.name][index : index + 1]:
                        if part.is_integer and (number := read(message_class, part)) is not None:
                            found.ids[message_class.name] = number
                            found.members |= {} if part.member is None else {message_class.name: part.member}
                yield found

    def _is_distinctive(self, found: TypeIds) -> bool:
        distinct = len(set(found.ids.values()))
        return (
            2 * len(found.ids) > len(self.family) and distinct > 1 and distinct >= _DISTINCT_SHARE_MIN * len(found.ids)
        )
