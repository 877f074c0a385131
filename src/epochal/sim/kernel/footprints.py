"""Footprints: the tiles under buildings and sites, which block movement and may block shots.

A change updates the pathfinding regions in place where that is cheap, and otherwise marks them as out of date.
"""

from epochal.sim.kernel.access import has_trait, stats_of
from epochal.sim.kernel.constants import GRID_TILES, OWNERS, STRIDE, TILE
from epochal.sim.kernel.entity import Entity
from epochal.sim.kernel.enums import EntityRole
from epochal.sim.kernel.stats import TypeStats
from epochal.sim.kernel.tiles import EVERYBODY, SHOTS_BIT, SIDE_STEPS, tile_at
from epochal.sim.kernel.traits import Trait
from epochal.sim.kernel.world import World


def is_wall(stats: TypeStats) -> bool:
    return has_trait(stats, Trait.WALL)


def apply_footprint(world: World, entity: Entity) -> None:
    """Set the occupant and passability of the tiles under the entity, from its current state."""
    stats = stats_of(world, entity)
    open_to = 0 if is_wall(stats) and entity.finished else SHOTS_BIT
    if stats.role == EntityRole.FARM:
        open_to |= EVERYBODY
    elif stats.role == EntityRole.GATE and entity.finished and not entity.locked:
        open_to |= world.players[entity.player].friends
    if _set_tiles(world, entity, entity.id, open_to) and world.regions_fresh:
        world.regions_fresh = open_to & EVERYBODY == 0 and _remove_from_regions(world, entity)


def clear_footprint(world: World, entity: Entity) -> None:
    if _set_tiles(world, entity, 0, EVERYBODY | SHOTS_BIT) and world.regions_fresh:
        world.regions_fresh = 2 * entity.radius == TILE and _add_to_region(world, tile_at(entity.x, entity.y))


def _set_tiles(world: World, entity: Entity, occupant: int, open_to: int) -> bool:
    """Set the tiles under the entity. Returns whether this changes where anybody can walk."""
    corner = tile_at(entity.x - entity.radius, entity.y - entity.radius)
    changed = (world.open_to[corner] ^ open_to) & EVERYBODY != 0
    side = 2 * entity.radius // TILE
    for row in range(side):
        for tile in range(corner + row * STRIDE, corner + row * STRIDE + side):
            world.occupant[tile] = occupant
            world.open_to[tile] = open_to
    if changed:
        world.counters.map_version += 1
    return changed


def _remove_from_regions(world: World, entity: Entity) -> bool:
    """Remove newly closed tiles from their region. Returns False if they may split it, which few buildings do."""
    corner = tile_at(entity.x - entity.radius, entity.y - entity.radius)
    side = 2 * entity.radius // TILE
    for player in range(OWNERS):
        index = world.region_layer[player] * GRID_TILES + corner
        if _count_open_arcs(world, index - STRIDE - 1, side + 1) > 1:
            return False
        for row in range(side):
            for tile in range(index + row * STRIDE, index + row * STRIDE + side):
                world.regions[tile] = 0
    return True


def _count_open_arcs(world: World, index: int, steps_a_side: int) -> int:
    """Count the open stretches on the outline of a square, whose first corner is an index into `world.regions`."""
    arcs = 0
    for step in (1, STRIDE, -1, -STRIDE):
        for _ in range(steps_a_side):
            arcs += world.regions[index] == 0 and world.regions[index + step] != 0
            index += step
    return arcs


def _add_to_region(world: World, tile: int) -> bool:
    """Give a newly open tile its neighbours' region, so that felling a tree needs no new labelling.

    Returns False if the neighbours are in different regions, or in none.
    """
    for player in range(OWNERS):
        index = world.region_layer[player] * GRID_TILES + tile
        region = 0
        for step in SIDE_STEPS:
            neighbour = world.regions[index + step]
            if neighbour != 0 and region != 0 and neighbour != region:
                return False
            region = max(region, neighbour)
        if region == 0:
            return False
        world.regions[index] = region
    return True
