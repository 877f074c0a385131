"""Finds a gatherer's next resource site, and its nearest drop-off."""

from epochal.sim.kernel.access import find_entity, stats_of
from epochal.sim.kernel.constants import HALF_TILE, NATURE, TILE
from epochal.sim.kernel.entity import Entity
from epochal.sim.kernel.enums import EntityKind, EntityRole, Job
from epochal.sim.kernel.geometry import gap_between, length
from epochal.sim.kernel.spatial_index import bodies_near, rows_near
from epochal.sim.kernel.tiles import can_reach, tile_of
from epochal.sim.kernel.world import World

INFINITE_COST = 1 << 40
LIVE_PREY_COST = 100 * TILE
"""Added for a live animal, so that a carcass is finished before another animal is killed."""
FULL_SITE_COST = 1000 * TILE
"""Added for a full site. Any site with room is better, but waiting for a turn beats standing idle."""
TOWN_FOR_FARM_COST = 1000 * TILE
"""Farm food goes to a town only when no granary can be reached."""


def is_workable(world: World, unit: Entity, site: Entity) -> bool:
    is_ours = site.player == NATURE or site.player == unit.player
    return site.amount > 0 and site.finished and is_ours and stats_of(world, site).job == unit.job


def has_room(world: World, site: Entity) -> bool:
    workers_max = stats_of(world, site).workers_max
    return workers_max == 0 or site.workers < workers_max


def next_site(world: World, unit: Entity, radius_tiles: int) -> int:
    """The id of the best site near the position of the unit's order, or 0."""
    best = 0
    best_cost = INFINITE_COST
    column = unit.order.x // TILE
    first_row, end_row = rows_near(world, unit.order.y, radius_tiles * TILE)
    for row in range(first_row, end_row):
        # Animals are in the spatial index, and every other site is the occupant of a tile.
        if unit.job == Job.HUNT:
            first, end = bodies_near(world, row, unit.order.x, radius_tiles * TILE)
        else:
            first = tile_of(max(column - radius_tiles, 0), row)
            end = tile_of(min(column + radius_tiles + 1, world.counters.width_tiles), row)
        for index in range(first, end):
            site = (
                world.entities[world.bodies[index].slot]
                if unit.job == Job.HUNT
                else find_entity(world, world.occupant[index])
            )
            if not is_workable(world, unit, site):
                continue
            cost = length(site.x - unit.order.x, site.y - unit.order.y) + site.workers * HALF_TILE
            cost += LIVE_PREY_COST if site.kind == EntityKind.ANIMAL else 0
            cost += 0 if has_room(world, site) else FULL_SITE_COST
            if cost < best_cost and can_reach(world, unit, site):
                best = site.id
                best_cost = cost
    return best


def nearest_depot(world: World, unit: Entity) -> int:
    """The id of the nearest drop-off that takes the unit's load and can be reached, or 0."""
    best = 0
    best_cost = INFINITE_COST
    for index in range(world.depot_count):
        depot = find_entity(world, world.depots[index])
        if depot.player != unit.player:
            continue
        cost = gap_between(unit, depot)
        if stats_of(world, depot).role == EntityRole.GRANARY:
            cost = cost if unit.load_job == Job.FARM else INFINITE_COST
        elif unit.load_job == Job.FARM:
            cost += TOWN_FOR_FARM_COST
        if cost < best_cost and can_reach(world, unit, depot):
            best = depot.id
            best_cost = cost
    return best
