"""The smooth heightmap that is drawn and that entities stand on. The simulation has only a level for each tile."""

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import ndimage

from epochal.client.world.scene import Floats, Land
from epochal.sim.kernel.enums import TerrainKind

SAMPLES_PER_TILE = 2
TILES_PER_LEVEL = 0.7
WATER_HEIGHT = -0.12
CRAG_HEIGHT = 0.75
SLOPE_SOFTNESS_TILES = 0.8
SHORE_SOFTNESS_TILES = 0.7
CLIFF_SOFTNESS_TILES = 0.25
SMOOTHED_SOFTNESS_TILES = 4
LEVEL_FLIGHT_ALTITUDE = 1.8
"""From this altitude an aircraft follows the smoothed ground, and so glides over cliffs."""


class Ground:
    """The heightmap, with rock and water masks.

    Its grids are indexed by row and column, with `SAMPLES_PER_TILE` samples to a tile and one on each edge of the map.
    """

    def __init__(self, land: Land) -> None:
        self.size = land.size
        is_cliff, is_deep = land.terrain == TerrainKind.CLIFF, land.terrain == TerrainKind.WATER
        self.rock = _resample(is_cliff, CLIFF_SOFTNESS_TILES)
        self.deep_water = _resample(is_deep, SHORE_SOFTNESS_TILES)
        self.water = self.deep_water + _resample(land.terrain == TerrainKind.SHALLOWS, SHORE_SOFTNESS_TILES)
        """Like `rock`, a share from 0 to 1. The shore is at a half."""
        levels = _level_cliff_tiles(land.levels, is_cliff) * TILES_PER_LEVEL
        rolling, sheer = _resample(levels, SLOPE_SOFTNESS_TILES), _resample(levels, CLIFF_SOFTNESS_TILES)
        dry = rolling + (sheer - rolling) * np.minimum(2 * self.rock, 1) + _crags(self.rock)
        self.heights: Floats = dry + (WATER_HEIGHT - dry) * np.minimum(2 * self.water, 1)
        """On water this is the surface. The shader paints the bed into it."""
        self.lowest, self.highest = float(self.heights.min()), float(self.heights.max())
        self.smoothed_heights = _resample(levels, SMOOTHED_SOFTNESS_TILES)

    def height_at(self, x: ArrayLike, y: ArrayLike) -> Floats:
        """Returns the interpolated height. Beyond the map, it is the height at the nearest edge."""
        return _interpolate(self.heights, x, y)

    def smoothed_height_at(self, x: ArrayLike, y: ArrayLike) -> Floats:
        """Returns the height with cliffs and banks smoothed away."""
        return _interpolate(self.smoothed_heights, x, y)

    def height_above(self, x: Floats, y: Floats, altitudes: Floats) -> Floats:
        """Returns the height of things at these altitudes."""
        heights = self.height_at(x, y)
        if len(rows := np.flatnonzero(altitudes)):
            shares = np.clip(altitudes[rows] / LEVEL_FLIGHT_ALTITUDE, 0, 1)
            heights[rows] += altitudes[rows] + shares * (self.smoothed_height_at(x[rows], y[rows]) - heights[rows])
        return heights


def _interpolate(grid: Floats, x: ArrayLike, y: ArrayLike) -> Floats:
    positions = np.array(np.broadcast_arrays(y, x), np.float32) * SAMPLES_PER_TILE
    found: Floats = ndimage.map_coordinates(grid, positions.reshape(2, -1), order=1, mode="nearest")
    return found.reshape(positions.shape[1:])


def _resample(tiles: NDArray[np.generic], softness_tiles: float) -> Floats:
    """Upsamples a grid of tiles to the heightmap's resolution, and blurs it."""
    cells = np.pad(tiles.astype(np.float32).repeat(SAMPLES_PER_TILE, 0).repeat(SAMPLES_PER_TILE, 1), 1, "edge")
    corners = (cells[1:, 1:] + cells[1:, :-1] + cells[:-1, 1:] + cells[:-1, :-1]) / 4
    softened: Floats = ndimage.gaussian_filter(corners, softness_tiles * SAMPLES_PER_TILE, mode="nearest")
    return softened


def _level_cliff_tiles(levels: Floats, is_cliff: NDArray[np.bool_]) -> Floats:
    """Each cliff tile takes the level of the nearest open one, so the whole rise falls in the middle of the cliff."""
    if is_cliff.all() or not is_cliff.any():
        return levels
    rows, columns = ndimage.distance_transform_edt(is_cliff, return_distances=False, return_indices=True)
    stepped: Floats = levels[rows, columns]
    return stepped


def _crags(rock: Floats) -> Floats:
    """Rough rock, so that blocked ground stands out even where both its sides are level."""
    rng = np.random.default_rng(0)
    roughness = ndimage.maximum_filter(rng.random(rock.shape) ** 5, 2) * 0.7 + rng.uniform(0.35, 0.6, rock.shape)
    crags: Floats = (np.clip(2.5 * rock - 1.1, 0, 1) * roughness * CRAG_HEIGHT).astype(np.float32)
    return crags
