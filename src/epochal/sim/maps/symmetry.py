"""Makes every town's surroundings a rotated copy of the first town's, on a type of map that asks for that."""

from collections.abc import Sequence
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from epochal.sim.kernel.records import Integers
from epochal.sim.maps.grids import FULL, Cell, GridShape, Mask
from epochal.sim.maps.start_positions import FULL_CIRCLE, StartPosition, nearest_towns, sine

Value = TypeVar("Value", bound=np.generic)


class Symmetry:
    """The rotations between the towns. They are exact for 2 and 4 towns, and to the nearest tile otherwise."""

    def __init__(self, shape: GridShape, starts: Sequence[StartPosition], is_wanted: bool) -> None:
        self.is_wanted, self._starts = is_wanted, starts
        if is_wanted:
            owners = nearest_towns(shape, starts)[1]
            self._sources = np.empty(shape, np.int64)
            for index, start in enumerate(starts):
                cells = _rotated(np.argwhere(owners == index), start, starts[0])
                self._sources[owners == index] = np.ravel_multi_index(tuple(cells.T), shape, mode="clip")

    def copied(self, grid: NDArray[Value]) -> NDArray[Value]:
        """The grid with the first town's part copied to the others, or unchanged if no symmetry is wanted."""
        return grid.ravel()[self._sources] if self.is_wanted else grid

    def merged(self, mask: Mask) -> Mask:
        """The mask with every town's part added to every other's, or unchanged if no symmetry is wanted."""
        if not self.is_wanted:
            return mask
        first = np.zeros_like(mask)
        first.flat[self._sources[mask]] = True
        return mask | self.copied(first)

    def counterpart(self, cell: Cell, index: int) -> Cell:
        """The tile that is to another town what `cell` is to the first."""
        row, column = _rotated(np.array([cell]), self._starts[0], self._starts[index])[0].tolist()
        return row, column

    def turned(self, cells: Sequence[Cell], index: int, middle: Cell) -> list[Cell]:
        """A shape of the first town's, turned by right angles to suit another town, with its first tile at `middle`."""
        offsets = [(row - cells[0][0], column - cells[0][1]) for row, column in cells]
        turn = self._starts[index].angle - self._starts[0].angle
        for _ in range((4 * turn + FULL_CIRCLE // 2) // FULL_CIRCLE):
            offsets = [(across, -down) for down, across in offsets]
        return [(middle[0] + down, middle[1] + across) for down, across in offsets]


def _rotated(cells: Integers, source: StartPosition, target: StartPosition) -> Integers:
    turn = target.angle - source.angle
    turn_sine, turn_cosine = sine(turn), sine(turn + FULL_CIRCLE // 4)
    # In half tiles, because a town's centre is the corner of a tile.
    down, across = (2 * (cells - source.cell) + 1).T
    turned = np.column_stack([down * turn_cosine + across * turn_sine, across * turn_cosine - down * turn_sine])
    return np.asarray(turned // (2 * FULL) + target.cell)
