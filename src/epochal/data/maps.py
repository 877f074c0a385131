"""The schema of the map generator's settings. All are integers, so that a seed gives the same map on every machine."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from epochal.data.fields import Resources, StrictModel

CLUSTER_MAX = 8
CITIZENS_MAX = 100
DEFAULT_RESOURCES = "normal"
LANE_TILES = 5
"""The least width of a generated sea, which is more than the length of any ship."""
ISLET_TILES_MIN = 4
"""The least radius of an islet that leaves room for a deposit and a building."""

Cover = Annotated[int, Field(ge=0, le=100)]
Grain = Annotated[int, Field(ge=1, le=20)]
Length = Annotated[int, Field(ge=1, le=100)]
Height = Annotated[int, Field(ge=0, le=10)]
Scale = Annotated[int, Field(ge=1, le=1000)]


class Coast(StrictModel):
    """How a type of map is divided into land and sea. Each share is of a square on the map's shorter side."""

    layout: Literal["continent", "inland_sea", "islands"] = Field(description="Where the land is")
    land_percent: Cover = Field(description="Share that is land, as far as the towns and the channels allow")
    roughness_percent: Cover = Field(description="Most that noise moves a coast, relative to its radius")
    teams_share: bool = Field(False, description="Whether team mates are on one island")
    identical: bool = Field(False, description="Whether each town's land is a rotated copy of the others'")
    islet_every_tiles: int | None = Field(None, ge=500, description="Tiles for each unsettled islet, if there are any")

    @model_validator(mode="after")
    def _check_identical(self) -> Self:
        if self.identical and (self.teams_share or self.layout != "islands"):
            raise ValueError("`identical` needs an island for each player: the layout `islands`, without `teams_share`")
        return self


class MapType(StrictModel):
    """A type of map. Each share is of the whole map, before towns and roads are cleared."""

    relief_grain_tiles: Grain = Field(description="Size of hills and lakes")
    forest_grain_tiles: Grain = Field(description="Size of forests")
    lake_percent: Cover = Field(description="Share of the land that is under water")
    town_percent: Cover = Field(description="Share of the land that is lower than the towns")
    plateau_percents: list[Cover] = Field(max_length=5, description="Share of the land above each line of cliffs")
    ramp_percent: Cover = Field(description="Share of those lines that can be walked up")
    forest_percent: Cover = Field(description="Share of the land under trees")
    hill_height: Height = Field(description="Rise from the lowest ground to the highest, without cliffs")
    cliff_height: Height = Field(description="Rise at each line of cliffs")
    coast: Coast | None = Field(None, description="Left out for a map with no sea")


class StartRules(StrictModel):
    """Where the towns go, and what each starts with."""

    building: str = Field(description="The building that each player starts with")
    unit: str = Field(description="The type of the units that start beside it")
    citizens: int = Field(ge=0, le=CITIZENS_MAX, description="How many of them, unless the setup says")
    ring_percent: Cover = Field(description="Diameter of the ring of towns, relative to the map's shorter side")
    neighbour_gap_tiles: Length = Field(ge=16, description="Least distance between two towns")
    edge_gap_tiles: Length = Field(ge=8, description="Least distance from a town to the map's edge")
    clearing_tiles: Length = Field(ge=8, description="Radius of the level, open ground round a town")
    clearing_fade_tiles: Length = Field(description="Distance beyond the clearing over which the terrain fades in")
    district_tiles: Length = Field(description="Radius within which every town has as much forest as any other")
    tree: str = Field(description="The site that groves and forests are made of")
    grove_trees: int = Field(ge=1, le=1000, description="Trees in the grove behind each town")
    grove_distance_tiles: Length = Field(ge=4, description="Distance from the town to the near edge of its grove")


class RoadRules(StrictModel):
    """Roads and passes, which keep all open ground connected."""

    road_half_width_tiles: Length = Field(description="Open ground on each side of the middle of a road or a pass")
    road_fade_tiles: Length = Field(description="Distance over which lakes and forests thin out towards a road")
    road_bend_percent: int = Field(ge=0, le=50, description="Most that a road bends sideways, relative to its length")
    ramp_grain_tiles: Grain = Field(description="Size of the ramps in a line of cliffs")
    pocket_min_tiles: int = Field(ge=1, description="Enclosed ground this large gets a pass; less is filled in")
    patch_min_tiles: int = Field(ge=1, description="Smaller lakes, cliffs and forests are left out")


class Deposit(StrictModel):
    """A cluster of sites or a herd, of the type that it is listed under."""

    count: int = Field(ge=1, le=CLUSTER_MAX, description="Sites or animals in it")


class HomeDeposit(Deposit):
    """A cluster of sites or a herd that each town has."""

    distance_tiles: Length = Field(description="Walking distance from the town to its middle")


class OutlyingDeposit(Deposit):
    """A cluster of sites or a herd away from the towns. Each town has the same number, at the same distances."""

    every_tiles: int = Field(ge=100, description="Tiles of land for each one, or of sea for fish")


class SeaRules(StrictModel):
    """What all maps with a sea have in common. The defaults are for the rules of an older save."""

    town_tiles: Length = Field(default=13, ge=12, description="Least distance from a town to the sea")
    channel_tiles: Length = Field(default=8, ge=8, description="Least width of the sea between two islands")
    shallows_tiles: Length = Field(default=3, description="Greatest width of the shallows along a coast")
    slope_tiles: Length = Field(default=8, description="Distance over which land rises from the sea")
    islet_tiles: Length = Field(
        default=6, ge=ISLET_TILES_MIN, description="Radius of an unsettled islet, if it has room"
    )
    islet_deposits: list[str] = Field(default=[], description="Which of `outlying` the islets have, by turns")
    fish: str = Field(default="Fish", description="The site that shoals are made of")
    home_fish: list[HomeDeposit] = Field(default=[], description="Each town's shoals, by sailing distance")
    outlying_fish: OutlyingDeposit | None = Field(default=None, description="Shoals in the open sea")

    @model_validator(mode="after")
    def _check_channel(self) -> Self:
        if self.channel_tiles < (least := 2 * self.shallows_tiles + 2):
            raise ValueError(f"shallows that wide would join islands; make `channel_tiles` at least {least}")
        return self


class ResourceLevel(StrictModel):
    """A level of resources on the map."""

    count_percent: Scale = Field(description=f"Scales the sites or animals in a deposit, between 1 and {CLUSTER_MAX}")
    outlying_percent: Scale = Field(description="Scales the number of outlying deposits")
    amount_percent: Scale = Field(description="Scales the amount in each site")


class MapRules(StrictModel):
    """The map generator's settings."""

    usual_side_tiles: int = Field(
        ge=50,
        description="Beyond it, grains, clearings, districts and islets grow as the square root of the shorter side",
    )
    types: dict[str, MapType] = Field(description="What `generate` can name")
    starts: StartRules = Field(description="The towns")
    ways: RoadRules = Field(description="Roads and passes")
    sea: SeaRules = Field(default_factory=SeaRules, description="Coasts, islets and fish")
    home: dict[str, HomeDeposit] = Field(description="By site or animal")
    outlying: dict[str, OutlyingDeposit] = Field(description="By site or animal")
    resources: dict[str, ResourceLevel] = Field(description="What a map's `resources` can name")
    starting_stocks: dict[str, Resources] = Field(description="What a map's `starting_stock` can name")
