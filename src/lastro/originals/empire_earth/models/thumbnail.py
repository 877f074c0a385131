"""Renders a thumbnail of a model's first frame, with flat shading and the painter's algorithm."""

from collections.abc import Iterator

import numpy as np
from PIL import Image, ImageDraw

from lastro.originals.empire_earth.models.appearance import Appearance
from lastro.originals.empire_earth.models.parts import MeshSurface, ModelPart
from lastro.pipelines.export_folder import THUMBNAIL_PIXELS

SIDE_PIXELS = 2 * THUMBNAIL_PIXELS
"""Twice the final size, so that shrinking it smooths the edges."""
VIEW = np.array([[-0.8, 0.0, -0.6], [-0.3, 0.866, 0.4], [0.52, 0.5, -0.693]])
"""Right, up and towards the eye, which is ahead of the model, to its right and above it."""
QUARTER_TURN = np.array([[0, 0, 1], [0, 1, 0], [-1, 0, 0]])
"""Brings the corner between +X and +Z to where the eye is."""
OPEN_SHARE = 0.1
LIGHT = np.array([-0.36, 0.6, 0.714])
UNTEXTURED_GREY = 200


def thumbnail_of(root: ModelPart, appearance: Appearance) -> Image.Image | None:
    """The picture, or None if there is nothing to draw."""
    placed = list(_world_triangles(root, np.eye(4)))
    if not placed:
        return None
    corners = np.concatenate([each for _, each in placed])
    corners = corners @ (VIEW @ QUARTER_TURN if _is_open_ahead(corners) else VIEW).T
    normals = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
    shades = 0.45 + 0.55 * np.abs(normals @ LIGHT) / np.maximum(np.linalg.norm(normals, axis=1), 1e-30)
    colours = np.concatenate([_colours(surface, appearance) for surface, _ in placed]) * shades[:, None]
    # Back faces go first, so that they show only where the model is open.
    order = np.lexsort([corners[..., 2].sum(axis=1), normals[:, 2] > 0])
    picture = Image.new("RGBA", (SIDE_PIXELS, SIDE_PIXELS))
    draw = ImageDraw.Draw(picture)
    for outline, colour in zip(_fitted(corners)[order].tolist(), colours[order].astype(int).tolist(), strict=True):
        draw.polygon(outline, tuple(colour))
    return picture


def _is_open_ahead(corners: np.ndarray) -> bool:
    """Whether more surface faces back than ahead, as on a building or a tree. A closed mesh has as much of each."""
    backward = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])[:, 2]
    return bool(backward.sum() > OPEN_SHARE * np.abs(backward).sum())


def _world_triangles(part: ModelPart, parent: np.ndarray) -> Iterator[tuple[MeshSurface, np.ndarray]]:
    matrix = parent @ part.matrices[0]
    for surface in part.surfaces:
        yield surface, (surface.positions[0] @ matrix[:3, :3].T + matrix[:3, 3])[surface.triangles]
    for child in part.children:
        yield from _world_triangles(child, matrix)


def _colours(surface: MeshSurface, appearance: Appearance) -> np.ndarray:
    """The colour at the middle of each triangle."""
    colours = np.full((len(surface.triangles), 3), UNTEXTURED_GREY)
    if (number := appearance.image_number(surface.image)) is not None:
        image = appearance.images[number]
        x, y = (np.floor(surface.uvs[surface.triangles].mean(axis=1) * image.size).astype(np.int64) % image.size).T
        colours = np.asarray(image)[y, x, :3]
    return np.asarray(colours * np.array(surface.tint))


def _fitted(corners: np.ndarray) -> np.ndarray:
    points = corners[..., :2].reshape(-1, 2) * (1, -1)
    low, high = points.min(axis=0), points.max(axis=0)
    scale = 0.94 * SIDE_PIXELS / max((high - low).max(), 1e-30)
    return np.asarray((points - (low + high) / 2) * scale + SIDE_PIXELS / 2).reshape(-1, 6)
