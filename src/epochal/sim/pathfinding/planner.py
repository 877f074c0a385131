"""Serves the queue of path requests, with the cheapest method that works for each. `__init__.py` has the overview.

A request goes through up to three stages: a straight-line check, a short A* search, and a search without a limit. A
member of a group takes the group's flow field in place of the searches. Each stage has its own budget (`budget.py`), so
a cheap request never waits behind an expensive one.
"""

from epochal.sim.kernel.access import find_entity, slot_of
from epochal.sim.kernel.constants import FLOW_FIELD_SLOTS, GRID_TILES, TICKS_PER_S, TILE
from epochal.sim.kernel.entity import Entity
from epochal.sim.kernel.enums import Route, SearchEffort
from epochal.sim.kernel.move_requests import has_direct_path
from epochal.sim.kernel.runtime.compiler import system
from epochal.sim.kernel.tiles import centre_x, centre_y, first_closed_tile, tile_at
from epochal.sim.kernel.traits import SEARCHING_EFFORTS, is_in
from epochal.sim.kernel.world import World
from epochal.sim.pathfinding.astar import READS_PER_EXPANSION, UNFINISHED, begin_path, run_astar, take_path
from epochal.sim.pathfinding.budget import (
    LINE_CHECK_TILES_PER_TICK,
    LONG_TILES_PER_TICK,
    SHORT_TILES_PER_TICK,
    charge_long_search,
    end_pause,
    may_start_long_search,
    pay_path_debts,
)
from epochal.sim.pathfinding.flow_field import AT_GOAL
from epochal.sim.pathfinding.heap import begin_search
from epochal.sim.pathfinding.paused_search import FROZEN, freeze_map, is_search_paused

SHORT_SEARCH_TILES = 400
SHORT_SEARCH_TILES_PER_TILE = 4
"""A farther goal is allowed more, so that a path round a few small obstacles is still a short search."""
SHARED_PATH_DISTANCE = 24 * TILE
"""Two units may share a path if their starts are this near to each other, and so are their goals."""
TILES_PER_REVIEW_TICK = 100
"""The more a path cost to find, the longer before a change in the map makes the unit look for a better one."""


@system
def plan_paths(world: World) -> None:
    line_check_work = short_work = waiting = 0
    if world.long_search.task.unit != 0:
        _continue_long_search(world)
    for index in range(world.counters.request_count):
        unit = find_entity(world, world.path_requests[index])
        if unit.route == Route.STILL or unit.route == Route.ENDED:
            unit.awaited_effort = SearchEffort.NONE
        if unit.awaited_effort == SearchEffort.LINE_CHECK and line_check_work < LINE_CHECK_TILES_PER_TICK:
            _check_straight_line(world, unit)
            line_check_work += world.path_work
        if unit.awaited_effort == SearchEffort.SHORT_SEARCH and short_work < SHORT_TILES_PER_TICK:
            _short_search(world, unit)
            short_work += world.path_work
        is_allowed = may_start_long_search(world, unit.player) and not is_search_paused(world)
        if unit.awaited_effort == SearchEffort.LONG_SEARCH and is_allowed:
            _long_search(world, unit, index)
            charge_long_search(world, unit.player)
        if unit.awaited_effort != SearchEffort.NONE:
            world.path_requests[waiting] = unit.id
            waiting += 1
    world.counters.request_count = waiting
    pay_path_debts(world)


def _check_straight_line(world: World, unit: Entity) -> None:
    if unit.cut_off and unit.map_version != world.counters.map_version:
        unit.cut_off = False
        unit.end_x = unit.goal_x
        unit.end_y = unit.goal_y
    unit.map_version = world.counters.map_version
    world.path_work = 1 + _distance_tiles(unit) // READS_PER_EXPANSION
    if has_direct_path(world, unit):
        unit.route = Route.DIRECT
    elif unit.goal_group == 0 or not _use_flow_field(world, unit):
        unit.awaited_effort = SearchEffort.SHORT_SEARCH
        return
    _close_request(world, unit, world.path_work)


def _short_search(world: World, unit: Entity) -> None:
    world.path_work = 0
    tiles_max = SHORT_SEARCH_TILES + SHORT_SEARCH_TILES_PER_TILE * _distance_tiles(unit)
    last = run_astar(world, world.search, unit.mover, tiles_max) if begin_path(world, world.search, unit) else 0
    if last > 0:
        take_path(world, world.search, unit, last)
        _close_request(world, unit, world.path_work)
    elif unit.nearby_only:
        _give_up(world, unit)
    else:
        unit.awaited_effort = SearchEffort.LONG_SEARCH


