"""Siege engines and guns on wheels."""

from epochal.client.art.looks import UnitLook
from epochal.client.art.modelling import palette as p
from epochal.client.art.modelling.animation import LOADED, RECOIL, ROLLING, SWING, TENSION
from epochal.client.art.modelling.shapes import (
    Paint,
    Shape,
    bipyramid,
    box,
    cylinder,
    join,
    lathe,
    lump,
    panel,
    rod,
    sheet,
    slab,
)


def wheel(radius: float, paint: Paint = p.TIMBER, spokes: int = 2, width: float = 0.05) -> Shape:
    """Stands on the origin with its face to the right, and turns as it goes."""
    tyre = cylinder(radius, width, paint, 8).at(z=-width / 2)
    face = cylinder(radius * 0.72, 0.022, p.WOOD if paint == p.TIMBER else p.GREY, 8 if spokes else 4, 0).at(
        z=width / 2
    )
    spoke = sheet(
        ((-radius * 0.9, -0.012), (radius * 0.9, -0.012), (radius * 0.9, 0.012), (-radius * 0.9, 0.012)), paint, False
    )
    spoked = join(spoke.pitched(180 * number / spokes) for number in range(spokes)).at(y=width / 2 + 0.023)
    disc = sheet(((-1, -0.4), (-0.6, 0.8), (0.6, 0.8), (1, -0.4), (0, -1)), paint).scaled(radius)
    return ((tyre + face).rolled(90) + spoked).or_plainly(disc).pitched(ROLLING).at(z=radius)


def _cart(length: float, width: float) -> Shape:
    """A frame on four wheels, with its deck at 0.16."""
    wheels = wheel(0.095, spokes=0).at(y=width / 2 + 0.03).row(2, x=length * 0.66).paired()
    rails = box(length + 0.04, 0.05, 0.07, p.PLAYER).at(0, width / 2 - 0.02, 0.105).paired().detail()
    return box(length, width, 0.05, p.WOOD).at(z=0.11).vital() + rails + wheels


def _trestle(half_span: float, height: float, y: float) -> Shape:
    legs = join(rod((x, y, 0.15), (0, y * 0.8, height), 0.03, p.TIMBER) for x in (-half_span, half_span))
    gusset = sheet(
        (
            (-half_span * 0.6, 0.15 + (height - 0.15) * 0.4),
            (half_span * 0.6, 0.15 + (height - 0.15) * 0.4),
            (0, height),
        ),
        p.PLAYER,
    )
    plain = sheet(((-half_span, 0.15), (half_span, 0.15), (0, height)), p.PLAYER).at(y=y)
    return (legs + gusset.at(y=y * 0.9)).or_plainly(plain).paired()


def _pennant(x: float, y: float, height: float) -> Shape:
    flag = sheet(((0, 0), (0, -0.12), (-0.2, -0.06)), p.PLAYER).at(x, y, height)
    return rod((x, y, 0.15), (x, y, height + 0.04), 0.016, p.TIMBER, 0) + flag


def _log(length: float, head: Paint) -> Shape:
    trunk = rod((-length / 2, 0, 0), (length / 2, 0, 0), 0.06, p.TIMBER, sides=6).vital()
    return (trunk + bipyramid(0.1, head, 6).pitched(90).at(length / 2)).at(0.1 * SWING)


def log_ram(look: UnitLook) -> Shape:
    return _cart(0.56, 0.28) + _trestle(0.2, 0.5, 0.13) + _log(0.7, p.ROCK).at(z=0.28)


def ram(look: UnitLook) -> Shape:
    shed = box(0.62, 0.36, 0.14, p.WOOD).at(z=0.16).vital()
    roof = box(0.66, 0.46, 0.22, p.PLAYER_ROOF, (1, 0)).at(z=0.29).vital()
    ribs = box(0.04, 0.48, 0.24, p.PAINTS[look.paint], (1, 0)).at(z=0.285).row(3, x=0.32)
    return _cart(0.6, 0.36) + shed + roof + ribs + _log(0.7, p.PAINTS[look.paint]).at(0.06, 0, 0.25)


