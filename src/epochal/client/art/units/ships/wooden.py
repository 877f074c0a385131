"""Warships of oar and sail.

A galley is slim, with a ram and triangular sails. A frigate has white square sails with a stripe. A battleship is broad
and dark, with sails all in the player's colour.
"""

from epochal.client.art.modelling import palette as p
from epochal.client.art.modelling.animation import LOADED, RECOIL, ROLLING, TENSION
from epochal.client.art.modelling.shapes import (
    Paint,
    Shape,
    bipyramid,
    box,
    cylinder,
    join,
    panel,
    patch,
    rod,
    sheet,
    spar,
)
from epochal.client.art.units.ships.parts import (
    DYED,
    STRIPED,
    along_sides,
    barrels,
    bowsprit,
    broadside,
    castle,
    curled_post,
    funnel,
    hatch,
    hull,
    lateen_rig,
    oars,
    pennant,
    ram,
    square_rig,
    turret,
)

_SHIELD = sheet(((-1, 0), (-0.5, 0.87), (0.5, 0.87), (1, 0), (0.5, -0.87), (-0.5, -0.87)), p.GOLD, False).scaled(0.045)


def _shields(count: int, y: float, z: float) -> Shape:
    return _SHIELD.rolled(-20).row(count, x=0.125).at(-0.08, y, z).paired().detail()


def _bolt_thrower() -> Shape:
    bow = spar((0.06, 0, 0), (0.03 - 0.06 * TENSION, 0.16, 0), 0.022, p.TIMBER).paired()
    bolt = spar((-0.1, 0, 0), (0.2, 0, 0.03), 0.022, p.STEEL).at(-0.05 * RECOIL)
    return (cylinder(0.05, 0.12, p.TIMBER, 4, 0) + (bow + bolt).at(z=0.1)).detail()


def _stone_thrower() -> Shape:
    arm = rod((0, 0, 0), (-0.3, 0, 0), 0.022, p.SAND, sides=3) + bipyramid(0.06, p.STONE).scaled(LOADED).at(
        -0.3, 0, 0.03
    )
    return box(0.18, 0.16, 0.12, p.TIMBER, (0.3, 1)) + arm.pitched(95 - 60 * TENSION).at(0.04, 0, 0.06)


def _stern_gallery(length: float, width: float, height: float, paint: Paint) -> Shape:
    lights = panel(width * 0.8, 0.05, p.GOLD).at(length / 2 + 0.004, 0, height - 0.12).turned(180)
    sides = along_sides(panel(length * 0.7, 0.04, p.GOLD), 1, 0, width / 2 + 0.004, height - 0.11)
    return castle(length, width, height, paint) + (lights + sides).detail()


def _galley(length: float, paint: Paint, rowers: int, prow: Paint) -> Shape:
    gangway = patch(length * 0.4, 0.07, p.PLAYER).at(-0.06 * length, 0, 0.118)
    benches = patch(0.03, 0.24, p.TIMBER).row(rowers, x=0.1).at(-0.06 * length, 0, 0.114).detail()
    ends = ram(length / 2, prow).vital() + curled_post(0.02 - length / 2, 0.15, 0.28, prow)
    rowing = oars(rowers, 0.1, 0.14, 0.11, 0.38).at(-0.06 * length)
    return hull(length, 0.32, 0.11, paint, p.SAND, 0.08, 0.25) + gangway + benches + ends + rowing


def open_galley(paint: Paint) -> Shape:
    canopy = box(0.2, 0.24, 0.13, p.PLAYER, (1, 0)).at(-0.3, 0, 0.13).vital()
    return _galley(1, paint, 5, p.BRONZE) + canopy + _bolt_thrower().at(0.28, 0, 0.12)


def bireme(paint: Paint) -> Shape:
    load = lateen_rig(0.55).at(0.02) + _bolt_thrower().at(0.46, 0, 0.02)
    return _galley(1.35, paint, 7, p.BRONZE) + load.at(z=0.11) + _shields(5, 0.165, 0.13)


