"""Turns a walker along its route, and notices when the route has stopped being good."""

from epochal.sim.kernel.access import slot_of, thinks_now
from epochal.sim.kernel.constants import GRID_TILES, HEADING, THINK_TICKS, TILE
from epochal.sim.kernel.entity import Entity
from epochal.sim.kernel.enums import Posture, Route
from epochal.sim.kernel.geometry import length
from epochal.sim.kernel.navigation import PUSHED_OFF, has_straight_way, request_plan
from epochal.sim.kernel.tiles import centre_x, centre_y, first_closed, tile_at
from epochal.sim.kernel.world import World
from epochal.sim.pathfinding.flow_field import AT_GOAL

LEG_REACHED = TILE // 8
LEG_SKIPPED_WITHIN = 2 * TILE
VEER = 3
"""Steps to the side for each step forward."""
SHORTCUT_TICKS = 5 * THINK_TICKS


def steer(world: World, unit: Entity, speed: int) -> None:
    if thinks_now(world, unit):
        _review(world, unit)
    if unit.route == Route.DIRECT:
        face(unit, unit.end_x - unit.x, unit.end_y - unit.y)
        if unit.slowed and unit.posture >= Posture.CHASING and not unit.cut_off:
            _veer(unit)
    elif unit.route == Route.LEGS:
        _follow_legs(world, unit, speed)
    else:
        _follow_field(world, unit)


def face(unit: Entity, dx: int, dy: int) -> None:
    distance = length(dx, dy)
    if distance > 0:
        unit.heading_x = dx * HEADING // distance
        unit.heading_y = dy * HEADING // distance


def _veer(unit: Entity) -> None:
    """Held up behind its own front rank, an attacker works along it, always the same way, to find an opening."""
    side = VEER if unit.phase & 1 else -VEER
    face(unit, unit.heading_x - side * unit.heading_y, unit.heading_y + side * unit.heading_x)


def _review(world: World, unit: Entity) -> None:
    counters = world.counters
    if (
        unit.route != Route.DIRECT
        and (counters.tick + unit.phase) % SHORTCUT_TICKS == 0
        and has_straight_way(world, unit)
    ):
        unit.route = Route.DIRECT
        unit.bumped = False
    if unit.route == Route.FIELD:
        unit.bumped = False
        return
    outdated = unit.map_version != counters.map_version and counters.tick >= unit.review_tick
    is_off_its_way = unit.bumped and not _sees_ahead(world, unit)
    # Whoever it stepped round is still there, and would push it into the same corner again and again.
    if is_off_its_way and unit.map_version == counters.map_version:
        unit.stalled_s = PUSHED_OFF
    if outdated or is_off_its_way or (unit.bumped and unit.route == Route.DIRECT):
        request_plan(world, unit)
    unit.bumped = False


def _sees_ahead(world: World, unit: Entity) -> bool:
    return has_straight_way(world, unit) if unit.route == Route.DIRECT else _sees_leg(world, unit, 1)


def _leg(world: World, unit: Entity, ahead: int) -> int:
    return world.legs[slot_of(unit.id)].tiles[unit.legs_left - ahead]


def _sees_leg(world: World, unit: Entity, ahead: int) -> bool:
    tile = _leg(world, unit, ahead)
    return first_closed(world, unit.x, unit.y, centre_x(tile), centre_y(tile), 1 << unit.player) == 0


def _follow_legs(world: World, unit: Entity, speed: int) -> None:
    dx = centre_x(_leg(world, unit, 1)) - unit.x
    dy = centre_y(_leg(world, unit, 1)) - unit.y
    face(unit, dx, dy)
    distance = length(dx, dy)
    passed = distance <= max(LEG_REACHED, speed)
    # Many units cannot all touch the same corner, so one who is near it goes on as soon as the way is clear.
    if not passed and distance < LEG_SKIPPED_WITHIN and thinks_now(world, unit):
        passed = _sees_leg(world, unit, 2) if unit.legs_left > 1 else has_straight_way(world, unit)
    if passed:
        unit.legs_left -= 1
        if unit.legs_left == 0:
            unit.route = Route.DIRECT
            request_plan(world, unit)


def _follow_field(world: World, unit: Entity) -> None:
    arrow = world.arrows[unit.field * GRID_TILES + tile_at(unit.x, unit.y)]
    if arrow.x == AT_GOAL or (arrow.x == 0 and arrow.y == 0):
        unit.route = Route.UNPLANNED
        request_plan(world, unit)
    else:
        face(unit, arrow.x * HEADING, arrow.y * HEADING)
