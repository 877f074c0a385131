"""Finding the bodies near a place, in the order that `movement/spatial_sort.py` leaves them."""

from epochal.sim.kernel.constants import BLOCK_TILES, BLOCKS_ACROSS, MAP_TILES_MAX, SLOTS, TILE
from epochal.sim.kernel.entity import Entity
from epochal.sim.kernel.prefetch import prefetch
from epochal.sim.kernel.world import World

LOOK_AHEAD = 16
FOOTPRINT_MARGIN = 2 * TILE
"""A body is filed under its centre, and the widest reaches this far from it."""


def rows_near(world: World, y: int, reach: int) -> tuple[int, int]:
    """The first row within reach, and one past the last."""
    return max(y - reach, 0) // TILE, min((y + reach) // TILE + 1, world.counters.height_tiles)


def bodies_near(world: World, row: int, x: int, reach: int) -> tuple[int, int]:
    """The first body in this row's tiles within reach of x, and one past the last."""
    stretch = world.rows[row]
    first = max((x - reach) // TILE, stretch.first_x)
    last = min((x + reach) // TILE, stretch.last_x)
    if first > last:
        return 0, 0
    return world.cell_starts[stretch.offset + first], world.cell_starts[stretch.offset + last + 1]


def bodies_of_row(world: World, row: int) -> tuple[int, int]:
    """None for a row off the map."""
    return bodies_near(world, row, 0, MAP_TILES_MAX * TILE) if 0 <= row < world.counters.height_tiles else (0, 0)


def entity_of_body(world: World, index: int) -> Entity:
    """For a loop over the bodies in order. Their entities lie anywhere in memory, so one ahead is fetched meanwhile."""
    prefetch(world.entities[world.bodies[(index + LOOK_AHEAD) % SLOTS].slot], 3)
    return world.entities[world.bodies[index].slot]


def players_near(world: World, x: int, y: int, reach: int) -> int:
    """A bit for every player who may have something within reach. It spares a peaceful town the search for foes."""
    block = BLOCK_TILES * TILE
    players = 0
    for row in range(max(y - reach, 0) // block, min((y + reach) // block + 1, BLOCKS_ACROSS)):
        for column in range(max(x - reach, 0) // block, min((x + reach) // block + 1, BLOCKS_ACROSS)):
            players |= world.present[row * BLOCKS_ACROSS + column]
    return players