def _siege_tower(paint: Paint, height: float) -> Shape:
    shaft = box(0.56, 0.48, height, paint, (0.74, 0.78)).vital()
    posts = rod((0.28, 0.24, 0), (0.21, 0.19, height), 0.028, p.TIMBER, sides=3).paired()
    floors = join(
        box(0.58 - 0.146 * share, 0.5 - 0.106 * share, 0.035, p.TIMBER).at(z=height * share) for share in (0.33, 0.66)
    )
    hides = panel(0.26, height * 0.5, p.PLAYER).pitched(-3).at(0.245, 0, height * 0.3).turned(90).paired()
    parapet = box(0.48, 0.44, 0.12, p.PLAYER, (1.06, 1.06)).vital() + panel(0.36, 0.4, p.WOOD).pitched(-90).at(
        0.2, 0, 0.124
    )
    merlons = box(0.1, 0.1, 0.07, p.PLAYER).row(2, x=0.4).row(2, y=0.36).at(z=0.12).detail()
    drawbridge = box(0.03, 0.28, 0.4, p.SAND).vital().pitched(16 + 20 * SWING).at(0.24, 0, height * 0.62)
    frame = (posts + posts.scaled(-1, 1, 1) + floors).detail()
    return _cart(0.66, 0.52) + (shaft + frame + hides + drawbridge + (parapet + merlons).at(z=height)).at(z=0.16)


def siege_tower(look: UnitLook) -> Shape:
    return _siege_tower(p.PAINTS[look.paint], 0.9)


def heavy_siege_tower(look: UnitLook) -> Shape:
    roof = box(0.54, 0.5, 0.24, p.PLAYER_ROOF, (0, 0)).at(z=1.35).vital()
    return _siege_tower(p.PAINTS[look.paint], 1) + roof


def catapult(look: UnitLook) -> Shape:
    bucket = (
        cylinder(0.055, 0.05, p.PAINTS[look.paint], top=1.5) + lump(0.06, p.STONE).scaled(LOADED).at(z=0.08).detail()
    )
    arm = rod((0, 0, 0), (-0.44, 0, 0), 0.032, p.WOOD).vital() + bucket.at(-0.44, 0, 0.01)
    stop = box(0.09, 0.36, 0.08, p.PLAYER).at(0.12, 0, 0.42).vital()
    return (
        _cart(0.64, 0.34)
        + _trestle(0.16, 0.46, 0.16).at(0.12)
        + stop
        + arm.pitched(85 - 68 * TENSION).at(0.06, 0, 0.19)
    )


def trebuchet(look: UnitLook) -> Shape:
    pivot, tilt = 0.74, 100 - 135 * TENSION
    weight = box(0.19, 0.17, 0.2, p.PLAYER, (0.8, 1)).at(z=-0.2).pitched(-tilt).at(0.2).vital()
    beam = rod((0.22, 0, 0), (-0.62, 0, 0), 0.04, p.WOOD, 0.45).vital()
    shot = lump(0.06, p.STONE).scaled(LOADED).at(-0.62, 0, -0.06).detail()
    axle = rod((0, -0.17, pivot), (0, 0.17, pivot), 0.025, p.IRON).detail()
    return _cart(0.68, 0.38) + _trestle(0.28, pivot, 0.17) + axle + (beam + weight + shot).pitched(tilt).at(z=pivot)


def ballista(look: UnitLook) -> Shape:
    tip, nock = (0.2 - 0.1 * TENSION, 0.35, 0.03), (0.14 - 0.36 * TENSION, 0, 0.04)
    bow = rod((0.22, 0, 0.03), tip, 0.042, p.PLAYER, 0.45).vital() + rod(nock, tip, 0.008, p.LINEN, sides=3).detail()
    bolt = rod((0, 0, 0), (0.62, 0, 0), 0.026, p.PAINTS[look.paint], 0).scaled(LOADED).at(-0.2, 0, 0.06)
    stock = box(0.6, 0.08, 0.05, p.TIMBER).at(z=-0.02).vital() + bow.paired() + bolt
    post = box(0.16, 0.16, 0.2, p.WOOD, (0.5, 0.5)).at(z=0.15)
    return _cart(0.48, 0.3) + post + stock.pitched(-10).at(-0.04 * RECOIL, 0, 0.36) + _pennant(-0.2, -0.12, 0.62)


