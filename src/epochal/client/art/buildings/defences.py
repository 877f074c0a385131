"""Towers, walls and gates. Their style is that of the epoch that introduces them, whatever their owner's epoch."""

from collections.abc import Callable
from dataclasses import replace
from functools import cache
from math import sqrt
from typing import NamedTuple

from epochal.client.art.buildings import era_styles as styles
from epochal.client.art.buildings import props
from epochal.client.art.buildings.models import BUDGET
from epochal.client.art.buildings.parts import WALL_OFFSET, arch, battlements, footed, foundation
from epochal.client.art.model import Mesh, Model
from epochal.client.art.modelling import palette as p
from epochal.client.art.modelling.meshing import bake, build_model
from epochal.client.art.modelling.shapes import (
    NOTHING,
    Paint,
    Shape,
    box,
    cylinder,
    dome,
    join,
    lathe,
    panel,
    rod,
    slab,
)
from epochal.client.art.symbols import ANTI_AIR_EMBLEM
from epochal.client.art.units.vehicles import missile_rack
from epochal.client.world.gates import OPEN, WIDE_GATE, GateShape
from epochal.client.world.scene import WallLink

THICKNESS = 0.34
TOWER_HEIGHT_SCALE = 1.12
POST_SIDE, POST_RISE = 0.74, 0.72
ARCHWAY_RISE = 0.42
"""The rises are over the wall's own height."""
OPEN_LEAF_LENGTH = 0.62
SIDES = len(WallLink)
GATE_AXES = (2, 0, 1, 3)
"""In eighths of a turn from east. A gate takes the axis with the most links, and the earliest in a tie."""


class WallStyle(NamedTuple):
    """The material, height and shapes of one period's walls and towers."""

    first_epoch: int
    paint: Paint
    height: float
    stretch: Callable[["WallStyle", float], Shape]
    """Builds a wall of a given length along x, centred on the origin."""
    tower: Callable[["WallStyle"], Shape]


def _palisade(style: WallStyle, length: float) -> Shape:
    bank = box(length, THICKNESS, 0.12, p.EARTH, (1, 0.6))
    lashing = box(length, 0.17, 0.06, p.PLAYER).at(z=style.height * 0.55)
    return bank + props.stockade(length, style.height + 0.1, 0.095) + lashing


def _rampart(style: WallStyle, length: float) -> Shape:
    paint, height, count = style.paint, style.height, round(length / 0.24)
    wall = box(length, THICKNESS, height, paint, (1, 0.8)).vital()
    cornice = box(length, THICKNESS * 0.96, 0.05, p.shaded(paint, 1.1)).at(z=height - 0.04)
    walk = box(length, THICKNESS * 0.5, 0.02, p.PLAYER_ROOF).at(z=height).vital()
    merlons = box(0.13, 0.06, 0.1, p.shaded(paint, 1.12)).row(count, x=length / count).at(0, THICKNESS * 0.39, height)
    stones = (
        panel(0.13, 0.06, p.shaded(paint, 0.8))
        .pitched(-3)
        .turned(90)
        .at(0.06, THICKNESS * 0.47 + WALL_OFFSET, height * 0.35)
    )
    return wall + cornice + walk + (merlons.paired() + stones.around(2)).detail()


def _barrier(style: WallStyle, length: float) -> Shape:
    toe = box(length, THICKNESS + 0.06, 0.16, p.shaded(style.paint, 0.9), (1, 0.55))
    coping = box(length, 0.24, 0.05, p.PLAYER, (1, 0.7)).at(z=style.height)
    return (toe + box(length, 0.2, style.height, style.paint) + coping).vital()


def _light_fence(style: WallStyle, length: float) -> Shape:
    beams = box(length, 0.035, 0.045, p.GLOW).row(3, z=0.14).at(z=0.38)
    sill = box(length, THICKNESS, 0.14, style.paint, (1, 0.6)) + box(length, 0.12, 0.03, p.PLAYER).at(z=0.14)
    return (sill + beams).vital()


