"""Converts the rules to the simulation's integer units, and writes them into the world record.

This is the only place where their decimals are rounded.
"""

from collections.abc import Sequence
from fractions import Fraction
from itertools import accumulate

from epochal.data.fields import RESOURCES, WEAPONS, Resources
from epochal.data.objects import Animal, Building, Fighter, ObjectType, ResourceSite, Unit
from epochal.data.schema import GameRules, Research
from epochal.sim.kernel.constants import (
    FAMILY_SLOTS,
    HALF_TILE,
    HP,
    INT32_MAX,
    PROGRESS_PER_RESOURCE,
    RATIO_ONE,
    SECOND_US,
    TICKS_PER_S,
    TILE,
)
from epochal.sim.kernel.enums import EntityKind, EntityRole, Job, Lobbing, WeaponClass
from epochal.sim.kernel.records import as_array
from epochal.sim.kernel.stats import POPULATED_SLOTS, GlobalRules, TypeStats
from epochal.sim.kernel.traits import Trait, set_of
from epochal.sim.kernel.world import PlayerRules

KINDS = {Unit: EntityKind.UNIT, Animal: EntityKind.ANIMAL, Building: EntityKind.BUILDING, ResourceSite: EntityKind.SITE}
SIGHT_TILES_MAX = 64
COUNTERS = {"shock": WeaponClass.ARROW, "arrow": WeaponClass.PIERCE, "pierce": WeaponClass.SHOCK}
"""For a weapon class, the class against whose bearers it has a bonus."""


def to_steps(tiles: float) -> int:
    return round(tiles * TILE)


def to_ratio(percent: float) -> int:
    return round(percent * RATIO_ONE / 100)


