"""The model of a volcano."""

from functools import cache

import numpy as np

from epochal.client.art.model import Model
from epochal.client.art.modelling import palette as p
from epochal.client.art.modelling.meshing import TriangleBudget, bake, build_model
from epochal.client.art.modelling.shapes import Outline, Ring, band, cylinder, join, lathe, lump, skin
from epochal.client.world.effects import CRATER_HEIGHT

BUDGET = TriangleBudget(near=900, middle=250, far=30)
SIDES = 16
PROFILE: Outline = ((0.98, -0.4), (0.94, 0.05), (0.66, 0.5), (0.44, 1.2), (0.3, 1.9), (0.24, CRATER_HEIGHT))
"""Radii, as shares of half the footprint, and heights in tiles."""
LAVA_FLOWS = ((1, 1), (4, 2), (7, 1), (10, 3), (12, 1), (15, 2))
"""The gully that each runs down, and the ring of the profile that it reaches."""


def _ring(level: int, swell: float = 1) -> Ring:
    radius, height = PROFILE[level]
    bearings, bumps = np.arange(SIDES) * 2 * np.pi / SIDES, np.random.default_rng(level).uniform(-1, 1, (2, SIDES))
    radii = swell * radius * (0.93 + 0.07 * bumps[0])
    heights = height + 0.1 * bumps[1] * (level > 1)
    return tuple(
        zip((radii * np.cos(bearings)).tolist(), (radii * np.sin(bearings)).tolist(), heights.tolist(), strict=True)
    )


def _flow(gully: int, last_level: int) -> tuple[Ring, ...]:
    """A ribbon just above the slope, which narrows to a point."""
    rings = []
    for level in range(last_level, len(PROFILE)):
        left, middle, right = np.array(_ring(level, 1.03))[[gully - 1, gully, (gully + 1) % SIDES]] + (0, 0, 0.03)
        share = 0.11 * (level - last_level)
        rings.append(tuple(tuple(middle + share * (edge - middle)) for edge in (left, middle, right)))
    return tuple(rings)


@cache
def volcano_model(side_tiles: int) -> Model:
    slopes = join(
        skin((_ring(level), _ring(level + 1)), p.shaded(p.BASALT, 1.5 - 0.14 * level))
        for level in range(len(PROFILE) - 1)
    )
    crater = band(((0.22, CRATER_HEIGHT), (0.16, CRATER_HEIGHT + 0.02)), p.RED, 8) + cylinder(0.19, 0.11, p.FIRE, 8).at(
        z=CRATER_HEIGHT - 0.08
    )
    flows = join(skin(_flow(*each), p.LAVA) for each in LAVA_FLOWS)
    boulders = join(lump(0.07, p.BASALT, seed).scaled(1, 1, 3).at(0.84, 0, 0.2).turned(53 * seed) for seed in range(7))
    half = side_tiles / 2
    far = lathe((PROFILE[0], PROFILE[-1]), p.BASALT).scaled(half, half, 1)
    return build_model(
        ((slopes + crater + flows).vital() + boulders.detail()).scaled(half, half, 1), BUDGET, bake(far, BUDGET.far)
    )
