"""Turns a click on the world into orders for the selection."""

from collections.abc import Iterator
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
TARGET_PROMPTS = {
    "populate": "Click a town or a granary to populate",
    "board": "Click a transport, a fortress or an air base",
}
"""The pending orders that need an entity as their target."""


@dataclass(frozen=True)
class PendingOrder:
    """An order that has been chosen and is waiting for a click on its target."""

    verb: str
    type: str | None = None
    """The building's type for a build order, an ability's name, a plane of the family whose rally point is set, or
    who shares a rally point."""
    planes: tuple[int, ...] = ()
    """The parked planes to launch. They are not on the map, so they cannot be the selection."""
    storm: int | None = None

    @property
    def building(self) -> str | None:
        return self.type if self.verb == "build" else None


def order_by_context(session: GameSession, position: Position, target: np.void | None, modifiers: Modifiers) -> None:
    """Handles a right click: attacks, converts, works, boards, moves or sets a rally point, by the target."""
    units = session.selected_entities[session.is_own(session.selected_entities, EntityKind.UNIT)]
    if not len(session.selected) and session.hud_state.storms:
        _steer(session, None, position)
    elif not len(units):
        _order_buildings(session, position, target)
    elif modifiers.command or target is None:
        march(session, position, modifiers)
    elif _is_enemy(session, target):
        converts = _should_convert(session, units, target)
        _order_on_target(session, "convert", units[converts], target, modifiers)
        if session.types.is_armed[units["type"]].any() or not converts.any():
            _order_on_target(session, "attack", units[~converts], target, modifiers)
    else:
        for verb, types in _verbs_for(session, target):
            is_able = types[units["type"]]
            _order_on_target(session, verb, units[is_able], target, modifiers)
            units = units[~is_able]
            if verb == "board" and is_able.any():
                units = units[units["id"] != target["id"]]  # It goes to meet them.
        _order_to_position(session, "move", units, position, modifiers)


def march(session: GameSession, position: Position, modifiers: Modifiers, facing: Position | None = None) -> None:
    """Moves the selected units, or with Ctrl attack-moves them. At the end they face in the direction `facing`."""
    units = session.selected_entities[session.is_own(session.selected_entities, EntityKind.UNIT)]
    verb, fields = "attack_move" if modifiers.command else "move", {"facing": list(facing)} if facing else {}
    _order_to_position(session, verb, units, position, modifiers, **fields)


def give_pending_order(
    session: GameSession, pending_order: PendingOrder, position: Position, target: np.void | None, modifiers: Modifiers
) -> None:
    units = session.selected_entities[session.is_own(session.selected_entities, EntityKind.UNIT)]
    verb, types = pending_order.verb, session.types
    if verb == "rally":
        _rally(session, position, target, pending_order.type)
    elif verb == "shared_rally":
        _rally(session, position, target, shared=pending_order.type)
    elif verb == "steer":
        _steer(session, pending_order.storm, position)
    elif verb == "cast" and pending_order.type:
        _cast(session, pending_order.type, position, target, modifiers)
    elif verb == "unload":
        _order_to_position(session, verb, session.own_selected(types.is_transport), position, modifiers)
    elif verb == "launch":
        _launch(session, pending_order.planes, position, target)
    elif verb in TARGET_PROMPTS and target is None:
        session.notify(Notification(TARGET_PROMPTS[verb], NotificationKind.REFUSED))
    elif verb in TARGET_PROMPTS and target is not None:
        _order_on_target(session, "board" if types.is_transport[target["type"]] else verb, units, target, modifiers)
    elif verb == "attack_move" and target is not None and _is_enemy(session, target):
        _order_on_target(session, "attack", units, target, modifiers)
    else:
        _order_to_position(session, verb, units, position, modifiers)


def build(session: GameSession, type_name: str, at: Position, to: Position | None, modifiers: Modifiers) -> None:
    citizens = session.own_selected(session.types.is_citizen)
    ends = {"at": list(clamp_to_map(session, at)), "to": to and list(clamp_to_map(session, to))}
    session.order("build", citizens, type=type_name, queue=modifiers.shift, **ends)
    session.add_ring(to or at, WORK_COLOR)


def delete(session: GameSession, *, only_first: bool = False) -> None:
    """Destroys the selection. Unless it is all foundations, the player must confirm with a second press."""
    own = session.own_selected()[: 1 if only_first else None]
    prompted_ids, prompted_s = session.delete_prompt
    is_confirmed = prompted_ids is session.selected and session.wall_s < prompted_s + CONFIRM_S
    if is_confirmed or ((own["kind"] == EntityKind.BUILDING) & (own["progress"] < 1)).all():
        session.order("delete", own)
    else:
        session.delete_prompt = session.selected, session.wall_s
        session.notify(
            Notification(f"Press again to destroy {'one of ' * (len(own) < len(session.selected))}the selection")
        )


def clamp_to_map(session: GameSession, position: Position) -> Position:
    """Returns the nearest position on the map, whose far edges are excluded."""
    x, y = np.clip(position, 0, np.subtract(session.opened.land.size, MARGIN_TILES)).round(3).tolist()
    return x, y


