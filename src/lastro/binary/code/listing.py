"""Disassembles one function, with what each line refers to."""

from collections.abc import Iterator
from typing import NamedTuple

from lastro.binary.code.instruction_references import mentions
from lastro.binary.code.linear_sweep import Gap, Run, Walker, clip
from lastro.binary.code.object_tracking import ObjectTracker, VirtualCall
from lastro.binary.code.switches import Table
from lastro.binary.image import Image

__all__ = ["Line", "VirtualCall", "disassemble"]
_DATA_BYTES_PER_LINE = 8


class Line(NamedTuple):
    address: int
    data: bytes
    text: str
    targets: tuple[int, ...] = ()
    """The addresses in the image that it mentions, or is known to reach through a register."""
    virtual_call: VirtualCall | None = None


def disassemble(image: Image, start: int, end: int) -> list[Line]:
    """Lines that cover the range, as far as the file holds it. `start` is taken for the start of a function."""
    tracker = ObjectTracker(image, start)
    walker = Walker(tracker)
    lines: list[Line] = []
    for piece in walker.walk(*clip(image, start, end)):
        if isinstance(piece, Run):
            for step in piece.steps:
                address, after, instruction, _ = step
                targets = tuple(dict.fromkeys(each.target for each in mentions(tracker, step)))
                call = tracker.virtual_call(instruction, after)
                lines.append(Line(address, image.read(address, after - address), instruction.text, targets, call))
        elif isinstance(piece, Table) and piece.cases:
            lines += _case_lines(image, piece)
        elif isinstance(piece, Gap) and piece.is_padding and image.read(piece.start, 1) != b"\0":
            for address, after, instruction in walker.decoder.read(piece.start, piece.end):
                lines.append(Line(address, image.read(address, after - address), instruction.text))
        else:
            lines += _data_lines(image, piece[0], min(piece.end, end))
    return [line for line in lines if line.address < end]


def _case_lines(image: Image, table: Table) -> Iterator[Line]:
    directive = "dd" if table.entry_bytes == 4 else "dq"
    for address, case in zip(range(table.address, table.end, table.entry_bytes), table.cases, strict=True):
        data = image.read(address, table.entry_bytes)
        yield Line(address, data, f"{directive} {int.from_bytes(data, 'little'):#x}", (case,))


def _data_lines(image: Image, start: int, end: int) -> Iterator[Line]:
    for address in range(start, end, _DATA_BYTES_PER_LINE):
        data = image.read(address, min(_DATA_BYTES_PER_LINE, end - address))
        yield Line(address, data, "db " + ", ".join(f"{byte:#x}" if byte > 9 else str(byte) for byte in data))
