"""Turns clicks, the wheel and keys into control events."""

from dataclasses import dataclass, field

import pygame

from epochal.client.common.keys import KeyStroke, Modifiers
from epochal.client.hud.control_state import ListItems, RelativePoint
from epochal.client.hud.hud import DrawnControl, Hud, Point
from epochal.client.hud.tables import Trigger
from epochal.client.hud.widgets import ARROW_POINTS, LIST_MARGIN_POINTS, SCROLL_BAR_POINTS, rows_shown


@dataclass(frozen=True)
class ControlEvent:
    """A click, double click or change of selection on a control."""

    control: DrawnControl
    trigger: Trigger = "click"
    modifiers: Modifiers = field(default_factory=Modifiers)
    is_secondary: bool = False
    """Whether it was a right click."""
    relative_point: RelativePoint = (0.5, 0.5)
    index: int = 0
    """The row of a list or the choice of a combo box."""
    text: str = ""
    """The new text of an edit box."""
    selects_all: bool = False
    """Whether that text is now selected."""

    @property
    def action(self) -> str | None:
        return self.control.control.events.get(self.trigger)


def click_event(
    control: DrawnControl, point: Point, button: int, modifiers: Modifiers, *, is_double: bool
) -> ControlEvent | None:
    left, top, width, height = control.rectangle
    x, y, rows = point[0] - left, point[1] - top, control.state.content
    is_secondary = button == pygame.BUTTON_RIGHT
    if control.kind == "combo_box":
        return _step_selection(control, -1 if is_secondary or x < ARROW_POINTS else 1)
    if control.kind == "file_list" and isinstance(rows, ListItems):
        page = rows_shown(rows, control.control, height)
        if x >= width - SCROLL_BAR_POINTS and len(rows.texts) > len(page):
            return ControlEvent(control, "selection", index=int(y / height * len(rows.texts)))
        index = min(page.start + int(max(y - LIST_MARGIN_POINTS, 0) // control.control.row_points), page[-1])
        trigger: Trigger = "double_click" if is_double and index == rows.selected else "selection"
        return ControlEvent(control, trigger, index=index) if index < len(rows.texts) else None
    return ControlEvent(control, "click", modifiers, is_secondary, (x / width, y / height))


def wheel_event(control: DrawnControl, notches: int) -> ControlEvent | None:
    return _step_selection(control, -notches) if notches and control.kind in ("combo_box", "file_list") else None


def key_event(hud: Hud, stroke: KeyStroke) -> ControlEvent | None:
    """Returns the event that a key causes, if any.

    There is no keyboard focus: keys go to a form's first edit box and first list.
    """
    controls = hud.drawn()
    is_hotkey = any(each.enabled and each.hotkey == stroke.chord for each in controls)
    for control in controls:
        if control.kind == "edit_box":
            if stroke.chord == "Ctrl+A":
                return ControlEvent(control, "selection", text=control.state.text or "", selects_all=True)
            if stroke.chord == "Delete" and control.state.checked and not is_hotkey:
                return ControlEvent(control, "selection", text="")
            if (text := _edited(control, stroke)) is not None:
                return ControlEvent(control, "selection", text=text)
        if control.kind == "file_list":
            page = control.rectangle[3] // control.control.row_points
            if steps := {"Up": -1, "Down": 1, "PageUp": -page, "PageDown": page}.get(stroke.name):
                return _step_selection(control, steps)
    pressed = (each for chord in stroke.chords for each in controls if each.hotkey == chord)
    varied = (each for each in controls if each.state.takes_alt and f"Alt+{each.hotkey}" == stroke.chord)
    return next((ControlEvent(each, "click", stroke.modifiers) for each in (*pressed, *varied)), None)


def _step_selection(control: DrawnControl, steps: int) -> ControlEvent | None:
    """Moves the selection by some steps. A combo box wraps round, and a list stops at its ends."""
    if not isinstance(rows := control.state.content, ListItems) or not rows.texts:
        return None
    index = 0 if rows.selected is None else rows.selected + steps
    index = index % len(rows.texts) if control.kind == "combo_box" else min(max(index, 0), len(rows.texts) - 1)
    return ControlEvent(control, "selection", index=index)


def _edited(box: DrawnControl, stroke: KeyStroke) -> str | None:
    text = "" if box.state.checked else box.state.text or ""
    if stroke.name == "Backspace":
        return "" if stroke.modifiers.command else text[:-1]
    return text + stroke.text if stroke.text.isprintable() and stroke.text else None
