"""The HUD during a game: resources, clock, selection, commands, minimap, notifications and tooltips."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import islice
from operator import is_not

import numpy as np

from epochal.client.common.formatting import format_amount, format_time
from epochal.client.controls import click_orders
from epochal.client.controls.camera_movement import CameraController
from epochal.client.controls.mouse import MouseController
from epochal.client.controls.shortcuts import Shortcuts
from epochal.client.host.messages import Notification, NotificationKind, QueueEntry
from epochal.client.hud import theme
from epochal.client.hud.control_state import ControlState, HudContent, Tooltip
from epochal.client.hud.hud import DrawnControl
from epochal.client.hud.input import ControlEvent
from epochal.client.screens.minimap import Minimap
from epochal.client.screens.panels.ability_buttons import POWER_COLOR
from epochal.client.screens.panels.command_buttons import CommandButton
from epochal.client.screens.panels.command_grid import CommandGrid
from epochal.client.screens.panels.diplomacy_panel import (
    countdown_states,
    diplomacy_states,
    press_relation,
    press_tribute,
)
from epochal.client.screens.panels.group_bar import GroupBar
from epochal.client.screens.panels.help_panel import help_form, prompt_states, shortened
from epochal.client.screens.panels.lessons import Lessons
from epochal.client.screens.panels.production_bar import arrival_states, epoch_states, production_states
from epochal.client.screens.panels.resource_bar import resource_states
from epochal.client.screens.panels.selection_panel import cargo_states, selection_states
from epochal.client.screens.panels.unit_panel import press_improvement, unit_states
from epochal.client.session.ambient_sounds import AmbientSounds
from epochal.client.session.game_session import SPEEDS, GameSession
from epochal.client.session.picking import ids_of
from epochal.sim.commands.schema import COUNT_MAX

MESSAGE_SHOWN_S = 7
ARRIVAL_SHOWN_S = 5
MESSAGE_LENGTH_MAX = 90
TALL_WINDOW_POINTS, LINES_ABOVE_LONG_HELP = 720, 5
"""In a lower window, the larger tooltip reaches up into the messages."""
MESSAGE_COLORS = {
    NotificationKind.REFUSED: theme.WARNING,
    NotificationKind.ATTACKED: theme.WARNING,
    **dict.fromkeys((NotificationKind.EPOCH, NotificationKind.WONDER, NotificationKind.DIPLOMACY), theme.GOLD),
    NotificationKind.CONVERTED: POWER_COLOR,
}
SCORE = Tooltip("Score", "A point for every ten resources in your stock, units, buildings, researches and advances.")
FIND_WORK = Tooltip(
    "Find work",
    "While this is on, idle citizens gather the resource that you have least of, at a known site near a town.",
)


class GameScreen:
    """The input controllers of one game, and the state and actions of its HUD forms."""

    def __init__(self, session: GameSession) -> None:
        self.session = session
        self.mouse, self.camera_controller = MouseController(session), CameraController(session.camera)
        self.shortcuts = Shortcuts(session, self.mouse)
        self.ambient_sounds = AmbientSounds(session)
        self._minimap, self._lessons = Minimap(session), Lessons(session)
        self._grid, self._groups = CommandGrid(session, self.mouse), GroupBar(session, self.shortcuts)
        self._panels_cache: tuple[tuple[object, ...], HudContent] = ((None,), {})
        self.actions: dict[str, Callable[[ControlEvent], object]] = {
            "slower": lambda _: session.change_speed(-1),
            "faster": lambda _: session.change_speed(1),
            "toggle_pause": lambda _: setattr(session, "is_paused", not session.is_paused),
            "command": self._grid.press,
            "narrow": self._filter_selection,
            "cancel": self._cancel,
            "send_out": self._send_out,
            "use_group": self._groups.press,
            "use_production": self._press_production,
            "improve": lambda event: press_improvement(session, event),
            "set_relation": lambda event: press_relation(session, event),
            "give_tribute": lambda event: press_tribute(session, event),
            "select_gatherers": self._select_gatherers,
            "next_idle": lambda event: self.shortcuts.next_idle(event.modifiers),
            "toggle_finding_work": lambda _: self._toggle_finding_work(),
            "select_army": lambda _: self.shortcuts.select_army(),
            "toggle_whole_map": lambda _: self.camera_controller.toggle_whole_map(),
            "toggle_diplomacy": lambda _: setattr(session, "open_panel", None if session.open_panel else "diplomacy"),
            "minimap": self._press_minimap,
            "show_lesson": lambda _: self._lessons.show_subject(),
            "skip_lesson": lambda _: self._lessons.skip(),
            "end_lessons": lambda _: self._lessons.end(),
        }

    def states(self, hovered: DrawnControl | None, frames_per_s: float) -> HudContent:
        session = self.session
        states = {"clock": self._clock(frames_per_s), "map": self._map(), **self._panels()}
        if session.player:
            states["groups"] = self._groups.states()
        if not session.open_panel:
            states |= self._news()
        if hovered and hovered.state.tooltip:
            states |= help_form(session, hovered.state.tooltip, hovered.hotkey)
            if "long_help" in states and "messages" in states and session.camera.size[1] < TALL_WINDOW_POINTS:
                states["messages"] = dict(islice(states["messages"].items(), LINES_ABOVE_LONG_HELP))
        elif tooltip := self._pending_tooltip():
            states["prompt"] = prompt_states(session, tooltip)
        return states

    def _panels(self) -> HudContent:
        """Returns the forms that follow the host's reports. They are cached, as those come less often than frames."""
        session = self.session
        own = (self.mouse.pending_order, self._grid.page, self._lessons.current, session.war_prompt)
        inputs = (session.hud_state, session.selected_entities, session.keys, session.colors, session.open_panel, *own)
        if any(map(is_not, inputs, self._panels_cache[0])):
            self._lessons.update()
            self._panels_cache = inputs, dict(self._each_panel())
        return self._panels_cache[1]

    def _each_panel(self) -> Iterator[tuple[str, dict[str, ControlState]]]:
        session, hud_state, lesson = self.session, self.session.hud_state, self._lessons.current
        yield "top", epoch_states(session)
        if hud_state.stock or len(session.selected):
            yield "selection", selection_states(session)
        if hud_state.stock:
            yield "resources", resource_states(session)
        if hud_state.stock and session.player:
            lit = lesson.button if lesson and not self.mouse.pending_order else None
            yield "commands", {name: _lit_if(state, lit) for name, state in self._grid.states().items()}
        if hud_state.production or hud_state.storms:
            yield "production", production_states(session, self.mouse.pending_order)
        if session.open_panel:
            yield "diplomacy", diplomacy_states(session)
            return
        if hud_state.cargo and len(session.selected):
            yield "cargo", cargo_states(session, self.mouse.pending_order)
        if hud_state.profile and len(session.selected):
            yield "unit", unit_states(session, hud_state.profile)
        if lesson:
            yield "lesson", self._lessons.states(lesson)
        elif countdowns := countdown_states(session):
            yield "countdowns", countdowns

    def _clock(self, frames_per_s: float) -> dict[str, ControlState]:
        session, keys = self.session, self.session.keys
        time = f"{frames_per_s:.0f} fps" if self.shortcuts.shows_frame_rate else format_time(session.time_s)
        return {
            "time": ControlState(time),
            "slower": ControlState(None, keys["slower"], enabled=session.speed > SPEEDS[0], tooltip=Tooltip("Slower")),
            "pause": ControlState(
                "Paused" if session.is_paused else f"×{session.speed:g}",
                keys["pause"],
                checked=session.is_paused,
                tooltip=Tooltip("Pause", "You can give orders while paused."),
            ),
            "faster": ControlState(None, keys["faster"], enabled=session.speed < SPEEDS[-1], tooltip=Tooltip("Faster")),
            "options": ControlState(hotkey=keys["options"]),
        }

    def _map(self) -> dict[str, ControlState]:
        session, keys = self.session, self.session.keys
        whole = Tooltip("Whole map", "Zoom out to the whole map, and back.")
        states = {
            "minimap": ControlState(content=self._minimap.image()),
            "whole": ControlState(hotkey=keys["whole_map"], tooltip=whole),
            "players": ControlState(hotkey=keys["diplomacy"], checked=session.open_panel is not None),
        }
        if session.player:
            idle = len(session.hud_state.idle_citizens)
            reason = None if idle else "no citizen is idle"
            tooltip = Tooltip("Idle citizens", "Select the next one. Shift+click selects all.", reason=reason)
            states["idle"] = ControlState(
                f"Idle {format_amount(idle)}", keys["next_idle"], enabled=idle > 0, checked=idle > 0, tooltip=tooltip
            )
            states["work"] = ControlState(
                hotkey=keys["find_work"], checked=session.hud_state.finds_work, tooltip=FIND_WORK
            )
            army = Tooltip("Army", "Select all your soldiers.")
            states["army"] = ControlState(hotkey=keys["select_army"], tooltip=army)
            score = next((each.score for each in session.hud_state.standings if each.number == session.player), 0)
            states["score"] = ControlState(f"Score {format_amount(score or 0)}", tooltip=SCORE)
        return states

    def _news(self) -> HudContent:
        """Returns the recent messages, and the banner of an epoch that has just arrived."""
        session, forms = self.session, {}
        since_s = -MESSAGE_SHOWN_S if self.shortcuts.shows_history else session.wall_s - MESSAGE_SHOWN_S
        if recent := [each for each in session.messages if each.wall_s > since_s]:
            forms["messages"] = {
                f"line_{index}": ControlState(
                    shortened(each.text, MESSAGE_LENGTH_MAX), color=MESSAGE_COLORS.get(each.kind)
                )
                for index, each in enumerate((each.notification for each in recent), 1)
            }
        arrivals = (each for each in recent if each.notification.kind == NotificationKind.EPOCH)
        if any(session.wall_s < each.wall_s + ARRIVAL_SHOWN_S for each in arrivals):
            forms["arrival"] = arrival_states(session)
        return forms

    def _pending_tooltip(self) -> Tooltip | None:
        """Returns the tooltip of the button whose order awaits its target."""
        if not self.mouse.pending_order:
            return None
        states = (
            each for form in ("production", "cargo", "commands") for each in self._panels().get(form, {}).values()
        )
        return next((each.tooltip for each in states if each.checked and not _is_a_setting(each)), None)

    def _press_production(self, event: ControlEvent) -> None:
        session, payload, entities = self.session, event.control.state.payload, self.session.scene.entities
        if isinstance(payload, click_orders.PendingOrder):
            self.mouse.set_pending_order(payload)
        elif isinstance(payload, QueueEntry):
            if payload.attribute:
                is_alike = entities["type"] == session.type_names.index(payload.name)
                session.select(ids_of(entities[session.is_own(entities) & is_alike]))
            else:
                session.select(np.array(payload.buildings))
            session.look_at(session.selected_entities)

    def _toggle_finding_work(self) -> None:
        is_on = not self.session.hud_state.finds_work
        self.session.order_as_player("find_work", on=is_on)
        self.session.notify(
            Notification("Idle citizens now find work" if is_on else "Idle citizens now wait for orders")
        )

    def _select_gatherers(self, event: ControlEvent) -> None:
        if isinstance(resource := event.control.state.payload, int):
            self.session.select(self.session.hud_state.gatherers[resource])

    def _filter_selection(self, event: ControlEvent) -> None:
        selected = self.session.selected_entities
        kept = selected[(selected["type"] == event.control.state.payload) != event.modifiers.shift]
        self.session.select(ids_of(kept[:1] if len(kept) == len(selected) else kept))

    def _cancel(self, event: ControlEvent) -> None:
        count = COUNT_MAX if event.modifiers.shift else 1
        entry = event.control.state.payload
        assert isinstance(entry, QueueEntry)
        self.session.order("cancel", self.session.selected_producers(), type=entry.name, count=count)

    def _send_out(self, event: ControlEvent) -> None:
        if isinstance(order := event.control.state.payload, click_orders.PendingOrder):
            self.mouse.set_pending_order(order)

    def _press_minimap(self, event: ControlEvent) -> None:
        position = click_orders.clamp_to_map(self.session, self._minimap.to_position(event.relative_point))
        if event.is_secondary:
            click_orders.order_by_context(self.session, position, None, event.modifiers)
        elif self.mouse.pending_order and not self.mouse.pending_order.building:
            self.mouse.finish_pending_order(position, None, event.modifiers)
        else:
            self.session.camera.focus = position


def _is_a_setting(state: ControlState) -> bool:
    """Whether it is a stance or a formation, whose button is lit with no order pending."""
    return isinstance(state.payload, CommandButton) and not state.payload.needs_target


def _lit_if(state: ControlState, title: str | None) -> ControlState:
    return replace(state, checked=True) if state.tooltip and state.tooltip.name == title else state
