"""Queries on the spatial index: which bodies are near a position.

The index is `World.bodies`, sorted by tile, row by row. `movement/spatial_sort.py` builds it at the start of each tick.
"""

from epochal.sim.kernel.constants import BAND_ROWS, BLOCK_TILES, BLOCKS_ACROSS, HALF_TILE, MAP_TILES_MAX, SLOTS, TILE
from epochal.sim.kernel.entity import Entity
from epochal.sim.kernel.enums import Layer
from epochal.sim.kernel.runtime.intrinsics import prefetch
from epochal.sim.kernel.world import CollisionBody, World

LOOK_AHEAD = 16
FOOTPRINT_MARGIN = 2 * TILE
"""The largest radius of a body. Bodies are indexed by their centres, so a search widens by this much."""


def is_narrow(body: CollisionBody) -> bool:
    """Whether the body is on the ground and at most a tile wide, as nearly all are."""
    return body.layer == Layer.GROUND and body.radius <= HALF_TILE


def rows_near(world: World, y: int, reach: int) -> tuple[int, int]:
    """The first row within reach, and one past the last."""
    return max(y - reach, 0) // TILE, min((y + reach) // TILE + 1, world.counters.height_tiles)


def bodies_near(world: World, row: int, x: int, reach: int) -> tuple[int, int]:
    """The first body in this row's tiles within reach of x, and one past the last."""
    span = world.rows[row]
    first = max((x - reach) // TILE, span.first_x)
    last = min((x + reach) // TILE, span.last_x)
    if first > last:
        return 0, 0
    return world.cell_starts[span.offset + first], world.cell_starts[span.offset + last + 1]


def bodies_of_row(world: World, row: int) -> tuple[int, int]:
    """The first body in a row, and one past the last. The range is empty for a row off the map."""
    return bodies_near(world, row, 0, MAP_TILES_MAX * TILE) if 0 <= row < world.counters.height_tiles else (0, 0)


def band_count(world: World) -> int:
    return world.counters.height_tiles // BAND_ROWS + 1


def bodies_of_band(world: World, band: int) -> tuple[int, int]:
    """The first body in a band, and one past the last."""
    return world.band_starts[band], world.band_starts[band + 1]


def entity_of_body(world: World, index: int) -> Entity:
    """The entity of a body, for a loop over the bodies in order.

    Entities are scattered in memory, so this also prefetches the entity of a later body.
    """
    prefetch(entity_ahead(world, index), 3)
    return world.entities[world.bodies[index].slot]


def entity_ahead(world: World, index: int) -> Entity:
    """The entity to prefetch in such a loop."""
    return world.entities[world.bodies[(index + LOOK_AHEAD) % SLOTS].slot]


def players_near(world: World, x: int, y: int, reach: int) -> int:
    """A bit for each player who may have an entity within reach.

    Units far from any enemy can then skip their search.
    """
    block = BLOCK_TILES * TILE
    players = 0
    for row in range(max(y - reach, 0) // block, min((y + reach) // block + 1, BLOCKS_ACROSS)):
        for column in range(max(x - reach, 0) // block, min((x + reach) // block + 1, BLOCKS_ACROSS)):
            players |= world.block_players[row * BLOCKS_ACROSS + column]
    return players
