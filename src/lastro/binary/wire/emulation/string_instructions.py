"""Emulates the string instructions, with which older compilers inline memcpy, memset and strlen."""

from lastro.binary.wire.emulation.decoding import AX, CX, DI, SI, Instruction, Register
from lastro.binary.wire.emulation.integer_instructions import handles
from lastro.binary.wire.emulation.machine import Flags, MachineState
from lastro.binary.wire.emulation.tagged_values import NO_SOURCES, NotUnderstoodError, Value, computed, joined, mask


def _advance(machine: MachineState, register: int, amount: Value, unit: int) -> None:
    old = machine.registers[register]
    number = old.number + amount.number * unit
    machine.registers[register] = computed(number, old.sources | amount.sources, machine.word)


@handles("movsb movsw movsq stosb stosw stosd stosq")
def move_string(machine: MachineState, instruction: Instruction) -> None:
    unit = instruction.operands[0].size
    count = machine.registers[CX] if instruction.prefix else Value(1)
    size = machine.size(count, unit)
    if instruction.name.startswith("movs"):
        machine.copy(machine.registers[DI], machine.registers[SI], size)
        _advance(machine, SI, count, unit)
    else:
        machine.step += size // 8
        machine.store(machine.registers[DI], joined([machine.get(Register(AX, unit))] * count.number, unit), size)
    _advance(machine, DI, count, unit)
    if instruction.prefix:
        machine.registers[CX] = Value(0)


@handles("scasb scasw")
def _scan(machine: MachineState, instruction: Instruction) -> None:
    """Handles `scas` only in the form that Visual C++ 6 uses to inline strlen."""
    unit = instruction.operands[0].size
    is_unbounded = machine.registers[CX] == Value(mask(machine.word))
    if instruction.prefix != "repne" or machine.get(Register(AX, unit)) != Value(0) or not is_unbounded:
        raise NotUnderstoodError("searches memory for something other than the end of a text")
    length = measure_text(machine, machine.registers[DI], unit)
    scanned = computed(length.number + 1, length.sources, machine.word)
    _advance(machine, DI, scanned, unit)
    _advance(machine, CX, scanned, -1)
    machine.flags = Flags(zero=True, sources=NO_SOURCES)


def measure_text(machine: MachineState, start: Value, unit: int) -> Value:
    length, sources = 0, NO_SOURCES
    while True:
        character = machine.load(computed(start.number + length * unit, start.sources, machine.word), unit)
        machine.decide(character.sources, not character.number)
        sources = sources or character.sources
        if not character.number:
            return computed(length, sources, machine.word)
        machine.step += 1
        length = machine.size(Value(length + 1))
