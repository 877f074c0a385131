"""The schema of the entity types: units, buildings, animals and resource sites."""

from typing import Literal

from pydantic import Field

from epochal.data.effects import AURAS_MAX, Aura, Effect
from epochal.data.fields import (
    LAST_EPOCH,
    Amount,
    CarrierKind,
    Count,
    Domain,
    Epoch,
    Factor,
    HitPoints,
    Job,
    Lobbing,
    Resources,
    Seconds,
    Share,
    Speed,
    Stance,
    StrictModel,
    Tiles,
    Weapon,
    Width,
)

POWER_RECOVERY_S = 5


class Armor(StrictModel):
    """Hit points taken off each hit, by the attacker's weapon class."""

    shock: HitPoints = 0
    arrow: HitPoints = 0
    pierce: HitPoints = 0
    gun: HitPoints = 0
    laser: HitPoints = 0
    missile: HitPoints = 0


class Purchase(StrictModel):
    """The price and availability of something that a player can train, build or research."""

    cost: Resources = Field(Resources(), description="Price, in whole resources")
    time_s: Seconds = Field(0, description="Time to make it; for a building, with one builder")
    first_epoch: Epoch = Field(0, description="First epoch in which it is offered, from 0")
    last_epoch: Epoch = Field(LAST_EPOCH, description="Last epoch in which it is offered")
    hotkey: str | None = Field(None, description="Its keyboard shortcut in the original")


class Carrier(StrictModel):
    """What a transport, a fortress or an air base can hold."""

    kind: CarrierKind = Field(description="ship, helicopter, siege_tower, fortress, airport or carrier")
    places: Count = Field(description="A passenger takes as many as it counts in population")
    load_range_tiles: Tiles = Field(0, description="Gap, edge to edge, over which passengers board")
    unload_range_tiles: Tiles = Field(0, description="How far from its edge it can put them down")
    repair_hp_per_s: HitPoints = Field(0, description="Repair of each parked plane")
    counts_population: bool = Field(True, description="Whether those inside count towards the unit limit")
    passengers_survive: bool = Field(False, description="Whether they come out when it is destroyed")


class Flight(StrictModel):
    """How a plane flies. It never stops, and returns to a base for fuel."""

    fuel_s: Seconds = Field(ge=1, description="Time from take-off until it turns for home")
    turn_deg_per_s: float = Field(ge=5, le=360, description="How fast it turns")
    bombs: Count = Field(0, description="Attacks in one flight; 0 is no limit")


class Fighter(StrictModel):
    """The combat stats of a unit, building or animal."""

    family: str = Field(description="Its column in the damage matrix")
    hp: HitPoints = Field(ge=0.01, description="Hit points at full health")
    armor_hp: Armor = Field(Armor(), description="Hit points taken off each hit, by the attacker's weapon class")
    sight_tiles: Tiles = Field(0, description="Radius of its vision")
    attack_hp: HitPoints = Field(0, description="Damage of one hit, before bonuses and armour; 0 is unarmed")
    weapon: Weapon | None = Field(None, description="Weapon class, which picks the armour and the counter bonus")
    attack_type: str | None = Field(None, description="Its row in the damage matrix")
    reload_s: Seconds = Field(0, description="Time from one attack to the next")
    min_range_tiles: Tiles = Field(0, description="Least gap, edge to edge, over which it can attack")
    range_tiles: Tiles = Field(0, description="Greatest gap, edge to edge, over which it can attack")
    splash_tiles: Tiles = Field(0, description="Radius round the impact in which everything is hit")
    lobs: Lobbing = Field("never", description="Whether it shoots over walls")
    friendly_fire_percent: Share | None = Field(None, description="Replaces that of its attack type")
    regeneration_hp_per_s: HitPoints = Field(0, description="What it heals by itself")
    cloak_radius_tiles: Tiles = Field(0, description="If given, enemies see it only from within this gap")
    conversion_resistance_percent: Share = Field(100, description="How much less likely each attempt to convert it is")
    auras: dict[str, Aura] = Field({}, max_length=AURAS_MAX, description=f"Up to {AURAS_MAX}, by any name")
    carries: Carrier | None = Field(None, description="If units can be inside it")


