"""Pictures of a map from above, turned into a diamond to match the camera's default yaw."""

from collections.abc import Iterable, Sequence

import numpy as np
from PIL import Image, ImageDraw
from scipy import ndimage

from epochal.client.world.scene import Color, Land
from epochal.data.schema import GameRules
from epochal.sim.kernel.enums import TerrainKind
from epochal.sim.state import Columns

Dot = tuple[float, float, Color, float]
"""A position in tiles, a colour, and a radius in pixels."""

PICTURE_SIZE = (260, 182)
SPAN_LEAST_TILES = 60
OVERSAMPLING = 2
TERRAIN_COLORS = np.array([(104, 146, 70), (38, 88, 148), (128, 118, 104), (98, 172, 180)])
"""By `TerrainKind`."""
BEACH_COLOR, COAST_COLOR = (190, 178, 128), (56, 122, 168)
SITE_COLORS = {
    "wood": (36, 84, 44),
    "gold": (250, 214, 70),
    "stone": (205, 205, 200),
    "iron": (176, 104, 84),
    "fish": (190, 230, 240),
}
FOOD_COLOR = (226, 120, 170)
UNEXPLORED_COLOR = (30, 33, 42)
OUTLINED_RADIUS = 2


def ground_colors(land: Land) -> Columns:
    """Returns each tile's colour, by row and column."""
    is_land, is_deep = land.terrain == TerrainKind.LAND, land.terrain == TerrainKind.WATER
    colors = TERRAIN_COLORS[land.terrain]
    colors[is_land & ndimage.binary_dilation(is_deep | (land.terrain == TerrainKind.SHALLOWS))] = BEACH_COLOR
    colors[is_deep & ndimage.binary_dilation(~is_deep, iterations=2)] = COAST_COLOR
    relief = np.where(is_deep, 1, 1 + 0.05 * (land.levels - land.levels.mean()))
    return np.asarray(np.clip(colors * relief[..., None], 0, 255), np.uint8)


def site_colors(rules: GameRules, type_names: Sequence[str]) -> Columns:
    """Returns the colour that a resource site of each type would have."""
    jobs = (getattr(rules.types.get(name), "job", None) for name in type_names)
    return np.array([SITE_COLORS.get(job or "", FOOD_COLOR) for job in jobs], np.uint8)


def map_picture(tiles: Columns, dots: Iterable[Dot] = (), is_explored: Columns | None = None) -> Columns:
    """Draws tiles' colours as RGBA pixels. If only part of the map is explored, that part fills the picture."""
    is_shown = np.ones(tiles.shape[:2], bool) if is_explored is None or not is_explored.any() else is_explored
    rows, columns = np.nonzero(is_shown)
    across, down = columns - rows, columns + rows + 1
    span = max(np.ptp(across), np.ptp(down), min(SPAN_LEAST_TILES, sum(is_shown.shape) - 2)) + 2
    left, top = (across.min() + across.max() - span) / 2, (down.min() + down.max() - span) / 2
    width, height = (side * OVERSAMPLING for side in PICTURE_SIZE)
    shown = np.where(is_shown[..., None], tiles, UNEXPLORED_COLOR).astype(np.uint8)
    # From a pixel to its tile: x is half of down plus across, and y is half of down less across.
    step_x, step_y = span / width / 2, span / height / 2
    to_tile = (step_x, step_y, (top + left) / 2, -step_x, step_y, (top - left) / 2)
    image = Image.fromarray(shown).convert("RGBA").transform((width, height), Image.Transform.AFFINE, to_tile)
    draw = ImageDraw.Draw(image)
    for x, y, color, radius in dots:
        centre = ((x - y - left) / span * width, (x + y - top) / span * height)
        draw.circle(centre, radius * OVERSAMPLING, color, (8, 8, 10), OVERSAMPLING * (radius >= OUTLINED_RADIUS))
    return np.asarray(image.reduce(OVERSAMPLING))
