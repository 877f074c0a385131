"""Emulates calls and returns, and models the functions whose code is not in the file."""

import re
from collections.abc import Callable

from lastro.binary.wire.emulation.decoding import AX, BP, CX, DI, DX, R8, R9, R10, R11, SI, SP, XMM0, Instruction
from lastro.binary.wire.emulation.imported_parts import model_imported_part
from lastro.binary.wire.emulation.integer_instructions import handles, swapped
from lastro.binary.wire.emulation.machine import COPY_BYTES_MAX, CallFrame, Flags, MachineState
from lastro.binary.wire.emulation.memory import BLOCK
from lastro.binary.wire.emulation.signatures import Signature, read_signature
from lastro.binary.wire.emulation.string_instructions import measure_text
from lastro.binary.wire.emulation.tagged_values import (
    UNDEFINED,
    NotUnderstoodError,
    ProgramAbortError,
    Value,
    computed,
    joined,
    undefined,
)

DEPTH_MAX = 32
UNKNOWN_STREAM_METHOD = "a virtual method of the stream"
_ARGUMENTS = 4
_FATAL = re.compile(
    r"abort|assert|throw|terminate|_fail$|purecall|pure_virtual|invalid_parameter|_Xl|_Xo|^_?exit$", re.I
)
_READER = re.compile(r"read(?!y)|recv|load|cmp|compare", re.I)
_DEALLOCATOR = re.compile(r"^\?\?(?:3|_V)|^_Zd[la]|^free$")
_STDCALL_BYTES = dict.fromkeys(["htons", "htonl", "ntohs", "ntohl", "lstrlenA", "lstrlenW", "CoTaskMemAlloc"], 4)
_STDCALL_BYTES |= {"GlobalAlloc": 8, "LocalAlloc": 8, "HeapAlloc": 12}
# Any `operator new` or `new[]` that takes only a size, or `nothrow` too, as MSVC and the Itanium ABI spell it.
_OPERATOR_NEW = re.compile(
    r"\?\?(?:2|_U).*@[YS]APE?AX(?:I|_K)(?:AE?BUnothrow_t@std@@)?@Z|_Zn[wa][jm](?:RKSt9nothrow_t)?"
)
# A member function with one number for a parameter, as MSVC and the Itanium ABI spell it.
_TYPED_WRITER = re.compile(r"^\?.*@@[AIQEMU]E?A[AE](?:X|_N|H|AE?AV\w+@*)(_[NJK]|[C-KMN])@Z$|^_ZN.*E([bcahstijlmxyfd])$")
_PARAMETERS = {"_N C D E b c a h": 1, "F G s t": 2, "H I J K M i j f": 4, "_J _K N l m x y d": 8}
_PARAMETER_BYTES = {code: size for codes, size in _PARAMETERS.items() for code in codes.split()}


def argument_registers(machine: MachineState) -> tuple[int, ...]:
    if machine.word == 4:
        return ()
    return (CX, DX, R8, R9) if machine.space.image.format == "pe" else (DI, SI, DX, CX)


def _arguments(machine: MachineState) -> list[Value]:
    """The first arguments of a call, read before the return address is pushed."""
    if machine.word == 8:
        return [machine.registers[register] for register in argument_registers(machine)]
    top = machine.registers[SP].number
    return [machine.memory.read(top + 4 * index, 4) for index in range(_ARGUMENTS)]


def call_arguments(machine: MachineState, signature: Signature) -> list[Value]:
    """The first arguments of a function with that signature, beginning with any `this`."""
    is_in_register = machine.word == 4 and signature.convention == "thiscall"
    return [machine.registers[CX]] * is_in_register + _arguments(machine)


@handles("call")
def _call(machine: MachineState, instruction: Instruction) -> None:
    target = machine.get(instruction.operands[0], machine.word)
    if len(machine.frames) >= DEPTH_MAX:
        raise NotUnderstoodError(f"nests calls more than {DEPTH_MAX} deep")
    arguments = _arguments(machine)
    index = _find_buffer_argument(machine, arguments)
    buffer_argument = None if index is None else (arguments[index].number, arguments[index + 1].number & 0xFFFF_FFFF)
    if target.number != instruction.end:  # Position-independent code calls the next instruction to get its address.
        machine.frames.append(CallFrame(instruction.end, machine.site, len(machine.memory.written), buffer_argument))
    machine.push(Value(instruction.end))
    _transfer_control(machine, target)


@handles("jmp")
def _jump(machine: MachineState, instruction: Instruction) -> None:
    _transfer_control(machine, machine.get(instruction.operands[0], machine.word))


@handles("ret")
def _return(machine: MachineState, instruction: Instruction) -> None:
    _leave(machine, machine.pop())
    if instruction.operands:
        machine.release(machine.get(instruction.operands[0]).number)


def _leave(machine: MachineState, target: Value) -> None:
    frame = machine.frames.pop()
    if target != Value(frame.return_address):
        raise NotUnderstoodError("leaves the stack in a state that was not followed")
    machine.next = frame.return_address
    if frame.buffer_argument:
        _mark_as_one_write(machine, frame, *frame.buffer_argument)


