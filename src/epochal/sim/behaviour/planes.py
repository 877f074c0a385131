"""Decides where each plane steers and what it fires at. `movement/move.py` then moves it along its heading."""

from epochal.sim.behaviour.exploring import keep_exploring
from epochal.sim.combat.attack import is_ready_to_strike, strike
from epochal.sim.combat.targeting import can_harm, choose_foe, is_overkill
from epochal.sim.kernel.access import cargo_of, find_entity, flight_of, has_bit, is_think_tick, stats_of
from epochal.sim.kernel.constants import HALF_TILE, RATIO_ONE, TILE
from epochal.sim.kernel.entity import Entity
from epochal.sim.kernel.enums import ActionKind, EntityKind, EventKind, Stance, Task
from epochal.sim.kernel.events import emit
from epochal.sim.kernel.fog import is_visible
from epochal.sim.kernel.geometry import gap_between, gap_to, length, scale
from epochal.sim.kernel.lifecycle import queue_removal, set_carrier
from epochal.sim.kernel.orders import abandon_order, clear_order_queue, finish_order
from epochal.sim.kernel.queues import queue_action
from epochal.sim.kernel.runtime.compiler import system
from epochal.sim.kernel.spatial_index import FOOTPRINT_MARGIN, bodies_near, rows_near
from epochal.sim.kernel.tiles import clamp_to_map
from epochal.sim.kernel.traits import PEACEFUL_STANCES, is_in
from epochal.sim.kernel.world import World
from epochal.sim.movement.plane_steering import ORBIT_RADII, circle, is_ahead, steer_towards, turning_radius
from epochal.sim.transport.boarding import has_places

CLIMB_PERCENT_PER_TICK = 2
LANDING_SHARPNESS = 4
"""A plane that is cleared to land turns this many times as fast, so that it cannot miss its base."""
APPROACH_DISTANCE = 3 * TILE
"""It descends over this distance."""
BLAST_MARGIN = 2 * TILE
"""Friends may walk this far while a bomb falls."""


@system
def update_planes(world: World) -> None:
    for index in range(world.plane_count):
        update_plane(world, world.entities[world.planes[index]])
    world.plane_count = 0


def update_plane(world: World, plane: Entity) -> None:
    flight = flight_of(world, plane)
    flight.fuel_ticks = max(flight.fuel_ticks - 1, -world.constants.reserve_ticks)
    flight.altitude_percent = min(flight.altitude_percent + CLIMB_PERCENT_PER_TICK, 100)
    if flight.fuel_ticks <= 0 and plane.order.task != Task.BOARD:
        clear_order_queue(world, plane)
        abandon_order(world, plane)
        plane.order.task = Task.BOARD
    task = plane.order.task
    if task == Task.BOARD:
        _return_to_base(world, plane)
    elif task == Task.ATTACK:
        target = find_entity(world, plane.order.target)
        if can_harm(world, plane, target):
            _attack(world, plane, target)
        else:
            finish_order(world, plane)
    elif task == Task.EXPLORE:
        if keep_exploring(world, plane):
            steer_towards(world, plane, plane.order.x, plane.order.y, 1)
    elif task == Task.MOVE or not _attack_unasked(world, plane):
        _fly_on(world, plane)


def find_base(world: World, plane: Entity) -> None:
    """Give a plane without a base the nearest that has room. If there is none, it crashes when its reserve is used."""
    best = world.entities[0]
    for index in range(world.air_base_count):
        base = find_entity(world, world.air_bases[index])
        is_open_to_it = base.player == plane.player and has_places(world, base, stats_of(world, plane))
        if is_open_to_it and (best.id == 0 or gap_between(plane, base) < gap_between(plane, best)):
            best = base
    if best.id != 0:
        set_carrier(world, plane, best.id)
    elif flight_of(world, plane).fuel_ticks <= -world.constants.reserve_ticks and plane.hp > 0:
        plane.hp = 0
        queue_removal(world, plane)


