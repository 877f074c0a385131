"""The schema of effects, which change the stats of types, and of auras, which act on what is near their source."""

from typing import Literal

from pydantic import Field

from epochal.data.fields import HitPoints, Job, StrictModel, Tiles

AURAS_MAX = 4
Stat = Literal[
    "hp",
    "attack",
    "armor",
    "reload",
    "range",
    "sight",
    "speed",
    "gather_time",
    "gather_rate",
    "aura_amount",
    "aura_radius",
    "unit_limit",
]


class TypeGroup(StrictModel):
    """A named set of types, for `applies_to`."""

    families: list[str] = Field([], description="Families that it includes whole")
    types: list[str] = Field([], description="Other types that it includes")


class Effect(StrictModel):
    """A change to one stat of some of a player's types. Percentages add up, and apply to the base value."""

    applies_to: list[str] = Field([], description="Types and groups; none for `unit_limit`, which is the player's")
    stat: Stat = Field(
        description="hp, attack, armor, reload, range, sight, speed, gather_time, gather_rate, aura_amount, "
        "aura_radius or unit_limit"
    )
    job: Job | None = Field(None, description="For a gathering stat, the job; every job if left out")
    operation: Literal["add", "add_percent", "set"] = Field(description="add, add_percent, or set the base value")
    value: float = Field(ge=-1_000_000, le=1_000_000, description="In the stat's own unit, or in percent")


class Aura(StrictModel):
    """An effect on nearby units and buildings. Of several of one kind, only the strongest counts."""

    effect: Literal["healing", "morale"] = Field(description="healing or morale")
    amount: HitPoints = Field(description="Hit points a second, or points of morale")
    radius_tiles: Tiles = Field(description="From the source's edge. Round a building the area is a square")
    applies_to: list[str] = Field(description="Types and groups")
    players: Literal["allies", "owner"] = Field("allies", description="allies, who include the owner, or owner")
    per_house: bool = Field(False, description="Whether it gives 1 for each House in its area, up to `amount`")