def _base(style: WallStyle) -> Shape:
    """Returns a tower's plinth, which is wide enough to meet the walls on either side."""
    height = style.height * 0.7
    plinth = box(0.97, 0.97, height, p.shaded(style.paint, 0.92), (0.9, 0.9))
    return (plinth + box(0.92, 0.92, 0.07, p.shaded(style.paint, 1.1), (0.8, 0.8)).at(z=height)).vital()


def _stilts(style: WallStyle) -> Shape:
    return styles.STONE_AGE.tower(0.36, 1.0)


def _blockhouse(style: WallStyle) -> Shape:
    return props.stockade(0.84, 0.5, 0.075).at(y=0.41).around(4) + styles.STONE_AGE.tower(0.36, 1.15)


def _pylon(style: WallStyle) -> Shape:
    return _base(style) + styles.ANCIENT.tower(0.42, 1.3) + props.flag(0.42).at(z=1.3)


def _keep(style: WallStyle) -> Shape:
    return _base(style) + styles.MEDIEVAL.tower(0.37, 1.25)


def _bastion(style: WallStyle) -> Shape:
    shaft = lathe(((0.42, 0), (0.35, 1.05), (0.45, 1.17), (0.45, 1.27)), style.paint, 8).vital()
    deck = cylinder(0.39, 0.02, p.PLAYER, 8).vital() + battlements(0.43, p.LINEN, 8) + _gun(0.36, 0.06, 12).at(z=0.12)
    ports = arch(0.1, 0.16, p.SHADOW).at(0.355, 0, 0.78).around(4)
    return _base(style) + shaft + ports + (deck + props.flag(0.55).at(-0.2, -0.2)).at(z=1.27)


def _bunker(style: WallStyle) -> Shape:
    shaft = cylinder(0.4, 0.95, style.paint, 8, 0.9) + cylinder(0.33, 0.12, p.SHADOW, 8).at(z=0.95)
    roof = cylinder(0.45, 0.09, style.paint, 8) + dome(0.33, 0.18, p.PLAYER, 8).at(z=0.09)
    return _base(style) + (shaft + roof.at(z=1.07)).vital() + _gun(0.46, 0.03, 0).at(z=1.01).around(4)


def _emitter(style: WallStyle) -> Shape:
    return _base(style) + styles.DIGITAL.tower(0.42, 1.3)


def _gun(length: float, radius: float, elevation: float) -> Shape:
    return rod((-0.1, 0, 0), (length, 0, 0), radius, p.IRON, 0.7, 5).pitched(-elevation).turned(20)


WALL_STYLES = (
    WallStyle(0, p.WOOD, 0.5, _palisade, _stilts),
    WallStyle(2, p.WOOD, 0.55, _palisade, _blockhouse),
    WallStyle(3, p.SAND, 0.55, _rampart, _pylon),
    WallStyle(5, p.STONE, 0.66, _rampart, _keep),
    WallStyle(7, p.ASHLAR, 0.7, _rampart, _bastion),
    WallStyle(9, p.CONCRETE, 0.6, _barrier, _bunker),
    WallStyle(12, p.ALLOY, 0.62, _light_fence, _emitter),
)


def wall_style_of(epoch: int) -> WallStyle:
    return [style for style in WALL_STYLES if style.first_epoch <= epoch][-1]


@cache
def tower_model(style: WallStyle, side_tiles: int, against_aircraft: bool) -> Model:
    built = _battery(style) if against_aircraft else style.tower(style)
    shape = foundation(0.98 * side_tiles, p.shaded(style.paint, 0.85)) + built.scaled(side_tiles).scaled(
        1, 1, TOWER_HEIGHT_SCALE
    )
    model = build_model(shape, BUDGET, _far_tower(style.paint, side_tiles))
    return replace(model, emblem=ANTI_AIR_EMBLEM if against_aircraft else ())


