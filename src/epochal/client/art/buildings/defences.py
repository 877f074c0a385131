"""Towers, walls and gates. They are built in the manner of the epoch that first offers them, whoever owns them."""

from collections.abc import Callable
from functools import cache
from math import sqrt
from typing import NamedTuple

from epochal.client.art.buildings import era_styles as styles
from epochal.client.art.buildings import props
from epochal.client.art.buildings.models import BUDGET
from epochal.client.art.buildings.parts import PROUD, arch, battlements, footed, foundation
from epochal.client.art.model import Mesh, Model
from epochal.client.art.modelling import palette as p
from epochal.client.art.modelling.meshing import bake, modelled
from epochal.client.art.modelling.shapes import NOTHING, Paint, Shape, box, dome, drum, join, lathe, panel, rod
from epochal.client.art.units.vehicles import missile_rack
from epochal.client.world.scene import Link

THICKNESS = 0.34
TOWER_LOFTINESS = 1.12
SIDES = len(Link)
GATE_AXES = (2, 0, 1, 3)
"""In eighths of a turn from east. A gate takes the first of those along which it has most links."""


class Masonry(NamedTuple):
    first_epoch: int
    paint: Paint
    height: float
    stretch: Callable[["Masonry", float], Shape]
    """Wall of a given length along x, centred on the origin."""
    tower: Callable[["Masonry"], Shape]


def _palisade(masonry: Masonry, length: float) -> Shape:
    bank = box(length, THICKNESS, 0.12, p.EARTH, (1, 0.6))
    lashing = box(length, 0.17, 0.06, p.PLAYER).at(z=masonry.height * 0.55)
    return bank + props.stockade(length, masonry.height + 0.1, 0.095) + lashing


def _rampart(masonry: Masonry, length: float) -> Shape:
    paint, height, count = masonry.paint, masonry.height, round(length / 0.24)
    wall = box(length, THICKNESS, height, paint, (1, 0.8)).vital()
    cornice = box(length, THICKNESS * 0.96, 0.05, p.shaded(paint, 1.1)).at(z=height - 0.04)
    walk = box(length, THICKNESS * 0.5, 0.02, p.PLAYER_ROOF).at(z=height).vital()
    merlons = box(0.13, 0.06, 0.1, p.shaded(paint, 1.12)).row(count, x=length / count).at(0, THICKNESS * 0.39, height)
    stones = (
        panel(0.13, 0.06, p.shaded(paint, 0.8)).pitched(-3).turned(90).at(0.06, THICKNESS * 0.47 + PROUD, height * 0.35)
    )
    return wall + cornice + walk + (merlons.paired() + stones.around(2)).detail()


def _barrier(masonry: Masonry, length: float) -> Shape:
    toe = box(length, THICKNESS + 0.06, 0.16, p.shaded(masonry.paint, 0.9), (1, 0.55))
    coping = box(length, 0.24, 0.05, p.PLAYER, (1, 0.7)).at(z=masonry.height)
    return (toe + box(length, 0.2, masonry.height, masonry.paint) + coping).vital()


def _light_fence(masonry: Masonry, length: float) -> Shape:
    beams = box(length, 0.035, 0.045, p.GLOW).row(3, z=0.14).at(z=0.38)
    sill = box(length, THICKNESS, 0.14, masonry.paint, (1, 0.6)) + box(length, 0.12, 0.03, p.PLAYER).at(z=0.14)
    return (sill + beams).vital()


def _base(masonry: Masonry) -> Shape:
    """Wide enough to meet the walls on either side."""
    height = masonry.height * 0.7
    plinth = box(0.97, 0.97, height, p.shaded(masonry.paint, 0.92), (0.9, 0.9))
    return (plinth + box(0.92, 0.92, 0.07, p.shaded(masonry.paint, 1.1), (0.8, 0.8)).at(z=height)).vital()


def _stilts(masonry: Masonry) -> Shape:
    return styles.PREHISTORIC.tower(0.36, 1.0)


