"""The panel of players, with alliances and tribute, and the wonder countdowns. The game runs on beneath them."""

from epochal.client.common.formatting import format_amount, format_time
from epochal.client.host.messages import PlayerStanding
from epochal.client.host.skirmish_settings import NO_CIVILISATION
from epochal.client.hud import theme
from epochal.client.hud.control_state import ControlState
from epochal.client.hud.input import ControlEvent
from epochal.client.screens.panels.help_panel import shortened
from epochal.client.session.game_session import GameSession
from epochal.client.world.scene import Color
from epochal.data.fields import RESOURCES

NAME_LETTERS_MAX = 12
CIVILISATION_LETTERS_MAX = 16
CONFIRM_S = 4
SHIFT_STEPS = 5
ANSWER_SHOWN_S = 3
ANSWER_LENGTH_MAX = 80


def diplomacy_states(session: GameSession) -> dict[str, ControlState]:
    step, hud_state, epochs = session.rules.diplomacy.tribute_step, session.hud_state, list(session.rules.epochs)
    note = f"A tribute is {step:,} and a fee of {hud_state.tribute_fee:,}. With Shift it is {SHIFT_STEPS} times that."
    states = {"note": ControlState(note if session.player else "")}
    # The panel covers the messages, so the latest takes the note's place for a moment.
    if session.messages and session.wall_s < session.messages[-1].wall_s + ANSWER_SHOWN_S:
        latest = shortened(session.messages[-1].notification.text, ANSWER_LENGTH_MAX)
        states["note"] = ControlState(latest, color=theme.GOLD)
    if session.war_prompt:
        question = f"Click again to end your alliance with {_name(session, session.war_prompt[0])}."
        states["note"] = ControlState(question, color=theme.WARNING)
    for row, each in enumerate(hud_state.standings, 1):
        own = shortened(session.opened.own_civilisations.get(each.number, NO_CIVILISATION), CIVILISATION_LETTERS_MAX)
        epoch = ControlState("Defeated", color=theme.MUTED) if each.is_defeated else ControlState(epochs[each.epoch])
        cells = {
            "player": ControlState(_name(session, each.number), color=lightened(session.colors[each.number])),
            "civilisation": ControlState(each.civilisation or own),
            "epoch": epoch,
            "score": ControlState("?" if each.score is None else format_amount(each.score)),
        }
        if session.player not in (None, each.number) and not each.is_defeated:
            cells |= _relations(session, each)
            states |= _tributes(session, each.number, row)
        states |= {f"{name}_{row}": state for name, state in cells.items()}
    return states


def countdown_states(session: GameSession) -> dict[str, ControlState]:
    """Returns a line for each side that will win if it keeps its wonders."""
    sides: dict[int, list[int]] = {}
    for each in session.hud_state.standings:
        if each.wonder_left_s is not None:
            sides.setdefault(each.wonder_left_s, []).append(each.number)
    states = {}
    for row, (left_s, side) in enumerate(sorted(sides.items()), 1):
        is_own = session.player in side
        who = "You win" if is_own else _name(session, side[0]) + "'s side" * (len(side) > 1) + " wins"
        color = theme.GOLD if is_own or not session.player else theme.WARNING
        states[f"line_{row}"] = ControlState(f"{who} by wonders in {format_time(left_s)}", color=color)
    return states


def press_relation(session: GameSession, event: ControlEvent) -> None:
    """Ending an alliance takes a second click."""
    if not isinstance(other := event.control.state.payload, int):
        return
    if session.is_enemy(other) or _awaits_confirmation(session, other):
        relation, session.war_prompt = "ally" if session.is_enemy(other) else "enemy", None
        session.order_as_player("diplomacy", to=session.opened.player_names[other], type=relation)
    else:
        session.war_prompt = other, session.wall_s + CONFIRM_S


def press_tribute(session: GameSession, event: ControlEvent) -> None:
    if isinstance(event.control.state.payload, tuple):
        other, resource = event.control.state.payload
        session.war_prompt = None
        amount = session.rules.diplomacy.tribute_step * (SHIFT_STEPS if event.modifiers.shift else 1)
        session.order_as_player("tribute", to=session.opened.player_names[other], resource=resource, amount=amount)


def _awaits_confirmation(session: GameSession, other: int) -> bool:
    return session.war_prompt is not None and session.war_prompt[0] == other


def _name(session: GameSession, number: int) -> str:
    return session.opened.player_names[number][:NAME_LETTERS_MAX]


def lightened(color: Color) -> Color:
    """A player's own colour may be too dark to read on a panel."""
    red, green, blue = ((2 * each + 255) // 3 for each in color)
    return red, green, blue


def _relations(session: GameSession, other: PlayerStanding) -> dict[str, ControlState]:
    """An alliance is one-way, so each side's choice is shown."""
    words = {True: ("Ally", theme.HEALTHY), False: ("Enemy", theme.WARNING)}
    (theirs, their_color), (own, own_color) = words[other.calls_player_ally], words[not session.is_enemy(other.number)]
    if _awaits_confirmation(session, other.number):
        own, own_color = "War?", theme.WARNING
    return {
        "theirs": ControlState(theirs, color=their_color),
        "yours": ControlState(own, color=own_color, payload=other.number),
    }


def _tributes(session: GameSession, other: int, row: int) -> dict[str, ControlState]:
    price = session.rules.diplomacy.tribute_step + session.hud_state.tribute_fee
    return {
        f"give_{index}": ControlState(name.capitalize(), enabled=stock >= price, payload=(other, name))
        for index, (name, stock) in enumerate(
            zip(RESOURCES, session.hud_state.stock, strict=True), (row - 1) * len(RESOURCES) + 1
        )
    }
