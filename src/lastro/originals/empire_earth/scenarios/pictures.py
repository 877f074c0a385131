"""Draws the terrain as pictures, with the grid's first row at the top."""

from typing import Any

import numpy as np
from PIL import Image

from lastro.originals.empire_earth.scenarios.terrain import diamond
from lastro.pipelines import Output

PICTURE_PIXELS_MIN = 512
LEVEL_MAX = 2**16 - 1
SLOPE_SHADE = 0.45
DEEP_WATER_HEIGHT = -4
SHALLOW_COLOUR, DEEP_COLOUR = np.array([88, 156, 200]), np.array([20, 52, 112])
# These tell neighbouring rows of `dbterrain` apart. They are not the game's colours.
LAND_COLOURS = np.array(
    [(104, 148, 72), (196, 180, 124), (64, 112, 60), (144, 116, 80), (148, 168, 88), (140, 140, 136), (208, 208, 196)]
)


def export_terrain(terrain: Any, out: Output) -> dict[str, Any]:
    """Write the pictures, and return the sizes and the scale that are needed to interpret them."""
    tiles, is_tile = _on_grid(terrain, terrain.tiles["terrain"], of_points=False)
    with np.errstate(invalid="ignore"):
        heights, is_point = _on_grid(terrain, terrain.points["height"].astype(float), of_points=True)
    is_point &= np.isfinite(heights)
    heights[~is_point] = 0
    picture = _picture(tiles, is_tile, heights)
    out.png(".terrain.png", picture)
    out.thumbnail(picture)
    out.png(".tiles.png", Image.fromarray(np.dstack([tiles, is_tile * np.uint8(255)])))
    levels, scale = _levels(heights, is_point)
    out.png(".heights.png", Image.fromarray(levels))
    sizes = {name: terrain[name] for name in ("side_a", "side_b", "k", "default_terrain")}
    return sizes | {"tiles": len(terrain.tiles), "points": len(terrain.points), "height_map": scale}


def _on_grid(terrain: Any, values: np.ndarray, *, of_points: bool) -> tuple[np.ndarray, np.ndarray]:
    is_stored = diamond(terrain.side_a, terrain.side_b, of_points=of_points)
    grid = np.zeros(is_stored.shape, values.dtype)
    grid[is_stored] = values
    return grid, is_stored


def _levels(heights: np.ndarray, is_point: np.ndarray) -> tuple[np.ndarray, dict[str, float]]:
    """16-bit levels, where a height is `offset + scale * level`. Level 0 means that there is no height."""
    known = heights[is_point] if is_point.any() else np.zeros(1)
    lowest, scale = float(known.min()), float(np.ptp(known)) / (LEVEL_MAX - 1) or 1.0
    levels = np.where(is_point, np.rint((heights - lowest) / scale) + 1, 0)
    return levels.astype(np.uint16), {"offset": lowest - scale, "scale": scale, "no_height": 0}


def _picture(tiles: np.ndarray, is_tile: np.ndarray, heights: np.ndarray) -> Image.Image:
    """Land is lit from the top left, and water is darker where it is deeper."""
    middle = (heights[:-1, :-1] + heights[:-1, 1:] + heights[1:, :-1] + heights[1:, 1:])[..., None] / 4
    light = np.clip(1 + SLOPE_SHADE * (heights[1:, 1:] - heights[:-1, :-1]), 0.55, 1.2)[..., None]
    water = SHALLOW_COLOUR + (DEEP_COLOUR - SHALLOW_COLOUR) * np.clip(middle / DEEP_WATER_HEIGHT, 0, 1)
    colours = np.where(middle < 0, water, LAND_COLOURS[tiles % len(LAND_COLOURS)] * light).astype(np.uint8)
    picture = Image.fromarray(np.dstack([colours, is_tile * np.uint8(255)]))
    side = len(tiles) * -(-PICTURE_PIXELS_MIN // len(tiles))
    return picture.resize((side, side), Image.Resampling.NEAREST)
