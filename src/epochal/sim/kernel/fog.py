"""Fog of war. For every tile, each player counts how many of its entities see it.

An entity's circle of vision is removed and added again only when it changes tile, so standing still costs nothing.
"""

import math

from epochal.sim.kernel.access import has_bit, site_of
from epochal.sim.kernel.constants import GRID_TILES, HALF_TILE, NATURE, OWNERS, STRIDE, TILE
from epochal.sim.kernel.entity import Entity
from epochal.sim.kernel.enums import TerrainKind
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
    for player in range(1, OWNERS):
        if world.rules[player].sees_buildings:
            _explore_under(world, player, building)
        elif has_bit(site.seen_by, player) or not is_visible(world, player, building.x, building.y):
            continue
        site.seen_by |= 1 << player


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


def update_vision(world: World, entity: Entity, sight: int) -> None:
    """Move the entity's circle of vision to where it stands, reaching `sight` from its edge. With 0 it sees nothing."""
    if entity.player == NATURE:
        return
    _add_circle(world, entity, -1)
    entity.seen_tile = tile_at(entity.x, entity.y)
    entity.seen_tiles = (sight + entity.radius + HALF_TILE) // TILE if sight > 0 else 0
    _add_circle(world, entity, 1)


def _add_circle(world: World, entity: Entity, change: int) -> None:
    radius = entity.seen_tiles
    if radius == 0:
        return
    layer = entity.player * GRID_TILES
    column = entity.seen_tile % STRIDE - 1
    row = entity.seen_tile // STRIDE - 1
    for each_row in range(max(row - radius, 0), min(row + radius + 1, world.counters.height_tiles)):
        reach = int(math.sqrt(radius * (radius + 1) - (each_row - row) * (each_row - row)))
        first = layer + tile_of(max(column - reach, 0), each_row)
        last = layer + tile_of(min(column + reach, world.counters.width_tiles - 1), each_row)
        for tile in range(first, last + 1):
            world.sight[tile] = (world.sight[tile] + change) | EXPLORED
