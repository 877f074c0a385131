"""The whole client but for the window and OpenGL: events and the host's news go in, and a view and a HUD come out."""

import random
from collections.abc import Callable
from pathlib import Path

import pygame

from epochal.client.art.model import Art
from epochal.client.art.procedural import OwnArt
from epochal.client.audio.sounds import Silence, Sound
from epochal.client.common.formatting import sentence
from epochal.client.event_router import Inputs
from epochal.client.host import messages
from epochal.client.host.connections import Link
from epochal.client.host.messages import News, Notice, Topic
from epochal.client.hud.control_state import Looks
from epochal.client.hud.hud import Hud
from epochal.client.hud.input import Press
from epochal.client.screens import dialogs
from epochal.client.screens.game_screen import Panels
from epochal.client.screens.menus import Menus
from epochal.client.session import ambient_sounds
from epochal.client.session.game_session import Session
from epochal.client.world.camera import Point
from epochal.client.world.scene import Overlay, Scene
from epochal.data.errors import GameError
from epochal.data.schema import Rules

SHOWCASE_DISTANCE = 19
SHOWCASE_RADIANS_PER_S = 0.025
BATTLE_DISTANCE = 90
CROWD = 10_000
FRAME_RATE_EASING = 0.05


class App:
    def __init__(
        self,
        link: Link,
        size: tuple[int, int],
        folder: Path,
        *,
        art_for: Callable[[Rules], Art] = OwnArt,
        speaker: Silence | None = None,
        seed: int | None = 0,
        has_showcase: bool = False,
    ) -> None:
        """`folder` holds the saves. `seed` decides the maps that the set-up screen proposes."""
        self.hud = Hud(size)
        self.menus = Menus(link.send, folder, random.Random(seed))
        self.panels: Panels | None = None
        self.showcase: Session | None = None
        """The town behind the menu."""
        self.inputs = Inputs(self.hud, self.menus, self._press, self._repaint)
        self._link, self._art_for, self._speaker = link, art_for, speaker or Silence()
        self._has_showcase = has_showcase
        self._frame_s = 1 / 60
        self.update(0)

    @property
    def session(self) -> Session | None:
        """Whatever is drawn behind the HUD."""
        return self.panels.session if self.panels else self.showcase

    def overlay(self) -> Overlay:
        return self.panels.hand.overlay() if self.panels else Overlay()

    def resize(self, size: tuple[int, int], density: float = 1) -> None:
        self.hud.resize(size, density)
        if self.session:
            self.session.camera.size = size
        self._repaint()

    def handle(self, event: pygame.Event) -> None:
        self.inputs.handle(event, self.panels)

    def update(self, elapsed_s: float) -> None:
        """Once a frame. Raises `GameError` if the host has failed for good."""
        for news in self._link.receive():
            self._take(news)
        if self.panels and self.menus.session is None:
            self.panels = None
            self.show_town_behind_menu()
        self._frame_s += (elapsed_s - self._frame_s) * FRAME_RATE_EASING
        self.inputs.advance(elapsed_s, self.panels)
        if self.panels:
            self.panels.session.advance(elapsed_s, is_held=bool(self.menus.stack))
        elif self.showcase:
            self.showcase.advance(elapsed_s, is_held=False)
            self.showcase.camera.yaw += SHOWCASE_RADIANS_PER_S * elapsed_s
        self._repaint()

    def show_town_behind_menu(self) -> None:
        if self._has_showcase:
            self._link.send(messages.Start("showcase"))

    def point_of(self, x: float, y: float) -> Point:
        """Where a place on the map is in the window, having been brought into view."""
        if self.panels is None:
            raise GameError("no game is being played")
        camera = self.panels.session.camera
        for _ in range(2):
            across, down, _ = camera.project(x, y, camera.ground.height_at(x, y))
            point = float(across), float(down)
            if pygame.Rect((0, 0), camera.size).inflate(-20, -20).collidepoint(point) and not self.hud.covers(point):
                break
            camera.focus = x, y
        return point

    def fingerprint(self) -> tuple[object, ...]:
        """What a press may change, besides the game itself and the looks of the controls."""
        state: tuple[object, ...] = (tuple(each.form for each in self.menus.stack), self.menus.wants_to_quit)
        if not self.panels:
            return state
        session = self.panels.session
        view = (session.camera.stance, session.selected.tobytes(), self.panels.hand.tool)
        return (*state, *view, session.speed, session.is_paused, tuple(each.notice for each in session.messages))

    def _repaint(self) -> None:
        looks: Looks = {}
        if self.menus.stack:
            looks = {self.menus.stack[-1].form: self.menus.stack[-1].looks()}
        elif self.panels:
            hovered = self.hud.control_at(self.inputs.pointer) if self.inputs.pointer else None
            looks = self.panels.looks(hovered, 1 / max(self._frame_s, 1e-3))
        self.hud.show(looks, self.inputs.pointer)

    def _press(self, press: Press) -> None:
        actions = self.menus.actions | (self.panels.actions if self.panels else {})
        look = press.control.look
        # A right click cancels what is queued, which needs no money.
        if look.enabled or (press.is_secondary and press.action == "command"):
            if press.action in actions:
                actions[press.action](press)
                if press.control.kind not in ("minimap", "edit_box"):
                    self._play(Sound.CLICK)
        elif self.panels and look.tip and look.tip.reason:
            self.panels.session.say(Notice(sentence(look.tip.reason), Topic.REFUSED))

    def _play(self, sound: Sound, volume: float = 1, pan: float = 0) -> None:
        if not self.menus.is_muted:
            self._speaker.play(sound, volume, pan)

    def _take(self, news: News) -> None:
        match news:
            case messages.Progress(what, share):
                self.menus.wait(what, share)
            case messages.Prepared():
                self.menus.stop_waiting()
            case messages.Failed(message, is_fatal):
                if is_fatal:
                    raise GameError(message)
                self.menus.fail(message)
            case messages.Opened():
                self._open(news)
            case _ if self.session:
                self._take_in_game(self.session, news)

    def _take_in_game(self, session: Session, news: News) -> None:
        is_played = session is self.menus.session
        match news:
            case Scene():
                session.take(news)
                if is_played:
                    ambient_sounds.listen(session)
            case messages.Desk():
                session.desk = news
            case Notice() if is_played:
                session.say(news)
            case messages.Ended() if is_played:
                session.ended = news
                self.menus.stack = [dialogs.End(news, session.opened.player_names)]
                self._play(Sound.DEFEAT if news.is_won is False else Sound.VICTORY)

    def _open(self, opened: messages.Opened) -> None:
        session = Session(opened, self._art_for(opened.rules), self.hud.size, self._link.send, self._play)
        if opened.is_showcase:
            session.camera.distance = SHOWCASE_DISTANCE
            self.showcase = session
            return
        if len(opened.scene.things) > CROWD:
            session.camera.distance = BATTLE_DISTANCE
        self.panels, self.showcase = Panels(session), None
        self.menus.session, self.menus.stack = session, []
