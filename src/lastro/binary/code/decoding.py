"""Decodes instructions with Capstone, a batch at a time."""

from bisect import bisect_left
from collections.abc import Iterator

from lastro.binary.code.instructions import InstructionInfo, interpret
from lastro.binary.image import Image
from lastro.binary.x86 import INSTRUCTION_BYTES_MAX, disassembler

Decoded = tuple[int, int, InstructionInfo]
"""An instruction's start address, its end address and what it does."""
_BATCH_BYTES_MIN = 48
_BATCH_BYTES_MAX = 8192


class BatchDecoder:
    """An instruction decoder that reads ahead, because each call into Capstone is slow."""

    def __init__(self, image: Image) -> None:
        self._image = image
        self._capstone = disassembler(image.pointer_bytes, skips_data=True)
        self._batch: list[Decoded] = []
        self._batch_bytes = _BATCH_BYTES_MIN

    def prepare(self, start: int, end: int) -> None:
        """Decodes the first batch of a range that is about to be read, without going past the range."""
        self._decode(start, min(end - start, _BATCH_BYTES_MAX))

    def read(self, address: int, end: int) -> Iterator[Decoded]:
        """Yields the instructions from `address` that start before `end`. An invalid byte comes as `.byte`."""
        while address < end:
            batch = self._batch
            first = bisect_left(batch, (address,))
            if first == len(batch) or batch[first][0] != address:
                # Batches grow while reading is sequential and shrink after a jump, so little decoding is wasted.
                is_sequential = batch and batch[-1][1] == address
                size = min(2 * self._batch_bytes, _BATCH_BYTES_MAX) if is_sequential else _BATCH_BYTES_MIN
                batch, first = self._decode(address, size), 0
                if not batch:
                    return
            for position in range(first, len(batch)):
                if batch[position][0] >= end:
                    return
                yield batch[position]
            address = batch[-1][1]

    def _decode(self, address: int, batch_bytes: int) -> list[Decoded]:
        self._batch_bytes = max(batch_bytes, _BATCH_BYTES_MIN)
        data, end = self._image.read(address, batch_bytes + INSTRUCTION_BYTES_MAX), address + batch_bytes
        self._batch = [
            (start, start + size, interpret(mnemonic, operands))
            for start, size, mnemonic, operands in (self._capstone.disasm_lite(data, address) if data else ())
            if start < end
        ]
        return self._batch
