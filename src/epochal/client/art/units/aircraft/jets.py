"""Jets, from the first to those of the Nano Age."""

from epochal.client.art.modelling import palette as p
from epochal.client.art.modelling.shapes import Paint, Shape, box, join, spar
from epochal.client.art.units.aircraft.parts import (
    blunt_fuselage,
    bomb,
    canopy,
    exhaust,
    fin,
    jet_engine,
    pointed_fuselage,
    rocket,
    tail,
    tapered,
    wings,
)
from epochal.client.art.units.aircraft.propeller_planes import atomic_mark


def _twin_fins(y: float, lean: float, paint: Paint = p.PLAYER) -> Shape:
    return fin(-0.42, 0.2, 0.19, 0.04, paint).rolled(lean).at(y=y).paired()


def _twin_engined(paint: Paint, flame: Paint = p.FIRE, glass: Paint = p.GLASS) -> Shape:
    ducts = box(0.56, 0.2, 0.07, paint, (0.9, 0.8)).at(-0.14, 0, -0.03)
    flames = exhaust(0.035, flame).at(-0.42, 0.048).paired()
    return pointed_fuselage(0.062, paint) + ducts + flames + canopy(0.24, 0.03, 0.13, 0.042, glass)


def early_jet(paint: Paint) -> Shape:
    pair = (
        tapered((0.2, -0.06), (0, -0.11), 0.52, paint, p.WHITE)
        + jet_engine(0.3, 0.045, p.IRON).at(0.08, 0.19, -0.02).paired()
    )
    bombs = bomb(0.22).at(0.12, 0.33, -0.01).paired()
    return (
        blunt_fuselage(0.065, paint, p.GOLD)
        + pair
        + bombs
        + canopy(0.12, 0.04)
        + tail(0.18, 0.07)
        + fin(-0.48, 0.2, 0.19, 0.03)
    )


def tank_hunter(paint: Paint) -> Shape:
    pair = tapered((0.14, -0.08), (0.11, -0.03), 0.56, paint, p.BLACK).at(z=-0.03)
    engines = jet_engine(0.19, 0.058, paint).at(-0.19, 0.105, 0.08).paired()
    load = rocket().row(3, y=0.075).at(0.15, 0.27, -0.04).paired() + spar(
        (0.42, 0, -0.02), (0.6, 0, -0.02), 0.022, p.BLACK
    )
    fins = fin(-0.49, 0.14, 0.15, 0).at(y=0.2).paired()
    return blunt_fuselage(0.065, paint, paint) + pair + engines + load + tail(0.2, 0) + fins + canopy(0.27, 0.04)


def jet_fighter(paint: Paint) -> Shape:
    pair = tapered((0.2, -0.24), (-0.16, -0.26), 0.42, p.PLAYER).vital() + rocket().at(-0.14, 0.42, 0.02).paired()
    return _twin_engined(paint) + pair + tail(0.26, 0.1, paint) + _twin_fins(0.09, 4)


def swing_wing(paint: Paint) -> Shape:
    ribs = ((0, 0.3, -0.3, 0), (0.17, 0.03, -0.2, 0), (0.22, 0.01, -0.17, 0), (0.54, -0.15, -0.23, 0))
    pair = wings(ribs, (paint, p.WHITE, p.PLAYER)).vital().at(z=0.015)
    return _twin_engined(paint) + pair + tail(0.25, 0.1) + _twin_fins(0.09, 10, p.WHITE)


def stealth_fighter(paint: Paint) -> Shape:
    ribs = ((0, 0.52, -0.38, 0), (0.15, 0.18, -0.22, 0), (0.26, -0.06, -0.3, 0), (0.4, -0.36, -0.42, 0))
    spine = box(0.5, 0.2, 0.12, p.GREY, (0.3, 0.1)).at(-0.02, 0, 0.02)
    cockpit = box(0.2, 0.1, 0.1, p.GOLD, (0, 0)).at(0.15, 0, 0.05)
    flames = exhaust(0.028).at(-0.27, 0.1, 0.015).paired()
    body = wings(ribs, (paint, p.PLAYER_DARK, p.PLAYER)) + spine + cockpit
    return body.vital() + _twin_fins(0.01, 42).at(-0.04) + flames


def _future(paint: Paint, pair: Shape) -> Shape:
    return _twin_engined(paint, p.GLOW, p.GOLD) + pair


def _canards(paint: Paint) -> Shape:
    return tapered((0.34, 0.18), (0.2, 0.15), 0.19, paint)


def forward_swept_fighter(paint: Paint) -> Shape:
    ribs = ((0, 0.1, -0.38, 0), (0.16, -0.1, -0.34, 0), (0.48, 0.1, 0, 0.02))
    return _future(paint, wings(ribs, (p.PLAYER,) * 2).vital()) + _canards(p.PLAYER) + _twin_fins(0.08, 28, paint)


