"""Finds the type id of each message class: the number that identifies it on the wire."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain, takewhile

from lastro.binary.wire.classes.constructed_ids import find_constructed_ids
from lastro.binary.wire.classes.constructors import ConstructorAnalysis
from lastro.binary.wire.classes.factory import Factory, find_factory
from lastro.binary.wire.classes.subclasses import MessageClass
from lastro.binary.wire.emulation.interpreter import Interpreter
from lastro.binary.wire.emulation.tagged_values import Value
from lastro.binary.wire.layouts import Field

SLOTS_MAX = 64
_GETTER_STEPS_MAX = 80
_LEADING_FIELDS = 4
_HEADER_BYTES_MAX = 64
_DISTINCT_SHARE_MIN = 0.75
FieldsByClass = Mapping[str, Sequence[Field]]


@dataclass
class TypeIds:
    """The type ids that one source gives: a getter's slot, the serialiser, the factory or the constructor."""

    ids: dict[str, int] = field(default_factory=dict)
    """The id of each class, by name."""
    source: str | None = None
    slot: int | None = None
    members: dict[str, int] = field(default_factory=dict)
    """For each class, the offset of the member that stores the id."""
    factory: Factory | None = None
    constructed: dict[str, int] = field(default_factory=dict)
    """The ids that classes are given where they are built. They fill the source's gaps, or contradict it."""

    def of(self, name: str) -> tuple[int | None, str | None]:
        """A class's id, and its source."""
        if name in self.ids:
            return self.ids[name], self.source
        return (self.constructed[name], "constructor") if name in self.constructed else (None, None)


class TypeIdFinder:
    """Tries each possible source of type ids, and picks the one that best distinguishes the classes."""

    def __init__(
        self, interpreter: Interpreter, family: Sequence[MessageClass], constructors: ConstructorAnalysis
    ) -> None:
        self.interpreter, self.family, self.constructors = interpreter, family, constructors

    def find(self, fields_by_class: FieldsByClass) -> TypeIds:
        """Prefers a getter, unless the sent bytes disagree with it: a getter might return the size instead."""
        getters = [
            each for each in self.getters() if self._is_distinctive(each) and not _is_size(each, fields_by_class)
        ]
        sent = next(filter(self._is_distinctive, self._from_sent_fields(fields_by_class)), None)
        if sent is None:
            return self._from_outside_the_serialiser(getters, fields_by_class)
        for getter in getters:
            if all(getter.ids.get(name) == number for name, number in sent.ids.items()):
                return TypeIds(getter.ids, getter.source, getter.slot, getter.members | sent.members)
        return max([*getters, sent], key=lambda found: (len(set(found.ids.values())), found is sent))

    def _from_outside_the_serialiser(self, getters: list[TypeIds], fields_by_class: FieldsByClass) -> TypeIds:
        """A factory that reads a buffer shows what is on the wire. One that is given a number may use another."""
        made = TypeIds()
        if factory := find_factory(self.constructors):
            ids = {each.name: factory.ids[at] for each in self.family if (at := each.vtables[0][1]) in factory.ids}
            made = TypeIds(ids, "factory", factory=factory)
        agreeing = [each for each in getters if made.ids and made.ids.items() <= each.ids.items()]
        if not agreeing and factory and factory.wire_offset is not None:
            return self.with_constructed(made, fields_by_class)
        if getters:
            getter = max(agreeing or getters, key=lambda found: len(set(found.ids.values())))
            return self.with_constructed(getter, fields_by_class)
        made, built = (self.with_constructed(each, fields_by_class) for each in (made, TypeIds()))
        if not (factory and made.constructed) and self._is_distinctive(TypeIds(built.constructed)):
            return built
        return made if factory else TypeIds()

    def with_constructed(self, found: TypeIds, fields_by_class: FieldsByClass) -> TypeIds:
        """Adds what is seen where messages are built: more ids, and the member that holds them."""
        offsets = [header_members(each, fields_by_class[each.name]) for each in self.family]
        shared = {offset for offset, count in Counter(chain(*offsets)).items() if 2 * count > len(offsets)}
        ids, member = find_constructed_ids(self.family, self.constructors, found.ids, shared)
        members = {} if member is None else {each.name: each.vtable.offset + member for each in self.family}
        return replace(found, constructed=ids, members=members | found.members)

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


def header_members(message_class: MessageClass, fields: Sequence[Field]) -> Sequence[int]:
    """The offsets in the base class that a header may send. For an imported one, all before the first member sent."""
    members = [each.pointers[0] if each.pointers else each.member for each in fields]
    offsets = [member - message_class.vtable.offset for member in members if member is not None]
    if not has_imported_header(fields):
        return offsets[:_LEADING_FIELDS]
    return range(min((each for each in offsets if each > 0), default=_HEADER_BYTES_MAX))


def has_imported_header(fields: Sequence[Field]) -> bool:
    return any(each.type == "imported" and each.member is None for each in fields)


def _is_size(getter: TypeIds, fields_by_class: FieldsByClass) -> bool:
    """Whether a getter returns each message's size on the wire, or that less a constant."""
    widths = {name: [each.width for each in fields_by_class[name]] for name in getter.ids}
    rests = [getter.ids[name] - sum(filter(None, each)) for name, each in widths.items() if None not in each[1:]]
    return len(rests) > 1 and len(set(rests)) == 1 and (rests[0] == 0 or len(rests) > 2)
