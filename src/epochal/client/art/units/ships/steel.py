"""Warships of the Atomic Age and after.

A frigate is slim, with small single guns. A battleship is broad, with large turrets. A cruiser aims at the sky.
"""

from epochal.client.art.modelling import palette as p
from epochal.client.art.modelling.animation import BREATH, RECOIL
from epochal.client.art.modelling.shapes import (
    Outline,
    Paint,
    Shape,
    ball,
    bipyramid,
    box,
    cylinder,
    decal,
    dome,
    patch,
    plate,
    rod,
)
from epochal.client.art.units.ships.parts import aerial, barrels, bridge, funnel, hull, turret
from epochal.client.art.units.vehicles import missile_rack


def _aft(fitting: Shape, x: float, z: float = 0) -> Shape:
    return fitting.turned(180).at(x, 0, z)


def _bow_mark(x: float, length: float, width: float) -> Shape:
    return decal(((length, 0), (0, width / 2), (0, -width / 2)), p.PLAYER).at(x, 0, 0.006).vital()


def _depth_charges(x: float) -> Shape:
    return rod((0, -0.1, 0.03), (0, 0.1, 0.03), 0.035, p.BLACK).row(2, x=0.08).at(x).detail()


def _tower(size: float, paint: Paint) -> Shape:
    top = box(size * 0.6, size * 0.8, 0.05, p.PLAYER).at(z=size * 1.2) + aerial(size * 0.7).at(-0.04, 0, size * 1.2)
    return bridge(size, size, size * 0.75, paint).vital() + box(size * 0.5, size * 0.5, size * 1.2, paint) + top


def _lifeboats(x: float, y: float, z: float) -> Shape:
    return decal(((0.11, 0), (0, 0.035), (-0.11, 0), (0, -0.035)), p.WHITE).at(x, y, z).paired().detail()


def armoured_frigate(paint: Paint) -> Shape:
    guns = turret(0.19, 1).at(0.7) + _aft(turret(0.19, 1), -0.78)
    funnels = funnel(0.062, 0.32, p.STRAW).row(4, x=0.19).at(-0.15, 0, 0.06)
    house = box(0.95, 0.26, 0.08, p.WHITE).at(-0.12) + bridge(0.18, 0.28, 0.24, p.WHITE).at(0.38)
    load = guns + funnels + house + aerial(0.5).row(2, x=0.9).at(-0.14) + _lifeboats(-0.15, 0.17, 0.03)
    return hull(2.4, 0.46, 0.15, paint, p.GREY, 0, 0.4) + (load + _bow_mark(0.86, 0.24, 0.2)).at(z=0.15)


def destroyer(paint: Paint) -> Shape:
    forward = (
        turret(0.17, 1).at(0.78, 0, 0.02) + box(0.3, 0.22, 0.09, paint).at(0.5) + turret(0.17, 1).at(0.54, 0, 0.09)
    )
    torpedoes = barrels(3, 0.26, 0.02, 0, p.WHITE).at(-0.13).turned(35).at(-0.5, 0, 0.05).detail()
    middle = _tower(0.26, paint).at(0.24) + funnel(0.075, 0.3, paint).row(2, x=0.24).at(-0.14) + torpedoes
    load = forward + middle + _aft(turret(0.17, 1), -0.76) + _depth_charges(-1.08)
    return hull(2.45, 0.44, 0.14, paint, p.GREY, 0.06, 0.6) + load.at(z=0.14)


def _faceted(length: float, width: float, height: float, paint: Paint) -> Shape:
    """A sloping deckhouse with a glowing band and a roof in the player's colour."""
    band = box(length * 0.72, width * 0.72, 0.035, p.GLOW).at(z=height).detail()
    roof = box(length * 0.76, width * 0.76, 0.06, p.PLAYER, (0.7, 0.6)).at(z=height + 0.03)
    return (box(length, width, height, paint, (0.75, 0.75)) + roof).vital() + band


