"""Divides a map into land, shallows and deep sea.

Some tiles must be land (towns and roads) and some must be sea (channels, the map's edge and a bay up to each town).
Each other tile gets a score: its distance inland from the planned coast, plus noise. Every town then takes the same
number of the highest-scoring tiles that are nearer to it than to any other town.
"""

from dataclasses import dataclass

import numpy as np

from epochal.data.maps import LANE_TILES, Coast, MapRules
from epochal.sim.kernel.records import Integers
from epochal.sim.maps.grids import (
    FULL,
    TENTHS,
    Cell,
    Mask,
    components_touching,
    dilated,
    eroded,
    fade,
    label_components,
    mask_of,
    noise,
    smoothed,
    straight_tenths_from,
    tenths_from,
)
from epochal.sim.maps.random_source import RandomStream
from epochal.sim.maps.sea.islets import Islets
from epochal.sim.maps.sea.layout import SeaLayout
from epochal.sim.maps.start_positions import middle_of, nearest_towns
from epochal.sim.maps.symmetry import Symmetry

GRAINS_PER_RADIUS = 5
"""This gives a coast a few headlands, whatever its size."""
DETAIL_GRAIN_TILES = 2
DETAIL_TENTHS = 25
"""The most that the finer noise moves a coast."""
BAY_HALF_WIDTH_TILES = 4
"""At its head. It widens towards the open sea."""
FILL_PERCENT_MAX = 68
"""The most of its room that a town's land fills. With more, its coast would follow the straight channels."""
CORRECTIONS_MAX = 5
"""How many times the towns' shares are corrected for what tidying the coast adds and removes."""
EVEN_PERCENT = 2
"""Shares that differ by no more than this need no correction."""


@dataclass(frozen=True)
class Sea:
    """The sea of a map."""

    tiles: Mask
    """Deep or shallow."""
    shallows: Mask
    roads: Mask
    """The centre lines of the roads, with those from the towns to their harbours."""
    harbours: list[Cell]
    """For each town, the tile of sea at the end of its road. It is empty if the setup's `units` left no sea."""


