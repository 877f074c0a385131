"""Finds where a function stores a vtable pointer into an object, as constructors and destructors do."""

from collections.abc import Container, Iterator
from typing import NamedTuple

from lastro.binary.code.instructions import InstructionInfo, MemoryOperand, Operand, RegisterOperand
from lastro.binary.code.linear_sweep import InstructionRun, LinearSweep, clip
from lastro.binary.code.object_tracking import ObjectTracker
from lastro.binary.code.register_tracking import IMAGE, SymbolicValue
from lastro.binary.image import Image

_Pair = tuple[SymbolicValue | None, SymbolicValue | None]
_PAIR_MOVES = ("movups", "movaps", "movdqu", "movdqa")


class VtableStore(NamedTuple):
    """An instruction that stores a vtable pointer in an object."""

    address: int
    """The address of the instruction."""
    vtable: int
    offset: int | None
    """The offset in the function's own `this`. None for another object, as when a constructor was inlined."""


def find_vtable_stores(image: Image, start: int, end: int, vtable_addresses: Container[int]) -> list[VtableStore]:
    tracker = _StoreTracker(image, start)
    found = []
    for piece in LinearSweep(tracker).walk(*clip(image, start, end)):
        for address, after, instruction, _ in piece.steps if isinstance(piece, InstructionRun) else ():
            for location, value in tracker.stores(instruction, after):
                if value and value.origin == IMAGE and not value.stride and value.offset in vtable_addresses:
                    found.append(VtableStore(address, value.offset, tracker.offset_in_this(location)))
    return found


class _StoreTracker(ObjectTracker):
    """A tracker that also follows the two pointers in an SSE register, as GCC stores adjacent ones together."""

    def stores(
        self, instruction: InstructionInfo, next_address: int
    ) -> Iterator[tuple[SymbolicValue, SymbolicValue | None]]:
        if instruction.access != "write" or instruction.memory is None or len(instruction.operands) != 2:
            return
        location, source = self.evaluate(instruction.memory.location, next_address), instruction.operands[1]
        if instruction.mnemonic.removeprefix("v") in _PAIR_MOVES:
            low, high = self._pair(source, next_address)
            yield location, low
            yield location._replace(offset=location.offset + 8), high
        elif instruction.mnemonic in ("mov", "movq") and instruction.memory.width_bytes == self.image.pointer_bytes:
            yield location, self._pair(source, next_address)[0]

    def execute(self, instruction: InstructionInfo, next_address: int) -> None:
        first = instruction.operands[0] if instruction.written and instruction.operands else None
        if not (isinstance(first, RegisterOperand) and first.width_bytes == 16):
            super().execute(instruction, next_address)
            return
        for key, value in zip((first.family, (first.family, 1)), self._result(instruction, next_address), strict=True):
            self.state.pop(key, None)
            if value:
                self.state[key] = value

    def _result(self, instruction: InstructionInfo, next_address: int) -> _Pair:
        mnemonic, operands = instruction.mnemonic.removeprefix("v"), instruction.operands
        if mnemonic == "pinsrq" and operands[-1] == 1:
            mnemonic, operands = "movhps", operands[:-1]
        last = self._pair(operands[-1], next_address)
        if mnemonic in ("punpcklqdq", "movlhps", "movhps"):
            return self._pair(operands[-2], next_address)[0], last[0]
        return last if mnemonic in _PAIR_MOVES else (last[0], None) if mnemonic == "movq" else (None, None)

    def _pair(self, operand: Operand, next_address: int) -> _Pair:
        if isinstance(operand, RegisterOperand) and operand.width_bytes == 16:
            return self.state.get(operand.family), self.state.get((operand.family, 1))
        if isinstance(operand, MemoryOperand) and operand.width_bytes == 16:
            location = self.evaluate(operand.location, next_address)
            return self.load(location), self.load(location._replace(offset=location.offset + 8))
        return self.value_of(operand, next_address), None