def _fly_on(world: World, plane: Entity) -> None:
    order = plane.order
    if order.task == Task.IDLE:
        circle(world, plane, plane.post_x, plane.post_y)
        return
    x, y = clamp_to_map(world, order.x, order.y)
    steer_towards(world, plane, x, y, 1)
    if length(x - plane.x, y - plane.y) <= max(TILE, turning_radius(world, plane) // 2):
        emit(world, EventKind.ARRIVED, plane)
        finish_order(world, plane)


def _attack_unasked(world: World, plane: Entity) -> bool:
    """Choose, keep or drop a foe, and attack it. Returns whether the plane has one."""
    foe = find_entity(world, plane.foe)
    if is_think_tick(world, plane) or (plane.foe != 0 and not can_harm(world, plane, foe)):
        foe = _review_foe(world, plane, foe)
        plane.foe = foe.id
    if foe.id != 0 and _endangers_friends(world, plane, foe):
        foe = world.entities[0]
        plane.foe = 0
    if foe.id != 0:
        _attack(world, plane, foe)
    return foe.id != 0


def _endangers_friends(world: World, plane: Entity, foe: Entity) -> bool:
    """Whether a bomb that spares nobody would hit one of the plane's own side."""
    stats = stats_of(world, plane)
    if stats.friendly_fire < RATIO_ONE:
        return False
    reach = stats.splash + BLAST_MARGIN
    first_row, end_row = rows_near(world, foe.y, reach + FOOTPRINT_MARGIN)
    for row in range(first_row, end_row):
        first, end = bodies_near(world, row, foe.x, reach + FOOTPRINT_MARGIN)
        for index in range(first, end):
            body = world.bodies[index]
            is_friend = has_bit(world.players[plane.player].friends, body.player) and has_bit(stats.harms, body.family)
            if is_friend and length(body.x - foe.x, body.y - foe.y) <= reach + body.radius:
                return True
    return False


def _review_foe(world: World, plane: Entity, foe: Entity) -> Entity:
    stats = stats_of(world, plane)
    has_grudge = world.counters.tick < plane.grudge_until_tick
    attacker = find_entity(world, plane.attacker if has_grudge else 0)
    if not is_in(plane.stance, PEACEFUL_STANCES):
        is_known = has_grudge or foe.kind == EntityKind.BUILDING or is_visible(world, plane.player, foe.x, foe.y)
        is_known = is_known and not has_bit(foe.hidden_from, plane.player)
        if can_harm(world, plane, foe) and is_known and not is_overkill(world, plane, foe):
            return foe
        if can_harm(world, plane, attacker) and not has_bit(attacker.hidden_from, plane.player):
            return attacker
        spotted = choose_foe(world, plane, max(stats.sight, stats.range), False)
        if spotted != 0 and plane.stance != Stance.FIGHT_BACK:
            return find_entity(world, spotted)
    if attacker.id != 0 and plane.order.task == Task.IDLE and plane.stance != Stance.HOLD_FIRE:
        _fly_off(world, plane, attacker)
    return world.entities[0]


def _fly_off(world: World, plane: Entity, attacker: Entity) -> None:
    """Move the point that the plane circles to where its circles are out of the attacker's range."""
    distance = stats_of(world, attacker).range + (ORBIT_RADII + 1) * turning_radius(world, plane)
    dx = plane.x - attacker.x
    dy = plane.y - attacker.y
    gap = max(length(dx, dy), 1)
    x, y = clamp_to_map(world, attacker.x + scale(dx, distance, gap), attacker.y + scale(dy, distance, gap))
    plane.post_x = x
    plane.post_y = y
    plane.attacker = 0


def _attack(world: World, plane: Entity, foe: Entity) -> None:
    stats = stats_of(world, plane)
    plane.foe = foe.id
    steer_towards(world, plane, foe.x, foe.y, 1)
    is_in_range = stats.min_range <= gap_between(plane, foe) <= stats.range
    has_climbed = flight_of(world, plane).altitude_percent == 100
    if is_in_range and has_climbed and is_ahead(world, plane, foe) and is_ready_to_strike(world, plane, foe):
        strike(world, plane, foe)


def _return_to_base(world: World, plane: Entity) -> None:
    flight = flight_of(world, plane)
    base = find_entity(world, cargo_of(world, plane).carrier)
    if base.id == 0:
        if flight.fuel_ticks > 0:
            abandon_order(world, plane)
        elif is_think_tick(world, plane):
            queue_action(world, plane, ActionKind.FIND_BASE)
        circle(world, plane, plane.post_x, plane.post_y)
        return
    radius = turning_radius(world, plane)
    gap = gap_to(base, plane.x, plane.y)
    if world.counters.tick < cargo_of(world, base).waits_until_tick:
        circle(world, plane, base.x, base.y)
    elif gap <= max(HALF_TILE, radius // LANDING_SHARPNESS):
        queue_action(world, plane, ActionKind.BOARD)
    else:
        steer_towards(world, plane, base.x, base.y, LANDING_SHARPNESS if gap <= ORBIT_RADII * radius else 1)
        lowest = flight.altitude_percent - 2 * CLIMB_PERCENT_PER_TICK
        flight.altitude_percent = max(min(flight.altitude_percent, 100 * gap // APPROACH_DISTANCE), lowest)
