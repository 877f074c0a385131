"""Mines, forage and herds. They are dealt in rounds: one to each town, all at the same walk from it.

A deposit fits in 3 by 3 tiles and has open ground all round, so it can close no way.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np

from epochal.data.errors import GameError
from epochal.data.maps import CLUMP_MAX, Abundance, Deposit, Maps
from epochal.sim.maps.chance import Chance
from epochal.sim.maps.grids import TENTHS, Mask, Spot, shrunk
from epochal.sim.maps.starts import Start
from epochal.sim.maps.walking import walk

SIDES = ((-1, 0), (0, 1), (1, 0), (0, -1))
CORNERS = ((-1, -1), (-1, 1), (1, 1), (1, -1))
BORDERED_TILES = 2
"""From a deposit's middle to the outside of its open border."""
APART_TILES = 4
"""Middles are farther apart than this, which leaves two open tiles between deposits."""
UNEVEN_TENTHS_MAX = 2 * TENTHS
"""An outlying round is left out if a town has no room this near to the distance drawn."""


@dataclass(frozen=True)
class Clump:
    type: str
    spots: list[Spot]
    home_of: str | None = None


class Dealer:
    def __init__(self, chance: Chance, is_open: Mask, taken: Mask, starts: Sequence[Start]) -> None:
        self._chance = chance
        self._starts = starts
        self._tenths, owners = walk(is_open, [start.heart for start in starts])
        self._has_room = shrunk(is_open & ~taken, BORDERED_TILES) & (self._tenths > APART_TILES * TENTHS)
        spots = np.argwhere(self._has_room)
        spots = spots[chance.order(len(spots))]
        spots = spots[np.argsort(self._tenths[*spots.T] // TENTHS, kind="stable")]
        self._territories = [spots[owners[*spots.T] == index] for index in range(len(starts))]
        """The places that are nearest to each town, by whole tiles of the walk and then by chance."""
        self._walks_tiles = [self._tenths[*each.T] // TENTHS for each in self._territories]

    def deal_home(self, rules: Maps, abundance: Abundance) -> Iterator[Clump]:
        for name, deposit in rules.home.items():
            shape = self._shape(deposit, abundance)
            for index, start in enumerate(self._starts):
                middle = self._claim(index, deposit.distance_tiles)
                if middle is None:
                    raise GameError(f"{start.player}'s town has no room for its {name}; make the map larger", ("size",))
                yield Clump(name, _placed(shape, middle), start.player)

    def deal_outlying(self, rules: Maps, abundance: Abundance) -> Iterator[Clump]:
        # The smallest territory sets the distances, so that every town can match them.
        walks_tiles = min(self._walks_tiles, key=lambda each: each.max(initial=0))
        walks_tiles = walks_tiles[walks_tiles > rules.starts.clearing_tiles]
        share_tiles = self._tenths.size * abundance.outlying_percent // (100 * len(self._starts))
        for name, deposit in rules.outlying.items() if len(walks_tiles) else ():
            rounds = (share_tiles + deposit.every_tiles // 2) // deposit.every_tiles
            for number in range(rounds):
                # Each round draws from its own band of the territory, so a resource is never all near or all far.
                drawn = (number * len(walks_tiles) + self._chance.below(len(walks_tiles))) // rounds
                shape = self._shape(deposit, abundance)
                yield from (Clump(name, _placed(shape, middle)) for middle in self._round(int(walks_tiles[drawn])))

    def _round(self, distance_tiles: int) -> list[Spot]:
        claimed = [self._claim(index, distance_tiles) for index in range(len(self._starts))]
        middles = [each for each in claimed if each is not None]
        is_even = all(abs(self._tenths[each] - distance_tiles * TENTHS) <= UNEVEN_TENTHS_MAX for each in middles)
        return middles if is_even and len(middles) == len(claimed) else []

    def _claim(self, index: int, distance_tiles: int) -> Spot | None:
        """The first place with room at that walk or beyond it, or failing that the farthest short of it."""
        territory = self._territories[index]
        first = np.searchsorted(self._walks_tiles[index], distance_tiles)
        for row, column in chain(territory[first:], territory[:first][::-1]):
            if self._has_room[row, column]:
                top, left = max(row - APART_TILES, 0), max(column - APART_TILES, 0)
                self._has_room[top : row + APART_TILES + 1, left : column + APART_TILES + 1] = False
                return int(row), int(column)
        return None

    def _shape(self, deposit: Deposit, abundance: Abundance) -> list[Spot]:
        """The middle and some of its neighbours. One side is never taken, so the middle can be worked too."""
        count = min(max(deposit.count * abundance.count_percent // 100, 1), CLUMP_MAX)
        neighbours = self._chance.shuffled([*self._chance.shuffled(SIDES)[1:], *CORNERS])
        return [(0, 0), *neighbours][:count]


def _placed(shape: Sequence[Spot], middle: Spot) -> list[Spot]:
    return [(middle[0] + down, middle[1] + across) for down, across in shape]