def _long_search(world: World, unit: Entity, queue_index: int) -> None:
    world.path_work = 0
    search = world.long_search
    last = run_astar(world, search, unit.mover, LONG_TILES_PER_TICK) if begin_path(world, search, unit) else 0
    if last != UNFINISHED:
        _finish_long_search(world, unit, last, queue_index + 1, 0)
        return
    search.task.unit = unit.id
    search.task.player = unit.player
    search.task.map_version = world.counters.map_version
    search.task.source_count = 1
    world.search_sources[0] = tile_at(unit.x, unit.y)
    freeze_map(world, unit.mover)


def _continue_long_search(world: World) -> None:
    task = world.long_search.task
    unit = find_entity(world, task.unit)
    if unit.awaited_effort != SearchEffort.LONG_SEARCH or unit.route == Route.STILL or unit.route == Route.ENDED:
        # It has died, stopped or been given another goal.
        end_pause(world)
        return
    world.path_work = 0
    earlier_work = task.tiles_done
    last = run_astar(world, world.long_search, FROZEN, LONG_TILES_PER_TICK)
    if last != UNFINISHED:
        _finish_long_search(world, unit, last, 0, earlier_work)
        end_pause(world)
    charge_long_search(world, task.player)


@system
def repeat_path_search(world: World) -> None:
    """Bring the paused search of a loaded game back to where it was."""
    search = world.long_search
    tiles = search.task.tiles_done
    search.task.tiles_done = 0
    begin_search(search, world.search_sources[0])
    run_astar(world, search, FROZEN, tiles)


def _finish_long_search(world: World, unit: Entity, last: int, first_sharer: int, earlier_work: int) -> None:
    """Give the path to the unit, and to those in the queue from `first_sharer` on who can share it."""
    if last == 0:
        _give_up(world, unit)
        return
    take_path(world, world.long_search, unit, last)
    work = earlier_work + world.path_work
    _close_request(world, unit, work)
    for index in range(first_sharer, world.counters.request_count):
        other = find_entity(world, world.path_requests[index])
        if is_in(other.awaited_effort, SEARCHING_EFFORTS) and _can_share_path(world, other, unit):
            world.waypoints[slot_of(other.id)] = world.waypoints[slot_of(unit.id)]
            other.legs_left = unit.legs_left
            other.route = Route.LEGS
            _close_request(world, other, work)
    world.path_work += world.counters.request_count // READS_PER_EXPANSION


def _can_share_path(world: World, unit: Entity, leader: Entity) -> bool:
    """Whether the unit can copy the leader's path.

    With nothing between their starts or between their goals, that path is little longer than its own would be.
    """
    is_under_way = unit.route != Route.STILL and unit.route != Route.ENDED
    if not is_under_way or unit.mover != leader.mover or unit.nearby_only:
        return False
    apart_x = max(abs(unit.x - leader.x), abs(unit.goal_x - leader.goal_x))
    apart_y = max(abs(unit.y - leader.y), abs(unit.goal_y - leader.goal_y))
    if max(apart_x, apart_y) > SHARED_PATH_DISTANCE:
        return False
    bit = 1 << unit.mover
    first_waypoint = world.waypoints[slot_of(leader.id)].tiles[leader.legs_left - 1]
    return (
        first_closed_tile(world, unit.x, unit.y, leader.x, leader.y, bit) == 0
        and first_closed_tile(world, unit.x, unit.y, centre_x(first_waypoint), centre_y(first_waypoint), bit) == 0
        and (
            (unit.goal_id != 0 and unit.goal_id == leader.goal_id)
            or first_closed_tile(world, leader.goal_x, leader.goal_y, unit.goal_x, unit.goal_y, bit) == 0
        )
    )


def _distance_tiles(unit: Entity) -> int:
    return (abs(unit.end_x - unit.x) + abs(unit.end_y - unit.y)) // TILE


def _close_request(world: World, unit: Entity, work: int) -> None:
    unit.awaited_effort = SearchEffort.NONE
    unit.bumped = False
    unit.review_tick = world.counters.tick + TICKS_PER_S + work // TILES_PER_REVIEW_TICK


def _give_up(world: World, unit: Entity) -> None:
    unit.cut_off = True
    unit.route = Route.ENDED
    _close_request(world, unit, world.path_work)


def _use_flow_field(world: World, unit: Entity) -> bool:
    """Follow the group's flow field, or wait for it.

    Returns False once the field has led the unit as far as it goes.
    """
    for field in range(1, FLOW_FIELD_SLOTS):
        if world.fields[field].group == unit.goal_group:
            vector = world.flow_vectors[field * GRID_TILES + tile_at(unit.x, unit.y)]
            if vector.x == AT_GOAL:
                unit.goal_group = 0
                return False
            if vector.x != 0 or vector.y != 0:
                unit.field = field
                unit.route = Route.FIELD
                return True
    unit.route = Route.NEEDS_FIELD
    world.counters.field_wanted = True
    return True
