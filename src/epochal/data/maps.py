"""The schema of the map generator's settings. All are integers, so that a seed gives the same map on every machine."""

from typing import Annotated

from pydantic import Field

from epochal.data.fields import Resources, StrictModel

CLUSTER_MAX = 8
CITIZENS_MAX = 100
DEFAULT_RESOURCES = "normal"

Cover = Annotated[int, Field(ge=0, le=100)]
Grain = Annotated[int, Field(ge=1, le=20)]
Length = Annotated[int, Field(ge=1, le=100)]
Height = Annotated[int, Field(ge=0, le=10)]
Scale = Annotated[int, Field(ge=1, le=1000)]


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

    every_tiles: int = Field(ge=100, description="Tiles of the map for each one")


class ResourceLevel(StrictModel):
    """A level of resources on the map."""

    count_percent: Scale = Field(description=f"Scales the sites or animals in a deposit, between 1 and {CLUSTER_MAX}")
    outlying_percent: Scale = Field(description="Scales the number of outlying deposits")
    amount_percent: Scale = Field(description="Scales the amount in each site")


class MapRules(StrictModel):
    """The map generator's settings."""

    usual_side_tiles: int = Field(
        ge=50,
        description="On a larger map, grains, clearings and districts grow as the square root of its shorter side",
    )
    types: dict[str, MapType] = Field(description="What `generate` can name")
    starts: StartRules = Field(description="The towns")
    ways: RoadRules = Field(description="Roads and passes")
    home: dict[str, HomeDeposit] = Field(description="By site or animal")
    outlying: dict[str, OutlyingDeposit] = Field(description="By site or animal")
    resources: dict[str, ResourceLevel] = Field(description="What a map's `resources` can name")
    starting_stocks: dict[str, Resources] = Field(description="What a map's `starting_stock` can name")
