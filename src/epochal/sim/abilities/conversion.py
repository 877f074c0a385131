"""Conversion: a priest walks into range, chants, and then tries at intervals to win its subject over."""

from epochal.sim.combat.attack import FLEE_DISTANCE, withdraw_from
from epochal.sim.combat.auto_attack import NO_CHASE_TICKS
from epochal.sim.combat.susceptibility import converts_type_of, is_convertible
from epochal.sim.kernel.access import (
    cargo_of,
    caster_of,
    find_entity,
    has_bit,
    is_think_tick,
    random_below,
    site_of,
    stats_of,
)
from epochal.sim.kernel.constants import RATIO_ONE, TILE
from epochal.sim.kernel.entity import Entity
from epochal.sim.kernel.enums import ActionKind, EntityKind, EventKind, Layer, Posture, Stance, StatusKind, Task
from epochal.sim.kernel.events import emit
from epochal.sim.kernel.fog import is_seen
from epochal.sim.kernel.geometry import gap_between, gap_to, length
from epochal.sim.kernel.lifecycle import set_carrier, set_owner
from epochal.sim.kernel.move_requests import face, pursue, stop_moving
from epochal.sim.kernel.orders import abandon_order, clear_order_queue, finish_order
from epochal.sim.kernel.queues import queue_action
from epochal.sim.kernel.spatial_index import FOOTPRINT_MARGIN, bodies_near, players_near, rows_near
from epochal.sim.kernel.statuses import status_strength
from epochal.sim.kernel.tiles import is_open, tile_at
from epochal.sim.kernel.traits import FIGHTING_STANCES, is_in
from epochal.sim.kernel.world import World

CHANT_SLACK = TILE // 2
"""A chant goes on while its subject is this much out of range, so that a small push does not end it."""


def convert_as_ordered(world: World, priest: Entity) -> None:
    target = find_entity(world, priest.order.target)
    if not is_convertible(world, priest, target):
        finish_order(world, priest)
    elif not _work_on(world, priest, target, True):
        abandon_order(world, priest)


def convert_unasked(world: World, priest: Entity) -> bool:
    """Choose, keep or drop a subject, and work on it. Returns whether the priest spends this tick on that."""
    caster = caster_of(world, priest)
    subject = find_entity(world, caster.subject)
    if not _is_worth_trying(world, priest, subject):
        subject = _choose_subject(world, priest) if is_think_tick(world, priest) else world.entities[0]
    if subject.id != 0 and _work_on(world, priest, subject, _may_walk(world, priest)):
        return True
    if caster.subject != 0:
        priest.wary_until_tick = world.counters.tick + NO_CHASE_TICKS * priest.cut_off
        caster.subject = priest.goal_id = 0
        stop_moving(priest, Posture.RESTING)
    return False


def complete_conversion(world: World, priest: Entity) -> None:
    """Carry out an attempt that has succeeded, unless the priest or its subject has just changed sides."""
    caster = caster_of(world, priest)
    subject = find_entity(world, caster.subject)
    if not _can_be_won(world, priest, subject):
        return
    ability = world.constants.abilities[stats_of(world, priest).conversion]
    caster.power -= ability.power
    caster.ready_tick = world.counters.tick + ability.busy_ticks
    caster.subject = priest.attacker = 0
    _take_over(world, priest, subject)
    _take_neighbours(world, priest, subject)
    if priest.order.task == Task.CONVERT:
        finish_order(world, priest)
    if priest.order.task == Task.IDLE and priest.stance == Stance.SCOUT:
        withdraw_from(world, priest, subject, FLEE_DISTANCE)


def _take_neighbours(world: World, priest: Entity, subject: Entity) -> None:
    radius = world.rules[priest.player].conversion_radius
    first_row, end_row = rows_near(world, subject.y, radius + FOOTPRINT_MARGIN)
    for row in range(first_row, end_row if radius > 0 else 0):
        first, end = bodies_near(world, row, subject.x, radius + FOOTPRINT_MARGIN)
        for index in range(first, end):
            other = world.entities[world.bodies[index].slot]
            if _can_be_won(world, priest, other) and gap_to(other, subject.x, subject.y) <= radius:
                _take_over(world, priest, other)


def _take_over(world: World, priest: Entity, entity: Entity) -> None:
    """Those inside change sides too, if the priest could convert them. `hand_over.py` sees to the others."""
    set_carrier(world, entity, 0)
    _change_side(world, priest, entity)
    for slot in range(1, world.counters.slots_used + 1 if cargo_of(world, entity).places_used > 0 else 0):
        if world.cargo[slot].carrier == entity.id:
            passenger = world.entities[slot]
            if passenger.layer == Layer.OFF_MAP and converts_type_of(world, priest, passenger):
                passenger.x = entity.x
                passenger.y = entity.y
                _change_side(world, priest, passenger)
    is_shut_in = not is_open(world, tile_at(entity.x, entity.y), entity.mover)
    if entity.kind == EntityKind.BUILDING or stats_of(world, entity).places > 0 or is_shut_in:
        queue_action(world, entity, ActionKind.HAND_OVER)


