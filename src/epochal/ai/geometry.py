"""Whole-tile geometry. A place is (x, y), a list of things has the columns `x` and `y`, and a grid is [y, x]."""

from math import isqrt
from typing import Any

import numpy as np
from numpy.typing import NDArray

from epochal.sim.kernel.records import Integers
from epochal.sim.maps.grids import Mask

Place = tuple[int, int]
Things = NDArray[Any]
Window = tuple[slice, slice]

SPOT = np.dtype([("x", np.int32), ("y", np.int32)])
WHOLE_MAP: Window = slice(0, None), slice(0, None)


def root(squares: Integers) -> Integers:
    """Rounded down. IEEE 754 makes it exact below 2⁵²."""
    return np.sqrt(squares).astype(np.int64)


def place_of(thing: Any) -> Place:
    return int(thing["x"]), int(thing["y"])


def point(place: Place) -> list[float]:
    """The tile's centre, as a command takes it."""
    return [place[0] + 0.5, place[1] + 0.5]


def distance(first: Place, second: Place) -> int:
    return isqrt((first[0] - second[0]) ** 2 + (first[1] - second[1]) ** 2)


def distances(things: Things, place: Place) -> Integers:
    return root((things["x"] - place[0]) ** 2 + (things["y"] - place[1]) ** 2)


def distances_to_nearest(things: Things, others: Things) -> Integers:
    across, down = (things[axis][:, None] - others[axis] for axis in "xy")
    return root((across**2 + down**2).min(axis=1))


def within(things: Things, place: Place, tiles: int) -> Things:
    return things.compress(distances(things, place) <= tiles)


def nearest(things: Things, place: Place, count: int = 1) -> Things:
    return things.take(np.argsort(distances(things, place), kind="stable")[:count])


def middle(things: Things) -> Place:
    """The place of the one nearest to their mean, which itself may lie in a lake."""
    mean = int(things["x"].sum()) // len(things), int(things["y"].sum()) // len(things)
    return place_of(things[distances(things, mean).argmin()])


def towards(start: Place, goal: Place, tiles: int) -> Place:
    length = max(distance(start, goal), tiles, 1)
    return start[0] + (goal[0] - start[0]) * tiles // length, start[1] + (goal[1] - start[1]) * tiles // length


def window(place: Place, tiles: int) -> Window:
    x, y = place
    return slice(max(y - tiles, 0), y + tiles + 1), slice(max(x - tiles, 0), x + tiles + 1)


def spots(mask: Mask, area: Window = WHOLE_MAP) -> Things:
    """The marked tiles of a mask that covers `area`."""
    rows, columns = np.divmod(np.flatnonzero(mask), mask.shape[1])
    found = np.empty(len(rows), SPOT)
    found["x"], found["y"] = columns + area[1].start, rows + area[0].start
    return found


def as_things(places: list[Place]) -> Things:
    return np.array(places, SPOT)


def goals_of(units: Things) -> Things:
    """Where their orders lead."""
    goals = np.empty(len(units), SPOT)
    goals["x"], goals["y"] = units["goal_x"], units["goal_y"]
    return goals


def at(grid: NDArray[Any], things: Things) -> NDArray[Any]:
    return np.asarray(grid[things["y"], things["x"]])


def beside(mask: Mask) -> Mask:
    """The tiles that share a side with a marked one."""
    found = np.zeros_like(mask)
    found[1:] |= mask[:-1]
    found[:-1] |= mask[1:]
    found[:, 1:] |= mask[:, :-1]
    found[:, :-1] |= mask[:, 1:]
    return found


def disc(shape: tuple[int, ...], centre: Place, tiles: int) -> Mask:
    rows, columns = np.ogrid[: shape[0], : shape[1]]
    return np.asarray((columns - centre[0]) ** 2 <= tiles**2 - (rows - centre[1]) ** 2)
