"""Memory into which a game is copied for saving."""

import numpy as np

from epochal.sim.state import Columns

ALIGNMENT_BYTES = 64
HEADROOM = 1.25
"""For what the game grows by between reserving the memory and copying it."""


class SnapshotBuffer:
    """Memory that is kept from one save to the next.

    The copy of a large game takes 5 ms, but up to 200 ms if the system must first provide the pages.
    """

    def __init__(self) -> None:
        self._memory = np.empty(0, np.uint8)

    def reserve(self, size_bytes: int) -> None:
        """Have the system provide the pages now. Another thread may do this, as it releases the interpreter's lock."""
        if len(self._memory) < size_bytes * (1 + HEADROOM) / 2:
            self._memory = np.ones(int(size_bytes * HEADROOM), np.uint8)

    def copy(self, arrays: dict[str, Columns]) -> dict[str, Columns]:
        """The copies are valid until the next call. Any that does not fit gets memory of its own."""
        copies, free = {}, self._memory
        for name, array in arrays.items():
            space = free[: array.nbytes] if array.nbytes <= len(free) else np.empty(array.nbytes, np.uint8)
            free = free[array.nbytes + -array.nbytes % ALIGNMENT_BYTES :]
            copies[name] = copy = space.view(array.dtype).reshape(array.shape)
            # As whole records, because NumPy copies named fields one by one.
            copy.view(f"V{array.itemsize}")[...] = array.view(f"V{array.itemsize}")
        return copies
