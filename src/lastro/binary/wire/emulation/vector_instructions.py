"""Emulates the SSE and x87 instructions that move bytes. The results of their arithmetic are undefined values."""

from lastro.binary.wire.emulation.decoding import XMM0, IndirectOperand, Instruction, Operand, Register
from lastro.binary.wire.emulation.integer_instructions import combined, handles
from lastro.binary.wire.emulation.machine import MachineState
from lastro.binary.wire.emulation.string_instructions import move_string
from lastro.binary.wire.emulation.tagged_values import NO_SOURCES, NotUnderstoodError, Value, joined, undefined

_WHOLE_MOVES = "movups movaps movupd movapd movdqu movdqa lddqu movd movq"
_LANES = {"bw": 1, "wd": 2, "dq": 4, "ps": 4, "qdq": 8, "pd": 8}
_COMPARISONS = "comiss", "comisd", "ptest"


def _is_vector(operand: Operand) -> bool:
    return isinstance(operand, Register) and operand.number >= XMM0


def _lanes(value: Value, size: int) -> list[Value]:
    return [value.part(start, size) for start in range(0, 16, size)]


@handles(_WHOLE_MOVES + "".join(f" v{name}" for name in _WHOLE_MOVES.split()))
def _move(machine: MachineState, instruction: Instruction) -> None:
    target, source = instruction.operands
    size = {"movd": 4, "movq": 8}.get(instruction.name.removeprefix("v"), 16)
    machine.set(target, machine.get(source).part(0, size))


@handles("movss movsd")
def _move_scalar(machine: MachineState, instruction: Instruction) -> None:
    target, source = instruction.operands
    if isinstance(target, IndirectOperand) and isinstance(
        source, IndirectOperand
    ):  # The string instruction of the same name.
        move_string(machine, instruction)
        return
    size = 4 if instruction.name == "movss" else 8
    value = machine.get(source).part(0, size)
    if size == 4:  # Compilers use movsd for any 8 bytes, so it tells nothing.
        machine.note_type(value, size, "f")
    is_merged = _is_vector(target) and _is_vector(source)
    machine.set(target, machine.get(target).with_part(0, size, value, 16) if is_merged else value)


@handles("movlps movlpd movhps movhpd movlhps movhlps")
def _move_half(machine: MachineState, instruction: Instruction) -> None:
    target, source = instruction.operands
    half = 8 if instruction.name in ("movhps", "movhpd", "movlhps") else 0
    if _is_vector(target):
        value = machine.get(source).part(8 if instruction.name == "movhlps" else 0, 8)
        machine.set(target, machine.get(target).with_part(half, 8, value, 16))
    else:
        machine.set(target, machine.get(source).part(half, 8))


@handles(" ".join(f"{'' if lane[0] == 'p' else 'p'}unpck{half}{lane}" for half in "lh" for lane in _LANES))
def _interleave(machine: MachineState, instruction: Instruction) -> None:
    target, source = instruction.operands
    name = instruction.name.partition("unpck")[2]
    size = _LANES[name[1:]]
    pairs = zip(_lanes(machine.get(target), size), _lanes(machine.get(source), size), strict=True)
    both = joined([lane for pair in pairs for lane in pair], size)
    machine.set(target, both.part(16 if name[0] == "h" else 0, 16))


@handles("pshufd shufps pshuflw")
def _shuffle(machine: MachineState, instruction: Instruction) -> None:
    target, source, order = instruction.operands
    size = 2 if instruction.name == "pshuflw" else 4
    high = _lanes(machine.get(source), size)
    low = _lanes(machine.get(target), size) if instruction.name == "shufps" else high
    picks = [machine.get(order).number >> 2 * index & 3 for index in range(4)]
    machine.set(target, joined([low[picks[0]], low[picks[1]], high[picks[2]], high[picks[3]], *high[4:]], size))


@handles("pinsrb pinsrw pinsrd pinsrq pextrb pextrw pextrd pextrq")
def _move_lane(machine: MachineState, instruction: Instruction) -> None:
    target, source, lane = instruction.operands
    size = 1 << "bwdq".index(instruction.name[-1])
    start = machine.get(lane).number * size % 16
    if instruction.name.startswith("pextr"):
        machine.set(target, machine.get(source).part(start, size))
    else:
        machine.set(target, machine.get(target).with_part(start, size, machine.get(source), 16))


@handles("pxor xorps xorpd por orps pand andps")
def _logic(machine: MachineState, instruction: Instruction) -> None:
    target, source = instruction.operands
    name = next(name for name in ("xor", "or", "and") if name in instruction.name)
    machine.set(target, combined(name, machine.get(target), machine.get(source), 16, target == source))


@handles("fld")
def _load_float(machine: MachineState, instruction: Instruction) -> None:
    source = instruction.operands[0]
    value = machine.get(source)
    machine.note_type(value, source.size, "f")
    machine.floats.append((value, source.size))


@handles("fst fstp")
def _store_float(machine: MachineState, instruction: Instruction) -> None:
    if not machine.floats:
        raise NotUnderstoodError("stores a float that was not followed")
    target = instruction.operands[0]
    value, size = machine.floats.pop() if instruction.name == "fstp" else machine.floats[-1]
    machine.set(target, value if size == target.size else undefined(target.size, value.sources))


def unmodelled(machine: MachineState, instruction: Instruction) -> None:
    """Handles any other instruction. SSE arithmetic changes only its first operand, so the run can continue."""
    operands = instruction.operands
    is_arithmetic = any(map(_is_vector, operands)) or instruction.name.startswith("cvt")
    has_other_effects = (
        instruction.name.endswith(_COMPARISONS) or "str" in instruction.name or "mask" in instruction.name
    )
    if not is_arithmetic or has_other_effects:
        raise NotUnderstoodError(f"uses the instruction {instruction.name}")
    sources = NO_SOURCES.union(*(machine.get(operand).sources for operand in operands))
    machine.set(operands[0], undefined(operands[0].size, sources))
