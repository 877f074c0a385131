"""Roads: winding strips that are kept open, from each town to its neighbours and to the middle of the map.

Nothing marks them in the game. They connect the towns whatever the terrain, keep the walks between neighbours similar,
and make passes where they cross cliffs, lakes and forests.
"""

from collections.abc import Sequence
from itertools import pairwise

from epochal.sim.maps.grids import Cell, GridShape, Mask, clamped, line, mask_of
from epochal.sim.maps.random_source import RandomStream
from epochal.sim.maps.start_positions import FULL_CIRCLE, StartPosition, middle_of, moved

STRAIGHT_TILES_MAX = 6
LEG_ANGLE_MAX = FULL_CIRCLE // 12


def draw_roads(rng: RandomStream, shape: GridShape, starts: Sequence[StartPosition], bend_percent: int) -> Mask:
    """A mask of the roads' centre lines."""
    towns = [start.cell for start in starts]
    ends = [(town, middle_of(shape)) for town in towns]
    if len(towns) > 2:
        ends += zip(towns, towns[1:] + towns[:1], strict=True)
    return _drawn(rng, shape, ends, bend_percent)


def draw_ring_road(
    rng: RandomStream, shape: GridShape, starts: Sequence[StartPosition], radius: int, span: int, bend_percent: int
) -> Mask:
    """A mask of roads that follow the ring of towns, from each of these through an angle of `span`."""
    legs, ends = -(-span // LEG_ANGLE_MAX), list[tuple[Cell, Cell]]()
    for start in starts:
        ends += pairwise(moved(middle_of(shape), start.angle + span * leg // legs, radius) for leg in range(legs + 1))
    return _drawn(rng, shape, ends, bend_percent)


def _drawn(rng: RandomStream, shape: GridShape, ends: Sequence[tuple[Cell, Cell]], bend_percent: int) -> Mask:
    cells = (cell for start, end in ends for cell in _winding(rng, start, end, bend_percent))
    return mask_of(shape, (clamped(cell, shape) for cell in cells))


def _winding(rng: RandomStream, start: Cell, end: Cell, bend_percent: int) -> list[Cell]:
    """A winding line, by midpoint displacement: push the middle aside, then do the same to each half."""
    down, across = end[0] - start[0], end[1] - start[1]
    if max(abs(down), abs(across)) <= STRAIGHT_TILES_MAX:
        return line(start, end)
    bend = rng.within(bend_percent)
    middle = start[0] + (50 * down + bend * across + 50) // 100, start[1] + (50 * across - bend * down + 50) // 100
    return _winding(rng, start, middle, bend_percent) + _winding(rng, middle, end, bend_percent)
