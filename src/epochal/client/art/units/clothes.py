"""Outfits, hats, shields and gear.

A hat has its brow at the origin, a shield faces forwards, and gear is positioned on a standing body.
"""

from typing import NamedTuple

from epochal.client.art.modelling import palette as p
from epochal.client.art.modelling.shapes import (
    NOTHING,
    Paint,
    Shape,
    band,
    bipyramid,
    box,
    cylinder,
    dome,
    lathe,
    panel,
    rod,
    sheet,
    slab,
    spar,
)

CROWN_RADIUS = 0.088


class Outfit(NamedTuple):
    """The colours of a person's clothes."""

    chest: Paint
    sleeves: Paint
    legs: Paint
    boots: Paint
    skirt: Paint
    skirt_length: float = 0.09
    belt: Paint = p.LEATHER


OUTFITS = {
    "furs": Outfit(p.PLAYER, p.SKIN, p.SKIN, p.FUR, p.FUR),
    "bare": Outfit(p.SKIN, p.SKIN, p.PLAYER_DARK, p.FUR, p.PLAYER, 0.11),
    "tunic": Outfit(p.PLAYER, p.SKIN, p.SKIN, p.LEATHER, p.LINEN, 0.11),
    "bronze": Outfit(p.PLAYER, p.SKIN, p.SKIN, p.BRONZE, p.PLAYER_DARK, 0.11, p.BRONZE),
    "jerkin": Outfit(p.PLAYER, p.LINEN, p.LEATHER, p.TIMBER, p.PLAYER_DARK),
    "mail": Outfit(p.PLAYER, p.GREY, p.GREY, p.TIMBER, p.PLAYER, 0.13),
    "plate": Outfit(p.PLAYER, p.STEEL, p.STEEL, p.GREY, p.PLAYER, 0.12, p.GOLD),
    "cuirass": Outfit(p.STEEL, p.PLAYER, p.PLAYER_DARK, p.BLACK, p.PLAYER),
    "coat": Outfit(p.PLAYER, p.PLAYER, p.WHITE, p.BLACK, p.PLAYER_DARK, 0.12, p.WHITE),
    "overalls": Outfit(p.PLAYER, p.LINEN, p.PLAYER_DARK, p.TIMBER, p.PLAYER_DARK, 0.05),
    "khaki": Outfit(p.PLAYER, p.PLAYER_DARK, p.KHAKI, p.TIMBER, p.KHAKI, 0.07),
    "fatigues": Outfit(p.PLAYER, p.PLAYER_DARK, p.OLIVE, p.BLACK, p.OLIVE, 0.06, p.KHAKI),
    "whites": Outfit(p.PLAYER, p.PLAYER_LIGHT, p.GREY, p.BLACK, p.WHITE, 0.16, p.WHITE),
    "suit": Outfit(p.PLAYER, p.ALLOY, p.SLATE, p.ALLOY, p.ALLOY, 0.05, p.GLOW),
    "fur_dress": Outfit(p.PLAYER, p.SKIN, p.SKIN, p.FUR, p.FUR, 0.16),
    "robe": Outfit(p.PLAYER, p.SKIN, p.SKIN, p.LEATHER, p.LINEN, 0.21, p.GOLD),
    "dress": Outfit(p.PLAYER, p.LINEN, p.LINEN, p.TIMBER, p.PLAYER_DARK, 0.22, p.WHITE),
    "hides": Outfit(p.PLAYER, p.LEATHER, p.LEATHER, p.TIMBER, p.SAND, 0.1, p.STRAW),
    "hide_dress": Outfit(p.PLAYER, p.LEATHER, p.SKIN, p.TIMBER, p.SAND, 0.19, p.STRAW),
    "vestments": Outfit(p.PLAYER, p.WHITE, p.WHITE, p.GOLD, p.WHITE, 0.25, p.GOLD),
    "cassock": Outfit(p.PLAYER, p.BLACK, p.BLACK, p.BLACK, p.BLACK, 0.25, p.WHITE),
    "sackcloth": Outfit(p.PLAYER, p.DRAB, p.SKIN, p.SKIN, p.DRAB, 0.23, p.STRAW),
}


