"""Adds to an emulated object the hidden words that Visual C++ code needs to reach its virtual bases.

    vbptr      points to a vbtable: an i32 back to the start of its class, then an i32 to each virtual base
    vtordisp   an i32 just before a virtual base, which thunks subtract from `this`; 0 once construction is over

The RTTI does not say where the vbtables are, so the pointers are taken from what a constructor stores.
"""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import replace

from lastro.binary.image import Image
from lastro.binary.wire.classes.constructors import ConstructorAnalysis
from lastro.binary.wire.classes.message_ids import SLOTS_MAX
from lastro.binary.wire.classes.subclasses import MessageClass, MessageFamily
from lastro.binary.wire.emulation.decoding import BP, SP, CachingDecoder, Immediate, IndirectOperand
from lastro.binary.wire.emulation.tagged_values import NotUnderstoodError

_THUNK_INSTRUCTIONS_MAX = 24


def with_virtual_bases(image: Image, family: MessageFamily) -> MessageFamily:
    """Adds each class's vbptrs and vtordisps. The Itanium ABI needs neither, as its vtables contain the offsets."""
    first_vtables = {each.vtables[0][1]: each.vtables[0][0] for each in family.classes if each.virtual_offsets}
    if not first_vtables or image.format != "pe":
        return family
    constructors = ConstructorAnalysis(image, first_vtables)

    def completed(message_class: MessageClass) -> MessageClass:
        vbtables = tuple(_find_vbtables(image, message_class, constructors.constants(message_class.vtables[0][1])))
        slots = message_class.vtable.slots[:SLOTS_MAX]
        is_displaced = any(_subtracts_vtordisp(constructors.interpreter.decoder, slot.address) for slot in slots)
        start = max(
            (offset for offset in message_class.virtual_offsets if offset <= message_class.vtable.offset), default=0
        )
        zeros = (start - image.pointer_bytes,) if start and is_displaced else ()
        return replace(message_class, vbtables=vbtables, zeros=zeros, lacks_vbtable=not vbtables)

    return replace(family, classes=[completed(each) if each.virtual_offsets else each for each in family.classes])


def _find_vbtables(
    image: Image, message_class: MessageClass, constants: Mapping[int, int]
) -> Iterator[tuple[int, int]]:
    for offset in sorted(constants):
        locations = range(offset, offset + image.pointer_bytes)
        if offset % 4 == 0 and all(location in constants for location in locations):
            table = int.from_bytes([constants[location] for location in locations], "little")
            back, onward = (image.integer(table + at, 4, signed=True) for at in (0, 4))
            if (
                back is not None
                and onward
                and -offset <= back <= 0
                and offset + onward in message_class.virtual_offsets
            ):
                yield offset, table


def _subtracts_vtordisp(decoder: CachingDecoder, address: int) -> bool:
    """Whether the code reads the 4 bytes before `this`, subtracts, and passes on to another function."""
    has_read = has_subtracted = False
    with suppress(NotUnderstoodError):
        for _ in range(_THUNK_INSTRUCTIONS_MAX):
            name, _, operands, address = decoder.at(address)
            if name == "jmp" and not has_read and isinstance(operands[0], Immediate):
                address = operands[0].number
            elif name in ("call", "ret") or name.startswith("j"):
                return has_subtracted and name in ("call", "jmp")
            elif len(operands) == 2:
                source = operands[1]
                if isinstance(source, IndirectOperand) and source.base and source.base.number not in (SP, BP):
                    has_read |= name != "lea" and (source.displacement, source.size) == (-4, 4)
                has_subtracted |= has_read and name == "sub" and not isinstance(source, Immediate)
    return False
