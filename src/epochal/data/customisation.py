"""The schema of what makes one player's types differ from another's by choice: civilisations and improvements."""

from typing import Literal, get_args

from pydantic import Field

from epochal.data.effects import Effect
from epochal.data.fields import LAST_EPOCH, Count, Epoch, Factor, HitPoints, Seconds, StrictModel

Attribute = Literal[
    "attack",
    "hp",
    "speed",
    "range",
    "splash",
    "flight_time",
    "power",
    "armor_shock",
    "armor_arrow",
    "armor_pierce",
    "armor_gun",
    "armor_laser",
    "armor_missile",
]
ATTRIBUTES: tuple[Attribute, ...] = get_args(Attribute)


class Improvement(StrictModel):
    """An attribute that can be improved: attack, hp, speed, range, splash, flight_time, power or an armour."""

    gain: HitPoints = Field(description="What each level adds, in the attribute's own unit")
    levels: int = Field(2, ge=1, le=10, description="How many can be bought")
    points: Count = Field(2, description="What each level uses of the type's points")
    price_factor: Factor = Field(description="Price of the first level, relative to the type's own")
    time_s: Seconds = Field(description="Time that the first level takes")


class BonusCategory(StrictModel):
    """A category of a civilisation's bonuses."""

    surcharge_points: Count = Field(description="Added to a bonus's price for each one already bought in the category")


class Bonus(StrictModel):
    """One bonus of a civilisation."""

    category: str = Field(description="Its category")
    points: Count = Field(description="Its price, before surcharges")
    effects: dict[str, Effect] = Field(description="What it changes, by any name")


class Civilisation(StrictModel):
    """A ready-made civilisation. It may be worth more points than a player's own."""

    bonuses: list[str] = Field(description="Its bonuses")
    first_epoch: Epoch = Field(0, description="The first epoch that it suits")
    last_epoch: Epoch = Field(LAST_EPOCH, description="The last epoch that it suits")


class PurchasingRules(StrictModel):
    """The budgets for civilisations and improvements."""

    civilisation_points: Count = Field(description="What a player's own civilisation may be worth")
    improvement_points: Count = Field(description="What each type may spend on improvements")
    level_price_factor: Factor = Field(description="Multiplies an improvement's price for each further level")
    level_time_factor: Factor = Field(description="Multiplies its time for each further level")
