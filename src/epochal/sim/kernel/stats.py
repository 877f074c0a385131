"""The rules in the simulation's integer units.

`rulebook.py` fills these records in, and compiled code only reads them.
"""

from typing import Annotated

from epochal.data.fields import RESOURCES
from epochal.sim.kernel.constants import FAMILY_SLOTS
from epochal.sim.kernel.enums import Job, WeaponClass
from epochal.sim.kernel.records import FixedArray, Flag, Int8, Int16, Int32, Int64, Record, record

RESOURCE_COUNT = len(RESOURCES)
JOB_SLOTS = len(Job)
POPULATED_SLOTS = 1001


@record
class TypeStats(Record):
    """The stats of one type for one player, with that player's researches applied."""

    harms: Int64
    """A bit for each family that is not immune to it. 0 if it is unarmed."""
    traits: Int64
    """A bit for each `Trait`."""
    speed: Int32
    """Steps a tick."""
    sight: Int32
    range: Int32
    min_range: Int32
    reload_us: Int32
    heal: Int32
    heal_range: Int32
    kind: Int8
    role: Int8
    family: Int8
    weapon: Int8
    counters: Int8
    """A bit for each `WeaponClass` against whose bearers it has a bonus."""
    attack_type: Int8
    lobs: Int8
    homing: Flag
    job: Int8
    attack: Int32
    splash: Int32
    shot_speed: Int32
    friendly_fire: Int32
    armor: Annotated[FixedArray[Int32], len(WeaponClass)]
    max_hp: Int32
    radius: Int32
    population: Int32
    cost: Annotated[FixedArray[Int64], RESOURCE_COUNT]
    build_us: Int32
    amount: Int32
    workers_max: Int32
    populated_max: Int16
    populates_into: Int16
    morale_max: Int32
    wander: Int32
    wander_every_ticks: Int32


@record
class JobStats(Record):
    """The stats of one gathering job for one player."""

    resource: Int32
    load: Int32
    progress_per_tick: Int64


@record
class GlobalRules(Record):
    """The rules that belong to no type or player."""

    damage_ratio: Annotated[FixedArray[Int32], FAMILY_SLOTS * FAMILY_SLOTS]
    """The damage matrix, indexed by `attack_type * FAMILY_SLOTS + family`."""
    counter_ratio: Int32
    least_damage: Int32
    high_ground: Int32
    high_ground_ratio: Int32
    low_ground: Int32
    low_ground_ratio: Int32
    lob_reload_ratio: Int32
    morale_ratio_per_point: Int32
    tower_morale: Int32
    soldier_kill_ratio: Int32
    aim_error: Int32
    leash: Int32
    grudge_ticks: Int32
    work_reach: Int32
    next_site_tiles: Int32
    mine_bonus_ratio: Annotated[FixedArray[Int32], POPULATED_SLOTS]
    """Indexed by the number of citizens who populate the town."""
    mine_bonus_radius: Int32
    farm_bonus_ratio_each: Int32
    repair_cost_ratio: Int32
    repair_speed_ratio: Int32
