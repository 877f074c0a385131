"""Finds where a function stores a vtable pointer into an object, as constructors and destructors do."""

from collections.abc import Container, Iterator
from typing import NamedTuple

from lastro.binary.code.instructions import Instruction, Memory, Operand, Register
from lastro.binary.code.linear_sweep import Run, Walker, clip
from lastro.binary.code.object_tracking import ObjectTracker
from lastro.binary.code.register_tracking import IMAGE, Value
from lastro.binary.image import Image

_Pair = tuple[Value | None, Value | None]
_PAIR_MOVES = ("movups", "movaps", "movdqu", "movdqa")


class Install(NamedTuple):
    address: int
    """Of the instruction that stores."""
    vtable: int
    offset: int | None
    """From the function's own `this`. None for another object, as where a constructor was inlined."""


def installs(image: Image, start: int, end: int, vtable_addresses: Container[int]) -> list[Install]:
    tracker = _StoreTracker(image, start)
    found = []
    for piece in Walker(tracker).walk(*clip(image, start, end)):
        for address, after, instruction, _ in piece.steps if isinstance(piece, Run) else ():
            for place, value in tracker.stores(instruction, after):
                if value and value.origin == IMAGE and not value.stride and value.offset in vtable_addresses:
                    found.append(Install(address, value.offset, tracker.offset_in_this(place)))
    return found


class _StoreTracker(ObjectTracker):
    """Also follows the two pointers in an SSE register, since GCC stores neighbouring ones together."""

    def stores(self, instruction: Instruction, next_address: int) -> Iterator[tuple[Value, Value | None]]:
        if instruction.access != "write" or instruction.memory is None or len(instruction.operands) != 2:
            return
        place, source = self.evaluate(instruction.memory.place, next_address), instruction.operands[1]
        if instruction.mnemonic.removeprefix("v") in _PAIR_MOVES:
            low, high = self._pair(source, next_address)
            yield place, low
            yield place._replace(offset=place.offset + 8), high
        elif instruction.mnemonic in ("mov", "movq") and instruction.memory.width_bytes == self.image.pointer_bytes:
            yield place, self._pair(source, next_address)[0]

    def execute(self, instruction: Instruction, next_address: int) -> None:
        first = instruction.operands[0] if instruction.written and instruction.operands else None
        if not (isinstance(first, Register) and first.width_bytes == 16):
            super().execute(instruction, next_address)
            return
        for key, value in zip((first.family, (first.family, 1)), self._result(instruction, next_address), strict=True):
            self.state.pop(key, None)
            if value:
                self.state[key] = value

    def _result(self, instruction: Instruction, next_address: int) -> _Pair:
        mnemonic, operands = instruction.mnemonic.removeprefix("v"), instruction.operands
        if mnemonic == "pinsrq" and operands[-1] == 1:
            mnemonic, operands = "movhps", operands[:-1]
        last = self._pair(operands[-1], next_address)
        if mnemonic in ("punpcklqdq", "movlhps", "movhps"):
            return self._pair(operands[-2], next_address)[0], last[0]
        return last if mnemonic in _PAIR_MOVES else (last[0], None) if mnemonic == "movq" else (None, None)

    def _pair(self, operand: Operand, next_address: int) -> _Pair:
        if isinstance(operand, Register) and operand.width_bytes == 16:
            return self.state.get(operand.family), self.state.get((operand.family, 1))
        if isinstance(operand, Memory) and operand.width_bytes == 16:
            place = self.evaluate(operand.place, next_address)
            return self.load(place), self.load(place._replace(offset=place.offset + 8))
        return self.value_of(operand, next_address), None
