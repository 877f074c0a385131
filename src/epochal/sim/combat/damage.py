"""Applies the damage of the shots that are due, including splash damage.

Shots land only after every unit has attacked, so the order in which units are updated gives none an advantage.
"""

from epochal.sim.kernel.access import find_entity, has_bit, stats_of
from epochal.sim.kernel.compiler import system
from epochal.sim.kernel.constants import EVENT_SLOTS, FAMILY_SLOTS, GRID_TILES, INT32_MAX, RATIO_ONE, TICKS_PER_S
from epochal.sim.kernel.entity import Entity
from epochal.sim.kernel.enums import EntityKind, EntityRole, EventKind, Job, ResourceFlow
from epochal.sim.kernel.events import emit
from epochal.sim.kernel.geometry import clamp, gap_to, scale
from epochal.sim.kernel.resource_ledger import record_job_flow
from epochal.sim.kernel.spatial_index import FOOTPRINT_MARGIN, bodies_near, rows_near
from epochal.sim.kernel.stats import TypeStats
from epochal.sim.kernel.tiles import tile_at
from epochal.sim.kernel.traits import HARMABLE_KINDS, is_in
from epochal.sim.kernel.world import PendingShot, World

RESUME_CHASE_TICKS = 2 * TICKS_PER_S
"""A unit that has given up chasing starts again within this time of being hit."""


@system
def land_shots(world: World) -> bool:
    """Land the shots that are due. Returns True if the event buffer filled up: empty it, and call this again."""
    kept = 0
    for index in range(world.counters.shot_count):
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
    if (
        victim.hp <= 0
        or not is_in(victim.kind, HARMABLE_KINDS)
        or share == 0
        or not has_bit(weapon.harms, victim.family)
    ):
        return
    amount = min(
        max(scale(_damage(world, shot, weapon, victim), share, RATIO_ONE), world.constants.least_damage), INT32_MAX
    )
    victim.hp = max(victim.hp - amount, 0)
    if not is_friend:
        victim.attacker = shot.source
        victim.wary_until_tick = min(victim.wary_until_tick, world.counters.tick + RESUME_CHASE_TICKS)
        victim.grudge_until_tick = world.counters.tick + world.constants.grudge_ticks
    event = emit(world, EventKind.DAMAGE, victim)
    event.amount = amount
    event.source = shot.source
    event.source_type = shot.source_type
    event.source_player = shot.source_player
    event.source_tag = shot.source_tag
    if victim.hp == 0:
        world.pending_removal[world.pending_removal_count] = victim.id
        world.pending_removal_count += 1
        if victim.kind == EntityKind.ANIMAL and weapon.role != EntityRole.CITIZEN:
            spoilt = victim.amount - victim.amount * world.constants.soldier_kill_ratio // RATIO_ONE
            victim.amount -= spoilt
            record_job_flow(world, ResourceFlow.LOST, victim, Job.HUNT, spoilt)


def _damage(world: World, shot: PendingShot, weapon: TypeStats, victim: Entity) -> int:
    """The damage formula: attack, counter bonus, damage matrix, armour, height and morale, in that order."""
    constants = world.constants
    stats = stats_of(world, victim)
    amount = weapon.attack
    if stats.attack > 0 and is_in(stats.weapon, weapon.counters):
        amount = scale(amount, constants.counter_ratio, RATIO_ONE)
    amount = scale(amount, constants.damage_ratio[weapon.attack_type * FAMILY_SLOTS + victim.family], RATIO_ONE)
    amount = clamp(amount - stats.armor[weapon.weapon], 0, INT32_MAX)
    tile = tile_at(victim.x, victim.y)
    rise = world.height[tile_at(shot.from_x, shot.from_y)] - world.height[tile]
    if rise >= constants.high_ground:
        amount = scale(amount, constants.high_ground_ratio, RATIO_ONE)
    elif -rise >= constants.low_ground:
        amount = scale(amount, constants.low_ground_ratio, RATIO_ONE)
    morale = world.morale[victim.player * GRID_TILES + tile]
    if morale > 0 and victim.kind == EntityKind.BUILDING:
        morale = constants.tower_morale if stats.role == EntityRole.TOWER else 0
    return scale(amount, max(RATIO_ONE - morale * constants.morale_ratio_per_point, 0), RATIO_ONE)
