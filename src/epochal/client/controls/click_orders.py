"""Turns a click on the world into orders for the selection."""

from dataclasses import dataclass

import numpy as np

from epochal.client.common.keys import Modifiers
from epochal.client.host.messages import Notification, NotificationKind, Position
from epochal.client.session.game_session import GameSession
from epochal.client.world.scene import Color
from epochal.sim.kernel.constants import NATURE
from epochal.sim.kernel.enums import EntityKind
from epochal.sim.state import Columns

MOVE_COLOR: Color = (120, 240, 120)
ATTACK_COLOR: Color = (255, 80, 60)
WORK_COLOR: Color = (255, 215, 90)
MARGIN_TILES = 0.01
CONFIRM_S = 4


@dataclass(frozen=True)
class PendingOrder:
    """An order that has been chosen and is waiting for a click on its target."""

    verb: str
    type: str | None = None
    """The building's type, for a build order."""


def order_by_context(session: GameSession, position: Position, target: np.void | None, modifiers: Modifiers) -> None:
    """Handles a right click: attacks, gathers, repairs, moves or sets a rally point, depending on the target."""
    units = session.selected_entities[session.is_own(session.selected_entities, EntityKind.UNIT)]
    if not len(units):
        _order_buildings(session, position, target)
    elif modifiers.command:
        _order_to_position(session, "attack_move", units, position, modifiers)
    elif target is not None and _is_enemy(session, target):
        _order_on_target(session, "attack", units, target, modifiers)
    elif target is not None and (work := _work_verb_for(session, target)):
        is_citizen = session.are_citizens(units)
        _order_on_target(session, work, units[is_citizen], target, modifiers)
        if target["kind"] == EntityKind.ANIMAL:
            _order_on_target(session, "attack", units[~is_citizen], target, modifiers)
        else:
            _order_to_position(session, "move", units[~is_citizen], position, modifiers)
    else:
        _order_to_position(session, "move", units, position, modifiers)


def give_pending_order(
    session: GameSession, pending_order: PendingOrder, position: Position, target: np.void | None, modifiers: Modifiers
) -> None:
    units = session.selected_entities[session.is_own(session.selected_entities, EntityKind.UNIT)]
    if pending_order.verb == "rally":
        _rally(session, position, target)
    elif pending_order.verb == "populate" and target is None:
        session.notify(Notification("Click a town or a granary to populate", NotificationKind.REFUSED))
    elif pending_order.verb == "populate" and target is not None:
        _order_on_target(session, "populate", units, target, modifiers)
    elif pending_order.verb == "attack_move" and target is not None and _is_enemy(session, target):
        _order_on_target(session, "attack", units, target, modifiers)
    else:
        _order_to_position(session, pending_order.verb, units, position, modifiers)


def build(session: GameSession, type_name: str, at: Position, to: Position | None, modifiers: Modifiers) -> None:
    citizens = session.selected_entities[
        session.is_own(session.selected_entities) & session.are_citizens(session.selected_entities)
    ]
    ends = {"at": list(clamp_to_map(session, at)), "to": to and list(clamp_to_map(session, to))}
    session.order("build", citizens, type=type_name, queue=modifiers.shift, **ends)
    session.add_ring(to or at, WORK_COLOR)


def delete(session: GameSession) -> None:
    """Destroys the selection. Unless it is all foundations, the player must confirm with a second press."""
    own = session.selected_entities[session.is_own(session.selected_entities)]
    prompted_ids, prompted_s = session.delete_prompt
    is_confirmed = prompted_ids is session.selected and session.wall_s < prompted_s + CONFIRM_S
    if is_confirmed or ((own["kind"] == EntityKind.BUILDING) & (own["progress"] < 1)).all():
        session.order("delete", own)
    else:
        session.delete_prompt = session.selected, session.wall_s
        session.notify(Notification("Press again to destroy the selection"))


def clamp_to_map(session: GameSession, position: Position) -> Position:
    """Returns the nearest position on the map, whose far edges are excluded."""
    x, y = np.clip(position, 0, np.subtract(session.opened.land.size, MARGIN_TILES)).round(3).tolist()
    return x, y


def _is_enemy(session: GameSession, target: np.void) -> bool:
    return bool(session.opened.enemies >> int(target["player"]) & 1)


def _work_verb_for(session: GameSession, target: np.void) -> str | None:
    if target["player"] == NATURE and target["kind"] not in (EntityKind.UNIT, EntityKind.BUILDING):
        return "gather"
    if target["kind"] != EntityKind.BUILDING:
        return None
    if target["progress"] < 1 or target["health"] < 1:
        return "repair"
    return "gather" if session.rules.buildings[session.type_names[target["type"]]].job else None


def _order_buildings(session: GameSession, position: Position, target: np.void | None) -> None:
    buildings = session.selected_entities[session.is_own(session.selected_entities, EntityKind.BUILDING)]
    armed = buildings[session.types_where(lambda kind: getattr(kind, "attack_hp", 0) > 0)[buildings["type"]]]
    if len(armed) and target is not None and _is_enemy(session, target):
        _order_on_target(session, "attack", armed, target, Modifiers())
    else:
        _rally(session, position, target)


def selected_trainers(session: GameSession) -> Columns:
    """The selected buildings that train units."""
    names = {name for unit in session.rules.units.values() for name in unit.trained_at}
    is_trainer = np.array([name in names for name in session.type_names])
    return np.asarray(
        session.selected_entities[
            session.is_own(session.selected_entities) & is_trainer[session.selected_entities["type"]]
        ]
    )


def _rally(session: GameSession, position: Position, target: np.void | None) -> None:
    if target is not None and not _is_enemy(session, target) and _work_verb_for(session, target):
        session.order("rally", selected_trainers(session), target=int(target["id"]))
    else:
        session.order("rally", selected_trainers(session), to=list(clamp_to_map(session, position)))


def _order_to_position(
    session: GameSession, verb: str, units: Columns, position: Position, modifiers: Modifiers
) -> None:
    if len(units):
        session.order(verb, units, to=list(clamp_to_map(session, position)), queue=modifiers.shift)
        session.add_ring(position, MOVE_COLOR if verb == "move" else ATTACK_COLOR)


def _order_on_target(session: GameSession, verb: str, units: Columns, target: np.void, modifiers: Modifiers) -> None:
    if len(units):
        session.order(verb, units, target=int(target["id"]), queue=modifiers.shift)
        session.add_ring((float(target["x"]), float(target["y"])), ATTACK_COLOR if verb == "attack" else WORK_COLOR)