def _cap(paint: Paint, height: float = 0.075) -> Shape:
    """Tilted back, so that it covers the nape and leaves the face."""
    return dome(CROWN_RADIUS, height + 0.015, paint).pitched(-20).at(z=-0.015)


def _brimmed(paint: Paint, brim: float, height: float, top: float = 0.8) -> Shape:
    return lathe(((brim, -0.01), (0.072, 0.022), (0.072 * top, height)), paint)


def _crest(paint: Paint) -> Shape:
    return slab(((0.07, 0.05), (0.06, 0.13), (-0.05, 0.14), (-0.13, 0.02)), 0.032, paint)


def _plume(paint: Paint, z: float) -> Shape:
    return bipyramid(0.03, paint).scaled(1, 1, 2).pitched(-25).at(-0.01, 0, z)


def _visor(paint: Paint) -> Shape:
    return box(0.05, 0.115, 0.04, paint).at(0.06, 0, -0.04).detail()


_TRESSES = box(0.06, 0.14, 0.17, p.HAIR, (1, 0.9)).at(-0.06, 0, -0.15)
_BUN = bipyramid(0.05, p.BLOND).at(-0.095, 0, -0.02)
_BEARD = bipyramid(0.05, p.BLOND).scaled(0.7, 1.2, 1.2).at(0.055, 0, -0.115).detail()
_LONG_BEARD = bipyramid(0.058, p.WHITE).scaled(0.8, 1.1, 2).at(0.075, 0, -0.15)
_ANTLERS = (
    spar((0, 0.05, 0.03), (0, 0.19, 0.22), 0.024, p.LINEN) + spar((0, 0.1, 0.1), (0, 0.06, 0.24), 0.018, p.LINEN)
).paired()
_HORNS = rod((0, 0.07, 0.02), (0.02, 0.15, 0.13), 0.027, p.WHITE, 0).paired()
_BAND = cylinder(CROWN_RADIUS + 0.002, 0.025, p.PLAYER).pitched(-12).detail()
_PEAK = box(0.07, 0.11, 0.012, p.BLACK).at(0.075).detail()
_POINTS = cylinder(0.025, 0.06, p.GOLD, 3, 0).at(0.065, 0, 0.04).around(5).detail()