def _change_side(world: World, priest: Entity, entity: Entity) -> None:
    old_owner = entity.player
    clear_order_queue(world, entity)
    abandon_order(world, entity)
    site_of(world, entity).seen_by |= (entity.kind == EntityKind.BUILDING) << old_owner
    set_owner(world, entity, priest.player)
    entity.hidden_from &= ~world.players[priest.player].sees_with
    event = emit(world, EventKind.CONVERTED, entity)
    event.amount = old_owner
    event.source = priest.id
    event.source_type = priest.type
    event.source_player = priest.player
    event.source_tag = priest.tag


def _work_on(world: World, priest: Entity, subject: Entity, may_walk: bool) -> bool:
    """Approach or chant for one tick. Returns False if the priest gives up."""
    caster = caster_of(world, priest)
    stats = stats_of(world, priest)
    tick = world.counters.tick
    is_chanting = caster.subject == subject.id and caster.chant_tick == tick - 1
    caster.subject = subject.id
    ability = world.constants.abilities[stats.conversion]
    if gap_between(priest, subject) > (ability.range or stats.cast_range) + CHANT_SLACK * is_chanting:
        return may_walk and pursue(world, priest, subject)
    if not _can_be_won(world, priest, subject):
        return False
    stop_moving(priest, Posture.ROOTED)
    face(priest, subject.x - priest.x, subject.y - priest.y)
    if not _is_ready(world, priest):
        return stats.power_recovery > 0 or caster.power >= ability.power
    caster.chant_tick = tick
    caster.chanted_ticks = caster.chanted_ticks + 1 if is_chanting else 0
    overtime = caster.chanted_ticks - ability.delay_ticks
    if overtime >= 0 and overtime % ability.every_ticks == 0:
        chance = ability.chance_ratio * stats_of(world, subject).conversion_ratio // RATIO_ONE
        chance = chance * world.rules[subject.player].conversion_ratio
        if random_below(world, priest.id, 0, RATIO_ONE * RATIO_ONE) < chance:
            queue_action(world, priest, ActionKind.CONVERT)
    return True


def _can_be_won(world: World, priest: Entity, target: Entity) -> bool:
    return is_convertible(world, priest, target) and status_strength(world, target, StatusKind.NO_CONVERSION) == 0


def _is_ready(world: World, priest: Entity) -> bool:
    caster = caster_of(world, priest)
    cost = world.constants.abilities[stats_of(world, priest).conversion].power
    return caster.power >= cost and world.counters.tick >= caster.ready_tick


def _may_walk(world: World, priest: Entity) -> bool:
    is_free = priest.stance == Stance.AGGRESSIVE or priest.order.task != Task.IDLE
    return is_free and world.counters.tick >= priest.wary_until_tick


def _reach(world: World, priest: Entity) -> int:
    stats = stats_of(world, priest)
    cast_range = world.constants.abilities[stats.conversion].range or stats.cast_range
    return max(cast_range, stats.sight if _may_walk(world, priest) else 0)


def _is_worth_trying(world: World, priest: Entity, target: Entity) -> bool:
    if not (_can_be_won(world, priest, target) and _is_ready(world, priest) and is_seen(world, priest.player, target)):
        return False
    return gap_between(priest, target) <= _reach(world, priest) + CHANT_SLACK * (
        caster_of(world, priest).subject == target.id
    )


def _choose_subject(world: World, priest: Entity) -> Entity:
    """Its attacker if it can, or else the nearest enemy if its stance picks targets."""
    if not _is_ready(world, priest) or priest.stance == Stance.HOLD_FIRE:
        return world.entities[0]
    attacker = find_entity(world, priest.attacker)
    if world.counters.tick < priest.grudge_until_tick and _is_worth_trying(world, priest, attacker):
        return attacker
    enemies = world.players[priest.player].enemies
    reach = _reach(world, priest) + priest.radius + FOOTPRINT_MARGIN
    if not is_in(priest.stance, FIGHTING_STANCES) or players_near(world, priest.x, priest.y, reach) & enemies == 0:
        return world.entities[0]
    best = 0
    best_distance = reach
    first_row, end_row = rows_near(world, priest.y, reach)
    for row in range(first_row, end_row):
        first, end = bodies_near(world, row, priest.x, reach)
        for index in range(first, end):
            body = world.bodies[index]
            distance = length(body.x - priest.x, body.y - priest.y) if has_bit(enemies, body.player) else reach
            if distance < best_distance and _is_worth_trying(world, priest, world.entities[body.slot]):
                best = body.slot
                best_distance = distance
    return world.entities[best]
