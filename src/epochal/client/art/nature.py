"""Procedural models of trees, mines, forage and fish."""

from collections.abc import Callable
from functools import cache
from typing import NamedTuple

import numpy as np

from epochal.client.art.model import AnimationClip, Model
from epochal.client.art.modelling import palette as p
from epochal.client.art.modelling.meshing import STILL, TriangleBudget, bake, build_model
from epochal.client.art.modelling.shapes import (
    Outline,
    Paint,
    Shape,
    bipyramid,
    box,
    cylinder,
    decal,
    join,
    lathe,
    lump,
    rod,
    sheet,
)
from epochal.client.world.scene import EntityAction
from epochal.data.fields import Job

TREE_BUDGET = TriangleBudget(near=70, middle=24, far=8)
SITE_BUDGET = TriangleBudget(near=240, middle=100, far=8)
ROOT_DEPTH = 0.2
SWIMMING = AnimationClip(0, 24, 6.0)
SHOAL = (
    (1, 0.46, 0),
    (0.8, 0.3, 35),
    (0.9, 0.42, 85),
    (1, 0.33, 150),
    (0.75, 0.5, 175),
    (0.9, 0.4, 235),
    (0.8, 0.26, 285),
    (0.85, 0.5, 305),
)
"""The size of each fish, its distance from the middle and its bearing."""
SURFACE = 0.02
"""Water is opaque, so what swims is drawn just above it."""


def _trunk(height: float, paint: Paint = p.TIMBER, radius: float = 0.11) -> Shape:
    top = (0, 0, height)
    return rod((0, 0, -ROOT_DEPTH), top, radius, paint, 0.5).or_plainly(rod((0, 0, -ROOT_DEPTH), top, radius, paint, 0))


def _conifer(leaves: Paint, height: float, tiers: int) -> Shape:
    def tier(number: int) -> Shape:
        share = number / tiers
        boughs = cylinder(
            0.55 * (1 - 0.68 * share), height * (0.46 - 0.14 * share), p.shaded(leaves, 0.92 + 0.36 * share), 7, 0
        )
        return boughs.turned(25 * number).at(z=0.25 + height * 0.72 * share)

    return _trunk(0.6) + join(tier(number) for number in range(tiers))


def _broadleaf(leaves: Paint, seed: int) -> Shape:
    crown = lump(0.48, p.shaded(leaves, 1.1), seed).at(-0.02, 0, 1.02)
    near_bough = lump(0.35, leaves, seed + 1).at(0.25, 0.12, 0.72)
    far_bough = lump(0.33, p.shaded(leaves, 0.92), seed + 2).at(-0.22, -0.19, 0.7)
    return _trunk(0.9) + (crown + near_bough + far_bough).or_plainly(lump(0.55, leaves, seed).unsimplified().at(z=0.93))


def _birch(leaves: Paint) -> Shape:
    crown = lump(0.38, leaves, 3).scaled(1, 1, 1.2).at(z=0.88)
    tip = lump(0.27, p.shaded(leaves, 1.1), 4).scaled(1, 1, 1.25).at(0.05, 0, 1.34)
    bough = lump(0.2, leaves, 5).at(-0.22, 0.16, 0.62)
    plain = lump(0.4, leaves, 3).scaled(1, 1, 1.55).unsimplified().at(z=1.02)
    return _trunk(0.9, p.LINEN, 0.08) + (crown + tip + bough).or_plainly(plain)


def _outcrop(rock: Paint) -> Shape:
    peak = lump(0.36, rock, 1).scaled(1, 1, 1.3).at(-0.04, -0.02, 0.16)
    radii_and_bearings = ((0.24, 20), (0.19, 110), (0.22, 190), (0.16, 280))
    return peak + join(
        lump(radius, p.shaded(rock, 0.8 + radius), seed).at(0.5 - radius, 0, 0.06).turned(bearing)
        for seed, (radius, bearing) in enumerate(radii_and_bearings)
    )


def _mine(rock: Paint, ore: Paint) -> Shape:
    crystal = cylinder(0.13, 0.28, p.shaded(ore, 1.1), 4, 0)
    summit = crystal.at(z=0.44).pitched(10)
    flanks = crystal.at(z=0.33).pitched(38).around(3) + crystal.scaled(0.8).at(z=0.34).pitched(62).turned(60).around(3)
    nuggets = lump(0.14, ore, 7).at(0.38, 0, 0.08).turned(65).around(3)
    return _outcrop(rock).vital() + (summit + flanks).at(z=0.06) + nuggets


