"""Trees: forests that are evened out between the towns, and a grove behind each."""

from collections.abc import Sequence

import numpy as np

from epochal.data.maps import Maps, MapType, Starts
from epochal.sim.kernel.records import Integers
from epochal.sim.maps.grids import FULL, TENTHS, Mask, fade, grown, noise, rounded, without_specks
from epochal.sim.maps.landscape import Landscape, surplus
from epochal.sim.maps.random_source import Chance
from epochal.sim.maps.start_positions import Start, tenths_from_towns

GROVE_LOBES = 3
GROVE_SPREAD_TILES = 3


def grow_forests(chance: Chance, land: Landscape, starts: Sequence[Start], kind: MapType, rules: Maps) -> None:
    dryness = surplus(noise(chance, land.forest.shape, kind.forest_grain_tiles), kind.forest_percent, land.wildness)
    is_fertile = land.is_open & ~grown(land.water, 1) & (land.wildness > 0)
    forest = _evened(dryness, is_fertile, land.wildness, starts, rules.starts.district_tiles)
    land.forest |= without_specks(rounded(forest) & is_fertile, rules.ways.patch_min_tiles)


def _evened(dryness: Integers, is_fertile: Mask, wildness: Integers, starts: Sequence[Start], reach_tiles: int) -> Mask:
    """Trees grow where `dryness` is below 0, except that each town's district gets the same number.

    Its forests spread or shrink along their own outlines, and less so towards its edge, which therefore does not show.
    """
    forest = dryness < 0
    from_each = np.array([tenths_from_towns(forest.shape, [start]) for start in starts])
    sway = np.minimum(wildness, FULL - fade(from_each.min(axis=0), 0, reach_tiles))
    nearest = from_each.argmin(axis=0)
    districts = [np.flatnonzero(is_fertile & (sway > 0) & (nearest == index)) for index in range(len(starts))]
    usual_trees = sum(int(forest.flat[district].sum()) for district in districts) // len(districts)
    trees = min(usual_trees, *map(len, districts))
    for district in districts:
        wettest_first = district[np.argsort(dryness.flat[district] * FULL // sway.flat[district], kind="stable")]
        forest.flat[wettest_first] = np.arange(len(district)) < trees
    return forest


def plant_groves(chance: Chance, land: Landscape, starts: Sequence[Start], rules: Starts) -> list[Mask]:
    """So that every town has wood as near as any other."""
    is_far_enough = tenths_from_towns(land.forest.shape, starts) >= rules.grove_distance_tiles * TENTHS
    groves = []
    for start in starts:
        groves.append(_grove(chance, land.is_open & ~land.roads & is_far_enough, start, rules))
        land.forest |= groves[-1]
    return groves


def _grove(chance: Chance, is_vacant: Mask, start: Start, rules: Starts) -> Mask:
    """A few overlapping rounds of trees, the first of them straight behind the town."""
    rows, columns = np.nonzero(is_vacant)
    row, column = start.outwards(rules.grove_distance_tiles + 2)
    spreads = [0, *[GROVE_SPREAD_TILES] * (GROVE_LOBES - 1)]
    lobes = [(row + chance.within(spread), column + chance.within(spread)) for spread in spreads]
    gaps = np.min([(rows - lobe[0]) ** 2 + (columns - lobe[1]) ** 2 for lobe in lobes], axis=0)
    nearest = np.argsort(gaps, kind="stable")[: rules.grove_trees]
    grove = np.zeros_like(is_vacant)
    grove[rows[nearest], columns[nearest]] = True
    return grove
