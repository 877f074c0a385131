"""The primitives that procedural models are built from: a few solids, which are transformed and added together.

Any distance, angle or scale may be an array with a value for each frame, which is how models are animated. Angles are
in degrees. Each solid has a full geometry for close up and a plain one for farther away.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from functools import cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Reals = NDArray[np.float64]
Amount = float | Reals
Position = tuple[Amount, Amount, Amount]
Outline = tuple[tuple[float, float], ...]
Ring = tuple[tuple[float, float, float], ...]
Paint = tuple[int, int, int, int]
"""Red, green, blue, and the share of the player's colour."""

_IDENTITY = np.eye(4)[None]


class Geometry(NamedTuple):
    """The vertices and triangles of a primitive."""

    points: Reals
    triangles: NDArray[np.int32]


class LodPriority(Enum):
    """Whether a solid is kept when a level of detail has no room for all.

    DETAIL appears only close up, and SUBSTITUTE only farther away. VITAL is kept before any that is BY_SIZE.
    """

    DETAIL = auto()
    BY_SIZE = auto()
    VITAL = auto()
    SUBSTITUTE = auto()


class Solid(NamedTuple):
    """One primitive, with its colour."""

    full: Geometry
    plain: Geometry
    paint: Paint
    priority: LodPriority = LodPriority.BY_SIZE


@dataclass(frozen=True)
class Shape:
    """An immutable group of solids, each with a transform for every frame. Each method returns a new shape."""

    solids: tuple[Solid, ...]
    matrices: Reals
    """Transforms by solid and frame. There is one frame if nothing moves."""

    def __add__(self, other: "Shape") -> "Shape":
        return join((self, other))

    def at(self, x: Amount = 0, y: Amount = 0, z: Amount = 0) -> "Shape":
        return self._changed({(0, 3): x, (1, 3): y, (2, 3): z})

    def scaled(self, x: Amount, y: Amount | None = None, z: Amount | None = None) -> "Shape":
        return self._changed({(0, 0): x, (1, 1): x if y is None else y, (2, 2): x if z is None else z})

    def turned(self, degrees: Amount) -> "Shape":
        """Swing its front to its right."""
        return self._rotated(0, 1, degrees)

    def pitched(self, degrees: Amount) -> "Shape":
        """Tip its top forwards."""
        return self._rotated(2, 0, degrees)

    def rolled(self, degrees: Amount) -> "Shape":
        """Tip its top to its right."""
        return self._rotated(2, 1, degrees)

    def paired(self) -> "Shape":
        """Returns the shape together with its left-right mirror image."""
        return self + self.scaled(1, -1, 1)

    def around(self, count: int) -> "Shape":
        return self._copied(_ORIGIN.turned(np.arange(count) * 360 / count))

    def row(self, count: int, x: float = 0, y: float = 0, z: float = 0) -> "Shape":
        """Copies this far apart, centred on where it is."""
        steps = np.arange(count) - (count - 1) / 2
        return self._copied(_ORIGIN.at(x * steps, y * steps, z * steps))

    def still(self) -> "Shape":
        """Held in its first frame."""
        return Shape(self.solids, self.matrices[:, :1])

    def in_frames(self, frames: Sequence[int]) -> "Shape":
        """Keeps these frames, in this order."""
        return Shape(self.solids, self.matrices[:, frames])

    def bounds(self) -> Reals:
        """Returns its lowest and its highest x, y and z in its first frame."""
        placed = zip(self.solids, self.matrices[:, 0], strict=True)
        points = np.concatenate([solid.full.points @ matrix[:3, :3].T + matrix[:3, 3] for solid, matrix in placed])
        return np.array([points.min(axis=0), points.max(axis=0)])

    def detail(self) -> "Shape":
        """Shown only close up."""
        return self._with_priority(LodPriority.DETAIL)

    def vital(self) -> "Shape":
        """Kept in the plainer levels before anything larger."""
        return self._with_priority(LodPriority.VITAL)

    def or_plainly(self, stand_in: "Shape") -> "Shape":
        """Uses this shape close up, and the cheaper `stand_in` farther away."""
        return self.detail() + stand_in._with_priority(LodPriority.SUBSTITUTE)

    def unsimplified(self) -> "Shape":
        """Keeps its full form in the plainer levels."""
        return Shape(tuple(solid._replace(plain=solid.full) for solid in self.solids), self.matrices)

    def _with_priority(self, priority: LodPriority) -> "Shape":
        return Shape(tuple(Solid(*solid[:3], priority) for solid in self.solids), self.matrices)

    def _copied(self, origins: "Shape") -> "Shape":
        """One copy for each frame of `origins`."""
        matrices = origins.matrices[0, :, None, None] @ self.matrices
        return Shape(self.solids * len(matrices), matrices.reshape(-1, *self.matrices.shape[1:]))

    def _rotated(self, axis: int, towards: int, degrees: Amount) -> "Shape":
        angle = np.radians(degrees)
        cos, sin = np.cos(angle), np.sin(angle)
        return self._changed({(axis, axis): cos, (towards, axis): sin, (axis, towards): -sin, (towards, towards): cos})

    def _changed(self, cells: dict[tuple[int, int], Amount]) -> "Shape":
        frames = max(getattr(value, "size", 1) for value in cells.values())
        change = _IDENTITY.repeat(frames, axis=0)
        for (row, column), value in cells.items():
            change[:, row, column] = value
        return Shape(self.solids, change @ self.matrices)


