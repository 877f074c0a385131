"""Geometry in whole tiles. A position is (x, y), and a grid is indexed [y, x]."""

from functools import cache
from math import isqrt
from typing import Any

import numpy as np
from numpy.typing import NDArray

from epochal.sim.kernel.records import Integers
from epochal.sim.maps.grids import Mask

Position = tuple[int, int]
Records = NDArray[Any]
"""A structured array with a row for each entity or tile. The functions here use its columns `x` and `y`."""
GridWindow = tuple[slice, slice]

POSITION_DTYPE = np.dtype([("x", np.int32), ("y", np.int32)])
WHOLE_MAP: GridWindow = slice(0, None), slice(0, None)


def integer_sqrt(squares: Integers) -> Integers:
    """The square root, rounded down. IEEE 754 makes it exact below 2⁵²."""
    return np.sqrt(squares).astype(np.int64)


def position_of(entity: Any) -> Position:
    return int(entity["x"]), int(entity["y"])


def tile_centre(position: Position) -> list[float]:
    """The tile's centre, as a command takes it."""
    return [position[0] + 0.5, position[1] + 0.5]


def distance(first: Position, second: Position) -> int:
    return isqrt((first[0] - second[0]) ** 2 + (first[1] - second[1]) ** 2)


def distances(records: Records, position: Position) -> Integers:
    return integer_sqrt((records["x"] - position[0]) ** 2 + (records["y"] - position[1]) ** 2)


def squared_gaps(records: Records, others: Records) -> Integers:
    """The squared distance between each record and each of the others."""
    across, down = (records[axis][:, None] - others[axis] for axis in "xy")
    return np.asarray(across * across + down * down)


def distances_to_nearest(records: Records, others: Records) -> Integers:
    return integer_sqrt(squared_gaps(records, others).min(axis=1))


def largest_crowd(records: Records, tiles: int) -> Mask:
    """Which of the records are within this distance of the one that has the most so near."""
    is_near = squared_gaps(records, records) <= tiles**2
    return np.asarray(is_near[is_near.sum(axis=1).argmax()])


def sample(records: Records, most: int) -> Records:
    """At most this many of the records, evenly spread. It bounds the work that a large army takes."""
    return records[:: -(-len(records) // most) or 1]


def within(records: Records, position: Position, tiles: int) -> Records:
    return records.compress(distances(records, position) <= tiles)


def nearest(records: Records, position: Position, count: int = 1) -> Records:
    return records.take(np.argsort(distances(records, position), kind="stable")[:count])


def middle(records: Records) -> Position:
    """The position of the record nearest to their mean. The mean itself may lie in a lake."""
    mean = int(records["x"].sum()) // len(records), int(records["y"].sum()) // len(records)
    return position_of(records[distances(records, mean).argmin()])


def towards(start: Position, goal: Position, tiles: int) -> Position:
    length = max(distance(start, goal), tiles, 1)
    return start[0] + (goal[0] - start[0]) * tiles // length, start[1] + (goal[1] - start[1]) * tiles // length


def beyond(position: Position, origin: Position, tiles: int) -> Position:
    """The position this much farther from the origin, or nearer if `tiles` is negative. It may lie off the map."""
    across, down = position[0] - origin[0], position[1] - origin[1] + (position == origin)
    length = isqrt(100 * (across**2 + down**2))
    return position[0] + (20 * across * tiles + length) // (2 * length), position[1] + (20 * down * tiles + length) // (
        2 * length
    )


def on_map(position: Position, size: list[int]) -> Position:
    return min(max(position[0], 0), size[0] - 1), min(max(position[1], 0), size[1] - 1)


def points_between(start: Position, ends: Records, count: int) -> Records:
    """Evenly spaced points on the straight line to each end, with a column for each. The start is left out."""
    steps = np.arange(1, count + 1)[:, None]
    points = np.empty((count, len(ends)), POSITION_DTYPE)
    for axis, origin in zip("xy", start, strict=True):
        points[axis] = origin + (ends[axis] - origin) * steps // count
    return points


def window(position: Position, tiles: int) -> GridWindow:
    x, y = position
    return slice(max(y - tiles, 0), y + tiles + 1), slice(max(x - tiles, 0), x + tiles + 1)


def marked_tiles(mask: Mask, area: GridWindow = WHOLE_MAP) -> Records:
    """The marked tiles of a mask that covers `area`."""
    rows, columns = np.divmod(np.flatnonzero(mask), mask.shape[1])
    found = np.empty(len(rows), POSITION_DTYPE)
    found["x"], found["y"] = columns + area[1].start, rows + area[0].start
    return found


def as_records(positions: list[Position]) -> Records:
    return np.array(positions, POSITION_DTYPE)


def goals_of(units: Records) -> Records:
    """The goal of each unit's order."""
    goals = np.empty(len(units), POSITION_DTYPE)
    goals["x"], goals["y"] = units["goal_x"], units["goal_y"]
    return goals


def values_at(grid: NDArray[Any], records: Records) -> NDArray[Any]:
    """The grid's value at each record's position."""
    return np.asarray(grid[records["y"], records["x"]])


def adjacent_to(mask: Mask) -> Mask:
    """The tiles that share a side with a marked one."""
    found = np.zeros_like(mask)
    found[1:] |= mask[:-1]
    found[:-1] |= mask[1:]
    found[:, 1:] |= mask[:, :-1]
    found[:, :-1] |= mask[:, 1:]
    return found


def disc(shape: tuple[int, ...], centre: Position, tiles: int) -> Mask:
    rows, columns = np.arange(shape[0])[:, None], np.arange(shape[1])
    return np.asarray((columns - centre[0]) ** 2 <= tiles**2 - (rows - centre[1]) ** 2)


def mark_disc(mask: Mask, centre: Position, tiles: int) -> None:
    part, (x, y) = mask[window(centre, tiles)], centre
    part |= _whole_disc(tiles)[max(tiles - y, 0) :, max(tiles - x, 0) :][: part.shape[0], : part.shape[1]]


@cache
def _whole_disc(tiles: int) -> Mask:
    return disc((2 * tiles + 1,) * 2, (tiles, tiles), tiles)
