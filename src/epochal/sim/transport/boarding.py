"""Boarding: passengers and their transport both go to a meeting point, where it waits until all are inside."""

from epochal.sim.kernel.access import cargo_of, find_entity, flight_of, has_trait, is_think_tick, stats_of
from epochal.sim.kernel.constants import TILE
from epochal.sim.kernel.entity import Entity
from epochal.sim.kernel.enums import ActionKind, EventKind, Layer, Posture, Route, Task
from epochal.sim.kernel.events import emit
from epochal.sim.kernel.geometry import gap_between, length
from epochal.sim.kernel.lifecycle import places_needed, refuel, set_carrier, set_layer
from epochal.sim.kernel.move_requests import follow, is_cut_off, set_goal, stop_moving
from epochal.sim.kernel.orders import CARRIER_WAIT_TICKS, abandon_order, finish_order, suspend_orders
from epochal.sim.kernel.queues import queue_action
from epochal.sim.kernel.runtime.compiler import system
from epochal.sim.kernel.stats import TypeStats
from epochal.sim.kernel.terrain import CLEAR_BIT
from epochal.sim.kernel.tiles import is_line_clear
from epochal.sim.kernel.traits import Trait
from epochal.sim.kernel.world import World


def has_places(world: World, carrier: Entity, passenger: TypeStats) -> bool:
    """Whether the carrier takes this type, and has room for one."""
    stats = stats_of(world, carrier)
    free = stats.places - cargo_of(world, carrier).places_used
    is_there = carrier.finished and carrier.layer != Layer.OFF_MAP
    return is_there and stats.carrier_kind & passenger.boards != 0 and free >= places_needed(passenger)


def go_to_board(world: World, unit: Entity) -> None:
    """Walk or wait for one tick, or queue the boarding.

    The order's position is the unit's meeting point. Until it has one, it calls the transport whenever that is free.
    """
    carrier = find_entity(world, unit.order.target)
    if carrier.player != unit.player or not has_places(world, carrier, stats_of(world, unit)):
        abandon_order(world, unit)
    elif _is_in_range(world, unit, carrier):
        queue_action(world, unit, ActionKind.BOARD)
    elif is_expected(unit, carrier):
        _go_to_meeting(world, unit, carrier)
    elif stats_of(world, carrier).speed == 0:
        _approach(world, unit, carrier)
    elif carrier.order.task == Task.IDLE or is_ferrying(carrier):
        stop_moving(unit, Posture.RESTING)
        if carrier.order.task == Task.IDLE and is_think_tick(world, unit):
            queue_action(world, unit, ActionKind.CALL_CARRIER)
    else:
        abandon_order(world, unit)


def is_ferrying(carrier: Entity) -> bool:
    """Whether a transport is picking passengers up or putting them down. Others then wait for their turn."""
    return carrier.order.task == Task.MEET or carrier.order.task == Task.UNLOAD


def is_expected(unit: Entity, carrier: Entity) -> bool:
    """Whether the transport is meeting this passenger."""
    apart = length(unit.order.x - carrier.order.x, unit.order.y - carrier.order.y)
    return carrier.order.task == Task.MEET and apart <= TILE


def _go_to_meeting(world: World, unit: Entity, carrier: Entity) -> None:
    if is_think_tick(world, unit):
        queue_action(world, unit, ActionKind.HOLD_CARRIER)
    if carrier.route == Route.ENDED:
        _approach(world, unit, carrier)
    elif unit.route == Route.STILL or unit.goal_id != 0:
        set_goal(world, unit, unit.order.x, unit.order.y, unit.order.group)


def _approach(world: World, unit: Entity, carrier: Entity) -> None:
    if is_cut_off(unit) and unit.goal_id == carrier.id:
        abandon_order(world, unit)
        return
    if unit.route == Route.ENDED:
        stop_moving(unit, Posture.RESTING)
    follow(world, unit, carrier, 0)


def wait_for_passengers(world: World, carrier: Entity) -> None:
    if world.counters.tick > cargo_of(world, carrier).waits_until_tick:
        finish_order(world, carrier)
    elif carrier.route == Route.STILL:
        set_goal(world, carrier, carrier.order.x, carrier.order.y, 0)


def hold_carrier(world: World, unit: Entity) -> None:
    cargo_of(world, find_entity(world, unit.order.target)).waits_until_tick = world.counters.tick + CARRIER_WAIT_TICKS


def board(world: World, unit: Entity) -> None:
    """Take the unit off the map, unless another has just taken its places or the runway."""
    if unit.hp == 0:
        return
    if unit.posture == Posture.FLYING:
        base = cargo_of(world, find_entity(world, cargo_of(world, unit).carrier))
        if world.counters.tick < base.waits_until_tick:
            return
        base.waits_until_tick = world.counters.tick + world.constants.runway_ticks
        flight_of(world, unit).altitude_percent = 0
        abandon_order(world, unit)
    elif has_places(world, find_entity(world, unit.order.target), stats_of(world, unit)):
        set_carrier(world, unit, unit.order.target)
        suspend_orders(world, unit)
    else:
        return
    emit(world, EventKind.BOARDED, unit)
    set_layer(world, unit, Layer.OFF_MAP)


@system
def park_new_plane(world: World, plane_id: int, base_id: int) -> None:
    plane = find_entity(world, plane_id)
    flight_of(world, plane).altitude_percent = 0
    set_carrier(world, plane, base_id)
    set_layer(world, plane, Layer.OFF_MAP)


@system
def put_on_map(world: World, count: int) -> None:
    """Put each passenger in `world.batch` at its position there. A plane takes off, and keeps its base."""
    for index in range(count):
        row = world.batch[index]
        unit = find_entity(world, row.id)
        unit.x = unit.second_x = unit.post_x = row.x
        unit.y = unit.second_y = unit.post_y = row.y
        set_layer(world, unit, stats_of(world, unit).layer)
        if unit.posture == Posture.FLYING:
            refuel(world, unit)
        else:
            set_carrier(world, unit, 0)
            finish_order(world, unit)
        emit(world, EventKind.UNLOADED, unit)


def _is_in_range(world: World, unit: Entity, carrier: Entity) -> bool:
    stats = stats_of(world, carrier)
    if gap_between(unit, carrier) > max(stats.load_range, world.constants.work_reach):
        return False
    is_by_air = has_trait(stats, Trait.AIRBORNE) or has_trait(stats_of(world, unit), Trait.AIRBORNE)
    return is_by_air or is_line_clear(world, unit.x, unit.y, carrier, CLEAR_BIT)
