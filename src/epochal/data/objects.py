"""The schema of the entity types: units, buildings, animals and resource sites."""

from typing import Literal

from pydantic import Field

from epochal.data.fields import (
    LAST_EPOCH,
    Amount,
    Count,
    Epoch,
    HitPoints,
    Job,
    Lobbing,
    Resources,
    Seconds,
    Speed,
    StrictModel,
    Tiles,
    Weapon,
)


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
    heal_hp_per_s: HitPoints = Field(0, description="Healing given to each friendly unit in range")
    heal_range_tiles: Tiles = Field(0, description="Radius of that healing")


class Unit(Fighter, Purchase):
    """A player's mobile unit."""

    role: Literal["soldier", "citizen", "hero"] = Field("soldier", description="Citizens work; a player has one hero")
    domain: Literal["land"] = Field("land", description="What it moves over")
    speed_tiles_per_s: Speed = Field(description="Walking speed")
    population: Count = Field(1, description="How much it counts towards the unit limit")
    trained_at: list[str] = Field([], description="Buildings that train it; with none it can only be placed")


class Building(Fighter, Purchase):
    """A building, tower, wall or gate."""

    role: Literal["other", "town", "house", "granary", "farm", "tower", "wall", "gate"] = Field(
        "other", description="A town is a drop-off for all loads and a granary for farm food. A house gives morale"
    )
    footprint_tiles: int = Field(ge=1, le=4, description="Side of the square that it stands on")
    built: Literal["freely", "when_none", "never"] = Field("freely", description="When citizens may build it")
    qualifies: bool = Field(False, description="Whether it counts towards an epoch advance")
    advances: bool = Field(False, description="Whether epoch advances are researched here")
    populated_max_citizens: Count = Field(0, description="Most citizens who can populate it")
    populates_into: str | None = Field(None, description="The building that it becomes when fully populated")
    morale_max_points: int = Field(0, ge=0, le=100, description="Most morale that houses give around it")
    job: Job | None = Field(None, description="The job that gathers from it")
    amount: Amount = Field(0, description="Amount of resource that it contains")
    workers_max: Count = Field(0, description="Most gatherers at a time; 0 is no limit")


class Animal(Fighter):
    """A wild animal. Its carcass is gathered by the `hunt` job."""

    family: str = Field("animal", description="Its column in the damage matrix")
    domain: Literal["land"] = Field("land", description="What it moves over")
    speed_tiles_per_s: Speed = Field(description="Walking speed")
    amount: Amount = Field(description="Food on its carcass")
    wander_tiles: Tiles = Field(description="How far it strays from where it was placed")
    wander_every_s: Seconds = Field(ge=1, description="Mean time between its walks")


class ResourceSite(StrictModel):
    """A tree, mine or forage patch. It blocks one tile until it is used up."""

    aliases: list[str] = Field([], description="Other names for it")
    job: Job = Field(description="The job that gathers from it")
    amount: Amount = Field(ge=1, description="Amount of resource that it contains")
    workers_max: Count = Field(0, description="Most gatherers at a time; 0 is no limit")


ObjectType = Unit | Building | Animal | ResourceSite
