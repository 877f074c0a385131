"""What is known, at one instruction, of the registers and stack slots that could become a call's arguments."""

import re
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

from lastro.binary.code.constants import float_bytes
from lastro.binary.code.instructions import InstructionInfo, RegisterOperand, interpret
from lastro.binary.decompiler.flow_graph import Node

ENTRY, CLOBBERED, SET, USED = 1, 2, 4, 8
"""A register still has the caller's value, was lost in a call, was written, or was written and then read."""
_ONLY_WRITES = re.compile(r"v?(mov(?!hp|lp|hlp|lhp)|cvt|sqrts|rounds|pshuf|set|pextr|pmov)\w*|lea|pop|bs[fr]|\w+cnt")
_CLEARS = re.compile(r"(xor|sub|sbb|v?pxor|v?xorp[sd]|v?pcmpeq\w) (\w+)(, \2)+|or \w+, 0xf{8,16}|and \w+, 0")
_COMPARES = re.compile(r"cmp|test|v?u?comis[sd]")
_READS_AX = re.compile(r"i?div|mul|cdqe?|cqo|cwde?|cbw|stos\w|scas\w|sahf")


class Register(NamedTuple):
    """A register's history on all paths to an instruction."""

    flags: int
    width_bytes: int = 0
    """Of the last write, or 0 if that is unknown."""
    writer: int | None = None
    """The address of the last write, if all paths agree."""


class Slot(NamedTuple):
    """A value that was put on the stack."""

    width_bytes: int
    is_pushed: bool
    is_float: bool = False
    is_spent: bool = False
    """A call has taken it, and the caller has not yet removed it."""
    entry_register: str | None = None
    """The register whose value from the caller it has. That may be an argument, or only make room."""


@dataclass(slots=True)
class State:
    """Offsets are from the stack pointer, except that `depth` and `frame` are from its value at the entry."""

    registers: dict[str, Register]
    slots: dict[int, Slot]
    depth: int | None = 0
    frame: int | None = None
    """Where the frame pointer points."""
    last_guess: int | None = None
    """The latest call that was assumed to have removed its arguments."""

    def copy(self) -> "State":
        return State(self.registers.copy(), self.slots.copy(), self.depth, self.frame, self.last_guess)

    def flags(self, family: str) -> int:
        return self.registers[family].flags if family in self.registers else ENTRY

    def merge(self, other: "State") -> bool:
        """Adds another path, and returns whether that changed anything."""
        changed = False
        for family in self.registers.keys() | other.registers.keys():
            own, new = (each.registers.get(family) or Register(ENTRY) for each in (self, other))
            if own != new:
                writer = own.writer if own.writer == new.writer else None
                merged = Register(own.flags | new.flags, max(own.width_bytes, new.width_bytes), writer)
                self.registers[family], changed = merged, changed or merged != own
        for offset in self.slots.keys() - other.slots.keys():
            del self.slots[offset]
            changed = True
        return changed

    def move_stack(self, distance: int | None) -> None:
        """None is an unknown distance."""
        self.depth = None if distance is None or self.depth is None else self.depth + distance
        self.slots = (
            {at - distance: each for at, each in self.slots.items() if at >= distance} if distance is not None else {}
        )

    def run(self, start: int, *, is_spent: bool = False) -> list[tuple[int, Slot]]:
        """The adjacent slots from an offset on."""
        found = []
        while (slot := self.slots.get(start)) and slot.is_spent == is_spent:
            found.append((start, slot))
            start += slot.width_bytes
        return found

    def stack_offset(self, info: InstructionInfo) -> int | None:
        """Where a memory operand is, from the stack pointer at the entry."""
        terms = info.memory.location.terms if info.memory else ()
        origin = self.depth if terms == (("sp", 1),) else self.frame if terms == (("bp", 1),) else None
        return None if origin is None or not info.memory else origin + info.memory.location.constant

    def follow_stack(self, info: InstructionInfo, pointer_bytes: int, preserved: tuple[str, ...]) -> None:
        """Applies an instruction other than a call to the stack. Must come before its registers are written."""
        if info.memory and info.memory.location.terms == (("sp", 1),):
            self._access_slot(info, info.memory.location.constant, pointer_bytes)
        if info.mnemonic.startswith("push"):
            self._push(info, pointer_bytes, preserved)
        elif info.mnemonic in ("pop", "popfd", "popfq"):
            self.move_stack(pointer_bytes)
        elif info.mnemonic == "leave":
            self.depth, self.slots = None if self.frame is None else self.frame + pointer_bytes, {}
        elif "sp" in info.written:
            terms, constant = (info.result.terms, info.result.constant) if info.result else ((), 0)
            self.move_stack(constant if terms == (("sp", 1),) else None)
            if terms == (("bp", 1),) and self.frame is not None:
                self.depth = self.frame + constant
        elif "fs:[0], " in info.text:
            self.slots = {}  # What was pushed is the record of an exception handler.
        if "bp" in info.written:
            is_frame = info.result and info.result.terms == (("sp", 1),) and self.depth is not None
            self.frame = (self.depth or 0) + info.result.constant if is_frame and info.result else None

    def _push(self, info: InstructionInfo, pointer_bytes: int, preserved: tuple[str, ...]) -> None:
        self.move_stack(None if info.mnemonic == "pushal" else -pointer_bytes)
        operand = info.operands[0] if info.operands else None
        family = operand.family if isinstance(operand, RegisterOperand) else None
        flags = self.flags(family) if family else SET
        # Neither a register that is being saved nor one with no value is an argument.
        if flags != CLOBBERED and not (flags == ENTRY and family in preserved):
            self.slots[0] = Slot(pointer_bytes, True, entry_register=family if flags & ENTRY else None)

    def _access_slot(self, info: InstructionInfo, offset: int, pointer_bytes: int) -> None:
        width = max(info.memory.width_bytes if info.memory else 0, pointer_bytes)
        for at in [at for at, each in self.slots.items() if at < offset + width and offset < at + each.width_bytes]:
            del self.slots[at]
        if info.access == "write":
            is_float = info.mnemonic in ("fst", "fstp", "movss", "movsd")
            step = width if is_float and width <= 8 else pointer_bytes
            self.slots |= {at: Slot(step, False, is_float) for at in range(offset, offset + width, step)}

    def write_registers(self, node: Node, written: tuple[str, ...]) -> None:
        info = node.info
        first, last = (info.operands[0], info.operands[-1]) if info.operands else (None, None)
        for family in written:
            width = first.width_bytes if isinstance(first, RegisterOperand) and first.family == family else 0
            if width == 16:
                source = self.registers.get(last.family) if isinstance(last, RegisterOperand) else None
                width = _written_float_bytes(info) or (source.width_bytes if source and last != first else 0)
            self.registers[family] = Register(SET, width, node.address)


