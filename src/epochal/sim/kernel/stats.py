"""The rules in the simulation's integer units.

`rulebook.py` fills these records in, and compiled code only reads them.
"""

from typing import Annotated

from epochal.data.abilities import ABILITIES_MAX
from epochal.data.effects import AURAS_MAX
from epochal.data.fields import RESOURCES
from epochal.sim.kernel.constants import FAMILY_SLOTS
from epochal.sim.kernel.enums import Job, WeaponClass
from epochal.sim.kernel.records import FixedArray, Flag, Int8, Int16, Int32, Int64, Record, record

RESOURCE_COUNT = len(RESOURCES)
JOB_SLOTS = len(Job)
POPULATED_SLOTS = 1001


@record
class AuraStats(Record):
    """One aura of a type."""

    amount: Int32
    radius: Int32
    status: Int8
    audience: Int8
    owner_only: Flag
    per_house: Flag


@record
class TypeStats(Record):
    """The stats of one type for one player, with that player's effects applied. Those of a battle come first."""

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
    shot_speed: Int32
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
    aura_count: Int8
    conversion: Int8
    """The number of its ability that converts, or 0."""
    regeneration: Int32
    cloak: Int32
    power_recovery: Int32
    attack: Int32
    splash: Int32
    friendly_fire: Int32
    armor: Annotated[FixedArray[Int32], len(WeaponClass)]
    max_hp: Int32
    radius: Int32
    population: Int32
    movement: Int8
    layer: Int8
    stance: Int8
    rank: Int8

    audiences: Int64
    """A bit for each of the rules' `audiences` that it belongs to."""
    auras: Annotated[FixedArray[AuraStats], AURAS_MAX]
    heal_range: Int32
    patients: Int8
    """The audience that it heals."""

    cost: Annotated[FixedArray[Int64], RESOURCE_COUNT]
    gather_rate: Annotated[FixedArray[Int64], JOB_SLOTS]
    """For each job, its progress in a tick, or 0 if it cannot do that job."""
    accepts: Int32
    """A bit for each job whose loads can be delivered to it."""
    build_us: Int32
    amount: Int32
    workers_max: Int32
    populated_max: Int16
    populates_into: Int16
    wander: Int32
    wander_every_ticks: Int32

    boards: Int16
    carrier_kind: Int16
    """Both have a bit for each kind of carrier: those that it can be inside, and the one that it is."""
    places: Int32
    load_range: Int32
    unload_range: Int32
    repair: Int32
    """Of a parked plane, in a second."""

    fuel_ticks: Int32
    turn: Int32
    """The tangent of the angle that a plane turns in a tick, times `HEADING_LENGTH`."""
    bombs: Int32
    altitude: Int32
    abilities: Int64
    """A bit for the number of each ability that it has."""
    death_ability: Int8
    """The number of the one that its death sets off, or 0."""
    converts_priests: Flag
    converts_buildings: Flag
    cast_range: Int32
    power_max: Int32
    starting_power: Int32
    conversion_ratio: Int32
    """The share of the attempts to convert it that it does not resist."""
    water_sight_tiles: Int32
    prey_every_ticks: Int32


@record
class AbilityStats(Record):
    """What compiled code needs to know of one ability. `data/abilities.py` describes the fields."""

    weapon: TypeStats
    """Its `attack` is the damage of a hit. The damage formula applies only if it `harms` anything."""
    audience: Int8
    affects_friends: Flag
    affects_others: Flag
    is_calamity: Flag
    one_landmass: Flag
    can_kill: Flag
    heals: Flag
    infects: Flag
    has_any_range: Flag
    status: Int8
    status_ratio: Int32
    power: Int32
    range: Int32
    """0 if it is the caster's."""
    radius: Int32
    busy_ticks: Int32
    delay_ticks: Int32
    every_ticks: Int32
    duration_ticks: Int32
    own_attack_ratio: Int32
    first_damage_ratio: Int32
    spread_ratio: Int32
    chance_ratio: Int32


@record
class JobStats(Record):
    """The stats of one gathering job."""

    resource: Int32
    load: Int32


@record
class GlobalRules(Record):
    """The rules that belong to no type or player."""

    damage_ratio: Annotated[FixedArray[Int32], FAMILY_SLOTS * FAMILY_SLOTS]
    """The damage matrix, indexed by `attack_type * FAMILY_SLOTS + family`."""
    jobs: Annotated[FixedArray[JobStats], JOB_SLOTS]
    abilities: Annotated[FixedArray[AbilityStats], ABILITIES_MAX + 1]
    """By number, from 1."""
    counter_ratio: Int32
    least_damage: Int32
    high_ground: Int32
    low_ground: Int32
    low_ground_ratio: Int32
    lob_reload_ratio: Int32
    morale_ratio_per_point: Int32
    soldier_kill_ratio: Int32
    aim_error: Int32
    leash: Int32
    grudge_ticks: Int32
    alarm_radius: Int32
    animal_flee_distance: Int32
    runway_ticks: Int32
    firing_arc_ratio: Int32
    reserve_ticks: Int32
    work_reach: Int32
    next_site_tiles: Int32
    first_site_tiles: Int32
    mine_bonus_ratio: Annotated[FixedArray[Int32], POPULATED_SLOTS]
    """Indexed by the number of citizens who populate the town."""
    mine_bonus_radius: Int32
    farm_bonus_ratio_each: Int32
    repair_cost_ratio: Int32
    repair_speed_ratio: Int32