def _mark_as_one_write(machine: MachineState, frame: CallFrame, source: int, size: int) -> None:
    """Marks the bytes of a `write(pointer, size)` call as one field, however the callee copied them."""
    memory = machine.memory
    if size > 8 and machine.space.is_stack(source):
        return
    locations = sorted(
        {location for location in memory.written[frame.written_count :] if location not in memory.initial_values}
    )
    if len(locations) == size:
        cells = [memory.cells[location] for location in locations]
        if [cell[:2] for cell in cells] == [cell[:2] for cell in memory.read_cells(source, size)]:
            for location, cell in zip(locations, cells, strict=True):
                memory.cells[location] = cell._replace(store_step=machine.step, site=frame.site, is_one_write=True)


def _transfer_control(machine: MachineState, target: Value) -> None:
    image = machine.space.image
    if target.number in machine.allocators:
        return_address = machine.pop()
        clobber(machine, _allocate(machine, _arguments(machine)[0]))
        _leave(machine, return_address)
        return
    if image.is_code(target.number) and target.number not in image.imports:
        machine.decide(target.sources, True)  # A jump table has more targets than were tried.
        machine.next = target.number
        return
    if machine.space.members(target.sources) or UNDEFINED in target.sources:
        raise NotUnderstoodError("calls a function that a member chooses")
    name = image.imports.get(target.number)
    if name is None and not target.tags:
        raise NotUnderstoodError("leads to bytes that are not code")
    machine.site = machine.frames[-1].site or machine.site
    return_address = machine.pop()
    if name == "_EH_prolog":
        _enter_guarded_frame(machine)
    elif name not in ("_chkesp", "__chkstk"):
        _model_external_call(machine, name)
    _leave(machine, return_address)


def _enter_guarded_frame(machine: MachineState) -> None:
    """Models `_EH_prolog`, which builds the frame of a Visual C++ 6 function that handles exceptions."""
    machine.push(machine.registers[BP])
    machine.registers[BP] = machine.registers[SP]
    machine.push(Value(0), 12)
    machine.memory.read(machine.space.thread, 4)


def _model_external_call(machine: MachineState, name: str | None) -> None:
    arguments = _arguments(machine)
    if name and name in _LIBRARY:
        result, popped = _LIBRARY[name](machine, arguments), _STDCALL_BYTES.get(name, 0)
    elif name and _OPERATOR_NEW.fullmatch(name):
        result, popped = _allocate(machine, arguments[0]), 0
    elif name and _FATAL.search(name):
        raise ProgramAbortError(f"aborts by calling {name}")
    else:
        modelled = machine.skip_import(name) or (name and _model_by_signature(machine, name))
        result, popped = modelled or _model_external_writer(machine, name, arguments)
    if machine.word == 4:
        machine.release(popped)
    clobber(machine, result)


def _model_by_signature(machine: MachineState, name: str) -> tuple[Value, int] | None:
    signature = read_signature(name)
    if not signature or signature.popped_bytes is None or signature.is_constructor:
        return None
    arguments = call_arguments(machine, signature)
    if signature.has_this + len(signature.parameters) > len(arguments):
        return None
    result = model_imported_part(machine, name, signature, arguments)
    return None if result is None else (result, signature.popped_bytes)


def clobber(machine: MachineState, result: Value) -> None:
    """Sets the registers as a call leaves them."""
    for register in (CX, DX, R8, R9, R10, R11, *argument_registers(machine)):
        machine.registers[register] = undefined(machine.word)
    machine.registers[XMM0 : XMM0 + 6] = [undefined(16)] * 6
    machine.registers[AX], machine.flags = result, Flags()


def _allocate(machine: MachineState, size: Value) -> Value:
    """The result is a constant, so a test for failure is no decision."""
    size = size.part(0, 4)
    if size.number > BLOCK and machine.space.members(size.sources):
        machine.decide(size.sources, None)
        raise NotUnderstoodError(f"allocates more than {BLOCK} bytes")
    start = machine.memory.fresh_address()
    machine.buffers[start] = size.number
    return Value(start)


def _allocate_array(machine: MachineState, arguments: list[Value]) -> Value:
    count, size = (each.part(0, 4) for each in arguments[:2])
    return _allocate(machine, computed(count.number * size.number, count.sources | size.sources, 4))


def _find_buffer_argument(machine: MachineState, arguments: list[Value]) -> int | None:
    """The index of an argument that points to data and is followed by a size."""
    space = machine.space
    for index, pointer in enumerate(arguments[:-1]):
        size = arguments[index + 1].part(0, 4)
        if size.number > COPY_BYTES_MAX or size.sources != space.members(size.sources):
            continue
        is_known = space.is_message(pointer.number) or space.is_stack(pointer.number)
        if is_known or (not pointer.tags and space.image.section_at(pointer.number)):
            return index
        if pointer.tags and len(space.members(pointer.sources)) == machine.word:  # Not yet known to be a pointer.
            return index
    return None