def _written_float_bytes(info: InstructionInfo) -> int | None:
    if found := re.fullmatch(r"v?cvt\w+2[sp]([sd])|v?mov([dq])", info.mnemonic):
        return 4 if found[1] == "s" or found[2] == "d" else 8
    return float_bytes(info.mnemonic)


class Effects(NamedTuple):
    """The registers that an instruction reads and writes."""

    reads: tuple[tuple[str, int], ...]
    """Each family, with the width that is read, or 0 if that is unknown."""
    written: tuple[str, ...]
    only_inspects: bool
    """A value that is only compared, or has its vtable loaded, may still be meant for the next call."""


def effects_of(info: InstructionInfo, pointer_bytes: int) -> Effects:
    return _effects(info.text, info.mnemonic, pointer_bytes)


@lru_cache(maxsize=1 << 14)
def _effects(text: str, mnemonic: str, pointer_bytes: int) -> Effects:
    prefixed, _, operand_text = text.partition(mnemonic)
    info = interpret(prefixed + mnemonic, operand_text.strip())
    registers = [each if isinstance(each, RegisterOperand) else None for each in info.operands]
    is_three_operand = len(registers) > 2 and (mnemonic == "imul" or mnemonic.startswith("v"))
    if _CLEARS.fullmatch(text):
        registers = []
    elif _ONLY_WRITES.fullmatch(mnemonic) or is_three_operand:
        registers = registers[1:]
    xmm_bytes = float_bytes(mnemonic) or {"movd": 4, "movq": 8}.get(mnemonic, 0)
    reads = [(each.family, xmm_bytes if each.width_bytes == 16 else each.width_bytes) for each in registers if each]
    if info.memory:
        width = (
            pointer_bytes
            if mnemonic != "lea" or not isinstance(info.operands[0], RegisterOperand)
            else info.operands[0].width_bytes
        )
        reads += [(family, width) for family, _ in info.memory.location.terms]
    reads += [("ax", 0)] * bool(_READS_AX.fullmatch(mnemonic)) + [("cx", 0)] * prefixed.startswith("rep ")
    loads_vtable = (
        mnemonic == "mov"
        and info.access == "read"
        and info.memory
        and info.memory.location == (0, info.memory.location.terms[:1], False)
    )
    only_inspects = bool(_COMPARES.fullmatch(mnemonic) and not info.memory) or bool(loads_vtable and pointer_bytes == 4)
    return Effects(tuple(reads), () if _COMPARES.fullmatch(mnemonic) else info.written, only_inspects)
