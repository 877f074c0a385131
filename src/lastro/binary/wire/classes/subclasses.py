"""The classes that derive from a base, each with the vtable that serves that base."""

from collections.abc import Sequence
from dataclasses import dataclass

from lastro.binary.structure import Class, Vtable
from lastro.binary.wire.emulation.interpreter import Method
from lastro.core.errors import BadInputError
from lastro.core.names import match_name, quote


@dataclass(frozen=True)
class Member:
    name: str
    vtable: Vtable
    vtables: tuple[tuple[int, int], ...]
    """The offset and address of each of the class's."""
    virtual_offsets: frozenset[int] = frozenset()
    """Of its virtual bases."""
    vbtables: tuple[tuple[int, int], ...] = ()
    zeros: tuple[int, ...] = ()
    """The offsets of words that the compiler adds, and that are 0 in a finished object."""
    lacks_vbtable: bool = False

    def method(self, slot: int) -> Method:
        words = *self.vtables, *self.vbtables, *((offset, 0) for offset in self.zeros)
        return Method(self.vtable.slots[slot].address, self.vtable.offset, words)


@dataclass(frozen=True)
class Family:
    base: str
    members: list[Member]
    left_out: list[str]
    """The subclasses of which there can be no object, or whose vtable for the base was not found."""

    @property
    def slot_count(self) -> int:
        return min(len(member.vtable.slots) for member in self.members)


def find_family(classes: Sequence[Class], base: str) -> Family:
    names = dict.fromkeys([*(each.name for each in classes), *(above.name for each in classes for above in each.bases)])
    base = match_name("class", base, names)
    members: dict[str, Member] = {}
    left_out = []
    for each in classes:
        offsets = [ancestor.offset for ancestor in each.bases if ancestor.name == base]
        vtable = next((table for table in each.vtables if table.offset in offsets or table.base == base), None)
        if offsets and vtable and not any(slot.kind == "pure" for table in each.vtables for slot in table.slots):
            name = f"{each.name}@{each.address:#x}" if each.name in members else each.name
            vtables = tuple((table.offset, table.address) for table in each.vtables)
            virtual_offsets = frozenset(above.offset for above in each.bases if above.is_virtual and above.offset)
            members[name] = Member(name, vtable, vtables, virtual_offsets)
        elif offsets:
            left_out.append(each.name)
    if not members:
        bases = [ancestor.name for each in classes if each.name == base for ancestor in each.bases]
        remedy = f"try its base {quote(bases[-1])}" if bases else "name the class that the messages derive from"
        raise BadInputError(f"{quote(base)} has no subclass with a complete vtable; {remedy}")
    return Family(base, list(members.values()), left_out)
