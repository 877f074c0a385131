"""A software rasteriser that draws models as icons for the HUD. It uses only NumPy, so it needs no OpenGL."""

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw, ImageFilter

from epochal.client.art.model import Mesh, Model
from epochal.client.art.modelling.shapes import Reals, face_normals
from epochal.client.art.symbols import DARK, SIDE, Symbol
from epochal.client.world.scene import Color, EntityAction

Indices = NDArray[np.intp]
Subject = Model | Symbol

SAMPLES_PER_SIDE = 2
MARGIN = 0.04
SYMBOL_SAMPLES_PER_SIDE = 4
EMBLEM_SHARE, LARGE_EMBLEM_SHARE = 0.6, 0.4
LARGE_FROM_PIXELS = 100
"""In a portrait this large the building can be recognised, so its emblem covers less of it."""
BEARING, ELEVATION = np.radians(32), np.radians(24)
FLAT_BEARING, FLAT_ELEVATION = np.radians(42), np.radians(44)
FLAT_HEIGHT_SHARE = 0.45
"""A model that is lower than this share of its length or span, such as a plane, is seen from higher up."""
SUN = np.array([0.36, 0.56, 0.75])
SUNLIGHT, SKYLIGHT = np.array([0.62, 0.57, 0.48]), np.array([0.52, 0.54, 0.60])


def view(bearing: float, elevation: float) -> Reals:
    """Returns the rotation from world axes to right, down and towards an eye in this direction."""
    across = np.array([np.sin(bearing), -np.cos(bearing), 0])
    towards = np.array([np.cos(bearing) * np.cos(elevation), np.sin(bearing) * np.cos(elevation), np.sin(elevation)])
    return np.stack([across, np.cross(towards, across), towards], axis=1)


def portrait(subject: Subject, color: Color, side_pixels: int) -> Image.Image:
    """A symbol, or a model with its emblem, filling a transparent square."""
    if not isinstance(subject, Model):
        return _draw_symbol(subject, side_pixels)
    image = _draw_model(subject, color, side_pixels)
    if subject.emblem:
        side = max(round(side_pixels * (EMBLEM_SHARE if side_pixels < LARGE_FROM_PIXELS else LARGE_EMBLEM_SHARE)), 1)
        image.alpha_composite(_draw_symbol(subject.emblem, side), (0, side_pixels - side))
    return image


