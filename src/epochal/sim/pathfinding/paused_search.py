"""Pauses a long search or the build of a flow field that has used up its tiles for a tick.

One search at a time may be paused. It goes on over a frozen copy of the open tiles, so it does not matter how the map
changes meanwhile. A save therefore holds only the task and that copy, and loading repeats the search up to the same
tile.
"""

from epochal.sim.kernel.tiles import is_open, tile_of
from epochal.sim.kernel.world import World

FROZEN = -1
"""Stands for the mover in a search that has been paused."""


def is_passable(world: World, tile: int, mover: int) -> bool:
    return world.frozen_open[tile] != 0 if mover == FROZEN else is_open(world, tile, mover)


def is_search_paused(world: World) -> bool:
    return world.long_search.task.unit != 0 or world.long_search.task.group != 0


def freeze_map(world: World, mover: int) -> None:
    for row in range(world.counters.height_tiles):
        for tile in range(tile_of(0, row), tile_of(world.counters.width_tiles, row)):
            world.frozen_open[tile] = is_open(world, tile, mover)
