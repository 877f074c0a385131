"""Submarines, which show only their backs above the water, and the mine."""

from epochal.client.art.modelling import palette as p
from epochal.client.art.modelling.animation import RECOIL, track
from epochal.client.art.modelling.shapes import (
    Paint,
    Shape,
    ball,
    box,
    cylinder,
    lathe,
    patch,
    plate,
    sheet,
    slab,
    spar,
)
from epochal.client.art.units.ships.parts import barrels

BACK = 0.09
"""How far the hull stands out of the water."""
HATCHES_OPEN = track(attack=(1, 1, 0.8, 0.3, 0, 0, 0.3, 0.8))


def _hull(length: float, beam: float, paint: Paint, bow: float = 0.7) -> Shape:
    """`bow` is how blunt the nose is, from 0 to 1."""

    # With eight sides, the flat back is a little below the radius.
    def section(profile: tuple[tuple[float, float], ...], color: Paint) -> Shape:
        return lathe(profile, color, 8).pitched(90).scaled(length, beam / 2, BACK / 0.92)

    nose = section(((1, 0.3), (bow, 0.44), (0, 0.5)), paint)
    bands = section(((1, 0.24), (1, 0.3)), p.PLAYER) + section(((1, -0.26), (1, -0.2)), p.PLAYER)
    near = (
        nose + bands + section(((1, -0.2), (1, 0.24)), paint) + section(((0, -0.52), (0.7, -0.38), (1, -0.26)), paint)
    )
    outline = ((0.5, 0), (0.34, 0.45), (-0.26, 0.45), (-0.5, 0), (-0.26, -0.45), (0.34, -0.45))
    plain = plate(outline, 2 * BACK, paint) + patch(0.06, 0.9, p.PLAYER).row(2, x=0.5).at(0.02, 0, BACK + 0.004)
    rudder = sheet(((0.16, 0), (0.05, 0.18), (-0.03, 0.18), (-0.03, 0)), p.PLAYER).at(-0.46 * length)
    return near.or_plainly(plain.scaled(length, beam, 1)) + rudder


def _sail(length: float, height: float, rake: float = 0.1) -> Shape:
    side = ((-0.6, 0), (0.5, 0), (0.5 - rake, 1), (-0.3 - rake, 1))
    periscopes = spar((0, 0, height), (0, 0, height + 0.18), 0.016, p.STEEL).row(2, x=0.06).detail()
    return (slab(side, 0.11, p.PLAYER).scaled(length, 1, height).vital() + periscopes).at(z=BACK - 0.01)


def _diving_planes(span: float, paint: Paint) -> Shape:
    return plate(((0.07, 0), (0, span), (-0.06, span), (-0.06, 0)), 0.02, paint).paired()


def _missile_deck(length: float, count: int, paint: Paint, hatches: Paint) -> Shape:
    hatch = patch(0.085, 0.085, hatches).at(y=-0.042).rolled(80 * HATCHES_OPEN).at(0, 0.1, 0.056)
    hump = box(length, 0.3, 0.08, paint, (0.9, 0.75)).at(z=-0.03).vital()
    return (hump + hatch.row(count, x=length * 0.84 / count).paired()).at(z=BACK)


def u_boat(paint: Paint) -> Shape:
    casing = patch(0.62, 0.09, p.WOOD).at(0.03, 0, BACK + 0.004)
    gun = cylinder(0.035, 0.06, p.IRON, 4) + barrels(1, 0.18, 0.014, 12).at(-0.03, 0, 0.06)
    return _hull(1.5, 0.3, paint, 0.4) + casing + _sail(0.26, 0.17).at(-0.04) + gun.at(0.24, 0, BACK).detail()


def attack_submarine(paint: Paint) -> Shape:
    return _hull(2, 0.38, paint) + (_sail(0.3, 0.26) + _diving_planes(0.2, paint).at(z=0.23)).at(0.24)


def missile_submarine(paint: Paint) -> Shape:
    return _hull(2, 0.46, paint) + _sail(0.26, 0.26).at(0.46) + _missile_deck(0.72, 5, paint, p.WHITE).at(-0.04)


def finned_missile_submarine(paint: Paint) -> Shape:
    fins = _diving_planes(0.46, p.PLAYER).scaled(2.4, 1, 1).at(-0.78, 0, 0.04)
    return (
        _hull(2.5, 0.54, paint)
        + _sail(0.4, 0.24, 0.4).at(0.62)
        + _missile_deck(0.9, 6, p.ALLOY, p.GLOW).at(-0.06)
        + fins
    )


def hammerhead(paint: Paint) -> Shape:
    head = plate(((0.16, 0), (0.06, 0.42), (-0.1, 0.42), (-0.14, 0)), 0.12, paint).vital()
    tubes = box(0.32, 0.09, 0.08, p.PLAYER).at(0, 0.42) + box(0.05, 0.06, 0.06, p.GLOW).at(0.18 - 0.05 * RECOIL, 0.42)
    spine = patch(0.5, 0.04, p.GLOW).at(-0.26, 0, BACK + 0.004)
    return _hull(2.4, 0.42, paint) + (head + tubes).at(1.02, 0, 0.01).paired() + _sail(0.5, 0.26, 0.5).at(0.3) + spine


def mine(paint: Paint) -> Shape:
    horn = spar((0, 0, 0.1), (0, 0, 0.22), 0.028, p.STEEL)
    band = cylinder(0.135, 0.05, p.PLAYER).vital()
    return (ball(0.14, paint).vital() + band + horn + horn.pitched(55).around(5)).at(z=0.03)
