"""Path following: points a unit along its path, and requests a new path when that one is blocked or out of date."""

from epochal.sim.kernel.access import is_think_tick, slot_of
from epochal.sim.kernel.constants import GRID_TILES, HEADING_LENGTH, THINK_TICKS, TILE
from epochal.sim.kernel.entity import Entity
from epochal.sim.kernel.enums import Route
from epochal.sim.kernel.geometry import length
from epochal.sim.kernel.move_requests import PUSHED_OFF, face, has_direct_path, request_path
from epochal.sim.kernel.tiles import centre_x, centre_y, first_closed_tile, tile_at
from epochal.sim.kernel.traits import CHASING_POSTURES, is_in
from epochal.sim.kernel.world import World
from epochal.sim.pathfinding.flow_field import AT_GOAL

WAYPOINT_REACHED = TILE // 8
WAYPOINT_SKIPPED_WITHIN = 2 * TILE
VEER = 3
"""Steps to the side for each step forward, when an attacker looks for a gap in its own front rank."""
SHORTCUT_TICKS = 5 * THINK_TICKS
"""How often a unit checks whether it can walk straight to the end of its path."""


def steer(world: World, unit: Entity, speed: int) -> None:
    if is_think_tick(world, unit):
        _check_path(world, unit)
    if unit.route == Route.DIRECT:
        face(unit, unit.end_x - unit.x, unit.end_y - unit.y)
        if unit.slowed and is_in(unit.posture, CHASING_POSTURES) and not unit.cut_off:
            _veer(unit)
    elif unit.route == Route.LEGS:
        _follow_waypoints(world, unit, speed)
    else:
        _follow_flow_field(world, unit)


def _veer(unit: Entity) -> None:
    """Turn an attacker that is stuck behind its own front rank sideways, always the same way, to find a gap."""
    side = VEER if unit.phase & 1 else -VEER
    face(unit, unit.heading_x - side * unit.heading_y, unit.heading_y + side * unit.heading_x)


def _check_path(world: World, unit: Entity) -> None:
    counters = world.counters
    if (
        unit.route != Route.DIRECT
        and (counters.tick + unit.phase) % SHORTCUT_TICKS == 0
        and has_direct_path(world, unit)
    ):
        unit.route = Route.DIRECT
        unit.bumped = False
    if unit.route == Route.FIELD:
        unit.bumped = False
        return
    outdated = unit.map_version != counters.map_version and counters.tick >= unit.review_tick
    is_off_path = unit.bumped and not _is_next_leg_clear(world, unit)
    # The unit that it stepped round is still there, and would push it into the same corner again and again.
    if is_off_path and unit.map_version == counters.map_version:
        unit.stalled_s = PUSHED_OFF
    if outdated or is_off_path or (unit.bumped and unit.route == Route.DIRECT):
        request_path(world, unit)
    unit.bumped = False


def _is_next_leg_clear(world: World, unit: Entity) -> bool:
    return has_direct_path(world, unit) if unit.route == Route.DIRECT else _is_clear_to_waypoint(world, unit, 1)


def _waypoint(world: World, unit: Entity, ahead: int) -> int:
    return world.waypoints[slot_of(unit.id)].tiles[unit.legs_left - ahead]


def _is_clear_to_waypoint(world: World, unit: Entity, ahead: int) -> bool:
    tile = _waypoint(world, unit, ahead)
    return first_closed_tile(world, unit.x, unit.y, centre_x(tile), centre_y(tile), 1 << unit.mover) == 0


def _follow_waypoints(world: World, unit: Entity, speed: int) -> None:
    dx = centre_x(_waypoint(world, unit, 1)) - unit.x
    dy = centre_y(_waypoint(world, unit, 1)) - unit.y
    face(unit, dx, dy)
    distance = length(dx, dy)
    passed = distance <= max(WAYPOINT_REACHED, speed)
    # Many units cannot all touch the same waypoint, so one that is near it goes on as soon as the next is in line of
    # sight.
    if not passed and distance < WAYPOINT_SKIPPED_WITHIN and is_think_tick(world, unit):
        passed = _is_clear_to_waypoint(world, unit, 2) if unit.legs_left > 1 else has_direct_path(world, unit)
    if passed:
        unit.legs_left -= 1
        if unit.legs_left == 0:
            unit.route = Route.DIRECT
            request_path(world, unit)


def _follow_flow_field(world: World, unit: Entity) -> None:
    vector = world.flow_vectors[unit.field * GRID_TILES + tile_at(unit.x, unit.y)]
    if vector.x == AT_GOAL or (vector.x == 0 and vector.y == 0):
        unit.route = Route.UNPLANNED
        request_path(world, unit)
    else:
        face(unit, vector.x * HEADING_LENGTH, vector.y * HEADING_LENGTH)
