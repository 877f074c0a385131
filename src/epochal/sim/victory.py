"""Who has won."""

from epochal.sim.state import State


def winner(state: State) -> str | None:
    """Of two or more sides, the last with units or with buildings other than walls and farms.

    A side of several players goes by the name of its team.
    """
    players = [state.world.players[number] for number in range(1, len(state.books.players))]
    left = {player.side for player in players if player.holdings}
    if len(left) != 1 or all(player.side in left for player in players):
        return None
    side = left.pop()
    books = state.books.players[side]
    return books.team if state.world.players[side].friends.bit_count() > 1 else books.name
