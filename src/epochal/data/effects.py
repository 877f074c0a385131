"""The schema of effects, which change the stats of types, and of auras, which act on what is near their source."""

from typing import Literal, get_args

from pydantic import Field

from epochal.data.fields import Epoch, HitPoints, Job, StrictModel, Tiles, Weapon

AURAS_MAX = 4
VALUE_MAX = 1_000_000
TypeStat = Literal[
    "hp",
    "attack",
    "armor",
    "reload",
    "range",
    "splash",
    "sight",
    "speed",
    "cost",
    "build_time",
    "flight_time",
    "regeneration",
    "power",
    "power_recovery",
    "converts_priests",
    "converts_buildings",
    "gather_time",
    "gather_rate",
    "aura_amount",
    "aura_radius",
]
PlayerStat = Literal[
    "unit_limit", "tribute_fee", "high_ground", "conversion_chance", "conversion_radius", "sees_buildings"
]
Stat = Literal[TypeStat, PlayerStat]


class TypeGroup(StrictModel):
    """A named set of types, for `applies_to`."""

    families: list[str] = Field([], description="Families that it includes whole")
    types: list[str] = Field([], description="Other types that it includes")
    kinds: list[Literal["units", "buildings", "animals"]] = Field([], description="units, buildings or animals: all")
    excluded_families: list[str] = Field([], description="Families that `kinds` leaves out")


class Effect(StrictModel):
    """A change to one stat of some of a player's types. Percentages add up, and apply to the base value."""

    applies_to: list[str] = Field([], description="Types and groups; none for a stat of the player's own")
    stat: Stat = Field(
        description=f"Of a type: {', '.join(get_args(TypeStat))}. Of a player: {', '.join(get_args(PlayerStat))}"
    )
    job: Job | None = Field(None, description="For a gathering stat, the job; every job if left out")
    operation: Literal["add", "add_percent", "set"] = Field(description="add, add_percent, or set the base value")
    value: float = Field(ge=-VALUE_MAX, le=VALUE_MAX, description="In the stat's own unit, or in percent")
    weapon: Weapon | None = Field(None, description="For `armor`, the weapon class; every class if left out")
    least_gain: HitPoints = Field(0, description="The least that a percentage adds")
    raises_sight: bool = Field(False, description="Whether what it adds to `range` is added to sight too")
    per_epoch: float = Field(0, ge=-1000, le=1000, description="Added to `value` for each epoch after `from_epoch`")
    from_epoch: Epoch = Field(0, description="See `per_epoch`")
    players: Literal["owner", "enemies"] = Field("owner", description="Whom a wonder's effect is on: owner or enemies")


class Aura(StrictModel):
    """An effect on nearby units and buildings. Of several of one kind, only the strongest counts."""

    effect: Literal["healing", "morale", "no_calamities", "no_conversion", "cloak"] = Field(
        description="healing, morale, no_calamities, no_conversion or cloak"
    )
    amount: HitPoints = Field(1, description="Hit points a second, points of morale, or a cloak's radius in tiles")
    radius_tiles: Tiles = Field(description="From the source's edge. Round a building the area is a square")
    applies_to: list[str] = Field(description="Types and groups")
    players: Literal["allies", "owner"] = Field("allies", description="allies, who include the owner, or owner")
    per_house: bool = Field(False, description="Whether it gives 1 for each House in its area, up to `amount`")