def _blockhouse(masonry: Masonry) -> Shape:
    return props.stockade(0.84, 0.5, 0.075).at(y=0.41).around(4) + styles.PREHISTORIC.tower(0.36, 1.15)


def _pylon(masonry: Masonry) -> Shape:
    return _base(masonry) + styles.ANCIENT.tower(0.42, 1.3) + props.flag(0.42).at(z=1.3)


def _keep(masonry: Masonry) -> Shape:
    return _base(masonry) + styles.MEDIEVAL.tower(0.37, 1.25)


def _bastion(masonry: Masonry) -> Shape:
    shaft = lathe(((0.42, 0), (0.35, 1.05), (0.45, 1.17), (0.45, 1.27)), masonry.paint, 8).vital()
    deck = drum(0.39, 0.02, p.PLAYER, 8).vital() + battlements(0.43, p.LINEN, 8) + _gun(0.36, 0.06, 12).at(z=0.12)
    ports = arch(0.1, 0.16, p.SHADOW).at(0.355, 0, 0.78).around(4)
    return _base(masonry) + shaft + ports + (deck + props.flag(0.55).at(-0.2, -0.2)).at(z=1.27)


def _bunker(masonry: Masonry) -> Shape:
    shaft = drum(0.4, 0.95, masonry.paint, 8, 0.9) + drum(0.33, 0.12, p.SHADOW, 8).at(z=0.95)
    roof = drum(0.45, 0.09, masonry.paint, 8) + dome(0.33, 0.18, p.PLAYER, 8).at(z=0.09)
    return _base(masonry) + (shaft + roof.at(z=1.07)).vital() + _gun(0.46, 0.03, 0).at(z=1.01).around(4)


def _emitter(masonry: Masonry) -> Shape:
    return _base(masonry) + styles.DIGITAL.tower(0.42, 1.3)


def _gun(length: float, radius: float, elevation: float) -> Shape:
    return rod((-0.1, 0, 0), (length, 0, 0), radius, p.IRON, 0.7, 5).pitched(-elevation).turned(20)


MASONRIES = (
    Masonry(0, p.WOOD, 0.5, _palisade, _stilts),
    Masonry(2, p.WOOD, 0.55, _palisade, _blockhouse),
    Masonry(3, p.SAND, 0.55, _rampart, _pylon),
    Masonry(5, p.STONE, 0.66, _rampart, _keep),
    Masonry(7, p.ASHLAR, 0.7, _rampart, _bastion),
    Masonry(9, p.CONCRETE, 0.6, _barrier, _bunker),
    Masonry(12, p.ALLOY, 0.62, _light_fence, _emitter),
)


def masonry_of(epoch: int) -> Masonry:
    return [masonry for masonry in MASONRIES if masonry.first_epoch <= epoch][-1]


@cache
def tower_model(masonry: Masonry, side_tiles: int, against_aircraft: bool) -> Model:
    built = _battery(masonry) if against_aircraft else masonry.tower(masonry)
    shape = foundation(0.98 * side_tiles, p.shaded(masonry.paint, 0.85)) + built.sized(side_tiles).sized(
        1, 1, TOWER_LOFTINESS
    )
    return modelled(shape, BUDGET, _far_tower(masonry.paint, side_tiles))


def _battery(masonry: Masonry) -> Shape:
    pit = drum(0.5, 0.28, masonry.paint, 8, 0.88) + drum(0.36, 0.05, p.SLATE, 8).at(z=0.28)
    if masonry is MASONRIES[-1]:
        return (pit + missile_rack().sized(1.7).at(z=0.33)).vital()
    mount = drum(0.13, 0.2, p.IRON) + box(0.05, 0.44, 0.34, p.PLAYER, (1, 0.7)).pitched(-20).at(0.16).turned(20)
    return (pit + (mount + _gun(0.78, 0.055, 55).at(z=0.22)).at(z=0.33)).vital()


@cache
def _far_tower(paint: Paint, side_tiles: int) -> Mesh:
    shape = footed(0.7, 0.7, 1.1, paint) + box(0.8, 0.8, 0.4, p.PLAYER, (0, 0)).at(z=1.1)
    return bake(shape.sized(side_tiles), BUDGET.far)


