"""Follows `this` and what is loaded through it, within one function and through its stack frame."""

from typing import NamedTuple

from lastro.binary.code.instructions import Instruction, Operand, Register
from lastro.binary.code.register_tracking import IMAGE, Tracker, Value
from lastro.binary.image import Image

THIS = "this"
_STACK_SLOTS_MAX = 128
_SLOTS_MAX = 4096
_PROLOGUE_BYTES = 64


class VirtualCall(NamedTuple):
    slot: int
    this_offset: int | None
    """Where the vtable pointer lies in the function's own `this`. None for another object, or an unknown one."""


class Frame(NamedTuple):
    """The origin of addresses on the stack. A new one begins wherever the stack pointer is lost."""

    since: int


class Loaded(NamedTuple):
    """The origin of a pointer that was read from memory."""

    place: Value
    depth: int


class ObjectTracker(Tracker):
    def __init__(self, image: Image, start: int) -> None:
        super().__init__(image)
        self._function = start
        self._previous = ""
        # The first argument is taken for `this`.
        on_stack = Value(Frame(start), image.pointer_bytes)
        holder = "cx" if image.format == "pe" else "di" if image.pointer_bytes == 8 else on_stack
        self.waiting[start] = {holder: Value(THIS, 0), "sp": Value(Frame(start), 0)}

    def value_of(self, operand: Operand, next_address: int) -> Value | None:
        if isinstance(operand, int):
            return Value(IMAGE if self.is_address(operand) else None, operand)
        if operand is None or operand.width_bytes != self.image.pointer_bytes:
            return None
        if isinstance(operand, Register):
            return self.state.get(operand.family)
        return self.load(self.evaluate(operand.place, next_address))

    def offset_in_this(self, place: Value) -> int | None:
        return place.offset if place.origin == THIS and not place.stride else None

    def virtual_call(self, instruction: Instruction, next_address: int) -> VirtualCall | None:
        if instruction.flow not in ("call", "jump") or not instruction.operands:
            return None
        function = self.value_of(instruction.operands[0], next_address)
        if self._is_guard(instruction, next_address):
            function = self.state.get("ax")
        if function is None or function.offset or not isinstance(function.origin, Loaded):
            return None
        entry = function.origin.place
        slot, remainder = divmod(entry.offset, self.image.pointer_bytes)
        if not isinstance(entry.origin, Loaded) or entry.stride or remainder or not 0 <= slot < _SLOTS_MAX:
            return None
        return VirtualCall(slot, self.offset_in_this(entry.origin.place))

    def _is_guard(self, instruction: Instruction, next_address: int) -> bool:
        """Control Flow Guard calls through one pointer in read-only data, with the real destination in rax."""
        if self.image.format != "pe" or instruction.memory is None or not instruction.memory.place.is_relative:
            return False
        stub = self.image.pointer(next_address + instruction.memory.place.constant)
        return stub is not None and self.image.read(stub, 2) == b"\xff\xe0"

    def execute(self, instruction: Instruction, next_address: int) -> None:
        if instruction.flow == "call":
            self._call(instruction, next_address)
        elif instruction.mnemonic in ("push", "pop") and instruction.operands:
            self._push_or_pop(instruction, next_address)
        else:
            is_move = instruction.mnemonic == "mov" and instruction.memory is not None
            value = self.value_of(instruction.operands[1], next_address) if is_move else None
            if instruction.memory and instruction.access in ("write", "read_write"):
                self._store(self.evaluate(instruction.memory.place, next_address), value)
            super().execute(instruction, next_address)
            if value and instruction.written:
                self.state[instruction.written[0]] = value
        self.state.setdefault("sp", Value(Frame(next_address), 0))
        self._previous = instruction.text

    def _call(self, instruction: Instruction, next_address: int) -> None:
        in_prologue = self.image.format == "pe" and next_address - self._function <= _PROLOGUE_BYTES
        is_helper = in_prologue and self._previous.startswith("mov eax, 0x") and instruction.destination is not None
        # Microsoft's helpers that probe the stack or set up a frame take eax, and keep the arguments.
        if not is_helper:
            super().execute(instruction, next_address)
        if self.image.pointer_bytes == 4:
            self.state.pop("sp", None)  # The callee may have removed its arguments.
            if is_helper:
                self.state.setdefault("bp", Value(Frame(self._function + 1), 0))

    def _push_or_pop(self, instruction: Instruction, next_address: int) -> None:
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

    def _store(self, place: Value, value: Value | None) -> None:
        if isinstance(place.origin, Frame):
            self.state.pop(place, None)
            if value and value.origin is not None and len(self.state) < _STACK_SLOTS_MAX:
                self.state[place] = value

    def load(self, place: Value) -> Value | None:
        if isinstance(place.origin, Frame):
            return self.state.get(place)
        if place.origin == IMAGE and not place.stride:
            section, pointer = self.image.section_at(place.offset), self.image.pointer(place.offset)
            if section and section.name.startswith((".got", ".data.rel.ro")) and pointer:
                return Value(IMAGE, pointer)
        depth = place.origin.depth + 1 if isinstance(place.origin, Loaded) else 1
        if depth > 8:  # A long chain of loads would nest without limit.
            place, depth = Value(None, 0), 1
        return Value(Loaded(place, depth), 0)
