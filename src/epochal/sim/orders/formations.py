"""Patterns of places for a group, in steps. Every array of places has a row of x and y for each."""

from math import isqrt

import numpy as np
from numpy.typing import NDArray

from epochal.sim.kernel.constants import HEADING, TILE
from epochal.sim.kernel.enums import Formation
from epochal.sim.kernel.records import Integers

HALF_TURN = 2**14
CIRCLE_MEMBERS_PER_RING_SQUARED = 64


def grid(count: int, columns: int, spacing_x: int, spacing_y: int) -> Integers:
    """Rows round (0, 0). A short last row is centred."""
    row, column = np.divmod(np.arange(count), columns)
    rows = -(-count // columns)
    in_row = np.minimum(count - row * columns, columns)
    return np.column_stack([(2 * column + 1 - in_row) * spacing_x // 2, (2 * row + 1 - rows) * spacing_y // 2])


def side_for(count: int) -> int:
    """The side of the least square that holds so many."""
    return isqrt(max(count, 1) - 1) + 1


def lies_on(ground: NDArray[np.bool_], places: Integers) -> NDArray[np.bool_]:
    """Which places are on the map and on a true tile of `ground`, which is indexed by row and column."""
    tiles = places // TILE
    inside = np.asarray(((tiles >= 0) & (tiles < ground.shape[::-1])).all(axis=1))
    inside[inside] = ground[tiles[inside, 1], tiles[inside, 0]]
    return inside


def crowd(ground: NDArray[np.bool_], centre: Integers, count: int, spacing: int) -> Integers:
    """The `count` points of a lattice through `centre` that are nearest to it and on `ground`, or all there are."""
    # A pocket may hold too few, and the lattice must then stop at its edge and not at the map's.
    lines = [np.flatnonzero(ground.any(axis=axis)) * TILE - centre[axis] for axis in (0, 1)]
    farthest = (int(abs(np.concatenate(lines)).max(initial=0)) + TILE) // spacing + 1
    radius = side_for(count) * 3 // 5 + 1
    while True:
        side = 2 * radius + 1
        offsets = grid(side * side, side, spacing, spacing)
        offsets = offsets[lies_on(ground, centre + offsets)]
        distances = (offsets * offsets).sum(axis=1)
        if np.count_nonzero(distances <= (radius * spacing) ** 2) >= count or radius >= farthest:
            return np.asarray(centre + offsets[np.argsort(distances, kind="stable")[:count]])
        radius = min(2 * radius, farthest)


def shape(formation: Formation, count: int, spacing: int, width_per_depth: float) -> Integers:
    """A formation round (0, 0), as steps to the side and steps forward."""
    if formation == Formation.WEDGE:
        return _wedge(count, spacing)
    if formation == Formation.CIRCLE:
        return _circle(count, spacing)
    ranks = side_for(count) if formation == Formation.LOOSE else max(isqrt(int(count / width_per_depth)), 1)
    return grid(count, -(-count // ranks), spacing, -spacing)


def direction(towards: Integers) -> Integers:
    """Of length `HEADING`; along x if there is none."""
    distance = isqrt(int(towards @ towards))
    return towards * HEADING // distance if distance else np.array([HEADING, 0])


def turned(offsets: Integers, forward: Integers) -> Integers:
    return np.asarray(offsets @ np.array([[-forward[1], forward[0]], forward]) // HEADING)


def share_out(places: Integers, members: Integers, forward: Integers, per_rank: int) -> Integers:
    """The place for each member: front to front and left to left, so that their ways do not cross."""
    shared = np.empty_like(places)
    shared[_rank_order(members, forward, per_rank)] = places[_rank_order(places, forward, per_rank)]
    return shared


def _rank_order(places: Integers, forward: Integers, per_rank: int) -> Integers:
    rank = np.empty(len(places), np.int64)
    rank[np.argsort(-(places @ forward), kind="stable")] = np.arange(len(places)) // per_rank
    return np.lexsort((places @ np.array([-forward[1], forward[0]]), rank))


def _wedge(count: int, spacing: int) -> Integers:
    ranks = (isqrt(8 * count - 7) + 1) // 2
    rank = np.repeat(np.arange(ranks), np.arange(1, ranks + 1))[:count]
    before = rank * (rank + 1) // 2
    in_rank = np.minimum(count - before, rank + 1)
    depth = rank * spacing
    return np.column_stack(
        [(2 * (np.arange(count) - before) + 1 - in_rank) * spacing // 2, depth.sum() // count - depth]
    )


def _circle(count: int, spacing: int) -> Integers:
    """One ring, or for a great many, several."""
    rings = side_for(-(-count // CIRCLE_MEMBERS_PER_RING_SQUARED))
    place, ring = np.divmod(np.arange(count), rings)
    per_ring = -(-count // rings)
    radius = max(per_ring * spacing * 113 // 710, 2 * spacing // 3) + ring * spacing
    angle = place * 2 * HALF_TURN // per_ring
    return np.column_stack([radius * _sine(angle) // HEADING, radius * _sine(angle + HALF_TURN // 2) // HEADING])


def _sine(angle: Integers) -> Integers:
    """Bhaskara's approximation, good to 0.2%, times `HEADING`. A library's sine differs between machines."""
    half_turns, within = np.divmod(angle, HALF_TURN)
    arch = within * (HALF_TURN - within)
    return np.asarray((1 - half_turns % 2 * 2) * (16 * arch * HEADING // (5 * HALF_TURN**2 - 4 * arch)))