def _outriggers(length: float, x: float, y: float, paint: Paint) -> Shape:
    float_ = rod((-length / 2, 0, 0.03), (length / 2, 0, 0.03), 0.11, p.PLAYER, 0).at(x, y)
    wing = plate(((0.3, 0), (-0.1, y), (-0.36, y), (-0.36, 0)), 0.04, paint).scaled(length, 1, 1).at(x, 0, 0.1)
    return (float_ + wing).paired()


def trimaran(paint: Paint) -> Shape:
    load = _faceted(0.8, 0.3, 0.2, paint).at(-0.2) + turret(0.2, 1, 6, p.GLOW).at(0.48) + aerial(0.26).at(-0.3, 0, 0.28)
    body = hull(2.25, 0.4, 0.15, paint, p.GREY, 0, 0.8) + _outriggers(0.95, -0.55, 0.38, paint)
    return body + (load + _bow_mark(0.76, 0.28, 0.2) + _aft(turret(0.16, 1, 6, p.GLOW), -0.8)).at(z=0.15)


def dreadnought(paint: Paint) -> Shape:
    guns = turret(0.3, 2).at(0.84) + _aft(turret(0.3, 2), -1) + turret(0.22, 2).turned(28).at(0.02, 0.25).paired()
    funnels = funnel(0.1, 0.42, paint).row(2, x=0.36).at(-0.24, 0, 0.1)
    middle = box(1.2, 0.28, 0.13, paint).at(-0.1).vital() + _tower(0.32, paint).at(0.36, 0, 0.08) + funnels
    return hull(3, 0.8, 0.19, paint, p.SAND, 0, 0.35) + (guns + middle + _bow_mark(1.16, 0.24, 0.22)).at(z=0.19)


def _superfiring(size: float, guns: int, paint: Paint, barrel: Paint = p.IRON) -> Shape:
    """Two turrets, the one behind firing over the other."""
    raised = box(size, size * 0.8, size * 0.4, paint).detail() + turret(size, guns, 12, barrel).at(z=size * 0.4)
    return raised + turret(size, guns, 8, barrel).at(size * 1.2)


def fast_battleship(paint: Paint) -> Shape:
    guns = _superfiring(0.3, 2, paint).at(0.62) + _aft(_superfiring(0.3, 2, paint), -0.82)
    decks = box(1.2, 0.5, 0.14, paint, (0.95, 0.85)).at(-0.1).vital() + _lifeboats(-0.2, 0.17, 0.146)
    upper = _tower(0.36, paint).at(0.2) + funnel(0.12, 0.34, paint).scaled(1.4, 1, 1).at(-0.2) + aerial(0.46).at(-0.46)
    secondary = dome(0.07, 0.08, p.STEEL, 4).row(3, x=0.3).at(-0.16, 0.31).paired().detail()
    load = guns + decks + upper.at(z=0.14) + secondary
    return hull(3.5, 0.84, 0.2, paint, p.SAND, 0.06, 0.35) + load.at(z=0.2)


def beam_battleship(paint: Paint) -> Shape:
    guns = _superfiring(0.34, 2, paint, p.GLOW).at(0.54) + _aft(turret(0.36, 3, 8, p.GLOW), -1.1)
    citadel = _faceted(1.15, 0.64, 0.22, p.ALLOY) + _faceted(0.44, 0.3, 0.2, p.ALLOY).at(0.04, 0, 0.3)
    load = guns + (citadel + bipyramid(0.07, p.GLOW).scaled(1, 1, 2).at(z=0.7).detail()).at(-0.26)
    body = hull(3.5, 0.9, 0.2, paint, p.GREY, 0, 0.8) + _outriggers(1.5, -0.7, 0.58, paint)
    return body + (load + _bow_mark(1.3, 0.34, 0.32)).at(z=0.2)


def _flak() -> Shape:
    mount = cylinder(0.13, 0.09, p.PLAYER, top=0.8).vital()
    return (mount + barrels(2, 0.4, 0.026, 52, p.BLACK).at(z=0.06)).turned(12 * BREATH)


