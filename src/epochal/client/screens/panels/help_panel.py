"""The panel that shows a tooltip. There are two sizes, and the text chooses one."""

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
SLACK_POINTS = 6
"""At another pixel ratio, a line of text is a little wider or narrower."""


def help_form(session: GameSession, tooltip: Tooltip, hotkey: str | None) -> HudContent:
    reason = [f"{WARNING_MARK}{capitalise(tooltip.reason)}."] if tooltip.reason else []
    form, text = _fitted((*reason, *tooltip.text.splitlines()))
    states = {"name": ControlState(tooltip.name), "text": ControlState(text)}
    if hotkey:
        states["key"] = ControlState(platform_keys(f"Key: {hotkey}" if len(hotkey) <= len("Alt+A") else hotkey))
    costs = [each for each in zip(RESOURCES, tooltip.price, session.hud_state.stock, strict=False) if each[1]]
    for index, (name, cost, stock) in enumerate(costs, 1):
        color = theme.WARNING if cost > stock else None
        states[f"price_{index}"] = ControlState(format_amount(cost), icon=resource_icon(session, name), color=color)
    return {form: states}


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
