"""Orders the farms of a granary, and a gate in a wall. With no citizen selected, it finds the builders."""

from collections.abc import Sequence

import numpy as np

from epochal.client.controls.click_orders import WORK_COLOR
from epochal.client.host.messages import Ids, Notification, NotificationKind, Position
from epochal.client.session.game_session import GameSession
from epochal.client.session.picking import ids_of

IDLE_WITHIN_TILES = 20
GATE_BUILDERS_MAX = 3


def plant_farms(session: GameSession, citizens: Ids, plots: Sequence[Position], *, queue: bool = False) -> None:
    """Shares the plots between the citizens, so that each ends on a farm of its own."""
    farm = next(name for name, kind in session.rules.buildings.items() if kind.role == "farm")
    for index, plot in enumerate(plots if len(citizens) else ()):
        builder, is_later = int(citizens[index % len(citizens)]), index >= len(citizens)
        session.order_ids("build", [builder], type=farm, at=list(plot), queue=queue or is_later)
        session.add_ring(plot, WORK_COLOR)


def plant_selected_granaries(session: GameSession) -> None:
    plots = session.hud_state.farm_plots
    plant_farms(session, _builders_near(session, plots[0]), plots)


def make_gate(session: GameSession, gate: str) -> None:
    """Orders a gate at the middle one of the selected walls."""
    names = [name for name, kind in session.rules.buildings.items() if kind.role == "wall"]
    if not len(walls := session.own_selected(np.isin(session.type_names, names))):
        return
    middle = walls[np.hypot(*(walls[axis] - walls[axis].mean() for axis in "xy")).argmin()]
    at = float(middle["x"]), float(middle["y"])
    session.order_ids("build", _builders_near(session, at)[:GATE_BUILDERS_MAX].tolist(), type=gate, at=list(at))
    session.add_ring(at, WORK_COLOR)


def _builders_near(session: GameSession, position: Position) -> Ids:
    """Returns the idle citizens nearby, nearest first. With none, it is the nearest, and a farmer as a last resort."""
    hud_state, entities = session.hud_state, session.scene.entities
    citizens = entities[session.is_own(entities) & session.are_citizens(entities)]
    if not len(citizens):
        session.notify(Notification("You have no citizen to build with", NotificationKind.REFUSED))
    gaps = np.hypot(citizens["x"] - position[0], citizens["y"] - position[1])
    ids, is_near = ids_of(citizens)[np.argsort(gaps)], np.sort(gaps) <= IDLE_WITHIN_TILES
    idle = ids[is_near & np.isin(ids, hud_state.idle_citizens)]
    spare = ids[is_near & ~np.isin(ids, hud_state.gatherers[0])]
    return next((each for each in (idle, spare[:1]) if len(each)), ids[:1])
