"""The panel that shows a tooltip, in one of two sizes, and the prompt of an order that awaits its target."""

from functools import lru_cache

import pygame

from epochal.client.common.formatting import capitalise, format_amount, platform_keys
from epochal.client.hud import theme
from epochal.client.hud.control_state import ControlState, HudContent, Tooltip
from epochal.client.hud.painter import Painter
from epochal.client.hud.tables import load_forms
from epochal.client.hud.widgets import WARNING_MARK
from epochal.client.screens.panels.resource_bar import resource_icon
from epochal.client.session.game_session import GameSession
from epochal.data.fields import RESOURCES

FORMS = ("help", "long_help")
PROMPT_LENGTH_MAX = 66
SLACK_POINTS = 6
"""At another pixel ratio, a line of text is a little wider or narrower."""


def help_form(session: GameSession, tooltip: Tooltip, hotkey: str | None) -> HudContent:
    reason = [f"{WARNING_MARK}{capitalise(tooltip.reason)}."] if tooltip.reason else []
    paragraphs = (*reason, *tooltip.text.splitlines())
    form, text = _fitted((*paragraphs, *tooltip.hint.splitlines()))
    if len(text.splitlines()) <= len(paragraphs):
        form, text = _fitted(paragraphs)
    states = {"name": ControlState(tooltip.name), "text": ControlState(text)}
    if hotkey:
        states["key"] = ControlState(platform_keys(f"Key: {hotkey}" if len(hotkey) <= len("Alt+A") else hotkey))
    costs = [each for each in zip(RESOURCES, tooltip.price, session.hud_state.stock, strict=False) if each[1]]
    for index, (name, cost, stock) in enumerate(costs, 1):
        color = theme.WARNING if cost > stock else None
        states[f"price_{index}"] = ControlState(format_amount(cost), icon=resource_icon(session, name), color=color)
    return {form: states}


def prompt_states(session: GameSession, tooltip: Tooltip) -> dict[str, ControlState]:
    """Returns two short lines, which neither hide the ground that is being chosen nor take its clicks."""
    placement = session.hud_state.placement
    pieces, reason = (len(placement.centres), placement.reason) if placement else (1, None)
    price = ", ".join(f"{each * pieces:,} {name}" for name, each in zip(RESOURCES, tooltip.price, strict=False) if each)
    text = capitalise(reason) if reason else "Click a place or a target. A right click cancels."
    return {
        "order": ControlState(
            shortened(tooltip.name + f": {price}" * bool(price), PROMPT_LENGTH_MAX), color=theme.GOLD
        ),
        "text": ControlState(shortened(text, PROMPT_LENGTH_MAX), color=theme.WARNING if reason else None),
    }


def shortened(text: str, length_max: int) -> str:
    return text if len(text) <= length_max else text[: length_max - 1] + "…"


@lru_cache(maxsize=64)
def _fitted(paragraphs: tuple[str, ...]) -> tuple[str, str]:
    """Returns the smaller form that holds the text. If neither does, the second paragraph and so on are left out."""
    painter = Painter(pygame.Surface((1, 1)), 1)
    for name in FORMS:
        form = load_forms()[name]
        control = next(each for each in form.controls if each.name == "text")
        _, _, width, height = control.rectangle(form.rectangle((0, 0, 0, 0)))
        lines = sum(len(painter.wrapped(each, control.font, width - SLACK_POINTS)) for each in paragraphs)
        if lines * painter.line_height(control.font) <= height:
            return name, "\n".join(paragraphs)
    return _fitted(paragraphs[:1] + paragraphs[2:]) if len(paragraphs) > 1 else (FORMS[-1], paragraphs[0])
