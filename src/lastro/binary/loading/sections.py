"""What both formats share: placing the file's bytes in memory, and the complaints when they do not fit."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

from lastro.binary.image import Section
from lastro.core.errors import BadInputError

ADDRESS_MAX = 1 << 62
"""Leaves room for sums in signed 64-bit numbers."""


@dataclass(frozen=True)
class Extent:
    """A section as the headers describe it."""

    name: str
    address: int
    size: int
    file_offset: int
    file_bytes: int
    is_code: bool


def damaged(cause: str) -> BadInputError:
    return BadInputError(f"is truncated or damaged: {cause}; copy it again from its source")


def not_x86(machine: str) -> BadInputError:
    return BadInputError(f"is for another processor ({machine}); give the program's x86 or x86-64 build")


def check_claimed_bytes(claimed_bytes: int, data: bytes) -> None:
    """Sections that map the same bytes many times over would fill the memory."""
    if claimed_bytes > 2 * len(data):
        raise damaged(f"its sections overlap, and take {claimed_bytes:,} bytes from a file of {len(data):,}")


def place(extents: Iterable[Extent], data: bytes) -> tuple[list[Section], list[str]]:
    """The sections in order and cut where they overlap, and a warning if the file ends before they do."""
    ordered = sorted((each for each in extents if each.size), key=lambda each: each.address)
    if ordered and max(each.address + each.size for each in ordered) > ADDRESS_MAX:
        raise damaged("a section lies outside the address space of a program")
    limits = [each.address for each in ordered[1:]] + [ADDRESS_MAX]
    fitted = [_cut(each, limit) for each, limit in zip(ordered, limits, strict=False) if limit > each.address]
    view = memoryview(data)
    contents = [view[each.file_offset : each.file_offset + each.file_bytes] for each in fitted]
    check_claimed_bytes(sum(map(len, contents)), data)
    if not any(contents):
        raise damaged(f"no section has any content within its {len(data):,} bytes")
    sections = [
        Section(each.name, each.address, each.size, bytes(content), each.is_code)
        for each, content in zip(fitted, contents, strict=True)
    ]
    return sections, _truncation_warnings(fitted, len(data))


def _cut(extent: Extent, limit: int) -> Extent:
    size = min(extent.size, limit - extent.address)
    return replace(extent, size=size, file_bytes=min(extent.file_bytes, size))


def _truncation_warnings(extents: list[Extent], file_bytes: int) -> list[str]:
    short = [each for each in extents if each.file_bytes and each.file_offset + each.file_bytes > file_bytes]
    if not short:
        return []
    needed_bytes = max(each.file_offset + each.file_bytes for each in short)
    return [
        f"The file is truncated: it has {file_bytes:,} bytes of at least {needed_bytes:,}, and lacks all or part of "
        f"{', '.join(each.name for each in short[:8])}. Results are partial; copy it again from its source."
    ]


def printable(name: str | bytes) -> str:
    """A name from the file, fit for a terminal. LIEF gives bytes for one that is not UTF-8."""
    text = name if isinstance(name, str) else name.decode(errors="backslashreplace")
    return text if text.isprintable() else text.encode("unicode_escape").decode()
