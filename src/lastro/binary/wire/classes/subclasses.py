"""Finds the concrete subclasses of a message base class, each with its vtable for that base."""

from collections.abc import Sequence
from dataclasses import dataclass

from lastro.binary.structure import Class, Vtable
from lastro.binary.wire.emulation.interpreter import Method
from lastro.core.errors import BadInputError
from lastro.core.names import match_name, quote


@dataclass(frozen=True)
class MessageClass:
    """A concrete message class, with what is needed to emulate an object of it."""

    name: str
    vtable: Vtable
    vtables: tuple[tuple[int, int], ...]
    """The offset and address of each of the class's vtables."""
    virtual_offsets: frozenset[int] = frozenset()
    """The offsets of its virtual bases."""
    vbtables: tuple[tuple[int, int], ...] = ()
    zeros: tuple[int, ...] = ()
    """The offsets of words that the compiler adds, and that are 0 in a finished object."""
    lacks_vbtable: bool = False

    def method(self, slot: int) -> Method:
        words = *self.vtables, *self.vbtables, *((offset, 0) for offset in self.zeros)
        return Method(self.vtable.slots[slot].address, self.vtable.offset, words)


@dataclass(frozen=True)
class MessageFamily:
    """All the message classes under one base."""

    base: str
    classes: list[MessageClass]
    left_out: list[str]
    """The subclasses that are abstract, or whose vtable for the base was not found."""

    @property
    def slot_count(self) -> int:
        return min(len(message_class.vtable.slots) for message_class in self.classes)


def find_family(classes: Sequence[Class], base: str) -> MessageFamily:
    names = dict.fromkeys([*(each.name for each in classes), *(above.name for each in classes for above in each.bases)])
    base = match_name("class", base, names)
    concrete: dict[str, MessageClass] = {}
    left_out = []
    for each in classes:
        offsets = [ancestor.offset for ancestor in each.bases if ancestor.name == base]
        vtable = next((table for table in each.vtables if table.offset in offsets or table.base == base), None)
        if offsets and vtable and not any(slot.kind == "pure" for table in each.vtables for slot in table.slots):
            name = f"{each.name}@{each.address:#x}" if each.name in concrete else each.name
            vtables = tuple((table.offset, table.address) for table in each.vtables)
            virtual_offsets = frozenset(above.offset for above in each.bases if above.is_virtual and above.offset)
            concrete[name] = MessageClass(name, vtable, vtables, virtual_offsets)
        elif offsets:
            left_out.append(each.name)
    if not concrete:
        bases = [ancestor.name for each in classes if each.name == base for ancestor in each.bases]
        remedy = f"try its base {quote(bases[-1])}" if bases else "name the class that the messages derive from"
        raise BadInputError(f"{quote(base)} has no subclass with a complete vtable; {remedy}")
    return MessageFamily(base, list(concrete.values()), left_out)