def _quarry() -> Shape:
    blocks = box(0.2, 0.26, 0.3, p.WHITE).pitched(8).at(0.36, 0, -0.08).turned(65).around(3)
    return _outcrop(p.shaded(p.STONE, 1.08)) + blocks


def _berry_bushes() -> Shape:
    berries = bipyramid(0.055, p.RED).at(0.21, 0, 0.12).around(4).detail() + bipyramid(0.065, p.RED).at(
        0.04, 0.03, 0.23
    )
    bush = lump(0.26, p.LEAF, 2).vital() + berries
    return bush.at(0.22, 0, 0.13).around(3)


def _shoal() -> Shape:
    """Fish that circle at the surface, round three that leap in turn."""
    turn = np.linspace(0, 360, SWIMMING.count, endpoint=False)
    tail = ((-0.09, 0), (-0.19, 0.06), (-0.19, -0.06))
    outline = ((0.15, 0), (0.09, 0.045), (0.01, 0.05), (-0.12, 0), (0.01, -0.05), (0.09, -0.045))
    back = decal(((0.1, 0), (0.03, 0.022), (-0.11, 0), (0.03, -0.022)), p.SLATE).at(z=0.006).detail()
    swimmer = decal(outline, p.STEEL) + back + decal(tail, p.GLASS)
    swimmers = join(
        swimmer.scaled(size).turned(95 + 12 * np.sin(np.radians(4 * turn + 3 * bearing))).at(radius).turned(bearing)
        for size, radius, bearing in SHOAL
    )
    body = lathe(((0, -0.13), (0.06, 0.04), (0, 0.17)), p.ALLOY, 4).turned(45).pitched(90).scaled(1, 0.7, 1)
    leaper = (body + sheet(tail, p.GLASS) + sheet(((0.07, 0.04), (-0.03, 0.1), (-0.03, 0.03)), p.GLASS)).vital()
    leapers = join(
        leaper.at(z=0.26).pitched(2 * turn - 25 + lag).at(0, 0.1, -0.02).turned(lag - 50) for lag in (0, 120, 240)
    )
    return swimmers.turned(turn).at(z=SURFACE) + leapers


class SiteVariant(NamedTuple):
    """One variant of a site's model, and the colour of its far level of detail."""

    build: Callable[[], Shape]
    far_color: Paint


SITES: dict[Job, list[SiteVariant]] = {
    "wood": [
        SiteVariant(lambda: _broadleaf(p.LEAF, 0), p.LEAF),
        SiteVariant(lambda: _conifer(p.NEEDLE, 1.6, 4), p.NEEDLE),
        SiteVariant(lambda: _broadleaf(p.shaded(p.LEAF, 0.82), 6).scaled(1, 1, 1.12), p.shaded(p.LEAF, 0.85)),
        SiteVariant(lambda: _conifer(p.shaded(p.NEEDLE, 1.15), 1.4, 3), p.shaded(p.NEEDLE, 1.15)),
        SiteVariant(lambda: _birch(p.LIME), p.LIME),
    ],
    "stone": [SiteVariant(_quarry, p.STONE)],
    "gold": [SiteVariant(lambda: _mine(p.EARTH, p.GOLD), p.GOLD)],
    "iron": [SiteVariant(lambda: _mine(p.IRON, p.RUST), p.IRON)],
    "forage": [SiteVariant(_berry_bushes, p.RUST)],
    "fish": [SiteVariant(_shoal, p.STEEL)],
}
FAR_OUTLINES: dict[Job, Outline] = {"wood": ((0, 0), (0.55, 0.62), (0, 1.55)), "fish": ((0.4, 0), (0, 0.1))}


def site_variants(job: Job) -> list[SiteVariant]:
    """Returns the variants for a job. A job that is not listed looks like forage."""
    return SITES.get(job, SITES["forage"])


@cache
def site_model(job: Job, variant: int) -> Model:
    site, budget = site_variants(job)[variant], TREE_BUDGET if job == "wood" else SITE_BUDGET
    outline = FAR_OUTLINES.get(job, ((0.52, -0.05), (0, 0.5)))
    clips = {EntityAction.IDLE: SWIMMING} if job == "fish" else STILL
    return build_model(site.build(), budget, bake(lathe(outline, site.far_color, 4), budget.far), clips)
