"""Writes the stats of each ability into the world record. They are the same for every player."""

from epochal.data.schema import GameRules
from epochal.sim.kernel.enums import StatusKind
from epochal.sim.kernel.stats import GlobalRules
from epochal.sim.rulebook import to_hundredths, to_ratio, to_steps, to_ticks
from epochal.sim.type_stats import SharedTables, write_weapon_class


def write_abilities(constants: GlobalRules, rules: GameRules) -> None:
    shared = SharedTables(rules)
    for number, ability in enumerate(rules.abilities.values(), 1):
        stats = constants.abilities[number]
        stats.weapon.attack = to_hundredths(ability.damage_hp * ability.damage_factor)
        if ability.weapon and ability.attack_type:
            write_weapon_class(stats.weapon, ability.weapon, ability.attack_type, shared)
        stats.audience = rules.audiences.index(tuple(ability.applies_to))
        stats.affects_friends, stats.affects_others = ability.sides != "enemies", ability.sides != "friends"
        stats.is_calamity, stats.one_landmass = ability.is_calamity, ability.one_landmass
        stats.can_kill, stats.has_any_range = ability.can_kill, ability.kind == "teleport" or ability.aim == "none"
        stats.heals, stats.infects = ability.kind == "healing", ability.kind == "infection"
        stats.status = StatusKind[ability.status.upper()] if ability.status else 0
        stats.status_ratio = to_ratio(ability.status_percent) if ability.status else 0
        stats.power, stats.busy_ticks = ability.power, to_ticks(ability.busy_s)
        stats.range, stats.radius = to_steps(ability.range_tiles or 0), to_steps(ability.radius_tiles)
        stats.every_ticks, stats.duration_ticks = to_ticks(ability.every_s), to_ticks(ability.duration_s)
        stats.delay_ticks = to_ticks(max(ability.delay_s, ability.every_s))
        stats.own_attack_ratio = to_ratio(ability.own_attack_percent)
        stats.first_damage_ratio = to_ratio(ability.first_damage_percent)
        stats.spread_ratio, stats.chance_ratio = to_ratio(ability.spread_percent), to_ratio(ability.chance_percent)
