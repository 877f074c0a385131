"""What each unit does this tick, from its order and its stance. Citizens at work are handed on to `workers.py`."""

from epochal.sim.combat.attack import engage, run_from
from epochal.sim.combat.auto_attack import breach_is_stale, keep_watch, start_breach
from epochal.sim.combat.healing import heal_friends
from epochal.sim.combat.targeting import can_harm
from epochal.sim.kernel.access import draw, find, stats_of, thinks_now
from epochal.sim.kernel.compiler import system
from epochal.sim.kernel.constants import THINK_TICKS, TICK_US, TILE
from epochal.sim.kernel.entity import Entity
from epochal.sim.kernel.enums import Formation, Happening, Kind, Posture, Route, Stance, Task
from epochal.sim.kernel.events import emit
from epochal.sim.kernel.geometry import length
from epochal.sim.kernel.navigation import halt, head_for
from epochal.sim.kernel.orders import abandon_order, finish_order
from epochal.sim.kernel.spatial_index import entity_of_body
from epochal.sim.kernel.tiles import on_map
from epochal.sim.kernel.world import World

FLIGHT = 6 * TILE
OFF_POST = TILE // 8


@system
def act(world: World) -> None:
    world.worker_count = 0
    for index in range(world.body_count):
        unit = entity_of_body(world, index)
        unit.cooldown_us = unit.cooldown_us - TICK_US if unit.cooldown_us > 0 else 0
        # Most of a battle is spent waiting to strike again, which needs no look at the foe.
        if unit.foe != 0 and unit.cooldown_us > 0 and unit.route == Route.STILL and not thinks_now(world, unit):
            continue
        task = unit.order.task
        if task == Task.MOVE:
            _march(world, unit)
        elif task == Task.ATTACK:
            _attack(world, unit)
        elif task >= Task.GATHER:
            _hunt_or_work(world, unit, world.bodies[index].slot)
        elif unit.finished and unit.kind != Kind.CARCASS and not keep_watch(world, unit):
            if task != Task.IDLE:
                _march(world, unit)
            elif unit.kind != Kind.BUILDING:
                _idle(world, unit)
        if stats_of(world, unit).heal > 0 and unit.finished:
            heal_friends(world, unit)


def _march(world: World, unit: Entity) -> None:
    order = unit.order
    if unit.route == Route.STILL or unit.goal_x != order.x or unit.goal_y != order.y:
        head_for(world, unit, order.x, order.y, order.group)
    elif unit.route != Route.ENDED or (order.task != Task.MOVE and unit.cut_off and start_breach(world, unit)):
        return
    elif order.task == Task.PATROL and unit.queued_count == 0:
        order.x, unit.post_x = unit.post_x, order.x
        order.y, unit.post_y = unit.post_y, order.y
        # The way back needs a flow field of its own.
        order.group = -order.group
        halt(unit, Posture.WALKING)
    else:
        emit(world, Happening.ARRIVED, unit)
        finish_order(world, unit)


def _attack(world: World, unit: Entity) -> None:
    target = find(world, unit.order.target)
    if not can_harm(world, unit, target):
        finish_order(world, unit)
        return
    wall = find(world, unit.foe)
    if wall.id != 0 and wall.id != target.id and not breach_is_stale(world, unit):
        if not engage(world, unit, wall, True, False):
            abandon_order(world, unit)
        return
    unit.foe = target.id
    if not engage(world, unit, target, True, True) and not (unit.cut_off and start_breach(world, unit)):
        abandon_order(world, unit)


def _hunt_or_work(world: World, unit: Entity, slot: int) -> None:
    prey = find(world, unit.foe)
    if prey.kind != Kind.ANIMAL:
        unit.foe = 0
        world.workers[world.worker_count] = slot
        world.worker_count += 1
    elif not (can_harm(world, unit, prey) and engage(world, unit, prey, True, True)):
        abandon_order(world, unit)


def _idle(world: World, unit: Entity) -> None:
    if unit.route == Route.STILL or unit.route == Route.ENDED:
        halt(unit, Posture.ROOTED if unit.stance == Stance.STAND_GROUND else Posture.RESTING)
    if not thinks_now(world, unit):
        return
    attacker = find(world, unit.attacker)
    if unit.stance == Stance.SCOUT and attacker.id != 0:
        unit.attacker = 0
        run_from(world, unit, attacker, FLIGHT)
    elif unit.route != Route.STILL:
        return
    elif unit.kind == Kind.ANIMAL:
        _wander(world, unit)
    elif _keeps_post(unit) and length(unit.post_x - unit.x, unit.post_y - unit.y) > OFF_POST:
        unit.returns_left -= 1
        head_for(world, unit, unit.post_x, unit.post_y, 0)


def _keeps_post(unit: Entity) -> bool:
    in_formation = unit.formation != Formation.NONE and unit.stance != Stance.SCOUT
    return unit.returns_left > 0 and (unit.stance == Stance.GUARD or in_formation)


def _wander(world: World, animal: Entity) -> None:
    stats = stats_of(world, animal)
    if stats.wander > 0 and draw(world, stats.wander_every_ticks) < THINK_TICKS:
        x = animal.post_x + draw(world, 2 * stats.wander) - stats.wander
        y = animal.post_y + draw(world, 2 * stats.wander) - stats.wander
        x, y = on_map(world, x, y)
        head_for(world, animal, x, y, 0)
        animal.nearby_only = True
