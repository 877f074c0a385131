"""The panel of players. The game runs on beneath it."""

from epochal.client.common.formatting import format_amount
from epochal.client.hud import theme
from epochal.client.hud.control_state import ControlState
from epochal.client.session.game_session import GameSession

NAME_LENGTH_MAX = 14


def diplomacy_states(session: GameSession) -> dict[str, ControlState]:
    states, epochs = {}, list(session.rules.epochs)
    for row, each in enumerate(session.hud_state.standings, 1):
        name = session.opened.player_names[each.number][:NAME_LENGTH_MAX]
        states[f"player_{row}"] = ControlState(name, color=session.colors[each.number])
        states[f"epoch_{row}"] = (
            ControlState("Defeated", color=theme.MUTED) if each.is_defeated else ControlState(epochs[each.epoch])
        )
        states[f"score_{row}"] = ControlState("?" if each.score is None else format_amount(each.score))
    return states
