"""The control flow graph of one function, found by following its jumps from its start."""

import re
from dataclasses import dataclass
from functools import cache
from typing import Literal

from lastro.binary.analysis import Binary
from lastro.binary.code.decoding import BatchDecoder
from lastro.binary.code.instructions import NUMBERS, UNDECODED, InstructionInfo, interpret
from lastro.binary.code.object_tracking import is_control_flow_guard
from lastro.binary.code.register_tracking import own_address_register
from lastro.binary.code.switches import SwitchTable
from lastro.binary.decompiler.prototypes import never_returns
from lastro.binary.stages import read_switch
from lastro.binary.symbols import THUNK_CHAIN_MAX, Symbols
from lastro.binary.x86 import disassembler

Kind = Literal["plain", "branch", "jump", "switch", "call", "tail_call", "return", "halt"]
_HELPER_BYTES_MAX = 128
_ENDBR = re.compile(rb"\xf3\x0f\x1e[\xfa\xfb]")
_COOKIE_CHECK = re.compile(rb"\x48?\x3b\x0d.{4}\xf2?\x75", re.DOTALL)
_STACK_PROBE = re.compile(rb"\x51\x3d\0\x10\0\0|\x3d\0\x10\0\0\x73|\x51\x8d\x4c\x24[\x04\x08]\x2b\xc8")
_SUBTRACT_EAX = re.compile(rb"\x48?(\x2b\xe0|\x29\xc4)")
_FRAME_HELPER = re.compile(r"lea ebp, \[esp \+ .*fs:\[0\]|fs:\[0\].*(lea ebp, \[esp \+ |push ecx;ret)")
_EH_PROLOG = bytes.fromhex("55 8bec 6aff 50 64ff3500000000 64892500000000")
"""What Visual C++ 6's imported `_EH_prolog` does: a frame, with a record for the exception handler in eax."""


@dataclass(slots=True)
class Node:
    """One instruction. A call of a compiler's helper is replaced by several, each with the call's address."""

    address: int
    end: int
    data: bytes
    info: InstructionInfo
    kind: Kind = "plain"
    next: "Key | None" = None
    """The instruction that follows, unless control never gets there."""
    jumps: tuple["Key", ...] = ()
    callee: int | None = None
    """The function or import's slot that is called, if that is known."""
    table: SwitchTable | None = None


Key = tuple[int, int]
"""An address, and a position among the instructions that stand for the one there."""
Graph = dict[Key, Node]


