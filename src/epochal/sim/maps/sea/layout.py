"""The plan of a map with a sea: where its towns, harbours and roads are, and where its coast would be without noise."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from math import isqrt

from epochal.data.maps import LANE_TILES, Coast, MapRules
from epochal.sim.maps.grids import FULL, Cell, GridShape, Mask, clamped, line, mask_of
from epochal.sim.maps.random_source import RandomStream
from epochal.sim.maps.roads import draw_ring_road, draw_roads
from epochal.sim.maps.start_positions import (
    FULL_CIRCLE,
    StartPosition,
    middle_of,
    moved,
    ring_limits,
    side_of,
    sine,
    starts_on_ring,
)
from epochal.sim.setup import PlayerSetup

PI_PERCENT = 314
GROVE_TURN = FULL_CIRCLE // 5
"""On a continent the sea is behind each town, so the town turns its grove aside by this angle."""


@dataclass(frozen=True)
class SeaLayout:
    """The plan of a map with a sea. Its lists are in the order of the towns round the ring."""

    starts: list[StartPosition]
    landmasses: list[int]
    """For each town, a number that it shares with those on the same land."""
    centres: list[Cell]
    """Without noise, the coast is a circle round each of these."""
    radius_tiles: int
    """The radius of those circles."""
    shore_tiles: int
    """The distance from each town to its harbour, which is its nearest shore."""
    seawards: list[int]
    """The angle from each town to its harbour."""
    bay_tiles: int
    """The distance from a town, through its harbour, to where there is sure to be open sea."""
    roads: Mask
    """The centre lines of the roads between towns."""

    def towards_sea(self, tiles: int) -> list[Cell]:
        """The tile that is this far from each town, in the direction of its harbour."""
        return [moved(start.cell, angle, tiles) for start, angle in zip(self.starts, self.seawards, strict=True)]

    def lines_towards_sea(self, first_tiles: int, last_tiles: int) -> Mask:
        ends = zip(self.towards_sea(first_tiles), self.towards_sea(last_tiles), strict=True)
        shape = self.roads.shape
        return mask_of(shape, (clamped(cell, shape) for first, last in ends for cell in line(first, last)))


def lay_out_sea(
    seed: int, shape: GridShape, players: Mapping[str, PlayerSetup], coast: Coast, rules: MapRules
) -> SeaLayout:
    side, count, middle = min(shape), len(players), middle_of(shape)
    least, most = ring_limits(shape, count, coast, rules)
    shore = max(rules.sea.town_tiles, rules.starts.clearing_tiles + 1)
    land_tiles = side**2 * coast.land_percent // 100
    if coast.layout == "continent":
        radius = _radius_of(land_tiles)
        ring = radius - shore
    elif coast.layout == "inland_sea":
        radius = _radius_of(side**2 - land_tiles)
        ring = radius + shore
    else:
        radius = max(_radius_of(land_tiles // count), shore)
        island_ring = _roomiest_ring(side, count, rules.sea.channel_tiles)
        # The town goes a little of the way to the coast, and a bay comes the rest.
        ring = island_ring - min(radius - shore, island_ring // 2) // 4
    ring = min(max(ring, least), most)
    starts = starts_on_ring(RandomStream(seed, "starts"), shape, players, ring)
    rng, bend = RandomStream(seed, "roads"), rules.ways.road_bend_percent
    outwards = [start.angle for start in starts]
    if coast.layout == "continent":
        roads = draw_roads(rng, shape, starts, bend)
        turned = [replace(start, angle=start.angle + GROVE_TURN) for start in starts]
        return SeaLayout(turned, [0] * count, [middle], radius, shore, outwards, max(shape), roads)
    if coast.layout == "inland_sea":
        landmasses, centres, bay = [0] * count, [middle], ring
    else:
        landmasses = _islands(starts, players, coast)
        centres = [moved(middle, angle, island_ring) for angle in outwards]
        bay = ring or max(shape)
    joined = [start for index, start in enumerate(starts) if landmasses[index] == landmasses[(index + 1) % count]]
    has_road = coast.layout == "inland_sea" or count > 1
    roads = draw_ring_road(rng, shape, joined if has_road else [], ring, FULL_CIRCLE // count, bend)
    inwards = [angle + FULL_CIRCLE // 2 for angle in outwards]
    return SeaLayout(starts, landmasses, centres, radius, shore, inwards, bay, roads)


def _radius_of(area_tiles: int) -> int:
    return isqrt(area_tiles * 100 // PI_PERCENT)


def _roomiest_ring(side: int, count: int, channel_tiles: int) -> int:
    """The radius of the ring on which an island has as much room towards its neighbours as towards the map's edge."""
    if count == 1:
        return 0
    return (side // 2 - LANE_TILES + channel_tiles // 2) * FULL // (FULL + sine(FULL_CIRCLE // (2 * count)))


def _islands(starts: Sequence[StartPosition], players: Mapping[str, PlayerSetup], coast: Coast) -> list[int]:
    """The number of each town's island. A team with no enemy shares none, as it would enclose its harbours."""
    sides = [side_of(start.player, players) for start in starts]
    if coast.teams_share and len(set(sides)) > 1:
        return [sides.index(side) for side in sides]
    return list(range(len(starts)))
