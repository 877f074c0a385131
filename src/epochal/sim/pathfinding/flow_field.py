"""Flow fields: for every tile that a group may cross, an arrow along the quickest way to the group's goals.

The travel time spreads out from the goals by fast marching, which, unlike a search in eight directions, gives arrows
at any angle. Tiles where members are held up cost more, so a field that is built again sends those behind them
through the whole width of a gap, or by another way. The march stops soon after it has reached every member.
"""

from epochal.sim.kernel.access import find
from epochal.sim.kernel.compiler import system
from epochal.sim.kernel.constants import GRID_TILES, STRIDE, TILE
from epochal.sim.kernel.entity import Entity
from epochal.sim.kernel.geometry import clamp, length, scale
from epochal.sim.kernel.navigation import end_half
from epochal.sim.kernel.tiles import SIDE_STEPS, centre_x, centre_y, is_open, tile_at, tile_of
from epochal.sim.kernel.world import World
from epochal.sim.pathfinding.bucket_queue import UNSETTLED, advance_wave, begin_wave, offer_to_wave
from epochal.sim.pathfinding.heap import UNREACHED, begin_search, push, settle_next, visit

AT_GOAL = -128
"""In place of an arrow's x. A tile that the field does not cover has (0, 0)."""
ARROW_LENGTH = 120
TILE_COST = 256
JAM_COST = 128
JAM_MAX = 8
MARGIN_COST = 12 * TILE_COST
"""How far the field reaches beyond the last member, for those who are pushed about."""


@system
def build_field(world: World, field: int, member_count: int) -> None:
    """Fill a field for the units in `world.entries`."""
    layer = field * GRID_TILES
    for tile in range(tile_of(0, world.counters.height_tiles)):
        world.arrows[layer + tile].x = world.arrows[layer + tile].y = 0
    begin_wave(world)
    awaited = 0
    for index in range(member_count):
        awaited += _enter_member(world, find(world, world.entries[index].id))
    player = find(world, world.entries[0].id).player
    last_cost = UNSETTLED
    tile = advance_wave(world)
    while tile != 0 and world.wave.costs[tile] <= last_cost:
        world.path_work += 1
        _point_arrow(world, layer, tile, player)
        if world.wave.crowds[tile] > 0:
            awaited -= 1
            if awaited == 0:
                last_cost = world.wave.costs[tile] + MARGIN_COST
        for step in SIDE_STEPS:
            if world.wave.costs[tile + step] >= UNSETTLED and is_open(world, tile + step, player):
                _update_cost(world, tile + step)
        tile = advance_wave(world)


@system
def flood_from(world: World, x: int, y: int, player: int, count: int) -> int:
    """Put up to `count` tiles in the trail: those nearest to an open place and joined to it. Returns how many."""
    begin_search(world)
    visit(world, tile_at(x, y)).cost = 0
    push(world, 0, tile_at(x, y))
    for found in range(count):
        tile = settle_next(world)
        if tile == 0:
            return found
        world.trail[found] = tile
        for step in SIDE_STEPS:
            notes = visit(world, tile + step)
            if notes.cost == UNREACHED and is_open(world, tile + step, player):
                notes.cost = length(centre_x(tile + step) - x, centre_y(tile + step) - y)
                push(world, notes.cost, tile + step)
    return count


def _enter_member(world: World, unit: Entity) -> int:
    """Start the march from the end of the unit's trip. Returns 1 if no other member shares the tile it stands on."""
    half = end_half(unit)
    corner = tile_at(unit.end_x - half, unit.end_y - half)
    side = max(2 * half // TILE, 1)
    for row in range(side):
        for tile in range(corner + row * STRIDE, corner + row * STRIDE + side):
            offer_to_wave(world, 0, tile)
    here = tile_at(unit.x, unit.y)
    crowd = world.wave.crowds[here]
    world.wave.crowds[here] = min(max(crowd, 1) + unit.slowed, 1 + JAM_MAX)
    return int(crowd == 0)


def _update_cost(world: World, tile: int) -> None:
    costs = world.wave.costs
    across = min(costs[tile - 1], costs[tile + 1])
    down = min(costs[tile - STRIDE], costs[tile + STRIDE])
    step = TILE_COST + max(world.wave.crowds[tile] - 1, 0) * JAM_COST
    gap = min(abs(across - down), step)
    # The eikonal update, (gap + sqrt(2 step² - gap²)) / 2, as the parabola that is exact at both ends.
    offer_to_wave(world, min(across, down) + (181 * step + 128 * gap - 53 * gap * gap // step) // 256, tile)


def _point_arrow(world: World, layer: int, tile: int, player: int) -> None:
    """Point downhill. Each part of the arrow leads to a cheaper neighbour, so following it never meets a wall."""
    arrow = world.arrows[layer + tile]
    slope_x = _slope(world, tile, 1)
    slope_y = _slope(world, tile, STRIDE)
    # On a ridge between two ways, the tile across the corner may point straight back.
    corner = tile + clamp(slope_x, -1, 1) + clamp(slope_y, -1, 1) * STRIDE
    if world.wave.costs[corner] >= world.wave.costs[tile] and is_open(world, corner, player):
        slope_x, slope_y = (slope_x, 0) if abs(slope_x) >= abs(slope_y) else (0, slope_y)
    steepness = length(slope_x, slope_y)
    # Only a goal can be both cheaper and closed: it is a tree or a building, and perhaps another member's.
    is_way_open = is_open(world, tile + clamp(slope_x, -1, 1), player)
    if steepness == 0 or not (is_way_open and is_open(world, tile + clamp(slope_y, -1, 1) * STRIDE, player)):
        arrow.x = AT_GOAL
    else:
        arrow.x = scale(slope_x, ARROW_LENGTH, steepness)
        arrow.y = scale(slope_y, ARROW_LENGTH, steepness)


def _slope(world: World, tile: int, step: int) -> int:
    costs = world.wave.costs
    fall_back = max(costs[tile] - costs[tile - step], 0)
    fall_forward = max(costs[tile] - costs[tile + step], 0)
    return fall_forward if fall_forward >= fall_back else -fall_back
