"""A* search for one unit, over tiles in eight directions. The path is then smoothed into a few waypoints."""

from epochal.sim.kernel.access import slot_of
from epochal.sim.kernel.constants import HALF_TILE, STRIDE, TILE, WAYPOINTS_MAX
from epochal.sim.kernel.entity import Entity
from epochal.sim.kernel.enums import Route
from epochal.sim.kernel.geometry import squared_gap_to_square
from epochal.sim.kernel.move_requests import end_half_side
from epochal.sim.kernel.tiles import (
    centre_x,
    centre_y,
    first_closed_tile,
    nearest_open_tile,
    region_of,
    tile_at,
)
from epochal.sim.kernel.world import Search, World
from epochal.sim.pathfinding.heap import begin_search, node_at, push, settle_next
from epochal.sim.pathfinding.paused_search import is_passable

STRAIGHT_COST = 70
DIAGONAL_COST = 99
# The heuristic is a little above the true costs (weighted A*), so the search heads for the goal and does not try every
# equally good path.
STRAIGHT_HEURISTIC = 74
DIAGONAL_HEURISTIC = 105
READS_PER_EXPANSION = 16
"""Pathfinding work is counted in tiles expanded. Merely reading a tile is this many times cheaper."""
UNFINISHED = -1


def begin_path(world: World, search: Search, unit: Entity) -> bool:
    """Aim a search at the end of the unit's path, or at the nearest tile that it can reach, if there is one."""
    start = tile_at(unit.x, unit.y)
    half = end_half_side(unit)
    region = region_of(world, start, unit.mover)
    nearest, looked_at = nearest_open_tile(world, unit.end_x, unit.end_y, half, unit.mover, region)
    world.path_work += looked_at // READS_PER_EXPANSION
    task = search.task
    is_beside = half > 0 and _squared_gap(nearest, unit.end_x, unit.end_y, half) <= HALF_TILE * HALF_TILE
    task.goal_x = unit.end_x if is_beside else centre_x(nearest)
    task.goal_y = unit.end_y if is_beside else centre_y(nearest)
    task.goal_half = half + HALF_TILE if is_beside else 0
    task.ends_short = not is_beside and (half > 0 or nearest != tile_at(unit.end_x, unit.end_y))
    task.tiles_done = 0
    begin_search(search, start)
    return nearest != 0


def run_astar(world: World, search: Search, mover: int, tiles_max: int) -> int:
    """Search until a tile's centre is in the goal's square, other than at a corner.

    Returns that tile, or 0 if there is none, or `UNFINISHED` once `tiles_max` more tiles have been expanded.
    """
    task = search.task
    for _ in range(tiles_max):
        tile = settle_next(search)
        world.path_work += 1
        task.tiles_done += 1
        off_x = abs(centre_x(tile) - task.goal_x)
        off_y = abs(centre_y(tile) - task.goal_y)
        if tile == 0 or (max(off_x, off_y) <= task.goal_half and min(off_x, off_y) < max(task.goal_half, 1)):
            return tile
        expand(world, search, tile, mover, task.goal_x, task.goal_y, task.goal_half)
    return UNFINISHED


def take_path(world: World, search: Search, unit: Entity, last: int) -> None:
    """Give the unit the waypoints to the tile at which the search ended."""
    if search.task.ends_short:
        unit.cut_off = True
        unit.end_x = centre_x(last)
        unit.end_y = centre_y(last)
    _smooth_path(world, unit, _list_turns(world, search, last))


def _squared_gap(tile: int, x: int, y: int, half: int) -> int:
    return squared_gap_to_square(centre_x(tile) - x, centre_y(tile) - y, half)


def expand(world: World, search: Search, tile: int, mover: int, x: int, y: int, half: int) -> None:
    """Add a settled tile's neighbours to the open set, ranked by their cost and their distance to a square."""
    for rows in range(-1, 2):
        if not is_passable(world, tile + rows * STRIDE, mover):
            continue
        far_y = max(abs(centre_y(tile) + rows * TILE - y) - half, 0) // TILE
        for columns in range(-1, 2):
            neighbour = tile + rows * STRIDE + columns
            # A diagonal step needs both tiles beside it open, or it would cut a corner.
            if not (is_passable(world, neighbour, mover) and is_passable(world, tile + columns, mover)):
                continue
            cost = search.nodes[tile].cost + (DIAGONAL_COST if rows != 0 and columns != 0 else STRAIGHT_COST)
            node = node_at(search, neighbour)
            if cost < node.cost and not node.settled:
                node.cost = cost
                node.parent = tile
                far_x = max(abs(centre_x(tile) + columns * TILE - x) - half, 0) // TILE
                heuristic = STRAIGHT_HEURISTIC * abs(far_x - far_y) + DIAGONAL_HEURISTIC * min(far_x, far_y)
                push(search, cost + heuristic, neighbour)


def _list_turns(world: World, search: Search, last: int) -> int:
    """Put the path's ends, and the tiles where it turns, in `world.tile_scratch`, last first. Returns how many."""
    count = 0
    step = 0
    tile = last
    while tile != 0:
        parent = search.nodes[tile].parent
        if parent - tile != step:
            step = parent - tile
            world.tile_scratch[count] = tile
            count += 1
        tile = parent
    return count


def _smooth_path(world: World, unit: Entity, turns: int) -> None:
    """Smooth the path by string pulling: keep as waypoints only the turns that a straight walk cannot skip.

    A path with more than `WAYPOINTS_MAX` is cut short, and planned again when the unit gets to its last waypoint.
    """
    waypoints = world.waypoints[slot_of(unit.id)]
    x = unit.x
    y = unit.y
    count = 0
    for index in range(turns - 1, -1, -1):
        if index > 0:
            ahead_x = centre_x(world.tile_scratch[index - 1])
            ahead_y = centre_y(world.tile_scratch[index - 1])
            world.path_work += (abs(ahead_x - x) + abs(ahead_y - y)) // (TILE * READS_PER_EXPANSION)
            if first_closed_tile(world, x, y, ahead_x, ahead_y, 1 << unit.mover) == 0:
                continue
        x = centre_x(world.tile_scratch[index])
        y = centre_y(world.tile_scratch[index])
        count += 1
        waypoints.tiles[WAYPOINTS_MAX - count] = world.tile_scratch[index]
        if count == WAYPOINTS_MAX:
            break
    for index in range(count):
        waypoints.tiles[index] = waypoints.tiles[WAYPOINTS_MAX - count + index]
    unit.legs_left = count
    unit.route = Route.LEGS
