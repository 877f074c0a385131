"""The schema of the rules as a whole. A field's name ends in its unit; times are game seconds."""

from collections import Counter
from collections.abc import Sequence
from functools import cached_property
from math import comb

from pydantic import Field

from epochal.data.abilities import Ability
from epochal.data.ai import AiRules
from epochal.data.customisation import Attribute, Bonus, BonusCategory, Civilisation, Improvement, PurchasingRules
from epochal.data.effects import Effect, TypeGroup
from epochal.data.fields import (
    LAST_EPOCH,
    Count,
    Epoch,
    Factor,
    HitPoints,
    Job,
    Percent,
    Resource,
    Resources,
    Seconds,
    Share,
    StrictModel,
    Tiles,
    Width,
)
from epochal.data.maps import MapRules
from epochal.data.names import NameLookup
from epochal.data.objects import Animal, Building, Fighter, ObjectType, Purchase, ResourceSite, Unit


class DamageFamily(StrictModel):
    """A column of the damage matrix."""

    width_tiles: Width | None = Field(None, description="Width of its members, if they move")


class AttackType(StrictModel):
    """A row of the damage matrix, with the behaviour of its projectiles."""

    damage_percent: dict[str, Percent] = Field(description="By family; 100 if left out, and 0 means immune")
    projectile_tiles_per_s: float = Field(ge=0, le=100, description="Speed of a shot; 0 lands at once")
    homing: bool = Field(False, description="Whether a shot follows its target")
    friendly_fire_percent: Share = Field(description="Share of splash damage that friends take")


class Research(Purchase):
    """A research or a line upgrade."""

    researched_at: list[str] = Field(description="Buildings that offer it")
    requires: str | None = Field(None, description="The research that must come first")
    upgrades: dict[str, str] = Field({}, description="Types that it replaces, each with its successor")
    effects: dict[str, Effect] = Field({}, description="What it changes, by any name")

    @property
    def jobs(self) -> list[Job]:
        """The jobs that it speeds up."""
        return [effect.job for effect in self.effects.values() if effect.job]


class EpochAdvance(StrictModel):
    """The advance into an epoch."""

    cost: Resources = Field(Resources(), description="Price before the factors in `advancing`")
    time_s: Seconds = Field(0, description="Time that it takes")


class JobRules(StrictModel):
    """One way of gathering."""

    resource: Resource = Field(description="What it yields")
    rate_per_s: float = Field(ge=0.001, le=100, description="Resource gathered while at the site")
    load: int = Field(ge=1, le=10_000, description="Resource carried on one trip")


class CombatRules(StrictModel):
    """The parts of the damage formula, and the other combat rules, that apply to every type."""

    counter_percent: Percent = Field(
        description="Damage of pierce against shock, shock against arrow, and arrow against pierce"
    )
    least_damage_hp: HitPoints = Field(description="Least damage of a hit, unless the target is immune")
    high_ground_height: Tiles = Field(gt=0, description="Height above the target that counts as high ground")
    high_ground_percent: Percent = Field(description="Damage from high ground")
    low_ground_height: Tiles = Field(gt=0, description="Height below the target that counts as low ground")
    low_ground_percent: Percent = Field(description="Damage from low ground")
    lob_reload_percent: float = Field(ge=100, le=200, description="Reload time of an archer who shoots over a wall")
    morale_percent_per_point: Share = Field(description="Damage prevented by each point of morale")
    soldier_kill_food_percent: Share = Field(description="Food left on an animal that no citizen killed")
    melee_range_tiles: Tiles = Field(description="A weapon with this range or less has no projectile")
    aim_error_tiles: Tiles = Field(description="How far outside its target a shot may land and still hit")
    guard_leash_tiles: Tiles = Field(description="How far a guard or an animal follows a foe from its post")
    grudge_s: Seconds = Field(description="How long a unit follows a foe that it cannot see, after being hit")
    alarm_radius_tiles: Tiles = Field(description="How near to a unit that is hit its friends learn of the attacker")


class FlightRules(StrictModel):
    """What all planes and air bases have in common."""

    runway_s: Seconds = Field(description="Least time between one take-off or landing and the next, at one base")
    firing_arc_percent: Percent = Field(ge=10, description="How far aside a target may be, relative to how far ahead")
    reserve_s: Seconds = Field(description="How long a plane with no base stays up after its fuel alarm")


