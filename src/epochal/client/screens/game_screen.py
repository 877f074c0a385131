"""The HUD during a game: resources, clock, selection, commands, minimap, notifications and tooltips."""

from collections.abc import Callable
from dataclasses import replace
from operator import is_not

from epochal.client.common.formatting import capitalise, display_name, format_amount, format_time, platform_keys
from epochal.client.controls import click_orders
from epochal.client.controls.camera_movement import CameraController
from epochal.client.controls.mouse import MouseController
from epochal.client.controls.shortcuts import Shortcuts
from epochal.client.host.messages import NotificationKind
from epochal.client.hud import theme
from epochal.client.hud.control_state import ControlState, HudContent, Icon, Tooltip
from epochal.client.hud.hud import DrawnControl
from epochal.client.hud.input import ControlEvent
from epochal.client.hud.widgets import WARNING_MARK
from epochal.client.screens.minimap import Minimap
from epochal.client.screens.panels.command_grid import command_states, run_command_button
from epochal.client.screens.panels.selection_panel import cargo_states, selection_states
from epochal.client.session.ambient_sounds import AmbientSounds
from epochal.client.session.game_session import SPEEDS, GameSession
from epochal.client.session.picking import ids_of
from epochal.data.fields import RESOURCES
from epochal.sim.commands.schema import COUNT_MAX

MESSAGE_SHOWN_S = 7
MESSAGE_LENGTH_MAX = 90
MESSAGE_COLORS = {
    NotificationKind.REFUSED: theme.WARNING,
    NotificationKind.ATTACKED: theme.WARNING,
    NotificationKind.EPOCH: theme.GOLD,
}
JOB_OF_RESOURCE = {"food": "forage"}
SOURCES = {
    "food": "From forage, animals, farms and fish.",
    "wood": "From trees.",
    "stone": "From stone mines.",
    "gold": "From gold mines.",
    "iron": "From iron ore.",
}


