"""Packs the images of a model's materials into one texture atlas, so that the model is drawn in one call."""

import io
import warnings
from collections.abc import Sequence
from math import ceil, sqrt
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from epochal.client.art.exported.gltf import Reals
from epochal.data.errors import GameError

Pixels = NDArray[np.uint8]

ATLAS_SIDE_MAX = 1024
PICTURE_SIDE_MAX = 4096
PICTURES_MAX = 36
MARGIN_PIXELS = 8
"""Padding round each image, so that the first mip levels do not bleed into its neighbours."""
REPEATS_MAX = 1000
CUT_OUT_BELOW = 128


class AtlasImage(NamedTuple):
    """A material's encoded image."""

    picture: bytes | None
    """A PNG or a JPEG, or None for plain white."""
    is_opaque: bool


def pack(images: Sequence[AtlasImage], positions: Sequence[Reals]) -> tuple[Pixels, Reals]:
    """Takes each surface's image and texture coordinates.

    Returns the atlas, and all the coordinates remapped into it.
    """
    distinct = list(dict.fromkeys(images))
    if len(distinct) > PICTURES_MAX:
        raise GameError(f"it has {len(distinct)} pictures, which is over the limit of {PICTURES_MAX}")
    columns = ceil(sqrt(len(distinct)))
    # A picture repeats, so a surface may move by whole pictures to lie near the first.
    near = [each - np.floor(each.min(axis=0)) for each in positions]
    cells = []
    for image in distinct:
        reach = np.max([each.max(axis=0) for each, own in zip(near, images, strict=True) if own == image], axis=0)
        cells.append(_cell(_decode(image), np.maximum(reach, 1), ATLAS_SIDE_MAX // columns - 2 * MARGIN_PIXELS))

    height, width, _ = np.max([pixels.shape for pixels, _ in cells], axis=0)
    atlas = np.zeros((ceil(len(cells) / columns) * height, columns * width, 4), np.uint8)
    corners = [(number % columns * width, number // columns * height) for number in range(len(cells))]
    for (left, top), (pixels, _) in zip(corners, cells, strict=True):
        spare = (0, height - pixels.shape[0]), (0, width - pixels.shape[1]), (0, 0)
        atlas[top : top + height, left : left + width] = np.pad(pixels, spare, mode="edge")
    numbers = map(distinct.index, images)
    moved = [each * cells[number][1] + corners[number] for each, number in zip(near, numbers, strict=True)]
    return atlas, (np.concatenate(moved) + MARGIN_PIXELS) / atlas.shape[1::-1]


def _cell(picture: Image.Image, repeats: Reals, side_max: int) -> tuple[Pixels, tuple[int, int]]:
    """Returns the image tiled, shrunk to fit and padded, and the size of one repeat."""
    if not (repeats <= REPEATS_MAX).all():
        raise GameError(f"a texture repeats over {REPEATS_MAX:,} times, or has coordinates that are not numbers")
    repeats = np.minimum(repeats, side_max)
    width, height = np.minimum(picture.size, side_max // repeats).astype(int).tolist()
    # Band by band, or Pillow would blacken what is cut out.
    bands = [band.resize((width, height), Image.Resampling.BOX) for band in picture.split()]
    columns, rows = (
        np.arange(-MARGIN_PIXELS, ceil(side * count) + MARGIN_PIXELS) % side
        for side, count in zip((width, height), repeats, strict=True)
    )
    return np.dstack([np.asarray(band) for band in bands])[np.ix_(rows, columns)], (width, height)


def _decode(image: AtlasImage) -> Image.Image:
    if image.picture is None:
        return Image.new("RGBA", (1, 1), "white")
    too_large = GameError(f"a picture is over the limit of {PICTURE_SIDE_MAX:,} pixels a side")
    try:
        with warnings.catch_warnings(action="ignore", category=Image.DecompressionBombWarning):
            opened = Image.open(io.BytesIO(image.picture), formats=("PNG", "JPEG"))
        if max(opened.size) > PICTURE_SIDE_MAX:
            raise too_large
        picture = opened.convert("RGBA")
    except Image.DecompressionBombError:
        raise too_large from None
    except (OSError, SyntaxError):
        raise GameError("a picture is damaged, or is neither a PNG nor a JPEG") from None
    # Alpha that would hide the whole picture is taken to mean something else.
    if image.is_opaque or np.asarray(picture.getchannel("A")).max() < CUT_OUT_BELOW:
        picture.putalpha(255)
    return picture
