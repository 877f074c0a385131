"""Generates the ground's textures from noise and from the heightmap."""

from functools import cache

import numpy as np
from numpy.typing import NDArray
from scipy import fft, ndimage

from epochal.client.render.frustum import SUN
from epochal.client.world.ground_surface import SAMPLES_PER_TILE, Ground
from epochal.client.world.scene import Floats

Texels = NDArray[np.uint8]

SUNLIGHT, ROCK, WATER, DRYNESS = range(4)
"""The channels of `terrain_map`."""
GRAIN_SIDE = 512
RIPPLE_SIDE = 256
RELIEF = 1.7
"""Slopes are lit as if this much steeper, or gentle hills would not show from above."""
SHADE_REACH_SAMPLES = 10
SHELF_TILES, OCEAN_TILES = 1.6, 4.5
SHALLOWS_DEPTH, COAST_DEPTH, SHELF_DEPTH = 0.15, 0.4, 0.72
"""Shares of the depth of the open sea. Deep water starts well below the shallows, so that a ford is plain to see."""
BEACH_WIDTH = 0.62


@cache
def grain() -> Texels:
    """Returns a tiling detail texture.

    Its channels are the brightness of grass, soil and rock, and noise that roughens their borders.
    """
    noise = _Noise((GRAIN_SIDE, GRAIN_SIDE), seed=1)
    blades = noise((1.3, 0.55)) * (noise(5) > 0) + noise((0.55, 1.3)) * 0.6
    grass = 0.075 * blades + 0.055 * noise(3) + 0.05 * noise(11)
    pebbles = np.clip(noise(1.7) - 1.9, 0, 0.4)
    soil = 0.04 * noise(0.7) + 0.04 * noise(4) + 0.04 * noise(14) + 0.9 * pebbles - 0.6 * np.roll(pebbles, -2, axis=1)
    cracks = np.exp(-((noise((9, 17)) / 0.07) ** 2))
    rock = 0.04 * noise(0.8) + 0.04 * noise((2, 6)) + 0.05 * noise((9, 22)) - 0.13 * cracks
    blotches = 0.13 * noise(15) + 0.08 * noise(5) + 0.05 * noise(1.5)
    return _texels(*(0.5 + channel for channel in (grass, soil, rock, blotches)))


@cache
def ripples() -> Texels:
    """Returns a tiling water texture. Its channels are the two slopes of small waves, their height, and slow swirls."""
    noise = _Noise((RIPPLE_SIDE, RIPPLE_SIDE), seed=2)
    waves = noise((2, 4)) + 1.5 * noise(7)
    slopes = [np.roll(waves, 1, axis) - np.roll(waves, -1, axis) for axis in (1, 0)]
    return _texels(*(0.5 + 0.15 * channel / channel.std() for channel in (*slopes, waves, noise(18))))


def terrain_map(ground: Ground) -> Texels:
    """Returns a texel for each heightmap sample. In `WATER` the shore is at a half, and higher values are deeper."""
    south, east = np.gradient(ground.heights * RELIEF, 1 / SAMPLES_PER_TILE)
    facing = (SUN[2] - east * SUN[0] - south * SUN[1]) / np.sqrt(1 + east**2 + south**2)
    steep = np.clip(np.hypot(east, south) / RELIEF - 0.8, 0, 1)
    offshore, ocean = (
        ndimage.gaussian_filter(ground.water, tiles * SAMPLES_PER_TILE, mode="nearest")
        for tiles in (SHELF_TILES, OCEAN_TILES)
    )
    noise = _Noise(ground.heights.shape, seed=3)
    deep = COAST_DEPTH + (SHELF_DEPTH - COAST_DEPTH) * offshore**3 + (1 - SHELF_DEPTH) * ocean**4
    depth = SHALLOWS_DEPTH + (deep - SHALLOWS_DEPTH) * np.clip(
        2 * ground.deep_water / np.maximum(ground.water, 0.01) - 0.7, 0, 1
    )
    # The sea has a wider beach than a pond.
    beach = BEACH_WIDTH * np.minimum(offshore, 0.5) * np.minimum(0.4 + 2.4 * ocean, 1.5)
    shore = np.maximum(np.minimum(ground.water, 0.5), beach)
    water = shore + np.clip(ground.water - 0.5, 0, 0.5) * depth
    upland = np.tanh((ground.heights - ground.heights.mean()) / 2)
    dryness = 0.5 + 0.13 * noise(13) + 0.07 * noise(3.5) + 0.05 * noise(1) + 0.22 * upland - 0.4 * offshore
    return _texels(facing * _terrain_shadow(ground.heights), np.maximum(ground.rock, steep), water, dryness)


def _terrain_shadow(heights: Floats) -> Floats:
    """Returns 1 where the sun reaches the ground and 0 where hills shade it. The sun never moves."""
    rows, columns = heights.shape
    padded = np.pad(heights, SHADE_REACH_SAMPLES, "edge")
    blocked = np.zeros_like(heights)
    for step in range(1, SHADE_REACH_SAMPLES + 1):
        east, south, rise = (SUN / np.hypot(*SUN[:2]) * step).tolist()
        top, left = SHADE_REACH_SAMPLES + round(south), SHADE_REACH_SAMPLES + round(east)
        over = padded[top : top + rows, left : left + columns] - heights - rise / SAMPLES_PER_TILE
        blocked = np.maximum(blocked, over)
    clear: Floats = 1 - np.minimum(4 * blocked, 1)
    return clear


class _Noise:
    """Each call gives a new field that wraps round, with mean 0 and deviation 1."""

    def __init__(self, shape: tuple[int, ...], seed: int) -> None:
        self._shape, self._generator = shape, np.random.default_rng(seed)
        self._padded = [fft.next_fast_len(max(side, 256), real=True) for side in shape]

    def __call__(self, softness: float | tuple[float, float]) -> Floats:
        spectrum = fft.rfft2(self._generator.standard_normal(self._padded, np.float32))
        field = fft.irfft2(ndimage.fourier_gaussian(spectrum, softness, self._padded[1]), self._padded)
        normal: Floats = ((field - field.mean()) / field.std())[: self._shape[0], : self._shape[1]]
        return normal


def _texels(*channels: NDArray[np.floating]) -> Texels:
    texels: Texels = (np.clip(np.dstack(channels), 0, 1) * 255).round().astype(np.uint8)
    return texels