def dromon(paint: Paint) -> Shape:
    siphon = barrels(1, 0.22, 0.035, 15, p.GOLD).at(0.44, 0, 0.12) + castle(0.16, 0.18, 0.1, paint).at(0.42)
    load = lateen_rig(0.56).at(0.1) + lateen_rig(0.42, p.WHITE).at(-0.3) + siphon
    return _galley(1.4, paint, 8, p.GOLD) + load.at(z=0.11)


def great_galley(paint: Paint) -> Shape:
    rigs = lateen_rig(0.66).at(0.16) + lateen_rig(0.5).at(-0.22)
    load = rigs + castle(0.24, 0.26, 0.17, paint).at(-0.52) + _bolt_thrower().at(0.48, 0, 0.03)
    return _galley(1.4, paint, 8, p.STEEL) + load.at(z=0.11)


def _galleon(paint: Paint, sails: tuple[Paint | None, ...], guns: int, prow: Paint) -> Shape:
    places = ((0.3, 0.6), (-0.06, 0.72), (-0.44, 0.56))
    rigs = join(lateen_rig(height, sail).at(x) for (x, height), sail in zip(places, sails, strict=True) if sail)
    load = rigs + _stern_gallery(0.32, 0.3, 0.24, paint).at(-0.5) + barrels(2, 0.2, 0.024, 12).at(0.46, 0, 0.08)
    body = hull(1.4, 0.38, 0.17, paint, p.SAND, 0.08, 0.6) + ram(0.72, prow).at(z=0.08).vital()
    return body + load.at(z=0.17) + broadside(guns, 0.13, 0.19, 0.1).at(-0.08)


def galleass(paint: Paint) -> Shape:
    return _galleon(paint, (p.PLAYER, p.PLAYER, None), 3, p.BRONZE) + oars(7, 0.1, 0.17, 0.08).at(-0.08)


def galleon(paint: Paint) -> Shape:
    return _galleon(paint, (p.PLAYER, p.WHITE, p.PLAYER), 4, p.GOLD)


def steam_galleon(paint: Paint) -> Shape:
    return _galleon(paint, (p.PLAYER, None, p.PLAYER), 4, p.STEEL) + funnel(0.06, 0.5, p.BLACK).at(-0.04, 0, 0.17)


def _longship(paint: Paint, rowers: int, posts: Paint) -> Shape:
    ends = curled_post(0.66, 0.22, 0.24, posts) + curled_post(-0.66, 0.18, 0.24, posts)
    return hull(1.4, 0.42, 0.15, paint, p.SAND, 0.09, 0.2) + ends + oars(rowers, 0.15, 0.19, 0.12, 0.26).at(-0.08)


def reed_frigate(paint: Paint) -> Shape:
    load = (
        square_rig(0.6, 0.56, STRIPED)
        + box(0.22, 0.24, 0.14, p.PLAYER, (0.9, 0.5)).at(-0.36)
        + _bolt_thrower().at(0.42, 0, 0.02)
    )
    return _longship(paint, 3, p.STRAW) + load.at(z=0.15)


def oared_frigate(paint: Paint) -> Shape:
    load = square_rig(0.72, 0.66, STRIPED) + _bolt_thrower().at(0.44, 0, 0.02)
    return _longship(paint, 4, p.BRONZE) + load.at(z=0.15) + _shields(5, 0.215, 0.16)


def two_masted_frigate(paint: Paint) -> Shape:
    rigs = square_rig(0.76, 0.62, STRIPED).at(-0.1) + square_rig(0.52, 0.4, STRIPED).at(0.32)
    load = rigs + castle(0.2, 0.24, 0.16, paint).at(-0.46)
    return _longship(paint, 4, p.GOLD) + load.at(z=0.15) + _shields(5, 0.215, 0.16)


