"""Converts the rules to the simulation's integer units. `type_stats.py` does that for each type."""

from collections.abc import Iterable
from fractions import Fraction
from itertools import accumulate
from math import prod

from epochal.data.fields import RESOURCES
from epochal.data.objects import Animal, Building, ObjectType, Unit
from epochal.data.schema import GameRules
from epochal.sim.kernel.constants import (
    FAMILY_SLOTS,
    HALF_TILE,
    HP,
    INT32_MAX,
    RATIO_ONE,
    SECOND_US,
    TICKS_PER_S,
    TILE,
)
from epochal.sim.kernel.enums import Job
from epochal.sim.kernel.records import as_array
from epochal.sim.kernel.stats import POPULATED_SLOTS, GlobalRules


def to_steps(tiles: float) -> int:
    return round(tiles * TILE)


def to_ratio(percent: float) -> int:
    return round(percent * RATIO_ONE / 100)


def to_hundredths(amount: float) -> int:
    return min(round(amount * HP), INT32_MAX // 2)


def to_microseconds(seconds: float) -> int:
    return round(seconds * SECOND_US)


def research_time_us(rules: GameRules, listed_s: float) -> int:
    """The time that a research, an advance or an improvement takes under the game's tuning."""
    return to_microseconds(listed_s * rules.economy.research_time_factor)


def to_ticks(seconds: float) -> int:
    return round(seconds * TICKS_PER_S)


def round_down(amount: float) -> int:
    """An amount that effects have changed, as a whole number. A float's error does not make 115 into 114."""
    return int(round(amount, 6))


def scaled_price(cost: Iterable[int], *factors: float) -> list[int]:
    """A cost times some factors, rounded down.

    The factors are taken as the decimals that were written and not as floats, so that 850 x 0.2 is exactly 170.
    """
    factor = prod(Fraction(str(each)) for each in factors if each != 1)
    return [int(amount * factor) for amount in cost]


def body_radius(rules: GameRules, kind: ObjectType) -> int:
    if isinstance(kind, Unit | Animal):
        return to_steps(rules.width_of(kind) / 2)
    return HALF_TILE * (kind.footprint_tiles if isinstance(kind, Building) else 1)


def write_constants(constants: GlobalRules, rules: GameRules) -> None:
    combat, economy = rules.combat, rules.economy
    for row, attack_type in enumerate(rules.attack_types.values()):
        for column, family in enumerate(rules.families):
            constants.damage_ratio[row * FAMILY_SLOTS + column] = to_ratio(attack_type.damage_percent.get(family, 100))
    constants.counter_ratio = to_ratio(combat.counter_percent)
    constants.least_damage = to_hundredths(combat.least_damage_hp)
    constants.high_ground = max(to_hundredths(combat.high_ground_height), 1)
    constants.low_ground = max(to_hundredths(combat.low_ground_height), 1)
    constants.low_ground_ratio = to_ratio(combat.low_ground_percent)
    constants.lob_reload_ratio = to_ratio(combat.lob_reload_percent)
    constants.morale_ratio_per_point = to_ratio(combat.morale_percent_per_point)
    constants.soldier_kill_ratio = to_ratio(combat.soldier_kill_food_percent)
    constants.aim_error = to_steps(combat.aim_error_tiles)
    constants.leash = to_steps(combat.guard_leash_tiles)
    constants.grudge_ticks = to_ticks(combat.grudge_s)
    constants.alarm_radius = to_steps(combat.alarm_radius_tiles)
    constants.animal_flee_distance = to_steps(rules.wildlife.flee_tiles)
    constants.runway_ticks = to_ticks(rules.flight.runway_s)
    constants.reserve_ticks = to_ticks(rules.flight.reserve_s)
    constants.firing_arc_ratio = to_ratio(rules.flight.firing_arc_percent)
    for name, job in rules.jobs.items():
        stats = constants.jobs[Job[name.upper()]]
        stats.resource, stats.load = RESOURCES.index(job.resource), job.load
    constants.work_reach = to_steps(economy.work_reach_tiles)
    constants.next_site_tiles = round(economy.next_site_radius_tiles)
    constants.first_site_tiles = round(economy.first_site_radius_tiles)
    constants.mine_bonus_radius = to_steps(economy.mine_bonus_radius_tiles)
    constants.farm_bonus_ratio_each = to_ratio(economy.farm_bonus_percent_each)
    constants.repair_cost_ratio = to_ratio(rules.construction.repair_cost_percent)
    constants.repair_speed_ratio = to_ratio(rules.construction.repair_speed_percent)
    bonuses = [to_ratio(step.percent_each) for step in economy.mine_bonus_steps for _ in range(step.citizens)]
    as_array(constants.mine_bonus_ratio)[:] = list(accumulate([0, *bonuses] + [0] * POPULATED_SLOTS))[:POPULATED_SLOTS]