class BonusStep(StrictModel):
    """A number of populating citizens who each add the same bonus."""

    citizens: Count
    percent_each: Share


class EconomyRules(StrictModel):
    """Gathering, populating, and the speed of training and research."""

    gathering_time_factor: Factor = Field(description="Multiplies the time that gathering takes")
    training_time_factor: Factor = Field(1, description="Multiplies the time that training a unit takes")
    research_time_factor: Factor = Field(1, description="Multiplies the time of researches, advances and improvements")
    mine_bonus_steps: list[BonusStep] = Field(description="Added to stone, gold and iron loads by populating a town")
    mine_bonus_radius_tiles: Tiles = Field(description="How near the mine must be for that bonus")
    farm_bonus_percent_each: Share = Field(description="Added to farm loads by each citizen in the granary")
    work_reach_tiles: float = Field(ge=0.4, le=10, description="Gap, edge to edge, over which a citizen works")
    next_site_radius_tiles: Tiles = Field(description="How far a citizen looks when a site is used up")
    first_site_radius_tiles: Tiles = Field(0, description="How far it looks for work when it has built a drop-off")
    find_work_tiles: int = Field(
        30, ge=1, le=512, description="How far from a town idle citizens find work, if asked to"
    )


class ConstructionRules(StrictModel):
    """Building and repair."""

    time_factor: Factor = Field(1, description="Multiplies the time that a building takes to build")
    tower_cost_factor: Factor = Field(description="Multiplies the price of towers")
    wonder_cost_factor: Factor = Field(1, description="Multiplies the price of wonders")
    tower_hp_factor: Factor = Field(description="Multiplies the hit points of towers")
    wall_hp_factor: Factor = Field(description="Multiplies the hit points of walls and gates")
    building_hp_factor: Factor = Field(description="Multiplies the hit points of other buildings")
    gate_run_tiles: int = Field(ge=1, le=15, description="Most pieces of straight, finished wall that a gate replaces")
    repair_cost_percent: Share = Field(description="Share of the price that a repair from 0 hit points costs")
    repair_speed_percent: Percent = Field(ge=1, description="Speed of repair, relative to that of building")
    unfinished_refund_percent: Share = Field(description="Refund for deleting an unfinished building")


class AdvanceRules(StrictModel):
    """What an epoch advance needs. Fractions of a price are dropped."""

    buildings_required: Count = Field(description="Qualifying buildings finished since the last advance")
    cost_factor: Factor = Field(description="Multiplies the price of every advance")
    first_cost_factor: Factor = Field(description="Further multiplies a player's first advance")
    second_cost_factor: Factor = Field(description="Further multiplies a player's second advance")
    last_epoch: Epoch = Field(LAST_EPOCH, description="No player advances beyond it")


class FormationRules(StrictModel):
    """The spacing of units in a group, centre to centre, as a percentage of a member's width."""

    crowd_spacing_percent: float = Field(ge=100, le=1000, description="With no formation")
    close_spacing_percent: float = Field(ge=100, le=1000, description="In a line, wedge or circle")
    ship_spacing_percent: float = Field(ge=100, le=1000, description="The least for ships, in any formation")
    loose_spacing_percent: float = Field(ge=100, le=1000, description="In loose order")
    line_width_per_depth: Factor = Field(description="Ratio of a line's width to its depth, in units")
    siege_families: list[str] = Field(description="The families that stand at the back")


class WildlifeRules(StrictModel):
    """Herds and carcasses."""

    herd_min: Count = Field(ge=1, description="The smallest herd that breeds")
    herd_max: Count = Field(description="The size at which it stops")
    herd_radius_tiles: Tiles = Field(description="How near to its oldest member the rest of a herd live")
    flee_tiles: Tiles = Field(description="How far an animal runs when it is hit")
    rot_after_s: Seconds = Field(description="How long a carcass that nobody works keeps")
    rot_per_s: float = Field(ge=0, le=1000, description="Food that it then loses")


class DiplomacyRules(StrictModel):
    """Tribute, and the wonder victory."""

    tribute_step: Count = Field(ge=1, description="A tribute is a multiple of this")
    tribute_fee_percent: Percent = Field(description="What the giver pays on top")
    wonder_countdown_s: int = Field(ge=1, le=100_000, description="How long a side must keep its wonders to win")