class Unit(Fighter, Purchase):
    """A player's mobile unit."""

    role: Literal["soldier", "citizen", "fisher", "hero"] = Field(
        "soldier", description="A citizen works on land and a fisher at sea; a player has one hero"
    )
    domain: Domain = Field(
        "land",
        description="What it moves over: land, woodland (land and forests), amphibious (land and water), "
        "all_terrain (cliffs too), sea, underwater or air",
    )
    speed_tiles_per_s: Speed = Field(description="Walking speed")
    width_tiles: Width | None = Field(None, description="Replaces that of its family")
    altitude_tiles: Tiles = Field(0, description="How high it is drawn")
    population: Count = Field(1, description="How much it counts towards the unit limit")
    trained_at: list[str] = Field([], description="Buildings or carriers that train it; with none it is only placed")
    stance: Stance | None = Field(None, description="Its first stance, if not the usual one for its role")
    boards: list[CarrierKind] = Field([], description="The kinds of carrier that it can be inside")
    flight: Flight | None = Field(None, description="If it is a plane")
    explodes: bool = Field(False, description="Whether its attack destroys it")
    gather_time_factor: Factor = Field(1, description="Multiplies the time that its gathering takes")
    heal_hp_per_s: HitPoints = Field(0, description="Healing that it gives to one patient at a time")
    heal_range_tiles: Tiles = Field(0, description="Gap, edge to edge, over which it heals")
    patients: list[str] = Field([], description="The types and groups that it heals; all units if left out")
    abilities: list[str] = Field([], description="What it can cast")
    cast_range_tiles: Tiles = Field(0, description="Gap over which it casts")
    power: Count = Field(0, description="Most power that it can store")
    power_recovery: Count = Field(0, description=f"Power that it regains every {POWER_RECOVERY_S} s")
    starting_power_percent: Share = Field(100, description="Share of its power that it starts with")


class Building(Fighter, Purchase):
    """A building, tower, wall or gate."""

    role: Literal["other", "town", "house", "granary", "dock", "farm", "tower", "wall", "gate", "wonder"] = Field(
        "other", description="A town is a drop-off for all loads but fish, a granary for farm food and a dock for fish"
    )
    footprint_tiles: int = Field(ge=1, le=4, description="Side of the square that it stands on")
    built: Literal["freely", "when_none", "never"] = Field("freely", description="When citizens may build it")
    qualifies: bool = Field(False, description="Whether it counts towards an epoch advance")
    advances: bool = Field(False, description="Whether epoch advances are researched here")
    populated_max_citizens: Count = Field(0, description="Most citizens who can populate it")
    populates_into: str | None = Field(None, description="The building that it becomes when fully populated")
    on_shore: bool = Field(False, description="Whether it stands where land and water meet")
    effects: dict[str, Effect] = Field({}, description="What a wonder changes while it stands, by any name")
    water_sight_tiles: int = Field(0, ge=0, le=512, description="Radius within which it shows water")
    job: Job | None = Field(None, description="The job that gathers from it")
    amount: Amount = Field(0, description="Amount of resource that it contains")
    workers_max: Count = Field(0, description="Most gatherers at a time; 0 is no limit")


class Animal(Fighter):
    """A wild animal. Its carcass is gathered by the `hunt` job."""

    family: str = Field("animal", description="Its column in the damage matrix")
    domain: Literal["land", "air"] = Field("land", description="What it moves over: land or air")
    speed_tiles_per_s: Speed = Field(description="Walking speed")
    amount: Amount = Field(description="Food on its carcass")
    wander_tiles: Tiles = Field(description="How far it strays from where it was placed")
    wander_every_s: Seconds = Field(ge=1, description="Mean time between its walks")
    stance: Stance = Field("fight_back", description="With scout it flees, and with guard it attacks players' units")
    prey_every_s: Seconds = Field(0, description="Time between its looks for those")
    is_pack: bool = Field(False, description="Whether others of its type join in when it is hit")
    birth_every_s: int = Field(0, ge=0, le=100_000, description="Time between births in a herd; 0 is never")


class ResourceSite(StrictModel):
    """A tree, mine, forage patch or shoal of fish. On land it blocks one tile until it is used up."""

    aliases: list[str] = Field([], description="Other names for it")
    job: Job = Field(description="The job that gathers from it")
    in_water: bool = Field(False, description="Whether it lies in water, where it blocks nothing")
    amount: Amount = Field(ge=1, description="Amount of resource that it contains")
    workers_max: Count = Field(0, description="Most gatherers at a time; 0 is no limit")


ObjectType = Unit | Building | Animal | ResourceSite
