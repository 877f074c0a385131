"""Generates hills, lakes and cliffs from noise, which fades out near the towns and the roads."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from epochal.data.maps import MapRules, MapType
from epochal.sim.kernel.constants import HP
from epochal.sim.kernel.records import Integers
from epochal.sim.maps.grids import (
    FULL,
    PERCENT,
    GridShape,
    Mask,
    blur,
    dilated,
    fade,
    noise,
    smoothed,
    tenths_from,
    without_small_components,
)
from epochal.sim.maps.random_source import RandomStream
from epochal.sim.maps.roads import draw_roads
from epochal.sim.maps.sea.coastline import Sea
from epochal.sim.maps.start_positions import StartPosition, tenths_from_towns
from epochal.sim.maps.symmetry import Symmetry


@dataclass
class Landscape:
    """The grids of a map while it is being generated."""

    heights: Integers
    """In hundredths."""
    water: Mask
    """Lakes and deep sea."""
    sea: Mask
    """Deep or shallow."""
    cliffs: Mask
    forest: Mask
    roads: Mask
    """All that is kept open, which includes the beaches."""
    wildness: Integers
    """How freely obstacles may appear: 0 in the towns and on the roads, and `FULL` well away from them."""

    @property
    def is_open(self) -> Mask:
        return ~(self.water | self.cliffs | self.forest)

    def clear(self, ground: Mask) -> None:
        for obstacles in (self.water, self.cliffs, self.forest):
            obstacles[ground & ~self.sea] = False


def shape_land(
    seed: int,
    starts: Sequence[StartPosition],
    kept_open: Mask,
    sea: Sea | None,
    symmetry: Symmetry,
    kind: MapType,
    rules: MapRules,
) -> Landscape:
    shape, ways = kept_open.shape, rules.ways
    if sea:
        is_sea, deep, roads = sea.tiles, sea.tiles & ~sea.shallows, sea.roads
    else:
        is_sea = deep = np.zeros(shape, bool)
        roads = draw_roads(RandomStream(seed, "roads"), shape, starts, ways.road_bend_percent)
    inland = fade(tenths_from(is_sea), 0, rules.sea.slope_tiles) if is_sea.any() else np.full(shape, FULL)
    from_towns = tenths_from_towns(shape, starts)
    beyond_towns = symmetry.copied(fade(from_towns, rules.starts.clearing_tiles, rules.starts.clearing_fade_tiles))
    beyond_roads = fade(tenths_from(roads | kept_open | is_sea), ways.road_half_width_tiles, ways.road_fade_tiles)
    wildness = np.minimum(beyond_towns, beyond_roads)

    relief = symmetry.copied(noise(RandomStream(seed, "relief"), shape, kind.relief_grain_tiles))
    town_level = kind.town_percent * PERCENT
    levelled = town_level + (relief - town_level) * np.minimum(beyond_towns, inland) // FULL
    plateaus = [smoothed(levelled >= FULL - percent * PERCENT) for percent in kind.plateau_percents]
    cliffs = _rims(plateaus, shape) & (wildness > 0)
    if plateaus:
        ramps = symmetry.copied(noise(RandomStream(seed, "ramps"), shape, ways.ramp_grain_tiles))
        cliffs = without_small_components(cliffs & (ramps >= kind.ramp_percent * PERCENT), ways.patch_min_tiles)
    is_low = smoothed(above_threshold(relief, kind.lake_percent, wildness) < 0)
    lakes = without_small_components(is_low & (wildness > 0) & ~cliffs, ways.patch_min_tiles)

    heights = _heights(levelled, plateaus, lakes, kind) * inland // FULL
    return Landscape(heights, lakes | deep, is_sea, cliffs, np.zeros(shape, bool), beyond_roads == 0, wildness)


def above_threshold(values: Integers, percent: int, wildness: Integers) -> Integers:
    """The noise minus a threshold, so that `percent` of it is below 0.

    The threshold falls towards towns and roads, so that lakes and forests do not end in a straight edge there.
    """
    return values - percent * wildness // 100


def _rims(plateaus: Sequence[Mask], shape: GridShape) -> Mask:
    rims = np.zeros(shape, bool)
    for plateau in plateaus:
        rims |= dilated(plateau, 1) & dilated(~plateau, 1)
    return rims


def _heights(relief: Integers, plateaus: Sequence[Mask], water: Mask, kind: MapType) -> Integers:
    """Each tile's height.

    Lakes are level at 0. The step at a plateau's rim is spread over its width, so that a ramp slopes.
    """
    shore = kind.lake_percent * PERCENT
    heights = np.maximum(relief - shore, 0) * kind.hill_height * HP // max(FULL - shore, 1)
    for plateau in plateaus:
        heights += blur(plateau * kind.cliff_height * HP, 1)
    return np.where(water, 0, heights)
