"""The shapes of the sample models, built from boxes. Z is up, and units face +Y.

As in the game, buildings and trees are made to be seen only from the corner between +X and -Y.
"""

from math import pi
from typing import NamedTuple

Vector = tuple[float, float, float]
PLAYER = "player"
"""Used in place of a swatch's name, for the player's colour."""


class Box(NamedTuple):
    """One coloured box of a sample model."""

    swatch: str
    centre: Vector
    size: Vector
    stride_radians: float = 0
    strike_radians: float = 0
    """How far it swings about the X axis while moving, and while attacking."""
    pivot_z: float = 0
    turn_radians: float = 0
    """About the Z axis."""


class SampleModel(NamedTuple):
    """A sample model, or a child part of one."""

    name: str
    boxes: list[Box]
    children: tuple["SampleModel", ...] = ()
    origin: Vector = (0, 0, 0)
    spin_axis: int | None = None
    """The axis about which it turns once over all its frames."""
    is_version_1: bool = False
    """Whether it is written in version 1.3."""
    is_one_sided: bool = False
    """Whether it lacks the faces of its boxes that point along -X and +Y."""


def _pair(box: Box) -> list[Box]:
    """A box and its mirror image, which strides the other way and does not strike."""
    x, y, z = box.centre
    return [box, box._replace(centre=(-x, y, z), stride_radians=-box.stride_radians, strike_radians=0)]


def _figure(name: str, tool: Box, *, is_version_1: bool = False) -> SampleModel:
    legs = _pair(Box("wood", (0.07, 0, 0.2), (0.1, 0.1, 0.4), 0.6, 0, 0.4))
    arms = _pair(Box("skin", (0.19, 0, 0.57), (0.07, 0.07, 0.32), -0.5, 1.5, 0.72))
    body = [Box(PLAYER, (0, 0, 0.57), (0.3, 0.16, 0.36)), Box("skin", (0, 0.01, 0.85), (0.16, 0.16, 0.18))]
    held = tool._replace(stride_radians=-0.5, strike_radians=1.5, pivot_z=0.72)
    return SampleModel(
        name, [*legs, *arms, *body, Box("black", (0, 0, 0.95), (0.18, 0.19, 0.05)), held], is_version_1=is_version_1
    )


def _rotor(origin: Vector, length: float) -> SampleModel:
    blades = [Box("white", (0, 0, 0), size) for size in ((length, 0.02, length / 8), (length / 8, 0.03, length))]
    return SampleModel("orbital_cw_10_1", blades, origin=origin, spin_axis=1)


def _flag(height: float) -> list[Box]:
    pole = Box("wood", (0, 0, height + 0.2), (0.03, 0.03, 0.4))
    return [pole, Box(PLAYER, (0.14, 0, height + 0.32), (0.25, 0.01, 0.15), 0.5, 0.3, height + 0.4)]


def _steps(swatch: str, base_z: float, width: float, count: int) -> list[Box]:
    sides = [width * (count - each) / count for each in range(count)]
    return [Box(swatch, (0, 0, base_z + 0.15 * each + 0.075), (side, side, 0.15)) for each, side in enumerate(sides)]


_TURRET = [Box(PLAYER, (0, 0, 0.1), (0.42, 0.46, 0.2)), Box("steel", (0, 0.55, 0.1), (0.06, 0.7, 0.06), 0, 0.15)]
_HULL = [Box("olive", (0, 0, 0.25), (0.6, 1.1, 0.26)), *_pair(Box("black", (0.38, 0, 0.13), (0.18, 1.2, 0.26)))]
_WHEELS = SampleModel("wheel", _pair(Box("black", (0.34, 0, 0), (0.05, 0.34, 0.34))), origin=(0, 0, 0.2), spin_axis=0)
_CART = [Box("wood", (0, 0, 0.32), (0.6, 0.8, 0.16)), Box(PLAYER, (0, 0, 0.5), (0.4, 0.5, 0.2))]
_HOUSE = [Box("stone", (0, 0, 0.3), (0.9, 0.9, 0.6)), Box("wood", (0, -0.46, 0.2), (0.2, 0.02, 0.4))]
_TREE = [
    box._replace(size=(box.size[0], 0.001, box.size[2]), turn_radians=pi / 4)
    for box in (Box("wood", (0, 0, 0.2), (0.12, 0.12, 0.4)), *_steps("leaf", 0.4, 0.7, 5))
]
"""A flat card."""
_SHIP = [Box("wood", (0, 0, 0.12), (0.45, 1.3, 0.24)), Box("wood", (0, 0, 0.5), (0.04, 0.04, 0.6))]
_SAIL = Box("white", (0, 0.04, 0.58), (0.7, 0.02, 0.45), 0.2, 0, 0.8)
_PLANE = [Box("steel", (0, 0, 0.3), (0.16, 1, 0.16)), Box(PLAYER, (0, 0.15, 0.3), (1.3, 0.26, 0.03))]
_TAIL = [Box(PLAYER, (0, -0.44, 0.46), (0.02, 0.14, 0.2)), Box("steel", (0, -0.44, 0.34), (0.45, 0.14, 0.02))]
_SHEEP = [Box("white", (0, 0, 0.35), (0.3, 0.55, 0.28)), Box("black", (0, 0.34, 0.46), (0.14, 0.18, 0.14))]
_HOOVES = [leg for y in (-0.2, 0.2) for leg in _pair(Box("black", (0.1, y, 0.11), (0.05, 0.05, 0.22), y, 0, 0.22))]
_TOWER = Box("stone", (0, 0, 0.55), (0.45, 0.45, 1.1))

SAMPLE_MODELS = [
    _figure("men_swordsman", Box("steel", (0.19, 0.22, 0.43), (0.03, 0.5, 0.06))),
    _figure("men_spearman", Box("wood", (0.19, 0.06, 0.6), (0.025, 0.025, 1.1))),
    _figure("men_monk", Box("white", (0.19, 0.08, 0.44), (0.06, 0.16, 0.2)), is_version_1=True),
    SampleModel("tnk_tank", _HULL, (SampleModel("turret_01", _TURRET, origin=(0, 0, 0.38), spin_axis=2),)),
    SampleModel("veh_cart", [*_CART, Box("wood", (0, 0.65, 0.3), (0.05, 0.5, 0.05))], (_WHEELS,)),
    SampleModel("bld_house", [*_HOUSE, *_steps("tile", 0.6, 1.05, 4), *_flag(1.2)], is_one_sided=True),
    SampleModel("bld_tower", [_TOWER, Box("stone", (0, 0, 1.2), (0.6, 0.6, 0.2)), *_flag(1.3)]),
    SampleModel(
        "bld_windmill", [_TOWER, *_steps("tile", 1.1, 0.55, 3)], (_rotor((0, -0.32, 1), 1.2),), is_one_sided=True
    ),
    SampleModel("amb_tree", _TREE, is_one_sided=True),
    SampleModel("amb_sheep", [*_SHEEP, *_HOOVES]),
    SampleModel("nav_ship", [*_SHIP, _SAIL, *_flag(0.8)]),
    SampleModel("air_plane", [*_PLANE, *_TAIL], (_rotor((0, 0.52, 0.3), 0.4),)),
]
