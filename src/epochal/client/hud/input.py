"""Turns the pointer and the keys into the events of controls."""

from dataclasses import dataclass, field

import pygame

from epochal.client.common.keys import Modifiers, Stroke
from epochal.client.hud.control_state import Rows, Spot
from epochal.client.hud.hud import Drawn, Hud, Point
from epochal.client.hud.tables import Trigger
from epochal.client.hud.widgets import ARROW_POINTS, ROW_POINTS, first_row_shown


@dataclass(frozen=True)
class Press:
    control: Drawn
    trigger: Trigger = "click"
    modifiers: Modifiers = field(default_factory=Modifiers)
    is_secondary: bool = False
    """With the right button."""
    spot: Spot = (0.5, 0.5)
    index: int = 0
    """The row of a list or the choice of a combo box."""
    text: str = ""
    """What an edit box now holds."""

    @property
    def action(self) -> str | None:
        return self.control.control.events.get(self.trigger)


def press_at(control: Drawn, point: Point, button: int, modifiers: Modifiers, *, is_double: bool) -> Press | None:
    left, top, width, height = control.rectangle
    x, y, rows = point[0] - left, point[1] - top, control.look.content
    is_secondary = button == pygame.BUTTON_RIGHT
    if control.kind == "combo_box":
        return _stepped(control, -1 if is_secondary or x < ARROW_POINTS else 1)
    if control.kind == "file_list" and isinstance(rows, Rows):
        index = first_row_shown(rows, height) + min(int(y // ROW_POINTS), height // ROW_POINTS - 1)
        trigger: Trigger = "double_click" if is_double and index == rows.chosen else "selection"
        return Press(control, trigger, index=index) if index < len(rows.texts) else None
    return Press(control, "click", modifiers, is_secondary, (x / width, y / height))


def press_by_wheel(control: Drawn, notches: int) -> Press | None:
    return _stepped(control, -notches) if notches and control.kind in ("combo_box", "file_list") else None


def press_by_key(hud: Hud, stroke: Stroke) -> Press | None:
    """A form has at most one edit box and one list, so neither needs to be given the focus."""
    controls = hud.drawn()
    for control in controls:
        if control.kind == "edit_box" and (text := _edited(control, stroke)) is not None:
            return Press(control, "selection", text=text)
        if control.kind == "file_list" and stroke.name in ("Up", "Down"):
            return _stepped(control, -1 if stroke.name == "Up" else 1)
    pressed = (each for each in controls if each.hotkey == stroke.chord)
    return next((Press(each, "click", stroke.modifiers) for each in pressed), None)


def _stepped(control: Drawn, steps: int) -> Press | None:
    """A combo box goes round, and a list stops at its ends."""
    if not isinstance(rows := control.look.content, Rows) or not rows.texts:
        return None
    index = 0 if rows.chosen is None else rows.chosen + steps
    index = index % len(rows.texts) if control.kind == "combo_box" else min(max(index, 0), len(rows.texts) - 1)
    return Press(control, "selection", index=index)


def _edited(box: Drawn, stroke: Stroke) -> str | None:
    text = "" if box.look.checked else box.look.text or ""
    if stroke.name == "Backspace":
        return "" if stroke.modifiers.command else text[:-1]
    return text + stroke.text if stroke.text.isprintable() and stroke.text else None
