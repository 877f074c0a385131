"""Writes the stats of one player and of each type into the world record, with that player's effects."""

from collections.abc import Callable, Collection
from functools import partial
from typing import Any

from numpy.typing import NDArray

from epochal.data.effects import VALUE_MAX
from epochal.data.fields import AIR_BASES, CARRIER_KINDS, JOBS, SPEED_MAX, WEAPONS
from epochal.data.objects import Animal, Building, Fighter, ObjectType, Purchase, ResourceSite, Unit
from epochal.data.schema import GameRules
from epochal.sim.effects import PLAYER, Effects
from epochal.sim.kernel.constants import (
    HEADING_LENGTH,
    HP,
    INT32_MAX,
    PROGRESS_PER_RESOURCE,
    TICK_US,
    TICKS_PER_S,
)
from epochal.sim.kernel.enums import (
    EntityKind,
    EntityRole,
    Job,
    Layer,
    Lobbing,
    MovementClass,
    Rank,
    Stance,
    StatusKind,
    WeaponClass,
)
from epochal.sim.kernel.records import as_array
from epochal.sim.kernel.stats import TypeStats
from epochal.sim.kernel.traits import Trait, set_of
from epochal.sim.kernel.world import PlayerRules
from epochal.sim.rulebook import (
    body_radius,
    round_down,
    scaled_price,
    to_hundredths,
    to_microseconds,
    to_ratio,
    to_steps,
    to_ticks,
)

KINDS = {Unit: EntityKind.UNIT, Animal: EntityKind.ANIMAL, Building: EntityKind.BUILDING, ResourceSite: EntityKind.SITE}
DOMAINS = {
    "land": (MovementClass.LAND, Layer.GROUND),
    "woodland": (MovementClass.WOODLAND, Layer.GROUND),
    "amphibious": (MovementClass.AMPHIBIOUS, Layer.GROUND),
    "all_terrain": (MovementClass.ALL_TERRAIN, Layer.GROUND),
    "sea": (MovementClass.SEA, Layer.WATER),
    "underwater": (MovementClass.SEA, Layer.UNDERWATER),
    "air": (MovementClass.AIR, Layer.AIR),
}
COUNTERS = {"shock": WeaponClass.ARROW, "arrow": WeaponClass.PIERCE, "pierce": WeaponClass.SHOCK}
"""For a weapon class, the class against whose bearers it has a bonus."""
LAND_JOBS = tuple(job for job in JOBS if job != "fish")
JOBS_OF_ROLE: dict[str, tuple[str, ...]] = {
    "citizen": LAND_JOBS,
    "fisher": ("fish",),
    "town": LAND_JOBS,
    "granary": ("farm",),
    "dock": ("fish",),
}
"""The jobs that a unit does, or whose loads a building takes."""
REACH_TILES_MAX = 64
SECONDS_MAX = 1000
PERCENT_MAX = 10_000
PRICE_MAX = 2**40
GATHER_TIME_MIN = 0.01
"""Effects may take a stat beyond the bounds of the schema, so it is limited again."""
RADIANS_PER_DEGREE = 0.0174533

Changed = Callable[..., float]
"""`Effects.apply` for one type."""


_last_base_stats: dict[str, NDArray[Any]] = {}


def base_stats(rules: GameRules) -> NDArray[Any]:
    """The stats of every type, before any effect. Those of the last rules are cached, for a run of many games."""
    if (key := rules.as_json) not in _last_base_stats:
        written = PlayerRules()
        write_player_rules(written, rules, Effects(rules), rules.types)
        _last_base_stats.clear()
        _last_base_stats[key] = as_array(written.types)[: len(rules.types) + 1]
    return _last_base_stats[key]


def write_player_rules(written: PlayerRules, rules: GameRules, effects: Effects, names: Collection[str]) -> None:
    """Write the player's own stats, and those of these types. Type 0 is unused, and the rest follow `rules.types`."""
    changed = partial(effects.apply, PLAYER)
    written.high_ground_ratio = to_ratio(min(changed("high_ground", rules.combat.high_ground_percent), PERCENT_MAX))
    written.conversion_ratio = to_ratio(min(changed("conversion_chance", 100), PERCENT_MAX))
    written.conversion_radius = _to_reach(changed("conversion_radius", 0))
    written.sees_buildings = changed("sees_buildings", 0) > 0
    if not names:
        return
    shared = SharedTables(rules)
    for number, (name, kind) in enumerate(rules.types.items(), 1):
        if name in names:
            _write_type(written.types[number], name, kind, shared, effects)


