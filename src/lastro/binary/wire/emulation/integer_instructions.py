"""Emulates the integer instructions, on both the sample values and their tags."""

import operator
from collections.abc import Callable

from lastro.binary.wire.emulation.decoding import AX, BP, DX, SP, IndirectOperand, Instruction, Register
from lastro.binary.wire.emulation.machine import ComparedOperands, Flags, MachineState
from lastro.binary.wire.emulation.tagged_values import (
    NO_SOURCES,
    UNDEFINED_TAG,
    NotUnderstoodError,
    ProgramAbortError,
    SignOf,
    Tag,
    Value,
    computed,
    joined,
    mask,
    signed,
    sources_of,
    tagged,
)

Handler = Callable[[MachineState, Instruction], None]
HANDLERS: dict[str, Handler] = {}
_CONDITIONS: dict[str, Callable[[Flags], bool]] = {
    "e ne": lambda flags: flags.zero,
    "s ns": lambda flags: flags.sign,
    "b ae": lambda flags: flags.carry,
    "o no": lambda flags: flags.overflow,
    "be a": lambda flags: flags.carry or flags.zero,
    "l ge": lambda flags: flags.sign != flags.overflow,
    "le g": lambda flags: flags.zero or flags.sign != flags.overflow,
}
_TESTS = {name: (test, bool(index)) for pair, test in _CONDITIONS.items() for index, name in enumerate(pair.split())}
_SIGNED_TESTS = "s", "ns", "o", "no", "l", "ge", "le", "g"
_LOGIC = {"and": operator.and_, "test": operator.and_, "or": operator.or_, "xor": operator.xor}


def handles(names: str) -> Callable[[Handler], Handler]:
    """A decorator that registers the handler of these instructions, whose names are separated by spaces."""

    def register(handler: Handler) -> Handler:
        HANDLERS.update(dict.fromkeys(names.split(), handler))
        return handler

    return register


@handles("nop endbr32 endbr64 cld wait vzeroupper prefetcht0 prefetchnta prefetchw")
def _no_operation(machine: MachineState, instruction: Instruction) -> None:
    pass


@handles("int3 int ud2 hlt")
def _trap(machine: MachineState, instruction: Instruction) -> None:
    raise ProgramAbortError("ends in a trap")


@handles("mov movabs movzx")
def _move(machine: MachineState, instruction: Instruction) -> None:
    target, source = instruction.operands
    machine.set(target, machine.get(source, target.size))


def _extended(value: Value, size: int, new_size: int) -> Value:
    tags = value.byte_tags(size)
    top = tags[-1]
    sign = SignOf({top}) if isinstance(top, int) and top > 0 else top if isinstance(top, SignOf) else sources_of((top,))
    return tagged(signed(value.number, size) & mask(new_size), tags + (sign or None,) * (new_size - size))


@handles("movsx movsxd")
def _move_signed(machine: MachineState, instruction: Instruction) -> None:
    target, source = instruction.operands
    value = machine.get(source)
    machine.note_type(value, source.size, "i")
    machine.set(target, _extended(value, source.size, target.size))


@handles("cbw cwde cdqe cdq cqo")
def _widen(machine: MachineState, instruction: Instruction) -> None:
    size = {"cbw": 1, "cwde": 2, "cqo": 8}.get(instruction.name, 4)
    wide = _extended(machine.get(Register(AX, size)), size, 2 * size)
    if instruction.name in ("cdq", "cqo"):
        machine.set(Register(DX, size), wide.part(size, size))
    else:
        machine.set(Register(AX, 2 * size), wide)


@handles("lea")
def _load_address(machine: MachineState, instruction: Instruction) -> None:
    target, source = instruction.operands
    if not isinstance(source, IndirectOperand):
        raise NotUnderstoodError("has an instruction that is not valid")
    is_padding = source.base == target and not source.displacement and not source.scaled
    if not is_padding:
        machine.set(target, machine.address(source).part(0, target.size))


@handles("xchg")
def _exchange(machine: MachineState, instruction: Instruction) -> None:
    first, second = instruction.operands
    values = machine.get(first), machine.get(second)
    machine.set(first, values[1])
    machine.set(second, values[0])


@handles("bswap movbe")
def _swap(machine: MachineState, instruction: Instruction) -> None:
    target = instruction.operands[0]
    machine.set(target, swapped(machine.get(instruction.operands[-1]), target.size))


def swapped(value: Value, size: int) -> Value:
    return joined([value.part(index, 1) for index in reversed(range(size))], 1)


