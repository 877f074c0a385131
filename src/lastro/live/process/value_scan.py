"""Finds where a value lies, by keeping only the places that pass each of several scans."""

import operator
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lastro.core.errors import BadInputError
from lastro.core.names import match_name
from lastro.live.process.memory import Memory
from lastro.live.structures import plain

PIECE_BYTES = 2**20
SEARCHED_BYTES_MAX = 2**30
CHANGES: dict[str, Callable[[Any, Any], Any]] = {
    "changed": operator.ne,
    "unchanged": operator.eq,
    "increased": operator.gt,
    "decreased": operator.lt,
}


@dataclass
class _Piece:
    address: int
    size: int
    data: bytes = b""
    is_candidate: NDArray[np.bool_] | None = None
    """For each byte at which a value could start. None before the first scan."""


class Search:
    """Values need not be aligned, as packed structures show."""

    def __init__(self, memory: Memory, kind: str, ranges: list[tuple[int, int]]) -> None:
        self.kind = match_name("type", kind, memory.formats)
        self.scans = 0
        self._memory = memory
        self._type = np.dtype(memory.formats[self.kind].format)
        if (total := sum(size for _, size in ranges)) > SEARCHED_BYTES_MAX:
            limit = f"{SEARCHED_BYTES_MAX >> 20:,} MiB"
            raise BadInputError(f"there are {total >> 20:,} MiB to search, and the limit is {limit}; pass --within")
        overlap = self._type.itemsize - 1
        self._pieces = [
            _Piece(start + offset, min(PIECE_BYTES + overlap, size - offset))
            for start, size in ranges
            for offset in range(0, size - overlap, PIECE_BYTES)
        ]

    def narrow(self, value: float | None, change: str | None, tolerance: float) -> None:
        if change and not self.scans:
            raise BadInputError(f"--{change} needs an earlier scan to compare with; first run `find` without it")
        if value is not None:
            (value,) = self._memory.formats[self.kind].unpack(self._memory.pack(self.kind, value))
        # All is read before anything changes, so that an interrupted scan leaves the search as it was.
        narrowed = [self._narrowed(piece, value, change, tolerance) for piece in self._pieces]
        self._pieces = [piece for piece in narrowed if piece]
        self.scans += 1

    @property
    def count(self) -> int:
        return sum(
            int(np.count_nonzero(piece.is_candidate)) for piece in self._pieces if piece.is_candidate is not None
        )

    def candidates(self, count_max: int) -> list[tuple[int, Any]]:
        return list(islice(self._candidates(), count_max))

    def _candidates(self) -> Iterator[tuple[int, Any]]:
        for piece in self._pieces:
            assert piece.is_candidate is not None
            for offset in np.flatnonzero(piece.is_candidate):
                yield piece.address + int(offset), plain(self._values(piece.data)[offset].item())

    def _narrowed(self, piece: _Piece, value: float | None, change: str | None, tolerance: float) -> _Piece | None:
        if not (data := self._memory.read_at_once(piece.address, piece.size)):
            return None
        now = self._values(data)
        passes = np.ones(len(now), bool) if piece.is_candidate is None else piece.is_candidate.copy()
        with np.errstate(all="ignore"):
            if value is not None:
                passes &= abs(now.astype(float) - value) <= tolerance if tolerance else now == value
            if change:
                passes &= CHANGES[change](now, self._values(piece.data)) & (now == now)
        return _Piece(piece.address, piece.size, data, passes) if passes.any() else None

    def _values(self, data: bytes) -> NDArray[Any]:
        return np.ndarray((len(data) - self._type.itemsize + 1,), self._type, data, strides=(1,))
