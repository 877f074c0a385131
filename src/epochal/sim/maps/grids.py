"""Integer operations on whole grids: noise, blur, morphology and distances.

A grid is indexed by row and column, and a `Cell` is such a pair.
"""

from collections.abc import Iterable
from functools import reduce

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from epochal.sim.kernel.records import Integers
from epochal.sim.maps.random_source import RandomStream

Mask = NDArray[np.bool_]
GridShape = tuple[int, int]
Cell = tuple[int, int]

FULL = 10_000
"""The top of the scale of noise and of fades."""
PERCENT = FULL // 100
TENTHS = 10
"""Distances are in tenths of a tile."""
DIAGONAL_TENTHS = 14
BLUR_PASSES = 3
"""This many box blurs approximate a Gaussian blur, which favours no direction."""


def noise(rng: RandomStream, shape: GridShape, grain_tiles: int) -> Integers:
    """Fractal noise. The values are replaced by their ranks, so a tenth of them lie below a tenth of `FULL`."""
    total = np.zeros(shape, np.int64)
    for halvings in range(grain_tiles.bit_length()):
        radius = grain_tiles >> halvings
        total += radius * _octave(rng, shape, radius)
    ranks = np.empty(total.size, np.int64)
    ranks[np.argsort(total, axis=None, kind="stable")] = np.arange(total.size) * FULL // total.size
    return ranks.reshape(shape)


def _octave(rng: RandomStream, shape: GridShape, radius: int) -> Integers:
    """One octave of noise: blurred white noise, with the same amplitude at any radius."""
    rows, columns = (side + 2 * BLUR_PASSES * radius for side in shape)
    values = rng.many_below(2**24, rows * columns).reshape(rows, columns) - 2**23
    for _ in range(BLUR_PASSES):
        values = _box_means(values, radius)
    return values * radius


def _box_means(values: Integers, radius: int) -> Integers:
    """A box blur. The result is smaller by `radius` on every side."""
    side = 2 * radius + 1
    sums = np.pad(values, (1, 0)).cumsum(axis=0).cumsum(axis=1)
    boxes = sums[side:, side:] - sums[:-side, side:] - sums[side:, :-side] + sums[:-side, :-side]
    return np.asarray(boxes // side**2)


def blur(values: Integers, radius: int) -> Integers:
    return _box_means(np.pad(values, radius, mode="edge"), radius)


def smoothed(mask: Mask) -> Mask:
    """A majority filter over 3 by 3 tiles, which removes spurs and fills in notches."""
    return blur(mask * FULL, 1) > FULL // 2


def dilated(mask: Mask, tiles: int) -> Mask:
    """The mask, grown by this many tiles in every direction."""
    return np.asarray(ndimage.maximum_filter(mask, 2 * tiles + 1, mode="constant"))


def eroded(mask: Mask, tiles: int) -> Mask:
    """The mask, shrunk by this many tiles in every direction, and from the map's edge too."""
    return np.asarray(ndimage.minimum_filter(mask, 2 * tiles + 1, mode="constant"))


def mask_of(shape: GridShape, cells: Iterable[Cell]) -> Mask:
    mask = np.zeros(shape, bool)
    for cell in cells:
        mask[cell] = True
    return mask


def tenths_from(mask: Mask) -> Integers:
    """The distance in tenths to the nearest marked tile, moving in eight directions and ignoring obstacles."""
    longer, both = (ndimage.distance_transform_cdt(~mask, metric) for metric in ("chessboard", "taxicab"))
    return np.asarray(TENTHS * longer + (DIAGONAL_TENTHS - TENTHS) * (both - longer), np.int64)


def straight_tenths_from(shape: GridShape, cells: Iterable[Cell]) -> Integers:
    """The straight-line distance in tenths to the nearest of these tiles."""
    rows, columns = np.ogrid[: shape[0], : shape[1]]
    return root_in_tenths(reduce(np.minimum, ((rows - row) ** 2 + (columns - column) ** 2 for row, column in cells)))


def root_in_tenths(squares: Integers) -> Integers:
    """Square roots, rounded down. IEEE 754 fixes the result of a square root, so it is the same on every machine."""
    return np.sqrt(squares * TENTHS**2).astype(np.int64)


def fade(tenths: Integers, start_tiles: int, length_tiles: int) -> Integers:
    """A ramp that is 0 up to `start_tiles`, and rises to `FULL` over the next `length_tiles`."""
    return np.clip((tenths - start_tiles * TENTHS) * FULL // (length_tiles * TENTHS), 0, FULL)


def label_components(mask: Mask) -> Integers:
    """Label the connected components from 1. As in the simulation, tiles that touch only at a corner are not joined."""
    return np.asarray(ndimage.label(mask)[0], np.int64)


def components_touching(mask: Mask, anchors: Mask) -> Mask:
    """The connected components that include any of the anchors."""
    labels = label_components(mask)
    is_kept = np.zeros(labels.max() + 1, bool)
    is_kept[labels[anchors]] = True
    return np.asarray(mask & is_kept[labels])


def without_small_components(mask: Mask, least_tiles: int) -> Mask:
    labels = label_components(mask)
    return np.asarray(mask & (np.bincount(labels.ravel())[labels] >= least_tiles))


def clamped(cell: Cell, shape: GridShape) -> Cell:
    return min(max(cell[0], 0), shape[0] - 1), min(max(cell[1], 0), shape[1] - 1)


def line(start: Cell, end: Cell) -> list[Cell]:
    down, across = end[0] - start[0], end[1] - start[1]
    length = max(abs(down), abs(across), 1)
    return [(start[0] + down * step // length, start[1] + across * step // length) for step in range(length + 1)]
