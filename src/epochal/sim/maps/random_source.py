"""Seeded random numbers for the map generator.

They come from SHAKE-128, which a standard fixes, because a library's generator may change between releases.
"""

import hashlib
from collections.abc import Sequence
from typing import TypeVar

import numpy as np

from epochal.sim.kernel.records import Integers

Item = TypeVar("Item")


class RandomStream:
    """A stream of random numbers for one purpose.

    Each step of generation has its own stream, so that a change to one step does not alter the others.
    """

    def __init__(self, seed: int, purpose: str) -> None:
        self._key = f"{seed} {purpose}"
        self._draws = 0

    def many_below(self, limit: int, count: int) -> Integers:
        self._draws += 1
        stream = hashlib.shake_128(f"{self._key} {self._draws}".encode()).digest(4 * count)
        return np.frombuffer(stream, "<u4").astype(np.int64) * limit >> 32

    def below(self, limit: int) -> int:
        return int(self.many_below(limit, 1)[0])

    def within(self, reach: int) -> int:
        """A random integer from `-reach` to `reach`."""
        return self.below(2 * reach + 1) - reach

    def order(self, count: int) -> Integers:
        """A random permutation of `range(count)`."""
        return np.argsort(self.many_below(2**30, count), kind="stable")

    def shuffled(self, items: Sequence[Item]) -> list[Item]:
        return [items[index] for index in self.order(len(items)).tolist()]