class SharedTables:
    """What is worked out once for all types."""

    def __init__(self, rules: GameRules) -> None:
        self.rules = rules
        self.families = {name: number for number, name in enumerate(rules.families)}
        self.attack_types = {name: number for number, name in enumerate(rules.attack_types)}
        self.harms = {
            name: set_of(*(bit for family, bit in self.families.items() if each.damage_percent.get(family, 100)))
            for name, each in rules.attack_types.items()
        }
        self.audiences = {
            names: set().union(*(rules.members[name] for name in names)) if names else set(rules.units)
            for names in rules.audiences
        }
        makers = [*(each.trained_at for each in rules.units.values())]
        makers += [each.researched_at for each in rules.researches.values()]
        self.producers = {name for names in makers for name in names}


def _write_type(stats: TypeStats, name: str, kind: ObjectType, shared: SharedTables, effects: Effects) -> None:
    rules, changed = shared.rules, partial(effects.apply, name)
    stats.kind = KINDS[type(kind)]
    stats.radius = body_radius(rules, kind)
    stats.traits = _traits(kind) | (name in shared.producers) << Trait.PRODUCES
    stats.audiences = set_of(*(bit for bit, members in enumerate(shared.audiences.values()) if name in members))
    if isinstance(kind, ResourceSite):
        stats.max_hp = HP
    else:
        base_range = kind.range_tiles or getattr(kind, "cast_range_tiles", 0)
        stats.sight = _to_reach(changed("sight", kind.sight_tiles) + effects.sight_gain(name, base_range))
        _write_fighter(stats, kind, shared, changed)
    if isinstance(kind, ResourceSite | Building) and kind.job:
        stats.job, stats.amount, stats.workers_max = Job[kind.job.upper()], kind.amount, kind.workers_max
    if isinstance(kind, Unit | Animal):
        stats.movement, stats.layer = DOMAINS[kind.domain]
        stats.speed = to_steps(min(changed("speed", kind.speed_tiles_per_s), SPEED_MAX) / TICKS_PER_S)
    if isinstance(kind, Unit):
        _write_unit(stats, kind, rules, changed)
    elif isinstance(kind, Building):
        _write_building(stats, kind, rules, changed)
    elif isinstance(kind, Animal):
        stats.job, stats.amount, stats.stance = Job.HUNT, kind.amount, Stance[kind.stance.upper()]
        stats.wander, stats.wander_every_ticks = to_steps(kind.wander_tiles), to_ticks(kind.wander_every_s)
        stats.prey_every_ticks = to_ticks(kind.prey_every_s)


def _traits(kind: ObjectType) -> int:
    role, domain = getattr(kind, "role", None), getattr(kind, "domain", "land")
    carries = kind.carries if isinstance(kind, Fighter) else None
    traits = {
        Trait.WALL: role in ("wall", "gate"),
        Trait.DROP_OFF: isinstance(kind, Building) and role in JOBS_OF_ROLE,
        Trait.KEEPS_PLAYER_ALIVE: role not in (None, "wall", "gate", "farm"),
        Trait.JOINS_WALLS: role in ("wall", "gate", "tower"),
        Trait.GATHERS: isinstance(kind, Unit) and role in JOBS_OF_ROLE,
        Trait.BUILDS: role == "citizen",
        Trait.PLANE: isinstance(kind, Unit) and kind.flight,
        Trait.AIRBORNE: domain == "air",
        Trait.AIR_BASE: carries and carries.kind in AIR_BASES,
        Trait.TRANSPORT: carries and carries.kind not in AIR_BASES,
        Trait.HIDES_POPULATION: carries and not carries.counts_population,
        Trait.PASSENGERS_SURVIVE: carries and carries.passengers_survive,
        Trait.EXPLODES: isinstance(kind, Unit) and kind.explodes,
        Trait.PASSABLE: role == "farm" or (isinstance(kind, ResourceSite) and kind.in_water),
        Trait.FOREST: isinstance(kind, ResourceSite) and kind.job == "wood",
        Trait.USES_HEIGHT: DOMAINS[domain][1] == Layer.GROUND,
        Trait.PACK: isinstance(kind, Animal) and kind.is_pack,
    }
    return set_of(*(trait for trait, has_it in traits.items() if has_it))