def crescent_fighter(paint: Paint) -> Shape:
    ribs = ((0, 0.02, -0.4, 0), (0.22, 0.02, -0.32, 0), (0.38, 0.14, -0.12, 0), (0.42, 0.42, 0.2, -0.02))
    emitters = spar((0.2, 0.42, -0.01), (0.56, 0.42, -0.02), 0.022, p.GLOW).paired()
    return _future(paint, wings(ribs, (p.PLAYER,) * 3).vital()) + emitters + fin(-0.42, 0.26, 0.2, 0.08, paint)


def delta_fighter_bomber(paint: Paint) -> Shape:
    pair = tapered((0.3, -0.36), (-0.3, -0.4), 0.46, paint, p.GLOW) + bomb().at(0.04, 0.25, -0.01).paired()
    return _future(paint, pair) + _canards(p.PLAYER) + fin(-0.42, 0.28, 0.22, 0.08)


def feathered_fighter_bomber(paint: Paint) -> Shape:
    ribs = ((0, 0.2, -0.2, 0), (0.22, 0.22, -0.08, 0.05), (0.27, 0.19, -0.09, 0.05), (0.54, -0.2, -0.3, -0.02))
    pair = wings(ribs, (paint, p.FIRE, p.PLAYER)).vital() + bomb().at(0.24, 0.16, 0).paired()
    return _future(paint, pair) + tail(0.24, 0.2) + _twin_fins(0.06, 35)


def diamond_fighter(paint: Paint) -> Shape:
    pair = tapered((0.26, -0.34), (-0.04, -0.12), 0.48, paint, p.WHITE)
    winglets = fin(-0.13, 0.13, 0.12, 0.05, p.WHITE).rolled(15).at(0, 0.48, 0.02).paired()
    return _future(paint, pair) + winglets + _twin_fins(0.08, 48)


def flying_wing(paint: Paint) -> Shape:
    ribs = (
        (0, 0.36, -0.24, 0),
        (0.11, 0.27, -0.14, 0),
        (0.2, 0.2, -0.21, 0),
        (0.34, 0.09, -0.09, 0),
        (0.58, -0.1, -0.26, 0),
        (0.66, -0.17, -0.19, 0),
    )
    humps = canopy(0.1, 0.02, 0.22, 0.06, paint) + canopy(0.22, 0.035, 0.06, 0.038).detail()
    engines = (box(0.2, 0.07, 0.045, p.IRON, (0.7, 0.7)).at(0, 0, 0.015) + exhaust(0.022).at(-0.1, 0, 0.035)).at(
        0.02, 0.12
    )
    return wings(ribs, (paint, paint, paint, p.PLAYER, p.PLAYER)).vital() + humps + engines.paired()


def jet_atomic_bomber(paint: Paint) -> Shape:
    pair = tapered((0.27, 0.03), (-0.15, -0.23), 0.62, paint, p.BLACK).at(z=0.03)
    engines = join(jet_engine(0.13, 0.028, p.IRON).at(0.29 - 0.68 * y, y, 0.015) for y in (0.2, 0.38)).paired()
    body = blunt_fuselage(0.05, paint, paint).scaled(1.12, 1, 1) + canopy(0.42, 0.02, 0.05, 0.03)
    return body + pair + engines + (tail(0.22, 0.1) + fin(-0.48, 0.22, 0.22, 0.05)).at(-0.04) + atomic_mark(0.16, 0.05)


def bat_winged_bomber(paint: Paint) -> Shape:
    ribs = ((0, 0.22, -0.34, 0), (0.2, 0.1, -0.2, 0.02), (0.36, 0.22, -0.12, 0.05), (0.62, -0.06, -0.26, 0))
    claws = spar((0.1, 0.36, 0.06), (0.36, 0.36, 0.05), 0.024, p.GLOW).paired()
    body = pointed_fuselage(0.07, paint) + canopy(0.26, 0.03, 0.1, 0.04, p.GOLD) + exhaust(0.04, p.GLOW).at(-0.42)
    return body + wings(ribs, (paint, paint, p.PLAYER)).vital() + claws + _twin_fins(0.04, 40)


def delta_atomic_bomber(paint: Paint) -> Shape:
    pair = tapered((0.36, -0.36), (-0.22, -0.38), 0.6, paint, p.BLACK)
    engines = jet_engine(0.3, 0.045, p.SLATE, p.GLOW).at(-0.26, 0.15, 0.05).paired()
    winglets = fin(-0.38, 0.17, 0.15, 0.06).at(0, 0.6, 0.03).paired()
    body = pointed_fuselage(0.08, paint) + canopy(0.3, 0.035, 0.09, 0.04, p.GOLD)
    return body + pair + engines + winglets + atomic_mark(0, 0.07, 0.09)
