"""Chooses tiles for deposits, on land or at sea, in rounds of one for each town at the same distance from it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np

from epochal.data.maps import CLUSTER_MAX, Deposit, OutlyingDeposit, ResourceLevel
from epochal.sim.kernel.records import Integers
from epochal.sim.maps.distances import UNREACHED
from epochal.sim.maps.grids import TENTHS, Cell, Mask
from epochal.sim.maps.random_source import RandomStream
from epochal.sim.maps.symmetry import Symmetry

SIDES = ((-1, 0), (0, 1), (1, 0), (0, -1))
CORNERS = ((-1, -1), (-1, 1), (1, 1), (1, -1))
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


def cluster_size(deposit: Deposit, abundance: ResourceLevel) -> int:
    return min(max(deposit.count * abundance.count_percent // 100, 1), CLUSTER_MAX)


class Territories:
    """The tiles at which each town could have a deposit. They are used up as deposits are reserved."""

    def __init__(
        self, rng: RandomStream, tenths: Integers, fits: Sequence[Mask], home_tiles: int, symmetry: Symmetry
    ) -> None:
        """`fits` marks the possible middles for each town. Outlying deposits are farther away than `home_tiles`."""
        self._rng, self._tenths, self._symmetry = rng, tenths, symmetry
        self._has_room = tenths < UNREACHED
        self._cells = [self._sorted_by_distance(each & self._has_room) for each in fits]
        self._distances_tiles = [tenths[*each.T] // TENTHS for each in self._cells]
        shallowest = min(self._distances_tiles, key=lambda each: each.max(initial=0))
        self._outlying_tiles = shallowest[shallowest > home_tiles]
        """The sorted distances to draw from. Every territory reaches at least as far."""

    def nearest_round(self, distance_tiles: int) -> list[Cell | None]:
        """For each town, a position as near to that distance as it has room for, if it has any."""
        first = self._find(0, distance_tiles)
        others = range(1, len(self._cells))
        if first and self._symmetry.is_wanted:
            return [first, *(self._nearest_to(index, self._symmetry.counterpart(first, index)) for index in others)]
        return [first, *(self._find(index, distance_tiles) for index in others)]

    def even_round(self, distance_tiles: int) -> list[Cell]:
        """A position at about that distance for every town, or for none."""
        middles = [each for each in self.nearest_round(distance_tiles) if each]
        if len(middles) < len(self._cells):
            return []
        # Copies are equally far in a straight line, which is how units move in the open.
        measured = middles[:1] if self._symmetry.is_wanted else middles
        miss = max(abs(self._tenths[each] - distance_tiles * TENTHS) for each in measured)
        return middles if miss <= UNEVEN_TENTHS_MAX else []

    def outlying(self, area_tiles: int, deposit: OutlyingDeposit, abundance: ResourceLevel) -> Iterator[list[Cell]]:
        """Reserve the deposits of one kind for an area of this size, and yield the tiles of each."""
        share_tiles = area_tiles * abundance.outlying_percent // (100 * len(self._cells))
        rounds = (share_tiles + deposit.every_tiles // 2) // deposit.every_tiles
        for band in range(rounds):
            yield from self.reserve(self._draw_round(band, rounds), cluster_size(deposit, abundance))

    def reserve(self, middles: Sequence[Cell], count: int) -> list[list[Cell]]:
        """Reserve the ground of a round of deposits, and return the tiles of each."""
        deposits = [self._reserve(middle, count) for middle in middles]
        if self._symmetry.is_wanted:
            return [self._symmetry.turned(deposits[0], index, middle) for index, middle in enumerate(middles)]
        return deposits

    def _reserve(self, middle: Cell, count: int) -> list[Cell]:
        """Reserve a deposit's ground, and return its tiles: the middle, then the neighbours away from the town.

        The side towards the town stays open, so that every town has the same walk to its deposit.
        """
        self._has_room[tuple(slice(max(each - APART_TILES, 0), each + APART_TILES + 1) for each in middle)] = False
        neighbours = [(middle[0] + down, middle[1] + across) for down, across in (*SIDES, *CORNERS)]
        neighbours.remove(min(neighbours[: len(SIDES)], key=lambda cell: self._tenths[cell]))
        neighbours = self._rng.shuffled(neighbours)
        neighbours.sort(key=lambda cell: bool(self._tenths[cell] < self._tenths[middle]))
        return [middle, *neighbours][:count]

    def _sorted_by_distance(self, positions: Mask) -> Integers:
        """The marked tiles, sorted by distance in whole tiles, with ties in random order."""
        cells = np.argwhere(positions)
        cells = cells[self._rng.order(len(cells))]
        return cells[np.argsort(self._tenths[*cells.T] // TENTHS, kind="stable")]

    def _draw_round(self, band: int, bands: int) -> list[Cell]:
        """A position for every town, or for none.

        Each round draws from its own band of distances, so that rounds differ.
        """
        positions = len(self._outlying_tiles)
        for _ in range(DRAWS_MAX if positions else 0):
            distance_tiles = int(self._outlying_tiles[(band * positions + self._rng.below(positions)) // bands])
            if middles := self.even_round(distance_tiles):
                return middles
        return []

    def _find(self, index: int, distance_tiles: int) -> Cell | None:
        """The first position with room at that distance or beyond, or else the farthest one short of it."""
        territory = self._cells[index]
        first = np.searchsorted(self._distances_tiles[index], distance_tiles)
        in_turn = chain(territory[first:], territory[:first][::-1])
        return next(((int(row), int(column)) for row, column in in_turn if self._has_room[row, column]), None)

    def _nearest_to(self, index: int, cell: Cell) -> Cell | None:
        """The position with room that is nearest to a tile."""
        cells = self._cells[index]
        if not len(cells := cells[self._has_room[*cells.T]]):
            return None
        row, column = cells[((cells - cell) ** 2).sum(axis=1).argmin()].tolist()
        return row, column
