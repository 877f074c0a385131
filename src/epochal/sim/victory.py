"""The victory condition."""

from itertools import combinations

from epochal.sim.relations import are_allied
from epochal.sim.state import GameState


def winner(state: GameState) -> str | None:
    """The name of the winner, if there is one yet. A side of several players goes by the name of its team.

    Of two or more sides, the winner is the last that has units, or buildings other than walls and farms.
    """
    numbers = range(1, len(state.python_state.players))
    left = [number for number in numbers if state.world.players[number].holdings]
    if not left or not all(are_allied(state, first, second) for first, second in combinations(left, 2)):
        return None
    side = [number for number in numbers if are_allied(state, left[0], number)]
    if len(side) == len(numbers):
        return None
    info = state.python_state.players[left[0]]
    return (info.team or info.name) if len(side) > 1 else info.name


def is_defeated(state: GameState, player: int) -> bool:
    """Whether neither the player nor any of its allies has anything left."""
    numbers = range(1, len(state.python_state.players))
    return not any(state.world.players[each].holdings and are_allied(state, player, each) for each in numbers)
