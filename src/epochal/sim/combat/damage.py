"""The damage formula, and the loss of hit points."""

from epochal.sim.kernel.access import has_trait, site_of, stats_of
from epochal.sim.kernel.constants import FAMILY_SLOTS, HP, INT32_MAX, RATIO_ONE
from epochal.sim.kernel.entity import Entity
from epochal.sim.kernel.enums import EntityKind, EntityRole, EventKind, Job, Layer, ResourceFlow, StatusKind
from epochal.sim.kernel.events import emit
from epochal.sim.kernel.geometry import clamp, scale
from epochal.sim.kernel.lifecycle import queue_removal
from epochal.sim.kernel.resource_ledger import record_job_flow
from epochal.sim.kernel.stats import TypeStats
from epochal.sim.kernel.statuses import status_strength
from epochal.sim.kernel.tiles import tile_at
from epochal.sim.kernel.traits import HARMABLE_KINDS, Trait, is_in
from epochal.sim.kernel.world import PendingShot, World


def is_harmable(entity: Entity) -> bool:
    return entity.hp > 0 and is_in(entity.kind, HARMABLE_KINDS) and entity.layer != Layer.OFF_MAP


def hurt(world: World, shot: PendingShot, victim: Entity, amount: int) -> None:
    """Take hit points off a living victim. The shot says who did it."""
    victim.hp = max(victim.hp - amount, 0)
    event = emit(world, EventKind.DAMAGE, victim)
    event.amount = min(amount, INT32_MAX)
    event.source = shot.source
    event.source_type = shot.source_type
    event.source_player = shot.source_player
    event.source_tag = shot.source_tag
    if victim.hp > 0:
        return
    queue_removal(world, victim)
    is_hunted = world.rules[shot.source_player].types[shot.source_type].role == EntityRole.CITIZEN
    if victim.kind == EntityKind.ANIMAL and not is_hunted:
        prey = site_of(world, victim)
        spoilt = prey.amount - prey.amount * world.constants.soldier_kill_ratio // RATIO_ONE
        prey.amount -= spoilt
        record_job_flow(world, ResourceFlow.LOST, Job.HUNT, spoilt)


def level_damage(world: World, weapon: TypeStats, stats: TypeStats) -> int:
    """The damage to a type on level ground: attack, counter bonus, damage matrix and armour, in that order."""
    constants = world.constants
    amount = weapon.attack
    if stats.attack > 0 and is_in(stats.weapon, weapon.counters):
        amount = scale(amount, constants.counter_ratio, RATIO_ONE)
    amount = scale(amount, constants.damage_ratio[weapon.attack_type * FAMILY_SLOTS + stats.family], RATIO_ONE)
    return clamp(amount - stats.armor[weapon.weapon], 0, INT32_MAX)


def weapon_damage(world: World, shot: PendingShot, weapon: TypeStats, victim: Entity) -> int:
    """The damage formula: that on level ground, and then height, morale and statuses, in that order."""
    constants = world.constants
    stats = stats_of(world, victim)
    amount = level_damage(world, weapon, stats)
    rise = 0
    if has_trait(weapon, Trait.USES_HEIGHT) and not has_trait(stats, Trait.AIRBORNE):
        rise = world.height[tile_at(shot.from_x, shot.from_y)] - world.height[tile_at(victim.x, victim.y)]
    if rise >= constants.high_ground:
        amount = scale(amount, world.rules[shot.source_player].high_ground_ratio, RATIO_ONE)
    elif -rise >= constants.low_ground:
        amount = scale(amount, constants.low_ground_ratio, RATIO_ONE)
    prevented = status_strength(world, victim, StatusKind.MORALE) * constants.morale_ratio_per_point // HP
    return after_statuses(world, victim, scale(amount, max(RATIO_ONE - prevented, 0), RATIO_ONE))


def after_statuses(world: World, victim: Entity, amount: int) -> int:
    """The damage after a battle cry or a shield on the victim."""
    amount += scale(amount, status_strength(world, victim, StatusKind.VULNERABLE), RATIO_ONE)
    return amount - scale(amount, status_strength(world, victim, StatusKind.SHIELDED), RATIO_ONE)