class GameScreen:
    """The input controllers of one game, and the state and actions of its HUD forms."""

    def __init__(self, session: GameSession) -> None:
        self.session = session
        self.mouse, self.camera_controller = MouseController(session), CameraController(session.camera)
        self.shortcuts = Shortcuts(session, self.mouse)
        self.ambient_sounds = AmbientSounds(session)
        self._minimap = Minimap(session)
        self._epoch_names = list(session.rules.epochs)
        self._site_of_job = {site.job: name for name, site in session.rules.sites.items()}
        self._citizen = next(name for name, unit in session.rules.units.items() if unit.role == "citizen")
        self._lower_forms_cache: tuple[tuple[object, ...], HudContent] = ((None,), {})
        self.actions: dict[str, Callable[[ControlEvent], object]] = {
            "slower": lambda _: session.change_speed(-1),
            "faster": lambda _: session.change_speed(1),
            "toggle_pause": lambda _: setattr(session, "is_paused", not session.is_paused),
            "command": lambda event: run_command_button(session, self.mouse, event),
            "narrow": self._filter_selection,
            "cancel": self._cancel,
            "send_out": self._send_out,
            "next_idle": lambda event: self.shortcuts.next_idle(event.modifiers),
            "select_army": lambda _: self.shortcuts.select_army(),
            "toggle_whole_map": lambda _: self.camera_controller.toggle_whole_map(),
            "minimap": self._press_minimap,
        }

    def states(self, hovered: DrawnControl | None, frames_per_s: float) -> HudContent:
        session = self.session
        states = {
            "top": {"epoch": ControlState(self._epoch_names[session.hud_state.epoch])},
            "clock": self._clock(frames_per_s),
            "map": self._map(),
            **self._lower_forms(),
        }
        if lines := self._messages():
            states["messages"] = lines
        if tooltip := self._tooltip(hovered):
            states["help"] = self._help(tooltip, hovered.hotkey if hovered else None)
        return states

    def _lower_forms(self) -> HudContent:
        """Returns the forms along the bottom. They are cached, because they change less often than every frame."""
        session = self.session
        inputs = (session.hud_state, session.selected_entities, self.mouse.pending_order)
        if any(map(is_not, inputs, self._lower_forms_cache[0])):
            forms = (
                {"selection": selection_states(session)}
                if session.hud_state.stock or len(session.selected_entities)
                else {}
            )
            if session.hud_state.stock:
                forms["resources"] = self._resources()
            if session.hud_state.stock and session.player:
                forms["commands"] = command_states(session, self.mouse.pending_order)
            if session.hud_state.cargo and len(session.selected):
                forms["cargo"] = cargo_states(session, self.mouse.pending_order)
            self._lower_forms_cache = inputs, forms
        return self._lower_forms_cache[1]

    def _clock(self, frames_per_s: float) -> dict[str, ControlState]:
        session = self.session
        speed_text = "Paused" if session.is_paused else f"×{session.speed:g}"
        return {
            "time": ControlState(
                f"{frames_per_s:.0f} fps" if self.shortcuts.shows_frame_rate else format_time(session.time_s)
            ),
            "slower": ControlState(enabled=session.speed > SPEEDS[0], tooltip=Tooltip("Slower")),
            "pause": ControlState(
                speed_text, checked=session.is_paused, tooltip=Tooltip("Pause", "You can give orders while paused.")
            ),
            "faster": ControlState(enabled=session.speed < SPEEDS[-1], tooltip=Tooltip("Faster")),
        }

    def _map(self) -> dict[str, ControlState]:
        states = {
            "minimap": ControlState(content=self._minimap.image()),
            "whole": ControlState(tooltip=Tooltip("Whole map", "Zoom out to the whole map, and back.")),
        }
        if self.session.player:
            idle = len(self.session.hud_state.idle_citizens)
            tooltip = Tooltip(
                "Idle citizens",
                "Select the next one. Shift+click selects all.",
                (),
                None if idle else "no citizen is idle",
            )
            states["idle"] = ControlState(
                f"Idle {format_amount(idle)}", enabled=idle > 0, checked=idle > 0, tooltip=tooltip
            )
            states["army"] = ControlState(tooltip=Tooltip("Army", "Select all your soldiers."))
        return states

    def _resources(self) -> dict[str, ControlState]:
        hud_state = self.session.hud_state
        states = {
            f"stock_{index}": ControlState(
                format_amount(stock), icon=self._resource_icon(name), tooltip=Tooltip(display_name(name), SOURCES[name])
            )
            for index, (name, stock) in enumerate(zip(RESOURCES, hud_state.stock, strict=True), 1)
        }
        limit = hud_state.population_limit
        states["population"] = ControlState(
            format_amount(hud_state.population) + ("" if limit is None else f" / {format_amount(limit)}"),
            icon=self.session.icon(self._citizen),
            color=theme.WARNING if limit is not None and hud_state.population >= limit else None,
            tooltip=Tooltip(
                "Population", "Your units, and your share of the unit limit. Large units count as more than one."
            ),
        )
        return states

    def _resource_icon(self, resource: str) -> Icon:
        site = self._site_of_job.get(JOB_OF_RESOURCE.get(resource, resource))  # type: ignore[call-overload]
        return self.session.icon(site) if site else Icon(glyph=resource[0].upper())

    def _messages(self) -> dict[str, ControlState]:
        session = self.session
        since_s = -MESSAGE_SHOWN_S if self.shortcuts.shows_history else session.wall_s - MESSAGE_SHOWN_S
        notifications = [each.notification for each in session.messages if each.wall_s > since_s]
        return {
            f"line_{index}": ControlState(_shortened(each.text), color=MESSAGE_COLORS.get(each.kind))
            for index, each in enumerate(notifications, 1)
        }

    def _tooltip(self, hovered: DrawnControl | None) -> Tooltip | None:
        """Returns the tooltip of the control under the pointer, or else that of the pending order."""
        if hovered and hovered.state.tooltip:
            return hovered.state.tooltip
        forms = self._lower_forms()
        active = (each for form in ("cargo", "commands") for each in forms.get(form, {}).values() if each.checked)
        tooltip = next((state.tooltip for state in active), None) if self.mouse.pending_order else None
        if tooltip and (placement := self.session.hud_state.placement):
            price = tuple(each * len(placement.centres) for each in tooltip.price)
            return replace(tooltip, price=price, reason=placement.reason)
        return tooltip

    def _help(self, tooltip: Tooltip, hotkey: str | None) -> dict[str, ControlState]:
        # If both do not fit, the reason is shown without the description.
        lines = [f"{WARNING_MARK}{capitalise(tooltip.reason)}."] if tooltip.reason else []
        if len(tooltip.reason or "") + len(tooltip.text) < MESSAGE_LENGTH_MAX or not lines:
            lines.append(tooltip.text)
        states = {"name": ControlState(tooltip.name), "text": ControlState("\n".join(lines))}
        if hotkey:
            states["key"] = ControlState(platform_keys(f"Key: {hotkey}"))
        costs = [each for each in zip(RESOURCES, tooltip.price, self.session.hud_state.stock, strict=False) if each[1]]
        for index, (name, cost, stock) in enumerate(costs, 1):
            color = theme.WARNING if cost > stock else None
            states[f"price_{index}"] = ControlState(format_amount(cost), icon=self._resource_icon(name), color=color)
        return states

    def _filter_selection(self, event: ControlEvent) -> None:
        selected = self.session.selected_entities
        kept = selected[(selected["type"] == event.control.state.payload) != event.modifiers.shift]
        self.session.select(ids_of(kept[:1] if len(kept) == len(selected) else kept))

    def _cancel(self, event: ControlEvent) -> None:
        count = COUNT_MAX if event.modifiers.shift else 1
        self.session.order("cancel", self.session.selected_producers(), type=event.control.state.payload, count=count)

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


def _shortened(text: str) -> str:
    return text if len(text) <= MESSAGE_LENGTH_MAX else text[: MESSAGE_LENGTH_MAX - 1] + "…"