def flak_cruiser(paint: Paint) -> Shape:
    radar = box(0.02, 0.24, 0.1, p.BLACK).turned(50 * BREATH).at(0.14, 0, 0.38).detail()
    middle = _tower(0.26, paint).at(0.14) + radar + funnel(0.08, 0.3, paint).at(-0.14)
    load = middle + _flak().at(0.52) + _flak().row(2, x=0.3).at(-0.55)
    return hull(1.95, 0.48, 0.15, paint, p.KHAKI, 0.04, 0.6) + load.at(z=0.15)


def missile_cruiser(paint: Paint) -> Shape:
    racks = missile_rack().scaled(0.85).pitched(-18).at(-0.03 * RECOIL).row(2, x=1.08).at(-0.08)
    load = racks + _faceted(0.56, 0.36, 0.2, paint).at(-0.06) + ball(0.12, p.WHITE).at(-0.06, 0, 0.38)
    return hull(2, 0.52, 0.15, paint, p.SLATE, 0, 0.8) + load.at(z=0.15)


def _flight_deck(outline: Outline, paint: Paint, lines: Paint) -> Shape:
    edge = plate(outline, 0.05, p.PLAYER).at(z=-0.025)
    surface = decal(outline, paint).scaled(0.965, 0.84, 1).at(z=0.005)
    markings = patch(0.2, 0.035, lines).row(7, x=0.38) + patch(0.2, 0.045, lines).row(4, y=0.11).at(-1.4)
    return (edge + surface).vital() + markings.at(z=0.012)


def _parked_plane(sweep: float) -> Shape:
    wings = decal(((0.08, 0), (0.03 - sweep, 0.15), (-0.03 - sweep / 2, 0.15), (-0.04, 0)), p.PLAYER_LIGHT).paired()
    return (wings + rod((0.13, 0, 0), (-0.17, 0, 0.01), 0.03, p.WHITE, 0, 3)).turned(-50).at(z=0.04).detail()


def carrier(paint: Paint) -> Shape:
    outline = (
        (1.6, 0.26),
        (1.1, 0.44),
        (-1.3, 0.44),
        (-1.6, 0.34),
        (-1.6, -0.34),
        (-1.3, -0.44),
        (1.1, -0.44),
        (1.6, -0.26),
    )
    island = _tower(0.22, paint).at(0.2) + box(0.5, 0.18, 0.12, paint).vital() + funnel(0.08, 0.32, paint).at(-0.1)
    deck = (
        _flight_deck(outline, p.ASPHALT, p.WHITE)
        + island.scaled(1.3).at(0.1, 0.38)
        + _parked_plane(0).row(3, x=0.3).at(-0.8, 0.24)
    )
    return hull(3.1, 0.72, 0.2, paint, paint, 0, 0.7) + box(2.4, 0.56, 0.1, p.IRON).at(-0.1, 0, 0.18) + deck.at(z=0.32)


def catamaran_carrier(paint: Paint) -> Shape:
    outline = (
        (1.6, 0.2),
        (0.3, 0.62),
        (-1.3, 0.62),
        (-1.6, 0.4),
        (-1.6, -0.4),
        (-1.3, -0.62),
        (0.3, -0.62),
        (1.6, -0.2),
    )
    floats = box(1.9, 0.24, 0.34, paint, (1.1, 1.2)).at(-0.35, 0.4, -0.06).paired().vital()
    island = _faceted(0.62, 0.24, 0.26, paint) + aerial(0.24).at(z=0.34)
    planes = _parked_plane(0.14).row(3, x=0.32).at(-0.6, -0.36)
    return (
        floats
        + hull(3, 0.44, 0.26, paint, paint).detail()
        + (_flight_deck(outline, p.GREY, p.GLOW) + island.at(-0.4, 0.44) + planes).at(z=0.32)
    )