@handles("push")
def _push(machine: MachineState, instruction: Instruction) -> None:
    machine.push(machine.get(instruction.operands[0], machine.word))


@handles("pop")
def _pop(machine: MachineState, instruction: Instruction) -> None:
    machine.set(instruction.operands[0], machine.pop())


@handles("leave")
def _leave(machine: MachineState, instruction: Instruction) -> None:
    machine.registers[SP] = machine.registers[BP]
    machine.registers[BP] = machine.pop()


def _only_byte(value: Value) -> Tag:
    tags = value.tags or (None,)
    return tags[0] if value.number < 256 and tags[1:].count(None) == len(tags) - 1 else None


@handles("add adc sub sbb cmp inc dec neg")
def _add(machine: MachineState, instruction: Instruction) -> None:
    name, operands, old = instruction.name, instruction.operands, machine.flags
    size = operands[0].size
    left, right = machine.get(operands[0]), machine.get(operands[1], size) if operands[1:] else Value(1)
    if name == "neg":
        left, right = Value(0), left
    elif name in ("sub", "sbb") and operands[0] == operands[1]:
        left = right = Value(0)
    sign = 1 if name in ("add", "adc", "inc") else -1
    carried, sources = (machine.use_flags().carry, old.sources) if name in ("adc", "sbb") else (False, NO_SOURCES)
    sources |= left.sources | right.sources
    exact = left.number + sign * (right.number + carried)
    number = exact & mask(size)
    result = signed(number, size)
    overflow = result != signed(left.number, size) + sign * (signed(right.number, size) + carried)
    carry = old.carry if name in ("inc", "dec") else exact != number
    tested = _only_byte(left) if name == "cmp" and right == Value(0) else None
    comparison = ComparedOperands(left.number, -sign * right.number, size, sources)
    machine.flags = Flags(not number, result < 0, carry, overflow, sources, -result, tested, comparison)
    if name != "cmp":
        machine.set(operands[0], computed(number, sources, size))


@handles("and test or xor")
def _logic(machine: MachineState, instruction: Instruction) -> None:
    target, source = instruction.operands
    name, size = instruction.name, target.size
    left, right = machine.get(target), machine.get(source, size)
    result = left if target == source and name != "xor" else combined(name, left, right, size, target == source)
    hint = 0 if target == source else left.number if right.tags else right.number
    while hint and not hint & 0xFF:  # The bytes that the mask drops are no longer among the sources.
        hint >>= 8
    is_negative = signed(result.number, size) < 0
    comparison = ComparedOperands(result.number, 0, size, result.sources) if target == source or name == "xor" else None
    tested = _only_byte(result)
    machine.flags = Flags(not result.number, is_negative, False, False, result.sources, hint, tested, comparison)
    if name != "test":
        machine.set(target, result)


def combined(name: str, left: Value, right: Value, size: int, is_same: bool) -> Value:
    """A bitwise operation. It works byte by byte, so that the bytes which a mask leaves alone keep their tags."""
    if is_same:
        return Value(0) if name == "xor" else left
    number = _LOGIC[name](left.number, right.number)
    if not left.tags and not right.tags:
        return Value(number)
    neutral, absorbing = (0xFF, 0) if _LOGIC[name] is operator.and_ else (0, 0xFF if name == "or" else None)
    tags: list[Tag] = []
    for index, pair in enumerate(zip(left.byte_tags(size), right.byte_tags(size), strict=True)):
        tag, other = (pair[0], right) if pair[1] is None else (pair[1], left)
        constant = other.number >> 8 * index & 0xFF if None in pair else -1
        if constant in (neutral, absorbing):
            tags.append(tag if constant == neutral else None)
        elif constant == 1 and neutral and isinstance(tag, int):
            tags.append(min(tag, ~tag))
        else:
            tags.append(sources_of(pair) or None)
    return tagged(number, tuple(tags))


