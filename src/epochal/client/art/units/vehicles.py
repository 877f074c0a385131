"""Tanks, and everything else that has a motor and no legs."""

from epochal.client.art.looks import UnitLook
from epochal.client.art.modelling import palette as p
from epochal.client.art.modelling.animation import BREATH, RECOIL, stride
from epochal.client.art.modelling.shapes import (
    Outline,
    Paint,
    Shape,
    bipyramid,
    box,
    cylinder,
    dome,
    panel,
    rod,
    sheet,
    slab,
)
from epochal.client.art.units.siege_engines import gun_barrel, wheel

DECK = 0.27
_TRACK: Outline = ((-0.33, 0), (0.31, 0), (0.43, 0.11), (0.39, 0.17), (-0.39, 0.17), (-0.42, 0.1))
_HULL: Outline = ((-0.4, 0.08), (0.34, 0.08), (0.41, 0.17), (0.22, DECK), (-0.37, DECK))
_HEXAGON: Outline = ((-1, 0), (-0.5, 0.87), (0.5, 0.87), (1, 0), (0.5, -0.87), (-0.5, -0.87))


def _tracks() -> Shape:
    road_wheels = sheet(_HEXAGON, p.GREY, False).scaled(0.055).row(5, x=0.135).at(0, 0.073, 0.07)
    belt = slab(_TRACK, 0.14, p.BLACK) + road_wheels
    return belt.or_plainly(box(0.8, 0.14, 0.17, p.BLACK)).at(y=0.22).paired()


def _rocking(shape: Shape) -> Shape:
    return shape.pitched(1.2 * stride() - 3 * RECOIL).at(z=0.003 * BREATH)


def _tracked(paint: Paint, turret: Shape) -> Shape:
    fenders = box(0.78, 0.15, 0.035, p.PLAYER_DARK, (0.94, 1)).at(0, 0.225, 0.17).paired()
    grille = box(0.025, 0.24, 0.012, p.BLACK).row(3, x=0.045).at(-0.29, 0, DECK).detail()
    hull = slab(_HULL, 0.38, paint).vital() + fenders + grille
    return _tracks() + _rocking(hull + turret.turned(4 * BREATH).at(z=DECK))


def _hovering(paint: Paint, turret: Shape) -> Shape:
    pods = slab(((-0.42, 0.08), (0.3, 0.08), (0.44, 0.13), (0.16, 0.21), (-0.38, 0.21)), 0.14, p.PLAYER_DARK).vital()
    glow = box(0.62, 0.11, 0.04, p.GLOW).at(-0.05, 0, 0.04)
    hull = slab(_HULL, 0.36, paint).vital() + (pods + glow).at(y=0.24).paired()
    return _rocking(hull + turret.at(z=DECK)).at(z=0.012 * BREATH)


def _hatch(x: float, z: float) -> Shape:
    aerial = rod((x - 0.08, -0.09, z - 0.03), (x - 0.12, -0.09, z + 0.24), 0.008, p.BLACK, 0, 3)
    return (cylinder(0.055, 0.03, p.IRON).at(x, 0.04, z) + aerial).detail()


def lozenge_tank(look: UnitLook) -> Shape:
    paint = p.PAINTS[look.paint]
    side: Outline = ((-0.3, 0), (0.2, 0), (0.45, 0.25), (0.38, 0.34), (-0.25, 0.3), (-0.45, 0.12))
    track = slab(side, 0.1, p.IRON).vital() + sheet(side, paint, False).scaled(0.88, 1, 0.8).at(0, 0.053, 0.03)
    sponson = (
        box(0.22, 0.1, 0.14, p.PLAYER).at(0, 0.09, 0.1) + gun_barrel(0.26, 0.022, p.IRON).at(0.08, 0.1, 0.18).detail()
    )
    hull = (
        box(0.62, 0.3, 0.24, paint).at(z=0.07).vital() + box(0.44, 0.22, 0.08, p.PLAYER, (0.9, 0.9)).at(z=0.31).vital()
    )
    return _rocking(hull + (track + sponson).at(y=0.19).paired() + _hatch(0.08, 0.39))


def box_tank(look: UnitLook) -> Shape:
    hull = box(0.84, 0.54, 0.27, p.PAINTS[look.paint], (0.8, 0.8)).at(z=0.1).vital()
    roof = box(0.6, 0.4, 0.04, p.PLAYER, (0.9, 0.7)).at(z=0.37).vital() + box(0.2, 0.2, 0.12, p.PLAYER_DARK).at(z=0.39)
    ports = rod((0, 0.2, 0.26), (0, 0.33, 0.26), 0.02, p.BLACK).row(2, x=0.3).paired().detail()
    return _tracks().scaled(0.9) + _rocking(hull + roof + ports + gun_barrel(0.22, 0.035, p.IRON).at(0.33, 0, 0.25))


