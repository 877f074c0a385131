"""The six wonders, on the same plot as the layouts in `plans`. Each looks the same in every era."""

from collections.abc import Callable
from functools import cache
from itertools import cycle, pairwise

import numpy as np

from epochal.client.art.buildings.parts import WALL_OFFSET, arch, doorway, facades, footed, foundation, gable
from epochal.client.art.model import Model
from epochal.client.art.modelling import palette as p
from epochal.client.art.modelling.meshing import TriangleBudget, bake, build_model
from epochal.client.art.modelling.shapes import (
    NOTHING,
    Paint,
    Shape,
    ball,
    band,
    bipyramid,
    box,
    cylinder,
    dome,
    join,
    lathe,
    lump,
    panel,
    patch,
    rod,
    slab,
    spar,
)

BUDGET = TriangleBudget(near=3000, middle=700, far=30)
ARENA_BAYS = 20


def _brazier() -> Shape:
    return cylinder(0.025, 0.1, p.GOLD, 4, 2.2) + cylinder(0.045, 0.11, p.FIRE, 4, 0).at(z=0.1)


def _palm() -> Shape:
    frond = spar((0, 0, 0.33), (0.15, 0, 0.28), 0.035, p.LEAF)
    return rod((0.03, 0, 0), (0, 0, 0.33), 0.016, p.TIMBER, sides=3) + frond.around(5)


def _column(height: float, radius: float = 0.04) -> Shape:
    capital = box(2.4 * radius, 2.4 * radius, 0.025, p.GOLD).at(z=height - 0.025).detail()
    return rod((0, 0, 0), (0, 0, height), radius, p.WHITE, 0.82, 6) + capital


def _stepped_base(length: float, width: float, paint: Paint) -> Shape:
    """Three steps, which are 0.12 high together."""
    return join(box(length - 0.09 * step, width - 0.09 * step, 0.04, paint).at(z=0.04 * step) for step in range(3))


def _stairs(run: float, width: float, rise: float, paint: Paint) -> Shape:
    """A long flight between parapets, which goes down forwards from the origin."""
    flight = ((0, 0), (run, 0), (0, rise))
    return slab(flight, width, p.PLAYER_ROOF).vital() + slab(flight, 0.035, paint).scaled(1.08).row(2, y=width)


def coliseum() -> Shape:
    """An oval of arcades round an arena. The top two storeys are cut away in front, to show the seats."""
    radius, storey = 0.92, 0.2
    width = 2 * radius * float(np.tan(np.pi / ARENA_BAYS))

    def bay(level: int) -> Shape:
        wall = box(0.09, width, storey, p.shaded(p.SAND, 1 + 0.03 * level)).at(-0.045).vital()
        front = arch(0.15, 0.145, p.SHADOW) if level < 3 else panel(0.13, 0.16, p.PLAYER)
        cornice = panel(width, 0.025, p.WHITE).at(WALL_OFFSET, 0, storey - 0.025)
        inner = arch(0.13, 0.13, p.SHADOW).turned(180).at(-0.09 - WALL_OFFSET, 0, 0.02).detail()
        pennant = spar((-0.04, 0, storey), (-0.04, 0, storey + 0.16), 0.016, p.GOLD)
        extra = {2: inner, 3: pennant}.get(level, NOTHING)
        return (wall + front.at(WALL_OFFSET, 0, 0.015) + cornice.detail() + extra).at(radius, 0, level * storey)

    bearings = (np.arange(ARENA_BAYS) + 0.5) * 360 / ARENA_BAYS
    storeys = np.digitize(np.abs((bearings - 45 + 180) % 360 - 180), (55, 75)) + 2
    walls = join(bay(level).turned(at) for at, count in zip(bearings, storeys, strict=True) for level in range(count))
    rows = [(0.86 - 0.09 * row, 0.37 - 0.075 * row) for row in range(5)]
    paints = cycle((p.LINEN, p.PLAYER_ROOF))
    seats = join(band(edges, next(paints), ARENA_BAYS) for edges in pairwise(rows)).vital()
    arena = cylinder(0.52, 0.08, p.STRAW, 10).vital() + cylinder(0.035, 0.26, p.GOLD, 4, 0.2).at(z=0.08)
    monument = box(0.16, 0.16, 0.08, p.WHITE) + _column(0.34).at(z=0.08) + _brazier().at(z=0.42)
    return (walls + seats + arena).scaled(1.04, 0.96, 1.25) + monument.at(0.82, 0.82).around(4)


