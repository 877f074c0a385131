"""Tracks `this` and the pointers loaded from it, within one function and its stack frame, to find virtual calls."""

from typing import NamedTuple

from lastro.binary.code.instructions import InstructionInfo, Operand, RegisterOperand
from lastro.binary.code.register_tracking import IMAGE, RegisterTracker, SymbolicValue
from lastro.binary.image import Image

THIS = "this"
_STACK_SLOTS_MAX = 128
_SLOTS_MAX = 4096
_PROLOGUE_BYTES = 64


class VirtualCall(NamedTuple):
    """A call through a vtable."""

    slot: int
    this_offset: int | None
    """The offset of the vtable pointer in the function's own `this`. None for any other or unknown object."""


class StackOrigin(NamedTuple):
    """The origin of addresses on the stack. A new one begins wherever the stack pointer becomes unknown."""

    since: int


class LoadedOrigin(NamedTuple):
    """The origin of a pointer that was read from memory."""

    location: SymbolicValue
    depth: int


def is_control_flow_guard(image: Image, instruction: InstructionInfo, next_address: int) -> bool:
    """Control Flow Guard calls through one pointer in read-only data, with the real target in rax."""
    if image.format != "pe" or instruction.memory is None or not instruction.memory.location.is_relative:
        return False
    stub = image.pointer(next_address + instruction.memory.location.constant)
    return stub is not None and image.read(stub, 2) == b"\xff\xe0"


class ObjectTracker(RegisterTracker):
    """A register tracker that also follows `this`, stack slots and pointers loaded from memory."""

    def __init__(self, image: Image, start: int) -> None:
        super().__init__(image)
        self._function = start
        self._previous = ""
        # The first argument is assumed to be `this`.
        on_stack = SymbolicValue(StackOrigin(start), image.pointer_bytes)
        this_location = "cx" if image.format == "pe" else "di" if image.pointer_bytes == 8 else on_stack
        self.pending_states[start] = {this_location: SymbolicValue(THIS, 0), "sp": SymbolicValue(StackOrigin(start), 0)}

    def value_of(self, operand: Operand, next_address: int) -> SymbolicValue | None:
        if isinstance(operand, int):
            return SymbolicValue(IMAGE if self.is_address(operand) else None, operand)
        if operand is None or operand.width_bytes != self.image.pointer_bytes:
            return None
        if isinstance(operand, RegisterOperand):
            return self.state.get(operand.family)
        return self.load(self.evaluate(operand.location, next_address))

    def offset_in_this(self, location: SymbolicValue) -> int | None:
        return location.offset if location.origin == THIS and not location.stride else None

    def virtual_call(self, instruction: InstructionInfo, next_address: int) -> VirtualCall | None:
        if instruction.flow not in ("call", "jump") or not instruction.operands:
            return None
        function = self.value_of(instruction.operands[0], next_address)
        if is_control_flow_guard(self.image, instruction, next_address):
            function = self.state.get("ax")
        if function is None or function.offset or not isinstance(function.origin, LoadedOrigin):
            return None
        entry = function.origin.location
        slot, remainder = divmod(entry.offset, self.image.pointer_bytes)
        if not isinstance(entry.origin, LoadedOrigin) or entry.stride or remainder or not 0 <= slot < _SLOTS_MAX:
            return None
        return VirtualCall(slot, self.offset_in_this(entry.origin.location))

    def execute(self, instruction: InstructionInfo, next_address: int) -> None:
        if instruction.flow == "call":
            self._call(instruction, next_address)
        elif instruction.mnemonic in ("push", "pop") and instruction.operands:
            self._push_or_pop(instruction, next_address)
        else:
            is_move = instruction.mnemonic == "mov" and instruction.memory is not None
            value = self.value_of(instruction.operands[1], next_address) if is_move else None
            if instruction.memory and instruction.access in ("write", "read_write"):
                self._store(self.evaluate(instruction.memory.location, next_address), value)
            super().execute(instruction, next_address)
            if value and instruction.written:
                self.state[instruction.written[0]] = value
        self.state.setdefault("sp", SymbolicValue(StackOrigin(next_address), 0))
        self._previous = instruction.text

    def _call(self, instruction: InstructionInfo, next_address: int) -> None:
        in_prologue = self.image.format == "pe" and next_address - self._function <= _PROLOGUE_BYTES
        is_helper = in_prologue and self._previous.startswith("mov eax, 0x") and instruction.destination is not None
        # Microsoft's helpers that probe the stack or set up a frame take eax, and keep the arguments.
        if not is_helper:
            super().execute(instruction, next_address)
        if self.image.pointer_bytes == 4:
            self.state.pop("sp", None)  # The callee may have removed its arguments.
            if is_helper:
                self.state.setdefault("bp", SymbolicValue(StackOrigin(self._function + 1), 0))

    def _push_or_pop(self, instruction: InstructionInfo, next_address: int) -> None:
        top = self.register("sp")
        if instruction.mnemonic == "push":
            value = self.value_of(instruction.operands[0], next_address)
            self.state["sp"] = top = top._replace(offset=top.offset - self.image.pointer_bytes)
            self._store(top, value)
            return
        self.state["sp"] = top._replace(offset=top.offset + self.image.pointer_bytes)
        super().execute(instruction, next_address)
        if instruction.written and top in self.state:
            self.state[instruction.written[0]] = self.state.pop(top)

    def _store(self, location: SymbolicValue, value: SymbolicValue | None) -> None:
        if isinstance(location.origin, StackOrigin):
            self.state.pop(location, None)
            if value and value.origin is not None and len(self.state) < _STACK_SLOTS_MAX:
                self.state[location] = value

    def load(self, location: SymbolicValue) -> SymbolicValue | None:
        if isinstance(location.origin, StackOrigin):
            return self.state.get(location)
        if location.origin == IMAGE and not location.stride:
            section, pointer = self.image.section_at(location.offset), self.image.pointer(location.offset)
            if section and section.name.startswith((".got", ".data.rel.ro")) and pointer:
                return SymbolicValue(IMAGE, pointer)
        depth = location.origin.depth + 1 if isinstance(location.origin, LoadedOrigin) else 1
        if depth > 8:  # A long chain of loads would nest without limit.
            location, depth = SymbolicValue(None, 0), 1
        return SymbolicValue(LoadedOrigin(location, depth), 0)
