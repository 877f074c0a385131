"""Flow fields: for every tile that a group may cross, a vector along the quickest path to the group's goals.

Travel time is computed outwards from the goals by the fast marching method. Unlike a search in eight directions, that
gives vectors at any angle. Tiles where members are slowed cost more, so a rebuilt field sends those behind them through
the whole width of a gap, or by another way. The march stops soon after it has reached every member.
"""

from epochal.sim.kernel.access import find_entity
from epochal.sim.kernel.constants import STRIDE, TILE
from epochal.sim.kernel.entity import Entity
from epochal.sim.kernel.geometry import clamp, length, scale
from epochal.sim.kernel.move_requests import end_half_side
from epochal.sim.kernel.runtime.compiler import system
from epochal.sim.kernel.tiles import SIDE_STEPS, centre_x, centre_y, is_open, tile_at, tile_of
from epochal.sim.kernel.world import World
from epochal.sim.pathfinding.bucket_queue import UNSETTLED, clear_queue, pop_tile, push_tile
from epochal.sim.pathfinding.budget import LONG_TILES_PER_TICK
from epochal.sim.pathfinding.heap import UNREACHED, begin_search, node_at, push, settle_next
from epochal.sim.pathfinding.paused_search import FROZEN, freeze_map, is_passable

AT_GOAL = -128
"""The value of a vector's x at the goal. A tile that the field does not cover has the vector (0, 0)."""
VECTOR_LENGTH = 120
TILE_COST = 256
JAM_COST = 128
JAM_MAX = 8
MARGIN_COST = 12 * TILE_COST
"""How far the field reaches beyond the last member, for members that collisions push aside."""


@system
def begin_flow_field(world: World, member_count: int) -> bool:
    """Begin the flow field for the units in `world.batch`. Returns whether it is finished, as most are at once.

    It is built in slot 0, which no group uses, so that the members can follow their old field meanwhile.
    """
    task = world.long_search.task
    task.source_count = task.tiles_done = task.goal_x = task.goal_y = task.goal_half = 0
    task.ends_short = False
    _clear_march(world)
    for tile in range(tile_of(0, world.counters.height_tiles)):
        world.bucket_queue.crowds[tile] = 0
    for index in range(member_count):
        _add_member(world, find_entity(world, world.batch[index].id))
    mover = find_entity(world, world.batch[0].id).mover
    if _march(world, mover, LONG_TILES_PER_TICK):
        return True
    freeze_map(world, mover)
    return False


@system
def continue_flow_field(world: World) -> bool:
    """Go on with the paused field. Returns whether it is finished."""
    return _march(world, FROZEN, LONG_TILES_PER_TICK)


@system
def restore_flow_field(world: World) -> None:
    """Bring the paused field of a loaded game back to where it was."""
    task = world.long_search.task
    _clear_march(world)
    for index in range(task.source_count):
        push_tile(world, 0, world.search_sources[index])
    for tile in range(tile_of(0, world.counters.height_tiles)):
        world.bucket_queue.unreached += world.bucket_queue.crowds[tile] > 0
    tiles = task.tiles_done
    task.tiles_done = 0
    _march(world, FROZEN, tiles)


def _clear_march(world: World) -> None:
    for tile in range(tile_of(0, world.counters.height_tiles)):
        world.flow_vectors[tile].x = world.flow_vectors[tile].y = 0
    clear_queue(world)
    world.bucket_queue.unreached = 0
    world.bucket_queue.last_cost = UNSETTLED


def _march(world: World, mover: int, tiles_max: int) -> bool:
    """Settle up to this many tiles. Returns whether the field is finished."""
    queue = world.bucket_queue
    for _ in range(tiles_max):
        tile = pop_tile(world)
        if tile == 0 or queue.costs[tile] > queue.last_cost:
            return True
        world.path_work += 1
        world.long_search.task.tiles_done += 1
        _set_vector(world, tile, mover)
        if queue.crowds[tile] > 0:
            queue.unreached -= 1
            if queue.unreached == 0:
                queue.last_cost = queue.costs[tile] + MARGIN_COST
        for step in SIDE_STEPS:
            if queue.costs[tile + step] >= UNSETTLED and is_passable(world, tile + step, mover):
                _update_cost(world, tile + step)
    return False


