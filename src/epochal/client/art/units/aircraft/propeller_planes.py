"""The planes of the two world wars that have propellers."""

from epochal.client.art.modelling import palette as p
from epochal.client.art.modelling.shapes import Paint, Shape, bipyramid, box, cylinder, decal, dome, join, rod, sheet
from epochal.client.art.units.aircraft.parts import (
    blunt_fuselage,
    bomb,
    canopy,
    fin,
    piston_engine,
    propeller,
    rocket,
    tail,
    tapered,
    wings,
)


def _single_engined(radius: float, paint: Paint, nose: Paint, blades: int) -> Shape:
    airscrew = propeller(0.17, blades).at(0.46)
    return blunt_fuselage(radius, paint, nose) + airscrew + tail(0.19) + fin(-0.5, 0.19, 0.18, 0)


def _plank(span: float, paint: Paint) -> Shape:
    return tapered((0.11, -0.11), (0.1, -0.1), span, paint).vital()


def _struts(y: float, height: float) -> Shape:
    strut = sheet(((-0.01, 0), (0.01, 0), (0.04, height), (0.02, height)), p.TIMBER)
    return strut.row(2, x=0.12).at(y=y).paired().detail()


def _open_cockpit() -> Shape:
    pilot = bipyramid(0.045, p.LEATHER).at(-0.04, 0, 0.09)
    wheels = cylinder(0.05, 0.025, p.BLACK).rolled(90).at(0.24, 0.09, -0.14)
    legs = sheet(((0.16, 0), (0.3, 0), (0.24, -0.1)), p.TIMBER).rolled(-25).at(0, 0.04, -0.05)
    return (pilot + (wheels + legs).paired()).detail()


def _roundels(x: float, y: float, z: float) -> Shape:
    disc = ((1, 0), (0.5, 0.87), (-0.5, 0.87), (-1, 0), (-0.5, -0.87), (0.5, -0.87))
    rings = decal(disc, p.WHITE).scaled(0.075) + decal(disc, p.BLACK).scaled(0.035).at(z=0.004)
    return rings.at(x, y, z).paired().detail()


def biplane(paint: Paint) -> Shape:
    planes = _plank(0.5, paint).at(0.15, 0, -0.06) + _plank(0.56, p.PLAYER).at(0.2, 0, 0.14)
    rigging = _struts(0.38, 0.2).at(0.15, 0, -0.04) + _roundels(0.2, 0.4, 0.185)
    return _single_engined(0.08, paint, p.STEEL, 2) + planes + rigging + _open_cockpit()


def triplane(paint: Paint) -> Shape:
    tiers = ((0.52, p.PLAYER, 0.26, -0.07), (0.48, p.WHITE, 0.17, 0.07), (0.44, p.PLAYER, 0.08, 0.21))
    planes = join(_plank(span, color).scaled(0.85, 1, 1).at(x, 0, z) for span, color, x, z in tiers)
    load = _struts(0.32, 0.32).pitched(-37).at(0.26, 0, -0.05) + bomb().at(0.32, 0.24, -0.1).paired()
    return _single_engined(0.08, paint, p.GOLD, 2) + planes + load + _open_cockpit()


def elliptical_fighter(paint: Paint) -> Shape:
    ribs = ((0, 0.28, -0.04, 0), (0.28, 0.27, -0.01, 0.01), (0.46, 0.24, 0.06, 0.025), (0.55, 0.19, 0.14, 0.035))
    pair = wings(ribs, (p.PLAYER,) * 3).vital().at(z=-0.04) + _roundels(0.15, 0.36, 0.005)
    return _single_engined(0.07, paint, paint, 3) + pair + canopy(0.04, 0.045)


def square_winged_fighter(paint: Paint) -> Shape:
    ribs = tuple((y, 0.26 - 0.1 * y, -0.04 + 0.2 * y, 0.05 * y) for y in (0, 0.15, 0.2, 0.25, 0.54))
    pair = wings(ribs, (p.PLAYER, p.WHITE, p.BLACK, p.PLAYER)).vital().at(z=-0.04)
    return _single_engined(0.07, paint, p.PLAYER, 4) + pair + canopy(0.04, 0.05)