def cog(paint: Paint) -> Shape:
    castles = castle(0.3, 0.36, 0.2, paint).at(-0.52) + castle(0.2, 0.24, 0.19, paint).at(0.52)
    nest = cylinder(0.04, 0.07, p.WOOD, 5, 1.7).at(z=0.84).detail()
    load = (
        castles + hatch(0.14, 0.16).at(0.28) + square_rig(0.84, 0.7, STRIPED) + nest + _bolt_thrower().at(0.52, 0, 0.19)
    )
    return hull(1.4, 0.48, 0.2, paint, p.SAND, 0.08, 0.55) + load.at(z=0.2) + _shields(5, 0.245, 0.2)


def _gun_frigate(paint: Paint, guns: int, load: Shape) -> Shape:
    body = hull(1.4, 0.44, 0.19, paint, p.SAND, 0.06, 0.65) + bowsprit(0.66, 0.24, (0.34, 0.86))
    return body + broadside(guns, 0.13, 0.22, 0.115).at(-0.08) + load.at(z=0.19)


def caravel(paint: Paint) -> Shape:
    rigs = square_rig(0.66, 0.46, STRIPED).at(0.32) + square_rig(0.92, 0.6, STRIPED, p.WHITE).at(-0.12)
    return _gun_frigate(paint, 3, rigs + _stern_gallery(0.3, 0.34, 0.19, paint).at(-0.5))


def sailing_frigate(paint: Paint) -> Shape:
    rigs = square_rig(0.82, 0.5, STRIPED, p.WHITE).at(0.32) + square_rig(0.98, 0.58, STRIPED, p.WHITE).at(-0.06)
    mizzen = square_rig(0.7, 0.36, (p.WHITE,), p.PLAYER).at(-0.42)
    return _gun_frigate(paint, 4, rigs + mizzen + _stern_gallery(0.26, 0.32, 0.13, paint).at(-0.53))


def paddle_frigate(paint: Paint) -> Shape:
    paddles = join(patch(0.3, 0.09, p.RED).pitched(angle) for angle in range(0, 360, 60))
    wheel = cylinder(0.14, 0.1, p.PLAYER).at(z=-0.05).rolled(90) + paddles.scaled(1.15, 0.9, 1.15).detail()
    wheels = wheel.pitched(ROLLING).at(-0.06, 0.27, -0.08).paired()
    rigs = square_rig(0.84, 0.5, STRIPED, p.WHITE).row(2, x=0.76).at(-0.06)
    return _gun_frigate(paint, 2, rigs + wheels + funnel(0.06, 0.46, p.BLACK).at(-0.06))


def _siege_galley(length: float, paint: Paint, rowers: int, load: Shape) -> Shape:
    body = hull(length, 0.58, 0.2, paint, p.WOOD, 0.07, 0.55) + oars(rowers, 0.11, 0.27, 0.14, 0.3).at(-0.06 * length)
    return body + (load + _stone_thrower().scaled(1.25).at(0.35 * length, 0, 0.02)).at(z=0.2)


def catapult_barge(paint: Paint) -> Shape:
    load = square_rig(0.66, 0.62, DYED).at(-0.2) + hatch(0.14, 0.2).at(-0.42) + curled_post(-0.62, 0.05, 0.26, p.BRONZE)
    return _siege_galley(1.3, paint, 4, load)


def trireme(paint: Paint) -> Shape:
    load = square_rig(0.8, 0.76, DYED).at(-0.08) + castle(0.24, 0.34, 0.24, paint).at(-0.52)
    return _siege_galley(1.5, paint, 6, load) + _shields(5, 0.295, 0.2) + curled_post(0.72, 0.26, 0.2, p.BRONZE)


