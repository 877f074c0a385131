"""Where the towns stand: evenly round a ring, turned by chance, with team mates side by side."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from epochal.data.errors import GameError
from epochal.data.maps import Starts
from epochal.sim.kernel.records import Integers
from epochal.sim.maps.grids import FULL, Shape, Spot, marked, tenths_from
from epochal.sim.maps.random_source import Chance
from epochal.sim.setup import PlayerSetup

TURN = 1680
"""Angles in a circle. Up to 8 players divide it, and half of it, evenly."""


@dataclass(frozen=True)
class Start:
    player: str
    spot: Spot
    """The town's centre is the first corner of this tile."""
    angle: int
    """From the middle of the map."""

    @property
    def heart(self) -> list[Spot]:
        """The four tiles round its centre, which distances are counted from."""
        return [(self.spot[0] - up, self.spot[1] - left) for up in (0, 1) for left in (0, 1)]

    def outwards(self, tiles: int) -> Spot:
        return _moved(self.spot, self.angle, tiles)


def choose_starts(chance: Chance, shape: Shape, players: Mapping[str, PlayerSetup], rules: Starts) -> list[Start]:
    """In their order round the ring."""
    least_radius = _least_radius(len(players), rules)
    least_side = 2 * (least_radius + rules.edge_gap_tiles)
    if min(shape) < least_side:
        count = f"{len(players)} player{'s' * (len(players) > 1)}"
        raise GameError(
            f"{shape[1]} by {shape[0]} is too small for {count}; the least is {least_side} by {least_side}", ("size",)
        )
    half_side = min(shape) // 2
    radius = min(max(half_side * rules.ring_percent // 100, least_radius), half_side - rules.edge_gap_tiles)
    angles = range(first := chance.below(TURN), first + TURN, TURN // len(players))
    return [
        Start(player, _moved(middle_of(shape), angle, radius), angle)
        for player, angle in zip(_seating(chance, players), angles, strict=True)
    ]


def neighbours_on_ring(town: Spot, shape: Shape, player_count: int) -> list[Spot]:
    """About where the other towns are, given one of them; nearest first."""
    middle = middle_of(shape)
    down, across = town[0] - middle[0], town[1] - middle[1]
    spots = []
    for seat in sorted(range(1, player_count), key=lambda seat: min(seat, player_count - seat)):
        sine, cosine = (_sine(seat * TURN // player_count + quarter) for quarter in (0, TURN // 4))
        row, column = (down * cosine + across * sine) // FULL, (across * cosine - down * sine) // FULL
        spots.append((min(max(middle[0] + row, 0), shape[0] - 1), min(max(middle[1] + column, 0), shape[1] - 1)))
    return spots


def tenths_from_towns(shape: Shape, starts: Sequence[Start]) -> Integers:
    return tenths_from(marked(shape, (spot for start in starts for spot in start.heart)))


def middle_of(shape: Shape) -> Spot:
    return shape[0] // 2, shape[1] // 2


def _least_radius(player_count: int, rules: Starts) -> int:
    if player_count == 1:
        return 0
    return -(-rules.neighbour_gap_tiles * FULL // (2 * _sine(TURN // (2 * player_count))))


def _seating(chance: Chance, players: Mapping[str, PlayerSetup]) -> list[str]:
    sides: dict[object, list[str]] = {}
    for name in chance.shuffled(list(players)):
        sides.setdefault(players[name].team or (name,), []).append(name)
    return [name for side in sides.values() for name in side]


def _moved(spot: Spot, angle: int, tiles: int) -> Spot:
    down, across = ((tiles * _sine(each) + FULL // 2) // FULL for each in (angle, angle + TURN // 4))
    return spot[0] + down, spot[1] + across


def _sine(angle: int) -> int:
    """Of `FULL`, by Bhaskara's fraction, which is right to 0.2%. A library's sine may differ between machines."""
    half = TURN // 2
    product = angle % half * (half - angle % half)
    size = 16 * product * FULL // (5 * half * half - 4 * product)
    return size if angle % TURN < half else -size
