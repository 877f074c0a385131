"""Support for lists that are arrays of pointers to their elements.

The emulated pointers point to evenly spaced addresses in one block, so such a list is found like any other. The
elements may overlap, since only the addresses of their bytes matter.
"""

from collections.abc import Sequence
from typing import NamedTuple

from lastro.binary.wire.emulation.memory import BLOCK, AddressSpace

_SPACING_BYTES = 32


class PointerArray(NamedTuple):
    """An array of pointers in the message."""

    first: int
    """The address of its first pointer."""
    stride: int
    target: int
    """The address that the first pointer points to."""

    def leads_to(self, address: object) -> bool:
        return isinstance(address, int) and address // BLOCK == self.target // BLOCK

    def samples(self, count: int) -> dict[int, int]:
        return {self.first + index * self.stride: self.target + index * _SPACING_BYTES for index in range(count)}


def find_pointer_array(pointers: Sequence[int], space: AddressSpace) -> PointerArray | None:
    """Detects an array from three evenly spaced pointers that were found one after another."""
    for index, (first, second, third) in enumerate(zip(pointers, pointers[1:], pointers[2:], strict=False), 1):
        if 0 < second - first == third - second and first // BLOCK == third // BLOCK:
            return PointerArray(first, second - first, space.block(index))
    return None
