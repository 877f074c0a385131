"""The forms that surround a game."""

from collections.abc import Callable
from dataclasses import replace
from operator import is_not

from epochal.client.common.formatting import amount, clock_time, keys_here, sentence, spoken
from epochal.client.controls import click_orders
from epochal.client.controls.camera_movement import Steering
from epochal.client.controls.mouse import Hand
from epochal.client.controls.shortcuts import Shortcuts
from epochal.client.host.messages import Topic
from epochal.client.hud import theme
from epochal.client.hud.control_state import Icon, Look, Looks, Tip
from epochal.client.hud.hud import Drawn
from epochal.client.hud.input import Press
from epochal.client.hud.widgets import WARNING_MARK
from epochal.client.screens.command_grid import carry_out, command_looks
from epochal.client.screens.minimap import Minimap
from epochal.client.screens.selection_panel import selection_looks
from epochal.client.session.game_session import SPEEDS, Session
from epochal.client.session.picking import ids_of
from epochal.data.fields import RESOURCES
from epochal.sim.commands.schema import COUNT_MAX

MESSAGE_SHOWN_S = 7
MESSAGE_LETTERS_MAX = 90
MESSAGE_COLORS = {Topic.REFUSED: theme.WARNING, Topic.ATTACKED: theme.WARNING, Topic.EPOCH: theme.GOLD}
JOB_OF_RESOURCE = {"food": "forage"}
SOURCES = {
    "food": "From forage, animals and farms.",
    "wood": "From trees.",
    "stone": "From stone mines.",
    "gold": "From gold mines.",
    "iron": "From iron ore.",
}


