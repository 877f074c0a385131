"""Keyboard shortcuts in a game. `common/key_actions.toml` has their keys."""

from collections.abc import Callable
from functools import partial

import numpy as np

from epochal.client.common.keys import Modifiers
from epochal.client.controls import click_orders
from epochal.client.controls.mouse import MouseController
from epochal.client.host.messages import Ids, Notification, NotificationKind, SetControlGroup, no_ids
from epochal.client.session.game_session import GameSession
from epochal.client.session.picking import ids_of
from epochal.client.world.camera import Point
from epochal.sim.kernel.enums import EntityKind, Formation, Stance
from epochal.sim.state import Columns

SECOND_TAP_S = 0.45
BUILDINGS = (
    "Archery Range", "Barracks", "Siege Factory", "Dock", "Tank Factory", "Granary", "Settlement",
    "Cyber Factory", "Stable", "Naval Yard", "Cyber Laboratory", "Temple",
)  # fmt: skip
"""Each has an action such as `go_to_naval_yard`."""
STANCES = (Stance.AGGRESSIVE, Stance.GUARD, Stance.STAND_GROUND, Stance.SCOUT)
PLANE_FAMILIES = {
    "atomic_bomber": "atomic_bomber",
    "bomber": "bomber",
    "fighter_bomber": "aircraft",
    "fighter": "aircraft",
}

KeyActions = dict[str, Callable[[], object]]


