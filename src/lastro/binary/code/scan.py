"""Sweeps all of an image's code once, and collects the runs, jumps and references for the index."""

from bisect import bisect_left
from collections.abc import Sized
from enum import IntEnum

from lastro.binary.code.instruction_references import references_of
from lastro.binary.code.limits import check_limit
from lastro.binary.code.linear_sweep import InstructionRun, LinearSweep, clip
from lastro.binary.code.references import CrossReference
from lastro.binary.code.register_tracking import RegisterTracker
from lastro.binary.code.switches import SwitchTable
from lastro.binary.image import Image


class ByteRole(IntEnum):
    """What a byte of the image is. The order is that of how likely a pointer is to point there."""

    INVALID = 0
    """Outside the sections, within an instruction, or padding."""
    INSTRUCTION = 1
    LABEL = 2
    """An instruction that a jump leads to, or that follows a call."""
    ENTRY = 3
    """An instruction that no other falls through to."""
    DATA = 4


class CodeScan:
    """The result of sweeping every code section."""

    def __init__(self, image: Image, known_starts: list[int]) -> None:
        """`known_starts` are the sorted addresses at which functions are known to start."""
        self.image = image
        self.runs: list[tuple[int, int]] = []
        self.tables: list[SwitchTable] = []
        """The switch tables that lie among the code."""
        self.jumps: list[tuple[int, int, bool]] = []
        """Source, destination, and whether it is conditional, and so unlikely to leave its function."""
        self.references: list[CrossReference] = []
        """The references that instructions make, except direct jumps."""
        self._roles = {each.address: bytearray(len(each.data)) for each in image.sections if each.is_code}
        self._sweep = LinearSweep(RegisterTracker(image), known_starts)
        self.switches = self._sweep.switches
        self._skipped: list[tuple[int, int]] = []
        for start, roles in self._roles.items():
            self._walk(start, start + len(roles))
        self._rescan_called_data()
        for _, destination, _ in self.jumps:
            if self.role(destination) == ByteRole.INSTRUCTION:
                self._mark(destination, destination + 1, ByteRole.LABEL)
        self.jumps += [(jump, case, True) for jump, table in self.switches.items() for case in set(table.cases)]
        self.runs.sort()
        self.jumps.sort()

    def role(self, address: int) -> int:
        section = self.image.section_at(address)
        if section is None or section.name == ".reloc":
            return ByteRole.INVALID
        roles, offset = self._roles.get(section.address, b""), address - section.address
        return roles[offset] if offset < len(roles) else ByteRole.DATA

    def is_instruction(self, address: int) -> bool:
        return ByteRole.INSTRUCTION <= self.role(address) <= ByteRole.ENTRY

    def _mark(self, start: int, end: int, role: ByteRole) -> None:
        if section := self.image.section_at(start):
            offset = start - section.address
            size = min(end - start, len(section.data) - offset)
            self._roles[section.address][offset : offset + size] = bytes([role]) * size

    def _walk(self, start: int, end: int) -> None:
        for piece in self._sweep.walk(*clip(self.image, start, end)):
            kept: tuple[Sized, ...] = (self.runs, self.tables, self.jumps, self.references, self._skipped)
            check_limit("jumps, references and pieces of code", sum(map(len, kept)))
            if isinstance(piece, InstructionRun):
                self._read(piece)
            elif isinstance(piece, SwitchTable):
                self.tables.append(piece)
                self._mark(piece.address, min(piece.end, end), ByteRole.DATA)
            elif not piece.is_padding or self.image.read(piece.start, 1) == b"\0":
                self._skipped.append((piece.start, piece.end))
                self._mark(piece.start, piece.end, ByteRole.DATA)

    def _rescan_called_data(self) -> None:
        """Sweeps again the bytes that were skipped as data, but turned out to be called from later code."""
        called = sorted({each.target for each in self.references if each.form == "branch"})
        for start, end in self._skipped.copy():
            first = bisect_left(called, start)
            if first < len(called) and called[first] < end:
                self._sweep.mark_as_code(called[first : bisect_left(called, end)])
                self._mark(called[first], end, ByteRole.INVALID)
                self._walk(called[first], end)

    def _read(self, run: InstructionRun) -> None:
        section = self.image.section_at(run.start)
        assert section is not None
        roles, origin, tracker = self._roles[section.address], section.address, self._sweep.tracker
        plain, label = ByteRole.INSTRUCTION, ByteRole.LABEL
        role = ByteRole.ENTRY
        for step in run.steps:
            address, _, instruction, location = step
            roles[address - origin] = role
            role = label if instruction.flow == "call" else plain
            if instruction.destination is not None and instruction.flow != "call":
                self.jumps.append((address, instruction.destination, instruction.flow == "branch"))
            elif location or instruction.flow or (instruction.immediate and tracker.is_address(instruction.immediate)):
                self.references += references_of(tracker, step)
        self.runs.append((run.start, run.end))
