"""Fuselages, wings, engines and rotors, which aircraft are assembled from.

An aircraft is built about 1 long, round the x axis. Its parts move in the walking clip, which it plays at all times.
"""

from itertools import pairwise

from epochal.client.art.modelling import palette as p
from epochal.client.art.modelling.animation import ROLLING, stride
from epochal.client.art.modelling.shapes import (
    Paint,
    Ring,
    Shape,
    cylinder,
    decal,
    dome,
    join,
    lathe,
    rod,
    sheet,
    skin,
    spar,
)

Rib = tuple[float, float, float, float]
"""A cut through a wing: its y, the x of its leading and trailing edges, and its z."""

WING_THICKNESS = 0.085
"""As a share of the chord."""


def tube(profile: tuple[tuple[float, float], ...], paint: Paint, sides: int = 6) -> Shape:
    """Radii and places along x, from the back to the front."""
    return lathe(profile, paint, sides).turned(180 / sides if sides == 6 else 0).pitched(90)


def blunt_fuselage(radius: float, paint: Paint, nose: Paint) -> Shape:
    body = tube(((0, -0.52), (0.55 * radius, -0.28), (radius, 0.08), (radius, 0.3)), paint)
    return (body + tube(((radius, 0.3), (0.72 * radius, 0.43), (0, 0.47)), nose)).vital()


def pointed_fuselage(radius: float, paint: Paint, nose: Paint = p.BLACK) -> Shape:
    body = tube(((0.7 * radius, -0.42), (radius, -0.1), (0.85 * radius, 0.22), (0.5 * radius, 0.4)), paint)
    return (body + tube(((0.5 * radius, 0.4), (0, 0.55)), nose)).vital()


def wings(ribs: tuple[Rib, ...], paints: tuple[Paint, ...]) -> Shape:
    return wing(ribs, paints).paired()


def wing(ribs: tuple[Rib, ...], paints: tuple[Paint, ...]) -> Shape:
    """A right wing, with a colour for each panel between two ribs."""

    def aerofoil(y: float, leading: float, trailing: float, z: float) -> Ring:
        chord = leading - trailing
        return (leading, y, z), (trailing, y, z), (leading - 0.3 * chord, y, z + WING_THICKNESS * chord)

    panels = zip(pairwise(aerofoil(*rib) for rib in ribs), paints, strict=True)
    return join(skin(ends, paint) for ends, paint in panels)


def tapered(
    root: tuple[float, float], tip: tuple[float, float], span: float, paint: Paint, stripe: Paint | None = None
) -> Shape:
    """Straight-edged wings, from the leading and trailing x at the root and the tip.

    With a `stripe`, their outer part is in the player's colour beyond it.
    """

    def rib(share: float) -> Rib:
        leading, trailing = (inner + (outer - inner) * share for inner, outer in zip(root, tip, strict=True))
        return span * share, leading, trailing, 0.05 * span * share

    if stripe is None:
        return wings((rib(0), rib(1)), (paint,))
    near = wings((rib(0), rib(0.42), rib(0.5), rib(1)), (paint, stripe, p.PLAYER))
    return near.or_plainly(wings((rib(0), rib(0.46), rib(1)), (paint, p.PLAYER)))


def fin(x: float, chord: float, height: float, sweep: float, paint: Paint = p.PLAYER) -> Shape:
    """Its trailing edge meets the axis at `x`."""
    return sheet(((0, 0), (chord, 0), (chord * 0.45 - sweep, height), (-sweep, height)), paint).at(x).vital()


def tail(span: float, sweep: float = 0.04, paint: Paint = p.PLAYER) -> Shape:
    return tapered((-0.32, -0.48), (-0.37 - sweep, -0.45 - sweep), span, paint).at(z=0.01).vital()


def canopy(x: float, z: float, length: float = 0.13, width: float = 0.048, paint: Paint = p.GLASS) -> Shape:
    return dome(1, 1, paint).scaled(length, width, width * 1.25).at(x, 0, z)


def propeller(radius: float, blades: int = 3) -> Shape:
    blade = sheet(((0, 0), (0.17, 0.8), (0, 1), (-0.17, 0.8)), p.BLACK).turned(90).scaled(radius)
    return join(blade.rolled(360 * number / blades) for number in range(blades)).rolled(ROLLING + 20)


def piston_engine(paint: Paint, radius: float = 0.036) -> Shape:
    nacelle = tube(((0, -0.24), (radius, -0.08), (radius * 0.9, 0)), paint, 5)
    plain = spar((0, 0, 0), (-0.24, 0, 0), radius * 1.3, paint)
    return (nacelle + propeller(radius * 2.3, 2).at(0.008)).or_plainly(plain)


def exhaust(radius: float, paint: Paint = p.FIRE) -> Shape:
    """A flame that flickers backwards from the origin."""
    return spar((0, 0, 0), (-4 * radius - 0.025 * stride(), 0, 0), radius, paint).vital()


def jet_engine(length: float, radius: float, paint: Paint, flame: Paint = p.FIRE) -> Shape:
    pod = rod((-length / 2, 0, 0), (length / 2, 0, 0), radius * 0.85, paint, 1.18, 5)
    intake = cylinder(radius * 0.75, 0.012, p.BLACK, 5, 0).pitched(90).at(length / 2).detail()
    return pod + intake + exhaust(radius * 0.7, flame).at(-length / 2)


def bomb(length: float = 0.26) -> Shape:
    return tube(((0, -0.5), (0.15, 0.2), (0, 0.5)), p.GOLD, 4).scaled(length)


def rocket(length: float = 0.26) -> Shape:
    body = rod((-length / 2, 0, 0), (length * 0.3, 0, 0), 0.017, p.WHITE, sides=3)
    return (body + spar((length * 0.3, 0, 0), (length * 0.55, 0, 0), 0.022, p.RED)).detail()


def rotor(radius: float, blades: int = 4, paint: Paint = p.IRON) -> Shape:
    blade = decal(((0, -0.012), (radius * 0.84, -0.026), (radius * 0.84, 0.026), (0, 0.012)), paint).vital()
    tip = decal(((radius * 0.84, -0.026), (radius, -0.026), (radius, 0.026), (radius * 0.84, 0.026)), p.GOLD).detail()
    hub = cylinder(0.03, 0.09, p.IRON, 4, 0.5).at(z=-0.07).detail()
    return (blade + tip).around(blades).turned(ROLLING + 30) + hub
