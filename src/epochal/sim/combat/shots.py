"""Launches shots, and lands those that are due, with their splash.

Shots land only after every unit has attacked, so the order in which units are updated gives none an advantage.
"""

from epochal.sim.combat.alarm import raise_alarm
from epochal.sim.combat.attack import aim_at
from epochal.sim.combat.damage import hurt, is_harmable, weapon_damage
from epochal.sim.combat.targeting import is_overkill
from epochal.sim.kernel.access import find_entity, flight_of, has_bit, has_trait, slot_of, stats_of
from epochal.sim.kernel.constants import EVENT_SLOTS, RATIO_ONE, SHOTS_MAX
from epochal.sim.kernel.entity import Entity
from epochal.sim.kernel.enums import EventKind
from epochal.sim.kernel.events import emit
from epochal.sim.kernel.geometry import gap_to, length, scale
from epochal.sim.kernel.lifecycle import queue_removal
from epochal.sim.kernel.runtime.compiler import system
from epochal.sim.kernel.runtime.intrinsics import prefetch
from epochal.sim.kernel.spatial_index import FOOTPRINT_MARGIN, LOOK_AHEAD, bodies_near, rows_near
from epochal.sim.kernel.stats import TypeStats
from epochal.sim.kernel.traits import Trait
from epochal.sim.kernel.world import PendingShot, World


@system
def launch_shots(world: World, first: int) -> None:
    """Launch the shots that were queued in this tick, from index `first` on.

    Units choose their targets without knowing each other's choices. So here a shot at a target that enough others are
    flying at is held back, and its unit chooses again in the next tick.
    """
    kept = first
    for index in range(first, world.counters.shot_count):
        _prefetch_shot(world, world.shots[(index + LOOK_AHEAD) % SHOTS_MAX])
        shot = world.shots[index]
        unit = find_entity(world, shot.source)
        target = find_entity(world, shot.target)
        weapon = stats_of(world, unit)
        if is_overkill(world, unit, target):
            unit.cooldown_us = 0
            continue
        emit(world, EventKind.FIRED, unit)
        _aim(world, shot, unit, target)
        if shot.lands_tick > world.counters.tick and target.incoming < target.hp:
            shot.expected = min(
                max(weapon_damage(world, shot, weapon, target), world.constants.least_damage), target.hp
            )
            target.incoming += shot.expected
        if weapon.bombs > 0:
            flight = flight_of(world, unit)
            flight.bombs -= 1
            flight.fuel_ticks = flight.fuel_ticks if flight.bombs > 0 else min(flight.fuel_ticks, 0)
        if has_trait(weapon, Trait.EXPLODES):
            unit.hp = 0
            queue_removal(world, unit)
        world.shots[kept] = shot
        kept += 1
    world.counters.shot_count = kept


def _prefetch_shot(world: World, shot: PendingShot) -> None:
    prefetch(world.entities[slot_of(shot.source)], 3)
    prefetch(world.entities[slot_of(shot.target)], 3)
    prefetch(world.statuses[slot_of(shot.target)], 2)


def _aim(world: World, shot: PendingShot, unit: Entity, target: Entity) -> None:
    shot.x, shot.y = aim_at(unit, target)
    shot.source_tag = unit.tag
    shot.source_type = unit.type
    shot.source_player = unit.player
    shot.from_x = unit.x
    shot.from_y = unit.y
    shot.expected = 0
    shot.lands_tick = world.counters.tick
    speed = stats_of(world, unit).shot_speed
    if speed > 0:
        shot.lands_tick += scale(length(shot.x - unit.x, shot.y - unit.y), 1, speed)


@system
def land_shots(world: World) -> bool:
    """Land the shots that are due. Returns True if the event buffer filled up: empty it, and call this again."""
    kept = 0
    for index in range(world.counters.shot_count):
        later = world.shots[(index + 2 * LOOK_AHEAD) % SHOTS_MAX]
        if later.lands_tick <= world.counters.tick:
            _prefetch_shot(world, later)
        shot = world.shots[index]
        if shot.lands_tick <= world.counters.tick and world.event_count < EVENT_SLOTS // 2:
            _land(world, shot)
        else:
            world.shots[kept] = shot
            kept += 1
    world.counters.shot_count = kept
    return world.event_count >= EVENT_SLOTS // 2


def _land(world: World, shot: PendingShot) -> None:
    weapon = world.rules[shot.source_player].types[shot.source_type]
    target = find_entity(world, shot.target)
    if target.id != 0:
        target.incoming -= shot.expected
    if weapon.homing and target.id != 0:
        shot.x = target.x
        shot.y = target.y
    if target.id != 0 and gap_to(target, shot.x, shot.y) <= max(world.constants.aim_error, weapon.splash):
        _hit(world, shot, weapon, target)
    if weapon.splash == 0:
        return
    reach = weapon.splash + FOOTPRINT_MARGIN
    first_row, end_row = rows_near(world, shot.y, reach)
    for row in range(first_row, end_row):
        first, end = bodies_near(world, row, shot.x, reach)
        for index in range(first, end):
            body = world.bodies[index]
            if max(abs(body.x - shot.x), abs(body.y - shot.y)) > weapon.splash + body.radius:
                continue
            victim = world.entities[body.slot]
            if (
                victim.id != shot.target
                and victim.id != shot.source
                and gap_to(victim, shot.x, shot.y) <= weapon.splash
            ):
                _hit(world, shot, weapon, victim)


def _hit(world: World, shot: PendingShot, weapon: TypeStats, victim: Entity) -> None:
    is_friend = has_bit(world.players[shot.source_player].friends, victim.player)
    share = weapon.friendly_fire if is_friend else RATIO_ONE
    if share == 0 or not is_harmable(victim) or not has_bit(weapon.harms, victim.family):
        return
    amount = scale(weapon_damage(world, shot, weapon, victim), share, RATIO_ONE)
    hurt(world, shot, victim, max(amount, world.constants.least_damage))
    if not is_friend:
        raise_alarm(world, victim, shot)
