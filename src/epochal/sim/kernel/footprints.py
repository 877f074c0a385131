"""What buildings and sites do to the tiles under them."""

from epochal.sim.kernel.access import stats_of
from epochal.sim.kernel.constants import GRID_TILES, OWNERS, STRIDE, TILE
from epochal.sim.kernel.entity import Entity
from epochal.sim.kernel.enums import Role
from epochal.sim.kernel.stats import Stats
from epochal.sim.kernel.tiles import EVERYBODY, SHOTS_BIT, SIDE_STEPS, tile_at
from epochal.sim.kernel.world import World


def is_wall(stats: Stats) -> bool:
    return stats.role == Role.WALL or stats.role == Role.GATE


def cover_ground(world: World, entity: Entity) -> None:
    """Make the tiles under the entity agree with what it now is."""
    stats = stats_of(world, entity)
    open_to = 0 if is_wall(stats) and entity.finished else SHOTS_BIT
    if stats.role == Role.FARM:
        open_to |= EVERYBODY
    elif stats.role == Role.GATE and entity.finished and not entity.locked:
        open_to |= world.players[entity.player].friends
    if _paint(world, entity, entity.id, open_to) and world.regions_fresh:
        world.regions_fresh = open_to & EVERYBODY == 0 and _leave_regions(world, entity)


def clear_ground(world: World, entity: Entity) -> None:
    if _paint(world, entity, 0, EVERYBODY | SHOTS_BIT) and world.regions_fresh:
        world.regions_fresh = 2 * entity.radius == TILE and _join_neighbours(world, tile_at(entity.x, entity.y))


def _paint(world: World, entity: Entity, occupant: int, open_to: int) -> bool:
    """Returns whether this changes where anybody can walk."""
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


def _leave_regions(world: World, entity: Entity) -> bool:
    """Take newly closed tiles out of their region, if it holds together round them. Most buildings part nothing."""
    corner = tile_at(entity.x - entity.radius, entity.y - entity.radius)
    side = 2 * entity.radius // TILE
    for player in range(OWNERS):
        place = world.region_layer[player] * GRID_TILES + corner
        if _open_arcs(world, place - STRIDE - 1, side + 1) > 1:
            return False
        for row in range(side):
            for tile in range(place + row * STRIDE, place + row * STRIDE + side):
                world.regions[tile] = 0
    return True


def _open_arcs(world: World, place: int, steps_a_side: int) -> int:
    """How often the way round a square, from its first corner in `world.regions`, passes from closed to open."""
    arcs = 0
    for step in (1, STRIDE, -1, -STRIDE):
        for _ in range(steps_a_side):
            arcs += world.regions[place] == 0 and world.regions[place + step] != 0
            place += step
    return arcs


def _join_neighbours(world: World, tile: int) -> bool:
    """Give a newly open tile its neighbours' region, if they agree. A felled tree then costs no new labelling."""
    for player in range(OWNERS):
        place = world.region_layer[player] * GRID_TILES + tile
        region = 0
        for step in SIDE_STEPS:
            neighbour = world.regions[place + step]
            if neighbour != 0 and region != 0 and neighbour != region:
                return False
            region = max(region, neighbour)
        if region == 0:
            return False
        world.regions[place] = region
    return True