def ishtar_gates() -> Shape:
    """Glazed blue towers with rows of golden beasts, on either side of a tall arch."""
    beast = panel(0.085, 0.035, p.GOLD) + panel(0.03, 0.05, p.GOLD).at(0, 0.045, 0.015)
    beast += panel(0.015, 0.03, p.GOLD).row(2, y=0.06).at(z=-0.03)

    def block(length: float, width: float, height: float) -> Shape:
        def dress(span: float) -> Shape:
            frieze = panel(span, 0.07, p.PLAYER).at(z=height - 0.13) + panel(span, 0.02, p.GOLD).row(2, z=0.09).at(
                z=height - 0.105
            )
            merlons = box(0.04, 0.075, 0.07, p.GOLD, (1, 0.3)).row(round(span / 0.13), y=0.13).at(-0.025, 0, height)
            return frieze + merlons.detail() + panel(span, 0.04, p.GOLD).at(z=0.04).detail()

        top = patch(length - 0.07, width - 0.07, p.SAND).at(z=height + WALL_OFFSET)
        return box(length, width, height, p.LAPIS).vital() + facades(length, width, dress) + top

    def tower(side: float, height: float) -> Shape:
        rows = round(height / 0.2) - 1
        beasts = beast.row(2, y=side * 0.45).row(rows, z=0.16).at(side / 2 + WALL_OFFSET, 0, height / 2 - 0.03)
        return block(side, side, height) + (beasts + beasts.turned(90)).detail()

    front = tower(0.44, 0.95).row(2, y=0.84).at(0.3) + block(0.3, 0.42, 0.8).at(0.24)
    back = tower(0.5, 1.35).row(2, y=0.94).at(-0.52) + block(0.4, 0.46, 1.15).at(-0.52)
    sides = block(0.36, 0.3, 0.6).row(2, y=0.9).at(-0.1) + block(0.26, 0.26, 0.5).row(2, y=1.54).at(0.25)
    gateway = arch(0.36, 0.6, p.GOLD).at(0.39 + 2 * WALL_OFFSET) + arch(0.28, 0.55, p.SHADOW).at(0.39 + 3 * WALL_OFFSET)
    way = patch(0.55, 0.3, p.PLAYER_ROOF).at(0.67, 0, 0.02)
    return (
        front
        + back
        + sides
        + gateway.vital()
        + way
        + _palm().row(2, y=1.3).at(0.74)
        + _brazier().row(2, y=0.46).at(0.8)
    )


def library_of_alexandria() -> Shape:
    """A gilded dome over a reading hall, with colonnaded wings round a pool, and obelisks."""
    lights = arch(0.07, 0.12, p.SHADOW).at(0.39 + WALL_OFFSET, 0, 0.04).around(12).detail()
    cupola = lathe(((0.42, 0), (0.39, 0.14), (0.29, 0.28), (0.14, 0.37), (0, 0.39)), p.GOLD, 12).unsimplified()
    drum = (
        (cylinder(0.4, 0.2, p.WHITE, 12) + cupola.at(z=0.2)).vital()
        + lights
        + spar((0, 0, 0.57), (0, 0, 0.76), 0.03, p.WHITE)
    )
    hall = box(0.86, 0.86, 0.56, p.SAND).vital() + box(0.92, 0.92, 0.06, p.PLAYER).at(z=0.56).vital() + drum.at(z=0.62)
    roof = box(0.78, 0.5, 0.04, p.WHITE) + gable(0.74, 0.44, 0.13, p.PLAYER_ROOF, p.WHITE, p.WHITE).at(z=0.04)
    columns = _column(0.36, 0.028).row(5, x=0.16).row(2, y=0.42) + _column(0.36, 0.028).row(2, y=0.14).at(0.32)
    wing = (box(0.6, 0.28, 0.36, p.SAND).at(-0.08).vital() + columns + roof.at(z=0.36)).at(0.42, -0.5)
    obelisk = box(0.1, 0.1, 0.6, p.PINK, (0.6, 0.6)) + box(0.06, 0.06, 0.08, p.GOLD, (0, 0)).at(z=0.6)
    pool = box(0.46, 0.46, 0.04, p.WHITE) + patch(0.38, 0.38, p.GLASS).at(z=0.045)
    doors = doorway(0.13, 0.3, p.GOLD).at(0.03, -0.13)
    half = wing + doors + obelisk.at(0.74, -0.04)
    standing = hall.at(-0.4, -0.4) + half + half.scaled(1, -1, 1).turned(90) + pool.at(0.42, 0.42)
    return _stepped_base(1.84, 1.84, p.LINEN).vital() + (standing + _palm().at(0.74, 0.74)).at(z=0.12)


