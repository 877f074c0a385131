"""The terrain chunk. The map is a diamond with sides A and B, on a square grid.

    i32 A, i32 B, u32 K
    records   for each of 2AB + A + B tiles: f32 height, 4 x ceil(K / 2) bytes, u32 count of attached entries
    i32 A, i32 B
    tiles     for each tile: u8 row of `dbterrain`, u8 flags
    points    for each of 2AB + 3A + 3B + 1 corners: f32 height, u8 class
    4 u32, of which the second is the default terrain

The layout of attached entries is not known. What follows the records has a fixed size, so where there are such
entries it is found from the end, and the records are kept as opaque bytes.
"""

from typing import Any

import numpy as np
from construct import Construct, Int32sl, Int32ul

from lastro.originals.empire_earth.field_types import FLOAT
from lastro.pipelines import Checked, Field, Numbers, Opaque, layout, record
from lastro.pipelines.fields import opaque_column

SIDE_TILES_MAX = 1024
K_MAX = 1024
TILE = np.dtype([("terrain", "u1"), ("flags", "u1")])
POINT = np.dtype([("height", FLOAT), ("class", "u1")])
FIXED_BYTES = 12 + 8 + 16
_SIDE = Checked(Int32sl, lambda side, _: 1 <= side <= SIDE_TILES_MAX, f"a side of 1 to {SIDE_TILES_MAX:,} tiles")
_SIZES = {"side_a": _SIDE, "side_b": _SIDE, "k": Checked(Int32ul, lambda k, _: k <= K_MAX, f"at most {K_MAX:,}")}


def tile_count(side_a: int, side_b: int) -> int:
    return 2 * side_a * side_b + side_a + side_b


def point_count(side_a: int, side_b: int) -> int:
    return 2 * side_a * side_b + 3 * (side_a + side_b) + 1


def record_type(k: int) -> np.dtype[Any]:
    return np.dtype([("height", FLOAT), (opaque_column("unknown"), "u1", (4 * -(-k // 2),)), ("attached", "<u4")])


def diamond(side_a: int, side_b: int, *, of_points: bool) -> np.ndarray:
    """A mask of the grid's cells that are stored. They are stored row by row."""
    size, extra = side_a + side_b + of_points, int(of_points)
    rows, columns = np.ogrid[:size, :size]
    left, right = (np.maximum(side - 1 - rows, rows - side - extra) for side in (side_b, side_a))
    return np.asarray((left <= columns) & (columns < size - right))


def has_attached_entries(terrain: Any) -> bool:
    return isinstance(terrain["records"], bytes)


def read_terrain(data: bytes) -> tuple[Any, Field]:
    sizes, _ = layout.read_start(record(**_SIZES), data)
    tiles, points = tile_count(sizes.side_a, sizes.side_b), point_count(sizes.side_a, sizes.side_b)
    records_bytes = len(data) - FIXED_BYTES - tiles * TILE.itemsize - points * POINT.itemsize
    is_longer = records_bytes > tiles * record_type(sizes.k).itemsize
    return layout.read(_layout(sizes, records_bytes if is_longer else None), data)


def write_terrain(terrain: Any) -> bytes:
    again = {"side_a_again": terrain["side_a"], "side_b_again": terrain["side_b"]}
    opaque_bytes = len(terrain["records"]) if has_attached_entries(terrain) else None
    return layout.write(_layout(terrain, opaque_bytes), {**terrain, **again})


def _layout(sizes: Any, opaque_records_bytes: int | None) -> Construct:
    side_a, side_b = sizes["side_a"], sizes["side_b"]
    tiles = tile_count(side_a, side_b)
    return record(
        **_SIZES,
        records=Opaque(opaque_records_bytes) if opaque_records_bytes else Numbers(record_type(sizes["k"]), tiles),
        side_a_again=Checked(Int32sl, lambda side, _: side == side_a, f"{side_a} again"),
        side_b_again=Checked(Int32sl, lambda side, _: side == side_b, f"{side_b} again"),
        tiles=Numbers(TILE, tiles),
        points=Numbers(POINT, point_count(side_a, side_b)),
        unknown_first=Opaque(Int32ul),
        default_terrain=Int32ul,
        unknown_last=Opaque(Numbers("<u4", 2)),
    )