NOTHING = Shape((), np.zeros((0, 1, 4, 4)))
_ORIGIN = Shape((), _IDENTITY[None])


def join(shapes: Iterable[Shape]) -> Shape:
    parts = [NOTHING, *shapes]
    frames = max(part.matrices.shape[1] for part in parts)
    matrices = [part.matrices.repeat(frames // part.matrices.shape[1], axis=1) for part in parts]
    return Shape(tuple(solid for part in parts for solid in part.solids), np.concatenate(matrices))


def box(length: float, width: float, height: float, paint: Paint, top: tuple[float, float] = (1, 1)) -> Shape:
    """Stands on the origin. `top` scales its length and width up there: (1, 0) is a gable, and (0, 0) a pyramid."""
    geometry = _box(*top)
    return _solid(geometry, geometry, paint).scaled(length, width, height)


def lathe(profile: Outline, paint: Paint, sides: int = 6) -> Shape:
    """Radii and heights, from the bottom up, spun round z."""
    widest = max(profile, key=lambda ring: ring[0])
    pointed_ends = [ring for ring in (profile[0], profile[-1]) if ring[0] == 0]
    keeps = {profile[0], profile[-1], *([widest] if pointed_ends else [])}
    plain = tuple(ring for ring in profile if ring in keeps)
    return _solid(_lathe(profile, sides), _lathe(plain, min(sides, max(4, sides * 2 // 3))), paint)


def band(profile: Outline, paint: Paint, sides: int = 6) -> Shape:
    """A `lathe` with open ends. Where its radii shrink it is seen from above, so it can line a bowl."""
    return _solid(_lathe(profile, sides, False), _lathe(profile, max(4, sides // 2), False), paint)


def cylinder(radius: float, height: float, paint: Paint, sides: int = 6, top: float = 1) -> Shape:
    """A cylinder, or with `top` at 0 a cone."""
    return lathe(((1, 0), (top, 1)), paint, sides).scaled(radius, radius, height)


def dome(radius: float, height: float, paint: Paint, sides: int = 6) -> Shape:
    return lathe(((1, 0), (0.74, 0.66), (0, 1)), paint, sides).scaled(radius, radius, height)


def ball(radius: float, paint: Paint, sides: int = 6) -> Shape:
    """Centred on the origin."""
    return lathe(((0, -1), (0.9, -0.45), (0.9, 0.45), (0, 1)), paint, sides).scaled(radius)


def bipyramid(radius: float, paint: Paint, sides: int = 4) -> Shape:
    """The cheapest lump: two pyramids, centred on the origin."""
    return lathe(((0, -1), (1, 0), (0, 1)), paint, sides).scaled(radius)


def lump(radius: float, paint: Paint, seed: int = 0) -> Shape:
    """An uneven ball, for rocks and foliage. Each seed gives another."""
    return _solid(_lump(seed), _lathe(((0, -0.9), (1.15, 0), (0, 1)), 4), paint).scaled(radius)


def slab(outline: Outline, width: float, paint: Paint) -> Shape:
    """A convex side view, as x and z, given a width."""
    geometry = _slab(outline)
    return _solid(geometry, geometry, paint).scaled(1, width, 1)


def sheet(outline: Outline, paint: Paint, both_sides: bool = True) -> Shape:
    """A convex side view with no thickness. With one side, it is seen only from the right."""
    geometry = _sheet(outline, both_sides)
    return _solid(geometry, geometry, paint)


def panel(width: float, height: float, paint: Paint) -> Shape:
    """A door, a window or a stripe: it stands on the origin and is seen from the front."""
    return sheet(((-0.5, 0), (0.5, 0), (0.5, 1), (-0.5, 1)), paint, False).scaled(width, 1, height).turned(-90)


def plate(outline: Outline, thickness: float, paint: Paint) -> Shape:
    """A convex view from above, as x and y, given a thickness. It is centred on the origin's height."""
    return slab(outline, thickness, paint).rolled(90)


def decal(outline: Outline, paint: Paint) -> Shape:
    """A convex view from above, as x and y, which is seen only from above."""
    return sheet(tuple((x, -y) for x, y in outline), paint, False).rolled(-90)


def patch(length: float, width: float, paint: Paint) -> Shape:
    """A rectangular `decal`, centred on the origin."""
    return decal(((-0.5, -0.5), (0.5, -0.5), (0.5, 0.5), (-0.5, 0.5)), paint).scaled(length, width, 1)


def skin(rings: tuple[Ring, ...], paint: Paint, plain: tuple[Ring, ...] | None = None) -> Shape:
    """An open-ended surface over rings of as many points each, which run like those of `lathe`.

    Rings of two points make a ribbon that is seen from both sides. `plain` has the rings for farther away.
    """
    return _solid(_loft(rings, False), _loft(plain or rings, False), paint)


def spar(start: Position, end: Position, radius: float, paint: Paint) -> Shape:
    """The cheapest `rod`, which tapers to a point."""
    return rod(start, end, radius, paint, 0, 3)


def rod(start: Position, end: Position, radius: float, paint: Paint, tip: float = 1, sides: int = 4) -> Shape:
    """A limb, pole or barrel between two positions. `tip` scales its radius at the end."""
    x, y, z = (to - since for since, to in zip(start, end, strict=True))
    # Leaning it forwards and then sideways keeps a swinging limb from twisting.
    upright = np.hypot(x, z)
    geometry = _solid(_lathe(((1, 0), (tip, 1)), sides), _lathe(((1.15, 0), (1.15 * tip, 1)), 3, False), paint)
    leaning = geometry.scaled(radius, radius, np.hypot(upright, y)).rolled(np.degrees(np.arctan2(y, upright)))
    return leaning.pitched(np.degrees(np.arctan2(x, z))).at(*start)


def face_normals(corners: Reals) -> Reals:
    """Of triangles given by corner and axis. Each is as long as twice the triangle's area."""
    return np.cross(corners[..., 1, :] - corners[..., 0, :], corners[..., 2, :] - corners[..., 0, :])


def _solid(full: Geometry, plain: Geometry, paint: Paint) -> Shape:
    return Shape((Solid(full, plain, paint),), _IDENTITY[None])


@cache
def _box(top_length: float, top_width: float) -> Geometry:
    corners = ((0.5, -0.5), (0.5, 0.5), (-0.5, 0.5), (-0.5, -0.5))
    return _loft([[(x, y, 0) for x, y in corners], [(x * top_length, y * top_width, 1) for x, y in corners]])


@cache
def _lathe(profile: Outline, sides: int, capped: bool = True) -> Geometry:
    angles = (np.arange(sides) + 0.5) * 2 * np.pi / sides
    circle = list(zip(np.cos(angles).tolist(), np.sin(angles).tolist(), strict=True))
    return _loft([[(x * radius, y * radius, z) for x, y in circle] for radius, z in profile], capped)


@cache
def _lump(seed: int) -> Geometry:
    points, triangles = _lathe(((0, -0.9), (0.95, -0.42), (0.9, 0.48), (0, 0.95)), 5)
    # Twisting the upper half by half a side makes an icosahedron of it.
    twisted = np.where(points[:, 2:] > 0, points @ _ORIGIN.turned(36).matrices[0, 0, :3, :3], points)
    return Geometry(twisted + np.random.default_rng(seed).uniform(-0.13, 0.13, points.shape), triangles)


@cache
def _slab(outline: Outline) -> Geometry:
    return _loft([[(x, y, z) for x, z in _facing_right(outline)] for y in (-0.5, 0.5)])


@cache
def _sheet(outline: Outline, both_sides: bool) -> Geometry:
    fan = [(0, corner - 1, corner) for corner in range(2, len(outline))]
    back = [triangle[::-1] for triangle in fan] if both_sides else []
    return Geometry(np.array([(x, 0.0, z) for x, z in _facing_right(outline)]), np.array(fan + back, np.int32))


def _facing_right(outline: Outline) -> Outline:
    edges = zip(outline, outline[1:] + outline[:1], strict=True)
    return outline if sum(z * next_x - x * next_z for (x, z), (next_x, next_z) in edges) > 0 else outline[::-1]


def _loft(rings: Sequence[Sequence[tuple[float, float, float]]], capped: bool = True) -> Geometry:
    """A skin over rings of as many points each. Points that coincide become one, so a ring may shrink to a tip."""
    numbers: dict[tuple[float, float, float], int] = {}
    numbered = [[numbers.setdefault(point, len(numbers)) for point in ring] for ring in rings]
    triangles = []
    for lower, upper in pairwise(numbered):
        for side in range(len(lower)):
            triangles += [(lower[side - 1], lower[side], upper[side]), (lower[side - 1], upper[side], upper[side - 1])]
    for cap in (numbered[0][::-1], numbered[-1]) if capped else ():
        triangles += [(cap[0], cap[corner - 1], cap[corner]) for corner in range(2, len(cap))]
    return Geometry(np.array(list(numbers), float), np.array([t for t in triangles if len(set(t)) == 3], np.int32))
