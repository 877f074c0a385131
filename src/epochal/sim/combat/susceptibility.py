"""Which entities an ability can affect."""

from epochal.sim.combat.damage import is_harmable
from epochal.sim.kernel.access import has_bit, stats_of
from epochal.sim.kernel.entity import Entity
from epochal.sim.kernel.enums import EntityKind, StatusKind
from epochal.sim.kernel.statuses import status_strength
from epochal.sim.kernel.world import World


def is_susceptible(world: World, number: int, player: int, entity: Entity) -> bool:
    """Whether the entity is of a type and a side that this ability, cast by this player, is for."""
    ability = world.constants.abilities[number]
    is_friend = has_bit(world.players[player].friends, entity.player)
    is_right_side = ability.affects_friends if is_friend else ability.affects_others
    return is_right_side and is_harmable(entity) and has_bit(stats_of(world, entity).audiences, ability.audience)


def is_protected(world: World, number: int, entity: Entity) -> bool:
    """Whether a Temple keeps this ability from the entity."""
    is_calamity = world.constants.abilities[number].is_calamity
    return is_calamity and status_strength(world, entity, StatusKind.NO_CALAMITIES) > 0


def is_convertible(world: World, priest: Entity, target: Entity) -> bool:
    """Whether the priest can convert the target, if no University protects it."""
    is_friend = has_bit(world.players[priest.player].friends, target.player)
    return not is_friend and target.finished and is_harmable(target) and converts_type_of(world, priest, target)


def converts_type_of(world: World, priest: Entity, target: Entity) -> bool:
    stats = stats_of(world, priest)
    victim = stats_of(world, target)
    if stats.conversion == 0 or victim.conversion_ratio == 0 or (victim.conversion != 0 and not stats.converts_priests):
        return False
    is_right_kind = target.kind == EntityKind.UNIT or (target.kind == EntityKind.BUILDING and stats.converts_buildings)
    return is_right_kind and has_bit(victim.audiences, world.constants.abilities[stats.conversion].audience)
