"""Routes each input event to the HUD, the mouse controller, the shortcuts or the camera."""

from collections.abc import Callable
from math import dist

import pygame

from epochal.client.common.keys import KeyStroke, Modifiers
from epochal.client.controls.camera_movement import HELD_ACTIONS
from epochal.client.hud.hud import DrawnControl, Hud
from epochal.client.hud.input import ControlEvent, click_event, key_event, wheel_event
from epochal.client.screens.game_screen import GameScreen
from epochal.client.screens.menus import Menus
from epochal.client.world.camera import Point

DOUBLE_CLICK_S = 0.4
DOUBLE_CLICK_POINTS = 5


class EventRouter:
    """Dispatches pygame events, and tracks the pointer, the keys that are down and double clicks."""

    def __init__(
        self, hud: Hud, menus: Menus, control_event: Callable[[ControlEvent], None], repaint: Callable[[], None]
    ) -> None:
        self.pointer: Point | None = None
        """None while it is outside the window."""
        self._hud, self._menus, self._press, self._repaint = hud, menus, control_event, repaint
        self._keys_down: dict[int, str] = {}
        """The name of each, by its code."""
        self._wall_s = 0.0
        self._last_click: tuple[float, Point] = (-DOUBLE_CLICK_S, (0, 0))
        self._dragged_minimap: DrawnControl | None = None
        self._is_panning = False

    @property
    def _modifiers(self) -> Modifiers:
        return Modifiers.of(set(self._keys_down))

    def handle(self, event: pygame.Event, game_screen: GameScreen | None) -> None:
        game_screen = None if self._menus.stack else game_screen
        match event.type:
            case pygame.MOUSEMOTION:
                self._move(event.pos, game_screen)
                return
            case pygame.MOUSEBUTTONDOWN:
                self._button_down(event.pos, event.button, game_screen)
            case pygame.MOUSEBUTTONUP:
                self._button_up(event.pos, event.button, game_screen)
            case pygame.MOUSEWHEEL:
                self._wheel(event, game_screen)
                return
            case pygame.KEYDOWN:
                self._key_down(event, game_screen)
            case pygame.KEYUP:
                self._keys_down.pop(event.key, None)
            case pygame.WINDOWLEAVE:
                self.pointer = None
            case pygame.WINDOWFOCUSLOST:
                self._keys_down.clear()
        # Repaint at once, because the next event of this frame is hit-tested against the controls.
        self._repaint()

    def advance(self, elapsed_s: float, game_screen: GameScreen | None) -> None:
        self._wall_s += elapsed_s
        if game_screen is None or self._menus.stack:
            return
        is_free = self.pointer is not None and (game_screen.mouse.is_dragging or not self._hud.covers(self.pointer))
        settings, keys = self._menus.preferences.settings, self._menus.preferences.keys
        held = {keys.action_of(KeyStroke(name, self._modifiers, ""), HELD_ACTIONS) for name in self._keys_down.values()}
        edge_pointer = (
            self.pointer if settings.edge_scrolling and not (self._is_panning or self._dragged_minimap) else None
        )
        game_screen.camera_controller.advance(elapsed_s, held, edge_pointer, settings.scroll_percent / 100)
        game_screen.shortcuts.follow()
        game_screen.mouse.update_pointer(self.pointer if is_free else None)

    def _move(self, point: Point, game_screen: GameScreen | None) -> None:
        if game_screen and self._is_panning and self.pointer:
            game_screen.session.camera.pan(self.pointer[0] - point[0], self.pointer[1] - point[1])
        elif game_screen and self._dragged_minimap:
            self._deliver(click_event(self._dragged_minimap, point, pygame.BUTTON_LEFT, Modifiers(), is_double=False))
        self.pointer = point

    def _button_down(self, point: Point, button: int, game_screen: GameScreen | None) -> None:
        self.pointer = point
        self._is_panning |= button == pygame.BUTTON_MIDDLE
        if button not in (pygame.BUTTON_LEFT, pygame.BUTTON_RIGHT):
            return
        is_double = button == pygame.BUTTON_LEFT and self._is_second_click(point)
        if control := self._hud.control_at(point):
            if (
                control.kind == "minimap"
                and button == pygame.BUTTON_LEFT
                and game_screen
                and not game_screen.mouse.pending_order
            ):
                self._dragged_minimap = control
            self._deliver(click_event(control, point, button, self._modifiers, is_double=is_double))
        elif game_screen and not self._hud.covers(point):
            game_screen.mouse.press(point, button, self._modifiers, is_double=is_double)

    def _is_second_click(self, point: Point) -> bool:
        (then_s, there), self._last_click = self._last_click, (self._wall_s, point)
        return self._wall_s < then_s + DOUBLE_CLICK_S and dist(point, there) <= DOUBLE_CLICK_POINTS

    def _button_up(self, point: Point, button: int, game_screen: GameScreen | None) -> None:
        if button == pygame.BUTTON_MIDDLE:
            self._is_panning = False
        elif button == pygame.BUTTON_LEFT:
            self._dragged_minimap = None
            if game_screen:
                game_screen.mouse.release(point, self._modifiers)
        elif button == pygame.BUTTON_RIGHT and game_screen:
            game_screen.mouse.release_right(point)

    def _wheel(self, event: pygame.Event, game_screen: GameScreen | None) -> None:
        if game_screen:
            across, up = getattr(event, "precise_x", event.x), getattr(event, "precise_y", event.y)
            game_screen.camera_controller.scroll(across, up, self.pointer, self._modifiers)
        elif self.pointer and (control := self._hud.control_at(self.pointer)):
            self._deliver(wheel_event(control, event.y))
            self._repaint()

    def _key_down(self, event: pygame.Event, game_screen: GameScreen | None) -> None:
        is_repeat = event.key in self._keys_down
        stroke = KeyStroke.of(event, Modifiers.of({*self._keys_down, event.key}))
        self._keys_down[event.key] = stroke.name
        control_event = key_event(self._hud, stroke)
        if is_repeat and not (control_event and control_event.trigger == "selection"):
            return
        with self._menus.showing_errors():
            if game_screen:
                self._handle_game_key(stroke, control_event, game_screen)
            elif not (self._menus.stack and self._menus.stack[-1].take_key(stroke)):
                self._handle_menu_key(stroke, control_event)

    def _handle_menu_key(self, stroke: KeyStroke, control_event: ControlEvent | None) -> None:
        if control_event:
            self._deliver(control_event)
        elif stroke.name == "Escape":
            self._menus.close()
        elif action := self._menus.preferences.keys.action_of(stroke, ["full_screen"]):
            self._menus.key_actions[action]()

    def _handle_game_key(self, stroke: KeyStroke, control_event: ControlEvent | None, game_screen: GameScreen) -> None:
        keys, actions = (
            self._menus.preferences.keys,
            self._menus.key_actions | game_screen.shortcuts.actions(stroke.modifiers),
        )
        # Shift varies what a button does, unless the key with Shift has an action of its own.
        has_own_action = stroke.chord in keys.reserved
        if control_event and (control_event.control.hotkey == stroke.chord or not has_own_action):
            self._deliver(control_event)
        elif stroke.name == "Escape":
            if not game_screen.shortcuts.cancel():
                self._menus.open_options()
        elif stroke.name.isdecimal():
            game_screen.shortcuts.use_group(int(stroke.name), stroke.modifiers)
        elif action := keys.action_of(stroke, actions):
            actions[action]()
        elif stroke.chord == "Ctrl+Backspace":  # A Mac laptop has no Delete key.
            actions["delete_all"]()

    def _deliver(self, control_event: ControlEvent | None) -> None:
        if control_event:
            self._press(control_event)