def pharos_lighthouse() -> Shape:
    """A square tier, an octagonal one and a round one, under a fire."""
    slits = panel(0.045, 0.08, p.SHADOW).row(3, y=0.16).row(4, z=0.2).pitched(-4.6).at(0.345, 0, 0.54).around(4)
    square = box(0.76, 0.76, 1.05, p.LINEN, (0.78, 0.78)).vital() + slits + doorway(0.16, 0.18, p.GOLD).at(0.375)
    gallery = box(0.62, 0.62, 0.08, p.PLAYER, (1.15, 1.15)).vital() + spar(
        (0.3, 0.3, 0.08), (0.32, 0.32, 0.24), 0.035, p.GOLD
    ).around(4)
    octagon = (
        cylinder(0.25, 0.48, p.WHITE, 8, 0.85).vital() + cylinder(0.22, 0.06, p.PLAYER, 8, 1.25).at(z=0.48).vital()
    )
    octagon += arch(0.06, 0.13, p.SHADOW).pitched(-4).at(0.22, 0, 0.24).around(8).detail()
    fire = (ball(0.105, p.FIRE).at(z=0.11) + bipyramid(0.09, p.GOLD).scaled(1, 1, 1.6).at(z=0.14)).vital()
    lantern = _column(0.26, 0.018).at(0.15).around(6) + fire + dome(0.19, 0.13, p.GOLD, 8).at(z=0.26).vital()
    tower = (
        square
        + gallery.at(z=1.05)
        + octagon.at(z=1.13)
        + (lantern + spar((0, 0, 0.38), (0, 0, 0.56), 0.03, p.GOLD)).at(z=1.67)
    )
    turret = box(0.24, 0.24, 0.34, p.SAND).vital() + box(0.29, 0.29, 0.11, p.PLAYER_ROOF, (0, 0)).at(z=0.34).vital()
    merlons = box(0.05, 0.09, 0.05, p.LINEN).row(6, y=0.19).at(0.71, 0, 0.2).detail()
    terrace = box(1.5, 1.5, 0.2, p.SAND, (0.98, 0.98)).vital() + (merlons + turret.at(0.7, 0.7)).around(4)
    return terrace + tower.at(z=0.2) + _stairs(0.2, 0.3, 0.2, p.LINEN).at(0.74)


def temple_of_zeus() -> Shape:
    """A Doric temple, with the golden statue of the god enthroned before it."""
    height = 0.62
    columns = _column(height).row(7, x=0.172).row(2, y=1.3) + _column(height).row(6, y=0.186).row(2, x=1.03)
    entablature = box(1.16, 1.42, 0.09, p.WHITE).vital()
    entablature += facades(
        1.16, 1.42, lambda span: panel(0.07, 0.055, p.PLAYER).row(9, y=span / 9).at(z=0.018)
    ).detail()
    roof = gable(1.12, 1.38, 0.27, p.PLAYER_ROOF, p.GOLD, p.WHITE) + bipyramid(0.05, p.GOLD).row(2, x=1.2).at(z=0.36)
    temple = box(0.76, 0.96, height, p.SAND).vital() + columns + (entablature + roof.at(z=0.09)).at(z=height)
    standing = temple.at(-0.26) + _enthroned_god().scaled(1.25, 1.25, 1).at(0.56) + _brazier().row(2, y=1.2).at(0.66)
    return _stepped_base(1.9, 1.7, p.LINEN).vital() + standing.at(z=0.12)


