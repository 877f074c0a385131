"""Mines, forage and herds. They are dealt in rounds: one to each town, all at the same walk from it.

A deposit fits in 3 by 3 tiles and has open ground all round, so it can close no way.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np

from epochal.data.errors import GameError
from epochal.data.maps import CLUMP_MAX, Abundance, Deposit, Maps
from epochal.sim.kernel.records import Integers
from epochal.sim.maps.distances import walk
from epochal.sim.maps.grids import TENTHS, Mask, Spot, grown, shrunk
from epochal.sim.maps.landscape import Landscape
from epochal.sim.maps.random_source import Chance
from epochal.sim.maps.start_positions import Start

SIDES = ((-1, 0), (0, 1), (1, 0), (0, -1))
CORNERS = ((-1, -1), (-1, 1), (1, 1), (1, -1))
BORDERED_TILES = 2
"""From a deposit's middle to the outside of its open border."""
APART_TILES = 4
"""Middles are farther apart than this, which leaves two open tiles between deposits."""
UNEVEN_TENTHS_MAX = 2 * TENTHS
"""Another distance is drawn for an outlying round if a town has no room this near to it."""
DRAWS_MAX = 8


@dataclass(frozen=True)
class Clump:
    type: str
    spots: list[Spot]
    home_of: str | None = None


class Dealer:
    def __init__(self, chance: Chance, land: Landscape, taken: Mask, starts: Sequence[Start], rules: Maps) -> None:
        self._chance = chance
        self._starts = starts
        self._rules = rules
        self._tenths, owners = walk(land.is_open, [start.heart for start in starts])
        is_vacant = land.is_open & ~taken
        # In the country a deposit keeps off the roads and out of narrow places, where it would choke a pass.
        is_aside = shrunk(is_vacant, BORDERED_TILES + 1) & ~grown(land.roads, 1)
        is_in_town = self._tenths <= rules.starts.clearing_tiles * TENTHS
        self._has_room = (is_aside | is_in_town) & (self._tenths > APART_TILES * TENTHS)
        self._territories = [
            self._by_walk(self._has_room & shrunk(is_vacant & (owners == index), BORDERED_TILES))
            for index in range(len(starts))
        ]
        """For each town, the places whose whole deposit is nearer to it than to any other."""
        self._walks_tiles = [self._tenths[*each.T] // TENTHS for each in self._territories]
        shallowest = min(self._walks_tiles, key=lambda each: each.max(initial=0))
        self._outlying_tiles = shallowest[shallowest > rules.starts.clearing_tiles]
        """Walks to draw from, in order. Every territory reaches as far."""

    def deal_home(self, abundance: Abundance) -> Iterator[Clump]:
        for name, deposit in self._rules.home.items():
            for index, start in enumerate(self._starts):
                middle = self._find(index, deposit.distance_tiles)
                if middle is None:
                    remedy = "enlarge the map or `maps.starts.clearing_tiles`, or place fewer `units`"
                    raise GameError(f"{start.player}'s town has no room for its {name}; {remedy}")
                yield Clump(name, self._claim(middle, deposit, abundance), start.player)

    def deal_outlying(self, abundance: Abundance) -> Iterator[Clump]:
        share_tiles = self._tenths.size * abundance.outlying_percent // (100 * len(self._starts))
        for name, deposit in self._rules.outlying.items():
            rounds = (share_tiles + deposit.every_tiles // 2) // deposit.every_tiles
            for band in range(rounds):
                for middle in self._round(band, rounds):
                    yield Clump(name, self._claim(middle, deposit, abundance))

    def _by_walk(self, places: Mask) -> Integers:
        """In order of whole tiles of the walk, and then by chance."""
        spots = np.argwhere(places)
        spots = spots[self._chance.order(len(spots))]
        return spots[np.argsort(self._tenths[*spots.T] // TENTHS, kind="stable")]

    def _round(self, band: int, bands: int) -> list[Spot]:
        """A place for every town, or for none. Each round has its own band of distances, so they are not all alike."""
        places = len(self._outlying_tiles)
        for _ in range(DRAWS_MAX if places else 0):
            distance_tiles = int(self._outlying_tiles[(band * places + self._chance.below(places)) // bands])
            found = [self._find(index, distance_tiles) for index in range(len(self._starts))]
            middles = [each for each in found if each]
            misses = [abs(self._tenths[each] - distance_tiles * TENTHS) for each in middles]
            if len(middles) == len(found) and max(misses) <= UNEVEN_TENTHS_MAX:
                return middles
        return []

    def _find(self, index: int, distance_tiles: int) -> Spot | None:
        """The first place with room at that walk or beyond it, or failing that the farthest short of it."""
        territory = self._territories[index]
        first = np.searchsorted(self._walks_tiles[index], distance_tiles)
        in_turn = chain(territory[first:], territory[:first][::-1])
        return next(((int(row), int(column)) for row, column in in_turn if self._has_room[row, column]), None)

    def _claim(self, middle: Spot, deposit: Deposit, abundance: Abundance) -> list[Spot]:
        """The middle, then the neighbours behind it. Its side towards the town stays open, for an equal walk to it."""
        self._has_room[tuple(slice(max(each - APART_TILES, 0), each + APART_TILES + 1) for each in middle)] = False
        count = min(max(deposit.count * abundance.count_percent // 100, 1), CLUMP_MAX)
        neighbours = [(middle[0] + down, middle[1] + across) for down, across in (*SIDES, *CORNERS)]
        neighbours.remove(min(neighbours[: len(SIDES)], key=lambda spot: self._tenths[spot]))
        neighbours = self._chance.shuffled(neighbours)
        neighbours.sort(key=lambda spot: bool(self._tenths[spot] < self._tenths[middle]))
        return [middle, *neighbours][:count]