def _model_external_writer(machine: MachineState, name: str | None, arguments: list[Value]) -> tuple[Value, int]:
    """Treats an import or a method of the stream as a writer, if its arguments look like a writer's."""
    callee = name or UNKNOWN_STREAM_METHOD
    has_this = machine.word == 4 and _is_stream(machine, machine.registers[CX])
    has_this = has_this and not _is_stream(machine, arguments[0])
    if _DEALLOCATOR.search(name or ""):
        raise NotUnderstoodError("frees memory, as a destructor does")
    if _READER.search(name or "") or not (has_this or any(_is_stream(machine, each) for each in arguments)):
        raise NotUnderstoodError(f"calls {name or 'a function'}, whose effect is not known")
    sink, before = Value(machine.space.sink + machine.sink_bytes), machine.sink_bytes
    if typed := _TYPED_WRITER.search(name or ""):
        count = _write_number(machine, sink, typed[1] or typed[2], arguments, has_this)
    elif (index := _find_buffer_argument(machine, arguments)) is not None and index <= 1:
        count = _write_buffer(machine, sink, arguments, index, name)
    else:
        raise NotUnderstoodError(f"calls {callee} with no pointer and size, so what it writes is not known")
    machine.assumptions[f"calls {callee}, which was assumed to be a plain writer"] = "medium"
    result = computed(machine.sink_bytes - before or 1, frozenset({machine.space.result}), machine.word)
    return result, 4 * count if (has_this or machine.convention.external_callee_pops) and name != "fwrite" else 0


def _is_stream(machine: MachineState, value: Value) -> bool:
    return bool(value.tags) and UNDEFINED not in value.sources and not machine.space.members(value.sources)


def _write_buffer(machine: MachineState, sink: Value, arguments: list[Value], index: int, name: str | None) -> int:
    size = machine.size(arguments[index + 1].part(0, 4))
    if name == "fwrite":
        size = machine.size(arguments[2], size)
    elif machine.word == 8 and index < 2 and not (more := arguments[index + 2]).tags and 1 < more.number < 256:
        machine.assumptions["passes a further number to a writer, which may be a count"] = "low"
    machine.copy(sink, arguments[index], size)
    machine.sink_bytes += size
    return index + 2 + (index == 0 and not _is_stream(machine, machine.registers[CX]))


def _write_number(machine: MachineState, sink: Value, code: str, arguments: list[Value], has_this: bool) -> int:
    size, is_float = _PARAMETER_BYTES[code], code in "MNfd"
    if machine.word == 4:
        value = joined(arguments[not has_this :][:2], 4)
    else:
        value = machine.registers[XMM0 + (machine.space.image.format == "pe")] if is_float else arguments[1]
    if is_float:
        machine.note_type(value, size, "f")
    machine.store(sink, value.part(0, size), size)
    machine.sink_bytes += size
    return (not has_this) + (size + 3) // 4


def _copy(machine: MachineState, arguments: list[Value]) -> Value:
    machine.copy(arguments[0], arguments[1], machine.size(arguments[2]))
    return arguments[0]


def _copy_checked(machine: MachineState, arguments: list[Value]) -> Value:
    machine.copy(arguments[0], arguments[2], machine.size(arguments[3]))
    return Value(0)


def _copy_text(machine: MachineState, arguments: list[Value]) -> Value:
    machine.copy(arguments[0], arguments[1], measure_text(machine, arguments[1], 1).number + 1)
    return arguments[0]


def _fill(machine: MachineState, arguments: list[Value]) -> Value:
    size = machine.size(arguments[2])
    machine.step += size // 8
    byte = arguments[1].part(0, 1)
    machine.store(arguments[0], computed(int.from_bytes(bytes([byte.number]) * size), byte.sources, size), size)
    return arguments[0]


def _measure_wide(machine: MachineState, arguments: list[Value]) -> Value:
    return measure_text(machine, arguments[0], 2 if machine.space.image.format == "pe" else 4)


_LIBRARY: dict[str, Callable[[MachineState, list[Value]], Value]] = {
    **dict.fromkeys(["memcpy", "memmove", "__memcpy_chk", "__memmove_chk"], _copy),
    **dict.fromkeys(["memcpy_s", "memmove_s"], _copy_checked),
    **dict.fromkeys(["strlen", "lstrlenA"], lambda machine, arguments: measure_text(machine, arguments[0], 1)),
    **dict.fromkeys(["wcslen", "lstrlenW"], _measure_wide),
    **dict.fromkeys(["htons", "ntohs"], lambda _, arguments: swapped(arguments[0], 2)),
    **dict.fromkeys(["htonl", "ntohl"], lambda _, arguments: swapped(arguments[0], 4)),
    **dict.fromkeys(["malloc", "CoTaskMemAlloc"], lambda machine, arguments: _allocate(machine, arguments[0])),
    **dict.fromkeys(["GlobalAlloc", "LocalAlloc"], lambda machine, arguments: _allocate(machine, arguments[1])),
    "HeapAlloc": lambda machine, arguments: _allocate(machine, arguments[2]),
    "GetProcessHeap": lambda machine, _: undefined(machine.word),
    "calloc": _allocate_array,
    "strcpy": _copy_text,
    "memset": _fill,
}
