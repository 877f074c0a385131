"""The base of Epochal's schemas, and the quantities that they share.

The bounds keep every value inside the simulation's 32-bit fields.
"""

from typing import Annotated, Literal, get_args

from pydantic import BaseModel, ConfigDict, Field


class StrictModel(BaseModel):
    """The base of the schemas: an immutable model that refuses unknown keys and wrong types."""

    model_config = ConfigDict(extra="forbid", strict=True, allow_inf_nan=False, frozen=True, defer_build=True)


Resource = Literal["food", "wood", "stone", "gold", "iron"]
Job = Literal["hunt", "forage", "farm", "wood", "stone", "gold", "iron", "fish"]
Weapon = Literal["shock", "arrow", "pierce", "gun", "laser", "missile"]
Lobbing = Literal["never", "when_blocked", "always"]
Domain = Literal["land", "woodland", "amphibious", "all_terrain", "sea", "underwater", "air"]
Stance = Literal["aggressive", "guard", "stand_ground", "scout", "fight_back", "hold_fire"]
CarrierKind = Literal["ship", "helicopter", "siege_tower", "fortress", "airport", "carrier"]
RESOURCES: tuple[Resource, ...] = get_args(Resource)
JOBS: tuple[Job, ...] = get_args(Job)
WEAPONS: tuple[Weapon, ...] = get_args(Weapon)
CARRIER_KINDS: tuple[CarrierKind, ...] = get_args(CarrierKind)
AIR_BASES: tuple[CarrierKind, ...] = ("airport", "carrier")

LAST_EPOCH = 13
SPEED_MAX = 8
"""In tiles a second. With longer steps a unit could cross a wall, or stop too far from a building to work on it."""

Epoch = Annotated[int, Field(ge=0, le=LAST_EPOCH)]
Amount = Annotated[int, Field(ge=0, le=1_000_000_000)]
Count = Annotated[int, Field(ge=0, le=1000)]
HitPoints = Annotated[float, Field(ge=0, le=1_000_000)]
Seconds = Annotated[float, Field(ge=0, le=1000)]
Tiles = Annotated[float, Field(ge=0, le=40)]
Width = Annotated[float, Field(ge=0.05, le=4)]
Speed = Annotated[float, Field(ge=0, le=SPEED_MAX)]
Percent = Annotated[float, Field(ge=0, le=10_000)]
Share = Annotated[float, Field(ge=0, le=100)]
Factor = Annotated[float, Field(ge=0.01, le=100)]


class Resources(StrictModel):
    """Whole amounts of the five resources."""

    food: Amount = 0
    wood: Amount = 0
    stone: Amount = 0
    gold: Amount = 0
    iron: Amount = 0

    def amounts(self) -> list[int]:
        return [getattr(self, resource) for resource in RESOURCES]
