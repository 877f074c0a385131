"""Converts a texture's pictures to Pillow images, and applies edited PNGs to them."""

import io
import struct
import warnings
from typing import Any

import numpy as np
from PIL import Image

from lastro.originals.empire_earth.textures import tga
from lastro.pipelines import BadInputError

FOREIGN_FORMATS = ("BMP", "JPEG", "DDS", "TGA")
PIXELS_MAX = 4096**2
"""The limit for a compressed picture, whose header can claim any size."""
_DECODING_ERRORS = OSError, ValueError, SyntaxError, NotImplementedError, struct.error, Image.DecompressionBombError


def as_image(picture: Any) -> Image.Image:
    """A picture as an RGB or RGBA image."""
    if tga.is_plain(picture):
        if not picture.pixels.size:
            raise BadInputError("has no pixels")
        return Image.fromarray(tga.colours_of(picture))
    image = _decode(picture.data, FOREIGN_FORMATS)
    if "alpha" in picture:
        image.putalpha(_decode(picture.alpha, FOREIGN_FORMATS).convert("L").resize(image.size))
    return image


def apply_png(data: bytes, original: Any, levels: list[Any]) -> None:
    """Copies the pixels that differ from `original` into the first of `levels`, and into the smaller mip levels.

    The PNG is compared with the original, so an unedited mip's PNG does not undo an edit made to a larger level.
    """
    edited, before = np.asarray(_decode(data, ("PNG",))), np.asarray(as_image(original))
    _check_fit(edited, before)
    channels = min(edited.shape[2], before.shape[2])
    changed = (edited[..., :channels] != before[..., :channels]).any(axis=2)
    if not changed.any():
        return
    if not all(map(tga.is_plain, levels)):
        raise BadInputError("belongs to a picture that is not an uncompressed TGA, and only those can be changed")
    tga.paint(levels[0], edited, changed)
    colours = tga.colours_of(levels[0])[..., :channels]
    for mip in (each for each in levels[1:] if each.pixels.size):
        planes = [_shrink(plane, mip) for plane in np.moveaxis(colours, 2, 0)]
        tga.paint(mip, np.dstack(planes).round().astype(np.uint8), _shrink(changed, mip) > 0)


def _check_fit(edited: np.ndarray, before: np.ndarray) -> None:
    if edited.shape[:2] != before.shape[:2]:
        found, expected = (f"{each.shape[1]} x {each.shape[0]}" for each in (edited, before))
        raise BadInputError(f"is {found}, and the picture that it replaces is {expected}; scale it to that")
    if before.shape[2] == 3 and (edited[..., 3:] < 255).any():
        raise BadInputError("has transparent pixels, and the picture that it replaces has no alpha; flatten it")


def _shrink(plane: np.ndarray, mip: Any) -> np.ndarray:
    return np.asarray(Image.fromarray(plane.astype(np.float32)).resize((mip.width, mip.height), Image.Resampling.BOX))


def _decode(data: bytes, formats: tuple[str, ...]) -> Image.Image:
    try:
        with warnings.catch_warnings(action="ignore"), Image.open(io.BytesIO(data), formats=formats) as image:
            if image.width * image.height > PIXELS_MAX:
                raise BadInputError(f"is {image.width} x {image.height}, over the limit of {PIXELS_MAX:,} pixels")
            return _eight_bit(image)
    except _DECODING_ERRORS:
        raise BadInputError(f"is not a readable {' or '.join(formats)} picture") from None


def _eight_bit(image: Image.Image) -> Image.Image:
    if not image.mode.startswith("I"):
        return image.convert("RGBA" if image.has_transparency_data else "RGB")
    # Pillow would clip 16-bit grey instead of scaling it.
    grey = np.asarray(image)
    alpha = [255 * (grey != image.info["transparency"])] if "transparency" in image.info else []
    return Image.fromarray(np.dstack([grey >> 8] * 3 + alpha).astype(np.uint8))
