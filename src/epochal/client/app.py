"""The client's core, with no window and no OpenGL: it takes input events and host messages, and updates the HUD."""

import random
from collections.abc import Callable
from pathlib import Path

import pygame

from epochal.client import WINDOW_MIN
from epochal.client.art.model import ArtSource
from epochal.client.art.procedural import OwnArt
from epochal.client.audio.sounds import SilentAudio, Sound
from epochal.client.common.formatting import capitalise
from epochal.client.event_router import EventRouter
from epochal.client.host import messages
from epochal.client.host.connections import HostConnection
from epochal.client.host.messages import HostMessage, Notification, NotificationKind
from epochal.client.hud.control_state import HudContent
from epochal.client.hud.hud import Hud
from epochal.client.hud.input import ControlEvent
from epochal.client.preferences.preferences import Preferences
from epochal.client.screens.game_screen import GameScreen
from epochal.client.screens.menus import Menus
from epochal.client.session.game_session import GameSession
from epochal.client.world.camera import Point
from epochal.client.world.player_colors import choose_colors, player_colors
from epochal.client.world.scene import Overlay, Scene
from epochal.data.errors import GameError
from epochal.data.schema import GameRules

SHOWCASE_DISTANCE = 19
SHOWCASE_RADIANS_PER_S = 0.025
BATTLE_DISTANCE = 90
LARGE_BATTLE_ENTITIES = 10_000
FRAME_RATE_EASING = 0.05


