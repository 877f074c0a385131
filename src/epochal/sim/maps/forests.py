"""Places trees: forests that are balanced between the towns, and a grove behind each town."""

from collections.abc import Sequence

import numpy as np

from epochal.data.maps import MapRules, MapType, StartRules
from epochal.sim.kernel.records import Integers
from epochal.sim.maps.grids import FULL, TENTHS, Cell, Mask, dilated, fade, noise, smoothed, without_small_components
from epochal.sim.maps.landscape import Landscape, above_threshold
from epochal.sim.maps.random_source import RandomStream
from epochal.sim.maps.start_positions import StartPosition, tenths_from_towns
from epochal.sim.maps.symmetry import Symmetry

GROVE_LOBES = 3
GROVE_SPREAD_TILES = 3


def grow_forests(
    rng: RandomStream,
    land: Landscape,
    starts: Sequence[StartPosition],
    symmetry: Symmetry,
    kind: MapType,
    rules: MapRules,
) -> None:
    values = symmetry.copied(noise(rng, land.forest.shape, kind.forest_grain_tiles))
    dryness = above_threshold(values, kind.forest_percent, land.wildness)
    is_fertile = land.is_open & ~dilated(land.water, 1) & (land.wildness > 0)
    forest = _balanced_forest(dryness, is_fertile, land.wildness, starts, rules.starts.district_tiles)
    land.forest |= without_small_components(smoothed(forest) & is_fertile, rules.ways.patch_min_tiles)


def _balanced_forest(
    dryness: Integers, is_fertile: Mask, wildness: Integers, starts: Sequence[StartPosition], reach_tiles: int
) -> Mask:
    """The forest: trees grow where `dryness` is below 0, except that each town's district gets the same number.

    A district's forests spread or shrink along their own outlines. They change less towards its edge, which therefore
    does not show.
    """
    forest = dryness < 0
    from_each = np.array([tenths_from_towns(forest.shape, [start]) for start in starts])
    influence = np.minimum(wildness, FULL - fade(from_each.min(axis=0), 0, reach_tiles))
    nearest = from_each.argmin(axis=0)
    districts = [np.flatnonzero(is_fertile & (influence > 0) & (nearest == index)) for index in range(len(starts))]
    usual_trees = sum(int(forest.flat[district].sum()) for district in districts) // len(districts)
    trees = min(usual_trees, *map(len, districts))
    for district in districts:
        wettest_first = district[np.argsort(dryness.flat[district] * FULL // influence.flat[district], kind="stable")]
        forest.flat[wettest_first] = np.arange(len(district)) < trees
    return forest


def plant_groves(
    rng: RandomStream, land: Landscape, starts: Sequence[StartPosition], symmetry: Symmetry, rules: StartRules
) -> list[Mask]:
    """Plant a grove behind each town, so that all have wood equally near. Returns the groves."""
    is_far_enough = tenths_from_towns(land.forest.shape, starts) >= rules.grove_distance_tiles * TENTHS
    lobes = [_lobes(rng, start, rules) for start in starts]
    if symmetry.is_wanted:
        lobes = [[symmetry.counterpart(lobe, index) for lobe in lobes[0]] for index in range(len(starts))]
    groves = []
    for each in lobes:
        groves.append(_grove(land.is_open & ~land.roads & is_far_enough, each, rules.grove_trees))
        land.forest |= groves[-1]
    return groves


def _lobes(rng: RandomStream, start: StartPosition, rules: StartRules) -> list[Cell]:
    """The middles of the overlapping discs of trees that make a grove. The first is straight behind the town."""
    row, column = start.outwards(rules.grove_distance_tiles + 2)
    spreads = [0, *[GROVE_SPREAD_TILES] * (GROVE_LOBES - 1)]
    return [(row + rng.within(spread), column + rng.within(spread)) for spread in spreads]


def _grove(is_vacant: Mask, lobes: Sequence[Cell], trees: int) -> Mask:
    rows, columns = np.nonzero(is_vacant)
    gaps = np.min([(rows - lobe[0]) ** 2 + (columns - lobe[1]) ** 2 for lobe in lobes], axis=0)
    nearest = np.argsort(gaps, kind="stable")[:trees]
    grove = np.zeros_like(is_vacant)
    grove[rows[nearest], columns[nearest]] = True
    return grove
