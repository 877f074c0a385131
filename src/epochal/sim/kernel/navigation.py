"""Starting and stopping a unit's trip. `pathfinding/planner.py` finds the way, and `movement/move.py` walks it."""

from epochal.sim.kernel.constants import HALF_TILE, SLOTS
from epochal.sim.kernel.entity import Entity
from epochal.sim.kernel.enums import Effort, Kind, Posture, Route
from epochal.sim.kernel.geometry import half_side, squared_gap_to_square
from epochal.sim.kernel.tiles import centre_x, centre_y, first_closed
from epochal.sim.kernel.world import World

JUST_STARTED = -1
"""In `stalled_s`: the unit has not walked a whole second yet, so how far it came says nothing."""
STALLED_S_MAX = 3
PUSHED_OFF = STALLED_S_MAX + 5
"""In `stalled_s`, and counting down to `STALLED_S_MAX`: others have pushed the unit off its way, so it squeezes on."""


def head_for(world: World, unit: Entity, x: int, y: int, group: int) -> None:
    unit.goal_x = unit.end_x = x
    unit.goal_y = unit.end_y = y
    unit.goal_side_tiles = unit.goal_id = 0
    unit.goal_group = group
    unit.cut_off = unit.nearby_only = unit.bumped = False
    unit.route = Route.UNPLANNED
    unit.posture = Posture.WALKING
    if unit.awaited_effort != Effort.NONE:
        unit.awaited_effort = Effort.GLANCE
    request_plan(world, unit)


def follow(world: World, unit: Entity, target: Entity, group: int) -> None:
    """Head for the target, or keep doing so as it moves."""
    if unit.route == Route.STILL or unit.goal_id != target.id:
        head_for(world, unit, target.x, target.y, group)
        unit.goal_id = target.id
        unit.goal_side_tiles = half_side(target) // HALF_TILE
    unit.goal_x = target.x
    unit.goal_y = target.y
    if not unit.cut_off:
        unit.end_x = target.x
        unit.end_y = target.y


def halt(unit: Entity, posture: int) -> None:
    unit.route = Route.STILL
    unit.slowed = False
    unit.stalled_s = JUST_STARTED
    unit.posture = Posture.FIXED if unit.kind == Kind.BUILDING else posture


def request_plan(world: World, unit: Entity) -> None:
    """Join the queue for a route. Until its turn comes the unit keeps to the route that it has."""
    if unit.awaited_effort == Effort.NONE and world.counters.request_count < 2 * SLOTS:
        unit.awaited_effort = Effort.GLANCE
        world.requests[world.counters.request_count] = unit.id
        world.counters.request_count += 1


def end_half(unit: Entity) -> int:
    """Half the side of the square at the end of the trip; 0 if it ends at a point."""
    return 0 if unit.cut_off else unit.goal_side_tiles * HALF_TILE


def has_straight_way(world: World, unit: Entity) -> bool:
    """Whether nothing lies between the unit and the end of its trip but the thing that it is going to."""
    tile = first_closed(world, unit.x, unit.y, unit.end_x, unit.end_y, 1 << unit.player)
    if tile == 0:
        return True
    half = end_half(unit)
    return half > 0 and squared_gap_to_square(centre_x(tile) - unit.end_x, centre_y(tile) - unit.end_y, half) == 0
