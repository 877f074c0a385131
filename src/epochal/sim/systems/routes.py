"""Finds each unit's way, at the least cost that will do.

1. Most trips are a straight line, which costs a walk along that line to prove.
2. Otherwise a unit on its own searches with A* (`search.py`). A short trip touches only nearby tiles.
3. The members of a group share one flow field (`fields.py`), which costs one search however many they are.

Nobody floods the map to learn that a goal is unreachable: regions are labelled, so the search aims from the start at
the nearest tile that can be reached, and the unit is marked as cut off.

A route is planned again when the map has changed or the unit is pushed off it. All this work is rationed by count:
each tick adds credit, a search spends it, and requests wait in line while there is none. A search is never paused,
so no half-done search has to be saved, and a long one is paid off over the following ticks.
"""

from epochal.sim.kernel.access import find
from epochal.sim.kernel.codes import Route
from epochal.sim.kernel.compiler import system
from epochal.sim.kernel.entity import Entity
from epochal.sim.kernel.scales import FIELD_SLOTS, GRID_TILES, TICKS_PER_S, TILE
from epochal.sim.kernel.tiles import tile_at
from epochal.sim.kernel.trips import has_straight_way
from epochal.sim.kernel.world import World
from epochal.sim.systems.fields import AT_GOAL
from epochal.sim.systems.search import LOOKS_PER_CREDIT, search

CREDIT_PER_TICK = 20_000
NEARBY_SEARCH_TILES = 400
CREDIT_PER_REVIEW_TICK = 100
"""The dearer a route was, the longer before a change in the map makes the unit look for a better one."""


@system
def plan_routes(world: World) -> None:
    counters = world.counters
    served = 0
    while served < counters.request_count and counters.path_credit > 0:
        unit = find(world, world.requests[served])
        served += 1
        if unit.awaits_plan:
            unit.awaits_plan = False
            if unit.route != Route.STILL and unit.route != Route.ENDED:
                credit = counters.path_credit
                _plan(world, unit)
                unit.review_tick = (
                    counters.tick + TICKS_PER_S + (credit - counters.path_credit) // CREDIT_PER_REVIEW_TICK
                )
    counters.request_count -= served
    for index in range(counters.request_count if served > 0 else 0):
        world.requests[index] = world.requests[index + served]


def _plan(world: World, unit: Entity) -> None:
    if unit.cut_off and unit.map_version != world.counters.map_version:
        unit.cut_off = False
        unit.end_x = unit.goal_x
        unit.end_y = unit.goal_y
    unit.map_version = world.counters.map_version
    unit.bumped = False
    distance_tiles = (abs(unit.end_x - unit.x) + abs(unit.end_y - unit.y)) // TILE
    world.counters.path_credit -= 1 + distance_tiles // LOOKS_PER_CREDIT
    if has_straight_way(world, unit):
        unit.route = Route.DIRECT
    elif unit.goal_group != 0 and _go_with_group(world, unit):
        return
    elif not search(world, unit, NEARBY_SEARCH_TILES if unit.nearby_only else GRID_TILES):
        unit.cut_off = True
        unit.route = Route.ENDED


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
