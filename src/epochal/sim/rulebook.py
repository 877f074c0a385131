"""Writes the rules into the world in its integer units. This is the one place where their decimals are rounded."""

from collections.abc import Sequence
from fractions import Fraction
from itertools import accumulate

from epochal.data.fields import RESOURCES, WEAPONS, Resources
from epochal.data.objects import Animal, Building, Fighter, ObjectType, Site, Unit
from epochal.data.schema import Research, Rules
from epochal.sim.kernel.constants import (
    FAMILY_SLOTS,
    GATHERED,
    HALF_TILE,
    HP,
    INT32_MAX,
    SECOND_US,
    TICKS_PER_S,
    TILE,
    WHOLE,
)
from epochal.sim.kernel.enums import Job, Kind, Lobbing, Role, Weapon
from epochal.sim.kernel.records import view
from epochal.sim.kernel.stats import POPULATED_SLOTS, Constants, Stats
from epochal.sim.kernel.world import PlayerRules

KINDS = {Unit: Kind.UNIT, Animal: Kind.ANIMAL, Building: Kind.BUILDING, Site: Kind.SITE}
SIGHT_TILES_MAX = 64


def steps(tiles: float) -> int:
    return round(tiles * TILE)


def ratio(percent: float) -> int:
    return round(percent * WHOLE / 100)


