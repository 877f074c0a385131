"""Systems that apply an ability to its victims. `World.impact` has the position, the target and the source."""

from epochal.sim.combat.damage import after_statuses, hurt, is_harmable, weapon_damage
from epochal.sim.combat.susceptibility import is_protected, is_susceptible
from epochal.sim.kernel.access import find_entity, has_bit, random_below, slot_of, stats_of
from epochal.sim.kernel.constants import HP, RATIO_ONE
from epochal.sim.kernel.entity import Entity
from epochal.sim.kernel.enums import EntityKind
from epochal.sim.kernel.geometry import gap_between, gap_to, scale
from epochal.sim.kernel.runtime.compiler import system
from epochal.sim.kernel.spatial_index import FOOTPRINT_MARGIN, bodies_near, rows_near
from epochal.sim.kernel.statuses import apply_status
from epochal.sim.kernel.tiles import is_same_landmass, tile_at
from epochal.sim.kernel.world import World


@system
def apply_impact(world: World, number: int, radius: int, active_id: int) -> None:
    """Affect the impact's target, and all within a `radius` that is not 0."""
    impact = world.impact
    _affect(world, number, find_entity(world, impact.target), active_id)
    reach = radius + FOOTPRINT_MARGIN
    first_row, end_row = rows_near(world, impact.y, reach)
    for row in range(first_row, end_row if radius > 0 else 0):
        first, end = bodies_near(world, row, impact.x, reach)
        for index in range(first, end):
            victim = world.entities[world.bodies[index].slot]
            if victim.id != impact.target and gap_to(victim, impact.x, impact.y) <= radius:
                _affect(world, number, victim, active_id)


@system
def update_infection(world: World, number: int, active_id: int, hurts: bool, spreads: bool) -> None:
    """Let one infection hurt those who have it, or spread from them, or both. A Temple cures them."""
    count = 0
    for slot in range(1, world.counters.slots_used + 1):
        if world.infections[slot].infection == active_id:
            world.candidates[count].index = slot
            count += 1
    for index in range(count):
        slot = world.candidates[index].index
        sufferer = world.entities[slot]
        if is_protected(world, number, sufferer) or sufferer.kind == EntityKind.CARCASS:
            world.infections[slot].infection = 0
        elif is_harmable(sufferer):
            if spreads:
                _spread(world, number, sufferer, active_id)
            if hurts:
                _hit(world, number, sufferer)


def _spread(world: World, number: int, sufferer: Entity, active_id: int) -> None:
    ability = world.constants.abilities[number]
    spares_nobody = ability.affects_friends and ability.affects_others
    players = -1 if spares_nobody else world.players[sufferer.player].friends | 1 << sufferer.player
    reach = ability.radius + sufferer.radius + FOOTPRINT_MARGIN
    first_row, end_row = rows_near(world, sufferer.y, reach)
    for row in range(first_row, end_row):
        first, end = bodies_near(world, row, sufferer.x, reach)
        for index in range(first, end):
            body = world.bodies[index]
            if world.infections[body.slot].infection != 0 or not has_bit(players, body.player):
                continue
            other = world.entities[body.slot]
            is_near = gap_between(sufferer, other) <= ability.radius
            if is_near and random_below(world, sufferer.id, other.id, RATIO_ONE) < ability.spread_ratio:
                _affect(world, number, other, active_id)


def _affect(world: World, number: int, victim: Entity, active_id: int) -> None:
    ability = world.constants.abilities[number]
    impact = world.impact
    if not is_susceptible(world, number, impact.source_player, victim) or is_protected(world, number, victim):
        return
    is_beside_caster = is_same_landmass(world, tile_at(impact.from_x, impact.from_y), tile_at(victim.x, victim.y))
    if ability.one_landmass and not is_beside_caster:
        return
    if ability.status_ratio > 0:
        apply_status(world, victim, ability.status, ability.status_ratio, world.counters.tick + ability.duration_ticks)
    elif ability.infects:
        world.infections[slot_of(victim.id)].infection = active_id
        if ability.first_damage_ratio > 0:
            hurt(world, impact, victim, scale(victim.max_hp, ability.first_damage_ratio, RATIO_ONE))
    else:
        _hit(world, number, victim)


def _hit(world: World, number: int, victim: Entity) -> None:
    ability = world.constants.abilities[number]
    weapon = ability.weapon
    if weapon.harms == 0:
        from_own_attack = scale(stats_of(world, victim).attack, ability.own_attack_ratio, RATIO_ONE)
        amount = after_statuses(world, victim, weapon.attack + from_own_attack)
    else:
        amount = max(weapon_damage(world, world.impact, weapon, victim), world.constants.least_damage)
        amount *= has_bit(weapon.harms, victim.family)
    if not ability.can_kill:
        amount = min(amount, victim.hp - HP)
    if amount > 0:
        hurt(world, world.impact, victim, amount)
