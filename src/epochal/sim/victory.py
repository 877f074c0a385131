"""The victory conditions."""

from itertools import combinations

from epochal.sim.relations import alliance_of, are_allied
from epochal.sim.state import GameState
from epochal.sim.wonders import wonder_winner


def winners(state: GameState) -> list[int]:
    """The players who have won, if any have yet.

    A side wins when its wonders' countdown runs out, or when no other has units, or buildings but walls and farms.
    """
    if first := wonder_winner(state):
        return alliance_of(state, first)
    numbers = range(1, len(state.python_state.players))
    left = [number for number in numbers if state.world.players[number].holdings]
    if not left or not all(are_allied(state, first, second) for first, second in combinations(left, 2)):
        return []
    side = [number for number in numbers if all(are_allied(state, number, other) for other in left)]
    return side if len(side) < len(numbers) else []


def winner(state: GameState) -> str | None:
    """The name of the winner, if there is one yet. A side of several players goes by its team, if they share one."""
    living_first = sorted(winners(state), key=lambda number: not state.world.players[number].holdings)
    infos = [state.python_state.players[number] for number in living_first]
    if len(infos) > 1 and infos[0].team and all(info.team == infos[0].team for info in infos):
        return infos[0].team
    return infos[0].name if infos else None


def is_defeated(state: GameState, player: int) -> bool:
    """Whether the player has resigned, others have won, or neither it nor any of its allies has anything left."""
    if state.python_state.players[player].has_resigned:
        return True
    if won := winners(state):
        return player not in won
    return not any(state.world.players[each].holdings for each in alliance_of(state, player))
