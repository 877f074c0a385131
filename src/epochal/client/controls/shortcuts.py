"""Keyboard shortcuts in a game."""

import numpy as np

from epochal.client.common.keys import KeyStroke, Modifiers
from epochal.client.controls import click_orders
from epochal.client.controls.mouse import MouseController
from epochal.client.host.messages import Notification, NotificationKind, SetControlGroup, no_ids
from epochal.client.session.game_session import GameSession
from epochal.client.session.picking import ids_of

HOME_KEY = "H"
SECOND_TAP_S = 0.45


class Shortcuts:
    """Handles control groups, camera jumps, selection shortcuts and display toggles."""

    def __init__(self, session: GameSession, mouse: MouseController) -> None:
        self.shows_frame_rate = self.shows_history = False
        self._session, self._mouse = session, mouse
        self._last_idle = 0
        self._last_recall = (-1, 0.0)

    def handle_key(self, stroke: KeyStroke) -> None:
        session = self._session
        if stroke.name.isdigit():
            self.use_group(int(stroke.name), stroke.modifiers)
        elif stroke.chord == "Space" and session.last_alert and session.last_alert.notification.position:
            session.camera.focus = session.last_alert.notification.position
        elif stroke.chord == HOME_KEY:
            self._select_next_town()
        elif stroke.chord == "F11":
            self.shows_frame_rate = not self.shows_frame_rate
        elif stroke.chord == "PageUp":
            self.shows_history = not self.shows_history
        elif stroke.chord == "Ctrl+Backspace":
            click_orders.delete(session)

    def cancel(self) -> bool:
        """Cancels the pending order, or else clears the selection. Returns False if there was neither."""
        if self._mouse.pending_order:
            self._mouse.set_pending_order(None)
        elif len(self._session.selected):
            self._session.select(no_ids())
        else:
            return False
        return True

    def next_idle(self, modifiers: Modifiers) -> None:
        session, idle = self._session, np.sort(self._session.hud_state.idle_citizens)
        if not len(idle):
            return
        self._last_idle = int(idle[np.searchsorted(idle, self._last_idle, "right") % len(idle)])
        session.select(idle if modifiers.shift else np.array([self._last_idle]))
        session.look_at(session.selected_entities)

    def select_army(self) -> None:
        session, entities = self._session, self._session.scene.entities
        soldiers = entities[session.is_own(entities) & session.types.is_soldier[entities["type"]]]
        if len(soldiers):
            session.select(ids_of(soldiers))
        else:
            session.notify(Notification("You have no soldiers", NotificationKind.REFUSED))

    def _select_next_town(self) -> None:
        session, entities = self._session, self._session.scene.entities
        towns = np.sort(ids_of(entities[session.is_own(entities) & session.types.is_town[entities["type"]]]))
        if len(towns):
            after = session.selected[0] if len(session.selected) == 1 and session.selected[0] in towns else 0
            session.select(towns[[np.searchsorted(towns, after, "right") % len(towns)]])
            session.look_at(session.selected_entities)

    def use_group(self, number: int, modifiers: Modifiers) -> None:
        session, own = self._session, ids_of(self._session.own_selected())
        if modifiers.command:
            session.groups[number] = own
            session.send(SetControlGroup(number, own))
            session.notify(Notification(f"Group {number}: {len(own):,} selected"))
        elif len(members := session.picker.entities(session.groups.get(number, no_ids()))):
            session.select(np.concatenate([ids_of(members), own if modifiers.shift else no_ids()]))
            if self._last_recall[0] == number and session.wall_s < self._last_recall[1] + SECOND_TAP_S:
                session.look_at(members)
            self._last_recall = number, session.wall_s