class GameRules(StrictModel):
    """Every number in the game."""

    units: dict[str, Unit]
    buildings: dict[str, Building]
    animals: dict[str, Animal]
    sites: dict[str, ResourceSite]
    researches: dict[str, Research]
    epochs: dict[str, EpochAdvance]
    families: dict[str, DamageFamily]
    groups: dict[str, TypeGroup]
    attack_types: dict[str, AttackType]
    jobs: dict[Job, JobRules]
    combat: CombatRules
    flight: FlightRules
    economy: EconomyRules
    construction: ConstructionRules
    advancing: AdvanceRules
    formations: FormationRules
    wildlife: WildlifeRules
    diplomacy: DiplomacyRules
    purchasing: PurchasingRules
    abilities: dict[str, Ability] = {}
    improvements: dict[str, dict[Attribute, Improvement]] = {}
    civilisations: dict[str, Civilisation] = {}
    bonuses: dict[str, Bonus] = {}
    bonus_categories: dict[str, BonusCategory] = {}
    effects: dict[str, Effect] = {}
    """Those that every player has."""
    maps: MapRules | None = None
    ai: AiRules | None = None
    """This and `maps` are None in the rules of an older save."""

    def width_of(self, kind: Fighter) -> float:
        """The width of a unit or an animal in tiles, or 0 if the rules lack it."""
        return getattr(kind, "width_tiles", None) or self.families[kind.family].width_tiles or 0

    def points_of(self, bonuses: Sequence[str]) -> int:
        """What a civilisation with these bonuses is worth, with the surcharges."""
        counts = Counter(self.bonuses[name].category for name in bonuses)
        surcharges = (self.bonus_categories[name].surcharge_points * comb(count, 2) for name, count in counts.items())
        return sum(self.bonuses[name].points for name in bonuses) + sum(surcharges)

    @cached_property
    def as_json(self) -> str:
        return self.model_dump_json()

    @cached_property
    def types(self) -> dict[str, ObjectType]:
        return {**self.units, **self.buildings, **self.animals, **self.sites}

    @cached_property
    def type_names(self) -> NameLookup:
        names = NameLookup("type", self.types)
        for name, site in self.sites.items():
            for alias in site.aliases:
                names.add(alias, meaning=name)
        return names

    @cached_property
    def research_names(self) -> NameLookup:
        """The names of the researches. A line upgrade can also be named by the type that it unlocks."""
        names = NameLookup("research", self.researches)
        for successor, name in self.unlocked_by.items():
            names.add(successor, meaning=name)
        return names

    @cached_property
    def unlocked_by(self) -> dict[str, str]:
        """For each type that a line upgrade unlocks, the name of that upgrade."""
        return {new: name for name, research in self.researches.items() for new in research.upgrades.values()}

    @cached_property
    def members(self) -> dict[str, frozenset[str]]:
        """The types that each name in an `applies_to` stands for."""
        singles = {name: frozenset([name]) for name in self.types}
        return singles | {name: self._members_of(group) for name, group in self.groups.items()}

    @cached_property
    def line_of(self) -> dict[str, str]:
        """For each type, a name for all those that line upgrades join it with."""
        lines = {name: name for name in self.types}
        for old, new in (pair for research in self.researches.values() for pair in research.upgrades.items()):
            kept, joined = lines[old], lines[new]
            lines |= {name: kept for name, line in lines.items() if line == joined}
        return lines

    @cached_property
    def audiences(self) -> list[tuple[str, ...]]:
        """Each distinct list of types and groups that an aura, a healer or an ability acts on.

        The empty one means all units.
        """
        fighters = [each for each in self.types.values() if isinstance(each, Fighter)]
        lists = [aura.applies_to for each in fighters for aura in each.auras.values()]
        lists += [each.applies_to for each in self.abilities.values()]
        return list(dict.fromkeys(map(tuple, [*lists, *(each.patients for each in self.units.values())])))

    def _members_of(self, group: TypeGroup) -> frozenset[str]:
        of_kinds = {name for kind in group.kinds for name in getattr(self, kind)}
        families = {name: kind.family for name, kind in self.types.items() if isinstance(kind, Fighter)}
        return frozenset(group.types).union(
            name
            for name, family in families.items()
            if family in group.families or (name in of_kinds and family not in group.excluded_families)
        )
