"""Models the imports that write a part of a message, such as its header or a string, and those that go with them.

    part.write(destination)   writes the part, and may return its size
    part.size()               returns that size
    report("file", 12)        is given nothing of the message or the buffer, so it cannot change the wire

Their code is in another file, so a part's bytes stay opaque. Its size is a tagged sample, until the caller's code has
shown that it is fixed.
"""

from collections.abc import Sequence

from lastro.binary.wire.emulation.machine import MachineState
from lastro.binary.wire.emulation.memory import MemoryCell
from lastro.binary.wire.emulation.signatures import Parameter, Signature
from lastro.binary.wire.emulation.tagged_values import UNDEFINED, ImportedPart, Value, WrittenBy, computed, undefined

SAMPLE_BYTES = 1
_THIS = Parameter("class *")


def model_imported_part(
    machine: MachineState, name: str, signature: Signature, arguments: Sequence[Value]
) -> Value | None:
    """The result of the call, or None if it has none of these forms. `arguments` begin with any `this`."""
    typed = list(zip((_THIS,) * signature.has_this + signature.parameters, arguments, strict=False))
    if _only_reports(machine, signature, typed):
        machine.assumptions[f"calls {name}, which was assumed only to report something"] = "medium"
        return undefined(machine.word)
    outputs = [value for kind, value in typed if kind.is_writable_bytes and _is_output(machine, value)]
    owners = [value for kind, value in typed if kind.is_pointer and value not in outputs]
    if len(owners) != 1 or len(outputs) > 1 or len(typed) != 1 + len(outputs) or not _is_member(machine, owners[0]):
        return None
    if outputs:
        return _write(machine, name, signature, owners[0].number, outputs[0])
    if not signature.may_return_size:
        return None
    machine.assumptions[f"calls {name}, which was assumed only to return a size"] = "medium"
    machine.measured.add(owners[0].number)
    return _sample_size(machine)


def _only_reports(machine: MachineState, signature: Signature, typed: list[tuple[Parameter, Value]]) -> bool:
    """Only with a buffer of the serialiser's own, since an import may well write a text to a global stream."""
    pointers = [value for kind, value in typed if kind.is_pointer]
    are_constant = all(not value.tags and machine.space.image.section_at(value.number) for value in pointers)
    return bool(machine.buffers and pointers and are_constant and not signature.has_this)


def _is_output(machine: MachineState, pointer: Value) -> bool:
    space = machine.space
    is_given = bool(pointer.sources - space.members(pointer.sources)) and UNDEFINED not in pointer.sources
    is_outside = not space.is_message(pointer.number) and not space.is_stack(pointer.number)
    return machine.buffer_at(pointer.number) is not None or (is_given and is_outside)


def _is_member(machine: MachineState, pointer: Value) -> bool:
    if machine.space.members(pointer.sources):
        machine.follow(pointer)
    return machine.space.is_message(pointer.number)


def _write(machine: MachineState, name: str, signature: Signature, owner: int, destination: Value) -> Value:
    (first,) = machine.memory.read_cells(owner, 1)  # Only a vtable pointer is a constant.
    part = ImportedPart(name, owner, is_of_message=first.tag is None, returns_size=signature.may_return_size)
    size = machine.part_sizes.get(part)
    cell = MemoryCell(0, WrittenBy(part), machine.step, machine.site, is_one_write=True)
    machine.store_cells(destination, [cell] * (size or SAMPLE_BYTES))
    machine.parts[part] = destination.number
    machine.assumptions[f"calls {name}, which was assumed to write one part of the message"] = "medium"
    if not part.returns_size:
        return undefined(machine.word)
    return Value(size) if size else _sample_size(machine)


def _sample_size(machine: MachineState) -> Value:
    return computed(SAMPLE_BYTES, frozenset({machine.space.part_size}), machine.word)