def hundredths(amount: float) -> int:
    return min(round(amount * HP), INT32_MAX // 2)


def microseconds(seconds: float) -> int:
    return round(seconds * SECOND_US)


def price(cost: Resources, *factors: float) -> list[int]:
    """Fractions are dropped, so the factors are taken as the decimals that were written: 850 x 0.2 is 170."""
    factor = Fraction(1)
    for each in factors:
        factor *= Fraction(str(each))
    return [int(amount * factor) for amount in cost.amounts()]


def body_radius(rules: Rules, kind: ObjectType) -> int:
    if isinstance(kind, Unit | Animal):
        return steps((rules.families[kind.family].width_tiles or 0) / 2)
    return HALF_TILE * (kind.footprint_tiles if isinstance(kind, Building) else 1)


def write_constants(constants: Constants, rules: Rules) -> None:
    combat, economy = rules.combat, rules.economy
    for row, attack_type in enumerate(rules.attack_types.values()):
        for column, family in enumerate(rules.families):
            constants.damage_ratio[row * FAMILY_SLOTS + column] = ratio(attack_type.damage_percent.get(family, 100))
    constants.counter_ratio = ratio(combat.counter_percent)
    constants.least_damage = hundredths(combat.least_damage_hp)
    constants.high_ground = max(hundredths(combat.high_ground_height), 1)
    constants.high_ground_ratio = ratio(combat.high_ground_percent)
    constants.low_ground = max(hundredths(combat.low_ground_height), 1)
    constants.low_ground_ratio = ratio(combat.low_ground_percent)
    constants.lob_reload_ratio = ratio(combat.lob_reload_percent)
    constants.morale_ratio_per_point = ratio(combat.morale_percent_per_point)
    constants.tower_morale = combat.tower_morale_points
    constants.soldier_kill_ratio = ratio(combat.soldier_kill_food_percent)
    constants.aim_error = steps(combat.aim_error_tiles)
    constants.leash = steps(combat.guard_leash_tiles)
    constants.grudge_ticks = round(combat.grudge_s * TICKS_PER_S)
    constants.work_reach = steps(economy.work_reach_tiles)
    constants.next_site_tiles = round(economy.next_site_radius_tiles)
    constants.mine_bonus_radius = steps(economy.mine_bonus_radius_tiles)
    constants.farm_bonus_ratio_each = ratio(economy.farm_bonus_percent_each)
    constants.repair_cost_ratio = ratio(rules.construction.repair_cost_percent)
    constants.repair_speed_ratio = ratio(rules.construction.repair_speed_percent)
    bonuses = [ratio(step.percent_each) for step in economy.mine_bonus_steps for _ in range(step.citizens)]
    view(constants.mine_bonus_ratio)[:] = list(accumulate([0, *bonuses] + [0] * POPULATED_SLOTS))[:POPULATED_SLOTS]


def write_player_rules(written: PlayerRules, rules: Rules, researched: Sequence[str]) -> None:
    """Type number 0 is nobody's; the rest follow the order of `rules.types`."""
    researches = [rules.researches[name] for name in researched]
    for name, job in rules.jobs.items():
        speed = 1 + sum(research.gather_percent.get(name, 0) for research in researches) / 100
        stats = written.jobs[Job[name.upper()]]
        stats.resource = RESOURCES.index(job.resource)
        stats.load = job.load
        stats.progress_per_tick = round(
            job.rate_per_s * speed / rules.economy.gathering_time_factor * GATHERED / TICKS_PER_S
        )
    for number, kind in enumerate(rules.types.values(), 1):
        _write_type(written.types[number], rules, kind, researches)


def _write_type(stats: Stats, rules: Rules, kind: ObjectType, researches: Sequence[Research]) -> None:
    stats.kind = KINDS[type(kind)]
    stats.radius = body_radius(rules, kind)
    if isinstance(kind, Site):
        stats.max_hp = HP
    else:
        _write_fighter(stats, rules, kind)
    if isinstance(kind, Site | Building) and kind.job:
        stats.job, stats.amount, stats.workers_max = Job[kind.job.upper()], kind.amount, kind.workers_max
    if isinstance(kind, Unit):
        _write_unit(stats, kind, researches)
    elif isinstance(kind, Building):
        _write_building(stats, rules, kind, researches)
    elif isinstance(kind, Animal):
        stats.job, stats.amount, stats.speed = Job.HUNT, kind.amount, _steps_a_tick(kind.speed_tiles_per_s)
        stats.wander, stats.wander_every_ticks = steps(kind.wander_tiles), round(kind.wander_every_s * TICKS_PER_S)


def _write_fighter(stats: Stats, rules: Rules, kind: Fighter) -> None:
    stats.family = list(rules.families).index(kind.family)
    stats.max_hp = hundredths(kind.hp)
    stats.sight = steps(kind.sight_tiles)
    stats.heal, stats.heal_range = hundredths(kind.heal_hp_per_s), steps(kind.heal_range_tiles)
    for index, weapon in enumerate(WEAPONS):
        stats.armor[index] = hundredths(getattr(kind.armor_hp, weapon))
    if not (kind.attack_hp and kind.attack_type and kind.weapon):
        return
    attack_type = rules.attack_types[kind.attack_type]
    stats.attack = hundredths(kind.attack_hp)
    stats.attack_type = list(rules.attack_types).index(kind.attack_type)
    stats.harms = sum(1 << bit for bit, name in enumerate(rules.families) if attack_type.damage_percent.get(name, 100))
    stats.weapon, stats.lobs = Weapon[kind.weapon.upper()], Lobbing[kind.lobs.upper()]
    stats.reload_us = microseconds(kind.reload_s)
    stats.min_range, stats.range = steps(kind.min_range_tiles), steps(kind.range_tiles)
    stats.splash, stats.friendly_fire = steps(kind.splash_tiles), ratio(attack_type.friendly_fire_percent)
    stats.homing = attack_type.homing
    if kind.range_tiles > rules.combat.melee_range_tiles:
        stats.shot_speed = steps(attack_type.projectile_tiles_per_s / TICKS_PER_S)


def _write_unit(stats: Stats, kind: Unit, researches: Sequence[Research]) -> None:
    stats.role = Role[kind.role.upper()]
    stats.population = kind.population
    view(stats.cost)[:] = kind.cost.amounts()
    own = researches if kind.role == "citizen" else ()
    stats.speed = _steps_a_tick(kind.speed_tiles_per_s * (1 + sum(each.citizen_speed_percent for each in own) / 100))
    stats.max_hp = hundredths(kind.hp * (1 + sum(each.citizen_hp_percent for each in own) / 100))
    stats.attack = hundredths(kind.attack_hp + sum(each.citizen_attack_hp for each in own))


def _write_building(stats: Stats, rules: Rules, kind: Building, researches: Sequence[Research]) -> None:
    construction = rules.construction
    stats.role = Role[kind.role.upper()]
    stats.build_us = microseconds(kind.time_s)
    view(stats.cost)[:] = price(kind.cost, construction.tower_cost_factor if kind.role == "tower" else 1)
    hp_factor = {
        "tower": construction.tower_hp_factor,
        "wall": construction.wall_hp_factor,
        "gate": construction.wall_hp_factor,
    }.get(kind.role, construction.building_hp_factor * (1 + sum(each.building_hp_percent for each in researches) / 100))
    stats.max_hp = max(hundredths(kind.hp * hp_factor), 1)
    stats.sight = steps(min(kind.sight_tiles + sum(each.building_sight_tiles for each in researches), SIGHT_TILES_MAX))
    stats.populated_max, stats.morale_max = kind.populated_max_citizens, kind.morale_max_points
    stats.populates_into = list(rules.types).index(kind.populates_into) + 1 if kind.populates_into else 0
    if kind.heal_hp_per_s:
        stats.heal = hundredths(kind.heal_hp_per_s + sum(each.hospital_hp_per_s for each in researches))
        stats.heal_range = steps(kind.heal_range_tiles + sum(each.hospital_range_tiles for each in researches))


def _steps_a_tick(tiles_per_s: float) -> int:
    """Under half a tile, so that nothing can step over a wall."""
    return min(steps(tiles_per_s / TICKS_PER_S), HALF_TILE - 1)
