"""Scales the generator's rules to the map's size. Some lengths grow as the square root of its side.

So a large map has both larger features and more of them.
"""

from math import isqrt
from typing import TypeVar

from epochal.data.fields import StrictModel
from epochal.data.maps import MapRules

Section = TypeVar("Section", bound=StrictModel)


def scaled_to(side_tiles: int, rules: MapRules) -> MapRules:
    def stretched(section: Section, *fields: str) -> Section:
        lengths = {field: getattr(section, field) for field in fields}
        side = max(side_tiles, rules.usual_side_tiles)
        grown = {field: isqrt(tiles**2 * side // rules.usual_side_tiles) for field, tiles in lengths.items()}
        return section.model_copy(update=grown)

    types = {name: stretched(kind, "relief_grain_tiles", "forest_grain_tiles") for name, kind in rules.types.items()}
    for name, kind in types.items():
        if kind.coast and kind.coast.islet_every_tiles:
            types[name] = kind.model_copy(update={"coast": stretched(kind.coast, "islet_every_tiles")})
    starts = stretched(rules.starts, "clearing_tiles", "clearing_fade_tiles", "district_tiles")
    return rules.model_copy(update={"types": types, "starts": starts, "sea": stretched(rules.sea, "islet_tiles")})