def _draw_symbol(symbol: Symbol, side_pixels: int) -> Image.Image:
    """Draws it with a dark outline, so that it shows on any background."""
    side = side_pixels * SYMBOL_SAMPLES_PER_SIDE
    outline = max(SYMBOL_SAMPLES_PER_SIDE + 1, side // 32)
    scale = max(side - 2 * outline, 1) / SIDE
    image = Image.new("RGBA", (side, side), (*DARK, 0))
    pen = ImageDraw.Draw(image)
    for stroke in symbol:
        points, radius = (
            [(outline + x * scale, outline + y * scale) for x, y in stroke.points],
            stroke.width * scale / 2,
        )
        if not radius:
            pen.polygon(points, stroke.color)
            continue
        pen.line(points, stroke.color, round(2 * radius))
        for x, y in points:
            pen.ellipse((x - radius, y - radius, x + radius, y + radius), stroke.color)
    spread = image.getchannel("A").filter(ImageFilter.BoxBlur(outline))
    image.putalpha(spread.point(lambda alpha: min(12 * alpha, 255)))
    return image.reduce(SYMBOL_SAMPLES_PER_SIDE)


def _draw_model(model: Model, color: Color, side_pixels: int) -> Image.Image:
    """Draws it at rest, from the front right."""
    mesh = model.levels[0]
    points = mesh.frames[mesh.clips[EntityAction.IDLE].first].astype(np.float64)
    points[:, 2] = points[:, 2].clip(0)  # Foundations are underground.
    length, span, height = np.ptp(points, axis=0)
    is_flat = height < FLAT_HEIGHT_SHARE * max(length, span)
    seen = points @ (view(FLAT_BEARING, FLAT_ELEVATION) if is_flat else view(BEARING, ELEVATION))
    low, high = seen.min(axis=0), seen.max(axis=0)
    side = side_pixels * SAMPLES_PER_SIDE
    scale = side * (1 - 2 * MARGIN) / max((high - low)[:2].max(), 1e-6)
    return draw(mesh, points, (seen - (low + high) / 2) * scale + side / 2, color, side).reduce(SAMPLES_PER_SIDE)


def draw(mesh: Mesh, points: Reals, seen: Reals, color: Color, side: int) -> Image.Image:
    """Rasterises one pose.

    `points` are its vertices in the world, and `seen` the same in pixels, with nearness as z.
    """
    triangles = mesh.triangles[face_normals(seen[mesh.triangles])[:, 2] > 1e-6]
    corners = seen[triangles]
    face, x, y = _covered(corners, side)
    # A value at the three corners, times this, is its plane: the change along x, along y, and the value at 0.
    planes = np.linalg.inv(np.dstack([corners[..., :2], np.ones(corners.shape[:2])]))

    def spread(values: NDArray[np.floating]) -> Reals:
        along_x, along_y, start = (planes @ values).transpose(1, 2, 0).take(face, axis=2)
        return np.asarray(along_x * (x + 0.5) + along_y * (y + 0.5) + start)

    texels = np.full((len(face), 4), 255, np.uint8)
    if mesh.texture is not None and mesh.uvs is not None:
        rows, columns = mesh.texture.shape[:2]
        across, down = spread(mesh.uvs[triangles]) % 1
        texels = mesh.texture[(down * rows).astype(int) % rows, (across * columns).astype(int) % columns]
    nearness = np.where(texels[:, 3] >= 128, spread(corners[..., 2:])[0], np.nan)
    nearest = np.full(side * side, -np.inf)
    np.fmax.at(nearest, y * side + x, nearness)
    shown = nearness == nearest[y * side + x]
    face, x, y = face[shown], x[shown], y[shown]

    paint = spread(mesh.colors[triangles] / 255)
    own = paint[:3] * texels[shown, :3].T / 255
    tinted = own * 255 * (1 - paint[3]) + np.array(color)[:, None] * own.max(axis=0) * paint[3]
    pixels = np.zeros((side, side, 4), np.uint8)
    pixels[y, x, :3] = (tinted.T * _light(points[triangles])[face]).clip(0, 255)
    pixels[y, x, 3] = 255
    return Image.fromarray(pixels)


def _light(corners: Reals) -> Reals:
    normals = face_normals(corners)
    facing = normals @ SUN / np.linalg.norm(normals, axis=1)
    return np.asarray(SKYLIGHT + facing.clip(0)[:, None] * SUNLIGHT)


def _covered(corners: Reals, side: int) -> tuple[Indices, Indices, Indices]:
    """The face, column and row of every pixel centre inside every triangle."""
    face, y = _spans(corners[..., 1].min(axis=1), corners[..., 1].max(axis=1), side)
    start = corners[face]
    edge = np.roll(start, -1, axis=1) - start
    with np.errstate(divide="ignore", invalid="ignore"):
        share = (y[:, None] + 0.5 - start[..., 1]) / edge[..., 1]
        crossings = np.where((share >= 0) & (share <= 1), start[..., 0] + share * edge[..., 0], np.nan)
    row, x = _spans(np.fmin.reduce(crossings, axis=1, initial=side), np.fmax.reduce(crossings, axis=1, initial=0), side)
    return face[row], x, y[row]


def _spans(low: Reals, high: Reals, side: int) -> tuple[Indices, Indices]:
    """Returns, for each pixel centre between a low and its high, the index of that pair and the pixel."""
    first, end = (np.ceil(bound - 0.5).clip(0, side).astype(np.intp) for bound in (low, high))
    counts = (end - first).clip(0)
    owner = np.repeat(np.arange(len(counts)), counts)
    return owner, np.arange(len(owner)) + (first + counts - counts.cumsum())[owner]
