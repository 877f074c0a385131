"""The surface that is drawn, and that things stand on. The simulation knows only a level for each tile."""

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import ndimage

from epochal.client.world.scene import Floats, Land
from epochal.sim.terrain import Terrain

SAMPLES_PER_TILE = 2
TILES_PER_LEVEL = 0.7
WATER_HEIGHT = -0.12
CRAG_HEIGHT = 0.75
SLOPE_SOFTNESS_TILES = 0.8
SHORE_SOFTNESS_TILES = 0.7
CLIFF_SOFTNESS_TILES = 0.25
OVERALL_SOFTNESS_TILES = 4


class Ground:
    """Its grids are by row and column, with `SAMPLES_PER_TILE` steps to a tile and a sample on each edge of the map."""

    def __init__(self, land: Land) -> None:
        self.size = land.size
        is_cliff, is_water = land.terrain == Terrain.CLIFF, land.terrain == Terrain.WATER
        self.rock = sampled(is_cliff, CLIFF_SOFTNESS_TILES)
        self.water = sampled(is_water, SHORE_SOFTNESS_TILES)
        """Like `rock`, a share from 0 to 1. The shore is at a half."""
        levels = _stepped(land.levels, is_cliff) * TILES_PER_LEVEL
        rolling, sheer = sampled(levels, SLOPE_SOFTNESS_TILES), sampled(levels, CLIFF_SOFTNESS_TILES)
        dry = rolling + (sheer - rolling) * np.minimum(2 * self.rock, 1) + _crags(self.rock)
        self.heights: Floats = dry + (WATER_HEIGHT - dry) * np.minimum(2 * self.water, 1)
        """On a lake, that of the water. The bed is painted into it."""
        self.lowest, self.highest = float(self.heights.min()), float(self.heights.max())
        self._overall = sampled(levels, OVERALL_SOFTNESS_TILES)

    def height_at(self, x: ArrayLike, y: ArrayLike) -> Floats:
        """Beyond the map, it is that of the nearest edge."""
        return _between_samples(self.heights, x, y)

    def overall_height_at(self, x: ArrayLike, y: ArrayLike) -> Floats:
        """The lie of the land, without its cliffs and banks."""
        return _between_samples(self._overall, x, y)


def _between_samples(grid: Floats, x: ArrayLike, y: ArrayLike) -> Floats:
    places = np.array(np.broadcast_arrays(y, x), np.float32) * SAMPLES_PER_TILE
    found: Floats = ndimage.map_coordinates(grid, places.reshape(2, -1), order=1, mode="nearest")
    return found.reshape(places.shape[1:])


def sampled(tiles: NDArray[np.generic], softness_tiles: float) -> Floats:
    """A value for each tile, blurred onto the samples."""
    cells = np.pad(tiles.astype(np.float32).repeat(SAMPLES_PER_TILE, 0).repeat(SAMPLES_PER_TILE, 1), 1, "edge")
    corners = (cells[1:, 1:] + cells[1:, :-1] + cells[:-1, 1:] + cells[:-1, :-1]) / 4
    softened: Floats = ndimage.gaussian_filter(corners, softness_tiles * SAMPLES_PER_TILE, mode="nearest")
    return softened


def _stepped(levels: Floats, is_cliff: NDArray[np.bool_]) -> Floats:
    """Each cliff tile takes the level of the nearest open one, so the whole rise falls in the middle of the cliff."""
    if is_cliff.all() or not is_cliff.any():
        return levels
    rows, columns = ndimage.distance_transform_edt(is_cliff, return_distances=False, return_indices=True)
    stepped: Floats = levels[rows, columns]
    return stepped


def _crags(rock: Floats) -> Floats:
    """Rough rock, so that blocked ground stands out even where both its sides are level."""
    chance = np.random.default_rng(0)
    roughness = ndimage.maximum_filter(chance.random(rock.shape) ** 5, 2) * 0.7 + chance.uniform(0.35, 0.6, rock.shape)
    crags: Floats = (np.clip(2.5 * rock - 1.1, 0, 1) * roughness * CRAG_HEIGHT).astype(np.float32)
    return crags