def _bombed_up(paint: Paint) -> Shape:
    pair = tapered((0.24, -0.04), (0.19, 0.06), 0.52, paint, p.WHITE).at(z=-0.04)
    return pair + bomb().at(0.25, 0.2, -0.06).paired()


def fighter_bomber(paint: Paint) -> Shape:
    return _single_engined(0.072, paint, p.GOLD, 3) + _bombed_up(paint) + canopy(0.06, 0.045)


def gull_winged_fighter(paint: Paint) -> Shape:
    ribs = ((0, 0.25, -0.05, -0.01), (0.17, 0.25, -0.04, -0.08), (0.24, 0.245, -0.03, -0.06), (0.56, 0.2, 0.06, 0.03))
    pair = wings(ribs, (paint, p.WHITE, p.PLAYER)).vital()
    return _single_engined(0.085, paint, p.WHITE, 3) + pair + canopy(-0.04, 0.05)


def rocket_fighter(paint: Paint) -> Shape:
    pair = tapered((0.26, -0.06), (0.2, 0.04), 0.55, paint, p.BLACK).at(z=-0.04)
    rockets = rocket().row(3, y=0.075).at(0.27, 0.27, -0.05).paired()
    radiator = box(0.2, 0.1, 0.08, paint).at(0.3, 0, -0.12).detail()
    return _single_engined(0.082, paint, paint, 4) + pair + rockets + radiator + canopy(0.05, 0.055)


def biplane_bomber(paint: Paint) -> Shape:
    planes = _plank(0.56, p.LINEN).at(0.1, 0, -0.04) + tapered((0.11, -0.11), (0.06, -0.12), 0.62, paint, p.WHITE).at(
        0.14, 0, 0.11
    )
    body = rod((0.42, 0, 0), (-0.48, 0, 0.01), 0.065, paint, 0.35).vital() + bipyramid(0.035, p.LEATHER).at(
        0.35, 0, 0.05
    )
    rigging = _struts(0.3, 0.15) + _struts(0.5, 0.15)
    engines = piston_engine(p.STEEL).at(0.29, 0.18, 0.02).paired()
    return planes + body + rigging.at(0.1, 0, -0.02) + engines + tail(0.2) + fin(-0.5, 0.16, 0.14, 0)


def _bomber(paint: Paint, root: tuple[float, float], span: float, stripe: Paint, engines: tuple[float, ...]) -> Shape:
    pair = tapered(root, (0.13, 0.04), span, paint, stripe)
    mounted = join(piston_engine(p.GREY).at(root[0] + 0.1 - 0.2 * y, y, 0.012) for y in engines).paired()
    return blunt_fuselage(0.058, paint, p.GLASS) + pair + mounted + tail(0.21)


def twin_engined_bomber(paint: Paint) -> Shape:
    return (
        _bomber(paint, (0.22, -0.08), 0.54, p.WHITE, (0.17,)) + fin(-0.5, 0.18, 0.16, 0) + canopy(0, 0.04, 0.07, 0.03)
    )


def four_engined_bomber(paint: Paint) -> Shape:
    turrets = canopy(0.25, 0.04, 0.07, 0.035) + dome(0.03, 0.03, p.GLASS, 4).at(0.06, 0, 0.055).detail()
    return _bomber(paint, (0.22, -0.04), 0.6, p.WHITE, (0.14, 0.29)) + fin(-0.5, 0.3, 0.2, -0.02) + turrets


def atomic_mark(x: float, z: float, radius: float = 0.08) -> Shape:
    """The radiation sign, which tells an atomic bomber from the rest."""
    sectors = decal(((0.12, 0), (0.76, 0.42), (0.76, -0.42)), p.BLACK).around(3).at(z=0.26)
    return (cylinder(1, 0.2, p.GOLD, 8).vital() + sectors.detail()).scaled(radius).at(x, 0, z)


def atomic_bomber(paint: Paint) -> Shape:
    marks = fin(-0.5, 0.24, 0.25, -0.01) + atomic_mark(0.1, 0.05)
    return _bomber(paint, (0.2, -0.01), 0.66, p.BLACK, (0.15, 0.3)) + marks
