"""Places resource deposits: mines, forage and herds.

They are placed in rounds of one for each town, all at the same walking distance from their towns. A deposit fits in 3
by 3 tiles and has open ground all round, so it cannot block a path.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np

from epochal.data.errors import GameError
from epochal.data.maps import CLUSTER_MAX, Deposit, MapRules, ResourceLevel
from epochal.sim.kernel.records import Integers
from epochal.sim.maps.distances import walking_distances
from epochal.sim.maps.grids import TENTHS, Cell, Mask, dilated, eroded
from epochal.sim.maps.landscape import Landscape
from epochal.sim.maps.random_source import RandomStream
from epochal.sim.maps.start_positions import StartPosition

SIDES = ((-1, 0), (0, 1), (1, 0), (0, -1))
CORNERS = ((-1, -1), (-1, 1), (1, 1), (1, -1))
BORDERED_TILES = 2
"""The distance from a deposit's middle to the outside of its open border."""
APART_TILES = 4
"""Middles are farther apart than this, which leaves two open tiles between deposits."""
UNEVEN_TENTHS_MAX = 2 * TENTHS
"""If a town has no room this near to an outlying round's distance, another distance is drawn."""
DRAWS_MAX = 8


@dataclass(frozen=True)
class Cluster:
    """The tiles of one deposit or forest, and the player whose town it belongs to, if any."""

    type: str
    cells: list[Cell]
    home_of: str | None = None


class DepositPlacer:
    """Chooses the tiles of the deposits, fairly between the towns."""

    def __init__(
        self, rng: RandomStream, land: Landscape, taken: Mask, starts: Sequence[StartPosition], rules: MapRules
    ) -> None:
        self._rng = rng
        self._starts = starts
        self._rules = rules
        self._tenths, owners = walking_distances(land.is_open, [start.centre_tiles for start in starts])
        is_vacant = land.is_open & ~taken
        # Outside the towns a deposit keeps off the roads and out of narrow places, where it would obstruct a pass.
        is_aside = eroded(is_vacant, BORDERED_TILES + 1) & ~dilated(land.roads, 1)
        is_in_town = self._tenths <= rules.starts.clearing_tiles * TENTHS
        self._has_room = (is_aside | is_in_town) & (self._tenths > APART_TILES * TENTHS)
        self._territories = [
            self._sorted_by_distance(self._has_room & eroded(is_vacant & (owners == index), BORDERED_TILES))
            for index in range(len(starts))
        ]
        """For each town, the tiles at which a whole deposit is nearer to it than to any other town."""
        self._distances_tiles = [self._tenths[*each.T] // TENTHS for each in self._territories]
        shallowest = min(self._distances_tiles, key=lambda each: each.max(initial=0))
        self._outlying_tiles = shallowest[shallowest > rules.starts.clearing_tiles]
        """The sorted walking distances to draw from. Every territory reaches at least as far."""

    def place_home(self, abundance: ResourceLevel) -> Iterator[Cluster]:
        for name, deposit in self._rules.home.items():
            for index, start in enumerate(self._starts):
                middle = self._find(index, deposit.distance_tiles)
                if middle is None:
                    remedy = "enlarge the map or `maps.starts.clearing_tiles`, or place fewer `units`"
                    raise GameError(f"{start.player}'s town has no room for its {name}; {remedy}")
                yield Cluster(name, self._reserve(middle, deposit, abundance), start.player)

    def place_outlying(self, abundance: ResourceLevel) -> Iterator[Cluster]:
        share_tiles = self._tenths.size * abundance.outlying_percent // (100 * len(self._starts))
        for name, deposit in self._rules.outlying.items():
            rounds = (share_tiles + deposit.every_tiles // 2) // deposit.every_tiles
            for band in range(rounds):
                for middle in self._choose_round(band, rounds):
                    yield Cluster(name, self._reserve(middle, deposit, abundance))

    def _sorted_by_distance(self, positions: Mask) -> Integers:
        """The marked tiles, sorted by walking distance in whole tiles, with ties in random order."""
        cells = np.argwhere(positions)
        cells = cells[self._rng.order(len(cells))]
        return cells[np.argsort(self._tenths[*cells.T] // TENTHS, kind="stable")]

    def _choose_round(self, band: int, bands: int) -> list[Cell]:
        """A position for every town, or for none.

        Each round draws from its own band of distances, so that rounds differ.
        """
        positions = len(self._outlying_tiles)
        for _ in range(DRAWS_MAX if positions else 0):
            distance_tiles = int(self._outlying_tiles[(band * positions + self._rng.below(positions)) // bands])
            found = [self._find(index, distance_tiles) for index in range(len(self._starts))]
            middles = [each for each in found if each]
            misses = [abs(self._tenths[each] - distance_tiles * TENTHS) for each in middles]
            if len(middles) == len(found) and max(misses) <= UNEVEN_TENTHS_MAX:
                return middles
        return []

    def _find(self, index: int, distance_tiles: int) -> Cell | None:
        """The first position with room at that walking distance or beyond, or else the farthest one short of it."""
        territory = self._territories[index]
        first = np.searchsorted(self._distances_tiles[index], distance_tiles)
        in_turn = chain(territory[first:], territory[:first][::-1])
        return next(((int(row), int(column)) for row, column in in_turn if self._has_room[row, column]), None)

    def _reserve(self, middle: Cell, deposit: Deposit, abundance: ResourceLevel) -> list[Cell]:
        """Reserve a deposit's ground, and return its tiles: the middle, then the neighbours away from the town.

        The side towards the town stays open, so that every town has the same walk to its deposit.
        """
        self._has_room[tuple(slice(max(each - APART_TILES, 0), each + APART_TILES + 1) for each in middle)] = False
        count = min(max(deposit.count * abundance.count_percent // 100, 1), CLUSTER_MAX)
        neighbours = [(middle[0] + down, middle[1] + across) for down, across in (*SIDES, *CORNERS)]
        neighbours.remove(min(neighbours[: len(SIDES)], key=lambda cell: self._tenths[cell]))
        neighbours = self._rng.shuffled(neighbours)
        neighbours.sort(key=lambda cell: bool(self._tenths[cell] < self._tenths[middle]))
        return [middle, *neighbours][:count]
