"""Orders farms on all the free plots of a granary."""

from collections.abc import Sequence

import numpy as np

from epochal.client.controls.click_orders import WORK_COLOR
from epochal.client.host.messages import Ids, Notification, NotificationKind, Position
from epochal.client.session.game_session import GameSession
from epochal.client.session.picking import ids_of

IDLE_WITHIN_TILES = 20


def plant_farms(session: GameSession, citizens: Ids, plots: Sequence[Position], *, queue: bool = False) -> None:
    """Shares the plots between the citizens, so that each ends on a farm of its own."""
    farm = next(name for name, kind in session.rules.buildings.items() if kind.role == "farm")
    for index, plot in enumerate(plots if len(citizens) else ()):
        builder, is_later = int(citizens[index % len(citizens)]), index >= len(citizens)
        session.order_ids("build", [builder], type=farm, at=list(plot), queue=queue or is_later)
        session.add_ring(plot, WORK_COLOR)


def plant_selected_granaries(session: GameSession) -> None:
    """Sends the idle citizens nearby. With none, it sends the nearest citizen, and a farmer only as a last resort."""
    hud_state, entities = session.hud_state, session.scene.entities
    citizens = entities[session.is_own(entities) & session.are_citizens(entities)]
    if not len(citizens):
        session.notify(Notification("You have no citizen to build them", NotificationKind.REFUSED))
        return
    x, y = hud_state.farm_plots[0]
    gaps = np.hypot(citizens["x"] - x, citizens["y"] - y)
    ids, is_near = ids_of(citizens)[np.argsort(gaps)], np.sort(gaps) <= IDLE_WITHIN_TILES
    idle = ids[is_near & np.isin(ids, hud_state.idle_citizens)]
    spare = ids[is_near & ~np.isin(ids, hud_state.gatherers[0])]
    plant_farms(session, next(each for each in (idle, spare[:1], ids[:1]) if len(each)), hud_state.farm_plots)
