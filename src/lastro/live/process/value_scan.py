"""Value scanning: finds a value's address by keeping only the addresses that pass each of several scans."""

from __future__ import annotations

import operator
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import islice
from typing import TYPE_CHECKING, Any

from lastro.core.errors import BadInputError
from lastro.core.lazy_imports import np
from lastro.core.names import match_name
from lastro.live.process.memory import ProcessMemory
from lastro.live.structures import to_json_value

if TYPE_CHECKING:
    from numpy.typing import NDArray

CHUNK_BYTES = 2**20
SEARCHED_BYTES_MAX = 2**30
CHANGES: dict[str, Callable[[Any, Any], Any]] = {
    "changed": operator.ne,
    "unchanged": operator.eq,
    "increased": operator.gt,
    "decreased": operator.lt,
}


@dataclass
class _Chunk:
    address: int
    size: int
    data: bytes = b""
    is_candidate: NDArray[np.bool_] | None = None
    """For each byte at which a value could start. None before the first scan."""


class ValueScan:
    """The remaining candidate addresses. They need not be aligned, since structures may be packed."""

    def __init__(self, memory: ProcessMemory, kind: str, ranges: list[tuple[int, int]]) -> None:
        self.kind = match_name("type", kind, memory.formats)
        self.scans = 0
        self._memory = memory
        self._type = np.dtype(memory.formats[self.kind].format)
        if (total := sum(size for _, size in ranges)) > SEARCHED_BYTES_MAX:
            limit = f"{SEARCHED_BYTES_MAX >> 20:,} MiB"
            raise BadInputError(f"there are {total >> 20:,} MiB to search, and the limit is {limit}; pass --within")
        overlap = self._type.itemsize - 1
        self._chunks = [
            _Chunk(start + offset, min(CHUNK_BYTES + overlap, size - offset))
            for start, size in ranges
            for offset in range(0, size - overlap, CHUNK_BYTES)
        ]

    def narrow(self, value: float | None, change: str | None, tolerance: float) -> None:
        if change and not self.scans:
            raise BadInputError(f"--{change} needs an earlier scan to compare with; first run `find` without it")
        if value is not None:
            (value,) = self._memory.formats[self.kind].unpack(self._memory.pack(self.kind, value))
        # All is read before anything changes, so that an interrupted scan leaves the search as it was.
        narrowed = [self._narrowed(chunk, value, change, tolerance) for chunk in self._chunks]
        self._chunks = [chunk for chunk in narrowed if chunk]
        self.scans += 1

    def keep_aligned(self) -> None:
        """Drop the addresses that are not a multiple of the type's size."""
        for chunk in self._chunks:
            assert chunk.is_candidate is not None
            offsets = np.flatnonzero(chunk.is_candidate)
            chunk.is_candidate[offsets[(chunk.address + offsets) % self._type.itemsize != 0]] = False

    @property
    def count(self) -> int:
        return sum(
            int(np.count_nonzero(chunk.is_candidate)) for chunk in self._chunks if chunk.is_candidate is not None
        )

    def candidates(self, skip: int, count_max: int) -> list[tuple[int, Any]]:
        return list(islice(self._candidates(), skip, skip + count_max))

    def _candidates(self) -> Iterator[tuple[int, Any]]:
        for chunk in self._chunks:
            assert chunk.is_candidate is not None
            for offset in np.flatnonzero(chunk.is_candidate):
                yield chunk.address + int(offset), to_json_value(self._values(chunk.data)[offset].item())

    def _narrowed(self, chunk: _Chunk, value: float | None, change: str | None, tolerance: float) -> _Chunk | None:
        if not (data := self._memory.read_uncached(chunk.address, chunk.size)):
            return None
        now = self._values(data)
        passes = np.ones(len(now), bool) if chunk.is_candidate is None else chunk.is_candidate.copy()
        with np.errstate(all="ignore"):
            if value is not None:
                passes &= abs(now.astype(float) - value) <= tolerance if tolerance else now == value
            if change:
                passes &= CHANGES[change](now, self._values(chunk.data)) & (now == now)
        return _Chunk(chunk.address, chunk.size, data, passes) if passes.any() else None

    def _values(self, data: bytes) -> NDArray[Any]:
        return np.ndarray((len(data) - self._type.itemsize + 1,), self._type, data, strides=(1,))