HATS = {
    "hair": _cap(p.HAIR),
    "long_hair": _cap(p.HAIR) + _TRESSES,
    "headband": _cap(p.HAIR) + _BAND,
    "feather": _cap(p.BLACK) + _plume(p.PLAYER, 0.1),
    "kerchief": _cap(p.WHITE) + _BUN,
    "bun": _cap(p.BLOND) + _BUN,
    "headcloth": _cap(p.LINEN) + box(0.05, 0.17, 0.12, p.LINEN, (1, 0.8)).at(-0.055, 0, -0.11),
    "turban": lathe(((0.075, -0.01), (0.105, 0.04), (0, 0.11)), p.WHITE) + _plume(p.PLAYER, 0.12),
    "hood": _cap(p.PLAYER_DARK, 0.12) + box(0.06, 0.15, 0.1, p.PLAYER_DARK).at(-0.05, 0, -0.11),
    "straw_hat": _brimmed(p.STRAW, 0.13, 0.07),
    "felt_hat": _brimmed(p.LEATHER, 0.12, 0.08),
    "leather_cap": _cap(p.LEATHER, 0.09),
    "bronze_helmet": _cap(p.BRONZE, 0.11),
    "bronze_crest": _cap(p.BRONZE) + _crest(p.PLAYER),
    "steel_crest": _cap(p.STEEL) + _crest(p.PLAYER),
    "gold_crest": _cap(p.GOLD) + _crest(p.WHITE),
    "pointed_helmet": cylinder(CROWN_RADIUS, 0.14, p.STEEL, top=0).at(z=-0.01),
    "horned_helmet": _cap(p.GREY) + _HORNS + _BEARD,
    "kettle_helmet": _brimmed(p.STEEL, 0.125, 0.08, 0.4),
    "great_helm": cylinder(CROWN_RADIUS, 0.16, p.STEEL, top=0.9).at(z=-0.1) + _visor(p.BLACK) + _plume(p.PLAYER, 0.1),
    "morion": _brimmed(p.STEEL, 0.1, 0.07, 0.5).scaled(1.3, 1, 1) + _plume(p.PLAYER, 0.11),
    "cavalier": _brimmed(p.BLACK, 0.135, 0.07) + _plume(p.WHITE, 0.07).at(y=0.07),
    "tricorne": cylinder(0.12, 0.05, p.BLACK, 3, 1.25).turned(60) + dome(0.06, 0.04, p.PLAYER_DARK, 4).at(z=0.05),
    "bicorne": slab(((-0.16, 0), (-0.05, 0.11), (0.05, 0.11), (0.16, 0)), 0.09, p.BLACK).turned(90),
    "shako": cylinder(0.075, 0.12, p.BLACK, top=1.15) + _plume(p.PLAYER, 0.15).at(0.06),
    "bearskin": lathe(((0.085, -0.01), (0.095, 0.13), (0, 0.2)), p.BLACK) + _plume(p.RED, 0.1).at(y=0.09),
    "spiked_helmet": _cap(p.BLACK) + cylinder(0.022, 0.09, p.GOLD, 4, 0).at(z=0.06),
    "beret": bipyramid(0.115, p.PLAYER_DARK, 6).scaled(1, 1, 0.4).rolled(14).at(z=0.025),
    "peaked_cap": cylinder(0.075, 0.055, p.PLAYER_DARK, top=1.3) + _PEAK,
    "tin_hat": _brimmed(p.KHAKI, 0.12, 0.06, 0.55),
    "helmet": _cap(p.OLIVE).scaled(1.12, 1.12, 1),
    "white_helmet": _cap(p.WHITE).scaled(1.12, 1.12, 1),
    "hard_hat": _cap(p.GOLD) + _PEAK,
    "mask": _cap(p.IRON) + _visor(p.FIRE),
    "visor": _cap(p.ALLOY).scaled(1.1) + _visor(p.GLOW),
    "dark_visor": _cap(p.SLATE).scaled(1.1) + _visor(p.FIRE) + _crest(p.PLAYER).scaled(0.8),
    "crown": cylinder(0.08, 0.045, p.GOLD, top=1.1) + _POINTS,
    "tiara": _cap(p.HAIR) + _TRESSES + _POINTS,
    "antlers": _cap(p.FUR) + _ANTLERS,
    "sun_crown": lathe(((0.08, -0.01), (0.1, 0.12)), p.GOLD) + _BAND,
    "mitre": slab(((-0.07, 0), (-0.095, 0.09), (0, 0.22), (0.095, 0.09), (0.07, 0)), 0.13, p.WHITE).turned(90)
    + panel(0.035, 0.17, p.GOLD).at(0.068).detail(),
    "wide_hat": _brimmed(p.BLACK, 0.16, 0.06),
    "biretta": box(0.13, 0.13, 0.075, p.PLAYER_DARK, (1.15, 1.15)) + _plume(p.WHITE, 0.09),
    "halo": _cap(p.ALLOY) + band(((0.13, 0.13), (0.085, 0.14)), p.GOLD, 8).vital(),
    "white_mane": _cap(p.WHITE) + box(0.06, 0.16, 0.17, p.WHITE, (1, 0.9)).at(-0.06, 0, -0.15) + _LONG_BEARD,
    "bearded_turban": lathe(((0.075, -0.01), (0.115, 0.04), (0, 0.12)), p.PLAYER_DARK) + _LONG_BEARD,
    "bearded_hood": cylinder(0.11, 0.2, p.PLAYER_DARK, top=0).pitched(-22).at(z=-0.02) + _LONG_BEARD,
    "bearded_hat": _brimmed(p.DRAB, 0.13, 0.12) + _LONG_BEARD,
    "bearded_visor": _cap(p.SLATE).scaled(1.1) + _visor(p.VIOLET) + _LONG_BEARD,
}


