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
    is_open,
    nearest_open_tile,
    region_of,
    tile_at,
)
from epochal.sim.kernel.world import World
from epochal.sim.pathfinding.heap import begin_search, node_at, push, settle_next

STRAIGHT_COST = 70
DIAGONAL_COST = 99
# The heuristic is a little above the true costs (weighted A*), so the search heads for the goal and does not try every
# equally good path.
STRAIGHT_HEURISTIC = 74
DIAGONAL_HEURISTIC = 105
READS_PER_EXPANSION = 16
"""Pathfinding work is counted in tiles expanded. Merely reading a tile is this many times cheaper."""


def find_path(world: World, unit: Entity, tiles_max: int) -> bool:
    """Give the unit waypoints to the end of its path, or to the nearest tile that it can reach.

    Returns False if that needs more than `tiles_max` tiles to be expanded.
    """
    start = tile_at(unit.x, unit.y)
    half = end_half_side(unit)
    region = region_of(world, start, unit.mover)
    nearest, looked_at = nearest_open_tile(world, unit.end_x, unit.end_y, half, unit.mover, region)
    world.path_work += looked_at // READS_PER_EXPANSION
    if nearest == 0:
        return False
    if half > 0 and _squared_gap(nearest, unit.end_x, unit.end_y, half) <= HALF_TILE * HALF_TILE:
        last = _run_astar(world, unit, unit.end_x, unit.end_y, half + HALF_TILE, tiles_max)
    else:
        last = _run_astar(world, unit, centre_x(nearest), centre_y(nearest), 0, tiles_max)
        if last != 0 and (half > 0 or last != tile_at(unit.end_x, unit.end_y)):
            unit.cut_off = True
            unit.end_x = centre_x(last)
            unit.end_y = centre_y(last)
    if last != 0:
        _smooth_path(world, unit, _list_turns(world, last))
    return last != 0


def _squared_gap(tile: int, x: int, y: int, half: int) -> int:
    return squared_gap_to_square(centre_x(tile) - x, centre_y(tile) - y, half)


def _run_astar(world: World, unit: Entity, x: int, y: int, half: int, tiles_max: int) -> int:
    """Run A* until it reaches a tile whose centre is in the square, other than a corner. Returns that tile, or 0."""
    begin_search(world)
    start = tile_at(unit.x, unit.y)
    node_at(world, start).cost = 0
    push(world, 0, start)
    for _ in range(tiles_max):
        tile = settle_next(world)
        world.path_work += 1
        off_x = abs(centre_x(tile) - x)
        off_y = abs(centre_y(tile) - y)
        if tile == 0 or (max(off_x, off_y) <= half and min(off_x, off_y) < max(half, 1)):
            return tile
        expand(world, tile, unit.mover, x, y, half)
    return 0


def expand(world: World, tile: int, mover: int, x: int, y: int, half: int) -> None:
    """Add a settled tile's neighbours to the open set, ranked by their cost and their distance to a square."""
    for rows in range(-1, 2):
        if not is_open(world, tile + rows * STRIDE, mover):
            continue
        far_y = max(abs(centre_y(tile) + rows * TILE - y) - half, 0) // TILE
        for columns in range(-1, 2):
            neighbour = tile + rows * STRIDE + columns
            # A diagonal step needs both tiles beside it open, or it would cut a corner.
            if not (is_open(world, neighbour, mover) and is_open(world, tile + columns, mover)):
                continue
            cost = world.search_nodes[tile].cost + (DIAGONAL_COST if rows != 0 and columns != 0 else STRAIGHT_COST)
            node = node_at(world, neighbour)
            if cost < node.cost and not node.settled:
                node.cost = cost
                node.parent = tile
                far_x = max(abs(centre_x(tile) + columns * TILE - x) - half, 0) // TILE
                heuristic = STRAIGHT_HEURISTIC * abs(far_x - far_y) + DIAGONAL_HEURISTIC * min(far_x, far_y)
                push(world, cost + heuristic, neighbour)


def _list_turns(world: World, last: int) -> int:
    """Put the path's ends, and the tiles where it turns, in `world.tile_scratch`, last first. Returns how many."""
    count = 0
    step = 0
    tile = last
    while tile != 0:
        parent = world.search_nodes[tile].parent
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
