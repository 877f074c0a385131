"""The bar of control groups, each with its commonest type and its size."""

from dataclasses import replace
from operator import is_not

import numpy as np

from epochal.client.common.formatting import format_count, platform_keys
from epochal.client.controls.shortcuts import Shortcuts
from epochal.client.host.messages import no_ids
from epochal.client.hud import theme
from epochal.client.hud.control_state import ControlState, Tooltip
from epochal.client.hud.input import ControlEvent
from epochal.client.session.game_session import GameSession

NUMBERS = (1, 2, 3, 4, 5, 6, 7, 8, 9, 0)
COUNT_EVERY_S = 0.5


class GroupBar:
    """Shows the groups, and selects or assigns one at a click."""

    def __init__(self, session: GameSession, shortcuts: Shortcuts) -> None:
        self._session, self._shortcuts = session, shortcuts
        self._inputs: tuple[object, ...] = (None,)
        self._counted_s = 0.0
        self._states: dict[str, ControlState] = {}

    def states(self) -> dict[str, ControlState]:
        """Counts the groups again only now and then, since one may have tens of thousands of members."""
        session = self._session
        inputs = (session.selected, *map(session.groups.get, NUMBERS))
        if any(map(is_not, inputs, self._inputs)) or session.wall_s >= self._counted_s + COUNT_EVERY_S:
            self._inputs, self._counted_s = inputs, session.wall_s
            self._states = {f"group_{index}": self._state(number) for index, number in enumerate(NUMBERS, 1)}
        return self._states

    def press(self, event: ControlEvent) -> None:
        state = event.control.state
        assert isinstance(state.payload, int)
        assigns = event.modifiers.command or event.is_secondary or state.icon is None
        self._shortcuts.use_group(state.payload, replace(event.modifiers, command=assigns))

    def _state(self, number: int) -> ControlState:
        session, title = self._session, f"Group {number}"
        entities, rows = session.scene.entities, session.picker.rows_of(session.groups.get(number, no_ids()))
        if not len(rows := rows[entities["player"][rows] == session.player]):
            reason = None if session.is_own(session.type_samples).any() else "select some of your units first"
            text = platform_keys(f"Click, or press Ctrl+{number}, to make the selection this group.")
            tooltip = Tooltip(title, text, reason=reason)
            return ControlState(str(number), color=theme.MUTED, enabled=not reason, tooltip=tooltip, payload=number)
        text = "Click to select it, and again to go there. Right click to make the selection this group."
        return ControlState(
            format_count(len(rows)),
            hotkey=str(number),
            icon=session.icon(session.type_names[np.bincount(entities["type"][rows]).argmax()]),
            checked=len(rows) == len(session.selected) and np.array_equal(entities["id"][rows], session.selected),
            tooltip=Tooltip(title, text),
            payload=number,
        )
