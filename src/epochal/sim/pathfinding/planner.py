"""Finds each unit's way, at the least cost that will do.

1. Most trips are a straight line, which costs a glance along that line to prove.
2. The members of a group share one flow field (`flow_field.py`), which costs one search however many they are.
3. A unit on its own searches with A* (`astar.py`): first briefly, and only then without a limit. Whoever waits to
   make much the same trip takes the route that a long search found.

Each of the three efforts has its own ration (`budget.py`), so a cheap plan never waits behind a dear one.

Nobody floods the map to learn that a goal is unreachable: regions are labelled, so the search aims from the start at
the nearest tile that can be reached, and the unit is marked as cut off. A route is planned again when the map has
changed or the unit is pushed off it.
"""

from epochal.sim.kernel.access import find, slot_of
from epochal.sim.kernel.compiler import system
from epochal.sim.kernel.constants import FIELD_SLOTS, GRID_TILES, TICKS_PER_S, TILE
from epochal.sim.kernel.entity import Entity
from epochal.sim.kernel.enums import Effort, Route
from epochal.sim.kernel.navigation import has_straight_way
from epochal.sim.kernel.tiles import centre_x, centre_y, first_closed, tile_at
from epochal.sim.kernel.world import World
from epochal.sim.pathfinding.astar import LOOKS_PER_TILE, search
from epochal.sim.pathfinding.budget import (
    GLANCE_TILES_PER_TICK,
    SHORT_TILES_PER_TICK,
    charge_long_search,
    may_search_far,
    pay_path_debts,
)
from epochal.sim.pathfinding.flow_field import AT_GOAL

SHORT_SEARCH_TILES = 400
SHORT_SEARCH_TILES_PER_TILE = 4
"""A longer trip is allowed more, so that one round a few small obstacles is still a short search."""
SAME_TRIP = 24 * TILE
"""Two trips are much the same if their starts are this near, and so are their goals."""
TILES_PER_REVIEW_TICK = 100
"""The dearer a route was, the longer before a change in the map makes the unit look for a better one."""


@system
def plan_routes(world: World) -> None:
    glance_work = short_work = waiting = 0
    for index in range(world.counters.request_count):
        unit = find(world, world.requests[index])
        if unit.route == Route.STILL or unit.route == Route.ENDED:
            unit.awaited_effort = Effort.NONE
        if unit.awaited_effort == Effort.GLANCE and glance_work < GLANCE_TILES_PER_TICK:
            _glance(world, unit)
            glance_work += world.path_work
        if unit.awaited_effort == Effort.SHORT_SEARCH and short_work < SHORT_TILES_PER_TICK:
            _search_briefly(world, unit)
            short_work += world.path_work
        if unit.awaited_effort == Effort.LONG_SEARCH and may_search_far(world, unit.player):
            _search_far(world, unit, index)
            charge_long_search(world, unit.player)
        if unit.awaited_effort != Effort.NONE:
            world.requests[waiting] = unit.id
            waiting += 1
    world.counters.request_count = waiting
    pay_path_debts(world)


def _glance(world: World, unit: Entity) -> None:
    if unit.cut_off and unit.map_version != world.counters.map_version:
        unit.cut_off = False
        unit.end_x = unit.goal_x
        unit.end_y = unit.goal_y
    unit.map_version = world.counters.map_version
    world.path_work = 1 + _distance_tiles(unit) // LOOKS_PER_TILE
    if has_straight_way(world, unit):
        unit.route = Route.DIRECT
    elif unit.goal_group == 0 or not _go_with_group(world, unit):
        unit.awaited_effort = Effort.SHORT_SEARCH
        return
    _close_request(world, unit)


def _search_briefly(world: World, unit: Entity) -> None:
    world.path_work = 0
    if search(world, unit, SHORT_SEARCH_TILES + SHORT_SEARCH_TILES_PER_TILE * _distance_tiles(unit)):
        _close_request(world, unit)
    elif unit.nearby_only:
        _give_up(world, unit)
    else:
        unit.awaited_effort = Effort.LONG_SEARCH


def _search_far(world: World, unit: Entity, place_in_line: int) -> None:
    world.path_work = 0
    if not search(world, unit, GRID_TILES):
        _give_up(world, unit)
        return
    _close_request(world, unit)
    for index in range(place_in_line + 1, world.counters.request_count):
        other = find(world, world.requests[index])
        if other.awaited_effort >= Effort.SHORT_SEARCH and _can_follow(world, other, unit):
            world.legs[slot_of(other.id)] = world.legs[slot_of(unit.id)]
            other.legs_left = unit.legs_left
            other.route = Route.LEGS
            _close_request(world, other)
    world.path_work += world.counters.request_count // LOOKS_PER_TILE


def _can_follow(world: World, unit: Entity, leader: Entity) -> bool:
    """With nothing between their starts nor between their goals, the leader's way is little longer than its own."""
    is_under_way = unit.route != Route.STILL and unit.route != Route.ENDED
    if not is_under_way or unit.player != leader.player or unit.nearby_only:
        return False
    apart_x = max(abs(unit.x - leader.x), abs(unit.goal_x - leader.goal_x))
    apart_y = max(abs(unit.y - leader.y), abs(unit.goal_y - leader.goal_y))
    if max(apart_x, apart_y) > SAME_TRIP:
        return False
    bit = 1 << unit.player
    first_leg = world.legs[slot_of(leader.id)].tiles[leader.legs_left - 1]
    return (
        first_closed(world, unit.x, unit.y, leader.x, leader.y, bit) == 0
        and first_closed(world, unit.x, unit.y, centre_x(first_leg), centre_y(first_leg), bit) == 0
        and (
            (unit.goal_id != 0 and unit.goal_id == leader.goal_id)
            or first_closed(world, leader.goal_x, leader.goal_y, unit.goal_x, unit.goal_y, bit) == 0
        )
    )


def _distance_tiles(unit: Entity) -> int:
    return (abs(unit.end_x - unit.x) + abs(unit.end_y - unit.y)) // TILE


def _close_request(world: World, unit: Entity) -> None:
    unit.awaited_effort = Effort.NONE
    unit.bumped = False
    unit.review_tick = world.counters.tick + TICKS_PER_S + world.path_work // TILES_PER_REVIEW_TICK


def _give_up(world: World, unit: Entity) -> None:
    unit.cut_off = True
    unit.route = Route.ENDED
    _close_request(world, unit)


def _go_with_group(world: World, unit: Entity) -> bool:
    """Follow the group's field or wait for it. False once the field has brought the unit as far as it goes."""
    for field in range(1, FIELD_SLOTS):
        if world.fields[field].group == unit.goal_group:
            arrow = world.arrows[field * GRID_TILES + tile_at(unit.x, unit.y)]
            if arrow.x == AT_GOAL:
                unit.goal_group = 0
                return False
            if arrow.x != 0 or arrow.y != 0:
                unit.field = field
                unit.route = Route.FIELD
                return True
    unit.route = Route.NEEDS_FIELD
    world.counters.field_wanted = True
    return True
