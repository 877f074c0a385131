"""Chooses the towns' positions: evenly spaced on a randomly rotated ring, with team mates side by side."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from epochal.data.errors import GameError
from epochal.data.maps import ISLET_TILES_MIN, LANE_TILES, Coast, MapRules
from epochal.sim.kernel.records import Integers
from epochal.sim.maps.grids import FULL, Cell, GridShape, clamped, mask_of, root_in_tenths, tenths_from
from epochal.sim.maps.random_source import RandomStream
from epochal.sim.setup import PlayerSetup

FULL_CIRCLE = 1680
"""Units of angle in a full circle. Any number of players up to 8 divides it, and half of it, evenly."""
SEA_RADIUS_TILES_PER_PLAYER = 2
"""An inland sea needs this to hold every town's fish."""


@dataclass(frozen=True)
class StartPosition:
    """The position of one player's town."""

    player: str
    cell: Cell
    """The town's centre is the top-left corner of this tile."""
    angle: int
    """The direction of its back, where its grove is. That is away from the middle of the map, but on a continent."""

    @property
    def centre_tiles(self) -> list[Cell]:
        """The four tiles round its centre, from which distances are measured."""
        return [(self.cell[0] - up, self.cell[1] - left) for up in (0, 1) for left in (0, 1)]

    def outwards(self, tiles: int) -> Cell:
        return moved(self.cell, self.angle, tiles)


def choose_starts(
    rng: RandomStream, shape: GridShape, players: Mapping[str, PlayerSetup], rules: MapRules
) -> list[StartPosition]:
    """The start positions on a map with no sea."""
    least, most = ring_limits(shape, len(players), None, rules)
    radius = min(shape) // 2 * rules.starts.ring_percent // 100
    return starts_on_ring(rng, shape, players, min(max(radius, least), most))


def least_side(player_count: int, coast: Coast | None, rules: MapRules) -> int:
    """The shortest side that a map with this coast can have."""
    return 2 * sum(_least_ring_and_margin(player_count, coast, rules))


def ring_limits(shape: GridShape, player_count: int, coast: Coast | None, rules: MapRules) -> tuple[int, int]:
    """The least and the greatest radius of the ring of towns."""
    if min(shape) < (side := least_side(player_count, coast, rules)):
        count = f"{player_count} player{'s' * (player_count > 1)}"
        problem = f"{shape[1]} by {shape[0]} is too small for {count} on this type of map"
        raise GameError(f"{problem}; the least is {side} by {side}", ("size",))
    radius, margin = _least_ring_and_margin(player_count, coast, rules)
    return radius, min(shape) // 2 - margin


def starts_on_ring(
    rng: RandomStream, shape: GridShape, players: Mapping[str, PlayerSetup], radius: int
) -> list[StartPosition]:
    """The start positions, in their order round the ring."""
    angles = range(first := rng.below(FULL_CIRCLE), first + FULL_CIRCLE, FULL_CIRCLE // len(players))
    return [
        StartPosition(player, moved(middle_of(shape), angle, radius), angle)
        for player, angle in zip(_ring_order(rng, players), angles, strict=True)
    ]


@lru_cache(maxsize=64)
def neighbours_on_ring(town: Cell, shape: GridShape, player_count: int) -> tuple[Cell, ...]:
    """The approximate positions of the other towns, given one of them; nearest first."""
    middle = middle_of(shape)
    down, across = town[0] - middle[0], town[1] - middle[1]
    cells = []
    for offset in sorted(range(1, player_count), key=lambda offset: min(offset, player_count - offset)):
        turn_sine, turn_cosine = (
            sine(offset * FULL_CIRCLE // player_count + quarter) for quarter in (0, FULL_CIRCLE // 4)
        )
        row, column = (
            (down * turn_cosine + across * turn_sine) // FULL,
            (across * turn_cosine - down * turn_sine) // FULL,
        )
        cells.append(clamped((middle[0] + row, middle[1] + column), shape))
    return tuple(cells)


def tenths_from_towns(shape: GridShape, starts: Sequence[StartPosition]) -> Integers:
    return tenths_from(mask_of(shape, (cell for start in starts for cell in start.centre_tiles)))


def nearest_towns(shape: GridShape, starts: Sequence[StartPosition]) -> tuple[Integers, Integers]:
    """For each tile, the straight-line distance in tenths to the nearest town's centre, and that town's index."""
    rows, columns = (2 * each + 1 for each in np.ogrid[: shape[0], : shape[1]])
    keys = np.full(shape, np.iinfo(np.int64).max)
    for index, start in enumerate(starts):
        squares = (rows - 2 * start.cell[0]) ** 2 + (columns - 2 * start.cell[1]) ** 2
        np.minimum(keys, squares * len(starts) + index, out=keys)
    return root_in_tenths(keys // len(starts)) // 2, keys % len(starts)


def side_of(name: str, players: Mapping[str, PlayerSetup]) -> object:
    """A value that is equal for team mates only."""
    team = players[name].team
    return team or (name,)


def middle_of(shape: GridShape) -> Cell:
    return shape[0] // 2, shape[1] // 2


def _least_ring_and_margin(player_count: int, coast: Coast | None, rules: MapRules) -> tuple[int, int]:
    """The least radius of the ring of towns, and the least distance from it to the map's edge."""
    starts, sea = rules.starts, rules.sea
    radius = _least_radius(player_count, starts.neighbour_gap_tiles)
    if coast is None:
        return radius, starts.edge_gap_tiles
    if coast.layout == "continent":
        return radius, sea.town_tiles + sea.channel_tiles
    if coast.layout == "inland_sea":
        sea_radius = sea.channel_tiles + SEA_RADIUS_TILES_PER_PLAYER * player_count
        return max(radius, sea.town_tiles + sea_radius), starts.edge_gap_tiles
    radius = max(radius, _least_radius(player_count, 2 * sea.town_tiles + sea.channel_tiles))
    margin = sea.town_tiles + LANE_TILES
    # An islet has room beside one island, or in the middle of a ring of them. Two leave room on their flanks.
    if coast.islet_every_tiles and player_count == 1:
        margin += sea.channel_tiles + 2 * ISLET_TILES_MIN + 1
    elif coast.islet_every_tiles and player_count > 2:
        radius = max(radius, sea.town_tiles + sea.channel_tiles + ISLET_TILES_MIN + 2)
    return radius, margin


def _least_radius(player_count: int, gap_tiles: int) -> int:
    if player_count == 1:
        return 0
    return -(-gap_tiles * FULL // (2 * sine(FULL_CIRCLE // (2 * player_count))))


def _ring_order(rng: RandomStream, players: Mapping[str, PlayerSetup]) -> list[str]:
    sides: dict[object, list[str]] = {}
    for name in rng.shuffled(list(players)):
        sides.setdefault(side_of(name, players), []).append(name)
    return [name for side in sides.values() for name in side]


def moved(cell: Cell, angle: int, tiles: int) -> Cell:
    down, across = ((tiles * sine(each) + FULL // 2) // FULL for each in (angle, angle + FULL_CIRCLE // 4))
    return cell[0] + down, cell[1] + across


def sine(angle: int) -> int:
    """The sine times `FULL`, by Bhaskara's approximation, good to 0.2%.

    A library's sine may differ between machines.
    """
    half = FULL_CIRCLE // 2
    product = angle % half * (half - angle % half)
    size = 16 * product * FULL // (5 * half * half - 4 * product)
    return size if angle % FULL_CIRCLE < half else -size
