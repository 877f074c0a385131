"""The selection panel: one entity's details or a count of each type, the production queue, and those inside."""

from dataclasses import dataclass

import numpy as np

from epochal.client.art.symbols import STATUS_SYMBOLS, ability_symbol
from epochal.client.common.formatting import format_count
from epochal.client.controls.click_orders import PendingOrder
from epochal.client.host.messages import Condition
from epochal.client.hud.control_state import ControlState, Icon, Tooltip
from epochal.client.hud.theme import GOLD, HEALTHY, WARNING
from epochal.client.screens.panels.ability_buttons import POWER_COLOR
from epochal.client.screens.panels.production_bar import queue_button
from epochal.client.screens.panels.tooltip_text import describe_type
from epochal.client.session.game_session import GameSession
from epochal.sim.kernel.traits import HARMABLE_KINDS, is_in

GROUP_SLOTS, QUEUE_SLOTS, STATUS_SLOTS, CARGO_SLOTS = 15, 5, 4, 5
FACTS_MAX = 5
NARROWING = "Click to select only these. Shift+click deselects them."
OWNER_LETTERS_MAX = 10
CONDITIONS = {
    "vulnerable": ("Vulnerable", "It takes more damage, from a Battle Cry or an Ion Pulse."),
    "shielded": ("Shielded", "A Diffraction Shield takes most of the damage."),
    "morale": ("Morale", "{strength:g} from a Warrior or from Houses. It takes {prevented:g}% less damage."),
    "healing": ("Healing", "It regains {strength:g} hit points a second."),
    "cloak": ("Cloaked", "Enemies see it only from close by."),
    "no_calamities": ("Safe from calamities", "A Temple protects it."),
    "no_conversion": ("Safe from conversion", "A University protects it."),
}
"""By status: its name and description."""


@dataclass(frozen=True)
class OtherTypes:
    """The selected types, by number, that have no room for a portrait of their own."""

    types: tuple[int, ...]


def selection_states(session: GameSession) -> dict[str, ControlState]:
    if not len(session.selected_entities):
        return {}
    states = _one(session, session.selected_entities[0]) if len(session.selected_entities) == 1 else _many(session)
    for index, item in enumerate(session.hud_state.queue[:QUEUE_SLOTS], 1):
        advice = "Click to cancel one for a refund. Shift+click cancels all."
        states[f"queue_{index}"] = queue_button(session, item, advice)
    conditions = session.hud_state.conditions if len(session.selected) == 1 else ()
    for index, each in enumerate(conditions[:STATUS_SLOTS], 1):
        states[f"status_{index}"] = _condition(session, each)
    return states


def cargo_states(session: GameSession, pending_order: PendingOrder | None) -> dict[str, ControlState]:
    """Returns a button for each of the commonest types that are inside the selected carriers."""
    cargo = session.hud_state.cargo
    title = "Parked" if all(session.rules.units[each.name].flight for each in cargo) else "Inside"
    states = {"title": ControlState(f"{title}: {sum(len(each.ids) for each in cargo):,}")}
    for slot, entry in enumerate(cargo[:CARGO_SLOTS], 1):
        order, text = PendingOrder("unload"), "inside. Click, and then click where all the passengers should get out."
        if session.rules.units[entry.name].flight:
            order = PendingOrder("launch", entry.name, entry.ids)
            text = "parked. Click, and then click a place or an enemy to launch only these."
        states[f"inside_{slot}"] = ControlState(
            format_count(len(entry.ids)),
            icon=session.icon(entry.name),
            enabled=session.player is not None,
            checked=pending_order == order and bool(order.planes),
            tooltip=Tooltip(entry.name, f"{len(entry.ids):,} {text}"),
            payload=order,
        )
    return states


def _one(session: GameSession, entity: np.void) -> dict[str, ControlState]:
    details = list(session.hud_state.details)
    if entity["player"] not in (0, session.player):
        relation = " (enemy)" if session.is_enemy(int(entity["player"])) else " (ally)"
        details.insert(
            0, session.opened.player_names[entity["player"]][:OWNER_LETTERS_MAX] + relation * bool(session.player)
        )
    name = session.type_names[entity["type"]]
    states = {
        "name": ControlState(name),
        "portrait": ControlState(
            icon=_icon(session, entity), tooltip=Tooltip(name, describe_type(session.rules, name))
        ),
        "facts": ControlState("\n".join(details[:FACTS_MAX])),
    }
    if is_in(int(entity["kind"]), HARMABLE_KINDS):
        health = round(float(entity["health"]), 2)
        states["health"] = ControlState(share=health, color=HEALTHY if health > 0.35 else WARNING)
    if (power := session.hud_state.power_share) is not None:
        tooltip = Tooltip("Power", "Its abilities use this up. It comes back with time.")
        states["power"] = ControlState(share=power, color=POWER_COLOR, tooltip=tooltip)
    return states


def _condition(session: GameSession, condition: Condition) -> ControlState:
    if ability := session.rules.abilities.get(condition.name):
        text = f"It loses {ability.damage_hp:g} hit points every {ability.every_s:g} s, and may pass this on."
        return ControlState(icon=Icon(ability_symbol(condition.name)), tooltip=Tooltip(condition.name, text))
    title, text = CONDITIONS[condition.name]
    prevented = min(condition.strength * session.rules.combat.morale_percent_per_point, 100)
    tooltip = Tooltip(title, text.format(strength=condition.strength, prevented=prevented))
    return ControlState(icon=Icon(STATUS_SYMBOLS[condition.name]), tooltip=tooltip)


def _many(session: GameSession) -> dict[str, ControlState]:
    states = {"name": ControlState(f"{len(session.selected_entities):,} selected")}
    # A queue takes the last row. If the types do not fit, the last place is for all the rest.
    room = GROUP_SLOTS - QUEUE_SLOTS * bool(session.hud_state.queue)
    if len(session.type_samples) > room:
        room -= 1
        others = OtherTypes(tuple(session.type_samples["type"][room:].tolist()))
        tooltip = Tooltip(f"{len(others.types)} more types", NARROWING)
        states[f"others_{room // QUEUE_SLOTS}"] = ControlState(
            format_count(int(session.type_counts[room:].sum())),
            icon=Icon(None, GOLD, "…"),
            tooltip=tooltip,
            payload=others,
        )
    groups = zip(session.type_samples[:room], session.type_counts.tolist(), strict=False)
    for index, (entity, count) in enumerate(groups, 1):
        tooltip = Tooltip(session.type_names[entity["type"]], NARROWING)
        states[f"group_{index}"] = ControlState(
            format_count(count), icon=_icon(session, entity), tooltip=tooltip, payload=int(entity["type"])
        )
    return states


def _icon(session: GameSession, entity: np.void) -> Icon:
    return Icon(
        session.art.model(session.type_names[entity["type"]], int(entity["epoch"])), session.colors[entity["player"]]
    )
