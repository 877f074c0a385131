"""Fog of war. For every tile, each player counts how many of its entities see it.

An entity's circle of vision is moved only when it changes tile, so standing still costs nothing.
"""

import math

from epochal.sim.kernel.access import has_bit, site_of, stats_of
from epochal.sim.kernel.constants import GRID_TILES, HALF_TILE, NATURE, OWNERS, SLOTS, STRIDE, TILE
from epochal.sim.kernel.entity import Entity
from epochal.sim.kernel.enums import ActionKind, TerrainKind
from epochal.sim.kernel.queues import queue_action
from epochal.sim.kernel.runtime.compiler import system
from epochal.sim.kernel.runtime.intrinsics import prefetch
from epochal.sim.kernel.spatial_index import LOOK_AHEAD
from epochal.sim.kernel.tiles import tile_at, tile_of
from epochal.sim.kernel.world import World

EXPLORED = 1 << 30
"""The bit of `World.sight` that marks a tile that has been seen. The bits below it count who sees it."""


def is_visible(world: World, player: int, x: int, y: int) -> bool:
    if player == NATURE:
        return True
    tile = tile_at(x, y)
    sees_with = world.players[player].sees_with
    if sees_with == 1 << player:
        return world.sight[player * GRID_TILES + tile] > EXPLORED
    for other in range(1, OWNERS):
        if has_bit(sees_with, other) and world.sight[other * GRID_TILES + tile] > EXPLORED:
            return True
    return False


def is_explored(world: World, player: int, tile: int) -> bool:
    for other in range(1, OWNERS):
        if has_bit(world.players[player].sees_with, other) and world.sight[other * GRID_TILES + tile] > 0:
            return True
    return False


def is_seen(world: World, player: int, entity: Entity) -> bool:
    return not has_bit(entity.hidden_from, player) and is_visible(world, player, entity.x, entity.y)


def note_who_sees(world: World, building: Entity) -> None:
    site = site_of(world, building)
    is_revealed = False
    for player in range(1, OWNERS):
        if world.rules[player].sees_buildings:
            is_revealed = True
        elif has_bit(site.seen_by, player) or not is_visible(world, player, building.x, building.y):
            continue
        site.seen_by |= 1 << player
    if is_revealed:
        queue_action(world, building, ActionKind.REVEAL)


def reveal(world: World, building: Entity) -> None:
    """Mark the ground under a building as explored, for the players who see all buildings."""
    for player in range(1, OWNERS):
        if world.rules[player].sees_buildings:
            _explore_under(world, player, building)


def add_water_sight(world: World, entity: Entity, radius_tiles: int, change: int) -> None:
    """Add the water round a lighthouse to what its player sees (`change` is 1), or remove it (-1)."""
    column = entity.x // TILE
    row = entity.y // TILE
    for each_row in range(max(row - radius_tiles, 0), min(row + radius_tiles + 1, world.counters.height_tiles)):
        reach = int(math.sqrt(radius_tiles * radius_tiles - (each_row - row) * (each_row - row)))
        for each_column in range(max(column - reach, 0), min(column + reach + 1, world.counters.width_tiles)):
            tile = tile_of(each_column, each_row)
            if world.terrain[tile] == TerrainKind.WATER or world.terrain[tile] == TerrainKind.SHALLOWS:
                index = entity.player * GRID_TILES + tile
                world.sight[index] = (world.sight[index] + change) | EXPLORED


def _explore_under(world: World, player: int, building: Entity) -> None:
    for y in range(building.y - building.radius, building.y + building.radius, TILE):
        for x in range(building.x - building.radius, building.x + building.radius, TILE):
            world.sight[player * GRID_TILES + tile_at(x, y)] |= EXPLORED


@system
def move_vision(world: World) -> None:
    """Move the circles of the units that have changed tile in this tick."""
    for index in range(world.sight_change_count):
        prefetch(world.entities[world.sight_changes[(index + LOOK_AHEAD) % SLOTS]], 2)
        unit = world.entities[world.sight_changes[index]]
        update_vision(world, unit, stats_of(world, unit).sight)
    world.sight_change_count = 0


def update_vision(world: World, entity: Entity, sight: int) -> None:
    """Move the entity's circle of vision to where it stands, reaching `sight` from its edge. With 0 it sees nothing."""
    if entity.player == NATURE:
        return
    old_tile = entity.seen_tile
    old_radius = entity.seen_tiles
    entity.seen_tile = tile = tile_at(entity.x, entity.y)
    entity.seen_tiles = radius = (sight + entity.radius + HALF_TILE) // TILE if sight > 0 else 0
    first_row = min(old_tile // STRIDE - old_radius if old_radius > 0 else STRIDE, tile // STRIDE - radius) - 1
    end_row = max(old_tile // STRIDE + old_radius, tile // STRIDE + radius)
    for row in range(max(first_row, 0), min(end_row, world.counters.height_tiles)):
        # After a step the two circles differ only at the ends of each row.
        old_first, old_end = _span_in_row(world, old_tile, old_radius, row)
        first, end = _span_in_row(world, tile, radius, row)
        start = entity.player * GRID_TILES + tile_of(0, row)
        _add_sight(world, start + old_first, start + min(old_end, first), -1)
        _add_sight(world, start + max(old_first, end), start + old_end, -1)
        _add_sight(world, start + first, start + min(end, old_first), 1)
        _add_sight(world, start + max(first, old_end), start + end, 1)


def _span_in_row(world: World, centre: int, radius: int, row: int) -> tuple[int, int]:
    """The first column of a circle in a row, and one past the last."""
    off = abs(row - (centre // STRIDE - 1))
    if radius == 0 or off > radius:
        return 0, 0
    reach = int(math.sqrt(radius * (radius + 1) - off * off))
    column = centre % STRIDE - 1
    return max(column - reach, 0), min(column + reach + 1, world.counters.width_tiles)


def _add_sight(world: World, first: int, end: int, change: int) -> None:
    for index in range(first, end):
        world.sight[index] = (world.sight[index] + change) | EXPLORED
