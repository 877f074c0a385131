"""Connects each landmass's open ground. A large enclosed pocket gets a pass cut to it, and a small one is filled in."""

import numpy as np
from scipy import ndimage

from epochal.data.maps import RoadRules
from epochal.sim.kernel.records import Integers
from epochal.sim.maps.grids import (
    TENTHS,
    Cell,
    Mask,
    components_touching,
    dilated,
    label_components,
    line,
    mask_of,
    tenths_from,
)
from epochal.sim.maps.landscape import Landscape

DETOUR_TENTHS = 6 * TENTHS
"""A pocket this much farther away than the nearest waits for the next round, when a shorter pass may be possible."""


def connect_land(land: Landscape, town: Cell, reserved: Mask, rules: RoadRules) -> None:
    # Every coast is open, so on an island it is enough to reach the shallows, and no pass has to cross the sea.
    anchors = mask_of(reserved.shape, [town]) | land.is_open & dilated(land.sea, 1)
    while True:
        labels = label_components(land.is_open)
        mainland = components_touching(land.is_open, anchors)
        deserves_pass = np.bincount(labels.ravel()) >= rules.pocket_min_tiles
        deserves_pass[labels[reserved]] = True
        deserves_pass[0] = deserves_pass[labels[anchors]] = False
        if not deserves_pass.any():
            break
        passes = _shortest_passes(labels * deserves_pass[labels], mainland)
        land.clear(tenths_from(passes) <= rules.road_half_width_tiles * TENTHS)
    _fill(land, land.is_open & ~mainland)


def _shortest_passes(pockets: Integers, mainland: Mask) -> Mask:
    gaps = tenths_from(mainland)
    entrances = [
        _nearest_in(pockets[window] == number, gaps, window)
        for number, window in enumerate(ndimage.find_objects(pockets), 1)
        if window
    ]
    longest = min(gaps[entrance] for entrance in entrances) + DETOUR_TENTHS
    lines = (
        line(entrance, _nearest_mainland(entrance, mainland, gaps))
        for entrance in entrances
        if gaps[entrance] <= longest
    )
    return mask_of(mainland.shape, (cell for each in lines for cell in each))


def _nearest_in(pocket: Mask, gaps: Integers, window: tuple[slice, slice]) -> Cell:
    row, column = np.argwhere(pocket)[gaps[window][pocket].argmin()].tolist()
    return window[0].start + row, window[1].start + column


def _nearest_mainland(entrance: Cell, mainland: Mask, gaps: Integers) -> Cell:
    reach = gaps[entrance] // TENTHS + 1
    top, left = (max(each - reach, 0) for each in entrance)
    shore = np.argwhere(mainland[top : entrance[0] + reach + 1, left : entrance[1] + reach + 1]) + np.array([top, left])
    row, column = shore[((shore - entrance) ** 2).sum(axis=1).argmin()].tolist()
    return row, column


def _fill(land: Landscape, pockets: Mask) -> None:
    """Fill each pocket with trees if it has any beside it, and otherwise with the cliff or water that encloses it."""
    labels = label_components(pockets)
    for obstacles in (land.forest, land.cliffs, land.water):
        obstacles |= land.is_open & np.isin(labels, labels[pockets & dilated(obstacles, 1)])
