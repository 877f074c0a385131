"""The selection panel: one entity's details or a count of each type, the production queue, and those inside."""

import numpy as np

from epochal.client.common.formatting import format_count
from epochal.client.controls.click_orders import PendingOrder
from epochal.client.hud.control_state import ControlState, Icon, Tooltip
from epochal.client.hud.theme import HEALTHY, WARNING
from epochal.client.screens.panels.production_bar import queue_button
from epochal.client.screens.panels.tooltip_text import describe_type
from epochal.client.session.game_session import GameSession
from epochal.sim.kernel.traits import HARMABLE_KINDS, is_in

GROUP_SLOTS, QUEUE_SLOTS, CARGO_SLOTS = 10, 5, 5
FACTS_MAX = 5


def selection_states(session: GameSession) -> dict[str, ControlState]:
    if not len(session.selected_entities):
        return {}
    states = _one(session, session.selected_entities[0]) if len(session.selected_entities) == 1 else _many(session)
    for index, item in enumerate(session.hud_state.queue[:QUEUE_SLOTS], 1):
        advice = "Click to cancel one for a refund. Shift+click cancels all."
        states[f"queue_{index}"] = queue_button(session, item, advice)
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
        details.insert(0, session.opened.player_names[entity["player"]][:20])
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
    return states


def _many(session: GameSession) -> dict[str, ControlState]:
    states = {"name": ControlState(f"{len(session.selected_entities):,} selected")}
    groups = zip(session.type_samples[:GROUP_SLOTS], session.type_counts.tolist(), strict=False)
    for index, (entity, count) in enumerate(groups, 1):
        tooltip = Tooltip(session.type_names[entity["type"]], "Click to select only these. Shift+click deselects them.")
        states[f"group_{index}"] = ControlState(
            format_count(count), icon=_icon(session, entity), tooltip=tooltip, payload=int(entity["type"])
        )
    return states


def _icon(session: GameSession, entity: np.void) -> Icon:
    return Icon(
        session.art.model(session.type_names[entity["type"]], int(entity["epoch"])), session.colors[entity["player"]]
    )