class FlowReader:
    """Reads the graphs of one file's functions."""

    def __init__(self, binary: Binary, symbols: Symbols, shift: int) -> None:
        """`shift` is added to the address that 32-bit position-independent code finds for itself."""
        self._binary, self._image, self._symbols, self._shift = binary, binary.image, symbols, shift
        self._decoder = BatchDecoder(self._image)
        self.popped_bytes = cache(self._popped_bytes)
        self.destination = cache(self._destination)

    def read(self, start: int, limit: int) -> tuple[Graph, bool]:
        """The graph, and whether it is whole. After `limit` instructions, keys may lead outside it."""
        graph: Graph = {}
        waiting, parts = [start], set[int]()
        while waiting and len(graph) < limit:
            address = waiting.pop()
            while (address, 0) not in graph and len(graph) < limit:
                nodes = self._nodes(address, start, parts)
                graph |= {(address, position): node for position, node in enumerate(nodes)}
                waiting += [each for each, position in nodes[0].jumps if not position]
                if (following := nodes[-1 if nodes[0].kind != "branch" else 0].next) is None:
                    break
                address = following[0]
        return graph, len(graph) < limit

    def _nodes(self, address: int, start: int, parts: set[int]) -> list[Node]:
        decoded = next(self._decoder.read(address, address + 1), None) if self._image.is_code(address) else None
        _, end, info = decoded or (address, address + 1, interpret(UNDECODED, ""))
        node = Node(address, end, self._image.read(address, end - address), info, next=(end, 0))
        if info.flow in ("call", "jump") and is_control_flow_guard(self._image, info, end):
            node.data, node.info = b"\xff\xd0", interpret(info.mnemonic, "rax")
        if info.flow == "call":
            return self._call(node)
        if info.mnemonic == "int3" and self._is_breakpoint(address):
            node.data = b"\xcd\x03"  # To the decompiler, the usual encoding ends the function.
        elif info.flow == "stop":
            node.kind, node.next = "return" if info.mnemonic == "ret" else "halt", None
        elif info.flow and info.destination is None:
            node.next, node.table = None, read_switch(self._binary.code, address)
            if node.table:
                node.kind, node.jumps = "switch", tuple((each, 0) for each in dict.fromkeys(node.table.cases))
            else:
                self._make_tail_call(node, self._imported(node))
        elif info.flow and info.destination is not None:
            return self._jump(node, info.destination, start, parts)
        return [node]

    def _is_breakpoint(self, address: int) -> bool:
        """Whether an `int3` is an assertion's, which the program goes on from, and not padding or a call's end."""
        function, before = self._symbols.function_at(address), self._image.read(address - 6, 2)
        is_last = function is None or address + 1 >= function["end"] or self._image.read(address + 1, 1) == b"\xcc"
        return not (is_last or before == b"\xff\x15" or before[1:] == b"\xe8")

    def _jump(self, node: Node, destination: int, start: int, parts: set[int]) -> list[Node]:
        is_conditional = node.info.flow == "branch"
        node.kind, node.next = ("branch", node.next) if is_conditional else ("jump", None)
        if destination == start or not self._leaves(node, destination, parts):
            node.jumps = ((destination, 0),)
            return [node]
        call = Node(node.address, node.end, node.data, node.info) if is_conditional else node
        self._make_tail_call(call, self.destination(destination))
        node.jumps = ((node.address, 1),) * is_conditional
        return [node, call][: 1 + is_conditional]

    def _leaves(self, node: Node, destination: int, parts: set[int]) -> bool:
        """Whether a jump is a tail call. GCC moves a function's rare paths to a part that looks like a function."""
        function = self._symbols.function_at(destination)
        if function is None or function["start"] != destination or destination in parts:
            return False
        query = "SELECT 1 FROM refs WHERE target = ? AND access != 'jump' LIMIT 1"
        is_named = destination in self._image.exports and not self._image.exports[destination][0].endswith(".cold")
        if (
            is_named
            or self.destination(destination) in self._image.imports
            or self._binary.code.execute(query, (destination,)).fetchone()
        ):
            return True
        if node.info.flow == "branch":
            parts.add(destination)
            return False
        own = self._symbols.function_at(node.address)
        query = "SELECT 1 FROM refs WHERE target > ? AND target < ? AND access = 'jump' AND source BETWEEN ? AND ?"
        span = (own["start"], own["end"], destination, function["end"] - 1) if own else (0, 0, 0, 0)
        return not self._binary.code.execute(query, span).fetchone()

    def _make_tail_call(self, node: Node, callee: int | None) -> None:
        node.callee, node.next = callee, None
        node.kind = "tail_call" if self._returns(callee) else "call"

    def _call(self, node: Node) -> list[Node]:
        destination = node.info.destination
        node.callee = self._imported(node) if destination is None else self.destination(destination)
        if (replacement := self._replacement(node)) is not None:
            decoded = disassembler(self._image.pointer_bytes).disasm_lite(replacement, 0)
            nodes = [
                Node(node.address, node.end, replacement[at : at + size], interpret(*text), next=(node.address, number))
                for number, (at, size, *text) in enumerate(decoded, 1)
            ]
            nodes[-1].next = node.next
            return nodes
        own = self._symbols.function_at(node.address)
        is_last = own is not None and node.end >= own["end"] and (self._image.unwind_ranges or node.callee is None)
        node.kind, node.next = "call", node.next if self._returns(node.callee) and not is_last else None
        return [node]

    def _replacement(self, node: Node) -> bytes | None:
        """Instructions with the effect of a helper that breaks the calling convention."""
        image, name = self._image, self._image.imports.get(node.callee or 0, "")
        return_address = ((node.end + self._shift) % 2**32).to_bytes(4, "little")
        if family := own_address_register(image, node.info, node.end):
            return bytes([0xB8 + NUMBERS[family]]) + return_address
        if node.info.destination == node.end and image.pointer_bytes == 4:
            return b"\x68" + return_address
        if image.format != "pe" or node.callee is None:
            return None
        code = image.read(node.callee, _HELPER_BYTES_MAX) if image.is_code(node.callee) else b""
        if _COOKIE_CHECK.match(code) or _SUBTRACT_EAX.match(image.read(node.end, 3)):
            return b"\x90"
        if image.pointer_bytes == 8:
            return None
        if _STACK_PROBE.match(code) or name in ("_chkstk", "_alloca_probe"):
            return b"\x29\xc4"
        return _EH_PROLOG if name == "_EH_prolog" else _inlined_frame_helper(code, return_address)

    def _imported(self, node: Node) -> int | None:
        """What an indirect call or jump leads to, if the index knows that it is an import."""
        if (memory := node.info.memory) and not memory.location.terms:
            slot = memory.location.constant + node.end * memory.location.is_relative
        else:
            query = "SELECT target FROM refs WHERE source = ? AND access IN ('call', 'jump')"
            slot = next((row[0] for row in self._binary.code.execute(query, (node.address,))), 0)
        return (self._symbols.own_export(slot) or slot) if slot in self._image.imports else None

    def _destination(self, address: int) -> int:
        """Follows thunks that only jump, up to one that the user has described."""
        for _ in range(THUNK_CHAIN_MAX):
            function, label = self._symbols.function_at(address), self._symbols.label(address)
            if not function or function["start"] != address or function["thunk_to"] is None or any(label):
                break
            first = address + 4 * bool(_ENDBR.match(self._image.read(address, 4)))
            if next(self._decoder.read(first, first + 1))[2].flow != "jump":
                break
            address = self._symbols.own_export(function["thunk_to"]) or function["thunk_to"]
        return address

    def _returns(self, callee: int | None) -> bool:
        if callee is None:
            return True
        target = self._symbols.final_target(callee)
        if target in self._image.imports:
            return not never_returns(self._image.imports[target])
        return self.popped_bytes(target) != -1

    def _popped_bytes(self, start: int) -> int | None:
        """The operand of a function's `ret`. None if it only jumps elsewhere, and -1 if it never returns."""
        function = self._symbols.function_at(start)
        if function is None:
            return None
        may_leave, last = False, None
        for _, _, last in self._decoder.read(start, function["end"]):
            if last.mnemonic == "ret":
                return int(last.text.rpartition(" ")[2], 0) if last.operands else 0
            is_inside = last.destination is not None and start <= last.destination < function["end"]
            may_leave |= last.flow in ("jump", "branch") and not is_inside
        return None if may_leave or last is None or last.flow in (None, "branch") else -1


def _inlined_frame_helper(code: bytes, return_address: bytes) -> bytes | None:
    """The body of a helper such as `_SEH_prolog`, which builds or removes its caller's frame."""
    texts: list[str] = []
    for at, _, mnemonic, operands in disassembler(4).disasm_lite(code, 0) if b"\x64" in code else ():
        if (info := interpret(mnemonic, operands)).flow:
            is_helper = info.mnemonic == "ret" and _FRAME_HELPER.search(";".join([*texts, "ret"]))
            return b"\x68" + return_address + code[:at] + b"\x83\xc4\x04" if is_helper else None
        texts.append(info.text)
    return None
