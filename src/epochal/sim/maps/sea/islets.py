"""Unsettled islets with mines. They come in rounds: one for each town, in the same place relative to it."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import cycle

import numpy as np

from epochal.data.maps import ISLET_TILES_MIN, LANE_TILES, Coast, MapRules, ResourceLevel
from epochal.sim.kernel.records import Integers
from epochal.sim.maps.grids import FULL, TENTHS, Cell, GridShape, Mask, smoothed, straight_tenths_from, tenths_from
from epochal.sim.maps.random_source import RandomStream
from epochal.sim.maps.sea.layout import SeaLayout
from epochal.sim.maps.start_positions import FULL_CIRCLE, middle_of, moved, nearest_towns
from epochal.sim.maps.territories import CORNERS, SIDES, Cluster, cluster_size

DRAWS_MAX = 200
"""The positions that are tried for each round."""


@dataclass(frozen=True)
class Islets:
    """The islets of a map."""

    rounds: list[list[Cell]]
    """Their middles."""
    offshore: Integers
    """For each tile, the distance in tenths beyond the circle that bounds the nearest islet."""
    radius_tiles: int
    channel_tiles: int

    def surroundings(self) -> Mask:
        """The islets and the sea that parts them from other land."""
        return self.offshore < self.channel_tiles * TENTHS

    def bounds(self) -> Mask:
        """The circles that the islets lie in."""
        return self.offshore <= 0

    def land(self, detail: Integers) -> Mask:
        return smoothed(self.offshore <= -self.radius_tiles * TENTHS * 2 // 5 * (FULL - detail) // FULL)

    def deposits(self, abundance: ResourceLevel, rules: MapRules) -> Iterator[Cluster]:
        for middles, name in zip(self.rounds, cycle(rules.sea.islet_deposits)):
            offsets = ((0, 0), *SIDES, *CORNERS)[: cluster_size(rules.outlying[name], abundance)]
            for row, column in middles:
                yield Cluster(name, [(row + down, column + across) for down, across in offsets])


def choose_islets(rng: RandomStream, layout: SeaLayout, reserved: Mask, coast: Coast, rules: MapRules) -> Islets:
    """As many islets as are wanted and have room. They are smaller where room is short."""
    shape, channel = reserved.shape, rules.sea.channel_tiles
    none = Islets([], np.full(shape, channel * TENTHS), 0, channel)
    if coast.islet_every_tiles is None:
        return none
    room = np.minimum(
        nearest_towns(shape, layout.starts)[0] - (layout.shore_tiles + channel) * TENTHS,
        _tenths_from_edge(shape) - LANE_TILES * TENTHS,
    )
    for kept_clear in (reserved, layout.roads):
        if kept_clear.any():
            room = np.minimum(room, tenths_from(kept_clear) - (rules.ways.road_half_width_tiles + channel) * TENTHS)
    offshore = straight_tenths_from(shape, layout.centres) - (layout.radius_tiles + channel // 2) * TENTHS
    room = np.minimum(room, -offshore - 2 * channel * TENTHS if coast.layout == "inland_sea" else offshore)
    wanted = max(min(shape) ** 2 // (coast.islet_every_tiles * len(layout.starts)), 1)
    for radius in range(rules.sea.islet_tiles, ISLET_TILES_MIN - 1, -1):
        if rounds := _choose_rounds(rng, layout, room >= radius * TENTHS, 2 * radius + channel, wanted):
            middles = [middle for each in rounds for middle in each]
            return Islets(rounds, straight_tenths_from(shape, middles) - radius * TENTHS, radius, channel)
    return none


def _choose_rounds(
    rng: RandomStream, layout: SeaLayout, has_room: Mask, apart_tiles: int, wanted: int
) -> list[list[Cell]]:
    """Rounds of islets. If too few fit, one islet in the middle of the map is also a round, as it is fair to all."""
    middle, half_side = middle_of(has_room.shape), min(has_room.shape) // 2
    angles, distances = (rng.many_below(limit, DRAWS_MAX * wanted).tolist() for limit in (FULL_CIRCLE, half_side - 1))
    drawn = (
        [moved(middle, start.angle + angle, tiles) for start in layout.starts]
        for angle, tiles in zip(angles, distances, strict=True)
    )
    rounds: list[list[Cell]] = []
    for cells in (*drawn, [middle]):
        if len(rounds) < wanted and all(has_room[cell] for cell in cells):
            every = np.array([*cells, *(cell for each in rounds for cell in each)])
            too_near = ((every[: len(cells), None] - every) ** 2).sum(axis=2) < apart_tiles**2
            if too_near.sum() == len(cells):
                rounds.append(cells)
    return rounds


def _tenths_from_edge(shape: GridShape) -> Integers:
    rows, columns = (np.minimum(np.arange(side), np.arange(side)[::-1]) for side in shape)
    return np.minimum.outer(rows, columns) * TENTHS
