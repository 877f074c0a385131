"""Infers what each call passes, and what a function takes, by data flow analysis of registers and the stack.

A function takes the registers that it reads before it writes them, and the stack that it reads or pops. A call passes
what its callee takes. For a callee that cannot be read, it passes what was set up for no other use since the last call.
"""

import heapq
from collections import Counter
from dataclasses import dataclass, field
from typing import NamedTuple

from lastro.binary.analysis import Binary
from lastro.binary.code.constants import float_bytes
from lastro.binary.code.instructions import InstructionInfo
from lastro.binary.decompiler.abi import X87, Abi, Argument, abi_of
from lastro.binary.decompiler.flow_graph import FlowReader, Graph, Key, Node
from lastro.binary.decompiler.machine_state import CLOBBERED, ENTRY, SET, USED, Register, State, effects_of
from lastro.binary.decompiler.prototypes import Prototype, declared_prototype, format_types, import_prototype
from lastro.binary.symbols import Symbols

CALLEE_INSTRUCTIONS_MAX = 600
ALL_CALLEES_INSTRUCTIONS_MAX = 12_000
CALL_DEPTH_MAX = 4
CORRECTIONS_MAX = 12
_CLEANUP_DISTANCE_MAX = 12
_STACK_BYTES_MAX = 256


class Call(NamedTuple):
    """What one call passes."""

    arguments: tuple[Argument, ...]
    popped_bytes: int
    kept: frozenset[str]
    """The volatile registers whose values the caller may still use afterwards."""


@dataclass
class Usage:
    """The result of analysing one function."""

    calls: dict[Key, Call] = field(default_factory=dict)
    registers: dict[str, int] = field(default_factory=dict)
    """The width of each register that it takes, or 0 if that is unknown."""
    stack: dict[int, Argument] = field(default_factory=dict)
    written: set[str] = field(default_factory=set)
    frames: dict[Key, dict[str, int]] = field(default_factory=dict)
    """Where the stack and frame pointers point before each instruction, as far as that is known."""
    popped_bytes: int | None = None
    is_balanced: bool = True
    """Whether the stack pointer is back at its start at every return."""
    correction: tuple[int, int] | None = None
    """A call that was assumed to pop too much or too little, and by how much."""


