"""Emulates one function on tagged values. No code from the file is executed natively."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

from lastro.binary.image import Image
from lastro.binary.wire.emulation.calls import argument_registers
from lastro.binary.wire.emulation.decoding import AX, BX, CX, DI, SI, CachingDecoder
from lastro.binary.wire.emulation.integer_instructions import HANDLERS
from lastro.binary.wire.emulation.machine import CallFrame, CallingConvention, MachineState
from lastro.binary.wire.emulation.memory import ARGUMENTS, BLOCK, AddressSpace, EmulatedMemory
from lastro.binary.wire.emulation.tagged_values import NotUnderstoodError, Sources, Value, computed
from lastro.binary.wire.emulation.vector_instructions import unmodelled

RUN_STEPS_MAX = 20_000
TOTAL_STEPS_MAX = 2_000_000
_RETURN_ADDRESS = 0xDEAD
KEPT_REGISTERS = BX, SI, DI


@dataclass(frozen=True)
class Method:
    """A virtual function, and the object to call it on."""

    address: int
    this_offset: int = 0
    words: tuple[tuple[int, int], ...] = ()
    """The offset and value of each word that the compiler puts in the object, such as a vtable pointer."""


class Interpreter:
    """Sets up and runs emulations for one image, within a total limit on work."""

    def __init__(self, image: Image, allocators: frozenset[int] = frozenset()) -> None:
        self.image, self.space, self.decoder = image, AddressSpace(image), CachingDecoder(image)
        self.allocators = allocators
        self.steps_left = TOTAL_STEPS_MAX
        """The budget for all runs together, so that a file with many endless loops still finishes."""
        self.stream_vtable: int | None = None
        self.conventions = [CallingConvention()]
        """The calling conventions to try. The one that last worked comes first."""
        if image.pointer_bytes == 4:
            self.conventions = [
                CallingConvention(on_stack, pops) for on_stack in (False, True) for pops in (False, True)
            ]

    def prepare(
        self,
        method: Method,
        convention: CallingConvention,
        samples: Mapping[int, int] | None = None,
        inverted: Collection[Sources] = (),
    ) -> MachineState:
        space, word = self.space, self.image.pointer_bytes
        vtables = {space.object + offset: address for offset, address in method.words}
        vtables |= {space.arena: self.stream_vtable} if self.stream_vtable else {}
        constants = {at + index: table >> 8 * index & 0xFF for at, table in vtables.items() for index in range(word)}
        machine = MachineState(EmulatedMemory(space, constants, samples or {}), convention, inverted)
        this = Value(space.object + method.this_offset)
        self.enter(machine, method.address, [this, *map(self.argument, range(ARGUMENTS - 2))])
        return machine

    def argument(self, index: int) -> Value:
        """An unknown argument, whose sample serves as a pointer."""
        space = self.space
        return computed(space.arena + index * BLOCK, frozenset({space.inputs + 8 * index}), self.image.pointer_bytes)

    def enter(self, machine: MachineState, address: int, arguments: Sequence[Value]) -> None:
        """Puts a machine at the start of a function."""
        registers = argument_registers(machine) or (() if machine.convention.this_on_stack else (CX,))
        for register, argument in zip(registers, arguments, strict=False):
            machine.registers[register] = argument
        for argument in reversed(arguments[len(registers) :] if machine.word == 4 else []):
            machine.push(argument)
        machine.push(Value(_RETURN_ADDRESS))
        machine.frames.append(CallFrame(_RETURN_ADDRESS, 0, 0, None))
        machine.site = machine.next = address
        machine.allocators = self.allocators

    def run(self, machine: MachineState, steps_max: int = RUN_STEPS_MAX) -> NotUnderstoodError | None:
        """Runs until the function returns. On failure returns the error, with `machine.site` at the instruction."""
        kept = [machine.registers[register] for register in KEPT_REGISTERS]
        try:
            self._run(machine, min(steps_max, self.steps_left))
        except NotUnderstoodError as error:
            return error
        finally:
            self.steps_left -= machine.step
        if machine.word == 4 and kept != [machine.registers[register] for register in KEPT_REGISTERS]:
            return NotUnderstoodError("leaves the stack in a state that was not followed")
        return None

    def result(self, method: Method, steps_max: int) -> Value | None:
        """The value that a method returns, or None if it fails, branches on its input or has side effects."""
        for convention in {each.this_on_stack: each for each in self.conventions}.values():
            machine = self.prepare(method, convention)
            error = self.run(machine, steps_max)
            if not (error or machine.decisions or machine.memory.written or machine.memory.initial_values):
                return machine.registers[AX]
        return None

    def _run(self, machine: MachineState, steps_max: int) -> None:
        while machine.frames:
            if machine.step >= steps_max:
                is_spent = steps_max == self.steps_left
                raise NotUnderstoodError("was not reached within the work limit" if is_spent else "runs too long")
            machine.step += 1
            machine.site = machine.next
            instruction = self.decoder.at(machine.site)
            machine.next = instruction.end
            HANDLERS.get(instruction.name, unmodelled)(machine, instruction)