def _round_shield(radius: float, rim: Paint) -> Shape:
    face = cylinder(radius * 0.84, 0.035, p.PLAYER, 8, 0).at(z=0.012)
    whole = (cylinder(radius, 0.012, rim, 8) + face).pitched(90)
    return whole.or_plainly(cylinder(radius * 1.1, 0.04, p.PLAYER, 4, 0).pitched(90))


def _flat_shield(face: Shape, emblem: Paint) -> Shape:
    cross = panel(0.03, 0.18, emblem).at(0.016, 0, -0.09) + panel(0.13, 0.03, emblem).at(0.018, 0, 0.01)
    return face.turned(90) + cross.detail()


SHIELDS = {
    "none": NOTHING,
    "buckler": _round_shield(0.09, p.LEATHER),
    "round": _round_shield(0.135, p.BRONZE),
    "wooden": _round_shield(0.125, p.WOOD),
    "tall": _flat_shield(box(0.19, 0.022, 0.28, p.PLAYER).at(z=-0.14), p.GOLD),
    "kite": _flat_shield(
        slab(((-0.09, 0.1), (0.09, 0.1), (0.085, -0.04), (0, -0.16), (-0.085, -0.04)), 0.02, p.PLAYER), p.WHITE
    ),
}

_BANNER = sheet(((0, 0), (0, 0.2), (-0.26, 0.17), (-0.26, 0.03)), p.PLAYER).at(-0.1, 0, 0.68).vital()
_FINIAL = bipyramid(0.05, p.GOLD).scaled(1, 1, 1.4).at(-0.1, 0, 0.96).vital()
_SLOGAN = panel(0.17, 0.04, p.PLAYER).row(3, z=0.07).at(0.012, 0, 0.1)
_CROSS = panel(0.035, 0.11, p.GREEN).at(z=-0.055) + panel(0.11, 0.035, p.GREEN).at(0.001, 0, -0.018)

GEAR = {
    "quiver": rod((-0.1, -0.04, 0.27), (-0.11, 0.08, 0.5), 0.036, p.LEATHER).detail(),
    "javelins": rod((-0.1, 0, 0.2), (-0.13, -0.08, 0.68), 0.018, p.WOOD, 0, 3).row(2, y=0.045).detail(),
    "basket": cylinder(0.055, 0.15, p.STRAW, 5, 1.4).at(-0.13, 0, 0.28),
    "pack": box(0.08, 0.15, 0.15, p.KHAKI).at(-0.11, 0, 0.28),
    "medical_pack": box(0.08, 0.17, 0.18, p.WHITE).at(-0.11, 0, 0.27) + _CROSS.turned(180).at(-0.154, 0, 0.36),
    "fuel_tanks": cylinder(0.045, 0.22, p.RED, 5).at(-0.12, 0.047, 0.27).paired(),
    "power_pack": box(0.08, 0.15, 0.2, p.SLATE, (0.7, 0.8)).at(-0.11, 0, 0.29)
    + bipyramid(0.035, p.GLOW).at(-0.11, 0, 0.5),
    "pauldrons": dome(0.065, 0.06, p.PLAYER, 4).rolled(25).at(0, 0.125, 0.41).paired(),
    "steel_pauldrons": dome(0.06, 0.055, p.STEEL, 4).rolled(25).at(0, 0.12, 0.41).paired(),
    "cape": box(0.025, 0.27, 0.3, p.PLAYER_DARK, (1, 0.65)).pitched(16).at(-0.16, 0, 0.15),
    "camouflage": box(0.05, 0.3, 0.32, p.NEEDLE, (1, 0.65)).pitched(14).at(-0.15, 0, 0.14),
    "standard": rod((-0.1, 0, 0.25), (-0.1, 0, 0.98), 0.018, p.GOLD, 0).vital() + _BANNER + _FINIAL,
    "stole": panel(0.035, 0.3, p.GOLD).pitched(-4).at(0.1, 0.045, 0.13).paired().detail(),
    "sandwich_board": (box(0.015, 0.22, 0.26, p.WHITE) + _SLOGAN).pitched(-10).at(0.14, 0, 0.12).around(2),
}
