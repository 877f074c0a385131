"""Validates positions that users give in tiles, converts them to steps, and measures between them."""

from collections.abc import Sequence

import numpy as np

from epochal.data.errors import GameError
from epochal.sim.kernel.constants import HALF_TILE, TILE
from epochal.sim.kernel.geometry import clamp
from epochal.sim.kernel.records import Integers


def point_in_steps(point: Sequence[float], size: Sequence[int]) -> tuple[int, int]:
    (x, y), (width, height) = point, size
    if not (0 <= x <= width and 0 <= y <= height):
        raise GameError(f"{_format_numbers(point)} is off the map; x goes from 0 to {width} and y from 0 to {height}")
    return min(round(x * TILE), width * TILE - 1), min(round(y * TILE), height * TILE - 1)


def direction_in_steps(vector: Sequence[float]) -> Integers:
    """A vector that is not zero, scaled so that its longer side is one tile."""
    longest = max(map(abs, vector))
    return np.array([round(each / longest * TILE) for each in vector])


def squared_distances(positions: Integers, point: Integers | tuple[int, int]) -> Integers:
    return np.asarray(((positions - point) ** 2).sum(axis=1))


def check_area(area: Sequence[float], size: Sequence[int]) -> None:
    x, y, width, height = area
    if width <= 0 or height <= 0:
        raise GameError(f"{_format_numbers(area)} is empty; a rectangle is [x, y, width, height]")
    if x < 0 or y < 0 or x + width > size[0] or y + height > size[1]:
        raise GameError(
            f"{_format_numbers(area)} reaches off the map, which is {size[0]} by {size[1]}; "
            "a rectangle is [x, y, width, height]"
        )


def footprint_corner(x: int, y: int, side_tiles: int, size: Sequence[int]) -> tuple[int, int]:
    """The top-left tile of the footprint on the map whose centre is nearest to a position in steps."""
    column = (x + HALF_TILE - side_tiles * HALF_TILE) // TILE
    row = (y + HALF_TILE - side_tiles * HALF_TILE) // TILE
    return clamp(column, 0, size[0] - side_tiles), clamp(row, 0, size[1] - side_tiles)


def _format_numbers(numbers: Sequence[float]) -> str:
    return f"[{', '.join(f'{number:g}' for number in numbers)}]"
