"""One unit's way round obstacles: A* over tiles in eight directions, then pulled taut into a few straight legs."""

from epochal.sim.kernel.access import slot_of
from epochal.sim.kernel.constants import HALF_TILE, LEGS_MAX, STRIDE, TILE
from epochal.sim.kernel.entity import Entity
from epochal.sim.kernel.enums import Route
from epochal.sim.kernel.geometry import squared_gap_to_square
from epochal.sim.kernel.navigation import end_half
from epochal.sim.kernel.tiles import centre_x, centre_y, first_closed, is_open, nearest_open, region_of, tile_at
from epochal.sim.kernel.world import World
from epochal.sim.pathfinding.heap import begin_search, push, settle_next, visit

STRAIGHT_COST = 70
DIAGONAL_COST = 99
# A little above the true costs: the search then runs at the goal and does not try every equally good way.
STRAIGHT_GUESS = 74
DIAGONAL_GUESS = 105
LOOKS_PER_TILE = 16
"""Path work is counted in tiles settled. Merely looking at a tile is this many times cheaper."""


def search(world: World, unit: Entity, tiles_max: int) -> bool:
    """Give the unit legs to the end of its trip, or to the nearest place it can reach. Fails past `tiles_max`."""
    start = tile_at(unit.x, unit.y)
    half = end_half(unit)
    region = region_of(world, start, unit.player)
    nearest, looked_at = nearest_open(world, unit.end_x, unit.end_y, half, unit.player, region)
    world.path_work += looked_at // LOOKS_PER_TILE
    if nearest == 0:
        return False
    if half > 0 and _squared_gap(nearest, unit.end_x, unit.end_y, half) <= HALF_TILE * HALF_TILE:
        last = _explore(world, unit, unit.end_x, unit.end_y, half + HALF_TILE, tiles_max)
    else:
        last = _explore(world, unit, centre_x(nearest), centre_y(nearest), 0, tiles_max)
        if last != 0 and (half > 0 or last != tile_at(unit.end_x, unit.end_y)):
            unit.cut_off = True
            unit.end_x = centre_x(last)
            unit.end_y = centre_y(last)
    if last != 0:
        _pull_taut(world, unit, _list_bends(world, last))
    return last != 0


def _squared_gap(tile: int, x: int, y: int, half: int) -> int:
    return squared_gap_to_square(centre_x(tile) - x, centre_y(tile) - y, half)


def _explore(world: World, unit: Entity, x: int, y: int, half: int, tiles_max: int) -> int:
    """The first tile found whose centre is in the square, corners apart, or 0."""
    begin_search(world)
    start = tile_at(unit.x, unit.y)
    visit(world, start).cost = 0
    push(world, 0, start)
    for _ in range(tiles_max):
        tile = settle_next(world)
        world.path_work += 1
        off_x = abs(centre_x(tile) - x)
        off_y = abs(centre_y(tile) - y)
        if tile == 0 or (max(off_x, off_y) <= half and min(off_x, off_y) < max(half, 1)):
            return tile
        _open_neighbours(world, tile, unit.player, x, y, half)
    return 0


def _open_neighbours(world: World, tile: int, player: int, x: int, y: int, half: int) -> None:
    for rows in range(-1, 2):
        if not is_open(world, tile + rows * STRIDE, player):
            continue
        far_y = max(abs(centre_y(tile) + rows * TILE - y) - half, 0) // TILE
        for columns in range(-1, 2):
            neighbour = tile + rows * STRIDE + columns
            # A diagonal step needs both tiles beside it open, or it would cut a corner.
            if not (is_open(world, neighbour, player) and is_open(world, tile + columns, player)):
                continue
            cost = world.visits[tile].cost + (DIAGONAL_COST if rows != 0 and columns != 0 else STRAIGHT_COST)
            notes = visit(world, neighbour)
            if cost < notes.cost and not notes.settled:
                notes.cost = cost
                notes.parent = tile
                far_x = max(abs(centre_x(tile) + columns * TILE - x) - half, 0) // TILE
                guess = STRAIGHT_GUESS * abs(far_x - far_y) + DIAGONAL_GUESS * min(far_x, far_y)
                push(world, cost + guess, neighbour)


def _list_bends(world: World, last: int) -> int:
    """Put the path's ends, and the tiles where it bends, in the trail, last first. Returns how many."""
    count = 0
    step = 0
    tile = last
    while tile != 0:
        parent = world.visits[tile].parent
        if parent - tile != step:
            step = parent - tile
            world.trail[count] = tile
            count += 1
        tile = parent
    return count


def _pull_taut(world: World, unit: Entity, bends: int) -> None:
    """Keep only the bends that a straight walk cannot skip. A route with too many is planned again where they end."""
    legs = world.legs[slot_of(unit.id)]
    x = unit.x
    y = unit.y
    count = 0
    for index in range(bends - 1, -1, -1):
        if index > 0:
            ahead_x = centre_x(world.trail[index - 1])
            ahead_y = centre_y(world.trail[index - 1])
            world.path_work += (abs(ahead_x - x) + abs(ahead_y - y)) // (TILE * LOOKS_PER_TILE)
            if first_closed(world, x, y, ahead_x, ahead_y, 1 << unit.player) == 0:
                continue
        x = centre_x(world.trail[index])
        y = centre_y(world.trail[index])
        count += 1
        legs.tiles[LEGS_MAX - count] = world.trail[index]
        if count == LEGS_MAX:
            break
    for index in range(count):
        legs.tiles[index] = legs.tiles[LEGS_MAX - count + index]
    unit.legs_left = count
    unit.route = Route.LEGS