class Panels:
    """The hand, the camera and the keys in one game, and what the HUD shows of it."""

    def __init__(self, session: Session) -> None:
        self.session = session
        self.hand, self.steering = Hand(session), Steering(session.camera)
        self.shortcuts = Shortcuts(session, self.hand)
        self._minimap = Minimap(session)
        self._epoch_names = list(session.rules.epochs)
        self._site_of_job = {site.job: name for name, site in session.rules.sites.items()}
        self._citizen = next(name for name, unit in session.rules.units.items() if unit.role == "citizen")
        self._panels: tuple[tuple[object, ...], Looks] = ((None,), {})
        self.actions: dict[str, Callable[[Press], object]] = {
            "slower": lambda _: session.change_speed(-1),
            "faster": lambda _: session.change_speed(1),
            "toggle_pause": lambda _: setattr(session, "is_paused", not session.is_paused),
            "command": lambda press: carry_out(session, self.hand, press),
            "narrow": self._narrow,
            "cancel": self._cancel,
            "next_idle": lambda press: self.shortcuts.next_idle(press.modifiers),
            "select_army": lambda _: self.shortcuts.select_army(),
            "toggle_whole_map": lambda _: self.steering.toggle_whole_map(),
            "minimap": self._press_minimap,
        }

    def looks(self, hovered: Drawn | None, frames_per_s: float) -> Looks:
        session = self.session
        looks = {
            "top": {"epoch": Look(self._epoch_names[session.desk.epoch])},
            "clock": self._clock(frames_per_s),
            "map": self._map(),
            **self._lower_panels(),
        }
        if lines := self._messages():
            looks["messages"] = lines
        if tip := self._tip(hovered):
            looks["help"] = self._help(tip, hovered.hotkey if hovered else None)
        return looks

    def _lower_panels(self) -> Looks:
        """They change with the desk, which is less often than the frame."""
        session = self.session
        basis = (session.desk, session.chosen, self.hand.tool)
        if any(map(is_not, basis, self._panels[0])):
            panels = {"selection": selection_looks(session)} if session.desk.stock or len(session.chosen) else {}
            if session.desk.stock:
                panels["resources"] = self._resources()
            if session.desk.stock and session.player:
                panels["commands"] = command_looks(session, self.hand.tool)
            self._panels = basis, panels
        return self._panels[1]

    def _clock(self, frames_per_s: float) -> dict[str, Look]:
        session = self.session
        pace = "Paused" if session.is_paused else f"×{session.speed:g}"
        return {
            "time": Look(f"{frames_per_s:.0f} fps" if self.shortcuts.shows_frame_rate else clock_time(session.time_s)),
            "slower": Look(enabled=session.speed > SPEEDS[0], tip=Tip("Slower")),
            "pause": Look(pace, checked=session.is_paused, tip=Tip("Pause", "You can give orders during a pause.")),
            "faster": Look(enabled=session.speed < SPEEDS[-1], tip=Tip("Faster")),
        }

    def _map(self) -> dict[str, Look]:
        looks = {
            "minimap": Look(content=self._minimap.chart()),
            "whole": Look(tip=Tip("Whole map", "Zoom out to the whole map, and back.")),
        }
        if self.session.player:
            idle = len(self.session.desk.idle_citizens)
            tip = Tip("Idle citizens", "Go to the next. With Shift, take all.", (), None if idle else "none is idle")
            looks["idle"] = Look(f"Idle {amount(idle)}", enabled=idle > 0, checked=idle > 0, tip=tip)
            looks["army"] = Look(tip=Tip("Army", "Select all your soldiers."))
        return looks

    def _resources(self) -> dict[str, Look]:
        desk = self.session.desk
        looks = {
            f"stock_{index}": Look(amount(stock), icon=self._resource_icon(name), tip=Tip(spoken(name), SOURCES[name]))
            for index, (name, stock) in enumerate(zip(RESOURCES, desk.stock, strict=True), 1)
        }
        limit = desk.population_limit
        looks["population"] = Look(
            amount(desk.population) + ("" if limit is None else f" / {amount(limit)}"),
            icon=self.session.icon(self._citizen),
            color=theme.WARNING if limit is not None and desk.population >= limit else None,
            tip=Tip("Population", "Units, against a share of the unit limit. Larger ones count for more."),
        )
        return looks

    def _resource_icon(self, resource: str) -> Icon:
        site = self._site_of_job.get(JOB_OF_RESOURCE.get(resource, resource))  # type: ignore[call-overload]
        return self.session.icon(site) if site else Icon(glyph=resource[0].upper())

    def _messages(self) -> dict[str, Look]:
        session = self.session
        since_s = -MESSAGE_SHOWN_S if self.shortcuts.shows_history else session.wall_s - MESSAGE_SHOWN_S
        notices = [each.notice for each in session.messages if each.wall_s > since_s]
        return {
            f"line_{index}": Look(_shortened(each.text), color=MESSAGE_COLORS.get(each.topic))
            for index, each in enumerate(notices, 1)
        }

    def _tip(self, hovered: Drawn | None) -> Tip | None:
        """About the control under the pointer, or else the tool in hand."""
        if hovered and hovered.look.tip:
            return hovered.look.tip
        held = (look for look in self._lower_panels().get("commands", {}).values() if look.checked and look.tip)
        tip = next((look.tip for look in held), None) if self.hand.tool else None
        if tip and (plot := self.session.desk.plot):
            price = tuple(each * len(plot.centres) for each in tip.price)
            return replace(tip, price=price, reason=plot.reason)
        return tip

    def _help(self, tip: Tip, hotkey: str | None) -> dict[str, Look]:
        # A reason matters more than a description, and both may not fit.
        lines = [f"{WARNING_MARK}{sentence(tip.reason)}."] if tip.reason else []
        if len(tip.reason or "") + len(tip.text) < MESSAGE_LETTERS_MAX or not lines:
            lines.append(tip.text)
        looks = {"name": Look(tip.name), "text": Look("\n".join(lines))}
        if hotkey:
            looks["key"] = Look(keys_here(f"Key: {hotkey}"))
        costs = [each for each in zip(RESOURCES, tip.price, self.session.desk.stock, strict=False) if each[1]]
        for index, (name, cost, stock) in enumerate(costs, 1):
            color = theme.WARNING if cost > stock else None
            looks[f"price_{index}"] = Look(amount(cost), icon=self._resource_icon(name), color=color)
        return looks

    def _narrow(self, press: Press) -> None:
        chosen = self.session.chosen
        kept = chosen[(chosen["type"] == press.control.look.payload) != press.modifiers.shift]
        self.session.select(ids_of(kept[:1] if len(kept) == len(chosen) else kept))

    def _cancel(self, press: Press) -> None:
        chosen, count = self.session.chosen, COUNT_MAX if press.modifiers.shift else 1
        self.session.order("cancel", chosen[chosen["progress"] >= 1], type=press.control.look.payload, count=count)

    def _press_minimap(self, press: Press) -> None:
        place = click_orders.on_map(self.session, self._minimap.place_of(press.spot))
        if press.is_secondary:
            click_orders.order_by_context(self.session, place, None, press.modifiers)
        elif self.hand.tool and not self.hand.tool.type:
            self.hand.aim(place, None, press.modifiers)
        else:
            self.session.camera.focus = place


def _shortened(text: str) -> str:
    return text if len(text) <= MESSAGE_LETTERS_MAX else text[: MESSAGE_LETTERS_MAX - 1] + "…"