def _reach(side: int) -> float:
    """From the middle of a tile to its edge, or on a diagonal to its corner."""
    return sqrt(0.5) if side % 2 else 0.5


def _stretch(masonry: Masonry, length: float) -> Shape:
    return footed(length, THICKNESS, 0, p.shaded(masonry.paint, 0.85)) + masonry.stretch(masonry, length)


def _arms(masonry: Masonry, sides: list[int]) -> Shape:
    return join(_stretch(masonry, _reach(side)).at(_reach(side) / 2).turned(45 * side) for side in sides)


def _pier(masonry: Masonry, side: float, rise: float) -> Shape:
    height = masonry.height + rise
    cornice = box(side + 0.05, side + 0.05, 0.05, p.shaded(masonry.paint, 1.1))
    cap = cornice + box(side, side, 0.5 * side, p.PLAYER_ROOF, (0, 0)).at(z=0.05)
    if masonry.stretch is _palisade:
        dressing = box(0.07, 0.07, height, p.TIMBER).at(side / 2 - 0.02, side / 2 - 0.02).around(4)
    else:
        dressing = box(side + 0.05, side + 0.05, 0.16, p.shaded(masonry.paint, 0.9), (0.95, 0.95))
    return (footed(side, side, height, masonry.paint) + cap.at(z=height)).vital() + dressing.detail()


def _sides(links: int) -> list[int]:
    return [side for side in range(SIDES) if links >> side & 1]


@cache
def wall_model(masonry: Masonry, links: int) -> Model:
    sides = _sides(links)
    if not sides:
        lone = _stretch(masonry, 0.7) + _pier(masonry, 0.18, 0.06).sized(1, 2, 1).at(0.37).around(2)
        return modelled(lone.turned(90), BUDGET, _far_wall(masonry.paint))
    runs_straight = len(sides) == 2 and sides[1] - sides[0] == SIDES // 2
    needs_pier = not runs_straight or masonry.stretch is _light_fence
    pier = _pier(masonry, 0.2 if runs_straight else 0.44, 0.06 if runs_straight else 0.16) if needs_pier else NOTHING
    return modelled(_arms(masonry, sides) + pier, BUDGET, _far_wall(masonry.paint))


@cache
def gate_model(masonry: Masonry, links: int) -> Model:
    sides = _sides(links)
    axis = max(GATE_AXES, key=lambda side: (side in sides) + (side + SIDES // 2 in sides))
    reach, height = _reach(axis), masonry.height
    pier = _pier(masonry, 0.24, 0.34).sized(1, 1.7, 1).at(0.35)
    lintel = box(0.48, THICKNESS, 0.14, masonry.paint) + box(0.48, THICKNESS + 0.06, 0.1, p.PLAYER, (1, 0)).at(z=0.14)
    leaf = p.GLOW if masonry.stretch is _light_fence else p.IRON if masonry.stretch is _barrier else p.TIMBER
    straps = box(0.2, 0.09, 0.04, p.PLAYER).row(2, z=0.24).at(z=height / 2)
    doors = (footed(0.215, 0.07, height + 0.05, leaf) + straps).at(0.115)
    flank = _stretch(masonry, reach - 0.4).at((reach + 0.4) / 2) if axis % 2 else NOTHING
    gatehouse = (pier + doors + flank).around(2) + lintel.at(z=height + 0.04).vital()
    others = _arms(masonry, [side for side in sides if side % (SIDES // 2) != axis])
    return modelled(gatehouse.turned(45 * axis) + others, BUDGET, _far_wall(masonry.paint))


@cache
def _far_wall(paint: Paint) -> Mesh:
    """From afar a row of blocks reads as a wall whichever way it runs, and is drawn in one call."""
    coping = box(0.4, 0.4, 0.15, p.PLAYER_ROOF, (0, 0)).at(z=0.5)
    return bake(footed(0.75, 0.75, 0.5, paint) + coping, BUDGET.far)
