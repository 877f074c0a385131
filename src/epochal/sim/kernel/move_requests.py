"""Starts and stops a unit's movement. `pathfinding/planner.py` finds the path, and `movement/move.py` follows it."""

from epochal.sim.kernel.constants import HALF_TILE, HEADING_LENGTH
from epochal.sim.kernel.entity import Entity
from epochal.sim.kernel.enums import EntityKind, Posture, Queue, Route, SearchEffort
from epochal.sim.kernel.geometry import half_side, length, scale, squared_gap_to_square
from epochal.sim.kernel.queues import enqueue
from epochal.sim.kernel.tiles import centre_x, centre_y, first_closed_tile
from epochal.sim.kernel.world import World

FACING_HALF_SIDE = 4
FACING_SIDE = 2 * FACING_HALF_SIDE + 1
JUST_STARTED = -1
"""A value of `stalled_s`: the unit has walked for less than a second, too short to tell whether it is stuck."""
STALLED_S_MAX = 3
PUSHED_OFF = STALLED_S_MAX + 5
"""A value of `stalled_s`: others have pushed the unit off its path.

It squeezes through them while this counts down to `STALLED_S_MAX`.
"""


def set_goal(world: World, unit: Entity, x: int, y: int, group: int) -> None:
    """Set the unit's goal to a position, and request a path to it."""
    unit.goal_x = unit.end_x = x
    unit.goal_y = unit.end_y = y
    unit.goal_side_tiles = unit.goal_id = 0
    unit.goal_group = group
    unit.cut_off = unit.nearby_only = unit.bumped = False
    unit.route = Route.UNPLANNED
    unit.posture = Posture.WALKING
    if unit.awaited_effort != SearchEffort.NONE:
        unit.awaited_effort = SearchEffort.LINE_CHECK
    request_path(world, unit)


def follow(world: World, unit: Entity, target: Entity, group: int) -> None:
    """Set the unit's goal to the target. Call it on each tick to keep up with a target that moves."""
    if unit.route == Route.STILL or unit.goal_id != target.id:
        set_goal(world, unit, target.x, target.y, group)
        unit.goal_id = target.id
        unit.goal_side_tiles = half_side(target) // HALF_TILE
    unit.goal_x = target.x
    unit.goal_y = target.y
    if not unit.cut_off:
        unit.end_x = target.x
        unit.end_y = target.y


def stop_moving(unit: Entity, posture: int) -> None:
    unit.route = Route.STILL
    unit.slowed = False
    unit.stalled_s = JUST_STARTED
    if unit.posture != Posture.FLYING:
        unit.posture = Posture.FIXED if unit.kind == EntityKind.BUILDING else posture


def face(unit: Entity, dx: int, dy: int) -> None:
    """Point the unit's heading along a vector, unless that is zero."""
    distance = length(dx, dy)
    if distance > 0:
        unit.heading_x = dx * HEADING_LENGTH // distance
        unit.heading_y = dy * HEADING_LENGTH // distance


def facing_code(dx: int, dy: int) -> int:
    """A direction as a positive byte: the nearest of 32 round a square."""
    longest = max(abs(dx), abs(dy))
    across = scale(dx, FACING_HALF_SIDE, longest) + FACING_HALF_SIDE
    return 1 + across * FACING_SIDE + scale(dy, FACING_HALF_SIDE, longest) + FACING_HALF_SIDE


def face_as_ordered(unit: Entity) -> None:
    code = unit.order.option - 1
    if code >= 0:
        face(unit, code // FACING_SIDE - FACING_HALF_SIDE, code % FACING_SIDE - FACING_HALF_SIDE)


def pursue(world: World, unit: Entity, target: Entity) -> bool:
    """Walk towards the target for one tick. Returns False if the unit has come as near as it can."""
    if unit.route == Route.ENDED and not unit.cut_off:
        stop_moving(unit, Posture.RESTING)
    follow(world, unit, target, 0)
    return unit.route != Route.ENDED


def request_path(world: World, unit: Entity) -> None:
    """Add the unit to the queue of path requests. Until its turn comes, it follows the path that it has."""
    if unit.awaited_effort == SearchEffort.NONE:
        unit.awaited_effort = SearchEffort.LINE_CHECK
        enqueue(world, unit, Queue.PATH_REQUESTS, 0)


def end_half_side(unit: Entity) -> int:
    """Half the side of the square at the end of the unit's path; 0 if the path ends at a point."""
    return 0 if unit.cut_off else unit.goal_side_tiles * HALF_TILE


def has_direct_path(world: World, unit: Entity) -> bool:
    """Whether the straight line to the end of the unit's path is clear, apart from its target's own footprint."""
    tile = first_closed_tile(world, unit.x, unit.y, unit.end_x, unit.end_y, 1 << unit.mover)
    if tile == 0:
        return True
    half = end_half_side(unit)
    return half > 0 and squared_gap_to_square(centre_x(tile) - unit.end_x, centre_y(tile) - unit.end_y, half) == 0


def is_cut_off(unit: Entity) -> bool:
    """Whether the goal is unreachable, and the unit has come as near as it can."""
    return unit.route == Route.ENDED and unit.cut_off