def round_tank(look: UnitLook) -> Shape:
    paint = p.PAINTS[look.paint]
    turret = cylinder(0.19, 0.15, p.PLAYER, 8, 0.72).vital() + gun_barrel(0.32, 0.034, paint).at(0.12, 0, 0.07)
    return _tracked(paint, turret + _hatch(-0.02, 0.15))


def square_tank(look: UnitLook) -> Shape:
    paint = p.PAINTS[look.paint]
    turret = box(0.34, 0.3, 0.13, p.PLAYER, (0.85, 0.8)).vital() + gun_barrel(0.44, 0.026, paint).at(0.12, 0, 0.07)
    return _tracked(paint, turret + _hatch(-0.05, 0.13))


def _wedge_turret() -> Shape:
    return slab(((-0.26, 0.02), (0.14, 0), (0.25, 0.04), (0.08, 0.12), (-0.26, 0.12)), 0.34, p.PLAYER).vital()


def battle_tank(look: UnitLook) -> Shape:
    paint = p.PAINTS[look.paint]
    return _tracked(paint, _wedge_turret() + gun_barrel(0.46, 0.03, paint).at(0.16, 0, 0.06) + _hatch(-0.08, 0.12))


def hover_tank(look: UnitLook) -> Shape:
    barrels = gun_barrel(0.38, 0.028, p.IRON).at(0.12, 0.055, 0.06).paired()
    turret = dome(0.21, 0.17, p.PLAYER).scaled(1.2, 1, 1).vital() + bipyramid(0.05, p.GLOW).at(0.06, 0, 0.15).detail()
    return _hovering(p.PAINTS[look.paint], turret + barrels)


def rail_gun(look: UnitLook) -> Shape:
    rails = gun_barrel(0.62, 0.024, p.IRON).row(2, z=0.07) + rod((0, 0, 0), (0.5, 0, 0), 0.016, p.GLOW).detail()
    mount = box(0.34, 0.2, 0.18, p.PLAYER, (0.6, 0.7)).vital().at(-0.08)
    return _hovering(p.PAINTS[look.paint], mount + rails.at(z=0.1)).scaled(0.8)


def mobile_gun(look: UnitLook) -> Shape:
    paint = p.PAINTS[look.paint]
    casemate = box(0.4, 0.38, 0.22, p.PLAYER, (0.7, 0.8)).at(-0.12).vital()
    return _tracked(paint, casemate + gun_barrel(0.58, 0.05, paint).pitched(-32).at(0, 0, 0.1) + _hatch(-0.14, 0.22))


def missile_rack() -> Shape:
    warheads = cylinder(0.04, 0.09, p.RED, 4, 0).pitched(90).row(2, z=0.08).at(0.16, 0, 0.08).detail()
    pod = box(0.32, 0.12, 0.17, p.PLAYER).vital() + warheads
    return pod.pitched(-30).at(0, 0.11, 0.1).paired() + box(0.14, 0.12, 0.2, p.IRON)


def missile_carrier(look: UnitLook) -> Shape:
    return _tracked(p.PAINTS[look.paint], missile_rack().at(-0.03 * RECOIL)).scaled(0.85)


def halftrack(look: UnitLook) -> Shape:
    paint = p.PAINTS[look.paint]
    bonnet = box(0.24, 0.24, 0.14, paint, (0.9, 0.8)).at(0.3, 0, 0.11).vital()
    cab = box(0.15, 0.34, 0.26, p.PLAYER).at(0.12, 0, 0.11).vital() + panel(0.26, 0.07, p.GLASS).at(0.198, 0, 0.28)
    bed = box(0.44, 0.36, 0.13, p.PLAYER_DARK).at(-0.18, 0, 0.13).vital()
    guns = gun_barrel(0.36, 0.018, p.IRON).at(y=0.045).paired().pitched(-45).at(z=0.1) + cylinder(
        0.1, 0.13, paint, 5, 0.7
    )
    running_gear = _tracks().scaled(0.58, 0.7, 0.85).at(-0.16) + wheel(0.085, p.BLACK, 0).at(0.3, 0.15).paired()
    return running_gear + _rocking(bonnet + cab + bed + guns.at(-0.22, 0, 0.26))
