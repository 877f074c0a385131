"""Leaves all open ground in one piece: a large pocket gets a pass, and a small one is filled in."""

import numpy as np
from scipy import ndimage

from epochal.data.maps import Ways
from epochal.sim.kernel.records import Integers
from epochal.sim.maps.grids import TENTHS, Mask, Spot, grown, line, marked, patches, tenths_from
from epochal.sim.maps.landscape import Landscape

DETOUR_TENTHS = 6 * TENTHS
"""A pocket this much farther off than the nearest waits a round, in which a shorter way to it may open."""


def join_land(land: Landscape, town: Spot, reserved: Mask, rules: Ways) -> None:
    while True:
        labels = patches(land.is_open)
        mainland = labels == labels[town]
        deserves_pass = np.bincount(labels.ravel()) >= rules.pocket_min_tiles
        deserves_pass[labels[reserved]] = True
        deserves_pass[[0, labels[town]]] = False
        if not deserves_pass.any():
            break
        passes = _shortest_passes(labels * deserves_pass[labels], mainland)
        land.clear(tenths_from(passes) <= rules.road_half_width_tiles * TENTHS)
    _fill(land, land.is_open & ~mainland)


def _shortest_passes(pockets: Integers, mainland: Mask) -> Mask:
    gaps = tenths_from(mainland)
    mouths = [
        _nearest_in(pockets[window] == number, gaps, window)
        for number, window in enumerate(ndimage.find_objects(pockets), 1)
        if window
    ]
    longest = min(gaps[mouth] for mouth in mouths) + DETOUR_TENTHS
    lines = (line(mouth, _landing(mouth, mainland, gaps)) for mouth in mouths if gaps[mouth] <= longest)
    return marked(mainland.shape, (spot for each in lines for spot in each))


def _nearest_in(pocket: Mask, gaps: Integers, window: tuple[slice, slice]) -> Spot:
    row, column = np.argwhere(pocket)[gaps[window][pocket].argmin()].tolist()
    return window[0].start + row, window[1].start + column


def _landing(mouth: Spot, mainland: Mask, gaps: Integers) -> Spot:
    reach = gaps[mouth] // TENTHS + 1
    top, left = (max(each - reach, 0) for each in mouth)
    shore = np.argwhere(mainland[top : mouth[0] + reach + 1, left : mouth[1] + reach + 1]) + np.array([top, left])
    row, column = shore[((shore - mouth) ** 2).sum(axis=1).argmin()].tolist()
    return row, column


def _fill(land: Landscape, pockets: Mask) -> None:
    """With trees if the pocket has any beside it, and otherwise with the rock or water that encloses it."""
    labels = patches(pockets)
    for obstacles in (land.forest, land.cliffs, land.water):
        obstacles |= land.is_open & np.isin(labels, labels[pockets & grown(obstacles, 1)])