class Shortcuts:
    """Handles control groups, camera jumps, selection shortcuts and display toggles."""

    def __init__(self, session: GameSession, mouse: MouseController) -> None:
        self.shows_frame_rate = self.shows_history = False
        self._session, self._mouse = session, mouse
        self._last_idle = 0
        self._last_recall = (-1, 0.0)
        self._followed: tuple[int, Point] | None = None
        """The id of the entity that the camera follows, and where that last put the camera."""

    def actions(self, modifiers: Modifiers) -> KeyActions:
        """The actions that apply now, by name. Of two that share a key, the earlier one is run."""
        session, names = self._session, np.array(self._session.type_names)
        buildings = {"town": session.types.is_town, "air base": session.types.is_air_base}
        buildings |= {name: names == name for name in BUILDINGS}
        planes: KeyActions = {f"next_idle_{role}": partial(self._next_idle_plane, role) for role in PLANE_FAMILIES}
        units: KeyActions = {
            "next_stance": partial(self._order_next, "stance", STANCES, session.hud_state.stance),
            "next_formation": partial(self._order_next, "formation", tuple(Formation), session.hud_state.formation),
        }
        only_planes = session.types.is_plane[self._own_units()["type"]].all()
        return {
            **(planes | units if only_planes else units | planes),
            **{
                f"go_to_{_snake(name)}": partial(self._go_to, name, mask, modifiers) for name, mask in buildings.items()
            },
            "next_idle_soldier": lambda: self._select_next(session.hud_state.idle_soldiers, "No soldier is idle"),
            "last_alert": self._go_to_alert,
            "follow": self._toggle_following,
            "frame_rate": lambda: setattr(self, "shows_frame_rate", not self.shows_frame_rate),
            "past_messages": lambda: setattr(self, "shows_history", not self.shows_history),
            "delete": lambda: click_orders.delete(session, only_first=True),
            "delete_all": lambda: click_orders.delete(session),
        }

    def cancel(self) -> bool:
        """Closes the open panel, cancels the pending order or clears the selection. Returns False if there was none."""
        if self._session.open_panel:
            self._session.open_panel = None
        elif self._mouse.pending_order:
            self._mouse.set_pending_order(None)
        elif len(self._session.selected):
            self._session.select(no_ids())
        else:
            return False
        return True

    def follow(self) -> None:
        """Keeps the camera on the followed entity, until that is gone or the player moves the camera."""
        if self._followed is None:
            return
        session, (followed, focus) = self._session, self._followed
        scene, found = session.scene, session.picker.entities(np.array([followed]))
        if not len(found) or session.camera.focus != focus:
            self._followed = None
            return
        share = (session.time_s - scene.from_s) / max(scene.time_s - scene.from_s, 1e-6)
        x, y = (found[f"from_{axis}"][0] * (1 - share) + found[axis][0] * share for axis in "xy")
        session.camera.focus = float(x), float(y)
        self._followed = followed, session.camera.focus

    def next_idle(self, modifiers: Modifiers) -> None:
        session, idle = self._session, np.sort(self._session.hud_state.idle_citizens)
        if not len(idle):
            return
        self._last_idle = _next_after(idle, self._last_idle)
        session.select(idle if modifiers.shift else np.array([self._last_idle]))
        session.look_at(session.selected_entities)

    def select_army(self) -> None:
        if len(soldiers := self._own(self._session.types.is_soldier)):
            self._session.select(soldiers)
        else:
            self._session.notify(Notification("You have no soldiers", NotificationKind.REFUSED))

    def use_group(self, number: int, modifiers: Modifiers) -> None:
        """With Ctrl the selection becomes the group, and with Shift it joins it. Otherwise the group is selected."""
        session, own = self._session, ids_of(self._session.own_selected())
        members = session.picker.entities(session.groups.get(number, no_ids()))
        if modifiers.command or modifiers.shift:
            session.groups[number] = group = own if modifiers.command else np.union1d(ids_of(members), own)
            session.send(SetControlGroup(number, group))
            session.notify(Notification(f"Group {number}: {len(group):,} selected"))
        elif len(members):
            session.select(ids_of(members))
            is_second_tap = self._last_recall[0] == number and session.wall_s < self._last_recall[1] + SECOND_TAP_S
            if modifiers.alt or is_second_tap:
                session.look_at(members)
            self._last_recall = number, session.wall_s

    def _own(self, types: Columns) -> Ids:
        entities = self._session.scene.entities
        return ids_of(entities[self._session.is_own(entities) & types[entities["type"]]])

    def _own_units(self) -> Columns:
        selected = self._session.selected_entities
        return np.asarray(selected[self._session.is_own(selected, EntityKind.UNIT)])

    def _go_to(self, name: str, types: Columns, modifiers: Modifiers) -> None:
        """With Shift, it selects all of them, wherever they are."""
        if len(own := self._own(types)) and modifiers.shift:
            self._session.select(own)
        else:
            self._select_next(own, f"You have no {name}")

    def _go_to_alert(self) -> None:
        if (alert := self._session.last_alert) and alert.notification.position:
            self._session.camera.focus = alert.notification.position

    def _next_idle_plane(self, role: str) -> None:
        """Says nothing if there is none, because these letters are often pressed with no button to take them."""
        session = self._session
        is_wanted = [
            getattr(session.rules.units.get(name), "family", None) == PLANE_FAMILIES[role]
            and ("Fighter/Bomber" in name) == (role == "fighter_bomber")
            for name in session.type_names
        ]
        self._select_next(np.intersect1d(self._own(np.array(is_wanted)), session.hud_state.idle_soldiers))

    def _select_next(self, ids: Ids, if_none: str = "") -> None:
        """Selects the next of some entities after the one that is selected, and moves the camera to it."""
        session = self._session
        if len(ids):
            after = int(session.selected[0]) if len(session.selected) == 1 and session.selected[0] in ids else 0
            session.select(np.array([_next_after(np.sort(ids), after)]))
            session.look_at(session.selected_entities)
        elif if_none and session.player:
            session.notify(Notification(if_none, NotificationKind.REFUSED))

    def _order_next(self, verb: str, choices: tuple[Stance | Formation, ...], present: int | None) -> None:
        if len(units := self._own_units()):
            index = next((index + 1 for index, each in enumerate(choices) if each == present), 0)
            name = choices[index % len(choices)].name.lower()
            self._session.order(verb, units, type=name)
            self._session.notify(Notification(f"{verb.capitalize()}: {name.replace('_', ' ')}"))

    def _toggle_following(self) -> None:
        session = self._session
        is_starting = self._followed is None and len(session.selected)
        self._followed = (int(session.selected[0]), session.camera.focus) if is_starting else None


def _next_after(sorted_ids: Ids, last: int) -> int:
    return int(sorted_ids[np.searchsorted(sorted_ids, last, "right") % len(sorted_ids)])


def _snake(name: str) -> str:
    return name.lower().replace(" ", "_")
