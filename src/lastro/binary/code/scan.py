"""Walks through all of an image's code once, and keeps what the index is made from."""

from bisect import bisect_left
from collections.abc import Sized
from enum import IntEnum

from lastro.binary.code.instruction_references import mentions
from lastro.binary.code.limits import check_limit
from lastro.binary.code.linear_sweep import Run, Walker, clip
from lastro.binary.code.references import Reference
from lastro.binary.code.register_tracking import Tracker
from lastro.binary.code.switches import Table
from lastro.binary.image import Image


class Role(IntEnum):
    """Of a byte, ordered by how likely a pointer is to lead there."""

    NOWHERE = 0
    """Outside the sections, within an instruction, or padding."""
    INSTRUCTION = 1
    LABEL = 2
    """An instruction that a jump leads to, or that follows a call."""
    ENTRY = 3
    """An instruction that none runs into."""
    DATA = 4


class Survey:
    def __init__(self, image: Image, anchors: list[int]) -> None:
        """`anchors` are the sorted addresses at which functions are known to start."""
        self.image = image
        self.runs: list[tuple[int, int]] = []
        self.tables: list[Table] = []
        """Those among the code."""
        self.jumps: list[tuple[int, int, bool]] = []
        """Source, destination, and whether it is conditional, and so unlikely to leave its function."""
        self.references: list[Reference] = []
        """From instructions, but for direct jumps."""
        self._roles = {each.address: bytearray(len(each.data)) for each in image.sections if each.is_code}
        self._walker = Walker(Tracker(image), anchors)
        self.switches = self._walker.switches
        self._passed_over: list[tuple[int, int]] = []
        for start, roles in self._roles.items():
            self._walk(start, start + len(roles))
        self._revisit()
        for _, destination, _ in self.jumps:
            if self.role(destination) == Role.INSTRUCTION:
                self._mark(destination, destination + 1, Role.LABEL)
        self.jumps += [(jump, case, True) for jump, table in self.switches.items() for case in set(table.cases)]
        self.runs.sort()
        self.jumps.sort()

    def role(self, address: int) -> int:
        section = self.image.section_at(address)
        if section is None or section.name == ".reloc":
            return Role.NOWHERE
        roles, offset = self._roles.get(section.address, b""), address - section.address
        return roles[offset] if offset < len(roles) else Role.DATA

    def is_instruction(self, address: int) -> bool:
        return Role.INSTRUCTION <= self.role(address) <= Role.ENTRY

    def _mark(self, start: int, end: int, role: Role) -> None:
        if section := self.image.section_at(start):
            offset = start - section.address
            size = min(end - start, len(section.data) - offset)
            self._roles[section.address][offset : offset + size] = bytes([role]) * size

    def _walk(self, start: int, end: int) -> None:
        for piece in self._walker.walk(*clip(self.image, start, end)):
            kept: tuple[Sized, ...] = (self.runs, self.tables, self.jumps, self.references, self._passed_over)
            check_limit("jumps, references and pieces of code", sum(map(len, kept)))
            if isinstance(piece, Run):
                self._read(piece)
            elif isinstance(piece, Table):
                self.tables.append(piece)
                self._mark(piece.address, min(piece.end, end), Role.DATA)
            elif not piece.is_padding or self.image.read(piece.start, 1) == b"\0":
                self._passed_over.append((piece.start, piece.end))
                self._mark(piece.start, piece.end, Role.DATA)

    def _revisit(self) -> None:
        """Code that was passed over as data may turn out to be called from further on."""
        called = sorted({each.target for each in self.references if each.form == "branch"})
        for start, end in self._passed_over.copy():
            first = bisect_left(called, start)
            if first < len(called) and called[first] < end:
                self._walker.believe(called[first : bisect_left(called, end)])
                self._mark(called[first], end, Role.NOWHERE)
                self._walk(called[first], end)

    def _read(self, run: Run) -> None:
        section = self.image.section_at(run.start)
        assert section is not None
        roles, origin, tracker = self._roles[section.address], section.address, self._walker.tracker
        plain, label = Role.INSTRUCTION, Role.LABEL
        role = Role.ENTRY
        for step in run.steps:
            address, _, instruction, place = step
            roles[address - origin] = role
            role = label if instruction.flow == "call" else plain
            if instruction.destination is not None and instruction.flow != "call":
                self.jumps.append((address, instruction.destination, instruction.flow == "branch"))
            elif (
                place
                or instruction.destination
                or (instruction.immediate and tracker.is_address(instruction.immediate))
            ):
                self.references += mentions(tracker, step)
        self.runs.append((run.start, run.end))