def to_hundredths(amount: float) -> int:
    return min(round(amount * HP), INT32_MAX // 2)


def to_microseconds(seconds: float) -> int:
    return round(seconds * SECOND_US)


def scaled_price(cost: Resources, *factors: float) -> list[int]:
    """A cost times some factors, rounded down.

    The factors are taken as the decimals that were written and not as floats, so that 850 x 0.2 is exactly 170.
    """
    factor = Fraction(1)
    for each in factors:
        factor *= Fraction(str(each))
    return [int(amount * factor) for amount in cost.amounts()]


def body_radius(rules: GameRules, kind: ObjectType) -> int:
    if isinstance(kind, Unit | Animal):
        return to_steps((rules.families[kind.family].width_tiles or 0) / 2)
    return HALF_TILE * (kind.footprint_tiles if isinstance(kind, Building) else 1)


def write_constants(constants: GlobalRules, rules: GameRules) -> None:
    combat, economy = rules.combat, rules.economy
    for row, attack_type in enumerate(rules.attack_types.values()):
        for column, family in enumerate(rules.families):
            constants.damage_ratio[row * FAMILY_SLOTS + column] = to_ratio(attack_type.damage_percent.get(family, 100))
    constants.counter_ratio = to_ratio(combat.counter_percent)
    constants.least_damage = to_hundredths(combat.least_damage_hp)
    constants.high_ground = max(to_hundredths(combat.high_ground_height), 1)
    constants.high_ground_ratio = to_ratio(combat.high_ground_percent)
    constants.low_ground = max(to_hundredths(combat.low_ground_height), 1)
    constants.low_ground_ratio = to_ratio(combat.low_ground_percent)
    constants.lob_reload_ratio = to_ratio(combat.lob_reload_percent)
    constants.morale_ratio_per_point = to_ratio(combat.morale_percent_per_point)
    constants.tower_morale = combat.tower_morale_points
    constants.soldier_kill_ratio = to_ratio(combat.soldier_kill_food_percent)
    constants.aim_error = to_steps(combat.aim_error_tiles)
    constants.leash = to_steps(combat.guard_leash_tiles)
    constants.grudge_ticks = round(combat.grudge_s * TICKS_PER_S)
    constants.work_reach = to_steps(economy.work_reach_tiles)
    constants.next_site_tiles = round(economy.next_site_radius_tiles)
    constants.mine_bonus_radius = to_steps(economy.mine_bonus_radius_tiles)
    constants.farm_bonus_ratio_each = to_ratio(economy.farm_bonus_percent_each)
    constants.repair_cost_ratio = to_ratio(rules.construction.repair_cost_percent)
    constants.repair_speed_ratio = to_ratio(rules.construction.repair_speed_percent)
    bonuses = [to_ratio(step.percent_each) for step in economy.mine_bonus_steps for _ in range(step.citizens)]
    as_array(constants.mine_bonus_ratio)[:] = list(accumulate([0, *bonuses] + [0] * POPULATED_SLOTS))[:POPULATED_SLOTS]


def write_player_rules(written: PlayerRules, rules: GameRules, researched: Sequence[str]) -> None:
    """Write one player's stats. Type number 0 is unused, and the rest follow the order of `rules.types`."""
    researches = [rules.researches[name] for name in researched]
    for name, job in rules.jobs.items():
        speed = 1 + sum(research.gather_percent.get(name, 0) for research in researches) / 100
        stats = written.jobs[Job[name.upper()]]
        stats.resource = RESOURCES.index(job.resource)
        stats.load = job.load
        stats.progress_per_tick = round(
            job.rate_per_s * speed / rules.economy.gathering_time_factor * PROGRESS_PER_RESOURCE / TICKS_PER_S
        )
    for number, kind in enumerate(rules.types.values(), 1):
        _write_type(written.types[number], rules, kind, researches)


def _write_type(stats: TypeStats, rules: GameRules, kind: ObjectType, researches: Sequence[Research]) -> None:
    stats.kind = KINDS[type(kind)]
    stats.radius = body_radius(rules, kind)
    stats.traits = _traits(kind)
    if isinstance(kind, ResourceSite):
        stats.max_hp = HP
    else:
        _write_fighter(stats, rules, kind)
    if isinstance(kind, ResourceSite | Building) and kind.job:
        stats.job, stats.amount, stats.workers_max = Job[kind.job.upper()], kind.amount, kind.workers_max
    if isinstance(kind, Unit):
        _write_unit(stats, kind, researches)
    elif isinstance(kind, Building):
        _write_building(stats, rules, kind, researches)
    elif isinstance(kind, Animal):
        stats.job, stats.amount, stats.speed = Job.HUNT, kind.amount, _to_steps_per_tick(kind.speed_tiles_per_s)
        stats.wander, stats.wander_every_ticks = to_steps(kind.wander_tiles), round(kind.wander_every_s * TICKS_PER_S)


def _traits(kind: ObjectType) -> int:
    role = getattr(kind, "role", None)
    traits = {
        Trait.WALL: role in ("wall", "gate"),
        Trait.DROP_OFF: role in ("town", "granary"),
        Trait.KEEPS_PLAYER_ALIVE: role not in (None, "wall", "gate", "farm"),
        Trait.JOINS_WALLS: role in ("wall", "gate", "tower"),
    }
    return set_of(*(trait for trait, has_it in traits.items() if has_it))


def _write_fighter(stats: TypeStats, rules: GameRules, kind: Fighter) -> None:
    stats.family = list(rules.families).index(kind.family)
    stats.max_hp = to_hundredths(kind.hp)
    stats.sight = to_steps(kind.sight_tiles)
    stats.heal, stats.heal_range = to_hundredths(kind.heal_hp_per_s), to_steps(kind.heal_range_tiles)
    for index, weapon in enumerate(WEAPONS):
        stats.armor[index] = to_hundredths(getattr(kind.armor_hp, weapon))
    if not (kind.attack_hp and kind.attack_type and kind.weapon):
        return
    attack_type = rules.attack_types[kind.attack_type]
    stats.attack = to_hundredths(kind.attack_hp)
    stats.attack_type = list(rules.attack_types).index(kind.attack_type)
    stats.harms = sum(1 << bit for bit, name in enumerate(rules.families) if attack_type.damage_percent.get(name, 100))
    stats.weapon, stats.lobs = WeaponClass[kind.weapon.upper()], Lobbing[kind.lobs.upper()]
    stats.counters = set_of(COUNTERS[kind.weapon]) if kind.weapon in COUNTERS else 0
    stats.reload_us = to_microseconds(kind.reload_s)
    stats.min_range, stats.range = to_steps(kind.min_range_tiles), to_steps(kind.range_tiles)
    stats.splash, stats.friendly_fire = to_steps(kind.splash_tiles), to_ratio(attack_type.friendly_fire_percent)
    stats.homing = attack_type.homing
    if kind.range_tiles > rules.combat.melee_range_tiles:
        stats.shot_speed = to_steps(attack_type.projectile_tiles_per_s / TICKS_PER_S)


def _write_unit(stats: TypeStats, kind: Unit, researches: Sequence[Research]) -> None:
    stats.role = EntityRole[kind.role.upper()]
    stats.population = kind.population
    as_array(stats.cost)[:] = kind.cost.amounts()
    own = researches if kind.role == "citizen" else ()
    stats.speed = _to_steps_per_tick(
        kind.speed_tiles_per_s * (1 + sum(each.citizen_speed_percent for each in own) / 100)
    )
    stats.max_hp = to_hundredths(kind.hp * (1 + sum(each.citizen_hp_percent for each in own) / 100))
    stats.attack = to_hundredths(kind.attack_hp + sum(each.citizen_attack_hp for each in own))


def _write_building(stats: TypeStats, rules: GameRules, kind: Building, researches: Sequence[Research]) -> None:
    construction = rules.construction
    stats.role = EntityRole[kind.role.upper()]
    stats.build_us = to_microseconds(kind.time_s)
    as_array(stats.cost)[:] = scaled_price(kind.cost, construction.tower_cost_factor if kind.role == "tower" else 1)
    hp_factor = {
        "tower": construction.tower_hp_factor,
        "wall": construction.wall_hp_factor,
        "gate": construction.wall_hp_factor,
    }.get(kind.role, construction.building_hp_factor * (1 + sum(each.building_hp_percent for each in researches) / 100))
    stats.max_hp = max(to_hundredths(kind.hp * hp_factor), 1)
    stats.sight = to_steps(
        min(kind.sight_tiles + sum(each.building_sight_tiles for each in researches), SIGHT_TILES_MAX)
    )
    stats.populated_max, stats.morale_max = kind.populated_max_citizens, kind.morale_max_points
    stats.populates_into = list(rules.types).index(kind.populates_into) + 1 if kind.populates_into else 0
    if kind.heal_hp_per_s:
        stats.heal = to_hundredths(kind.heal_hp_per_s + sum(each.hospital_hp_per_s for each in researches))
        stats.heal_range = to_steps(kind.heal_range_tiles + sum(each.hospital_range_tiles for each in researches))


def _to_steps_per_tick(tiles_per_s: float) -> int:
    """A speed in steps a tick, limited to under half a tile so that nothing can step over a wall."""
    return min(to_steps(tiles_per_s / TICKS_PER_S), HALF_TILE - 1)
