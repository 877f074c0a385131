"""The keys of a game that have no button."""

import numpy as np

from epochal.client.common.keys import Modifiers, Stroke
from epochal.client.controls import click_orders
from epochal.client.controls.mouse import Hand
from epochal.client.host.messages import KeepGroup, Notice, Topic, no_ids
from epochal.client.session.game_session import Session
from epochal.client.session.picking import ids_of
from epochal.sim.kernel.enums import Kind

HOME_KEY = "H"
SECOND_TAP_S = 0.45


class Shortcuts:
    def __init__(self, session: Session, hand: Hand) -> None:
        self.shows_frame_rate = self.shows_history = False
        self._session, self._hand = session, hand
        self._last_idle = 0
        self._last_recall = (-1, 0.0)

    def strike(self, stroke: Stroke) -> None:
        session = self._session
        if stroke.name.isdigit():
            self._use_group(int(stroke.name), stroke.modifiers)
        elif stroke.chord == "Space" and session.last_alert and session.last_alert.notice.place:
            session.camera.focus = session.last_alert.notice.place
        elif stroke.chord == HOME_KEY:
            self._go_home()
        elif stroke.chord == "F11":
            self.shows_frame_rate = not self.shows_frame_rate
        elif stroke.chord == "PageUp":
            self.shows_history = not self.shows_history
        elif stroke.chord == "Ctrl+Backspace":
            click_orders.delete(session)

    def back_out(self) -> bool:
        """Put the tool down, or else let go of the selection. False if there was neither."""
        if self._hand.tool:
            self._hand.take_up(None)
        elif len(self._session.selected):
            self._session.select(no_ids())
        else:
            return False
        return True

    def next_idle(self, modifiers: Modifiers) -> None:
        session, idle = self._session, np.sort(self._session.desk.idle_citizens)
        if not len(idle):
            return
        self._last_idle = int(idle[np.searchsorted(idle, self._last_idle, "right") % len(idle)])
        session.select(idle if modifiers.shift else np.array([self._last_idle]))
        session.look_at(session.chosen)

    def select_army(self) -> None:
        session, things = self._session, self._session.scene.things
        soldiers = things[session.own(things, Kind.UNIT) & ~session.are_citizens(things)]
        if len(soldiers):
            session.select(ids_of(soldiers))
        else:
            session.say(Notice("You have no soldiers", Topic.REFUSED))

    def _go_home(self) -> None:
        session, things = self._session, self._session.scene.things
        is_town = session.types_where(lambda kind: getattr(kind, "role", None) == "town")
        towns = np.sort(ids_of(things[session.own(things) & is_town[things["type"]]]))
        if len(towns):
            after = session.selected[0] if len(session.selected) == 1 and session.selected[0] in towns else 0
            session.select(towns[[np.searchsorted(towns, after, "right") % len(towns)]])
            session.look_at(session.chosen)

    def _use_group(self, number: int, modifiers: Modifiers) -> None:
        session, own = self._session, ids_of(self._session.chosen[self._session.own(self._session.chosen)])
        if modifiers.command:
            session.groups[number] = own
            session.send(KeepGroup(number, own))
            session.say(Notice(f"Group {number}: {len(own):,} selected"))
        elif len(members := session.finder.things(session.groups.get(number, no_ids()))):
            session.select(np.concatenate([ids_of(members), own if modifiers.shift else no_ids()]))
            if self._last_recall[0] == number and session.wall_s < self._last_recall[1] + SECOND_TAP_S:
                session.look_at(members)
            self._last_recall = number, session.wall_s