def _battery(style: WallStyle) -> Shape:
    pit = cylinder(0.5, 0.28, style.paint, 8, 0.88) + cylinder(0.36, 0.05, p.SLATE, 8).at(z=0.28)
    if style is WALL_STYLES[-1]:
        return (pit + missile_rack().scaled(1.7).at(z=0.33)).vital()
    mount = cylinder(0.13, 0.2, p.IRON) + box(0.05, 0.44, 0.34, p.PLAYER, (1, 0.7)).pitched(-20).at(0.16).turned(20)
    return (pit + (mount + _gun(0.78, 0.055, 55).at(z=0.22)).at(z=0.33)).vital()


@cache
def _far_tower(paint: Paint, side_tiles: int) -> Mesh:
    shape = footed(0.7, 0.7, 1.1, paint) + box(0.8, 0.8, 0.4, p.PLAYER, (0, 0)).at(z=1.1)
    return bake(shape.scaled(side_tiles), BUDGET.far)


def _reach(side: int) -> float:
    """Returns the distance from the middle of a tile to its edge, or on a diagonal to its corner."""
    return sqrt(0.5) if side % 2 else 0.5


def _stretch(style: WallStyle, length: float) -> Shape:
    return footed(length, THICKNESS, 0, p.shaded(style.paint, 0.85)) + style.stretch(style, length)


def _arms(style: WallStyle, sides: list[int]) -> Shape:
    return join(_stretch(style, _reach(side)).at(_reach(side) / 2).turned(45 * side) for side in sides)


def _pier(style: WallStyle, side: float, rise: float) -> Shape:
    height = style.height + rise
    cornice = box(side + 0.05, side + 0.05, 0.05, p.shaded(style.paint, 1.1))
    cap = cornice + box(side, side, 0.5 * side, p.PLAYER_ROOF, (0, 0)).at(z=0.05)
    if style.stretch is _palisade:
        dressing = box(0.07, 0.07, height, p.TIMBER).at(side / 2 - 0.02, side / 2 - 0.02).around(4)
    else:
        dressing = box(side + 0.05, side + 0.05, 0.16, p.shaded(style.paint, 0.9), (0.95, 0.95))
    return (footed(side, side, height, style.paint) + cap.at(z=height)).vital() + dressing.detail()


def _sides(links: int) -> list[int]:
    return [side for side in range(SIDES) if links >> side & 1]


@cache
def wall_model(style: WallStyle, links: int) -> Model:
    sides = _sides(links)
    if not sides:
        lone = _stretch(style, 0.7) + _pier(style, 0.18, 0.06).scaled(1, 2, 1).at(0.37).around(2)
        return build_model(lone.turned(90), BUDGET, _far_wall(style.paint))
    runs_straight = len(sides) == 2 and sides[1] - sides[0] == SIDES // 2
    needs_pier = not runs_straight or style.stretch is _light_fence
    pier = _pier(style, 0.2 if runs_straight else 0.44, 0.06 if runs_straight else 0.16) if needs_pier else NOTHING
    return build_model(_arms(style, sides) + pier, BUDGET, _far_wall(style.paint))


