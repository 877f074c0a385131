"""The tile grid: coordinates, passability, reachability and line tracing.

A tile is an index into the world's grids, and 0 means no tile.
"""

from epochal.sim.kernel.constants import GRID_TILES, HALF_TILE, STRIDE, TILE
from epochal.sim.kernel.entity import Entity
from epochal.sim.kernel.geometry import clamp, half_side, squared_gap_to_square
from epochal.sim.kernel.world import World

SIDE_STEPS = (1, -1, STRIDE, -STRIDE)


def tile_of(column: int, row: int) -> int:
    return (row + 1) * STRIDE + column + 1


def tile_at(x: int, y: int) -> int:
    return (y // TILE + 1) * STRIDE + x // TILE + 1


def centre_x(tile: int) -> int:
    return (tile % STRIDE - 1) * TILE + HALF_TILE


def centre_y(tile: int) -> int:
    return (tile // STRIDE - 1) * TILE + HALF_TILE


def is_line_clear(world: World, x: int, y: int, target: Entity, bit: int) -> bool:
    """Whether every tile on the line from a position to the target has `bit`, apart from the target's own."""
    tile = first_closed_tile(world, x, y, target.x, target.y, bit)
    return tile == 0 or world.occupant[tile] == target.id or tile == tile_at(target.x, target.y)


def clamp_to_map(world: World, x: int, y: int) -> tuple[int, int]:
    """The nearest position that is at least half a tile inside the map."""
    return (
        clamp(x, HALF_TILE, world.counters.width_tiles * TILE - HALF_TILE),
        clamp(y, HALF_TILE, world.counters.height_tiles * TILE - HALF_TILE),
    )


def is_open(world: World, tile: int, mover: int) -> bool:
    return (world.open_to[tile] >> mover) & 1 != 0


def region_of(world: World, tile: int, mover: int) -> int:
    """The label of the tile's connected region, or 0 if the tile is closed to the mover."""
    return world.regions[world.region_layer[mover] * GRID_TILES + tile]


def is_same_landmass(world: World, tile: int, other: int) -> bool:
    """Deep water counts as part of every landmass."""
    return world.landmass[tile] == world.landmass[other] or world.landmass[tile] == 0 or world.landmass[other] == 0


def can_reach(world: World, unit: Entity, target: Entity) -> bool:
    """Whether the unit can walk onto the target's tile, or up to a side of its footprint."""
    region = region_of(world, tile_at(unit.x, unit.y), unit.mover)
    half = half_side(target)
    if half == 0:
        return region_of(world, tile_at(target.x, target.y), unit.mover) == region
    corner = tile_at(target.x - half, target.y - half)
    side = 2 * half // TILE
    for along in range(side):
        across = corner + along
        down = corner + along * STRIDE
        for tile in (across - STRIDE, across + side * STRIDE, down - 1, down + side):
            if region_of(world, tile, unit.mover) == region:
                return True
    return False


def first_closed_tile(world: World, from_x: int, from_y: int, to_x: int, to_y: int, bit: int) -> int:
    """Trace a line, and return the first tile after its start that lacks `bit` in `open_to`, or 0."""
    dx = abs(to_x - from_x)
    dy = abs(to_y - from_y)
    step_x = 1 if to_x > from_x else -1
    step_y = STRIDE if to_y > from_y else -STRIDE
    columns = abs(to_x // TILE - from_x // TILE)
    rows = abs(to_y // TILE - from_y // TILE)
    # Negative when the line meets the next column before the next row.
    lead = (TILE - from_x % TILE if step_x > 0 else from_x % TILE) * dy
    lead -= (TILE - from_y % TILE if step_y > 0 else from_y % TILE) * dx
    tile = tile_at(from_x, from_y)
    for _ in range(columns + rows):
        if rows == 0 or (columns > 0 and lead < 0):
            tile += step_x
            lead += TILE * dy
            columns -= 1
        else:
            tile += step_y
            lead -= TILE * dx
            rows -= 1
        if not world.open_to[tile] & bit:
            return tile
    return 0


def nearest_open_tile(world: World, x: int, y: int, half: int, mover: int, region: int) -> tuple[int, int]:
    """The tile of `region` (any, if 0) whose centre is nearest to a square, and the number of tiles looked at."""
    column = x // TILE
    row = y // TILE
    width = world.counters.width_tiles
    height = world.counters.height_tiles
    best = 0
    best_gap = 1 << 62
    looked_at = 0
    for ring in range(max(width, height)):
        least_gap = max(ring * TILE - HALF_TILE - half, 0)
        if least_gap * least_gap >= best_gap:
            break
        for ring_row in range(max(row - ring, 0), min(row + ring + 1, height)):
            step = 1 if abs(ring_row - row) == ring else 2 * ring
            for ring_column in range(column - ring, column + ring + 1, step):
                looked_at += 1
                tile = tile_of(clamp(ring_column, -1, width), ring_row)
                if is_open(world, tile, mover) and (region == 0 or region_of(world, tile, mover) == region):
                    gap = squared_gap_to_square(centre_x(tile) - x, centre_y(tile) - y, half)
                    if gap < best_gap:
                        best = tile
                        best_gap = gap
    return best, looked_at
