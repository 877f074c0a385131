"""Maps a file's sections into memory, and reports those that do not fit. Both PE and ELF use it."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

from lastro.binary.image import Section
from lastro.core.errors import BadInputError

ADDRESS_MAX = 1 << 62
"""Leaves room for sums in signed 64-bit numbers."""


@dataclass(frozen=True)
class SectionHeader:
    """A section as the headers describe it."""

    name: str
    address: int
    size: int
    file_offset: int
    file_bytes: int
    is_code: bool
    is_writable: bool


def damaged_error(cause: str) -> BadInputError:
    return BadInputError(f"is truncated or damaged: {cause}; copy it again from its source")


def not_x86_error(machine: str) -> BadInputError:
    return BadInputError(f"is for another processor ({machine}); give the program's x86 or x86-64 build")


def check_claimed_bytes(claimed_bytes: int, data: bytes) -> None:
    """Refuses sections that map the same bytes many times over, which would exhaust the memory."""
    if claimed_bytes > 2 * len(data):
        raise damaged_error(f"its sections overlap, and take {claimed_bytes:,} bytes from a file of {len(data):,}")


def map_sections(headers: Iterable[SectionHeader], data: bytes) -> tuple[list[Section], list[str]]:
    """Returns the sections, sorted and truncated where they overlap, and a warning if the file is too short."""
    ordered = sorted((each for each in headers if each.size), key=lambda each: each.address)
    if ordered and max(each.address + each.size for each in ordered) > ADDRESS_MAX:
        raise damaged_error("a section lies outside the address space of a program")
    limits = [each.address for each in ordered[1:]] + [ADDRESS_MAX]
    fitted = [_truncate(each, limit) for each, limit in zip(ordered, limits, strict=False) if limit > each.address]
    view = memoryview(data)
    contents = [view[each.file_offset : each.file_offset + each.file_bytes] for each in fitted]
    check_claimed_bytes(sum(map(len, contents)), data)
    if not any(contents):
        raise damaged_error(f"no section has any content within its {len(data):,} bytes")
    sections = [
        Section(each.name, each.address, each.size, bytes(content), each.is_code, each.is_writable)
        for each, content in zip(fitted, contents, strict=True)
    ]
    return sections, _truncation_warnings(fitted, len(data))


def _truncate(header: SectionHeader, limit: int) -> SectionHeader:
    size = min(header.size, limit - header.address)
    return replace(header, size=size, file_bytes=min(header.file_bytes, size))


def _truncation_warnings(headers: list[SectionHeader], file_bytes: int) -> list[str]:
    short = [each for each in headers if each.file_bytes and each.file_offset + each.file_bytes > file_bytes]
    if not short:
        return []
    needed_bytes = max(each.file_offset + each.file_bytes for each in short)
    return [
        f"The file is truncated: it has {file_bytes:,} bytes of at least {needed_bytes:,}, and lacks all or part of "
        f"{', '.join(each.name for each in short[:8])}. Results are partial; copy it again from its source."
    ]


def escape_name(name: str | bytes) -> str:
    """Makes a name from the file safe to print. LIEF returns bytes for a name that is not UTF-8."""
    text = name if isinstance(name, str) else name.decode(errors="backslashreplace")
    return text if text.isprintable() else text.encode("unicode_escape").decode()
