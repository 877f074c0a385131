"""Emulates the code that creates an object, to see which vtable and which constants it gets.

A serialiser has to be understood completely, but here most of the code is beside the point. So an instruction that is
not modelled is skipped, and so is a call that fails or takes long. What they would have set is then undefined.
"""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple

from lastro.binary.wire.emulation.calls import call_arguments, clobber
from lastro.binary.wire.emulation.decoding import BP, CX, Immediate, Instruction
from lastro.binary.wire.emulation.integer_instructions import HANDLERS
from lastro.binary.wire.emulation.interpreter import KEPT_REGISTERS, Interpreter
from lastro.binary.wire.emulation.machine import CallingConvention, Decision, MachineState
from lastro.binary.wire.emulation.memory import EmulatedMemory
from lastro.binary.wire.emulation.signatures import read_signature
from lastro.binary.wire.emulation.tagged_values import (
    NO_SOURCES,
    UNDEFINED,
    NotUnderstoodError,
    Sources,
    Value,
    computed,
    mask,
    undefined,
)
from lastro.binary.wire.emulation.vector_instructions import unmodelled

_STEPS_MAX = 2500
_STEPS_BEFORE_OBJECT_MAX = 400
_STEPS_AFTER_VTABLE_MAX = 64
"""In the outermost function, which goes on to other work."""
_CALL_STEPS_MAX = 400
_SCANNED_INSTRUCTIONS_MAX = 400
_VIRTUAL_SLOTS_MAX = 64
_FRAME_BYTES = 0x1000


class ConstructorCall(NamedTuple):
    """A call of an imported constructor, with its constant arguments by index."""

    function: str
    this: int
    constants: dict[int, int]


class ConstructionState(MachineState):
    """A machine that tolerates undefined values, and watches for the first object to get one of the given vtables."""

    def __init__(self, interpreter: Interpreter, vtables: Mapping[int, int]) -> None:
        """`vtables` maps each vtable to the offset of its pointer in the object."""
        super().__init__(EmulatedMemory(interpreter.space, {}, {}), CallingConvention(), ())
        self.vtables = vtables
        self.object: int | None = None
        self.stored: list[int] = []
        """The vtables that the object has had. A base's comes before that of the class itself."""
        self.is_finished = False
        self.table_indices: list[Sources] = []
        """The sources of each index into a table of the file, such as a jump table, before any allocation."""
        self.is_stack_uncertain = False
        """Whether a call was skipped that may have popped its arguments."""
        self.constructor_calls: list[ConstructorCall] = []
        self.import_result: int | None = None
        """What the imports return, other than constructors."""

    def decide(self, sources: Sources, outcome: bool | None, hint: int = 0, *, is_size_check: bool = False) -> bool:
        if sources and UNDEFINED not in sources and not self.stored:
            self.decisions.append(Decision(self.site, self.step, NO_SOURCES, sources, outcome, hint))
        return bool(outcome)

    def follow(self, address: Value) -> Sources:
        if not self.buffers and self.space.image.section_at(address.number):
            self.table_indices.append(address.sources)
        return NO_SOURCES

    def load(self, address: Value, size: int) -> Value:
        return undefined(size) if UNDEFINED in address.sources else super().load(address, size)

    def store(self, address: Value, value: Value, size: int) -> None:
        for at in range(0, size - self.word + 1, self.word):
            vtable = value.number >> 8 * at & mask(self.word)
            if vtable in self.vtables and UNDEFINED not in address.sources:
                self._note_vtable(address.number + at - self.vtables[vtable], vtable)
        if not self.is_finished:
            super().store(address, value, size)

    def _note_vtable(self, start: int, vtable: int) -> None:
        if self.object is None or self._supersedes(start, vtable):
            self.object, self.stored = start, [vtable]
        elif start == self.object and vtable != self.stored[-1]:
            self.is_finished = vtable in self.stored  # A destructor goes back through the bases.
            self.stored += [] if self.is_finished else [vtable]

    def _supersedes(self, start: int, vtable: int) -> bool:
        """Whether the object so far was only a base of this one, or a register that was spilled to the stack."""
        old, is_stack = self.object or 0, self.space.is_stack
        is_same_pointer = start + self.vtables[vtable] == old + self.vtables[self.stored[-1]]
        is_around = start == self.buffer_at(old)
        return start != old and (is_same_pointer or is_around or (is_stack(old) and not is_stack(start)))

    def skip_import(self, name: str | None) -> tuple[Value, int] | None:
        signature = read_signature(name or "")
        popped = signature.popped_bytes if signature else None
        self.is_stack_uncertain |= popped is None and self.word == 4
        if not (name and signature and signature.is_constructor):
            number = self.memory.fresh_address() if self.import_result is None else self.import_result
            return computed(number, frozenset({self.space.result}), self.word), popped or 0
        this, *arguments = call_arguments(self, signature)
        parts = [value.part(0, min(4, kind.size)) for kind, value in zip(signature.parameters, arguments, strict=False)]
        constants = {index: part.number for index, part in enumerate(parts) if not part.tags}
        self.constructor_calls.append(ConstructorCall(name, this.number, constants))
        return this, popped or 0


class _Call(NamedTuple):
    target: int
    return_address: int
    registers: list[Value]
    started_at: int