def tower_ship(paint: Paint) -> Shape:
    rigs = square_rig(0.9, 0.74, DYED).at(0.1) + square_rig(0.72, 0.58, DYED).at(-0.3)
    roof = box(0.34, 0.4, 0.16, p.GOLD, (0, 0)).at(z=0.3)
    load = rigs + (castle(0.28, 0.34, 0.3, paint) + roof).at(-0.66)
    return _siege_galley(1.8, paint, 7, load) + _shields(6, 0.295, 0.2) + curled_post(0.87, 0.26, 0.22, p.GOLD)


def _great_ship(length: float, paint: Paint, stern_height: float, load: Shape) -> Shape:
    stern = _stern_gallery(0.22 * length, 0.48, stern_height, paint).at(-0.37 * length)
    return hull(length, 0.62, 0.29, paint, p.WOOD, 0.08, 0.7) + (stern + load).at(z=0.29)


def carrack(paint: Paint) -> Shape:
    rigs = square_rig(1, 0.8, DYED).at(0.06) + square_rig(0.8, 0.56, DYED).at(-0.38)
    forecastle = castle(0.34, 0.36, 0.16, paint) + _stone_thrower().at(0.04, 0, 0.16)
    return _great_ship(1.75, paint, 0.28, rigs + forecastle.at(0.6)) + _shields(6, 0.315, 0.28)


def great_carrack(paint: Paint) -> Shape:
    rigs = square_rig(0.86, 0.6, DYED, p.PLAYER).at(0.4) + square_rig(1.1, 0.76, DYED, p.PLAYER).at(-0.06)
    load = rigs + square_rig(0.8, 0.44, (p.PLAYER,)).scaled(1, 1, 0.7).at(-0.58, 0, 0.28)
    guns = broadside(5, 0.135, 0.31, 0.2).at(-0.1)
    return _great_ship(1.75, paint, 0.3, load + castle(0.28, 0.3, 0.18, paint).at(0.66)) + guns


def ship_of_the_line(paint: Paint) -> Shape:
    rigs = square_rig(1.02, 0.68, DYED, p.WHITE).at(0.46) + square_rig(1.2, 0.8, DYED, p.WHITE).at(-0.02)
    load = rigs + square_rig(0.94, 0.52, (p.PLAYER,), p.WHITE).at(-0.5)
    guns = broadside(5, 0.15, 0.31, 0.215) + broadside(4, 0.17, 0.29, 0.11)
    return _great_ship(1.9, paint, 0.2, load) + guns.at(-0.11) + bowsprit(0.9, 0.36, (0.48, 1.2))


def ironclad(paint: Paint) -> Shape:
    casemate = box(0.8, 0.5, 0.14, p.GREY, (0.85, 0.72)).vital() + funnel(0.075, 0.4, p.BLACK).row(2, x=0.24).at(z=0.1)
    rigs = square_rig(0.98, 0.62, DYED, p.PLAYER).at(0.3) + square_rig(0.9, 0.56, DYED, p.PLAYER).at(-0.6)
    load = casemate.at(-0.14) + rigs + turret(0.24, 2).at(0.58, 0, 0.01)
    return hull(2, 0.62, 0.2, paint, p.WOOD, 0.03, 0.6) + load.at(z=0.2) + broadside(4, 0.17, 0.31, 0.12).at(-0.12)


def gunboat(paint: Paint) -> Shape:
    gun = cylinder(0.12, 0.08, p.PLAYER, top=0.75).vital() + barrels(2, 0.36, 0.03, 50, p.BLACK).at(z=0.06)
    gaff = sheet(((0, 0.14), (0, 0.5), (-0.24, 0.6), (-0.34, 0.14)), p.PLAYER_LIGHT).turned(-24)
    rig = spar((0, 0, 0), (0, 0, 0.72), 0.028, p.TIMBER) + gaff.vital() + pennant().at(z=0.7)
    return hull(1.05, 0.4, 0.13, paint, p.SAND, 0.04, 0.7) + (
        gun.at(0.16) + rig.at(-0.1) + castle(0.2, 0.24, 0.1, paint).at(-0.38)
    ).at(z=0.13)
