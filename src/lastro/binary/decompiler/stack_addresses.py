"""Finds the instructions that load a local's address from the stack slot in which the compiler has kept it.

The decompiler learns where a store through such an address goes only after it has divided the frame into variables. If
the store overlaps some of those, it is then lost. So in the copy, these instructions compute the address instead.
"""

from collections.abc import Mapping

from lastro.binary.code.instructions import NUMBERS, InstructionInfo, LinearExpression, RegisterOperand
from lastro.binary.decompiler.abi import Abi
from lastro.binary.decompiler.flow_graph import Graph, Key, Node

Frames = Mapping[Key, Mapping[str, int]]
"""Where `sp`, and `bp` if it is the frame pointer, point before each instruction."""
_Known = dict[str | int, int]
"""The address in each register and slot that has one. Slots and addresses count from the stack pointer at the entry."""


def reloaded_addresses(graph: Graph, start: int, frames: Frames, abi: Abi) -> dict[Key, int]:
    """For each such `mov`, the displacement with which `lea` on the same base register has the same result."""
    taken = [
        frame[family] + info.result.constant
        for key, frame in frames.items()
        if (info := graph[key].info).result and not _sets_frame(info)
        for family, _ in info.result.terms
        if family in frame
    ]
    if not taken:
        return {}
    states: dict[Key, _Known] = {(start, 0): {}}
    waiting, lowest = [(start, 0)], min(taken)
    while waiting:
        node = graph[key := waiting.pop()]
        after = _execute(node, states[key], frames.get(key, {}), abi, lowest)
        for each in (each for each in (*node.jumps, node.next) if each and each in graph):
            merged = dict(states[each].items() & after.items()) if each in states else after
            if states.get(each) != merged:
                states[each] = merged
                waiting.append(each)
    found = {}
    for key, known in states.items():
        info = graph[key].info
        if info.memory and (slot := _loaded_slot(info, frames.get(key, {}), abi)) is not None and slot in known:
            found[key] = info.memory.location.constant + known[slot] - slot
    return found


def _sets_frame(info: InstructionInfo) -> bool:
    return "sp" in info.written or info.text in ("mov rbp, rsp", "mov ebp, esp")


def _address(location: LinearExpression | None, registers: Mapping[str, int] | _Known) -> int | None:
    if location is None or len(location.terms) != 1 or location.terms[0][1] != 1:
        return None
    origin = registers.get(location.terms[0][0])
    return None if origin is None else origin + location.constant


def _whole_register(info: InstructionInfo, position: int, abi: Abi) -> str | None:
    each = info.operands[position] if info.operands else None
    is_whole = isinstance(each, RegisterOperand) and each.family in NUMBERS and each.width_bytes == abi.pointer_bytes
    return each.family if is_whole and isinstance(each, RegisterOperand) else None


def _loaded_slot(info: InstructionInfo, frame: Mapping[str, int], abi: Abi) -> int | None:
    is_load = info.mnemonic == "mov" and _whole_register(info, 0, abi) not in (None, "sp")
    return _address(info.memory.location, frame) if is_load and info.memory else None


def _execute(node: Node, known: _Known, frame: Mapping[str, int], abi: Abi, lowest: int) -> _Known:
    """Any pointer may lead to a slot at or above the `lowest` address that the function takes."""
    info, width = node.info, abi.pointer_bytes
    values: _Known = known | dict(frame.items())
    is_call, is_push = node.kind in ("call", "tail_call"), info.mnemonic.startswith("push")
    changed: range = range(0)
    stored = None
    if is_push:
        changed = range(-(2**31), frame.get("sp", 2**31))
    elif is_call or info.text.startswith("rep"):
        changed = range(lowest, 2**31)
    elif info.memory and info.access in ("write", "read_write"):
        stored = _address(info.memory.location, values)
        bases = {family for family, _ in info.memory.location.terms}
        if stored is not None:
            changed = range(stored, stored + (info.memory.width_bytes or 2**31))
        elif bases:
            changed = range(-(2**31) if bases & {"sp", *frame} else lowest, 2**31)
    after = {
        place: address
        for place, address in known.items()
        if (
            place not in info.written and (place in abi.preserved or not is_call)
            if isinstance(place, str)
            else not (changed and changed.start - width < place < changed.stop)
        )
    }
    if stored is not None and info.mnemonic == "mov" and (source := _whole_register(info, -1, abi)) in values:
        after[stored] = values[source or ""]
    elif (family := _whole_register(info, 0, abi)) and family in info.written and family != "sp":
        slot = _loaded_slot(info, frame, abi)
        if (address := _address(info.result, values) if slot is None else known.get(slot)) is not None:
            after[family] = address
    return after
