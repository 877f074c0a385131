"""The picture of a skirmish's map, for the set-up screen."""

from functools import lru_cache

import numpy as np

from epochal.client.host.messages import MapPreview
from epochal.client.host.setups.skirmish import open_skirmish
from epochal.client.host.skirmish_settings import Skirmish
from epochal.client.world.map_picture import ground_colors, map_picture, site_colors
from epochal.client.world.player_colors import PALETTES
from epochal.client.world.scene import Land
from epochal.sim.kernel.constants import TILE
from epochal.sim.kernel.enums import TerrainKind
from epochal.sim.maps.generated_map import GeneratedMap
from epochal.sim.maps.grids import label_components

HEIGHT_PER_LEVEL = 100
TOWN_RADIUS_PIXELS = 7


@lru_cache(maxsize=8)
def preview_map(skirmish: Skirmish, palette: str) -> MapPreview:
    """Generates the map, and draws it with each player's start. Raises `GameError` if there is no such map."""
    definition = open_skirmish(skirmish)
    generated = definition.layout.generated_map
    assert generated is not None
    levels = (generated.heights / HEIGHT_PER_LEVEL).astype(np.float32)
    tiles = ground_colors(Land(generated.terrain.astype(np.uint8), levels, []))
    for placement, positions in generated.nature:
        if placement.type in definition.rules.sites:
            tiles[positions[:, 1] // TILE, positions[:, 0] // TILE] = site_colors(definition.rules, [placement.type])
    towns = [(town.at, PALETTES[palette][town.player.lower()]) for town in generated.towns if town.at and town.player]
    picture = map_picture(tiles, [(x, y, color, TOWN_RADIUS_PIXELS) for (x, y), color in towns])
    return MapPreview(picture, cut_off=_cut_off_from(skirmish.seats[0].name, generated))


def _cut_off_from(player: str, generated: GeneratedMap) -> frozenset[str]:
    labels = label_components(np.isin(generated.terrain, (TerrainKind.LAND, TerrainKind.SHALLOWS)))
    lands = {each.player: labels[int(each.at[1]), int(each.at[0])] for each in generated.towns if each.at}
    return frozenset(name for name, land in lands.items() if name and land != lands[player])
