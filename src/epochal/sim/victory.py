"""The victory condition."""

from epochal.sim.state import GameState


def winner(state: GameState) -> str | None:
    """The name of the winner, if there is one yet. A side of several players goes by the name of its team.

    Of two or more sides, the winner is the last that has units, or buildings other than walls and farms.
    """
    players = [state.world.players[number] for number in range(1, len(state.python_state.players))]
    left = {player.side for player in players if player.holdings}
    if len(left) != 1 or all(player.side in left for player in players):
        return None
    side = left.pop()
    info = state.python_state.players[side]
    return info.team if state.world.players[side].friends.bit_count() > 1 else info.name