@handles("bt")
def _test_bit(machine: MachineState, instruction: Instruction) -> None:
    value, location = (machine.get(operand) for operand in instruction.operands)
    bit = location.number % (8 * instruction.operands[0].size)
    if isinstance(instruction.operands[0], IndirectOperand) and bit != location.number:
        raise NotUnderstoodError("tests a bit beyond its operand")
    sources = value.part(bit // 8, 1).sources | location.sources
    machine.flags = Flags(carry=bool(value.number >> bit & 1), sources=sources)


@handles("not")
def _invert(machine: MachineState, instruction: Instruction) -> None:
    (target,) = instruction.operands
    value = machine.get(target)
    machine.set(target, computed(~value.number, value.sources, target.size))


@handles("shl sal shr sar rol ror")
def _shift(machine: MachineState, instruction: Instruction) -> None:
    name, target = instruction.name, instruction.operands[0]
    size, value = target.size, machine.get(target)
    amount = machine.get(instruction.operands[1]) if instruction.operands[1:] else Value(1)
    bits = amount.number & (63 if size == 8 else 31)
    # Every shift is a window on the value with something on either side of it.
    above = (
        value if name[0] == "r" else _extended(value, size, 2 * size).part(size, size) if name == "sar" else Value(0)
    )
    wide = joined([value if name[0] == "r" else Value(0), value, above], size)
    is_left = name in ("shl", "sal", "rol")
    start = 8 * size + min(bits, 8 * size) * (-1 if is_left else 1)
    if amount.tags or bits % 8:
        result = computed(wide.number >> start, value.sources | amount.sources, size)
    else:
        result = wide.part(start // 8, size)
    machine.set(target, result)
    if bits or amount.tags:
        carry = bool(wide.number >> (start + 8 * size if is_left else start - 1) & 1)
        sources = UNDEFINED_TAG if name[0] == "r" else value.sources | amount.sources
        machine.flags = Flags(not result.number, signed(result.number, size) < 0, carry, False, sources)


@handles("imul mul")
def _multiply(machine: MachineState, instruction: Instruction) -> None:
    operands = instruction.operands
    size = operands[0].size
    left, right = (machine.get(operand, size) for operand in (Register(AX, size), *operands)[-2:])
    is_signed = instruction.name == "imul"
    product = signed(left.number, size) * signed(right.number, size) if is_signed else left.number * right.number
    result = computed(product, left.sources | right.sources, 2 * size)
    machine.flags = Flags()
    if len(operands) > 1:
        machine.set(operands[0], result.part(0, size))
    else:
        machine.set(Register(AX, size), result.part(0, size))
        machine.set(Register(DX, size) if size > 1 else Register(AX, 1, 1), result.part(size, size))


@handles("div idiv")
def _divide(machine: MachineState, instruction: Instruction) -> None:
    size = instruction.operands[0].size
    halves = Register(AX, size), Register(DX, size) if size > 1 else Register(AX, 1, 1)
    dividend, divisor = joined([machine.get(half) for half in halves], size), machine.get(instruction.operands[0])
    is_negative = signed(dividend.number, 2 * size) < 0 or signed(divisor.number, size) < 0
    if not divisor.number or (is_negative and instruction.name == "idiv"):
        raise NotUnderstoodError("divides by a member, or with a negative number")
    for half, number in zip(halves, divmod(dividend.number, divisor.number), strict=True):
        machine.set(half, computed(number, dividend.sources | divisor.sources, size))
    machine.flags = Flags()


def _condition_holds(machine: MachineState, condition: str) -> bool:
    test, is_negated = _TESTS[condition]
    return test(machine.use_flags(is_signed=condition in _SIGNED_TESTS)) != is_negated


def _decide_branch(machine: MachineState, condition: str) -> bool:
    is_size_check = condition in ("e", "ne") and machine.check_size()
    outcome = _condition_holds(machine, condition)
    return machine.decide(machine.flags.sources, outcome, machine.flags.hint, is_size_check=is_size_check)


@handles(" ".join(f"j{condition}" for condition in _TESTS))
def _branch(machine: MachineState, instruction: Instruction) -> None:
    if _decide_branch(machine, instruction.name[1:]):
        machine.next = machine.get(instruction.operands[0], machine.word).number


@handles(" ".join(f"cmov{condition}" for condition in _TESTS))
def _conditional_move(machine: MachineState, instruction: Instruction) -> None:
    target, source = instruction.operands
    machine.set(target, machine.get(source if _decide_branch(machine, instruction.name[4:]) else target))


@handles(" ".join(f"set{condition}" for condition in _TESTS))
def _set(machine: MachineState, instruction: Instruction) -> None:
    number, tested = int(_condition_holds(machine, instruction.name[3:])), machine.flags.tested
    if instruction.name == "setne" and isinstance(tested, int):
        machine.set(instruction.operands[0], Value(number, (min(tested, ~tested),)))
    else:
        machine.set(instruction.operands[0], computed(number, machine.flags.sources, 1))
