"""Chooses the towns' positions: evenly spaced on a randomly rotated ring, with team mates side by side."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from epochal.data.errors import GameError
from epochal.data.maps import StartRules
from epochal.sim.kernel.records import Integers
from epochal.sim.maps.grids import FULL, Cell, GridShape, mask_of, tenths_from
from epochal.sim.maps.random_source import RandomStream
from epochal.sim.setup import PlayerSetup

FULL_CIRCLE = 1680
"""Units of angle in a full circle. Any number of players up to 8 divides it, and half of it, evenly."""


@dataclass(frozen=True)
class StartPosition:
    """The position of one player's town."""

    player: str
    cell: Cell
    """The town's centre is the top-left corner of this tile."""
    angle: int
    """Its direction from the middle of the map."""

    @property
    def centre_tiles(self) -> list[Cell]:
        """The four tiles round its centre, from which distances are measured."""
        return [(self.cell[0] - up, self.cell[1] - left) for up in (0, 1) for left in (0, 1)]

    def outwards(self, tiles: int) -> Cell:
        return _moved(self.cell, self.angle, tiles)


def choose_starts(
    rng: RandomStream, shape: GridShape, players: Mapping[str, PlayerSetup], rules: StartRules
) -> list[StartPosition]:
    """The start positions, in their order round the ring."""
    least_radius = _least_radius(len(players), rules)
    least_side = 2 * (least_radius + rules.edge_gap_tiles)
    if min(shape) < least_side:
        count = f"{len(players)} player{'s' * (len(players) > 1)}"
        raise GameError(
            f"{shape[1]} by {shape[0]} is too small for {count}; the least is {least_side} by {least_side}", ("size",)
        )
    half_side = min(shape) // 2
    radius = min(max(half_side * rules.ring_percent // 100, least_radius), half_side - rules.edge_gap_tiles)
    angles = range(first := rng.below(FULL_CIRCLE), first + FULL_CIRCLE, FULL_CIRCLE // len(players))
    return [
        StartPosition(player, _moved(middle_of(shape), angle, radius), angle)
        for player, angle in zip(_ring_order(rng, players), angles, strict=True)
    ]


def neighbours_on_ring(town: Cell, shape: GridShape, player_count: int) -> list[Cell]:
    """The approximate positions of the other towns, given one of them; nearest first."""
    middle = middle_of(shape)
    down, across = town[0] - middle[0], town[1] - middle[1]
    cells = []
    for offset in sorted(range(1, player_count), key=lambda offset: min(offset, player_count - offset)):
        sine, cosine = (_sine(offset * FULL_CIRCLE // player_count + quarter) for quarter in (0, FULL_CIRCLE // 4))
        row, column = (down * cosine + across * sine) // FULL, (across * cosine - down * sine) // FULL
        cells.append((min(max(middle[0] + row, 0), shape[0] - 1), min(max(middle[1] + column, 0), shape[1] - 1)))
    return cells


def tenths_from_towns(shape: GridShape, starts: Sequence[StartPosition]) -> Integers:
    return tenths_from(mask_of(shape, (cell for start in starts for cell in start.centre_tiles)))


def middle_of(shape: GridShape) -> Cell:
    return shape[0] // 2, shape[1] // 2


def _least_radius(player_count: int, rules: StartRules) -> int:
    if player_count == 1:
        return 0
    return -(-rules.neighbour_gap_tiles * FULL // (2 * _sine(FULL_CIRCLE // (2 * player_count))))


def _ring_order(rng: RandomStream, players: Mapping[str, PlayerSetup]) -> list[str]:
    sides: dict[object, list[str]] = {}
    for name in rng.shuffled(list(players)):
        sides.setdefault(players[name].team or (name,), []).append(name)
    return [name for side in sides.values() for name in side]


def _moved(cell: Cell, angle: int, tiles: int) -> Cell:
    down, across = ((tiles * _sine(each) + FULL // 2) // FULL for each in (angle, angle + FULL_CIRCLE // 4))
    return cell[0] + down, cell[1] + across


def _sine(angle: int) -> int:
    """The sine times `FULL`, by Bhaskara's approximation, good to 0.2%.

    A library's sine may differ between machines.
    """
    half = FULL_CIRCLE // 2
    product = angle % half * (half - angle % half)
    size = 16 * product * FULL // (5 * half * half - 4 * product)
    return size if angle % FULL_CIRCLE < half else -size