def _write_fighter(stats: TypeStats, kind: Fighter, shared: SharedTables, changed: Changed) -> None:
    stats.family = shared.families[kind.family]
    stats.max_hp = max(to_hundredths(changed("hp", kind.hp)), 1)
    stats.regeneration = to_hundredths(changed("regeneration", kind.regeneration_hp_per_s))
    stats.cloak = to_steps(kind.cloak_radius_tiles)
    stats.conversion_ratio = to_ratio(100 - kind.conversion_resistance_percent)
    for index, weapon in enumerate(WEAPONS):
        stats.armor[index] = to_hundredths(changed("armor", getattr(kind.armor_hp, weapon), weapon))
    stats.aura_count = len(kind.auras)
    for written, aura in zip(stats.auras, kind.auras.values(), strict=False):
        written.status = StatusKind[aura.effect.upper()]
        written.amount = to_hundredths(changed("aura_amount", aura.amount))
        written.radius = _to_reach(changed("aura_radius", aura.radius_tiles))
        written.audience = shared.rules.audiences.index(tuple(aura.applies_to))
        written.owner_only, written.per_house = aura.players == "owner", aura.per_house
    if carries := kind.carries:
        stats.carrier_kind, stats.places = 1 << CARRIER_KINDS.index(carries.kind), carries.places
        stats.load_range, stats.unload_range = to_steps(carries.load_range_tiles), to_steps(carries.unload_range_tiles)
        stats.repair = to_hundredths(carries.repair_hp_per_s)
    _write_weapon(stats, kind, shared, changed)


def _write_weapon(stats: TypeStats, kind: Fighter, shared: SharedTables, changed: Changed) -> None:
    if not (kind.attack_hp and kind.attack_type and kind.weapon):
        return
    attack_type = shared.rules.attack_types[kind.attack_type]
    stats.attack = to_hundredths(changed("attack", kind.attack_hp))
    write_weapon_class(stats, kind.weapon, kind.attack_type, shared)
    stats.lobs = Lobbing[kind.lobs.upper()]
    stats.reload_us = max(to_microseconds(min(changed("reload", kind.reload_s), SECONDS_MAX)), TICK_US)
    stats.min_range, stats.range = to_steps(kind.min_range_tiles), _to_reach(changed("range", kind.range_tiles))
    stats.splash, stats.homing = _to_reach(changed("splash", kind.splash_tiles)), attack_type.homing
    own_percent = kind.friendly_fire_percent
    stats.friendly_fire = to_ratio(attack_type.friendly_fire_percent if own_percent is None else own_percent)
    if kind.range_tiles > shared.rules.combat.melee_range_tiles:
        stats.shot_speed = to_steps(attack_type.projectile_tiles_per_s / TICKS_PER_S)


def write_weapon_class(stats: TypeStats, weapon: str, attack_type: str, shared: SharedTables) -> None:
    stats.attack_type, stats.harms = shared.attack_types[attack_type], shared.harms[attack_type]
    stats.weapon = WeaponClass[weapon.upper()]
    stats.counters = set_of(COUNTERS[weapon]) if weapon in COUNTERS else 0


def _write_purchase(stats: TypeStats, kind: Purchase, cost_factor: float, time_factor: float, changed: Changed) -> None:
    cost = scaled_price(kind.cost.amounts(), cost_factor)
    as_array(stats.cost)[:] = [round_down(min(changed("cost", each), PRICE_MAX)) if each else 0 for each in cost]
    stats.build_us = to_microseconds(min(changed("build_time", kind.time_s) * time_factor, SECONDS_MAX))