def shape_sea(
    seed: int, layout: SeaLayout, islets: Islets, reserved: Mask, symmetry: Symmetry, coast: Coast, rules: MapRules
) -> Sea:
    shaper = _CoastShaper(seed, layout, islets, symmetry, coast, rules)
    land = shaper.balanced_land() | islets.land(shaper.detail)
    # The middle of a channel stays deep, except right under a setup's own units, so that they join no islands.
    stays_deep = dilated(shaper.borders, 1) & ~islets.surroundings()
    if reserved.any():
        under_units = ~dilated(~reserved, 1)
        land |= under_units | (tenths_from(reserved) <= rules.ways.road_half_width_tiles * TENTHS) & ~stays_deep
    width = TENTHS + (rules.sea.shallows_tiles - 1) * TENTHS * shaper.detail // (FULL * 9 // 10)
    is_near = tenths_from(land) <= np.minimum(width + TENTHS // 2, rules.sea.shallows_tiles * TENTHS)
    shallows = components_touching(land | is_near & ~stays_deep, land) & ~land
    shore = np.argwhere(shallows)
    ends = layout.towards_sea(layout.shore_tiles) if len(shore) else []
    harbours = [(row, column) for row, column in (shore[((shore - end) ** 2).sum(axis=1).argmin()] for end in ends)]
    return Sea(~land, shallows, layout.roads | layout.lines_towards_sea(0, layout.shore_tiles), harbours)


class _CoastShaper:
    """Chooses the land that the towns stand on."""

    def __init__(
        self, seed: int, layout: SeaLayout, islets: Islets, symmetry: Symmetry, coast: Coast, rules: MapRules
    ) -> None:
        self._layout, self._symmetry, self._coast = layout, symmetry, coast
        shape = layout.roads.shape
        grain = max(layout.radius_tiles // GRAINS_PER_RADIUS, DETAIL_GRAIN_TILES + 1)
        self._outline = symmetry.copied(noise(RandomStream(seed, "coast"), shape, grain))
        self.detail = symmetry.copied(noise(RandomStream(seed, "coast detail"), shape, DETAIL_GRAIN_TILES))
        self._towns = mask_of(shape, (start.cell for start in layout.starts))
        self._from_towns, self._owners = nearest_towns(shape, layout.starts)
        self._from_middle = straight_tenths_from(shape, [middle_of(shape)])
        self.borders = _borders(np.array(layout.landmasses)[self._owners])
        """The middles of the channels between islands."""
        self._open_sea = self._channels(rules.sea.channel_tiles) | islets.surroundings()
        self._must_be_sea = symmetry.merged(self._open_sea) | self._bays()
        self._must_be_land = self._settled_land() & ~self._must_be_sea

    def balanced_land(self) -> Mask:
        """The land, of which every town has about the same area."""
        # Round an inland sea, the corners of the map are land that no coast could even out.
        is_counted = ~self._beyond_circle(0) | (self._coast.layout != "inland_sea")
        is_free = is_counted & ~self._must_be_sea & ~self._must_be_land
        settled, free = self._areas(self._must_be_land & is_counted), self._areas(is_free)
        share = self._share(is_counted, settled, free)
        rankings = self._rankings(is_free, int(np.clip(share - settled, 0, free).sum()))
        counts, attempts = share - settled, []
        for _ in range(CORRECTIONS_MAX + 1):
            land = self._must_be_land.copy()
            for ranking, count in zip(rankings, counts, strict=True):
                land.flat[ranking[: max(count, 0)]] = True
            land = self._tidied(self._symmetry.copied(land))
            areas = self._areas(land & is_counted)
            attempts.append((int(np.ptp(areas)), land))
            if self._symmetry.is_wanted or 100 * np.ptp(areas) <= EVEN_PERCENT * areas.max():
                break
            counts += areas.max() - areas
        return min(attempts, key=lambda attempt: attempt[0])[1]

    def _areas(self, tiles: Mask) -> Integers:
        return np.bincount(self._owners[tiles], minlength=len(self._layout.starts))

    def _share(self, is_counted: Mask, settled: Integers, free: Integers) -> int:
        """The number of counted tiles of land that each town is to have."""
        square, percent = min(is_counted.shape) ** 2, self._coast.land_percent
        if self._coast.layout == "inland_sea":
            wanted = (int(is_counted.sum()) - square * (100 - percent) // 100) // len(free)
        else:
            wanted = min(square * percent // (100 * len(free)), (settled + free * FILL_PERCENT_MAX // 100).min())
        return int(max(wanted, settled.max()))

    def _rankings(self, is_free: Mask, wanted: int) -> list[Integers]:
        """For each town, the flat indices of its free tiles, in the order in which they become land."""
        scores = self._scores()
        if wanted:
            scores -= np.sort(scores[is_free])[-wanted]
        # A town's coast moves less towards a neighbour on the same land, so that no step shows where they meet.
        seams = _borders(self._owners) & ~self.borders
        if seams.any():
            influence = fade(tenths_from(seams), 0, max(self._layout.radius_tiles // 3, 1))
            scores = scores * FULL // (influence + FULL // 20)
        territories = [np.flatnonzero(is_free & (self._owners == index)) for index in range(len(self._layout.starts))]
        return [each[np.argsort(-scores.flat[each], kind="stable")] for each in territories]

    def _scores(self) -> Integers:
        radius = self._layout.radius_tiles * TENTHS
        scores = radius - straight_tenths_from(self._towns.shape, self._layout.centres)
        if self._coast.layout == "inland_sea":
            scores = -scores
        else:
            # Land grows less readily near the channels and the edge, so that they seldom cut it off straight.
            scores -= 2 * np.maximum(radius // 3 - tenths_from(self._open_sea), 0)
        swing = radius * self._coast.roughness_percent // 100
        return scores + (swing * (2 * self._outline - FULL) + DETAIL_TENTHS * (2 * self.detail - FULL)) // FULL

    def _channels(self, width_tiles: int) -> Mask:
        """The sea between islands and round the map's edge."""
        shape = self._towns.shape
        if self._coast.layout == "inland_sea":
            return np.zeros(shape, bool)
        channels = ~eroded(np.ones(shape, bool), LANE_TILES)
        if self._coast.identical:
            channels |= self._beyond_circle(LANE_TILES)
        if self.borders.any():
            channels |= tenths_from(self.borders) < width_tiles * TENTHS // 2
        return channels

    def _beyond_circle(self, margin_tiles: int) -> Mask:
        return np.asarray(self._from_middle > (min(self._towns.shape) // 2 - margin_tiles) * TENTHS)

    def _bays(self) -> Mask:
        layout, shore = self._layout, self._layout.shore_tiles * TENTHS
        head_tiles = min(layout.shore_tiles + BAY_HALF_WIDTH_TILES, layout.bay_tiles)
        from_middles = tenths_from(layout.lines_towards_sea(head_tiles, layout.bay_tiles))
        widening = np.minimum(self._from_towns - shore, shore) * (2 * FULL - self._outline - self.detail) // (3 * FULL)
        half_width = BAY_HALF_WIDTH_TILES * TENTHS + TENTHS // 2 + widening
        return np.asarray((self._from_towns > shore) & (from_middles <= half_width))

    def _settled_land(self) -> Mask:
        """The land round the towns and between those that share it, with an uneven outline."""
        shore = self._layout.shore_tiles * TENTHS
        spare = (shore * self._outline // 4 + DETAIL_TENTHS * self.detail) // FULL
        land = self._from_towns <= shore + spare
        if self._coast.layout == "inland_sea":
            # The sea stops short of the towns' backs, so that it makes an island of none.
            backs = self._from_middle[self._towns].min() + shore * 2 // 3
            land |= (self._from_middle >= backs - spare) | self._beyond_circle(LANE_TILES)
        elif self._layout.roads.any():
            land |= tenths_from(self._layout.roads) <= 3 * TENTHS + spare
        return land

    def _tidied(self, land: Mask) -> Mask:
        """The land, smoothed, with no water that a ship could not reach and no piece that lacks a town."""
        land = components_touching(smoothed(land) & ~self._open_sea, self._towns)
        lanes = label_components(eroded(~land, LANE_TILES // 2))
        sizes = np.bincount(lanes.ravel())
        sizes[0] = 0
        sea = ~land & dilated(lanes == sizes.argmax(), LANE_TILES // 2)
        return components_touching(smoothed(~sea) & ~self._open_sea, self._towns)


def _borders(labels: Integers) -> Mask:
    """The tiles that have a different label beside them."""
    padded = np.pad(labels, 1, mode="edge")
    beside = (padded[:-2, 1:-1], padded[2:, 1:-1], padded[1:-1, :-2], padded[1:-1, 2:])
    return np.asarray(np.any([each != labels for each in beside], axis=0))
