"""Finds the cross-references that one instruction makes: its branch target, memory operand and immediate."""

from collections.abc import Iterator

from lastro.binary.code.linear_sweep import Step
from lastro.binary.code.references import CrossReference
from lastro.binary.code.register_tracking import RegisterTracker
from lastro.binary.structure import Form


def references_of(tracker: RegisterTracker, step: Step) -> Iterator[CrossReference]:
    address, _, instruction, location = step
    image = tracker.image
    if instruction.destination is not None and image.section_at(instruction.destination):
        yield CrossReference(
            instruction.destination, address, "call" if instruction.flow == "call" else "jump", "branch"
        )
    if location and instruction.memory and image.section_at(location.offset):
        written, width_bytes = instruction.memory
        form: Form = "relative" if written.is_relative else "indexed" if written.terms else "absolute"
        stride_bytes = abs(location.stride) if abs(location.stride) > 1 else 0
        yield CrossReference(location.offset, address, instruction.access, form, width_bytes, stride_bytes)
    if slot := tracker.import_called(instruction):
        yield CrossReference(slot, address, "call" if instruction.flow == "call" else "jump", "register")
    number = instruction.immediate
    if number is not None and tracker.is_address(number) and image.section_at(number):
        # `imul eax, ecx, 24` and then `add eax, table` takes the address of a record.
        result = instruction.result
        stride = abs(tracker.evaluate(result, 0).stride) if result else 0
        yield CrossReference(number, address, "address", "immediate", 0, stride if stride > 1 else 0)
