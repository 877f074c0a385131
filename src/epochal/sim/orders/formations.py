"""The geometry of formations and crowds. Positions are in steps, as arrays with a row of x and y for each."""

from collections.abc import Sequence
from math import isqrt

import numpy as np
from numpy.typing import NDArray

from epochal.sim.kernel.constants import HEADING_LENGTH, TILE
from epochal.sim.kernel.enums import Formation
from epochal.sim.kernel.records import Integers

HALF_TURN = 2**14
CIRCLE_MEMBERS_PER_RING_SQUARED = 64


def grid_offsets(count: int, columns: int, spacing_x: int, spacing_y: int) -> Integers:
    """Positions in rows, centred on (0, 0). A short last row is centred too."""
    row, column = np.divmod(np.arange(count), columns)
    rows = -(-count // columns)
    in_row = np.minimum(count - row * columns, columns)
    return np.column_stack([(2 * column + 1 - in_row) * spacing_x // 2, (2 * row + 1 - rows) * spacing_y // 2])


def square_side(count: int) -> int:
    """The side of the smallest square with at least `count` cells."""
    return isqrt(max(count, 1) - 1) + 1


def lies_on(ground: NDArray[np.bool_], positions: Integers) -> NDArray[np.bool_]:
    """Which positions are on the map and on a true tile of `ground`, which is indexed by row and column."""
    tiles = positions // TILE
    inside = np.asarray(((tiles >= 0) & (tiles < ground.shape[::-1])).all(axis=1))
    inside[inside] = ground[tiles[inside, 1], tiles[inside, 0]]
    return inside


def crowd_positions(ground: NDArray[np.bool_], centre: Integers, count: int, spacing: int) -> Integers:
    """The `count` points of a lattice through `centre` that are nearest to it and on `ground`, or all there are."""
    # An enclosed area may have too few points, and the lattice must then stop growing at its edge and not at the map's.
    lines = [np.flatnonzero(ground.any(axis=axis)) * TILE - centre[axis] for axis in (0, 1)]
    farthest = (int(abs(np.concatenate(lines)).max(initial=0)) + TILE) // spacing + 1
    radius = square_side(count) * 3 // 5 + 1
    while True:
        side = 2 * radius + 1
        offsets = grid_offsets(side * side, side, spacing, spacing)
        offsets = offsets[lies_on(ground, centre + offsets)]
        distances = (offsets * offsets).sum(axis=1)
        if np.count_nonzero(distances <= (radius * spacing) ** 2) >= count or radius >= farthest:
            return np.asarray(centre + offsets[np.argsort(distances, kind="stable")[:count]])
        radius = min(2 * radius, farthest)


def formation_offsets(formation: Formation, counts: Sequence[int], spacing: int, width_per_depth: float) -> Integers:
    """The offsets of a formation's members from its centre, as steps to the side and steps forward.

    The members come in parts of these sizes, from front to back. In a circle, that is from the outside in.
    """
    count = sum(counts)
    if formation == Formation.WEDGE:
        return _wedge(count, spacing)
    parts, extent = [], 0
    if formation == Formation.CIRCLE:
        for each in reversed(counts):
            parts.append(_circle(each, spacing, extent))
            extent = isqrt(int((parts[-1] ** 2).sum(axis=1).max())) + spacing
        return np.concatenate(parts[::-1])
    rows = square_side(count) if formation == Formation.LOOSE else max(isqrt(int(count / width_per_depth)), 1)
    for each in counts:
        block = grid_offsets(each, -(-count // rows), spacing, -spacing)
        parts.append(block + np.array([0, extent - block[0, 1]]))
        extent = int(parts[-1][-1, 1]) - spacing
    return np.asarray(np.concatenate(parts) - np.array([0, (extent + spacing) // 2]))


def direction(towards: Integers) -> Integers:
    """The vector scaled to `HEADING_LENGTH`. A zero vector gives the direction of the x axis."""
    distance = isqrt(int(towards @ towards))
    return towards * HEADING_LENGTH // distance if distance else np.array([HEADING_LENGTH, 0])


def rotate(offsets: Integers, forward: Integers) -> Integers:
    return np.asarray(offsets @ np.array([[-forward[1], forward[0]], forward]) // HEADING_LENGTH)


def assign_positions(positions: Integers, members: Integers, forward: Integers, per_rank: int) -> Integers:
    """The position for each member, matched front to front and left to left so that their paths do not cross."""
    shared = np.empty_like(positions)
    shared[_rank_order(members, forward, per_rank)] = positions[_rank_order(positions, forward, per_rank)]
    return shared


def _rank_order(positions: Integers, forward: Integers, per_rank: int) -> Integers:
    rank = np.empty(len(positions), np.int64)
    rank[np.argsort(-(positions @ forward), kind="stable")] = np.arange(len(positions)) // per_rank
    return np.lexsort((positions @ np.array([-forward[1], forward[0]]), rank))


def _wedge(count: int, spacing: int) -> Integers:
    ranks = (isqrt(8 * count - 7) + 1) // 2
    rank = np.repeat(np.arange(ranks), np.arange(1, ranks + 1))[:count]
    before = rank * (rank + 1) // 2
    in_rank = np.minimum(count - before, rank + 1)
    depth = rank * spacing
    return np.column_stack(
        [(2 * (np.arange(count) - before) + 1 - in_rank) * spacing // 2, depth.sum() // count - depth]
    )


def _circle(count: int, spacing: int, least_radius: int) -> Integers:
    """Offsets on one ring, or on several for a very large group."""
    rings = square_side(-(-count // CIRCLE_MEMBERS_PER_RING_SQUARED))
    index_in_ring, ring = np.divmod(np.arange(count), rings)
    per_ring = -(-count // rings)
    radius = max(per_ring * spacing * 113 // 710, 2 * spacing // 3, least_radius) + ring * spacing
    angle = index_in_ring * 2 * HALF_TURN // per_ring
    return np.column_stack(
        [radius * _sine(angle) // HEADING_LENGTH, radius * _sine(angle + HALF_TURN // 2) // HEADING_LENGTH]
    )


def _sine(angle: Integers) -> Integers:
    """Bhaskara's approximation, good to 0.2%, times `HEADING_LENGTH`. A library's sine differs between machines."""
    half_turns, within = np.divmod(angle, HALF_TURN)
    arch = within * (HALF_TURN - within)
    return np.asarray((1 - half_turns % 2 * 2) * (16 * arch * HEADING_LENGTH // (5 * HALF_TURN**2 - 4 * arch)))
