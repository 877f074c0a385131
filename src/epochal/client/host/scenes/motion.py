"""How ships, aircraft and waders move on screen. The simulation is flat, and turns ships and helicopters at once."""

import numpy as np
from scipy import ndimage

from epochal.client.world.scene import CRASH_S, Medium
from epochal.sim.kernel.constants import NATURE, TILE
from epochal.sim.kernel.enums import Layer, TerrainKind
from epochal.sim.kernel.traits import MOBILE_KINDS, Trait, are_in
from epochal.sim.state import Columns, GameState

WADING_DEPTHS = {TerrainKind.SHALLOWS: 0.15, TerrainKind.WATER: 0.3}
RUNWAY_HEIGHT = 0.3
BIRD_ALTITUDE = 1.8
"""The rules give an altitude only to units."""
TURN_RADIANS_PER_S_MAX = 2.2
TURN_EASING_S, BANK_EASING_S, SPEED_EASING_S = 0.25, 0.45, 0.7
"""In this time a value covers about two thirds of the way to a new one."""
GLIDE_SHARE = 0.8
"""The share of its speed that an aircraft keeps as it falls."""


class Motion:
    """Sets the `medium`, `altitude`, `speed` and `turn_rate` of scene entities, and smooths their headings."""

    def __init__(self, state: GameState) -> None:
        self._state = state
        stats = state.type_stats[NATURE, : len(state.type_names)]
        layers, is_airborne = stats["layer"], are_in(Trait.AIRBORNE, stats["traits"])
        self._media = np.select(
            [is_airborne, layers == Layer.WATER, layers == Layer.UNDERWATER],
            [Medium.AIRBORNE, Medium.AFLOAT, Medium.SUBMERGED],
        ).astype(np.uint8)
        self._altitudes = np.where(stats["altitude"] > 0, stats["altitude"] / TILE, BIRD_ALTITUDE)
        self._is_plane = are_in(Trait.PLANE, stats["traits"])
        terrain = state.grid(state.world.terrain)
        self.is_wet = np.isin(terrain, list(WADING_DEPTHS))
        """By row and column."""
        self._depths = np.select([terrain == kind for kind in WADING_DEPTHS], list(WADING_DEPTHS.values()))

    def place(self, entities: Columns) -> None:
        """Sets each entity's medium and altitude."""
        is_mobile = are_in(entities["kind"], MOBILE_KINDS)
        media = self._media.take(entities["type"]) * is_mobile
        is_over_water = self.is_wet[entities["y"].astype(int), entities["x"].astype(int)]
        waders = np.flatnonzero(is_over_water & is_mobile & (media == Medium.LAND))
        media[waders] = Medium.WADING
        entities["medium"] = media
        # The depth is interpolated, and is 0 at the edge of the land, so that a walker goes down a slope.
        tiles = [entities[axis][waders] - 0.5 for axis in "yx"]
        depths = ndimage.map_coordinates(self._depths, tiles, order=1, mode="nearest")
        entities["altitude"][waders] = -np.clip(2 * depths - WADING_DEPTHS[TerrainKind.SHALLOWS], 0, depths)
        fliers = np.flatnonzero(media == Medium.AIRBORNE)
        types, percents = entities["type"][fliers], self._state.column("altitude_percent", entities["id"][fliers])
        shares = np.where(self._is_plane[types], percents / 100, 1)
        entities["altitude"][fliers] = RUNWAY_HEIGHT + (self._altitudes[types] - RUNWAY_HEIGHT) * shares
        entities["from_altitude"] = entities["altitude"]

    def smoothed(self, entities: Columns, previous: Columns, span_s: float) -> Columns:
        """Returns the entities, carried on from their records of `span_s` ago."""
        turns = (entities["heading"] - previous["heading"] + np.pi) % (2 * np.pi) - np.pi
        most = TURN_RADIANS_PER_S_MAX * span_s
        is_steered = self._is_plane[entities["type"]] | (entities["medium"] == Medium.WADING)
        turns = np.where(is_steered, turns, np.clip(turns * _eased_share(span_s, TURN_EASING_S), -most, most))
        entities["heading"] = (previous["heading"] + turns + np.pi) % (2 * np.pi) - np.pi
        tiles = np.hypot(entities["x"] - previous["x"], entities["y"] - previous["y"])
        for field, change, easing_s in (("turn_rate", turns, BANK_EASING_S), ("speed", tiles, SPEED_EASING_S)):
            rate = change / span_s if span_s else 0
            entities[field] = previous[field] + (rate - previous[field]) * _eased_share(span_s, easing_s)
        entities["from_turn_rate"], entities["from_altitude"] = previous["turn_rate"], previous["altitude"]
        return entities

    def bring_down(self, deaths: Columns) -> None:
        """Moves each dead aircraft to where it will crash. Its `from_` fields stay where it was hit."""
        rows = np.flatnonzero(deaths["medium"] == Medium.AIRBORNE)
        tiles, headings = deaths["speed"][rows] * CRASH_S * GLIDE_SHARE, deaths["heading"][rows]
        for axis, wave, side in zip("xy", (np.cos, np.sin), self._state.size, strict=True):
            deaths[axis][rows] = np.clip(deaths[axis][rows] + tiles * wave(headings), 0, side - 0.01)
        deaths["altitude"][rows] = 0


def _eased_share(span_s: float, easing_s: float) -> float:
    return float(1 - np.exp(-span_s / easing_s))
