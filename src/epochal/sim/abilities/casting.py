"""A unit's way to casting an ability: it walks into range, and waits until it is ready."""

from epochal.sim.combat.susceptibility import is_susceptible
from epochal.sim.kernel.access import caster_of, find_entity, stats_of, work_of
from epochal.sim.kernel.entity import Entity
from epochal.sim.kernel.enums import ActionKind, Posture, Route
from epochal.sim.kernel.geometry import gap_between, gap_to
from epochal.sim.kernel.move_requests import pursue, set_goal, stop_moving
from epochal.sim.kernel.orders import abandon_order, finish_order
from epochal.sim.kernel.queues import queue_action
from epochal.sim.kernel.world import World


def go_to_cast(world: World, unit: Entity) -> None:
    """Walk or wait for one tick, or queue the cast."""
    order = unit.order
    caster = caster_of(world, unit)
    ability = world.constants.abilities[order.option]
    target = find_entity(world, order.target)
    if order.option == 0:
        if world.counters.tick >= caster.ready_tick:
            finish_order(world, unit)
    elif order.target != 0 and not is_susceptible(world, order.option, unit.player, target):
        finish_order(world, unit)
    elif ability.heals:
        _heal(world, unit, target)
    elif ability.has_any_range or _gap_to_goal(unit, target) <= (ability.range or stats_of(world, unit).cast_range):
        stop_moving(unit, Posture.ROOTED)
        if world.counters.tick >= caster.ready_tick:
            queue_action(world, unit, ActionKind.CAST)
    elif not _approach(world, unit, target):
        abandon_order(world, unit)


def _gap_to_goal(unit: Entity, target: Entity) -> int:
    return gap_between(unit, target) if target.id != 0 else gap_to(unit, unit.order.x, unit.order.y)


def _approach(world: World, unit: Entity, target: Entity) -> bool:
    if target.id != 0:
        return pursue(world, unit, target)
    if unit.route == Route.STILL:
        set_goal(world, unit, unit.order.x, unit.order.y, 0)
    return unit.route != Route.ENDED


def _heal(world: World, healer: Entity, patient: Entity) -> None:
    """`combat/auras.py` gives the healing."""
    work_of(world, healer).patient = patient.id
    if patient.hp >= patient.max_hp:
        finish_order(world, healer)
    elif gap_between(healer, patient) <= stats_of(world, healer).heal_range:
        stop_moving(healer, Posture.RESTING)
    elif not pursue(world, healer, patient):
        abandon_order(world, healer)
