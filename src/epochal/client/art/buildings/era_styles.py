"""The architectural style of each era. Every building is assembled from its era's halls and towers."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from epochal.client.art.buildings.parts import WALL_OFFSET, arch, doorway, facades, gable, windows
from epochal.client.art.modelling import palette as p
from epochal.client.art.modelling.shapes import (
    Paint,
    Shape,
    band,
    bipyramid,
    box,
    cylinder,
    dome,
    join,
    lathe,
    lump,
    panel,
    rod,
    sheet,
)


def _tent(length: float, width: float, height: float) -> Shape:
    """Hides over a cone of poles, weighted with stones."""
    peak = height + 0.1 + 0.45 * min(length, width)
    hides = join(
        band(((0.58 * (1 - low), low), (0.58 * (1 - high), high)), paint, 8).unsimplified()
        for low, high, paint in (
            (0, 0.26, p.FUR),
            (0.26, 0.56, p.PLAYER_ROOF),
            (0.56, 0.62, p.LINEN),
            (0.62, 1, p.LEATHER),
        )
    )
    poles = rod((0.11, 0, 0.84), (-0.1, 0, 1.2), 0.022, p.TIMBER, 0.5, 3).around(4)
    stones = bipyramid(0.055, p.STONE).at(0.55, 0, 0.02).turned(22.5).around(8).detail()
    flap = sheet(((-0.14, 0), (0.14, 0), (0, 0.44)), p.SHADOW, False).turned(-90).pitched(-28.2).at(0.548).vital()
    return (hides.vital() + poles + stones + flap).scaled(length, width, peak)


def _totem(radius: float, height: float) -> Shape:
    """A painted pole, under a skull with tusks."""
    paints = (p.TIMBER, p.PLAYER, p.WOOD, p.PLAYER)
    pole = join(
        cylinder(radius * 0.42, height / 4, paint, 5, 0.85).at(z=height * tier / 4) for tier, paint in enumerate(paints)
    )
    tusks = rod((0, 0.3, 0.1), (0.1, 0.95, 0.35), 0.17, p.WHITE, 0.8, 3) + rod(
        (0.1, 0.92, 0.3), (0.1, 1, 1.15), 0.15, p.WHITE, 0, 3
    )
    skull = lump(0.52, p.LINEN).at(z=0.25) + tusks.paired()
    return (pole + skull.turned(45).scaled(radius).at(z=height)).vital()


def _longhouse(length: float, width: float, height: float) -> Shape:
    """Dry stone walls, under a hipped roof of thatch."""
    eaves, rise = height * 0.8, 0.1 + 0.36 * width

    def rubble(span: float) -> Shape:
        count = max(2, round(span / 0.2))
        stone = panel(0.8 * span / count, eaves * 0.27, p.STONE)
        return (stone.row(count, y=span / count).row(2, z=eaves * 0.64) + stone.row(count - 1, y=span / count)).at(
            z=eaves * 0.35
        )

    def thatch(low: float, high: float, paint: Paint) -> Shape:
        long, wide = (length + 0.1 - 0.5 * width * np.array([low, high])), (width + 0.12) * (1 - np.array([low, high]))
        layer = box(long[0] + 0.02, wide[0] + 0.02, rise * (high - low), paint, (long[1] / long[0], wide[1] / wide[0]))
        return layer.at(z=eaves + rise * low)

    roof = thatch(0, 0.3, p.THATCH) + thatch(0.3, 0.58, p.STRAW) + thatch(0.58, 1, p.PLAYER_ROOF)
    horns = (
        rod((0, 0.04, -0.05), (0, -0.08, 0.11), 0.018, p.TIMBER, 0.5, 3).paired().row(2, x=length + 0.1 - 0.5 * width)
    )
    door = (
        box(0.06, 0.26, eaves * 0.95, p.STONE).vital()
        + panel(0.15, eaves * 0.75, p.SHADOW).at(0.03 + WALL_OFFSET).vital()
    )
    walls = box(length, width, eaves, p.shaded(p.ROCK, 0.85)).vital() + facades(length, width, rubble).detail()
    return walls + roof.vital() + horns.at(z=eaves + rise).detail() + door.at(length / 2)


def _lookout(radius: float, height: float) -> Shape:
    legs = rod((radius, 0, 0), (radius * 0.75, 0, height + 0.14), 0.028, p.TIMBER).turned(45).around(4).vital()
    braces = rod(
        (radius * 0.68, -radius * 0.68, 0.08), (radius * 0.58, radius * 0.58, height * 0.7), 0.016, p.WOOD, sides=3
    )
    deck = cylinder(radius * 1.05, 0.11, p.WOOD, 4, 1.12).at(z=height - 0.12).vital()
    hide = cylinder(radius * 0.9, radius * 0.85, p.PLAYER_ROOF, top=0).at(z=radius * 0.45)
    roof = cylinder(radius * 1.35, radius * 0.5, p.THATCH, top=0.62) + hide
    return legs + braces.around(4).detail() + deck + roof.at(z=height + 0.12).vital()


def _villa(length: float, width: float, height: float) -> Shape:
    walls = box(length, width, height, p.LINEN).vital() + box(length + 0.02, width + 0.02, 0.08, p.SAND).detail()
    frieze = box(length + 0.03, width + 0.03, 0.06, p.PLAYER).at(z=height - 0.08)
    openings = facades(length, width, lambda span: windows(span, height - 0.1, panel(0.06, 0.09, p.SHADOW)))
    rise = 0.26 * width
    roof = gable(length, width, rise, p.TILE, p.PLAYER, p.LINEN).at(z=height)
    awning = box(0.13, min(0.34, width * 0.6), 0.02, p.PLAYER).pitched(22).at(length / 2 + 0.06, 0, 0.27)
    dyed_tiles = gable(length * 0.4, width, rise, p.PLAYER_ROOF, p.LINEN, p.PLAYER_DARK).scaled(1, 1.03, 1)
    return (
        walls
        + frieze
        + openings
        + roof
        + dyed_tiles.at(z=height + 0.02)
        + awning
        + doorway(0.13, 0.2, p.SAND).at(length / 2)
    )


def _pylon(radius: float, height: float) -> Shape:
    side = radius * 1.7
    shaft = box(side, side, height, p.SAND, (0.82, 0.82)).vital()
    deck = box(side * 0.86, side * 0.86, 0.08, p.PLAYER, (1.2, 1.2)).at(z=height - 0.06).vital()
    merlons = box(side * 0.26, side * 0.26, 0.09, p.LINEN).at(side * 0.4, side * 0.4, height + 0.02).around(4)
    slits = panel(0.05, 0.12, p.SHADOW).at(side * 0.45 + WALL_OFFSET, 0, height * 0.62).around(4)
    return shaft + deck + merlons + slits


def _timbered(length: float, width: float, height: float) -> Shape:
    sill = height * 0.36

    def framing(span: float) -> Shape:
        bays = max(2, round(span / 0.24))
        posts = panel(0.035, height - sill, p.TIMBER).row(bays + 1, y=(span - 0.03) / bays).at(z=sill)
        beams = panel(span, 0.035, p.TIMBER).row(2, z=height - sill - 0.035).at(z=(sill + height) / 2 - 0.018)
        lights = panel(0.07, 0.085, p.SHADOW).row(bays, y=span / bays).at(z=sill + (height - sill) * 0.3)
        return (posts + beams).detail() + lights

    walls = box(length, width, height, p.LINEN).vital() + box(length + 0.016, width + 0.016, sill, p.STONE)
    rise = 0.56 * width
    king_posts = panel(0.035, rise * 0.9, p.TIMBER).at(length / 2 + WALL_OFFSET, 0, height).around(2).detail()
    roof = gable(length, width, rise, p.PLAYER_ROOF, p.LINEN, p.TIMBER).at(z=height)
    return (
        walls
        + facades(length, width, framing)
        + king_posts
        + roof
        + doorway(0.14, 0.22, p.TIMBER, p.WOOD).at(length / 2)
    )


def _turret(radius: float, height: float) -> Shape:
    shaft = lathe(((radius * 1.1, 0), (radius * 0.9, 0.2), (radius * 0.88, height)), p.STONE, 8).vital()
    gallery = cylinder(radius * 0.95, 0.09, p.shaded(p.STONE, 1.1), 8, 1.15).at(z=height - 0.09)
    spire = lathe(((1.25, 0), (0.6, 0.75), (0, 2.2)), p.PLAYER_ROOF, 8).scaled(radius).at(z=height).vital()
    slits = panel(0.04, 0.12, p.SHADOW).at(radius * 0.83 + WALL_OFFSET, 0, height * 0.6).around(4)
    return shaft + gallery + spire + slits


def _mansion(length: float, width: float, height: float) -> Shape:
    sash = panel(0.095, 0.135, p.WHITE).at(z=-0.015).detail() + panel(0.06, 0.105, p.SLATE).at(WALL_OFFSET / 2)
    walls = box(length, width, height, p.BRICK).vital() + facades(
        length, width, lambda span: windows(span, height, sash)
    )
    quoins = box(0.05, 0.05, height, p.LINEN).row(2, x=length - 0.03).row(2, y=width - 0.03).detail()
    cornice = box(length + 0.07, width + 0.07, 0.035, p.WHITE).at(z=height)
    inset, rise = 0.46 * min(length, width), 0.1 + 0.14 * width
    mansard = box(length + 0.03, width + 0.03, rise, p.PLAYER_ROOF, (1 - inset / length, 1 - inset / width)).vital()
    cap = box(length - inset + 0.05, width - inset + 0.05, 0.08, p.SLATE, (0.5, 0.1)).at(z=rise).vital()
    dormers = box(0.09, 0.1, 0.11, p.WHITE) + panel(0.055, 0.07, p.SLATE).turned(90).at(0, 0.05 + WALL_OFFSET, 0.025)
    dormers = dormers.row(max(1, int(length / 0.36)), x=0.3).at(0, width / 2 - 0.06, 0.02).paired().detail()
    roof = (mansard + cap + dormers).at(z=height + 0.035)
    return walls + quoins + cornice + roof + doorway(0.13, 0.22, p.WHITE, p.PLAYER_DARK).at(length / 2)


def _belfry(radius: float, height: float) -> Shape:
    side = radius * 1.55
    shaft = box(side, side, height, p.BRICK).vital() + box(side + 0.05, side + 0.05, 0.035, p.WHITE).row(2, z=0.22).at(
        z=height - 0.13
    )
    louvres = arch(side * 0.42, 0.14, p.SHADOW).at(side / 2 + WALL_OFFSET, 0, height - 0.19).around(4)
    finial = cylinder(0.14, 0.8, p.GOLD, 4, 0).at(z=1.2)
    cupola = lathe(((0.85, 0), (0.95, 0.4), (0.6, 0.95), (0, 1.35)), p.PLAYER_ROOF, 8).vital() + finial
    return shaft + louvres + cupola.scaled(radius).at(z=height)


def _block(length: float, width: float, height: float) -> Shape:
    glazing = facades(length, width, lambda span: windows(span, height, panel(0.16, 0.09, p.GLASS), 0.22))
    walls = (
        box(length, width, height, p.CONCRETE).vital() + box(length + 0.016, width + 0.016, 0.06, p.ASPHALT).detail()
    )
    parapet = box(length + 0.05, width + 0.05, 0.045, p.WHITE).vital()
    roof = parapet + box(length - 0.04, width - 0.04, 0.05, p.PLAYER_ROOF, (0.94, 0.1)).at(z=0.045).vital()
    vents = box(0.12, 0.1, 0.09, p.STEEL).row(max(1, int(length / 0.4)), x=0.2).at(-0.1 * length, -0.2 * width, 0.05)
    canopy = box(0.1, 0.26, 0.025, p.PLAYER).at(length / 2 + 0.05, 0, 0.22)
    return (
        walls
        + glazing
        + (roof + vents).at(z=height)
        + canopy
        + panel(0.17, 0.21, p.SLATE).at(length / 2 + 3 * WALL_OFFSET)
    )


def _control_tower(radius: float, height: float) -> Shape:
    shaft = cylinder(radius * 0.95, height - 0.1, p.CONCRETE, 8, 0.8).vital()
    cabin = cylinder(radius * 0.85, 0.13, p.GLASS, 8, 1.2).at(z=height - 0.1).vital()
    roof = cylinder(radius * 1.15, 0.06, p.PLAYER, 8, 0.7).at(z=height + 0.03).vital()
    return shaft + cabin + roof + rod((0, 0, height), (0, 0, height + 0.36), 0.018, p.IRON, 0)


def _module(length: float, width: float, height: float) -> Shape:
    # An octagon scaled so that its flat sides, and not its corners, meet the given length and width.
    flats = 0.54
    base = (
        cylinder(flats, height * 0.5, p.ALLOY, 8).vital()
        + cylinder(flats * 0.96, height * 0.2, p.SLATE, 8).at(z=height * 0.5).vital()
    )
    light = cylinder(flats * 0.98, height * 0.06, p.GLOW, 8).at(z=height * 0.57).detail()
    shell = cylinder(flats * 1.04, height * 0.4, p.ALLOY, 8, 0.76).at(z=height * 0.7).vital()
    roof = dome(flats * 0.72, 0.2 * min(length, width), p.PLAYER_ROOF, 8).at(z=height * 1.1).vital()
    porch = box(0.14, 0.24, 0.22, p.PLAYER, (0.8, 0.8)).at(length / 2 - 0.02) + panel(0.13, 0.16, p.GLOW).at(
        length / 2 + 0.056
    )
    fins = box(0.12, 0.05, height * 0.85, p.PLAYER_DARK, (0.3, 1)).at(0.5).turned(45).around(4)
    return (base + light + shell + roof + fins).scaled(length, width, 1) + porch


def _needle(radius: float, height: float) -> Shape:
    shaft = lathe(((radius, 0), (radius * 0.6, height * 0.4), (radius * 0.5, height)), p.ALLOY).vital()
    collar = lathe(((0.5, -0.5), (1.05, -0.1), (0.9, 0.15)), p.PLAYER).scaled(radius).at(z=height).vital()
    ring = cylinder(radius * 0.72, 0.04, p.GLOW).at(z=height * 0.45).detail()
    return shaft + collar + ring + bipyramid(radius * 0.5, p.GLOW).scaled(1, 1, 2).at(z=height + radius * 0.8)


class Era(NamedTuple):
    """The hall and tower shapes and the colours of one architectural style."""

    first_epoch: int
    hall: Callable[[float, float, float], Shape]
    """Builds a hall from its length, width and height to the eaves. The door is at the front."""
    tower: Callable[[float, float], Shape]
    """Builds a tower from its radius and height."""
    ground: Paint
    wall: Paint
    trim: Paint
    frame: Paint
    """The colour of fences, racks and cranes."""


PREHISTORIC = Era(0, _tent, _totem, p.EARTH, p.CLAY, p.FUR, p.TIMBER)
STONE_AGE = Era(1, _longhouse, _lookout, p.EARTH, p.ROCK, p.STONE, p.TIMBER)
ANCIENT = Era(2, _villa, _pylon, p.EARTH, p.LINEN, p.SAND, p.WOOD)
MEDIEVAL = Era(4, _timbered, _turret, p.COBBLE, p.STONE, p.LINEN, p.TIMBER)
IMPERIAL = Era(7, _mansion, _belfry, p.COBBLE, p.BRICK, p.WHITE, p.TIMBER)
ATOMIC = Era(9, _block, _control_tower, p.ASPHALT, p.CONCRETE, p.WHITE, p.IRON)
DIGITAL = Era(12, _module, _needle, p.GREY, p.ALLOY, p.STEEL, p.SLATE)
ERAS = (PREHISTORIC, STONE_AGE, ANCIENT, MEDIEVAL, IMPERIAL, ATOMIC, DIGITAL)


def era_of(epoch: int) -> Era:
    return [era for era in ERAS if era.first_epoch <= epoch][-1]