def _enthroned_god() -> Shape:
    throne = (
        box(0.3, 0.34, 0.08, p.WHITE)
        + box(0.2, 0.28, 0.26, p.SLATE).at(-0.04)
        + box(0.05, 0.28, 0.6, p.SLATE).at(-0.12)
    )
    leg = rod((-0.03, 0.05, 0.29), (0.12, 0.07, 0.29), 0.052, p.GOLD) + rod(
        (0.11, 0.07, 0.31), (0.12, 0.07, 0.08), 0.04, p.GOLD
    )
    trunk = box(0.12, 0.15, 0.28, p.GOLD, (1.1, 1.5)).at(-0.03, 0, 0.27)
    head = ball(0.06, p.GOLD).at(-0.02, 0, 0.62) + bipyramid(0.04, p.WHITE).scaled(1, 1, 1.5).at(0.03, 0, 0.56)
    arms = rod((-0.03, 0.11, 0.52), (0.13, 0.16, 0.42), 0.032, p.GOLD) + rod(
        (-0.03, -0.11, 0.52), (0.04, -0.22, 0.64), 0.032, p.GOLD
    )
    sceptre = rod((0.05, -0.22, 0), (0.05, -0.22, 0.86), 0.012, p.WHITE, sides=3) + bipyramid(0.04, p.GOLD).at(
        0.05, -0.22, 0.88
    )
    return (throne + leg.paired() + trunk + head).vital() + arms + sceptre


def tower_of_babylon() -> Shape:
    """A ziggurat of brick, with gardens on its terraces and a shrine at the top."""
    sides, rise = (1.46, 1.16, 0.88, 0.62), 0.3

    def tier(level: int) -> Shape:
        side, paint = sides[level], p.shaded(p.BRICK, 1 + 0.1 * level)
        niches = arch(0.07, 0.17, p.shaded(p.BRICK, 0.5)).row(round(side / 0.17), y=0.15).pitched(-side * 5.7)
        walls = box(side, side, rise, paint, (0.94, 0.94)).vital() + niches.at(side / 2, 0, 0.05).around(4).detail()
        coping = box(side * 0.96, side * 0.96, 0.03, p.PLAYER).at(z=rise - 0.025).vital()
        paving = patch(side * 0.9, side * 0.9, p.SAND).at(z=rise + 0.008)
        garden = lump(0.06, p.LEAF, level).at(side * 0.41, side * 0.41, rise + 0.04).around(4).detail()
        return (walls + coping + paving + garden).at(z=level * rise)

    shrine = box(0.34, 0.34, 0.26, p.LAPIS) + box(0.4, 0.4, 0.2, p.GOLD, (0, 0)).at(z=0.26)
    doors = doorway(0.11, 0.18, p.GOLD).at(0.17).around(4)
    stairs = _stairs(0.76, 0.2, 4 * rise, p.LINEN).at(0.29)
    whole = join(map(tier, range(len(sides)))) + (shrine.vital() + doors).at(z=4 * rise) + stairs + stairs.turned(90)
    return whole.at(-0.16, -0.16) + _palm().at(0.76, 0.76) + _palm().at(0.8, -0.7) + _palm().at(-0.7, 0.8)


WONDERS: dict[str, Callable[[], Shape]] = {
    "Coliseum": coliseum,
    "Ishtar Gates": ishtar_gates,
    "Library of Alexandria": library_of_alexandria,
    "Pharos Lighthouse": pharos_lighthouse,
    "Temple of Zeus": temple_of_zeus,
    "Tower of Babylon": tower_of_babylon,
}


@cache
def wonder_model(name: str, side_tiles: int) -> Model:
    built = WONDERS[name]().scaled(side_tiles / 2).scaled(1, 1, 1.1)
    side, height = 0.8 * side_tiles, float(built.bounds()[1, 2])
    far = footed(side, side, 0.3 * height, p.SAND) + box(side, side, 0.7 * height, p.PLAYER_ROOF, (0, 0)).at(
        z=0.3 * height
    )
    return build_model(foundation(0.99 * side_tiles, p.COBBLE) + built, BUDGET, bake(far, BUDGET.far))
