"""The schema of the rules as a whole. A field's name ends in its unit; times are game seconds."""

from functools import cached_property

from pydantic import Field

from epochal.data.ai import Ai
from epochal.data.fields import (
    LAST_EPOCH,
    Count,
    Epoch,
    Factor,
    HitPoints,
    Job,
    Model,
    Percent,
    Resource,
    Resources,
    Seconds,
    Share,
    Tiles,
)
from epochal.data.maps import Maps
from epochal.data.names import Names
from epochal.data.objects import Animal, Building, ObjectType, Purchase, Site, Unit


class Family(Model):
    """A column of the damage matrix."""

    width_tiles: float | None = Field(None, ge=0.05, le=1, description="Width of its members, if they move")


class AttackType(Model):
    """A row of the damage matrix, and how its shots fly."""

    damage_percent: dict[str, Percent] = Field(description="By family; 100 if left out, and 0 means immune")
    projectile_tiles_per_s: float = Field(ge=0, le=100, description="Speed of a shot; 0 lands at once")
    homing: bool = Field(False, description="Whether a shot follows its target")
    friendly_fire_percent: Share = Field(description="Share of splash damage that friends take")


class Research(Purchase):
    """A research or a line upgrade. Percentages add up, and apply to the base value."""

    researched_at: list[str] = Field(description="Buildings that offer it")
    requires: str | None = Field(None, description="The research that must come first")
    upgrades: dict[str, str] = Field({}, description="Types that it replaces, each with its successor")
    gather_percent: dict[Job, Percent] = Field({}, description="Faster gathering, by job")
    citizen_attack_hp: HitPoints = Field(0, description="Added to a citizen's blow")
    citizen_hp_percent: Percent = Field(0, description="Added to a citizen's hit points")
    citizen_speed_percent: Share = Field(0, description="Added to a citizen's speed")
    building_hp_percent: Percent = Field(0, description="Added to the hit points of all but walls, gates and towers")
    building_sight_tiles: Tiles = Field(0, description="Added to the sight of buildings")
    hospital_hp_per_s: HitPoints = Field(0, description="Added to the healing of buildings that heal")
    hospital_range_tiles: Tiles = Field(0, description="Added to the radius of that healing")
    population: Count = Field(0, description="Added to the player's share of the unit limit")


class EpochAdvance(Model):
    """The advance into an epoch."""

    cost: Resources = Field(Resources(), description="Price before the factors in `advancing`")
    time_s: Seconds = Field(0, description="Time that it takes")


class JobRules(Model):
    """One way of gathering."""

    resource: Resource = Field(description="What it yields")
    rate_per_s: float = Field(ge=0.001, le=100, description="Resource gathered while at the site")
    load: int = Field(ge=1, le=10_000, description="Resource carried on one trip")


class Combat(Model):
    """The parts of the damage formula, and of fighting, that hold for every type."""

    counter_percent: Percent = Field(description="Pierce on shock, shock on arrow, and arrow on pierce")
    least_damage_hp: HitPoints = Field(description="What any hit deals, unless the target is immune")
    high_ground_height: Tiles = Field(gt=0, description="Height above the target that counts as high ground")
    high_ground_percent: Percent = Field(description="Damage from high ground")
    low_ground_height: Tiles = Field(gt=0, description="Height below the target that counts as low ground")
    low_ground_percent: Percent = Field(description="Damage from low ground")
    lob_reload_percent: float = Field(ge=100, le=200, description="Reload of an archer that lobs over a wall")
    morale_radius_tiles: Tiles = Field(description="Radius round a town in which houses count and morale holds")
    morale_percent_per_point: Share = Field(description="Taken off damage received")
    tower_morale_points: int = Field(ge=0, le=100, description="Morale of a tower that stands where there is any")
    soldier_kill_food_percent: Share = Field(description="Food left on an animal that no citizen killed")
    melee_range_tiles: Tiles = Field(description="A weapon with this range or less has no projectile")
    aim_error_tiles: Tiles = Field(description="How far outside its target a shot may land and still hit")
    guard_leash_tiles: Tiles = Field(description="How far a guard or an animal follows a foe from its post")
    grudge_s: Seconds = Field(description="How long a unit follows a foe that it cannot see, after being hit")


