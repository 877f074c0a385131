"""Footprints: the tiles under buildings and sites, which block movement and may block shots.

A foundation that no builder has begun is only a plan. It blocks nothing, and only its own side knows of it.

A change updates the pathfinding regions in place where that is cheap, and otherwise marks them as out of date.
"""

from epochal.sim.kernel.access import has_bit, has_trait, site_of, stats_of
from epochal.sim.kernel.constants import GRID_TILES, MOVERS, STRIDE, TILE
from epochal.sim.kernel.entity import Entity
from epochal.sim.kernel.enums import EntityKind, EntityRole, Layer
from epochal.sim.kernel.stats import TypeStats
from epochal.sim.kernel.terrain import (
    AIR_MOVERS,
    CLEAR_BIT,
    EVERY_MOVER,
    NATURE_MOVERS,
    SHOTS_BIT,
    TERRAIN_OPEN_TO,
    WOODLAND_MOVERS,
)
from epochal.sim.kernel.tiles import SIDE_STEPS, tile_at
from epochal.sim.kernel.traits import Trait
from epochal.sim.kernel.world import World


def is_wall(stats: TypeStats) -> bool:
    return has_trait(stats, Trait.WALL)


def footprint_of(world: World, entity: Entity) -> tuple[int, int, int]:
    """The top-left tile, and the numbers of columns and rows. Only a gate is not square."""
    site = site_of(world, entity)
    corner = tile_at(entity.x - entity.radius, entity.y - entity.radius)
    side = 2 * entity.radius // TILE
    length = side + site.gate_before + site.gate_after
    if site.gate_runs_down:
        return corner - site.gate_before * STRIDE, side, length
    return corner - site.gate_before, length, side


def apply_footprint(world: World, entity: Entity) -> None:
    """Set the occupant and passability of the tiles under the entity, from its current state."""
    stats = stats_of(world, entity)
    site = site_of(world, entity)
    closed = AIR_MOVERS | (0 if is_wall(stats) and entity.finished else SHOTS_BIT)
    allowed = closed
    if has_trait(stats, Trait.PASSABLE):
        allowed = EVERY_MOVER | SHOTS_BIT | CLEAR_BIT
    elif has_trait(stats, Trait.FOREST):
        allowed |= WOODLAND_MOVERS
    elif stats.role == EntityRole.GATE and entity.finished and not site.locked:
        allowed |= world.players[entity.player].friends * NATURE_MOVERS
    corner, columns, rows = footprint_of(world, entity)
    last = corner + (rows - 1) * STRIDE + columns - 1
    for row in range(rows):
        for tile in range(corner + row * STRIDE, corner + row * STRIDE + columns):
            is_post = (tile == corner and site.gate_before > 0) or (tile == last and site.gate_after > 0)
            _set_tile(world, entity, tile, entity.id, closed if is_post else allowed)


def clear_footprint(world: World, entity: Entity) -> None:
    corner, columns, rows = footprint_of(world, entity)
    for row in range(rows):
        for tile in range(corner + row * STRIDE, corner + row * STRIDE + columns):
            _set_tile(world, entity, tile, 0, EVERY_MOVER | SHOTS_BIT | CLEAR_BIT)


def _set_tile(world: World, entity: Entity, tile: int, occupant: int, allowed: int) -> None:
    if entity.layer == Layer.OFF_MAP:
        world.plans[entity.player * GRID_TILES + tile] = occupant
        return
    open_to = TERRAIN_OPEN_TO[world.terrain[tile]] & allowed
    changed = (world.open_to[tile] ^ open_to) & EVERY_MOVER
    world.occupant[tile] = occupant
    world.open_to[tile] = open_to
    if changed != 0 or entity.kind == EntityKind.SITE:
        world.counters.map_version += 1
    for layer in range(MOVERS if changed & world.fresh_layers != 0 else 0):
        if has_bit(changed & world.fresh_layers, layer):
            index = layer * GRID_TILES + tile
            if not (_add_to_region(world, index) if has_bit(open_to, layer) else _remove_from_region(world, index)):
                world.fresh_layers &= ~(1 << layer)


def _remove_from_region(world: World, index: int) -> bool:
    """Remove a newly closed tile from its region. Returns False if it may split it, which few tiles do."""
    world.regions[index] = 0
    open_arcs = 0
    index -= STRIDE + 1
    for step in (1, 1, STRIDE, STRIDE, -1, -1, -STRIDE, -STRIDE):
        open_arcs += world.regions[index] == 0 and world.regions[index + step] != 0
        index += step
    return open_arcs <= 1


def _add_to_region(world: World, index: int) -> bool:
    """Give a newly open tile its neighbours' region, so that felling a tree needs no new labelling.

    Returns False if the neighbours are in different regions, or in none.
    """
    region = 0
    for step in SIDE_STEPS:
        neighbour = world.regions[index + step]
        if neighbour != 0 and region != 0 and neighbour != region:
            return False
        region = max(region, neighbour)
    world.regions[index] = region
    return region != 0
