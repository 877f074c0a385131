"""Scales a screenshot down to a size that a language model accepts."""

import io
from pathlib import Path

from PIL import Image

SIDE_PIXELS_MAX = 1_568
PNG_BYTES_MAX = 750_000


def read_picture(file: Path) -> tuple[bytes, str]:
    """The image's bytes and their media type. The file is not changed."""
    with Image.open(file) as opened:
        picture = opened.convert("RGB")
    picture.thumbnail((SIDE_PIXELS_MAX, SIDE_PIXELS_MAX))
    png = _save(picture, "png")
    return (png, "image/png") if len(png) <= PNG_BYTES_MAX else (_save(picture, "jpeg"), "image/jpeg")


def _save(picture: Image.Image, kind: str) -> bytes:
    buffer = io.BytesIO()
    picture.save(buffer, kind)
    return buffer.getvalue()
