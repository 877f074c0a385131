"""Lists whose elements lie behind pointers.

The made-up pointers lead to evenly spaced places in one block, so such a list is found like any other. The elements may
overlap, since only the addresses of their bytes matter.
"""

from collections.abc import Sequence
from typing import NamedTuple

from lastro.binary.wire.emulation.memory import BLOCK, Space

_SPACING_BYTES = 32


class PointerArray(NamedTuple):
    first: int
    """The address of its first pointer."""
    stride: int
    target: int
    """Where that points."""

    def leads_to(self, address: object) -> bool:
        return isinstance(address, int) and address // BLOCK == self.target // BLOCK

    def samples(self, count: int) -> dict[int, int]:
        return {self.first + index * self.stride: self.target + index * _SPACING_BYTES for index in range(count)}


def find_pointer_array(pointers: Sequence[int], space: Space) -> PointerArray | None:
    """Three evenly spaced pointers that were found one after another suggest one."""
    for index, (first, second, third) in enumerate(zip(pointers, pointers[1:], pointers[2:], strict=False), 1):
        if 0 < second - first == third - second and first // BLOCK == third // BLOCK:
            return PointerArray(first, second - first, space.block(index))
    return None
