"""The buttons of the selection's abilities: conversions, calamities, and the powers of heroes and cybers."""

from collections.abc import Iterator

from epochal.client.art.symbols import ability_symbol
from epochal.client.controls.click_orders import PendingOrder
from epochal.client.hud.control_state import ControlState, Icon, Tooltip
from epochal.client.screens.panels.command_buttons import CommandButton
from epochal.client.session.game_session import GameSession
from epochal.data.abilities import Ability

POWER_COLOR = (150, 130, 255)
AIMS = {"target": "Then click a target.", "position": "Then click a place.", "none": ""}


def ability_states(session: GameSession, pending_order: PendingOrder | None) -> Iterator[ControlState]:
    """Yields a button for each. While its power is short, a bar on it shows how much there is."""
    for name, power in session.hud_state.powers.items():
        ability = session.rules.abilities[name]
        if ability.kind == "aura":
            continue
        button = CommandButton("cast", "", _description(ability), name, ability.aim != "none", name)
        is_short = power < ability.power
        yield ControlState(
            hotkey=session.keys.of_ability(name),
            icon=Icon(ability_symbol(name)),
            color=POWER_COLOR,
            enabled=not is_short,
            checked=pending_order == PendingOrder("cast", name),
            share=power / ability.power if is_short else None,
            tooltip=Tooltip(name, button.text, reason=f"not enough power: there is {power}" if is_short else None),
            payload=button,
        )


def _description(ability: Ability) -> str:
    facts = (
        f"Uses {ability.power} power." * bool(ability.power),
        f"Lasts {ability.duration_s:g} s." * bool(ability.duration_s),
        "A Temple protects from it." * ability.is_calamity,
        AIMS[ability.aim],
    )
    return " ".join(filter(None, (ability.summary, *facts)))
