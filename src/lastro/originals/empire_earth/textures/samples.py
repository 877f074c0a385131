"""Generates sample textures. Each is a grid of swatches, from which the sample models take their colours."""

import numpy as np
from construct import Container

from lastro.originals.empire_earth.textures import sst, tga

SWATCHES = {
    "skin": (224, 172, 128),
    "wood": (132, 88, 48),
    "steel": (160, 168, 176),
    "olive": (96, 112, 64),
    "leaf": (56, 136, 56),
    "stone": (184, 176, 156),
    "tile": (176, 72, 48),
    "black": (40, 40, 44),
    "white": (232, 232, 224),
}
GRID = 3
"""Swatches along each side."""
RETAIL_COUNTS = 2095, 31
SMALL_COUNTS = 12, 2
"""The numbers of SST and TGA files, in a full and in a small sample."""
GRAIN_LEVELS = 20
"""How many shades a swatch has, which decides how well it compresses."""
FOOTER = bytes(8) + b"TRUEVISION-XFILE.\0"


def texture_stem(number: int) -> str:
    return f"textures/swatches_{number:04}"


def samples(generator: np.random.Generator, *, is_full: bool) -> dict[str, bytes]:
    sst_count, tga_count = RETAIL_COUNTS if is_full else SMALL_COUNTS
    sides = generator.choice([64, 128, 256] if is_full else [32, 64, 64], sst_count + tga_count, p=[0.48, 0.43, 0.09])
    files = {f"{texture_stem(each)}.sst": _sst(generator, each, int(sides[each])) for each in range(sst_count)}
    for number in range(sst_count, sst_count + tga_count):
        picture = tga.new_picture(_swatches(generator, int(sides[number]), 4))
        files[f"{texture_stem(number)}.tga"] = tga.write_tga({**picture, "trailing": FOOTER})
    return files


def _sst(generator: np.random.Generator, number: int, side: int) -> bytes:
    image_count, level_count = 2 if number % 10 == 1 else 1, 3 if number % 48 == 2 else 1
    images = []
    for _ in range(image_count):
        colours = _swatches(generator, side, 4 if number % 3 else 3)
        pictures = (tga.new_picture(colours[:: 2**level, :: 2**level]) for level in range(level_count))
        images.append([Container(kind=sst.TGA, picture=each) for each in pictures])
    trailing = FOOTER if number % 7 == 3 else b""
    return sst.write_sst({"form": 0, "width": side, "height": side, "images": images, "trailing": trailing})


def _swatches(generator: np.random.Generator, side: int, channels: int) -> np.ndarray:
    cells = np.arange(side) * GRID // side
    colours = np.full((side, side, channels), 255, np.uint8)
    colours[..., :3] = np.array([*SWATCHES.values()], np.uint8)[cells[:, None] * GRID + cells]
    colours[..., :3] -= generator.integers(GRAIN_LEVELS, size=(side, side, 1), dtype=np.uint8)
    return colours
