"""Finds a gatherer's next resource site, and its nearest drop-off.

Nearest means by walking. The one that is nearest in a straight line is taken if that line is clear, as it mostly is.
"""

from epochal.sim.kernel.access import find_entity, site_of, stats_of, work_of
from epochal.sim.kernel.constants import HALF_TILE, NATURE, TILE
from epochal.sim.kernel.entity import Entity
from epochal.sim.kernel.enums import EntityKind, EntityRole, Job
from epochal.sim.kernel.geometry import gap_between, length
from epochal.sim.kernel.spatial_index import bodies_near, rows_near
from epochal.sim.kernel.tiles import (
    SIDE_STEPS,
    can_reach,
    centre_x,
    centre_y,
    is_line_clear,
    nearest_open_tile,
    region_of,
    tile_at,
    tile_of,
)
from epochal.sim.kernel.traits import is_in
from epochal.sim.kernel.world import World
from epochal.sim.pathfinding.budget import charge_long_search, may_start_long_search
from epochal.sim.pathfinding.walking_distance import distance_walked, start_walk, walk_on

INFINITE_COST = 1 << 40
LIVE_PREY_COST = 100 * TILE
"""Added for a live animal, so that a carcass is finished before another animal is killed."""
FULL_SITE_COST = 1000 * TILE
"""Added for a full site. Any site with room is better, but waiting for a turn beats standing idle."""
DETOUR_COST = 50 * TILE
"""Added for a site that is too long a walk away to be measured."""
TOWN_FOR_FARM_COST = 1000 * TILE
"""Farm food goes to a town only when no granary can be reached."""
DEPOT_SEARCH_TILES = 20_000
ASK_AGAIN = -1
"""The pathfinding budget has no room for the search in this tick."""


def is_workable(world: World, unit: Entity, site: Entity) -> bool:
    is_ours = site.player == NATURE or site.player == unit.player
    is_same_job = stats_of(world, site).job == work_of(world, unit).job
    return is_same_job and site.finished and is_ours and site_of(world, site).amount > 0


def has_room(world: World, site: Entity) -> bool:
    workers_max = stats_of(world, site).workers_max
    return workers_max == 0 or site_of(world, site).workers < workers_max


def next_site(world: World, unit: Entity, radius_tiles: int) -> int:
    """The id of the best site near the position of the unit's order, or 0."""
    best = _best_site(world, unit, radius_tiles, False)
    start = tile_at(unit.x, unit.y)
    if best == 0 or best == unit.order.target:
        return best
    if length(unit.order.x - unit.x, unit.order.y - unit.y) > 2 * TILE + unit.radius:
        region = region_of(world, start, unit.mover)
        start = nearest_open_tile(world, unit.order.x, unit.order.y, 0, unit.mover, region)[0]
    if is_line_clear(world, centre_x(start), centre_y(start), find_entity(world, best), 1 << unit.mover):
        return best
    start_walk(world, start)
    tile = walk_on(world, unit.mover)
    while tile != 0 and distance_walked(world, tile) <= 3 * radius_tiles * TILE // 2:
        tile = walk_on(world, unit.mover)
    return _best_site(world, unit, radius_tiles, True)


def _best_site(world: World, unit: Entity, radius_tiles: int, by_walking: bool) -> int:
    best = 0
    best_cost = INFINITE_COST
    column = unit.order.x // TILE
    is_hunting = work_of(world, unit).job == Job.HUNT
    first_row, end_row = rows_near(world, unit.order.y, radius_tiles * TILE)
    for row in range(first_row, end_row):
        # Animals are in the spatial index, and every other site is the occupant of a tile.
        if is_hunting:
            first, end = bodies_near(world, row, unit.order.x, radius_tiles * TILE)
        else:
            first = tile_of(max(column - radius_tiles, 0), row)
            end = tile_of(min(column + radius_tiles + 1, world.counters.width_tiles), row)
        for index in range(first, end):
            site = world.entities[world.bodies[index].slot] if is_hunting else find_entity(world, world.occupant[index])
            if not is_workable(world, unit, site):
                continue
            cost = length(site.x - unit.order.x, site.y - unit.order.y)
            if by_walking:
                cost = min(_walk_to(world, site), cost + DETOUR_COST)
            cost += site_of(world, site).workers * HALF_TILE
            cost += LIVE_PREY_COST if site.kind == EntityKind.ANIMAL else 0
            cost += 0 if has_room(world, site) else FULL_SITE_COST
            if cost < best_cost and can_reach(world, unit, site):
                best = site.id
                best_cost = cost
    return best


def _walk_to(world: World, site: Entity) -> int:
    tile = tile_at(site.x, site.y)
    shortest = distance_walked(world, tile)
    for step in SIDE_STEPS:
        shortest = min(shortest, distance_walked(world, tile + step) + TILE)
    return shortest


def nearest_depot(world: World, unit: Entity) -> int:
    """The id of the nearest drop-off that takes the unit's load and can be reached, or 0, or `ASK_AGAIN`."""
    best = world.entities[0]
    best_cost = INFINITE_COST
    choices = 0
    for index in range(world.depot_count):
        depot = find_entity(world, world.depots[index])
        if _reluctance(world, unit, depot) < INFINITE_COST:
            choices += 1
            cost = _reluctance(world, unit, depot) + gap_between(unit, depot)
            if cost < best_cost and can_reach(world, unit, depot):
                best = depot
                best_cost = cost
    if choices == 1 or best.id == 0 or is_line_clear(world, unit.x, unit.y, best, 1 << unit.mover):
        return best.id
    if not may_start_long_search(world, unit.player):
        return ASK_AGAIN
    world.path_work = 0
    found = _walk_to_depot(world, unit, _reluctance(world, unit, best))
    charge_long_search(world, unit.player)
    return found or best.id


def _walk_to_depot(world: World, unit: Entity, reluctance: int) -> int:
    start_walk(world, tile_at(unit.x, unit.y))
    for _ in range(DEPOT_SEARCH_TILES):
        tile = walk_on(world, unit.mover)
        if tile == 0:
            break
        for step in SIDE_STEPS:
            depot = find_entity(world, world.occupant[tile + step])
            if depot.id != 0 and _reluctance(world, unit, depot) <= reluctance:
                return depot.id
    return 0


def _reluctance(world: World, unit: Entity, depot: Entity) -> int:
    """What is added to the distance to a building, as a drop-off for the unit's load."""
    job = work_of(world, unit).load_job
    stats = stats_of(world, depot)
    if depot.player != unit.player or not (depot.finished and is_in(job, stats.accepts)):
        return INFINITE_COST
    return TOWN_FOR_FARM_COST if job == Job.FARM and stats.role != EntityRole.GRANARY else 0
