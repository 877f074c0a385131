"""The buttons of the selection's abilities: conversions, calamities, and the powers of heroes and cybers."""

from collections import Counter
from collections.abc import Iterator

import numpy as np

from epochal.client.art.symbols import ability_symbol
from epochal.client.common.formatting import format_count
from epochal.client.controls.click_orders import PendingOrder
from epochal.client.hud.control_state import ControlState, Icon, Tooltip
from epochal.client.screens.panels.command_buttons import CommandButton
from epochal.client.session.game_session import GameSession
from epochal.data.abilities import Ability

POWER_COLOR = (150, 130, 255)
AIMS = {"target": "Then click a target.", "position": "Then click a place.", "none": ""}


def ability_states(session: GameSession, pending_order: PendingOrder | None) -> Iterator[ControlState]:
    """Yields a button for each. While its power is short, a bar on it shows how much there is.

    With several selected, it shows how many of them can cast it.
    """
    powers = session.hud_state.powers
    for name, ready in _ready_casters(session).items() if powers else ():
        ability = session.rules.abilities[name]
        if ability.kind == "aura" or (power := powers.get(name)) is None:
            continue
        button = CommandButton("cast", "", _description(ability), name, ability.aim != "none", name)
        is_short = power < ability.power
        is_group = len(session.selected) > 1
        text = button.text + f" {ready:,} of the selection can cast it now." * is_group
        yield ControlState(
            format_count(ready) if is_group else None,
            hotkey=session.keys.of_ability(name),
            icon=Icon(ability_symbol(name)),
            color=POWER_COLOR,
            enabled=not is_short,
            checked=pending_order == PendingOrder("cast", name),
            share=power / ability.power if is_short else None,
            tooltip=Tooltip(name, text, reason=f"not enough power: there is {power}" if is_short else None),
            payload=button,
        )


def _ready_casters(session: GameSession) -> Counter[str]:
    """Returns, for each ability, how many of the selection have the power for it. The commonest type's come first."""
    counts, selected = Counter[str](), session.selected_entities
    for number in session.type_samples["type"]:
        if names := getattr(session.rules.types[session.type_names[number]], "abilities", None):
            bits = np.unpackbits(selected["castable"][selected["type"] == number, None], axis=1, bitorder="little")
            counts.update(dict(zip(names, bits.sum(axis=0).tolist(), strict=False)))
    return counts


def _description(ability: Ability) -> str:
    facts = (
        f"Uses {ability.power} power." * bool(ability.power),
        f"Lasts {ability.duration_s:g} s." * bool(ability.duration_s),
        "A Temple protects from it." * ability.is_calamity,
        AIMS[ability.aim],
    )
    return " ".join(filter(None, (ability.summary, *facts)))