class BonusStep(Model):
    """A run of citizens who each add the same bonus."""

    citizens: Count
    percent_each: Share


class Economy(Model):
    """Gathering and populating."""

    gathering_time_factor: Factor = Field(description="Multiplies the time that gathering takes")
    mine_bonus_steps: list[BonusStep] = Field(description="Added to stone, gold and iron loads by populating a town")
    mine_bonus_radius_tiles: Tiles = Field(description="How near the mine must be for that bonus")
    farm_bonus_percent_each: Share = Field(description="Added to farm loads by each citizen in the granary")
    work_reach_tiles: float = Field(ge=0.4, le=10, description="Gap, edge to edge, over which a citizen works")
    next_site_radius_tiles: Tiles = Field(description="How far a citizen looks when a site is used up")


class Construction(Model):
    """Building and repair."""

    tower_cost_factor: Factor = Field(description="Multiplies the price of towers")
    tower_hp_factor: Factor = Field(description="Multiplies the hit points of towers")
    wall_hp_factor: Factor = Field(description="Multiplies the hit points of walls and gates")
    building_hp_factor: Factor = Field(description="Multiplies the hit points of other buildings")
    gate_run_tiles: int = Field(ge=1, le=15, description="Straight, finished wall that a gate needs")
    repair_cost_percent: Share = Field(description="Share of the price that a repair from nothing costs")
    repair_speed_percent: Percent = Field(ge=1, description="Speed of repair, against that of building")
    unfinished_refund_percent: Share = Field(description="Refund for deleting an unfinished building")


class Advancing(Model):
    """What an epoch advance needs. Fractions of a price are dropped."""

    buildings_required: Count = Field(description="Qualifying buildings put up since the last advance")
    cost_factor: Factor = Field(description="Multiplies the price of every advance")
    first_cost_factor: Factor = Field(description="Further multiplies a player's first advance")
    second_cost_factor: Factor = Field(description="Further multiplies a player's second advance")
    last_epoch: Epoch = Field(LAST_EPOCH, description="No player advances beyond it")


class Formations(Model):
    """Distances between neighbours, centre to centre, against the width of the widest member."""

    crowd_spacing_percent: float = Field(ge=100, le=1000, description="With no formation")
    close_spacing_percent: float = Field(ge=100, le=1000, description="In a line, wedge or circle")
    loose_spacing_percent: float = Field(ge=100, le=1000, description="In loose order")
    line_width_per_depth: Factor = Field(description="Files to each rank of a line")


class Rules(Model):
    """Every number in the game."""

    units: dict[str, Unit]
    buildings: dict[str, Building]
    animals: dict[str, Animal]
    sites: dict[str, Site]
    researches: dict[str, Research]
    epochs: dict[str, EpochAdvance]
    families: dict[str, Family]
    attack_types: dict[str, AttackType]
    jobs: dict[Job, JobRules]
    combat: Combat
    economy: Economy
    construction: Construction
    advancing: Advancing
    formations: Formations
    maps: Maps | None = None
    ai: Ai | None = None
    """The rules in an older save have neither."""
    not_yet: dict[str, list[str]]

    @cached_property
    def types(self) -> dict[str, ObjectType]:
        return {**self.units, **self.buildings, **self.animals, **self.sites}

    @cached_property
    def type_names(self) -> Names:
        names = Names("type", self.types, self._features_lacking)
        for name, site in self.sites.items():
            for alias in site.aliases:
                names.add(alias, meaning=name)
        return names

    @cached_property
    def research_names(self) -> Names:
        """A line upgrade also goes by the name of what it brings."""
        names = Names("research", self.researches, self._features_lacking)
        for successor, name in self.unlocked_by.items():
            names.add(successor, meaning=name)
        return names

    @cached_property
    def unlocked_by(self) -> dict[str, str]:
        """For each type that a line upgrade brings, that upgrade."""
        return {new: name for name, research in self.researches.items() for new in research.upgrades.values()}

    @cached_property
    def _features_lacking(self) -> dict[str, str]:
        return {name: feature for feature, names in self.not_yet.items() for name in names}
