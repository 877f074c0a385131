"""Reads and writes a paused program's memory. Blocks are cached until the program has run or been called.

A step prefetches the blocks that were used before it, so tracking the same entities from tick to tick costs one round
trip a tick, however many fields are read.
"""

import operator
import struct
from collections.abc import Sequence
from typing import Any, SupportsIndex

from lastro.core.errors import BadInputError
from lastro.core.names import match_name, quote
from lastro.live.errors import MemoryAccessError
from lastro.live.process.agent_link import AgentError, AgentLink, Reply

BLOCK_BYTES = 1024
"""It divides the page size, so a block is readable as a whole or not at all."""
PREFETCHED_BLOCKS_MAX = 4096
SIZE_BYTES_MAX = 64 * 2**20
TEXT_BYTES_MAX = 4096
LINKS_MAX = 1_000_000
_CODES = {"u8": "B", "u16": "H", "u32": "I", "u64": "Q", "i8": "b", "i16": "h", "i32": "i", "i64": "q"}
_CODES |= {"f32": "f", "f64": "d"}


class ProcessMemory:
    """Typed access to a program's memory, through a cache of blocks."""

    def __init__(self, link: AgentLink, pointer_bytes: int) -> None:
        self._link = link
        self.pointer_bytes = pointer_bytes
        self._address_end = 2 ** (8 * pointer_bytes)
        codes = {**_CODES, "ptr": "I" if pointer_bytes == 4 else "Q"}
        self.formats = {name: struct.Struct(f"<{code}") for name, code in codes.items()}
        self._blocks: dict[int, bytes] = {}
        self._used: set[int] = set()
        self._allocations: list[range] = []
        self.last_read: tuple[str, int] | None = None
        """The type and the address of the last number or array that was read."""
        self.program_writes = 0
        """How often Lastro has written to memory that it did not allocate."""

    def read(self, address: SupportsIndex, size: int) -> bytes:
        start = self._check(address, size)
        numbers = range(start // BLOCK_BYTES, -(-(start + size) // BLOCK_BYTES))
        if missing := [number for number in numbers if number not in self._blocks]:
            self._cache_blocks(missing, self._link.request("read", **_blocks_wanted(missing)))
            if not all(number in self._blocks for number in missing):
                raise MemoryAccessError(f"nothing can be read at {start:#x}; a pointer on the way may be null or stale")
        self._used.update(numbers)
        return b"".join(self._blocks[number] for number in numbers)[start % BLOCK_BYTES :][:size]

    def write(self, address: SupportsIndex, data: bytes) -> None:
        start = self._check(address, len(data))
        self.clear_cache()
        self.program_writes += not any(start in each for each in reversed(self._allocations))
        try:
            self._link.request("write", bytes(data), address=hex(start))
        except AgentError:
            raise MemoryAccessError(f"nothing can be written at {start:#x}; it is read-only or not mapped") from None

    def allocate(self, size: int) -> int:
        self._check(0, size)
        self.clear_cache()
        address = int(self._link.request("allocate", size=max(size, 1))[0], 16)
        self._allocations.append(range(address, address + size))
        return address

    def number(self, kind: str, address: SupportsIndex) -> Any:
        layout, self.last_read = self.formats[kind], (kind, operator.index(address))
        return layout.unpack(self.read(address, layout.size))[0]

    def array(self, kind: str, address: SupportsIndex, count: int) -> list[Any]:
        kind = match_name("type", kind, self.formats)
        layout, self.last_read = self.formats[kind], (kind, operator.index(address))
        return [each for (each,) in layout.iter_unpack(self.read(address, layout.size * count))] if count > 0 else []

    def write_number(self, kind: str, address: SupportsIndex, value: Any) -> None:
        self.write(address, self.pack(kind, value))

    def pack(self, kind: str, value: Any) -> bytes:
        try:
            return self.formats[match_name("type", kind, self.formats)].pack(value)
        except (struct.error, OverflowError):
            raise BadInputError(f"{quote(value)} does not fit the type {kind}") from None

    def text(self, address: SupportsIndex, length: int = TEXT_BYTES_MAX) -> str | None:
        start, data = operator.index(address), b""
        while start and len(data) < length and 0 not in data:
            data += self.read(start + len(data), BLOCK_BYTES - (start + len(data)) % BLOCK_BYTES)
        return data[:length].partition(b"\0")[0].decode("latin-1") if start else None

    def linked(self, first: SupportsIndex | None, offset: int) -> list[int]:
        """The addresses of a linked list's items. A circular list is followed once."""
        address, found = operator.index(first or 0), dict[int, None]()
        while address and address not in found:
            if len(found) == LINKS_MAX:
                raise MemoryAccessError(f"a linked list has more than {LINKS_MAX:,} items; check its offset")
            found[address] = None
            address = self.number("ptr", address + offset)
        return list(found)

    def writable_ranges(self) -> list[tuple[int, int]]:
        return [(int(start, 16), size) for start, size in self._link.request("ranges")[0]]

    def read_uncached(self, address: int, size: int) -> bytes | None:
        """For a value scan, which reads much and each part once."""
        is_read, data = self._link.request("read", addresses=[hex(address)], size=size)
        return data if is_read[0] else None

    def clear_cache(self) -> None:
        self._blocks.clear()

    def step(self, ticks: int) -> None:
        wanted, self._used = sorted(self._used)[:PREFETCHED_BLOCKS_MAX], set()
        self.clear_cache()
        reply = self._link.request("step", ticks=ticks, **_blocks_wanted(wanted))
        self.clear_cache()
        self._cache_blocks(wanted, reply)

    def _cache_blocks(self, numbers: Sequence[int], reply: Reply) -> None:
        is_read, data = reply
        for index, number in enumerate(numbers):
            if is_read[index]:
                self._blocks[number] = data[index * BLOCK_BYTES : (index + 1) * BLOCK_BYTES]

    def _check(self, address: SupportsIndex, size: int) -> int:
        start = operator.index(address)
        if not 0 <= size <= SIZE_BYTES_MAX:
            raise MemoryAccessError(
                f"{size:,} bytes are asked for, and the limit is {SIZE_BYTES_MAX:,}; check the count"
            )
        if not 0 <= start <= self._address_end - size:
            raise MemoryAccessError(f"{start:#x} is not an address; it is outside the program's address space")
        return start


def _blocks_wanted(numbers: Sequence[int]) -> dict[str, Any]:
    return {"addresses": [hex(number * BLOCK_BYTES) for number in numbers], "size": BLOCK_BYTES}
