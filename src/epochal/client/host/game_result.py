"""Whether a game is over for the person who plays or watches it, and why."""

from typing import NamedTuple

from epochal.client.common.formatting import capitalise
from epochal.sim.state import GameState
from epochal.sim.victory import is_defeated, winner, winners
from epochal.sim.wonders import has_won_by_wonders


class GameResult(NamedTuple):
    """The end screen's headline, and a sentence that says how the game was decided."""

    headline: str
    is_won: bool | None
    reason: str


def result_for(state: GameState, player: int | None) -> GameResult | None:
    """Returns None while the game goes on. A `player` of None is a spectator."""
    if player and state.python_state.players[player].has_resigned:
        return GameResult("Defeat", False, "You resigned.")
    if not (side := winners(state)):
        is_lost = player and is_defeated(state, player)
        return GameResult("Defeat", False, "Your side has no units or buildings left.") if is_lost else None
    reason = capitalise(_reason(state, side, player))
    if player is None:
        return GameResult(capitalise(f"{winner(state)} wins"), None, reason)
    return GameResult("Victory" if player in side else "Defeat", player in side, reason)


def _reason(state: GameState, side: list[int], player: int | None) -> str:
    players = state.python_state.players
    *others, last = ["You"] * (player in side) + [players[each].name or "" for each in side if each != player]
    who = f"{', '.join(others)} and {last}" if others else last
    if has_won_by_wonders(state):
        count = sum(len(players[each].wonders) for each in side)
        return f"{who} won by keeping {'a wonder' if count == 1 else f'{count} wonders'} standing."
    losers = [each for number, each in enumerate(players) if number and number not in side]
    if all(each.has_resigned for each in losers):
        return f"{who} won when {losers[0].name if len(losers) == 1 else 'the others'} resigned."
    return f"{who} won by conquest."
