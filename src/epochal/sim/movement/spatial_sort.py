"""Builds the spatial index at the start of a tick. `kernel/spatial_index.py` has the queries on it.

Two counting sorts put every awake entity into one-tile cells, so that neighbours lie together in memory. The first
sorts each chunk of slots by band, and the second sorts each band by cell. Both are stable, so a cell has its bodies in
the order of their slots. The cells cover only the occupied columns of each band, so an empty map costs nothing.
"""

from epochal.sim.kernel.constants import (
    BAND_ROWS,
    BANDS_MAX,
    BLOCK_TILES,
    BLOCKS_ACROSS,
    CHUNK_SLOTS,
    ENTRIES_PER_BODY,
    MAP_TILES_MAX,
    STRIDE,
    TILE,
)
from epochal.sim.kernel.enums import Layer
from epochal.sim.kernel.runtime.intrinsics import prefetch_item
from epochal.sim.kernel.runtime.threads import parallel_system
from epochal.sim.kernel.spatial_index import LOOK_AHEAD, band_count, bodies_of_row, is_narrow
from epochal.sim.kernel.traits import COLLIDING_LAYERS, is_in
from epochal.sim.kernel.world import SlotChunk, SortKey, World

LAYERS = len(Layer)
BAND_HEIGHT = BAND_ROWS * TILE


def build_spatial_index(world: World) -> None:
    _sort_chunk.run_parts(world, _chunk_count(world))
    _sort_band.run_parts(world, band_count(world))


def _chunk_count(world: World) -> int:
    return world.counters.slots_used // CHUNK_SLOTS + 1


@parallel_system
def _sort_chunk(world: World, number: int) -> None:
    """Copy the bodies of one chunk of slots, and sort their keys by band."""
    chunk = world.chunks[number]
    first = number * CHUNK_SLOTS
    end = _list_awake(world, chunk, first)
    for band in range(BANDS_MAX):
        chunk.band_starts[band + 2] += chunk.band_starts[band + 1]
    for index in range(first, end):
        body = world.unsorted[index]
        place = body.y // BAND_HEIGHT + 1
        key = world.sort_keys[first + chunk.band_starts[place]]
        key.column = body.x // TILE
        key.row = body.y // TILE
        key.index = index
        chunk.band_starts[place] += 1


def _list_awake(world: World, chunk: SlotChunk, first: int) -> int:
    """Copy the chunk's awake entities to `World.unsorted`, from `first` on, and count them. Returns their end."""
    end = first
    largest_radius = other_count = 0
    for layer in range(LAYERS):
        chunk.largest_radius[layer] = 0
    for band in range(BANDS_MAX + 2):
        chunk.band_starts[band] = 0
    for slot in range(first, min(first + CHUNK_SLOTS, world.counters.slots_used + 1)):
        if not world.awake[slot]:
            continue
        prefetch_item(world.entities, slot + 2 * LOOK_AHEAD)
        entity = world.entities[slot]
        body = world.unsorted[end]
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
        world.indexed_row[slot] = entity.y // TILE
        # Counted two places ahead, so that filling each band leaves its start one place back, where it belongs.
        chunk.band_starts[entity.y // BAND_HEIGHT + 2] += 1
        end += 1
        if is_narrow(body):
            largest_radius = max(largest_radius, entity.radius)
        elif is_in(entity.layer, COLLIDING_LAYERS):
            chunk.largest_radius[entity.layer] = max(chunk.largest_radius[entity.layer], entity.radius)
            other_count += 1
    chunk.largest_narrow_radius = largest_radius
    chunk.other_body_count = other_count
    return end


@parallel_system
def _sort_band(world: World, band: int) -> None:
    """Put one band's bodies, from all chunks, in their cells."""
    if band == 0:
        _sum_chunks(world)
    first_cell, end_cell = _lay_out_rows(world, band)
    first_body = 0
    for cell in range(first_cell, end_cell + 2):
        world.cell_starts[cell] = 0
    for number in range(_chunk_count(world)):
        first_body += world.chunks[number].band_starts[band]
        first, end = _banded_range(world, number, band)
        for index in range(first, end):
            key = world.sort_keys[index]
            prefetch_item(world.unsorted, key.index)
            world.cell_starts[_cell_of(world, key) + 2] += 1
    world.band_starts[band] = world.cell_starts[first_cell] = world.cell_starts[first_cell + 1] = first_body
    for cell in range(first_cell, end_cell):
        world.cell_starts[cell + 2] += world.cell_starts[cell + 1]
    _fill_cells(world, band)
    for row in range(band * BAND_ROWS, (band + 1) * BAND_ROWS):
        buffer = world.row_buffers[row]
        buffer.first = buffer.end = bodies_of_row(world, row)[0] * ENTRIES_PER_BODY


def _fill_cells(world: World, band: int) -> None:
    """Copy each body to its cell, and note who is in each block."""
    blocks = band * BLOCKS_ACROSS
    for block in range(blocks, blocks + BLOCKS_ACROSS):
        world.block_players[block] = 0
    for number in range(_chunk_count(world)):
        first, end = _banded_range(world, number, band)
        for index in range(first, end):
            key = world.sort_keys[index]
            body = world.unsorted[key.index]
            cell = _cell_of(world, key) + 1
            destination = world.cell_starts[cell]
            world.cell_starts[cell] = destination + 1
            world.bodies[destination] = body
            world.block_players[blocks + key.column // BLOCK_TILES] |= 1 << body.player


def _sum_chunks(world: World) -> None:
    world.body_count = world.largest_narrow_radius = world.other_body_count = 0
    for layer in range(LAYERS):
        world.largest_radius[layer] = 0
    for number in range(_chunk_count(world)):
        chunk = world.chunks[number]
        world.body_count += chunk.band_starts[BANDS_MAX]
        world.other_body_count += chunk.other_body_count
        world.largest_narrow_radius = max(world.largest_narrow_radius, chunk.largest_narrow_radius)
        for layer in range(LAYERS):
            world.largest_radius[layer] = max(world.largest_radius[layer], chunk.largest_radius[layer])
    world.band_starts[band_count(world)] = world.body_count


def _lay_out_rows(world: World, band: int) -> tuple[int, int]:
    """Give each row of the band a cell for each of the band's occupied columns. Returns the range of the cells."""
    first_x = MAP_TILES_MAX
    last_x = -1
    for number in range(_chunk_count(world)):
        first, end = _banded_range(world, number, band)
        for index in range(first, end):
            first_x = min(first_x, world.sort_keys[index].column)
            last_x = max(last_x, world.sort_keys[index].column)
    first_cell = cell = band * BAND_ROWS * STRIDE
    for row in range(band * BAND_ROWS, (band + 1) * BAND_ROWS):
        span = world.rows[row]
        span.first_x = first_x
        span.last_x = last_x
        span.offset = cell - first_x
        cell += max(last_x - first_x + 1, 0)
    return first_cell, cell


def _banded_range(world: World, chunk: int, band: int) -> tuple[int, int]:
    starts = world.chunks[chunk].band_starts
    return chunk * CHUNK_SLOTS + starts[band], chunk * CHUNK_SLOTS + starts[band + 1]


def _cell_of(world: World, key: SortKey) -> int:
    return world.rows[key.row].offset + key.column
