"""What a click on the world asks of the selection."""

from dataclasses import dataclass

import numpy as np

from epochal.client.common.keys import Modifiers
from epochal.client.host.messages import Notice, Place, Topic
from epochal.client.session.game_session import Session
from epochal.client.world.scene import Color
from epochal.sim.kernel.constants import NATURE
from epochal.sim.kernel.enums import Kind
from epochal.sim.state import Columns

GO: Color = (120, 240, 120)
FIGHT: Color = (255, 80, 60)
WORK: Color = (255, 215, 90)
MARGIN_TILES = 0.01
CONFIRM_S = 4


@dataclass(frozen=True)
class Tool:
    """An order that waits for the click that aims it."""

    verb: str
    type: str | None = None
    """What is being built."""


def order_by_context(session: Session, place: Place, target: np.void | None, modifiers: Modifiers) -> None:
    units = session.chosen[session.own(session.chosen, Kind.UNIT)]
    if not len(units):
        _order_buildings(session, place, target)
    elif modifiers.command:
        _send(session, "attack_move", units, place, modifiers)
    elif target is not None and _is_enemy(session, target):
        _set_on(session, "attack", units, target, modifiers)
    elif target is not None and (work := _work_at(session, target)):
        is_citizen = session.are_citizens(units)
        _set_on(session, work, units[is_citizen], target, modifiers)
        if target["kind"] == Kind.ANIMAL:
            _set_on(session, "attack", units[~is_citizen], target, modifiers)
        else:
            _send(session, "move", units[~is_citizen], place, modifiers)
    else:
        _send(session, "move", units, place, modifiers)


def use_tool(session: Session, tool: Tool, place: Place, target: np.void | None, modifiers: Modifiers) -> None:
    units = session.chosen[session.own(session.chosen, Kind.UNIT)]
    if tool.verb == "rally":
        _rally(session, place, target)
    elif tool.verb == "populate" and target is None:
        session.say(Notice("Click a town or a granary to populate", Topic.REFUSED))
    elif tool.verb == "populate" and target is not None:
        _set_on(session, "populate", units, target, modifiers)
    elif tool.verb == "attack_move" and target is not None and _is_enemy(session, target):
        _set_on(session, "attack", units, target, modifiers)
    else:
        _send(session, tool.verb, units, place, modifiers)


def build(session: Session, type_name: str, at: Place, to: Place | None, modifiers: Modifiers) -> None:
    citizens = session.chosen[session.own(session.chosen) & session.are_citizens(session.chosen)]
    ends = {"at": list(on_map(session, at)), "to": to and list(on_map(session, to))}
    session.order("build", citizens, type=type_name, queue=modifiers.shift, **ends)
    session.ring(to or at, WORK)


def delete(session: Session) -> None:
    """Anything but a foundation takes a second press."""
    own = session.chosen[session.own(session.chosen)]
    asked_of, asked_s = session.asked_to_delete
    is_confirmed = asked_of is session.selected and session.wall_s < asked_s + CONFIRM_S
    if is_confirmed or ((own["kind"] == Kind.BUILDING) & (own["progress"] < 1)).all():
        session.order("delete", own)
    else:
        session.asked_to_delete = session.selected, session.wall_s
        session.say(Notice("Press again to destroy the selection"))


def on_map(session: Session, place: Place) -> Place:
    """The far edges of the map are not on it."""
    x, y = np.clip(place, 0, np.subtract(session.opened.land.size, MARGIN_TILES)).round(3).tolist()
    return x, y


def _is_enemy(session: Session, target: np.void) -> bool:
    return bool(session.opened.enemies >> int(target["player"]) & 1)


def _work_at(session: Session, target: np.void) -> str | None:
    if target["player"] == NATURE and target["kind"] not in (Kind.UNIT, Kind.BUILDING):
        return "gather"
    if target["kind"] != Kind.BUILDING:
        return None
    if target["progress"] < 1 or target["health"] < 1:
        return "repair"
    return "gather" if session.rules.buildings[session.type_names[target["type"]]].job else None


def _order_buildings(session: Session, place: Place, target: np.void | None) -> None:
    buildings = session.chosen[session.own(session.chosen, Kind.BUILDING)]
    armed = buildings[session.types_where(lambda kind: getattr(kind, "attack_hp", 0) > 0)[buildings["type"]]]
    if len(armed) and target is not None and _is_enemy(session, target):
        _set_on(session, "attack", armed, target, Modifiers())
    else:
        _rally(session, place, target)


def trainers(session: Session) -> Columns:
    """The selected buildings that train units."""
    names = {name for unit in session.rules.units.values() for name in unit.trained_at}
    is_trainer = np.array([name in names for name in session.type_names])
    return np.asarray(session.chosen[session.own(session.chosen) & is_trainer[session.chosen["type"]]])


def _rally(session: Session, place: Place, target: np.void | None) -> None:
    if target is not None and not _is_enemy(session, target) and _work_at(session, target):
        session.order("rally", trainers(session), target=int(target["id"]))
    else:
        session.order("rally", trainers(session), to=list(on_map(session, place)))


def _send(session: Session, verb: str, units: Columns, place: Place, modifiers: Modifiers) -> None:
    if len(units):
        session.order(verb, units, to=list(on_map(session, place)), queue=modifiers.shift)
        session.ring(place, GO if verb == "move" else FIGHT)


def _set_on(session: Session, verb: str, units: Columns, target: np.void, modifiers: Modifiers) -> None:
    if len(units):
        session.order(verb, units, target=int(target["id"]), queue=modifiers.shift)
        session.ring((float(target["x"]), float(target["y"])), FIGHT if verb == "attack" else WORK)