def _carriage(barrel: Shape) -> Shape:
    trail = slab(((0.14, 0.16), (0.14, 0.29), (-0.06, 0.29), (-0.42, 0.05), (-0.42, 0)), 0.17, p.PLAYER).vital()
    shot = bipyramid(0.045, p.BLACK, 5).at(-0.27, 0, 0.19).detail()
    return (
        (trail + shot + barrel.at(0.03, 0, 0.31) + wheel(0.18, spokes=4).at(0.04, 0.15).paired())
        .scaled(1.12)
        .at(-0.08 * RECOIL)
    )


def _cast_barrel(length: float, radius: float, paint: Paint) -> Shape:
    profile = ((0.4, -0.36), (1, -0.28), (0.72, 0.56), (0.92, 0.6), (0.92, 0.66))
    bore = cylinder(0.6, 0.002, p.SHADOW).at(z=0.661).detail()
    return (lathe(profile, paint).vital() + bore).scaled(radius, radius, length)


def cannon(look: UnitLook) -> Shape:
    return _carriage(_cast_barrel(0.64, 0.07, p.PAINTS[look.paint]).pitched(83))


def siege_cannon(look: UnitLook) -> Shape:
    return _carriage(_cast_barrel(0.62, 0.105, p.PAINTS[look.paint]).pitched(72)) + _pennant(-0.2, -0.07, 0.7)


def bombard(look: UnitLook) -> Shape:
    bed = box(0.4, 0.3, 0.15, p.PLAYER, (0.6, 1)).at(z=0.15).vital()
    barrel = _cast_barrel(0.52, 0.15, p.PAINTS[look.paint]).pitched(52).at(-0.02, 0, 0.34)
    return (_cart(0.56, 0.36) + bed + barrel).at(-0.06 * RECOIL)


def gun_barrel(length: float, radius: float, paint: Paint) -> Shape:
    """Points forwards from its breech, and kicks back as it fires."""
    tube = rod((0, 0, 0), (length, 0, 0), radius, paint, 0.8, 5).vital()
    muzzle = rod((length - 0.05, 0, 0), (length + 0.01, 0, 0), radius * 1.35, p.BLACK).detail()
    return (tube + muzzle).at(-0.09 * RECOIL)


def _towed_gun(look: UnitLook, length: float, radius: float, elevation: float) -> Shape:
    paint = p.PAINTS[look.paint]
    trails = rod((0, 0.05, 0.15), (-0.4, 0.17, 0.02), 0.035, paint).vital() + box(0.04, 0.1, 0.07, p.PLAYER).at(
        -0.4, 0.17
    )
    shield = box(0.03, 0.38, 0.25, p.PLAYER, (1, 0.75)).pitched(-22).at(0.13, 0, 0.13).vital()
    breech = box(0.3, 0.1, 0.1, paint).at(z=-0.06) + gun_barrel(length, radius, paint)
    wheels = wheel(0.125, p.BLACK, 0, 0.07).at(y=0.2)
    return ((trails + wheels).paired() + shield + breech.pitched(-elevation).at(z=0.26)).scaled(1.12).at(-0.02 * RECOIL)


def anti_tank_gun(look: UnitLook) -> Shape:
    return _towed_gun(look, 0.56, 0.026, 2)


def howitzer(look: UnitLook) -> Shape:
    return _towed_gun(look, 0.42, 0.06, 26)


def artillery(look: UnitLook) -> Shape:
    return _towed_gun(look, 0.72, 0.042, 40)
