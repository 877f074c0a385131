"""Chooses the tile on which a unit is put: when it is trained, moved off a building site, or unloaded.

The tile is always one that the unit could have walked to from where it was, so it never crosses a wall. Of those, it is
the nearest in the region of its goal, or else in the region with the most room.
"""

from epochal.sim.kernel.access import find_entity, has_trait, stats_of
from epochal.sim.kernel.constants import HALF_TILE, STRIDE, TILE
from epochal.sim.kernel.entity import Entity
from epochal.sim.kernel.footprints import footprint_of
from epochal.sim.kernel.geometry import gap_to, squared_gap_to_square
from epochal.sim.kernel.runtime.compiler import system
from epochal.sim.kernel.spatial_index import rows_near
from epochal.sim.kernel.terrain import CLEAR_BIT
from epochal.sim.kernel.tiles import centre_x, centre_y, is_line_clear, is_open, region_of, tile_at, tile_of
from epochal.sim.kernel.traits import Trait
from epochal.sim.kernel.world import World
from epochal.sim.pathfinding.flow_field import fill_from

ROOMY_TILES = 144
"""A region of this size is not a pocket."""
WRONG_REGION_COST = 1 << 61
CRAMPED_COST = 1 << 53
"""For each tile that a region lacks. It is more than any squared distance."""
NO_EXIT_COST = 1 << 62


@system
def find_exit(world: World, building_id: int, mover: int, x: int, y: int, region: int) -> int:
    return exit_of(world, find_entity(world, building_id), mover, x, y, region)


@system
def find_landing(world: World, carrier_id: int, x: int, y: int) -> int:
    """The best tile within a carrier's unloading range for passengers who are bound for a position, or 0."""
    carrier = find_entity(world, carrier_id)
    stats = stats_of(world, carrier)
    goal_region = region_of(world, tile_at(x, y), carrier.player)
    reach = stats.unload_range + carrier.radius + TILE
    best = 0
    best_cost = NO_EXIT_COST
    region = region_cost = 0
    first_row, end_row = rows_near(world, carrier.y, reach)
    for row in range(first_row, end_row):
        first = tile_of(max(carrier.x - reach, 0) // TILE, row)
        for tile in range(first, tile_of(min((carrier.x + reach) // TILE + 1, world.counters.width_tiles), row)):
            if not _can_land(world, carrier, tile):
                continue
            if region_of(world, tile, carrier.player) != region:
                region = region_of(world, tile, carrier.player)
                region_cost = _region_cost(world, tile, carrier.player, goal_region)
            cost = region_cost + squared_gap_to_square(centre_x(tile) - x, centre_y(tile) - y, 0)
            if cost < best_cost:
                best = tile
                best_cost = cost
    return best


def exit_of(world: World, building: Entity, mover: int, x: int, y: int, goal_region: int) -> int:
    """The best open tile beside a footprint for a unit that is bound for a position, or 0. `goal_region` may be 0."""
    corner, columns, rows = footprint_of(world, building)
    best = 0
    best_cost = NO_EXIT_COST
    region = region_cost = 0
    for index in range(2 * (columns + rows)):
        along, is_far = index // 2, index & 1
        if along < columns:
            tile = corner + along + (rows if is_far else -1) * STRIDE
        else:
            tile = corner + (along - columns) * STRIDE + (columns if is_far else -1)
        if not is_open(world, tile, mover):
            continue
        if region_of(world, tile, mover) != region:
            region = region_of(world, tile, mover)
            region_cost = _region_cost(world, tile, mover, goal_region)
        cost = region_cost + squared_gap_to_square(centre_x(tile) - x, centre_y(tile) - y, 0)
        if cost < best_cost:
            best = tile
            best_cost = cost
    return best


def _can_land(world: World, carrier: Entity, tile: int) -> bool:
    stats = stats_of(world, carrier)
    x = centre_x(tile)
    y = centre_y(tile)
    if not is_open(world, tile, carrier.player) or gap_to(carrier, x, y) > stats.unload_range + HALF_TILE:
        return False
    return has_trait(stats, Trait.AIRBORNE) or is_line_clear(world, x, y, carrier, CLEAR_BIT)


def _region_cost(world: World, tile: int, mover: int, goal_region: int) -> int:
    if region_of(world, tile, mover) == goal_region:
        return 0
    room = fill_from(world, centre_x(tile), centre_y(tile), mover, ROOMY_TILES)
    return WRONG_REGION_COST + (ROOMY_TILES - room) * CRAMPED_COST
