"""What the profile cannot say as data: chiefly refusing arguments that would crash the game, and levelling ground.

A tile of the map takes 14 bytes, row by row:

    0 flags u16 (1 walkable, 2 water)   2 terrain u16   4 occupant u16   6 flying occupant u16   8 u8   12 region u8
"""

import struct
from typing import TYPE_CHECKING, Any

from lastro.core.errors import BadInputError

if TYPE_CHECKING:
    from lastro.live import Session

__all__ = ["by_nation", "existing", "harm", "level", "require", "selection", "target_tile", "within"]

TILE = struct.Struct("<HHHHB3sBB")
TILE_PIXELS = 32
MAP_TILES = 200
FIELD_TILES_MAX = 64
"""On map 12345, a corner of this size and its moat hold no town or building."""
WALKABLE, WATER = 1, 2
GRASS_TILE, SEA_TILE = (58, 178), (70, 2)
"""Tiles of that map that the field and its moat are copied from."""


def require(_session: "Session", condition: object, problem: str) -> None:
    if not condition:
        raise BadInputError(problem)


def within(_session: "Session", what: str, value: int, low: int, high: int) -> int:
    """The game's handlers index their tables without a check."""
    if not low <= value <= high:
        raise BadInputError(f"{what} is {value}, but must be from {low} to {high}")
    return value


def existing(session: "Session", listing: str, wanted: int) -> Any:
    """The record with that id among one of the profile's values, such as `units`."""
    record = session.evaluate(f"first([each for each in {listing} if each.id == wanted])", wanted=wanted)
    if record is None:
        raise BadInputError(f"none of the {listing} has the id {wanted}; `lastro live scan {listing}` lists them")
    return record


def selection(session: "Session") -> list[int]:
    ids: list[int] = session.evaluate("[each.id for each in selected]")
    if not ids:
        raise BadInputError("no unit is selected; run `lastro live inject select ID` first")
    return ids


def target_tile(session: "Session", target: int) -> list[int]:
    unit = existing(session, "units", target)
    if unit["x"] < 0:
        raise BadInputError(f"unit {target} is inside a building, and cannot be attacked")
    return [unit["x"] // TILE_PIXELS, unit["y"] // TILE_PIXELS]


def by_nation(session: "Session", ids: list[int]) -> list[list[int]]:
    """A message acts for one nation, and the game drops the units of any other from it."""
    groups: dict[int, list[int]] = {}
    for unit, nation in session.evaluate("[[each.id, each.nation] for each in units if each.id in ids]", ids=ids):
        groups.setdefault(nation, []).append(unit)
    return list(groups.values())


def harm(_session: "Session", force: float) -> float:
    """The hit points that a blow of this force takes, as the function at 0x11c5c0 works them out."""
    return force - 1 if force >= 1.25 else min(force, 0.25)


def level(session: "Session", size: Any) -> None:
    """Makes the map's north-west corner an empty field, with water round it that keeps the kingdoms out."""
    if not (isinstance(size, list) and len(size) == 2 and all(_is_side(side) for side in size)):
        raise BadInputError(f"the map's size is {size}, but must be two whole numbers from 1 to {FIELD_TILES_MAX}")
    width, height = size
    tiles = session.evaluate("tiles")

    def address(x: int, y: int) -> int:
        return int(tiles + (y * MAP_TILES + x) * TILE.size)

    def emptied(place: tuple[int, int], flags: int) -> bytes:
        _, terrain, _, _, _, *rest = TILE.unpack(session.memory.read(address(*place), TILE.size))
        return TILE.pack(flags, terrain, 0, 0, 0, *rest)

    grass, sea = emptied(GRASS_TILE, WALKABLE), emptied(SEA_TILE, WATER)
    for y in range(height):
        session.memory.write(address(0, y), grass * width + sea)
    session.memory.write(address(0, height), sea * (width + 1))


def _is_side(side: object) -> bool:
    return type(side) is int and 1 <= side <= FIELD_TILES_MAX
