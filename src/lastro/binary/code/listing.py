"""Disassembles one function, and finds the addresses that each line refers to."""

from collections.abc import Iterator
from typing import NamedTuple

from lastro.binary.code.instruction_references import references_of
from lastro.binary.code.instructions import InstructionInfo
from lastro.binary.code.linear_sweep import InstructionRun, LinearSweep, SkippedBytes, clip
from lastro.binary.code.object_tracking import ObjectTracker, VirtualCall
from lastro.binary.code.switches import SwitchTable
from lastro.binary.image import Image

__all__ = ["ListingLine", "VirtualCall", "disassemble"]
_DATA_BYTES_PER_LINE = 8


class ListingLine(NamedTuple):
    """One line of a disassembly: an instruction, a table entry or some data."""

    address: int
    data: bytes
    text: str
    targets: tuple[int, ...] = ()
    """The addresses in the image that the line refers to, directly or through a tracked register."""
    virtual_call: VirtualCall | None = None
    instruction: InstructionInfo | None = None


def disassemble(image: Image, start: int, end: int) -> list[ListingLine]:
    """Returns lines that cover the range, as far as the file contains it. `start` must be the start of a function."""
    tracker = ObjectTracker(image, start)
    sweep = LinearSweep(tracker)
    lines: list[ListingLine] = []
    for piece in sweep.walk(*clip(image, start, end)):
        if isinstance(piece, InstructionRun):
            for step in piece.steps:
                address, after, instruction, _ = step
                targets = tuple(dict.fromkeys(each.target for each in references_of(tracker, step)))
                call = tracker.virtual_call(instruction, after)
                lines.append(
                    ListingLine(
                        address, image.read(address, after - address), instruction.text, targets, call, instruction
                    )
                )
        elif isinstance(piece, SwitchTable) and piece.cases:
            lines += _case_lines(image, piece)
        elif isinstance(piece, SkippedBytes) and piece.is_padding and image.read(piece.start, 1) != b"\0":
            for address, after, instruction in sweep.decoder.read(piece.start, piece.end):
                lines.append(ListingLine(address, image.read(address, after - address), instruction.text))
        else:
            lines += _data_lines(image, piece[0], min(piece.end, end))
    return [line for line in lines if line.address < end]


def _case_lines(image: Image, table: SwitchTable) -> Iterator[ListingLine]:
    directive = "dd" if table.entry_bytes == 4 else "dq"
    for address, case in zip(range(table.address, table.end, table.entry_bytes), table.cases, strict=True):
        data = image.read(address, table.entry_bytes)
        yield ListingLine(address, data, f"{directive} {int.from_bytes(data, 'little'):#x}", (case,))


def _data_lines(image: Image, start: int, end: int) -> Iterator[ListingLine]:
    for address in range(start, end, _DATA_BYTES_PER_LINE):
        data = image.read(address, min(_DATA_BYTES_PER_LINE, end - address))
        yield ListingLine(address, data, "db " + ", ".join(f"{byte:#x}" if byte > 9 else str(byte) for byte in data))
