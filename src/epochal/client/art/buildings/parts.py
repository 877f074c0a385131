"""Doors, windows, roofs and foundations, which the builders of every era use."""

from collections.abc import Callable

from epochal.client.art.modelling import palette as p
from epochal.client.art.modelling.shapes import Outline, Paint, Shape, box, join, sheet, slab

FOUNDATION_DEPTH = 0.4
WALL_OFFSET = 0.006
"""How far a panel stands off the wall behind it."""
EAVES = 0.05
_ARCH: Outline = ((-0.5, 0), (0.5, 0), (0.5, 0.72), (0.22, 1), (-0.22, 1), (-0.5, 0.72))


def arch(width: float, height: float, paint: Paint) -> Shape:
    return sheet(_ARCH, paint, False).scaled(width, 1, height).turned(-90)


def doorway(width: float, height: float, frame: Paint, leaf: Paint = p.SHADOW) -> Shape:
    return (
        arch(width + 0.05, height + 0.025, frame).at(2 * WALL_OFFSET).detail()
        + arch(width, height, leaf).at(3 * WALL_OFFSET).vital()
    )


def facades(length: float, width: float, dress: Callable[[float], Shape]) -> Shape:
    """Dress four walls. `dress` is given a wall's span, and makes what is seen from the front."""
    return (dress(width).at(length / 2 + WALL_OFFSET) + dress(length).at(width / 2 + WALL_OFFSET).turned(90)).around(2)


def windows(span: float, wall_height: float, window: Shape, apart: float = 0.24) -> Shape:
    storeys, bays = max(1, int(wall_height / 0.24)), max(1, int(span / apart))
    return window.row(bays, y=span / bays).row(storeys, z=wall_height / storeys * 0.92).at(z=wall_height * 0.5 - 0.03)


def gable(length: float, width: float, rise: float, roof: Paint, wall: Paint, ridge: Paint) -> Shape:
    """A roof of overlapping courses, with its ridge along x."""
    half, long = width / 2 + EAVES, length + 2 * EAVES
    drop = rise * EAVES / (width / 2)

    def course(number: int) -> Shape:
        low, high = number / 3, (number + 1) / 3
        y, z = half * (1 - low), (rise + drop) * low - drop
        top_y, top_z = half * (1 - high), (rise + drop) * high - drop
        outline = ((y, z), (y + 0.012, z + 0.04), (top_y, top_z + 0.025), (top_y, top_z))
        return slab(outline, long, p.shaded(roof, 0.94 + 0.07 * number)).turned(90)

    courses = join(course(number) for number in range(3)).paired() + box(long + 0.02, 0.05, 0.04, ridge).at(
        z=rise + 0.01
    )
    plain = box(long, 2 * half, rise + drop + 0.03, roof, (1, 0)).at(z=-drop)
    return (courses + box(length, width, rise, wall, (1, 0))).or_plainly(plain)


def battlements(radius: float, paint: Paint, count: int = 6) -> Shape:
    return box(0.05, radius * 3.4 / count, 0.07, paint).at(radius - 0.03).around(count).detail()


def footed(length: float, width: float, height: float, paint: Paint) -> Shape:
    """A box that goes on below the ground."""
    return box(length, width, height + FOUNDATION_DEPTH, paint).at(z=-FOUNDATION_DEPTH)


def foundation(side: float, paint: Paint, top: float = 0.025) -> Shape:
    """A square with its corners cut, which reaches down far enough to sit on a slope."""
    half, cut, depth = side / 2, side * 0.43, FOUNDATION_DEPTH + top
    front = ((cut, -half), (half, -cut), (half, cut), (cut, half))
    cut_corners = slab(front + tuple((-x, -y) for x, y in front), depth, paint).rolled(90).at(z=top - depth / 2)
    return cut_corners.vital()
