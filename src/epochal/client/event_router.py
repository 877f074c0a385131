"""Sends each of the window's events to the HUD, the hand or the camera."""

from collections.abc import Callable
from math import dist

import pygame

from epochal.client.common.keys import Modifiers, Stroke
from epochal.client.hud.hud import Drawn, Hud
from epochal.client.hud.input import Press, press_at, press_by_key, press_by_wheel
from epochal.client.screens import dialogs
from epochal.client.screens.game_screen import Panels
from epochal.client.screens.menus import Menus
from epochal.client.world.camera import Point

DOUBLE_CLICK_S = 0.4
DOUBLE_CLICK_POINTS = 5


class Inputs:
    def __init__(self, hud: Hud, menus: Menus, press: Callable[[Press], None], repaint: Callable[[], None]) -> None:
        self.pointer: Point | None = None
        """None while it is outside the window."""
        self._hud, self._menus, self._press, self._repaint = hud, menus, press, repaint
        self._held: set[int] = set()
        self._wall_s = 0.0
        self._last_click: tuple[float, Point] = (-DOUBLE_CLICK_S, (0, 0))
        self._dragged_map: Drawn | None = None
        self._is_panning = False

    @property
    def _modifiers(self) -> Modifiers:
        return Modifiers.of(self._held)

    def handle(self, event: pygame.Event, panels: Panels | None) -> None:
        panels = None if self._menus.stack else panels
        match event.type:
            case pygame.MOUSEMOTION:
                self._move(event.pos, panels)
                return
            case pygame.MOUSEBUTTONDOWN:
                self._button_down(event.pos, event.button, panels)
            case pygame.MOUSEBUTTONUP:
                self._button_up(event.pos, event.button, panels)
            case pygame.MOUSEWHEEL:
                self._wheel(event, panels)
                return
            case pygame.KEYDOWN:
                self._key_down(event, panels)
            case pygame.KEYUP:
                self._held.discard(event.key)
            case pygame.WINDOWLEAVE:
                self.pointer = None
            case pygame.WINDOWFOCUSLOST:
                self._held.clear()
        # The next event of the same frame must meet the controls as this one left them.
        self._repaint()

    def advance(self, elapsed_s: float, panels: Panels | None) -> None:
        self._wall_s += elapsed_s
        if panels is None or self._menus.stack:
            return
        is_free = self.pointer is not None and (panels.hand.is_dragging or not self._hud.covers(self.pointer))
        panels.steering.advance(elapsed_s, self._held, None if self._is_panning or self._dragged_map else self.pointer)
        panels.hand.follow(self.pointer if is_free else None)

    def _move(self, point: Point, panels: Panels | None) -> None:
        if panels and self._is_panning and self.pointer:
            panels.session.camera.pan(self.pointer[0] - point[0], self.pointer[1] - point[1])
        elif panels and self._dragged_map:
            self._deliver(press_at(self._dragged_map, point, pygame.BUTTON_LEFT, Modifiers(), is_double=False))
        self.pointer = point

    def _button_down(self, point: Point, button: int, panels: Panels | None) -> None:
        self.pointer = point
        self._is_panning |= button == pygame.BUTTON_MIDDLE
        if button not in (pygame.BUTTON_LEFT, pygame.BUTTON_RIGHT):
            return
        is_double = button == pygame.BUTTON_LEFT and self._is_second_click(point)
        if control := self._hud.control_at(point):
            if control.kind == "minimap" and button == pygame.BUTTON_LEFT and panels and not panels.hand.tool:
                self._dragged_map = control
            self._deliver(press_at(control, point, button, self._modifiers, is_double=is_double))
        elif panels and not self._hud.covers(point):
            panels.hand.press(point, button, self._modifiers, is_double=is_double)

    def _is_second_click(self, point: Point) -> bool:
        (then_s, there), self._last_click = self._last_click, (self._wall_s, point)
        return self._wall_s < then_s + DOUBLE_CLICK_S and dist(point, there) <= DOUBLE_CLICK_POINTS

    def _button_up(self, point: Point, button: int, panels: Panels | None) -> None:
        if button == pygame.BUTTON_MIDDLE:
            self._is_panning = False
        elif button == pygame.BUTTON_LEFT:
            self._dragged_map = None
            if panels:
                panels.hand.release(point, self._modifiers)

    def _wheel(self, event: pygame.Event, panels: Panels | None) -> None:
        if panels:
            across, up = getattr(event, "precise_x", event.x), getattr(event, "precise_y", event.y)
            panels.steering.scroll(across, up, self.pointer, self._modifiers)
        elif self.pointer and (control := self._hud.control_at(self.pointer)):
            self._deliver(press_by_wheel(control, event.y))
            self._repaint()

    def _key_down(self, event: pygame.Event, panels: Panels | None) -> None:
        is_repeat = event.key in self._held
        self._held.add(event.key)
        stroke = Stroke.of(event, self._modifiers)
        press = press_by_key(self._hud, stroke)
        if is_repeat and not (press and press.trigger == "selection"):
            return
        if press:
            self._deliver(press)
        elif panels:
            self._strike_in_game(stroke, panels)
        elif stroke.name == "Escape":
            self._menus.close()

    def _strike_in_game(self, stroke: Stroke, panels: Panels) -> None:
        if stroke.chord == "Escape":
            if not panels.shortcuts.back_out():
                self._menus.open_options()
        elif stroke.chord == "F1":
            self._menus.stack.append(dialogs.guide())
        elif stroke.chord == "Ctrl+S":
            self._menus.quick_save()
        else:
            panels.shortcuts.strike(stroke)

    def _deliver(self, press: Press | None) -> None:
        if press:
            self._press(press)