def _write_caster(stats: TypeStats, kind: Unit, rules: GameRules, changed: Changed) -> None:
    own = {number: each for number, (name, each) in enumerate(rules.abilities.items(), 1) if name in kind.abilities}
    by_kind = {ability.kind: number for number, ability in own.items()}
    stats.abilities = set_of(*own)
    stats.conversion, stats.death_ability = by_kind.get("conversion", 0), by_kind.get("self_destruct", 0)
    stats.converts_priests = changed("converts_priests", 0) > 0
    stats.converts_buildings = changed("converts_buildings", 0) > 0
    # A hero's range is its weapon's, and a priest's is that of its abilities.
    stats.cast_range = _to_reach(kind.cast_range_tiles if kind.attack_hp else changed("range", kind.cast_range_tiles))
    stats.power_max = round_down(min(changed("power", kind.power), VALUE_MAX))
    stats.power_recovery = round_down(min(changed("power_recovery", kind.power_recovery), VALUE_MAX))
    stats.starting_power = round_down(stats.power_max * kind.starting_power_percent / 100)


def _write_unit(stats: TypeStats, kind: Unit, rules: GameRules, changed: Changed) -> None:
    stats.role = EntityRole[kind.role.upper()]
    stats.population = kind.population
    _write_purchase(stats, kind, 1, rules.economy.training_time_factor, changed)
    if kind.abilities:
        _write_caster(stats, kind, rules, changed)
    stats.stance = Stance[(kind.stance or ("fight_back" if kind.role == "citizen" else "aggressive")).upper()]
    stats.rank = Rank.MELEE if kind.range_tiles <= rules.combat.melee_range_tiles else Rank.RANGED
    if not kind.attack_hp or kind.family in rules.formations.siege_families:
        stats.rank = Rank.SIEGE
    stats.heal, stats.heal_range = to_hundredths(kind.heal_hp_per_s), to_steps(kind.heal_range_tiles)
    stats.patients = rules.audiences.index(tuple(kind.patients))
    stats.boards = set_of(*map(CARRIER_KINDS.index, kind.boards))
    stats.altitude = to_steps(kind.altitude_tiles)
    for name, job in (each for each in rules.jobs.items() if each[0] in JOBS_OF_ROLE.get(kind.role, ())):
        time = max(changed("gather_time", kind.gather_time_factor, name), GATHER_TIME_MIN)
        rate_per_s = changed("gather_rate", job.rate_per_s, name) / (time * rules.economy.gathering_time_factor)
        stats.gather_rate[Job[name.upper()]] = round(min(rate_per_s, INT32_MAX) * PROGRESS_PER_RESOURCE / TICKS_PER_S)
    if flight := kind.flight:
        stats.layer = Layer.NONE
        stats.fuel_ticks = max(to_ticks(min(changed("flight_time", flight.fuel_s), SECONDS_MAX)), 1)
        stats.bombs = flight.bombs
        stats.turn = round(flight.turn_deg_per_s * RADIANS_PER_DEGREE / TICKS_PER_S * HEADING_LENGTH)


def _write_building(stats: TypeStats, kind: Building, rules: GameRules, changed: Changed) -> None:
    construction = rules.construction
    stats.role = EntityRole[kind.role.upper()]
    cost_factors = {"tower": construction.tower_cost_factor, "wonder": construction.wonder_cost_factor}
    _write_purchase(stats, kind, cost_factors.get(kind.role, 1), construction.time_factor, changed)
    stats.water_sight_tiles = kind.water_sight_tiles
    hp_factor = {
        "tower": construction.tower_hp_factor,
        "wall": construction.wall_hp_factor,
        "gate": construction.wall_hp_factor,
    }.get(kind.role, construction.building_hp_factor)
    stats.max_hp = max(to_hundredths(changed("hp", kind.hp) * hp_factor), 1)
    stats.accepts = set_of(*(Job[job.upper()] for job in JOBS_OF_ROLE.get(kind.role, ())))
    stats.populated_max = kind.populated_max_citizens
    stats.populates_into = list(rules.types).index(kind.populates_into) + 1 if kind.populates_into else 0


def _to_reach(tiles: float) -> int:
    return to_steps(min(tiles, REACH_TILES_MAX))