@system
def flood_fill(world: World, x: int, y: int, mover: int, count: int) -> int:
    """Flood fill from an open position, nearest tiles first.

    Puts up to `count` connected tiles in `world.tile_scratch`, and returns how many.
    """
    return fill_from(world, x, y, mover, count)


def fill_from(world: World, x: int, y: int, mover: int, count: int) -> int:
    """`flood_fill`, for compiled code to call."""
    search = world.search
    begin_search(search, tile_at(x, y))
    for found in range(count):
        tile = settle_next(search)
        if tile == 0:
            return found
        world.tile_scratch[found] = tile
        for step in SIDE_STEPS:
            node = node_at(search, tile + step)
            if node.cost == UNREACHED and is_open(world, tile + step, mover):
                node.cost = length(centre_x(tile + step) - x, centre_y(tile + step) - y)
                push(search, node.cost, tile + step)
    return count


def _add_member(world: World, unit: Entity) -> None:
    """Add the end of the unit's path as a source of the march, and its own tile as one to reach."""
    task = world.long_search.task
    half = end_half_side(unit)
    corner = tile_at(unit.end_x - half, unit.end_y - half)
    side = max(2 * half // TILE, 1)
    for row in range(side):
        for tile in range(corner + row * STRIDE, corner + row * STRIDE + side):
            if world.bucket_queue.costs[tile] > UNSETTLED:
                world.search_sources[task.source_count] = tile
                task.source_count += 1
                push_tile(world, 0, tile)
    here = tile_at(unit.x, unit.y)
    crowd = world.bucket_queue.crowds[here]
    world.bucket_queue.crowds[here] = min(max(crowd, 1) + unit.slowed, 1 + JAM_MAX)
    world.bucket_queue.unreached += crowd == 0


def _update_cost(world: World, tile: int) -> None:
    costs = world.bucket_queue.costs
    across = min(costs[tile - 1], costs[tile + 1])
    down = min(costs[tile - STRIDE], costs[tile + STRIDE])
    step = TILE_COST + max(world.bucket_queue.crowds[tile] - 1, 0) * JAM_COST
    gap = min(abs(across - down), step)
    # The eikonal update, (gap + sqrt(2 step² - gap²)) / 2, as the parabola that is exact at both ends.
    push_tile(world, min(across, down) + (181 * step + 128 * gap - 53 * gap * gap // step) // 256, tile)


def _set_vector(world: World, tile: int, mover: int) -> None:
    """Point the tile's vector down the gradient. Each component leads to a cheaper neighbour, so never into a wall."""
    vector = world.flow_vectors[tile]
    slope_x = _slope(world, tile, 1)
    slope_y = _slope(world, tile, STRIDE)
    # On a ridge between two paths, the diagonal neighbour may point straight back.
    corner = tile + clamp(slope_x, -1, 1) + clamp(slope_y, -1, 1) * STRIDE
    if world.bucket_queue.costs[corner] >= world.bucket_queue.costs[tile] and is_passable(world, corner, mover):
        slope_x, slope_y = (slope_x, 0) if abs(slope_x) >= abs(slope_y) else (0, slope_y)
    steepness = length(slope_x, slope_y)
    # Only a goal can be both cheaper and closed: it is a tree or a building, and perhaps another member's.
    is_way_open = is_passable(world, tile + clamp(slope_x, -1, 1), mover)
    if steepness == 0 or not (is_way_open and is_passable(world, tile + clamp(slope_y, -1, 1) * STRIDE, mover)):
        vector.x = AT_GOAL
    else:
        vector.x = scale(slope_x, VECTOR_LENGTH, steepness)
        vector.y = scale(slope_y, VECTOR_LENGTH, steepness)


def _slope(world: World, tile: int, step: int) -> int:
    costs = world.bucket_queue.costs
    fall_back = max(costs[tile] - costs[tile - step], 0)
    fall_forward = max(costs[tile] - costs[tile + step], 0)
    return fall_forward if fall_forward >= fall_back else -fall_back
