"""Winding strips that are kept open, from each town to its neighbours and to the middle of the map.

Nothing marks them in the game. They join the towns whatever the country is like, keep the walks between neighbours
alike, and make passes where they cross cliffs, lakes and forests.
"""

from collections.abc import Sequence

from epochal.sim.maps.grids import Mask, Shape, Spot, line, marked
from epochal.sim.maps.random_source import Chance
from epochal.sim.maps.start_positions import Start, middle_of

STRAIGHT_TILES_MAX = 6


def draw_roads(chance: Chance, shape: Shape, starts: Sequence[Start], bend_percent: int) -> Mask:
    """Their middle lines."""
    towns = [start.spot for start in starts]
    ends = [(town, middle_of(shape)) for town in towns]
    if len(towns) > 2:
        ends += zip(towns, towns[1:] + towns[:1], strict=True)
    spots = [spot for start, end in ends for spot in _winding(chance, start, end, bend_percent)]
    return marked(shape, ((min(max(row, 0), shape[0] - 1), min(max(column, 0), shape[1] - 1)) for row, column in spots))


def _winding(chance: Chance, start: Spot, end: Spot, bend_percent: int) -> list[Spot]:
    """Push the middle aside, then do the same to each half."""
    down, across = end[0] - start[0], end[1] - start[1]
    if max(abs(down), abs(across)) <= STRAIGHT_TILES_MAX:
        return line(start, end)
    bend = chance.within(bend_percent)
    middle = start[0] + (50 * down + bend * across + 50) // 100, start[1] + (50 * across - bend * down + 50) // 100
    return _winding(chance, start, middle, bend_percent) + _winding(chance, middle, end, bend_percent)