class ArgumentFinder:
    """Analyses a function, and as many of its callees as that needs."""

    def __init__(self, binary: Binary, symbols: Symbols, flow: FlowReader) -> None:
        self.binary, self.symbols, self.flow, self.abi = binary, symbols, flow, abi_of(binary.image)
        self._prototypes: dict[int, Prototype] = {}
        self._instructions_left = ALL_CALLEES_INSTRUCTIONS_MAX

    def analyse(self, start: int, graph: Graph, depth: int = 0) -> Usage:
        corrections = Counter[int]()
        if not depth:
            # Its own callees come first, so that theirs cannot use up the limit.
            callees = dict.fromkeys(each.callee for each in graph.values() if each.callee is not None)
            self._instructions_left += CALLEE_INSTRUCTIONS_MAX * min(len(callees), 20)
        first = usage = _Analysis(self, graph, depth, corrections).run(start)
        for _ in range(0 if depth else CORRECTIONS_MAX):
            if not usage.correction:
                break
            call, distance = usage.correction
            corrections[call] += distance
            usage = _Analysis(self, graph, depth, corrections).run(start)
        return usage if usage.is_balanced or not first.is_balanced else first

    def stated_prototype(self, callee: int) -> Prototype | None:
        target = self.symbols.final_target(callee)
        imported = self.binary.image.imports.get(target)
        ways = [callee, *(self.symbols.ways_to(target) if imported and self.binary.labels.by_address else ())]
        if signature := next(filter(None, (self.symbols.label(each).signature for each in ways)), None):
            return declared_prototype(self.abi, signature)
        if imported:
            return import_prototype(self.abi, imported)
        # The linker may have folded functions of different types into one.
        names = self.binary.image.exports.get(callee, [])
        exported = import_prototype(self.abi, names[0]) if len(names) == 1 and names[0].startswith("?") else None
        return exported if exported and exported.is_complete else None

    def prototype(self, callee: int | None, depth: int) -> Prototype:
        if callee is None:
            return Prototype()
        if callee not in self._prototypes:
            popped_bytes = self.flow.popped_bytes(callee) if self.abi.pointer_bytes == 4 else 0
            unread = Prototype(popped_bytes=popped_bytes and max(0, popped_bytes))
            if stated := self.stated_prototype(callee):
                is_known = unread.popped_bytes is not None
                self._prototypes[callee] = stated._replace(popped_bytes=unread.popped_bytes) if is_known else stated
            elif depth > CALL_DEPTH_MAX or (depth > 1 and self._instructions_left < ALL_CALLEES_INSTRUCTIONS_MAX):
                return unread
            else:
                self._prototypes[callee] = unread  # For a recursive call.
                if self._instructions_left > 0 and self.binary.image.is_code(callee):
                    self._prototypes[callee] = self._inferred(callee, depth, unread.popped_bytes)
        return self._prototypes[callee]

    def _inferred(self, callee: int, depth: int, popped_bytes: int | None) -> Prototype:
        graph, is_whole = self.flow.read(callee, CALLEE_INSTRUCTIONS_MAX)
        self._instructions_left -= len(graph)
        usage = self.analyse(callee, graph, depth)
        popped_bytes = usage.popped_bytes if popped_bytes is None else popped_bytes
        texts = [each.info.text for each in graph.values()]
        if self.abi.pointer_bytes == 8 and ("ax" in usage.registers or _saves_variadic_registers(self.abi, texts[:40])):
            return Prototype(popped_bytes=0)
        arguments = parameters_of(self.abi, usage, popped_bytes or 0)
        x87 = next((each for each in texts if each.startswith("f")), "")
        if x87 == "fld st(0)" or x87.startswith("fistp"):
            arguments = [Argument(X87, 8, True)]
        # What it passes on to an unknown function, without reading it, cannot be seen here.
        passes_on = any(
            each.kind == "tail_call" and not self.prototype(each.callee, depth + 1).is_complete
            for each in graph.values()
        )
        is_leaf = is_whole and not usage.calls
        kept = frozenset({"ax", "xmm0"} - usage.written) if is_leaf else frozenset()
        return Prototype(tuple(arguments), not passes_on, popped_bytes, kept=kept)


def _saves_variadic_registers(abi: Abi, texts: list[str]) -> bool:
    """A variadic function stores r8 and r9 beside each other, and takes the address of where it stored them."""
    if abi.home_bytes:
        return any(each.endswith("+ 0x20], r9") for each in texts[:5]) and any(
            each.startswith("lea") and "[rsp" in each for each in texts
        )
    return "test al, al" in texts and any(each.endswith("], xmm7") for each in texts)


def parameters_of(abi: Abi, usage: Usage, popped_bytes: int) -> list[Argument]:
    """A function's parameters in order, with those that it ignores but must have been given."""
    used = [each for each in usage.registers if each in abi.registers]
    if abi.pointer_bytes == 8 and usage.stack:
        used += [each for at, each in enumerate(abi.integers) if not (abi.home_bytes and abi.floats[at] in used)]
    found = [Argument(each, usage.registers.get(each, 0), each in abi.floats) for each in abi.positions(used)]
    offset, end = abi.home_bytes, popped_bytes or max((at + 1 for at in usage.stack), default=0)
    while offset < min(end, _STACK_BYTES_MAX):
        found.append(usage.stack.get(offset) or Argument(offset, abi.pointer_bytes))
        offset += max(found[-1].width_bytes, abi.pointer_bytes)
    return found