class App:
    """The client's state and main update. The real window, screenshots and the lab each drive one."""

    def __init__(
        self,
        connection: HostConnection,
        size: tuple[int, int],
        folder: Path,
        *,
        art_for: Callable[[GameRules], ArtSource] = OwnArt,
        audio: SilentAudio | None = None,
        seed: int | None = 0,
        has_showcase: bool = False,
        preferences: Preferences | None = None,
    ) -> None:
        """`folder` contains the saves. `seed` decides the map seeds that the set-up screen suggests."""
        self.hud = Hud(size)
        self.window_size, self.pixel_ratio = size, 1.0
        self.scale = 1.0
        """The window's points to one of the interface's. The HUD, the camera and the router use the interface's."""
        self.preferences = preferences or Preferences()
        self.menus = Menus(connection.send, folder, self.preferences, lambda: self.scale, random.Random(seed))
        self.game_screen: GameScreen | None = None
        self.showcase: GameSession | None = None
        """The game that runs behind the main menu."""
        self.event_router = EventRouter(self.hud, self.menus, self._press, self._repaint)
        self._connection, self._art_for, self._audio = connection, art_for, audio or SilentAudio()
        self._has_showcase = has_showcase
        self._frame_s = 1 / 60
        self._apply_settings()
        self.update(0)

    @property
    def session(self) -> GameSession | None:
        """The game that is drawn behind the HUD, if any."""
        return self.game_screen.session if self.game_screen else self.showcase

    @property
    def size_pixels(self) -> tuple[int, int]:
        return round(self.window_size[0] * self.pixel_ratio), round(self.window_size[1] * self.pixel_ratio)

    def overlay(self) -> Overlay:
        return self.game_screen.mouse.overlay() if self.game_screen else Overlay()

    def resize(self, size: tuple[int, int], pixel_ratio: float = 1) -> None:
        self.window_size, self.pixel_ratio = size, pixel_ratio
        self._apply_settings()
        self._repaint()

    def handle(self, event: pygame.Event) -> None:
        if hasattr(event, "pos"):
            event = pygame.Event(event.type, event.dict | {"pos": tuple(each / self.scale for each in event.pos)})
        self.event_router.handle(event, self.game_screen)

    def update(self, elapsed_s: float) -> None:
        """Advances one frame. Raises `GameError` if the host has failed fatally."""
        for message in self._connection.receive():
            self._handle_message(message)
        if self.game_screen and self.menus.session is None:
            self.game_screen = None
            self.start_showcase()
        if not self.menus.is_loading:
            self.menus.show_warnings()
        if self.menus.stack:
            self.menus.stack[-1].update()
        self._frame_s += (elapsed_s - self._frame_s) * FRAME_RATE_EASING
        self.event_router.advance(elapsed_s, self.game_screen)
        if self.game_screen:
            self.game_screen.session.advance(elapsed_s, is_menu_open=bool(self.menus.stack))
        elif self.showcase:
            self.showcase.advance(elapsed_s, is_menu_open=False)
            self.showcase.camera.yaw += SHOWCASE_RADIANS_PER_S * elapsed_s
        self._repaint()

    def start_showcase(self) -> None:
        if self._has_showcase:
            self._connection.send(messages.StartGame("showcase"))

    def point_of(self, x: float, y: float) -> Point:
        """Returns the window point of a map position, first moving the camera there if it is hidden."""
        if self.game_screen is None:
            raise GameError("no game is being played")
        camera = self.game_screen.session.camera
        for _ in range(2):
            across, down, _ = camera.project(x, y, camera.ground.height_at(x, y))
            point = float(across), float(down)
            if pygame.Rect((0, 0), camera.size).inflate(-20, -20).collidepoint(point) and not self.hud.covers(point):
                break
            camera.focus = x, y
        return point[0] * self.scale, point[1] * self.scale

    def fingerprint(self) -> tuple[object, ...]:
        """Returns the UI state that using a control may change, so that the lab can detect dead controls."""
        state: tuple[object, ...] = (
            tuple(each.form for each in self.menus.stack),
            self.menus.wants_to_quit,
            self.preferences.settings,
        )
        if not self.game_screen:
            return state
        session = self.game_screen.session
        view = (session.camera.view_key, session.selected.tobytes(), self.game_screen.mouse.pending_order)
        told = (session.war_prompt, tuple(each.notification for each in session.messages))
        return (*state, *view, *told, session.speed, session.is_paused)

    def _apply_settings(self) -> None:
        self._settings = settings = self.preferences.settings
        room = min(side / least for side, least in zip(self.window_size, WINDOW_MIN, strict=True))
        self.scale = min(settings.interface_percent / 100, max(room, 1))
        width, height = (round(side / self.scale) for side in self.window_size)
        self.hud.resize((width, height), self.pixel_ratio * self.scale)
        self._audio.volume = settings.volume_percent / 100
        if session := self.session:
            session.camera.size, session.keys = self.hud.size, self.preferences.keys
            session.colors = player_colors(choose_colors(session.opened.player_names[1:]), settings.palette)

    def _repaint(self) -> None:
        if self._settings is not self.preferences.settings:
            self._apply_settings()
        states: HudContent = {}
        if self.menus.stack:
            states = {self.menus.stack[-1].form: self.menus.stack[-1].states()}
        elif self.game_screen:
            hovered = self.hud.control_at(self.event_router.pointer) if self.event_router.pointer else None
            states = self.game_screen.states(hovered, 1 / max(self._frame_s, 1e-3))
        self.hud.show(states, self.event_router.pointer)

    def _press(self, event: ControlEvent) -> None:
        actions = self.menus.actions | (self.game_screen.actions if self.game_screen else {})
        state = event.control.state
        # A right click cancels what is queued, which needs no money.
        if state.enabled or (event.is_secondary and event.action == "command"):
            if event.action in actions:
                with self.menus.showing_errors():
                    actions[event.action](event)
                # A click sounds at the volume that it has just chosen.
                self._audio.volume = self.preferences.settings.volume_percent / 100
                if event.control.kind not in ("minimap", "edit_box"):
                    self._audio.play(Sound.CLICK)
        elif self.game_screen and state.tooltip and state.tooltip.reason:
            self.game_screen.session.notify(Notification(capitalise(state.tooltip.reason), NotificationKind.REFUSED))

    def _handle_message(self, message: HostMessage) -> None:
        match message:
            case messages.LoadingProgress():
                self.menus.compiling = message
            case messages.SimulationReady():
                self.menus.compiling = None
            case messages.HostError(text, is_fatal):
                if is_fatal:
                    raise GameError(text)
                self.menus.show_error(text)
            case messages.MapPreview():
                self.menus.show_preview(message)
            case messages.GameOpened():
                self._open(message)
            case _ if self.session:
                self._handle_game_message(self.session, message)

    def _handle_game_message(self, session: GameSession, message: HostMessage) -> None:
        is_played = session is self.menus.session
        match message:
            case Scene():
                session.set_scene(message)
                if is_played and self.game_screen:
                    self.game_screen.ambient_sounds.play()
            case messages.HudState():
                session.hud_state = message
            case Notification() if is_played:
                session.notify(message)
            case messages.GameEnded() if is_played:
                session.ended = message
                self.menus.open_options()
                self._audio.play(Sound.DEFEAT if message.is_won is False else Sound.VICTORY)

    def _open(self, opened: messages.GameOpened) -> None:
        session = GameSession(
            opened, self._art_for(opened.rules), self.hud.size, self._connection.send, self._audio.play
        )
        if opened.is_showcase:
            session.camera.distance = SHOWCASE_DISTANCE
            self.showcase = session
        else:
            if len(opened.scene.entities) > LARGE_BATTLE_ENTITIES and not opened.view:
                session.camera.distance = BATTLE_DISTANCE
            self.game_screen, self.showcase = GameScreen(session), None
            self.menus.session, self.menus.stack = session, []
        self._apply_settings()
