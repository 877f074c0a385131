"""Props that stand round a building and show what it is for."""

from epochal.client.art.buildings.era_styles import Era
from epochal.client.art.buildings.parts import WALL_OFFSET
from epochal.client.art.modelling import palette as p
from epochal.client.art.modelling.shapes import (
    Paint,
    Shape,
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


def flag(height: float) -> Shape:
    hoist = sheet(((0, 0), (0, -0.17), (0.14, -0.18), (0.14, -0.02)), p.PLAYER)
    fly = sheet(((0, -0.02), (0, -0.18), (0.15, -0.08)), p.PLAYER).turned(30).at(0.14)
    pole = rod((0, 0, 0), (0, 0, height), 0.016, p.TIMBER, sides=3) + bipyramid(0.025, p.GOLD).at(z=height).detail()
    return pole + (hoist + fly).turned(-50).at(z=height - 0.03)


def fence(length: float, paint: Paint) -> Shape:
    """Runs along x."""
    posts = round(length / 0.24) + 1
    rails = sheet(((-0.5, 0), (0.5, 0), (0.5, 0.028), (-0.5, 0.028)), p.shaded(paint, 1.3)).scaled(length, 1, 1)
    return box(0.035, 0.035, 0.18, paint).row(posts, x=length / (posts - 1)).detail() + rails.row(2, z=0.065).at(
        z=0.095
    )


def stockade(length: float, height: float = 0.3, radius: float = 0.05) -> Shape:
    """Sharpened logs along x."""
    count = round(length / (1.7 * radius))
    log = lathe(((radius, 0), (radius, height * 0.8), (0, height)), p.WOOD, 4).turned(45)
    return log.row(count, x=length / count).or_plainly(box(length, radius * 1.6, height * 0.9, p.WOOD))


def crates() -> Shape:
    crate = box(0.15, 0.15, 0.14, p.WOOD)
    return crate + crate.turned(20).at(0.03, 0.18) + crate.scaled(0.8).turned(-15).at(0, 0.07, 0.14)


def barrel(paint: Paint) -> Shape:
    return lathe(((0.05, 0), (0.066, 0.075), (0.05, 0.15)), paint)


def logs() -> Shape:
    log = rod((-0.2, 0, 0), (0.2, 0, 0), 0.05, p.WOOD, sides=5)
    return log.row(2, y=0.095).at(z=0.05) + log.at(z=0.125)


def sacks() -> Shape:
    return lump(0.08, p.LINEN).at(0.08, 0, 0.06).around(3)


def haystack() -> Shape:
    return lathe(((0.13, 0), (0.15, 0.11), (0.09, 0.22), (0, 0.28)), p.STRAW)


def campfire() -> Shape:
    flames = cylinder(0.06, 0.18, p.FIRE, 4, 0) + cylinder(0.04, 0.11, p.GOLD, 3, 0).at(0.035, 0.03)
    return cylinder(0.13, 0.04, p.ROCK, top=0.8) + flames.at(z=0.04)


def fountain(paint: Paint) -> Shape:
    basin = cylinder(0.17, 0.07, paint, 8) + cylinder(0.135, 0.075, p.GLASS, 8)
    return basin + lathe(((0.025, 0), (0.025, 0.16), (0.07, 0.19), (0, 0.23)), paint, 5).detail()


def shrub(radius: float) -> Shape:
    return lump(radius, p.LEAF, 1).at(z=radius)


def chimney(paint: Paint, height: float, radius: float = 0.06) -> Shape:
    return (
        cylinder(radius, height, paint, top=0.8) + cylinder(radius * 0.95, 0.04, p.BLACK).at(z=height - 0.02).detail()
    )


def weapon_rack(paint: Paint) -> Shape:
    spear = rod((0.06, 0, 0), (0, 0, 0.33), 0.012, p.WOOD, sides=3) + bipyramid(0.026, p.STEEL, 3).scaled(1, 1, 2).at(
        z=0.37
    )
    shields = cylinder(0.085, 0.03, p.PLAYER, top=0).pitched(72).row(2, y=0.2).at(0.09, 0, 0.1)
    return box(0.03, 0.44, 0.03, paint).at(z=0.22) + spear.row(4, y=0.11) + shields


def crossed_swords() -> Shape:
    """A sign to stand on a roof."""
    sword = bipyramid(1, p.STEEL).scaled(0.02, 0.06, 0.32).at(z=0.08) + box(0.04, 0.17, 0.035, p.GOLD).at(z=-0.16)
    shield = cylinder(0.15, 0.02, p.GOLD, 8) + cylinder(0.12, 0.06, p.PLAYER, 8, 0).at(z=0.02)
    return (sword.rolled(48).paired() + shield.pitched(90).at(0.02)).pitched(-20).vital() + _sign_post()


def _sign_post() -> Shape:
    return rod((-0.04, 0, -0.55), (-0.02, 0, -0.04), 0.028, p.TIMBER).vital()


def target() -> Shape:
    rings = cylinder(0.16, 0.04, p.WHITE, 8) + cylinder(0.11, 0.046, p.RED, 8) + cylinder(0.05, 0.052, p.GOLD).detail()
    legs = rod((-0.08, 0.1, 0), (-0.01, 0.04, 0.22), 0.018, p.TIMBER, sides=3).paired().detail()
    return rings.pitched(68).at(z=0.22) + legs


def colonnade(count: int, span: float, height: float, paint: Paint) -> Shape:
    """Runs along y."""
    return rod((0, 0, 0), (0, 0, height), 0.046, paint, 0.85, 5).row(count, y=span / (count - 1))


def portico(era: Era, width: float, height: float) -> Shape:
    roof = box(0.27, width + 0.17, 0.165, p.PLAYER_ROOF, (1, 0)).at(-0.025, 0, 0.01)
    pediment = box(0.3, width + 0.14, 0.15, era.trim, (1, 0)) + roof
    return colonnade(4, width, height, era.trim).at(0.08) + pediment.at(z=height).vital()


def steps(width: float, paint: Paint, height: float) -> Shape:
    """Go down forwards from the origin."""
    return join(box(0.07 * step, width, height * (4 - step) / 4, paint).at(0.035 * step) for step in (1, 2, 3))


def silo(era: Era, radius: float, height: float) -> Shape:
    wall = p.STEEL if era.wall == p.CONCRETE else era.wall
    hoops = cylinder(radius + 0.008, 0.025, era.frame, 8).row(2, z=height * 0.45).at(z=height / 2).detail()
    return (
        cylinder(radius, height, wall, 8) + dome(radius * 1.12, radius, p.PLAYER_ROOF, 8).at(z=height)
    ).vital() + hoops


def crane(paint: Paint, height: float) -> Shape:
    mast = rod((0, 0, 0), (0, 0, height), 0.045, paint) + rod(
        (-0.15, 0, height - 0.1), (0.6, 0, height + 0.08), 0.034, paint
    )
    strut = rod((0, 0, height * 0.55), (0.32, 0, height), 0.022, paint, sides=3)
    load = rod((0.55, 0, height + 0.06), (0.55, 0, 0.5), 0.008, p.BLACK, sides=3) + box(0.14, 0.14, 0.12, p.STONE).at(
        0.55, 0, 0.38
    )
    return mast.vital() + strut + load


def healing_sign() -> Shape:
    bars = panel(0.075, 0.24, p.GREEN).at(z=-0.12) + panel(0.24, 0.075, p.GREEN).at(z=-0.0375)
    disc = cylinder(0.19, 0.04, p.WHITE, 8).at(z=-0.02).pitched(90)
    return (disc + bars.at(0.02 + WALL_OFFSET).around(2)).vital() + _sign_post()


def dish() -> Shape:
    bowl = cylinder(0.05, 0.07, p.ALLOY, 8, 4) + cylinder(0.018, 0.2, p.GLOW, 3, 0).at(z=0.07)
    return cylinder(0.05, 0.16, p.IRON, 4, 0.5) + bowl.pitched(45).at(z=0.15)
