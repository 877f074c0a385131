"""TGA pictures, alone or inside an SST.

    u8 ID length, u8 colour map type, u8 type, u16 u16 u8 colour map, u16 u16 origin
    u16 width, u16 height, u8 depth, u8 flags
    the ID, then BGR or BGRA pixels

The game ignores the type and the colour map, and takes alpha from the depth. This reader does the same.
The facts are from EE-modders/SST-tool and Protryon/empire_earth_next.
"""

import struct
from typing import Any

import numpy as np
from construct import Container, Int8ul, Int16ul, this

from lastro.pipelines import Checked, Numbers, Opaque, Parsed, count_of, layout, record

HEADER_BYTES = 18
UNCOMPRESSED, RUN_LENGTH = 2, 10
RIGHT_TO_LEFT, TOP_DOWN = 0x10, 0x20
_SWAP_RED_AND_BLUE = [2, 1, 0, 3]
_IGNORED = {
    "colour_map_type": Int8ul,
    "type": Int8ul,
    "colour_map_first": Int16ul,
    "colour_map_length": Int16ul,
    "colour_map_depth": Int8ul,
    "x_origin": Int16ul,
    "y_origin": Int16ul,
}
_FIELDS = {
    "id_length": count_of("id", Int8ul),
    **_IGNORED,
    "width": Int16ul,
    "height": Int16ul,
    "depth": Checked(Int8ul, lambda depth, _: depth in (24, 32), "a depth of 24 or 32"),
    "flags": Int8ul,
    "id": Opaque(this.id_length),
    "pixels": Numbers("u1", this.height, this.width, this.depth // 8),
}
PICTURE = record(**_FIELDS)
FILE = record(**_FIELDS, trailing=Opaque())
FOREIGN_FILE = record(data=Opaque())
"""A paint program's TGA that the game cannot read."""


def read_tga(data: bytes) -> Parsed:
    return Parsed(*layout.read(FOREIGN_FILE if _is_foreign(data) else FILE, data))


def write_tga(value: Any) -> bytes:
    return layout.write(FILE if is_plain(value) else FOREIGN_FILE, value)


def is_plain(picture: Any) -> bool:
    """Whether it has the game's own form, the only one that is decoded and can be edited."""
    return "pixels" in picture


def colours_of(picture: Any) -> np.ndarray:
    """A picture's pixels as RGB or RGBA, with the top row first."""
    return _upright(picture)[..., _SWAP_RED_AND_BLUE[: picture.depth // 8]]


def paint(picture: Any, colours: np.ndarray, where: np.ndarray) -> None:
    """Sets the pixels that `where` selects. Both arrays have the top row first. Only shared channels are copied."""
    channels = min(picture.depth // 8, colours.shape[2])
    _upright(picture)[where, :channels] = colours[where][:, _SWAP_RED_AND_BLUE[:channels]]


def new_picture(colours: np.ndarray) -> Any:
    height, width, channels = colours.shape
    picture = Container(dict.fromkeys(_IGNORED, 0), width=width, height=height, depth=8 * channels, id=b"")
    pixels = colours[::-1, :, _SWAP_RED_AND_BLUE[:channels]]
    picture.update({"type": UNCOMPRESSED, "flags": 8 * (channels - 3), "pixels": pixels})
    return picture


def _upright(picture: Any) -> np.ndarray:
    rows, columns = 1 if picture.flags & TOP_DOWN else -1, -1 if picture.flags & RIGHT_TO_LEFT else 1
    return np.asarray(picture.pixels[::rows, ::columns])


def _is_foreign(data: bytes) -> bool:
    """Whether the game could not read this TGA. The type byte alone does not decide, since the game ignores it."""
    if len(data) < HEADER_BYTES:
        return False
    id_length, kind, width, height, depth = struct.unpack_from("<BxB9xHHB", data)
    is_short = len(data) < HEADER_BYTES + id_length + width * height * depth // 8
    return depth in (8, 15, 16) or (kind == RUN_LENGTH and depth in (24, 32) and is_short)
