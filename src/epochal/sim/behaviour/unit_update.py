"""Decides what each unit does in this tick, from its order and stance. Workers and planes have systems of their own."""

from epochal.sim.abilities.conversion import convert_unasked
from epochal.sim.behaviour.exploring import keep_exploring
from epochal.sim.combat.attack import FLEE_DISTANCE, engage, withdraw_from
from epochal.sim.combat.auto_attack import auto_attack, breach_is_stale, start_breach
from epochal.sim.combat.healing import tend_wounded
from epochal.sim.combat.targeting import can_harm
from epochal.sim.kernel.access import (
    cargo_of,
    find_entity,
    has_bit,
    has_trait,
    is_think_tick,
    random_below,
    slot_of,
    stats_of,
)
from epochal.sim.kernel.constants import BAND_ROWS, GRID_TILES, THINK_TICKS, TICK_US, TILE
from epochal.sim.kernel.entity import Entity
from epochal.sim.kernel.enums import (
    ActionKind,
    EntityKind,
    EventKind,
    Formation,
    Layer,
    Posture,
    Queue,
    Route,
    Stance,
    Task,
)
from epochal.sim.kernel.fog import note_who_sees
from epochal.sim.kernel.geometry import gap_to, length
from epochal.sim.kernel.move_requests import face_as_ordered, set_goal, stop_moving
from epochal.sim.kernel.orders import abandon_order, finish_order
from epochal.sim.kernel.queues import enqueue, queue_action
from epochal.sim.kernel.runtime.intrinsics import prefetch, prefetch_item
from epochal.sim.kernel.runtime.threads import parallel_system
from epochal.sim.kernel.spatial_index import LOOK_AHEAD, bodies_of_band, entity_ahead
from epochal.sim.kernel.tiles import clamp_to_map, tile_of
from epochal.sim.kernel.traits import ABILITY_TASKS, WORK_TASKS, Trait, is_in
from epochal.sim.kernel.world import World
from epochal.sim.transport.boarding import wait_for_passengers

POST_TOLERANCE = TILE // 8
"""A unit farther than this from its post walks back to it."""


@parallel_system
def update_units(world: World, band: int) -> None:
    first, end = bodies_of_band(world, band)
    for index in range(first, end):
        _prefetch_units(world, index)
        _prefetch_surroundings(world, index, end - first)
        update_unit(world, world.entities[world.bodies[index].slot])


def _prefetch_units(world: World, index: int) -> None:
    """Most units wait, and need only their first cache line. That line tells which need the rest, and their foe."""
    prefetch(entity_ahead(world, index + LOOK_AHEAD), 1)
    later = entity_ahead(world, index)
    if not _is_waiting(world, later):
        prefetch(later, 3)
        prefetch(world.entities[slot_of(later.foe)], 3)


