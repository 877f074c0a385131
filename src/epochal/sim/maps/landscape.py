"""Hills, lakes, cliffs and forests, from noise that gives way to the towns and the roads."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import isqrt

import numpy as np

from epochal.data.maps import Maps, MapType, Starts
from epochal.sim.kernel.records import Integers
from epochal.sim.kernel.scales import HP
from epochal.sim.maps.chance import Chance
from epochal.sim.maps.grids import (
    FULL,
    PERCENT,
    TENTHS,
    Mask,
    Shape,
    blur,
    fade,
    grown,
    marked,
    noise,
    tenths_from,
    without_specks,
)
from epochal.sim.maps.roads import draw_roads
from epochal.sim.maps.starts import Start

USUAL_SIDE_TILES = 100
GROVE_LOBES = 3
GROVE_SPREAD_TILES = 3


@dataclass
class Landscape:
    heights: Integers
    """In hundredths."""
    water: Mask
    cliffs: Mask
    forest: Mask
    roads: Mask

    @property
    def is_open(self) -> Mask:
        return ~(self.water | self.cliffs | self.forest)

    def clear(self, ground: Mask) -> None:
        for obstacles in (self.water, self.cliffs, self.forest):
            obstacles[ground] = False


def shape_land(seed: int, starts: Sequence[Start], reserved: Mask, kind: MapType, rules: Maps) -> Landscape:
    shape, ways = reserved.shape, rules.ways
    roads = draw_roads(Chance(seed, "roads"), shape, starts, ways.road_bend_percent)
    from_towns = _tenths_from_towns(shape, starts)
    beyond_towns = fade(from_towns, rules.starts.clearing_tiles, rules.starts.clearing_fade_tiles)
    beyond_roads = fade(tenths_from(roads | reserved), ways.road_half_width_tiles, ways.road_fade_tiles)
    wildness = np.minimum(beyond_towns, beyond_roads)

    relief = noise(Chance(seed, "relief"), shape, _scaled(kind.relief_grain_tiles, shape))
    town_level = kind.town_percent * PERCENT
    levelled = town_level + (relief - town_level) * beyond_towns // FULL
    plateaus = [_rounded(levelled >= FULL - percent * PERCENT) for percent in kind.plateau_percents]
    is_ramp = noise(Chance(seed, "ramps"), shape, ways.ramp_grain_tiles) < kind.ramp_percent * PERCENT
    cliffs = without_specks(_rims(plateaus, shape) & ~is_ramp & (wildness > 0), ways.patch_min_tiles)
    water = without_specks(_lowest(relief, kind.lake_percent, wildness) & ~cliffs, ways.patch_min_tiles)
    growth = noise(Chance(seed, "forests"), shape, _scaled(kind.forest_grain_tiles, shape))
    forest = _lowest(growth, kind.forest_percent, wildness) & ~grown(water, 1) & ~cliffs

    heights = _heights(levelled, plateaus, water, kind)
    return Landscape(heights, water, cliffs, without_specks(forest, ways.patch_min_tiles), beyond_roads == 0)


def plant_groves(chance: Chance, land: Landscape, starts: Sequence[Start], rules: Starts) -> list[Mask]:
    from_towns = _tenths_from_towns(land.forest.shape, starts)
    return [_plant_grove(chance, land, start, from_towns, rules) for start in starts]


def _tenths_from_towns(shape: Shape, starts: Sequence[Start]) -> Integers:
    return tenths_from(marked(shape, (spot for start in starts for spot in start.heart)))


def _plant_grove(chance: Chance, land: Landscape, start: Start, from_towns: Integers, rules: Starts) -> Mask:
    """A few overlapping rounds of trees behind the town, so that every town has wood as near as any other."""
    rows, columns = np.nonzero(land.is_open & ~land.roads & (from_towns >= rules.grove_distance_tiles * TENTHS))
    row, column = start.outwards(rules.grove_distance_tiles + 2)
    spreads = [0, *[GROVE_SPREAD_TILES] * (GROVE_LOBES - 1)]
    lobes = [(row + chance.within(spread), column + chance.within(spread)) for spread in spreads]
    gaps = np.min([(rows - lobe[0]) ** 2 + (columns - lobe[1]) ** 2 for lobe in lobes], axis=0)
    nearest = np.argsort(gaps, kind="stable")[: rules.grove_trees]
    grove = np.zeros_like(land.forest)
    grove[rows[nearest], columns[nearest]] = True
    land.forest |= grove
    return grove


def _scaled(grain_tiles: int, shape: Shape) -> int:
    """A larger map has both larger features and more of them."""
    return max(isqrt(grain_tiles**2 * min(shape) // USUAL_SIDE_TILES), 1)


def _rounded(mask: Mask) -> Mask:
    """Each tile follows the majority round it, which takes off spurs and fills in notches."""
    return blur(mask * FULL, 1) > FULL // 2


def _lowest(values: Integers, percent: int, wildness: Integers) -> Mask:
    """The share dwindles towards towns and roads, so that their edges follow the noise and do not look cut."""
    return _rounded(values < percent * wildness // 100) & (wildness > 0)


def _rims(plateaus: Sequence[Mask], shape: Shape) -> Mask:
    rims = np.zeros(shape, bool)
    for plateau in plateaus:
        rims |= grown(plateau, 1) & grown(~plateau, 1)
    return rims


def _heights(relief: Integers, plateaus: Sequence[Mask], water: Mask, kind: MapType) -> Integers:
    """Lakes lie level at 0. The step at a rim is spread over its width, so that a ramp slopes."""
    shore = kind.lake_percent * PERCENT
    heights = np.maximum(relief - shore, 0) * kind.hill_height * HP // max(FULL - shore, 1)
    for plateau in plateaus:
        heights += blur(plateau * kind.cliff_height * HP, 1)
    return np.where(water, 0, heights)
