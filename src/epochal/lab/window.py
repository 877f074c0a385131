"""The real client round a scenario's match, with no display and no clock but the lab's."""

import hashlib
import io
import os
from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime
from math import dist
from pathlib import Path
from tempfile import TemporaryDirectory

from epochal.client.app import App
from epochal.client.art.procedural import OwnArt
from epochal.client.host import messages
from epochal.client.host.connections import LocalLink
from epochal.client.host.game import Game
from epochal.client.host.save_files import save_path
from epochal.client.hud.hud import Drawn
from epochal.data.errors import GameError
from epochal.data.schema import Rules
from epochal.lab.input_devices import Devices
from epochal.match.match import Match
from epochal.sim.kernel.constants import TICKS_PER_S
from lastro.lab import Control, EngineError, Form, Input, View

LOADING_TICKS = TICKS_PER_S // 2
DAMAGED_SAVE = "Damaged"
"""The saves folder starts with this one, as nothing else that a person can do makes the game refuse."""
DAMAGED_SAVE_TIME = datetime(2001, 11, 13)
STILL_POINTS = 0.5

_last_art: list[tuple[Rules, OwnArt]] = []


class _Link(LocalLink):
    """Like the real host, it takes a while to open a game, so the loading screen can be seen."""

    def __init__(self, game: Game | None, folder: Path) -> None:
        super().__init__(game)
        self._folder = folder
        self._opening: messages.Start | messages.Load | None = None
        self._ticks_left = 0

    def send(self, request: messages.Request) -> None:
        if isinstance(request, messages.Start | messages.Load):
            self._opening, self._ticks_left = request, LOADING_TICKS
        else:
            super().send(request)

    def receive(self) -> list[messages.News]:
        """The folder has another name in each run, so it is kept out of messages."""
        prefix = f"{self._folder}{os.sep}"
        return [
            replace(each, message=each.message.replace(prefix, "")) if isinstance(each, messages.Failed) else each
            for each in super().receive()
        ]

    def step(self) -> None:
        self._ticks_left -= 1
        if self._opening and not self._ticks_left:
            super().send(self._opening)
        elif self.host.is_running:
            self.host.step()


class LabWindow:
    """With no players it opens on the menu. Otherwise the first who is no computer plays, or else it only watches."""

    def __init__(self, match: Match, size: tuple[int, int]) -> None:
        self._saves = TemporaryDirectory(prefix="epochal-lab-")
        folder, players = Path(self._saves.name), match.opening.layout.setup.players
        _put_damaged_save(folder)
        person = next((name for name, each in players.items() if not each.ai), None)
        self._link = _Link(Game(match, person) if players else None, folder)
        self._app = App(self._link, size, folder, art_for=_art_for, seed=match.opening.seed)
        self._match, self._devices = match, Devices()

    def step(self) -> None:
        """A game that is paused or over stands still."""
        self._link.step()
        self._app.update(1 / TICKS_PER_S)

    def close(self) -> None:
        self._saves.cleanup()

    def look(self) -> View:
        hud = self._app.hud
        drawn = hud.drawn()
        forms = [
            Form(name, sheet.rectangle, [_control(each) for each in drawn if each.form == name])
            for name, sheet in hud.sheets.items()
        ]
        return View(hud.size, forms)

    def send(self, inputs: Sequence[Input]) -> None:
        for each in inputs:
            self._app.handle(self._devices.event_of(each))
            self._app.update(0)

    def resize(self, size: tuple[int, int]) -> None:
        self._app.resize(size)

    def locate(self, places: Sequence[Sequence[float]]) -> Sequence[tuple[float, float]] | None:
        """The camera may move for one place and so lose another, which a second round shows."""
        session = self._app.session
        if session is None or not all(_is_within(each, session.camera.ground.size) for each in places):
            return None
        _, points, again = ([self._app.point_of(*each) for each in places] for _ in range(3))
        return points if max(map(dist, points, again)) < STILL_POINTS else None

    def fingerprint(self) -> str:
        """An order that changes nothing still goes into the replay."""
        return hashlib.sha256(repr((self._app.fingerprint(), len(self._match.cues))).encode()).hexdigest()

    def screenshot(self, *, whole: bool) -> bytes:
        picture = self._app.hud.picture()
        if whole:
            from epochal.client.screenshots import picture_of  # Nothing else here needs OpenGL.

            try:
                picture = picture_of(self._app)
            except GameError as error:
                raise EngineError(str(error)) from None
        picture.save(file := io.BytesIO(), "png", compress_level=1)
        return file.getvalue()


def _art_for(rules: Rules) -> OwnArt:
    """The lint opens hundreds of windows under the same rules, and need not model and portray everything in each."""
    if not _last_art or _last_art[0][0] is not rules:
        _last_art[:] = [(rules, OwnArt(rules))]
    return _last_art[0][1]


def _control(drawn: Drawn) -> Control:
    look = drawn.look
    return Control(
        name=drawn.name,
        kind=drawn.kind,
        rectangle=drawn.rectangle,
        text=drawn.text or "",
        hotkey=drawn.hotkey or "",
        enabled=drawn.enabled,
        checked=look.checked,
        clipped=drawn.is_clipped,
        title=look.tip.name if look.tip else "",
    )


def _is_within(place: Sequence[float], size: Sequence[int]) -> bool:
    return len(place) == len(size) and all(0 <= each <= side for each, side in zip(place, size, strict=True))


def _put_damaged_save(folder: Path) -> None:
    path = save_path(folder, DAMAGED_SAVE)
    path.write_bytes(b"Not a game")
    os.utime(path, (DAMAGED_SAVE_TIME.timestamp(),) * 2)