def _prefetch_surroundings(world: World, index: int, band_bodies: int) -> None:
    """Prefetch what lies a band below this body. Searches for foes reach there before this loop does."""
    body = world.bodies[index]
    row = min(body.y // TILE + BAND_ROWS, world.counters.height_tiles - 1)
    prefetch_item(world.bodies, index + band_bodies)
    prefetch_item(world.cell_starts, world.rows[row].offset + body.x // TILE)
    prefetch_item(world.sight, body.player * GRID_TILES + tile_of(body.x // TILE, row))


def _is_waiting(world: World, unit: Entity) -> bool:
    """Whether the unit stands until it can strike again, as it does for most of a battle."""
    return (unit.foe != 0) & (unit.cooldown_us > 0) & (unit.route == Route.STILL) & (not is_think_tick(world, unit))


def update_unit(world: World, unit: Entity) -> None:
    unit.cooldown_us = unit.cooldown_us - TICK_US if unit.cooldown_us > 0 else 0
    task = unit.order.task
    if unit.kind == EntityKind.BUILDING and is_think_tick(world, unit) and unit.layer != Layer.OFF_MAP:
        note_who_sees(world, unit)
    if unit.posture == Posture.FLYING:
        enqueue(world, unit, Queue.PLANES, 0)
    elif _is_waiting(world, unit):
        return
    elif task == Task.ATTACK_MOVE or task == Task.PATROL:
        if not _act_unasked(world, unit):
            _walk_to_goal(world, unit)
    elif task == Task.IDLE:
        _idle(world, unit)
    elif task == Task.MOVE:
        _walk_to_goal(world, unit)
    elif task == Task.ATTACK:
        _attack(world, unit)
    elif is_in(task, WORK_TASKS | ABILITY_TASKS):
        _hunt_or_work(world, unit)
    else:
        _do_rare_task(world, unit)


def _do_rare_task(world: World, unit: Entity) -> None:
    order = unit.order
    if order.task == Task.MEET:
        wait_for_passengers(world, unit)
    elif order.task == Task.UNLOAD:
        _go_to_unload(world, unit)
    elif keep_exploring(world, unit) and (
        unit.route == Route.STILL or unit.goal_x != order.x or unit.goal_y != order.y
    ):
        set_goal(world, unit, order.x, order.y, 0)


def _act_unasked(world: World, unit: Entity) -> bool:
    """Fight, heal or convert, as the unit sees fit. Returns whether it spends this tick on that."""
    stats = stats_of(world, unit)
    if stats.heal > 0 and unit.foe == 0 and tend_wounded(world, unit):
        return True
    if stats.conversion != 0 and convert_unasked(world, unit):
        return True
    return auto_attack(world, unit)


def _go_to_unload(world: World, carrier: Entity) -> None:
    stats = stats_of(world, carrier)
    is_near = gap_to(carrier, carrier.end_x, carrier.end_y) <= stats.unload_range
    if cargo_of(world, carrier).places_used == 0:
        finish_order(world, carrier)
    elif stats.speed == 0 or carrier.route == Route.ENDED:
        queue_action(world, carrier, ActionKind.UNLOAD)
    elif carrier.route == Route.STILL:
        set_goal(world, carrier, carrier.order.x, carrier.order.y, 0)
    elif carrier.slowed and is_think_tick(world, carrier) and is_near:
        # Other transports are in its way, so it unloads from where it is.
        queue_action(world, carrier, ActionKind.UNLOAD)


def _walk_to_goal(world: World, unit: Entity) -> None:
    order = unit.order
    if unit.route == Route.STILL or unit.goal_x != order.x or unit.goal_y != order.y:
        set_goal(world, unit, order.x, order.y, order.group)
    elif unit.route != Route.ENDED or (order.task != Task.MOVE and unit.cut_off and start_breach(world, unit)):
        return
    elif order.task == Task.PATROL and unit.queued_count == 0:
        order.x, unit.post_x = unit.post_x, order.x
        order.y, unit.post_y = unit.post_y, order.y
        # The way back needs a flow field of its own.
        order.group = -order.group
        stop_moving(unit, Posture.WALKING)
    else:
        enqueue(world, unit, Queue.EVENTS, EventKind.ARRIVED)
        face_as_ordered(unit)
        finish_order(world, unit)


def _attack(world: World, unit: Entity) -> None:
    target = find_entity(world, unit.order.target)
    if not can_harm(world, unit, target):
        finish_order(world, unit)
        return
    wall = find_entity(world, unit.foe)
    if wall.id != 0 and wall.id != target.id and not breach_is_stale(world, unit):
        if not engage(world, unit, wall, True, False):
            abandon_order(world, unit)
        return
    unit.foe = target.id
    if not engage(world, unit, target, True, True) and not (unit.cut_off and start_breach(world, unit)):
        abandon_order(world, unit)


def _hunt_or_work(world: World, unit: Entity) -> None:
    prey = find_entity(world, unit.foe)
    if prey.kind != EntityKind.ANIMAL:
        unit.foe = 0
        enqueue(world, unit, Queue.WORKERS, 0)
    elif not (can_harm(world, unit, prey) and engage(world, unit, prey, True, True)):
        abandon_order(world, unit)


def _idle(world: World, unit: Entity) -> None:
    if unit.kind == EntityKind.BUILDING:
        if unit.finished:
            auto_attack(world, unit)
        return
    if unit.kind == EntityKind.CARCASS or _act_unasked(world, unit):
        return
    if unit.route == Route.STILL or unit.route == Route.ENDED:
        stop_moving(unit, Posture.ROOTED if unit.stance == Stance.STAND_GROUND else Posture.RESTING)
    if not is_think_tick(world, unit):
        return
    attacker = find_entity(world, unit.attacker)
    if attacker.id != 0 and _withdraws(world, unit, attacker):
        unit.attacker = 0
        is_animal = unit.kind == EntityKind.ANIMAL
        withdraw_from(world, unit, attacker, world.constants.animal_flee_distance if is_animal else FLEE_DISTANCE)
    elif unit.route != Route.STILL:
        return
    elif unit.kind == EntityKind.ANIMAL:
        _wander(world, unit)
    elif _returns_to_post(unit) and length(unit.post_x - unit.x, unit.post_y - unit.y) > POST_TOLERANCE:
        unit.returns_left -= 1
        set_goal(world, unit, unit.post_x, unit.post_y, 0)


def _withdraws(world: World, unit: Entity, attacker: Entity) -> bool:
    """Whether an idle unit that has an attacker, and is not fighting it, runs away. Others hold their ground."""
    tick = world.counters.tick
    if tick >= unit.grudge_until_tick or unit.stance == Stance.STAND_GROUND or unit.stance == Stance.HOLD_FIRE:
        return False
    if unit.stance == Stance.SCOUT or unit.kind != EntityKind.UNIT:
        return unit.stance == Stance.SCOUT
    is_helpless = tick < unit.wary_until_tick or not has_bit(stats_of(world, unit).harms, attacker.family)
    # Nobody outruns an aircraft, and one could drive a whole army away.
    is_escapable = not has_trait(stats_of(world, attacker), Trait.AIRBORNE)
    return unit.stance == Stance.FIGHT_BACK or (is_helpless and is_escapable)


def _returns_to_post(unit: Entity) -> bool:
    in_formation = unit.formation != Formation.NONE and unit.stance != Stance.SCOUT
    return unit.returns_left > 0 and (unit.stance == Stance.GUARD or in_formation)


def _wander(world: World, animal: Entity) -> None:
    stats = stats_of(world, animal)
    if stats.wander > 0 and random_below(world, animal.id, 0, stats.wander_every_ticks) < THINK_TICKS:
        x = animal.post_x + random_below(world, animal.id, 1, 2 * stats.wander) - stats.wander
        y = animal.post_y + random_below(world, animal.id, 2, 2 * stats.wander) - stats.wander
        x, y = clamp_to_map(world, x, y)
        set_goal(world, animal, x, y, 0)
        animal.nearby_only = True