class ConstructionRunner:
    """Runs code until it has made an object with one of the given vtables."""

    def __init__(self, interpreter: Interpreter, vtables: Mapping[int, int]) -> None:
        self.interpreter, self.image, self.vtables = interpreter, interpreter.image, vtables
        self._popped: dict[int, int | None] = {}

    def enter(self, address: int, arguments: Sequence[Value]) -> ConstructionState:
        """A machine at the start of a function. In 32 bits the first argument is in ecx, and the rest on the stack."""
        machine = ConstructionState(self.interpreter, self.vtables)
        self.interpreter.enter(machine, address, arguments)
        return machine

    def run_from_allocation(self, address: int) -> tuple[ConstructionState, int | None]:
        """Starts in the middle of a function, and takes its next call for an allocation. Also returns the callee."""
        machine = self.enter(address, [undefined(self.image.pointer_bytes)] * 4)
        space = machine.space
        machine.registers[BP] = computed(space.stack_top + _FRAME_BYTES, frozenset({space.inputs}), machine.word)
        with suppress(NotUnderstoodError):
            while (instruction := self.interpreter.decoder.at(machine.next)).name != "call" and machine.step < 8:
                self._execute(machine, instruction)
            if instruction.name == "call":
                allocator = machine.get(instruction.operands[0], machine.word).number
                if machine.word == 8 or not self._popped_by(allocator):  # Else the constant is a method's argument.
                    machine.allocators = machine.allocators | {allocator}
                    return self.run(machine), allocator
        return machine, None

    def run(self, machine: ConstructionState) -> ConstructionState:
        calls: list[_Call] = []
        stored_count = idle_count = 0
        for count in range(min(_STEPS_MAX, self.interpreter.steps_left)):
            idle_count = 0 if len(machine.stored) != stored_count else idle_count + (bool(stored_count) and not calls)
            stored_count = len(machine.stored)
            is_late = count > _STEPS_BEFORE_OBJECT_MAX and not machine.buffers and not stored_count
            if not machine.frames or machine.is_finished or is_late or idle_count > _STEPS_AFTER_VTABLE_MAX:
                break
            self.interpreter.steps_left -= 1
            is_slow = calls and count - calls[-1].started_at > _CALL_STEPS_MAX
            if (is_slow or not self._step(machine, calls, count)) and not self._abandon_call(machine, calls, count):
                break
        return machine

    def _step(self, machine: ConstructionState, calls: list[_Call], count: int) -> bool:
        """Returns False if the current function cannot be followed any further."""
        try:
            instruction = self.interpreter.decoder.at(machine.next)
        except NotUnderstoodError:
            return False
        try:
            if instruction.name == "call":
                target = machine.get(instruction.operands[0], machine.word).number
                if not isinstance(instruction.operands[0], Immediate) and self._is_virtual_method(machine, target):
                    machine.is_finished = True
                    return True
                calls.append(_Call(target, instruction.end, list(machine.registers), count))
            self._execute(machine, instruction)
        except NotUnderstoodError:
            if instruction.name in ("call", "jmp", "ret", "int3", "ud2", "hlt"):
                return False
            with suppress(NotUnderstoodError):
                for operand in instruction.operands[:1]:
                    machine.set(operand, undefined(operand.size))
        while calls and len(calls) >= len(machine.frames):
            saved = calls.pop().registers
            for register in KEPT_REGISTERS if machine.is_stack_uncertain else ():
                machine.registers[register] = saved[register]
        return True

    def _execute(self, machine: ConstructionState, instruction: Instruction) -> None:
        machine.step += 1
        machine.site, machine.next = machine.next, instruction.end
        HANDLERS.get(instruction.name, unmodelled)(machine, instruction)

    def _is_virtual_method(self, machine: ConstructionState, target: int) -> bool:
        """Once the object's own methods are called, it is complete. The next may be its deserialiser."""
        slots = range(0, _VIRTUAL_SLOTS_MAX * machine.word, machine.word)
        return any(self.image.pointer(vtable + at) == target for vtable in machine.stored[-1:] for at in slots)

    def _abandon_call(self, machine: ConstructionState, calls: list[_Call], count: int) -> bool:
        """Returns from the innermost call whose effect on the stack is known."""
        while calls:
            call = calls.pop()
            if (popped := self._popped_by(call.target) if machine.word == 4 else 0) is not None:
                machine.registers, machine.next = call.registers, call.return_address
                machine.release(popped)
                this = machine.registers[CX]  # A constructor returns it.
                clobber(machine, this if this.number in machine.buffers else undefined(machine.word))
                del machine.frames[len(calls) + 1 :]
                calls[:] = [each._replace(started_at=count) for each in calls]
                return True
        return False

    def _popped_by(self, function: int) -> int | None:
        if function not in self._popped:
            self._popped[function] = self._scan_for_return(function)
        return self._popped[function]

    def _scan_for_return(self, address: int) -> int | None:
        with suppress(NotUnderstoodError):
            for _ in range(_SCANNED_INSTRUCTIONS_MAX):
                if address in self.image.imports:
                    signature = read_signature(self.image.imports[address])
                    return signature.popped_bytes if signature else None
                name, _, operands, address = self.interpreter.decoder.at(address)
                first = operands[0] if operands else None
                if name == "ret":
                    return first.number if isinstance(first, Immediate) else 0
                if name == "jmp":
                    address = first.number if isinstance(first, Immediate) else getattr(first, "displacement", 0)
        return None