@cache
def gate_model(style: WallStyle, links: int) -> Model:
    if links >= WIDE_GATE:
        return _wide_gate(style, GateShape.from_links(links), bool(links & OPEN))
    sides = _sides(links)
    axis = max(GATE_AXES, key=lambda side: (side in sides) + (side + SIDES // 2 in sides))
    reach, height = _reach(axis), style.height
    pier = _pier(style, 0.24, 0.34).scaled(1, 1.7, 1).at(0.35)
    lintel = box(0.48, THICKNESS, 0.14, style.paint) + box(0.48, THICKNESS + 0.06, 0.1, p.PLAYER, (1, 0)).at(z=0.14)
    straps = box(0.2, 0.09, 0.04, p.PLAYER).row(2, z=0.24).at(z=height / 2)
    doors = (footed(0.215, 0.07, height + 0.05, _leaf_paint(style)) + straps).at(0.115)
    flank = _stretch(style, reach - 0.4).at((reach + 0.4) / 2) if axis % 2 else NOTHING
    gatehouse = (pier + doors + flank).around(2) + lintel.at(z=height + 0.04).vital()
    others = _arms(style, [side for side in sides if side % (SIDES // 2) != axis])
    return build_model(gatehouse.turned(45 * axis) + others, BUDGET, _far_wall(style.paint))


def _leaf_paint(style: WallStyle) -> Paint:
    return p.GLOW if style.stretch is _light_fence else p.IRON if style.stretch is _barrier else p.TIMBER


def _wide_gate(style: WallStyle, shape: GateShape, is_open: bool) -> Model:
    """A post fills its tile, as a tower does, so a wall meets it from any side and the gate needs no links."""
    post = foundation(0.98, p.shaded(style.paint, 0.85)) + _base(style) + _pier(style, POST_SIDE, POST_RISE)
    post += arch(0.12, 0.2, p.SHADOW).at(POST_SIDE / 2 + WALL_OFFSET, 0, style.height + 0.3).around(4).detail()
    jamb = _pier(style, 0.2, POST_RISE).scaled(1, 2, 1)
    ends = [(-1, shape.before), (1, shape.after)]
    posts = join(post.at(way * tiles) if tiles else jamb.at(way * 0.4) for way, tiles in ends)
    first, last = (way * (tiles - POST_SIDE / 2 if tiles else 0.3) for way, tiles in ends)
    width, middle = last - first, (first + last) / 2
    leaves = _leaf(style, width / 2, is_open).at(-width / 2)
    passage = _archway(style, width) + leaves + leaves.scaled(-1, 1, 1)
    far = footed(shape.before + shape.after + 0.75, 0.5, 0.9, style.paint) + box(
        width, 0.5, 0.2, p.PLAYER_ROOF, (1, 0)
    ).at(z=0.9)
    degrees = 90 * shape.runs_down
    far_mesh = bake(far.at((shape.after - shape.before) / 2).turned(degrees), BUDGET.far)
    return build_model((posts + passage.at(middle)).turned(degrees), BUDGET, far_mesh)


def _archway(style: WallStyle, width: float) -> Shape:
    """The bridge between the posts, with a bracket under each end and a banner in the middle."""
    paint = p.WOOD if style.stretch is _palisade else style.paint
    low = style._replace(height=0.16)
    top = _barrier(low, width) if style.stretch is _light_fence else style.stretch(low, width)
    beam = box(width, THICKNESS + 0.02, 0.1, paint).vital() + top.at(z=0.04)
    bracket = slab(((0, -0.34), (0.42, 0), (0, 0)), THICKNESS * 0.8, p.shaded(paint, 0.9)).at(-width / 2)
    banner = box(0.3, THICKNESS + 0.08, 0.26, p.PLAYER).at(z=-0.14)
    return (beam + bracket.around(2) + banner).at(z=style.height + ARCHWAY_RISE)


def _leaf(style: WallStyle, length: float, is_open: bool) -> Shape:
    """One door, hinged at the origin. An open one is folded, so that it stays clear of the road."""
    if style.stretch is _light_fence:
        return NOTHING if is_open else box(length, 0.035, 0.045, p.GLOW).row(5, z=0.17).at(length / 2, 0, 0.45).vital()
    length, height = min(length, OPEN_LEAF_LENGTH) if is_open else length - 0.01, style.height + 0.14
    count = max(round(length / 0.3), 1)
    ribs = box(0.04, 0.1, height + 0.04, p.shaded(_leaf_paint(style), 0.7)).row(count, x=length / count).detail()
    straps = box(length, 0.11, 0.05, p.PLAYER).row(2, z=0.36).at(z=height / 2)
    leaf = (footed(length, 0.07, height, _leaf_paint(style)).vital() + ribs + straps).at(length / 2)
    return leaf.turned(78).at(0.1) if is_open else leaf


@cache
def _far_wall(paint: Paint) -> Mesh:
    """From afar a row of blocks reads as a wall whichever way it runs, and is drawn in one call."""
    coping = box(0.4, 0.4, 0.15, p.PLAYER_ROOF, (0, 0)).at(z=0.5)
    return bake(footed(0.75, 0.75, 0.5, paint) + coping, BUDGET.far)
