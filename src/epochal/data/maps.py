"""The schema of the numbers that steer map generation. All are whole, so that a seed gives one map everywhere."""

from typing import Annotated

from pydantic import Field

from epochal.data.fields import Model, Resources

CLUMP_MAX = 8
CITIZENS_MAX = 100
USUAL_RESOURCES = "normal"

Cover = Annotated[int, Field(ge=0, le=100)]
Grain = Annotated[int, Field(ge=1, le=20)]
Length = Annotated[int, Field(ge=1, le=100)]
Height = Annotated[int, Field(ge=0, le=10)]
Scale = Annotated[int, Field(ge=1, le=1000)]


class MapType(Model):
    """A kind of country. Shares are of the map before towns and roads are cleared."""

    relief_grain_tiles: Grain = Field(description="Size of hills and lakes")
    forest_grain_tiles: Grain = Field(description="Size of forests")
    lake_percent: Cover = Field(description="The lowest share of the land, which lies under water")
    town_percent: Cover = Field(description="Share of the land that is lower than the towns")
    plateau_percents: list[Cover] = Field(max_length=5, description="Share of the land above each line of cliffs")
    ramp_percent: Cover = Field(description="Share of those lines that can be walked up")
    forest_percent: Cover = Field(description="Share of the land under trees")
    hill_height: Height = Field(description="Rise from the lowest ground to the highest, cliffs apart")
    cliff_height: Height = Field(description="Rise at each line of cliffs")


class Starts(Model):
    """Where the towns go, and what each has."""

    building: str = Field(description="What each player starts with")
    unit: str = Field(description="Who stands beside it")
    citizens: int = Field(ge=0, le=CITIZENS_MAX, description="How many of them, unless the setup says")
    ring_percent: Cover = Field(description="Width of the ring of towns, against the map's shorter side")
    neighbour_gap_tiles: Length = Field(ge=16, description="Least distance between two towns")
    edge_gap_tiles: Length = Field(ge=8, description="Least distance from a town to the map's edge")
    clearing_tiles: Length = Field(ge=8, description="Radius of the level, open ground round a town")
    clearing_fade_tiles: Length = Field(description="Distance over which the country takes over beyond it")
    district_tiles: Length = Field(description="Radius within which every town has as much forest as any other")
    tree: str = Field(description="The site that groves and forests are made of")
    grove_trees: int = Field(ge=1, le=1000, description="Trees in the grove behind each town")
    grove_distance_tiles: Length = Field(ge=4, description="From the town to the near edge of its grove")


class Ways(Model):
    """What keeps a map in one piece."""

    road_half_width_tiles: Length = Field(description="Open ground on each side of the middle of a road or a pass")
    road_fade_tiles: Length = Field(description="Distance over which lakes and forests thin out towards a road")
    road_bend_percent: int = Field(ge=0, le=50, description="Most that a road's middle strays, against its length")
    ramp_grain_tiles: Grain = Field(description="Size of the ramps in a line of cliffs")
    pocket_min_tiles: int = Field(ge=1, description="Enclosed ground this large gets a pass; less is filled in")
    patch_min_tiles: int = Field(ge=1, description="Smaller lakes, cliffs and forests are left out")


class Deposit(Model):
    """A clump of sites or a herd, of the type that it is listed under."""

    count: int = Field(ge=1, le=CLUMP_MAX, description="Sites or animals in it")


class HomeDeposit(Deposit):
    """A clump of sites or a herd that each town has."""

    distance_tiles: Length = Field(description="Walk from the town to its middle")


class OutlyingDeposit(Deposit):
    """A clump of sites or a herd in the open country. Each town has as many, at the same distances."""

    every_tiles: int = Field(ge=100, description="Tiles of the map for each one")


class Abundance(Model):
    """A level of resources on the map."""

    count_percent: Scale = Field(description=f"Scales the sites or animals in a deposit, between 1 and {CLUMP_MAX}")
    outlying_percent: Scale = Field(description="Scales the number of outlying deposits")
    amount_percent: Scale = Field(description="Scales what each site holds")


class Maps(Model):
    """Generated maps."""

    usual_side_tiles: int = Field(
        ge=50, description="On a larger map, grains, clearings and districts grow as the root of its shorter side"
    )
    types: dict[str, MapType] = Field(description="What `generate` can name")
    starts: Starts = Field(description="The towns")
    ways: Ways = Field(description="Roads and passes")
    home: dict[str, HomeDeposit] = Field(description="By site or animal")
    outlying: dict[str, OutlyingDeposit] = Field(description="By site or animal")
    resources: dict[str, Abundance] = Field(description="What a map's `resources` can name")
    starting_stocks: dict[str, Resources] = Field(description="What a map's `starting_stock` can name")
