"""The memory image of an executable at its preferred base. Every address in this package assumes that base."""

from bisect import bisect_right
from dataclasses import dataclass, field
from typing import Literal

FILE_BYTES_MAX = 256 << 20


@dataclass(frozen=True)
class Section:
    """One section of the loaded image."""

    name: str
    address: int
    size: int
    """The size in memory. Bytes beyond `data` start as zeros."""
    data: bytes
    """The bytes from the file. An ELF file's relocations are applied, so that its pointers can be read."""
    is_code: bool
    is_writable: bool = True

    @property
    def end(self) -> int:
        return self.address + self.size


@dataclass
class Image:
    """A PE or ELF file as the loader would map it, with its imports and exports."""

    format: Literal["pe", "elf"]
    pointer_bytes: int
    base: int
    entry: int
    sections: list[Section]
    """Sorted by address, and without overlaps."""
    is_fixed: bool
    """Whether code may contain absolute addresses as plain numbers: true for any 32-bit PE, and false for a PIE."""
    imports: dict[int, str] = field(default_factory=dict)
    """The mangled name of each import, by the address of the slot that the loader fills."""
    exports: dict[int, list[str]] = field(default_factory=dict)
    unwind_ranges: list[tuple[int, int]] = field(default_factory=list)
    """The start and end of each function that the file's unwind tables list. A 32-bit PE has none."""
    warnings: list[str] = field(default_factory=list)
    """Reasons why results may be incomplete, such as a packed or truncated file."""
    got: int = 0
    """In a 32-bit ELF file, the global offset table, from which position-independent code addresses its data."""

    def __post_init__(self) -> None:
        self._starts = [section.address for section in self.sections]

    def section_at(self, address: int) -> Section | None:
        index = bisect_right(self._starts, address) - 1
        return self.sections[index] if index >= 0 and address < self.sections[index].end else None

    def is_code(self, address: int) -> bool:
        section = self.section_at(address)
        return section is not None and section.is_code and address < section.address + len(section.data)

    def read(self, address: int, size: int) -> bytes:
        """Returns up to `size` bytes, and fewer or none where the file's data ends."""
        section = self.section_at(address)
        return section.data[(start := address - section.address) : start + size] if section else b""

    def integer(self, address: int, size: int, *, signed: bool = False) -> int | None:
        data = self.read(address, size)
        return int.from_bytes(data, "little", signed=signed) if len(data) == size else None

    def pointer(self, address: int) -> int | None:
        return self.integer(address, self.pointer_bytes)

    def text(self, address: int, bytes_max: int = 4096) -> bytes | None:
        """The null-terminated string at `address`, or None if it does not end within `bytes_max`."""
        text, end, _ = self.read(address, bytes_max + 1).partition(b"\0")
        return text if end else None