def _is_enemy(session: GameSession, target: np.void) -> bool:
    return session.is_enemy(int(target["player"]))


def _should_convert(session: GameSession, units: Columns, target: np.void) -> Columns:
    """Returns a mask of the units that a right click sends to convert an enemy.

    Priests by themselves always try, so that the player is told why they cannot. In an army they leave buildings alone.
    """
    types, converts = session.types, np.zeros(len(units), bool)
    is_alone = not types.is_armed[units["type"]].any()
    for can_convert, convertible in types.conversions:
        if is_alone or (convertible[target["type"]] and target["kind"] == EntityKind.UNIT):
            converts |= can_convert[units["type"]]
    return converts


def _cast(session: GameSession, name: str, position: Position, target: np.void | None, modifiers: Modifiers) -> None:
    """A click beside a target is enough, since the simulation takes the nearest that the ability affects."""
    ability, own = session.rules.abilities[name], session.own_selected()
    is_fighter = target is not None and target["kind"] in (EntityKind.UNIT, EntityKind.BUILDING)
    if target is not None and is_fighter and ability.aim == "target":
        session.order("cast", own, type=name, target=int(target["id"]), queue=modifiers.shift)
    else:
        session.order("cast", own, type=name, to=list(clamp_to_map(session, position)), queue=modifiers.shift)
    session.add_ring(position, ATTACK_COLOR)


def _steer(session: GameSession, storm: int | None, position: Position) -> None:
    session.order_as_player("steer", to=list(clamp_to_map(session, position)), id=storm)
    session.add_ring(position, ATTACK_COLOR)


def _verbs_for(session: GameSession, target: np.void) -> Iterator[tuple[str, Columns]]:
    """Yields what can be done to a target that is no enemy, best first, each with a mask of the types that do it."""
    types = session.types
    if work := _work_verb_for(session, target):
        yield work, types.is_fisher if types.is_fish[target["type"]] else types.is_citizen
    if target["kind"] == EntityKind.ANIMAL:
        yield "attack", types.is_armed
    carries = getattr(session.rules.types[session.type_names[target["type"]]], "carries", None)
    is_foundation = target["kind"] == EntityKind.BUILDING and target["progress"] < 1
    if carries and target["player"] == session.player and not is_foundation:
        yield "board", types.boards[carries.kind]


def _work_verb_for(session: GameSession, target: np.void) -> str | None:
    if target["player"] == NATURE and target["kind"] not in (EntityKind.UNIT, EntityKind.BUILDING):
        return "gather"
    if target["kind"] != EntityKind.BUILDING:
        return None
    if target["progress"] < 1 or target["health"] < 1:
        return "repair"
    return "gather" if session.rules.buildings[session.type_names[target["type"]]].job else None


def _order_buildings(session: GameSession, position: Position, target: np.void | None) -> None:
    armed = session.own_selected(session.types.is_armed)
    if len(armed) and target is not None and _is_enemy(session, target):
        _order_on_target(session, "attack", armed, target, Modifiers())
    else:
        _rally(session, position, target)


def _rally(
    session: GameSession,
    position: Position,
    target: np.void | None,
    plane: str | None = None,
    shared: str | None = None,
) -> None:
    trainers = session.own_selected(session.types.is_trainer)
    if not plane and target is not None and not _is_enemy(session, target) and _work_verb_for(session, target):
        session.order("rally", trainers, target=int(target["id"]), shared=shared)
    else:
        session.order("rally", trainers, to=list(clamp_to_map(session, position)), type=plane, shared=shared)


def _launch(session: GameSession, planes: tuple[int, ...], position: Position, target: np.void | None) -> None:
    """With no `planes` given, it launches all that are parked at the selected bases."""
    parked = (each for each in session.hud_state.cargo if session.rules.units[each.name].flight)
    if not (ids := list(planes) or [plane for each in parked for plane in each.ids]):
        session.notify(Notification("No plane is parked there", NotificationKind.REFUSED))
        return
    if target is not None and _is_enemy(session, target):
        session.order_ids("attack", ids, target=int(target["id"]))
    else:
        session.order_ids("attack_move", ids, to=list(clamp_to_map(session, position)))
    session.add_ring(position, ATTACK_COLOR)


def _order_to_position(
    session: GameSession, verb: str, units: Columns, position: Position, modifiers: Modifiers, **fields: object
) -> None:
    if len(units):
        session.order(verb, units, to=list(clamp_to_map(session, position)), queue=modifiers.shift, **fields)
        session.add_ring(position, MOVE_COLOR if verb in ("move", "unload") else ATTACK_COLOR)


def _order_on_target(session: GameSession, verb: str, units: Columns, target: np.void, modifiers: Modifiers) -> None:
    if len(units):
        session.order(verb, units, target=int(target["id"]), queue=modifiers.shift)
        session.add_ring((float(target["x"]), float(target["y"])), ATTACK_COLOR if verb == "attack" else WORK_COLOR)
