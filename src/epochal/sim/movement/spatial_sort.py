"""Builds the spatial index at the start of a tick. `kernel/spatial_index.py` has the queries on it.

A counting sort puts every awake entity into one-tile cells, so that neighbours lie together in memory. The cells cover
only the occupied columns of each row, so an empty map costs nothing.
"""

from epochal.sim.kernel.compiler import system
from epochal.sim.kernel.constants import BLOCK_TILES, BLOCKS_ACROSS, MAP_TILES_MAX, SLOTS, TILE
from epochal.sim.kernel.enums import Layer
from epochal.sim.kernel.prefetch import prefetch
from epochal.sim.kernel.spatial_index import LOOK_AHEAD, is_narrow
from epochal.sim.kernel.traits import COLLIDING_LAYERS, is_in
from epochal.sim.kernel.world import CollisionBody, World

LAYERS = len(Layer)


@system
def build_spatial_index(world: World) -> None:
    _clear(world)
    _list_awake(world)
    cells = _lay_out_rows(world)
    # Counted two cells ahead, so that filling each cell leaves its start one cell back, where it belongs.
    for cell in range(cells + 2):
        world.cell_starts[cell] = 0
    for index in range(world.body_count):
        world.cell_starts[_cell_of(world, world.unsorted[index]) + 2] += 1
    for cell in range(cells):
        world.cell_starts[cell + 2] += world.cell_starts[cell + 1]
    for index in range(world.body_count):
        if index + LOOK_AHEAD < world.body_count:
            prefetch(world.bodies[world.cell_starts[_cell_of(world, world.unsorted[index + LOOK_AHEAD]) + 1]], 1)
        body = world.unsorted[index]
        cell = _cell_of(world, body) + 1
        destination = world.cell_starts[cell]
        world.cell_starts[cell] = destination + 1
        world.bodies[destination] = body


def _clear(world: World) -> None:
    for row in range(world.counters.height_tiles):
        world.rows[row].first_x = MAP_TILES_MAX
        world.rows[row].last_x = -1
    for block in range(BLOCKS_ACROSS * BLOCKS_ACROSS):
        world.block_players[block] = 0
    for layer in range(LAYERS):
        world.largest_radius[layer] = 0


def _list_awake(world: World) -> None:
    count = 0
    largest_radius = other_count = 0
    for slot in range(1, world.counters.slots_used + 1):
        if not world.awake[slot]:
            continue
        prefetch(world.entities[(slot + LOOK_AHEAD) % SLOTS], 1)
        entity = world.entities[slot]
        body = world.unsorted[count]
        body.x = entity.x
        body.y = entity.y
        body.radius = entity.radius
        body.player = entity.player
        body.family = entity.family
        body.layer = entity.layer
        body.posture = entity.posture
        body.heading_x = entity.heading_x
        body.heading_y = entity.heading_y
        body.slot = slot
        count += 1
        if is_narrow(body):
            largest_radius = max(largest_radius, entity.radius)
        elif is_in(entity.layer, COLLIDING_LAYERS):
            world.largest_radius[entity.layer] = max(world.largest_radius[entity.layer], entity.radius)
            other_count += 1
        column = entity.x // TILE
        row = entity.y // TILE
        span = world.rows[row]
        span.first_x = min(span.first_x, column)
        span.last_x = max(span.last_x, column)
        world.block_players[row // BLOCK_TILES * BLOCKS_ACROSS + column // BLOCK_TILES] |= 1 << entity.player
    world.body_count = count
    world.largest_narrow_radius = largest_radius
    world.other_body_count = other_count


def _lay_out_rows(world: World) -> int:
    cells = 0
    for row in range(world.counters.height_tiles):
        span = world.rows[row]
        span.offset = cells - span.first_x
        cells += max(span.last_x - span.first_x + 1, 0)
    return cells


def _cell_of(world: World, body: CollisionBody) -> int:
    return world.rows[body.y // TILE].offset + body.x // TILE
