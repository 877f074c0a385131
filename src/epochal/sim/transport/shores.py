"""Finds the places where a transport's region meets that of its passengers."""

import numpy as np
from numpy.typing import NDArray

from epochal.sim.coordinates import squared_distances
from epochal.sim.kernel.constants import GRID_TILES, HALF_TILE, STRIDE, TILE
from epochal.sim.kernel.records import Integers, as_array
from epochal.sim.kernel.tiles import SIDE_STEPS, tile_of
from epochal.sim.state import GameState


def region_labels(state: GameState, mover: int) -> Integers:
    """The mover's region of each tile, by tile number. That of a closed tile is 0."""
    labels = as_array(state.world.regions)[state.world.region_layer[mover] * GRID_TILES :]
    return labels[: tile_of(0, state.counters.height_tiles + 1)]


def tiles_with_room(labels: Integers, tiles_min: int) -> NDArray[np.bool_]:
    """A mask of the open tiles whose regions have at least this size."""
    return np.asarray((labels > 0) & (np.bincount(labels)[labels] >= tiles_min))


def shore_points(ours: NDArray[np.bool_], theirs: NDArray[np.bool_]) -> Integers:
    """The centres of each pair of neighbouring tiles, of which the first is in `ours` and the second in `theirs`."""
    tiles = np.flatnonzero(theirs)
    return centres(np.concatenate([np.column_stack([tiles + step, tiles])[ours[tiles + step]] for step in SIDE_STEPS]))


def centres(tiles: Integers) -> Integers:
    return np.asarray(np.stack([tiles % STRIDE - 1, tiles // STRIDE - 1], axis=-1) * TILE + HALF_TILE)


def distances(points: Integers, origin: Integers) -> Integers:
    return np.asarray(np.sqrt(squared_distances(points, origin)).astype(np.int64))