class _Analysis:
    """One pass over a graph, to a fixed point."""

    def __init__(self, finder: ArgumentFinder, graph: Graph, depth: int, corrections: Counter[int]) -> None:
        self._finder, self._abi, self._graph, self._depth = finder, finder.abi, graph, depth
        self._corrections, self._usage = corrections, Usage()
        self._volatile = [
            each for each in {"ax", "r10", "r11", *self._abi.registers} if each not in self._abi.preserved
        ]
        widths = Counter(filter(None, (float_bytes(each.info.mnemonic) for each in graph.values())))
        self._usual_float_bytes = widths.most_common(1)[0][0] if widths else 8

    def run(self, start: int) -> Usage:
        joins = {key for node in self._graph.values() for key in node.jumps} | {(start, 0)}
        states, waiting = {(start, 0): State({}, {})}, [(start, 0)]

        def reach(key: Key, state: State) -> None:
            is_new = key not in states
            if is_new:
                states[key] = state.copy()
            if (is_new or states[key].merge(state)) and key not in waiting:
                heapq.heappush(waiting, key)

        while waiting:
            key: Key | None = heapq.heappop(waiting)
            state = states[key or (start, 0)].copy()
            while key and (node := self._graph.get(key)):
                self._execute(key, node, state)
                if self._depth and self._abi.pointer_bytes == 8 and node.kind == "call" and state.depth is None:
                    break
                for each in node.jumps:
                    reach(each, state)
                if (key := node.next) and key in joins:
                    reach(key, state)
                    break
        return self._usage

    def _execute(self, key: Key, node: Node, state: State) -> None:
        info, abi = node.info, self._abi
        if not self._depth:
            pointers = ("sp", state.depth), ("bp", state.frame)
            self._usage.frames[key] = {family: offset for family, offset in pointers if offset is not None}
        if node.kind == "return":
            self._usage.popped_bytes = int(info.text.rpartition(" ")[2], 0) if info.operands else 0
            self._check_balance(state)
            return
        effects = effects_of(info, abi.pointer_bytes)
        for family, width in effects.reads:
            self._read(
                state,
                family,
                width,
                is_pushed=info.mnemonic == "push" and not info.memory,
                only_inspects=effects.only_inspects,
            )
        self._note_stack_read(state, info)
        if node.kind in ("call", "tail_call"):
            self._call(key, node, state)
        else:
            state.follow_stack(info, abi.pointer_bytes, abi.preserved)
            state.write_registers(node, effects.written)
            self._usage.written.update(effects.written)

    def _read(
        self, state: State, family: str, width: int, *, is_pushed: bool = False, only_inspects: bool = False
    ) -> None:
        register = state.registers.get(family) or Register(ENTRY)
        if register.flags & ENTRY and not is_pushed and family not in self._abi.preserved:
            self._usage.registers[family] = max(width, self._usage.registers.get(family, 0))
        if register.flags & SET and not only_inspects:
            state.registers[family] = register._replace(flags=register.flags & ~SET | USED)

    def _note_stack_read(self, state: State, info: InstructionInfo) -> None:
        offset, abi = state.stack_offset(info), self._abi
        if offset is None or not info.memory or info.access == "write" or "sp" in info.written:
            return
        if (
            abi.home_bytes <= (offset := offset - abi.pointer_bytes) < _STACK_BYTES_MAX
            and not offset % abi.pointer_bytes
        ):
            is_float = info.mnemonic.startswith("f") or bool(float_bytes(info.mnemonic))
            width = 8 if info.memory.width_bytes == 8 else 4 if info.memory.width_bytes else abi.pointer_bytes
            self._usage.stack.setdefault(offset, Argument(offset, width, is_float))

    def _check_balance(self, state: State) -> None:
        if state.depth:
            self._usage.is_balanced = False
            self._correct(state, -state.depth)

    def _correct(self, state: State, distance: int) -> None:
        if state.last_guess is not None and not self._usage.correction:
            self._usage.correction = state.last_guess, distance

    def _call(self, key: Key, node: Node, state: State) -> None:
        abi, is_tail = self._abi, node.kind == "tail_call"
        is_needed = (
            not self._depth or abi.pointer_bytes == 4 or any(state.flags(each) & ENTRY for each in abi.registers)
        )
        prototype = self._finder.prototype(node.callee, self._depth + 1) if is_needed else Prototype()
        prototype = self._with_format(prototype, state)
        registers = [each for each in prototype.arguments if isinstance(each.place, str)]
        stack = [each for each in prototype.arguments if isinstance(each.place, int)]
        if not prototype.is_complete:
            registers = self._guessed_registers(node, state, registers, is_variadic=bool(prototype.types))
        if is_tail:
            popped_bytes = self._pass_own_stack(state, prototype, stack)
        elif abi.pointer_bytes == 4:
            popped_bytes = self._take_stack_32(node, state, prototype, stack)
        else:
            popped_bytes, registers = 0, self._take_stack_64(state, prototype, registers, stack)
        ordered = prototype.arguments if prototype.is_complete and abi.pointer_bytes == 8 else (*registers, *stack)
        arguments = tuple(self._passed(state, each) for each in ordered)
        kept = frozenset(
            each for each in prototype.kept if state.flags(each) & (SET | USED) or self._takes(each, state)
        )
        self._usage.calls[key] = Call(arguments, popped_bytes, kept)
        if not prototype.kept:
            state.registers |= dict.fromkeys(self._volatile, Register(CLOBBERED))
        for family in {"ax", "xmm0"} - prototype.kept:
            state.registers[family] = Register(USED, _result_bytes(prototype.returns, family))
        for each in arguments if prototype.kept else ():
            self._read(state, str(each.place), 0, is_pushed=True)

    def _takes(self, family: str, state: State) -> bool:
        return family in self._abi.registers and bool(state.flags(family) & ENTRY)

    def _passed(self, state: State, argument: Argument) -> Argument:
        """Notes the read of an argument, and settles its width."""
        if isinstance(argument.place, int) or argument.place == X87:
            return argument
        register = state.registers.get(argument.place) or Register(ENTRY)
        if register.flags & ENTRY:
            self._usage.registers[argument.place] = max(
                argument.width_bytes, self._usage.registers.get(argument.place, 0)
            )
        usual = self._usual_float_bytes if argument.is_float else self._abi.pointer_bytes
        known = [each for each in (argument.width_bytes, register.width_bytes) if each]
        if argument.is_float or not known:
            return argument._replace(width_bytes=known[0] if known else usual)
        return argument._replace(width_bytes=min(known))

    def _with_format(self, prototype: Prototype, state: State) -> Prototype:
        """Adds the arguments that a constant format string asks for."""
        register = state.registers.get(str(prototype.arguments[-1].place)) if prototype.format_kind else None
        if not register or register.writer is None:
            return prototype
        binary, query = self._finder.binary, "SELECT target FROM refs WHERE source = ? AND access = 'address'"
        for (target,) in binary.code.execute(query, (register.writer,)):
            if (text := binary.image.text(target)) is not None:
                types = [*prototype.types, *format_types(self._abi, text.decode("latin-1"), prototype.format_kind)]
                return prototype._replace(arguments=tuple(self._abi.assign(types)), is_complete=True)
        return prototype

    def _guessed_registers(
        self, node: Node, state: State, known: list[Argument], *, is_variadic: bool
    ) -> list[Argument]:
        abi, by_place = self._abi, {each.place: each for each in known}
        defined = [each for each in abi.registers if not state.flags(each) & CLOBBERED]
        used = [str(each) for each in by_place] + [each for each in defined if state.flags(each) & SET]
        target = {family for family, _ in effects_of(node.info, abi.pointer_bytes).reads}
        first = abi.integers[0]
        if abi.pointer_bytes == 4:
            is_c = node.callee in self._finder.binary.image.imports or not abi.callee_may_pop
            # The caller's own `this` is passed on only to what may be a virtual method, not through a global pointer.
            may_be_virtual = node.info.memory is None or bool(node.info.memory.location.terms)
            has_object = bool(state.flags(first) & (SET | ENTRY * may_be_virtual))
            is_this = not is_c and first in defined and first not in target and has_object
            used = [str(each) for each in by_place] + [first] * is_this
        else:
            # Compilers take these registers last for other work, so a value there is an argument even if it was read.
            spare = abi.integers[: 1 if abi.home_bytes else 2]
            used += [each for each in spare if each in defined and state.flags(each) & USED and each not in target]
            used += [first] * (node.callee is None and first in defined and bool(target))
            used = [each for each in used if each in by_place or self._has_no_gap(each, defined, state)]
        return [by_place.get(each) or Argument(each, 0, each in abi.floats) for each in abi.positions(used)]

    def _has_no_gap(self, family: str, defined: list[str], state: State) -> bool:
        """Whether all earlier argument registers have values. If not, this one was written for something else."""
        abi = self._abi
        group = abi.floats if family in abi.floats else abi.integers
        if abi.home_bytes:
            return all({abi.integers[at], abi.floats[at]} & {*defined} for at in range(group.index(family)))
        return all(each in defined for each in group[: group.index(family)])

    def _pass_own_stack(self, state: State, prototype: Prototype, stack: list[Argument]) -> int:
        """A tail call's arguments on the stack are where this function's own are."""
        self._check_balance(state)
        self._usage.stack |= {
            int(each.place): each for each in stack if int(each.place) + self._abi.pointer_bytes not in state.slots
        }
        if self._usage.popped_bytes is None:
            self._usage.popped_bytes = prototype.popped_bytes
        return prototype.popped_bytes or 0

    def _take_stack_64(
        self, state: State, prototype: Prototype, registers: list[Argument], stack: list[Argument]
    ) -> list[Argument]:
        abi = self._abi
        if not prototype.is_complete:
            run = [
                (at, each)
                for at, each in state.run(abi.home_bytes)
                if abi.home_bytes or (each.is_pushed and not each.entry_register)
            ]
            last = (abi.integers[-1], abi.floats[-1]) if abi.home_bytes else abi.integers[-1:]
            if run and any(state.flags(each) & (SET | USED) for each in last):
                stack[:] = [Argument(at, 8, each.is_float) for at, each in run]
                by_place = {each.place: each for each in registers}
                places = abi.positions([*map(str, by_place), *(() if last[-1] in by_place else last[:1])])
                registers = [by_place.get(each) or Argument(each, 0) for each in places]
        state.slots = {}
        return registers

    def _take_stack_32(self, node: Node, state: State, prototype: Prototype, stack: list[Argument]) -> int:
        """Adds the arguments on the stack to `stack`, and returns how many bytes the callee removes."""
        run = state.run(0)
        ready = sum(each.width_bytes for _, each in run)
        needed = sum(each.width_bytes for each in stack)
        cleanup = self._cleanup_bytes(node, state, ready)
        popped = prototype.popped_bytes
        is_guess = popped is None and self._abi.callee_may_pop and not cleanup
        if is_guess:
            while run and run[-1][1].entry_register:  # `push ecx` that made room for a local variable.
                ready -= run.pop()[1].width_bytes
            popped = max(0, (needed if prototype.is_complete else max(ready, needed)) + self._corrections[node.address])
        popped = popped or 0
        is_stated = prototype.is_complete and bool(prototype.returns)
        size = popped or (
            needed
            if is_stated or is_guess
            else max(needed, min(ready, cleanup or (0 if prototype.is_complete else ready)))
        )
        if (
            ready < popped
            and not is_guess
            and all(each.is_pushed for _, each in run)
            and ready not in state.slots
            and not state.slots
        ):
            self._correct(state, ready - popped)
        del stack[len([each for each in stack if int(each.place) < size]) :]
        offset = sum(each.width_bytes for each in stack)
        while offset < min(size, _STACK_BYTES_MAX):
            slot = state.slots.get(offset)
            stack.append(Argument(offset, slot.width_bytes, slot.is_float) if slot else Argument(offset, 4))
            offset += stack[-1].width_bytes
        for at, slot in [each for each in state.slots.items() if each[0] < size]:
            state.slots[at] = slot._replace(is_spent=True)
            if slot.entry_register in self._abi.registers:
                self._usage.registers[str(slot.entry_register)] = 4
        state.move_stack(popped)
        state.last_guess = node.address if is_guess else state.last_guess
        return popped

    def _cleanup_bytes(self, call: Node, state: State, ready: int) -> int:
        """How much the caller removes from the stack soon after a call, unless that is clearly for something else."""
        node, size = call, 0
        for _ in range(_CLEANUP_DISTANCE_MAX):
            if not (following := self._graph.get(node.next or (node.jumps[0] if node.kind == "jump" else (0, 0)))):
                break
            node, info = following, following.info
            if info.text in ("pop ecx", "pop edx"):
                size += 4
            elif info.text.startswith("add esp, ") and info.result and info.result.terms == (("sp", 1),):
                size += info.result.constant
                break
            elif size or info.mnemonic in ("push", "pop", "call") or "sp" in info.written:
                break
        spent = sum(each.width_bytes for _, each in state.run(ready, is_spent=True))
        is_epilogue = state.depth is not None and ready and state.depth + ready + size == 0
        return 0 if self._abi.callee_may_pop and ((spent and size == spent and ready != spent) or is_epilogue) else size


def _result_bytes(returns: str | None, family: str) -> int:
    is_float = returns in ("f32", "f64")
    return int(returns[1:]) // 8 if returns and returns[1:].isdigit() and is_float == (family == "xmm0") else 0
