"""Arithmetic on whole grids. A grid is indexed by row and column, and so is a `Spot`."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from epochal.sim.kernel.records import Integers
from epochal.sim.maps.random_source import Chance

Mask = NDArray[np.bool_]
Shape = tuple[int, int]
Spot = tuple[int, int]

FULL = 10_000
"""The top of the scale of noise and of fades."""
PERCENT = FULL // 100
TENTHS = 10
"""Distances are in tenths of a tile."""
DIAGONAL_TENTHS = 14
BLUR_PASSES = 3
"""So many box blurs come close to a Gaussian, which favours no direction."""


def noise(chance: Chance, shape: Shape, grain_tiles: int) -> Integers:
    """Rolling ground with finer and finer detail. It is ranked, so a tenth of it lies below a tenth of `FULL`."""
    total = np.zeros(shape, np.int64)
    for halvings in range(grain_tiles.bit_length()):
        radius = grain_tiles >> halvings
        total += radius * _swell(chance, shape, radius)
    ranks = np.empty(total.size, np.int64)
    ranks[np.argsort(total, axis=None, kind="stable")] = np.arange(total.size) * FULL // total.size
    return ranks.reshape(shape)


def _swell(chance: Chance, shape: Shape, radius: int) -> Integers:
    """Blurred static, with the same strength whatever the radius."""
    rows, columns = (side + 2 * BLUR_PASSES * radius for side in shape)
    values = chance.many_below(2**24, rows * columns).reshape(rows, columns) - 2**23
    for _ in range(BLUR_PASSES):
        values = _box_means(values, radius)
    return values * radius


def _box_means(values: Integers, radius: int) -> Integers:
    """The result is smaller by `radius` on every side."""
    side = 2 * radius + 1
    sums = np.pad(values, (1, 0)).cumsum(axis=0).cumsum(axis=1)
    boxes = sums[side:, side:] - sums[:-side, side:] - sums[side:, :-side] + sums[:-side, :-side]
    return np.asarray(boxes // side**2)


def blur(values: Integers, radius: int) -> Integers:
    return _box_means(np.pad(values, radius, mode="edge"), radius)


def rounded(mask: Mask) -> Mask:
    """Each tile follows the majority round it, which takes off spurs and fills in notches."""
    return blur(mask * FULL, 1) > FULL // 2


def grown(mask: Mask, tiles: int) -> Mask:
    return np.asarray(ndimage.maximum_filter(mask, 2 * tiles + 1, mode="constant"))


def shrunk(mask: Mask, tiles: int) -> Mask:
    """It shrinks from the map's edge too."""
    return np.asarray(ndimage.minimum_filter(mask, 2 * tiles + 1, mode="constant"))


def marked(shape: Shape, spots: Iterable[Spot]) -> Mask:
    mask = np.zeros(shape, bool)
    for spot in spots:
        mask[spot] = True
    return mask


def tenths_from(mask: Mask) -> Integers:
    """The way from the nearest marked tile in eight directions, with nothing in it."""
    longer, both = (ndimage.distance_transform_cdt(~mask, metric) for metric in ("chessboard", "taxicab"))
    return np.asarray(TENTHS * longer + (DIAGONAL_TENTHS - TENTHS) * (both - longer), np.int64)


def fade(tenths: Integers, start_tiles: int, length_tiles: int) -> Integers:
    """0 up to one distance, then rising to `FULL` over another."""
    return np.clip((tenths - start_tiles * TENTHS) * FULL // (length_tiles * TENTHS), 0, FULL)


def patches(mask: Mask) -> Integers:
    """A number from 1 for each patch. As in the simulation, tiles that touch only at a corner are not joined."""
    return np.asarray(ndimage.label(mask)[0], np.int64)


def without_specks(mask: Mask, least_tiles: int) -> Mask:
    labels = patches(mask)
    return np.asarray(mask & (np.bincount(labels.ravel())[labels] >= least_tiles))


def line(start: Spot, end: Spot) -> list[Spot]:
    down, across = end[0] - start[0], end[1] - start[1]
    length = max(abs(down), abs(across), 1)
    return [(start[0] + down * step // length, start[1] + across * step // length) for step in range(length + 1)]
