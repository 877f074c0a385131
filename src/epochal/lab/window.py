"""Runs the real client on a scenario's match, with no display, stepped by the lab."""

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
from epochal.client.host.connections import LocalConnection
from epochal.client.host.game import HostedGame
from epochal.client.host.saving.saves_folder import save_path
from epochal.client.hud.hud import DrawnControl
from epochal.client.hud.tables import Rectangle
from epochal.data.errors import GameError
from epochal.data.schema import GameRules
from epochal.lab.input_devices import VirtualDevices
from epochal.match.match import Match
from epochal.sim.kernel.constants import TICKS_PER_S
from lastro.lab import Control, EngineError, Form, Input, View

LOADING_TICKS = TICKS_PER_S // 2
DAMAGED_SAVE = "Damaged"
"""The saves folder starts with this file, because loading it is the only way to reach the error dialog."""
DAMAGED_SAVE_TIME = datetime(2001, 11, 13)
STILL_POINTS = 0.5

_last_art: list[tuple[GameRules, OwnArt]] = []


class _LabConnection(LocalConnection):
    """A local host that, like the real one, takes some ticks to open a game, so that the loading screen appears."""

    def __init__(self, game: HostedGame | None, folder: Path) -> None:
        super().__init__(game)
        self._folder = folder
        self._opening: messages.StartGame | messages.LoadGame | None = None
        self._ticks_left = 0

    def send(self, request: messages.HostRequest) -> None:
        if isinstance(request, messages.StartGame | messages.LoadGame):
            self._opening, self._ticks_left = request, LOADING_TICKS
        else:
            super().send(request)

    def receive(self) -> list[messages.HostMessage]:
        """Removes the saves folder from error messages, because its name differs in each run."""
        prefix = f"{self._folder}{os.sep}"
        return [
            replace(each, message=each.message.replace(prefix, "")) if isinstance(each, messages.HostError) else each
            for each in super().receive()
        ]

    def step(self) -> None:
        self._ticks_left -= 1
        if self._opening and not self._ticks_left:
            super().send(self._opening)
        elif self.host.is_running:
            self.host.step()


class LabWindow:
    """The window that UI scenarios drive.

    With no players it opens on the main menu. Otherwise it plays the first human player, or spectates if there is none.
    """

    def __init__(self, match: Match, size: tuple[int, int]) -> None:
        self._saves = TemporaryDirectory(prefix="epochal-lab-")
        folder, players = Path(self._saves.name), match.definition.layout.setup.players
        _put_damaged_save(folder)
        person = next((name for name, each in players.items() if not each.ai), None)
        self._connection = _LabConnection(HostedGame(match, person) if players else None, folder)
        self._app = App(self._connection, size, folder, art_for=_art_for, seed=match.definition.seed)
        self._match, self._devices = match, VirtualDevices()

    def step(self) -> None:
        """Advances one tick of the UI, and of the game unless it is paused or over."""
        self._connection.step()
        self._app.update(1 / TICKS_PER_S)

    def close(self) -> None:
        self._saves.cleanup()

    def look(self) -> View:
        hud, scale = self._app.hud, self._app.scale
        drawn = hud.drawn()
        forms = [
            Form(
                name, _scaled(surface.rectangle, scale), [_control(each, scale) for each in drawn if each.form == name]
            )
            for name, surface in hud.surfaces.items()
        ]
        return View(self._app.window_size, forms)

    def send(self, inputs: Sequence[Input]) -> None:
        for each in inputs:
            self._app.handle(self._devices.event_of(each))
            self._app.update(0)

    def resize(self, size: tuple[int, int]) -> None:
        self._app.resize(size)

    def locate(self, positions: Sequence[Sequence[float]]) -> Sequence[tuple[float, float]] | None:
        """Returns the window points of map positions, or None if they cannot all be in view at once.

        The camera may move to show one position and so lose another, so the points must be the same in two passes.
        """
        session = self._app.session
        if session is None or not all(_is_within(each, session.camera.ground.size) for each in positions):
            return None
        _, points, again = ([self._app.point_of(*each) for each in positions] for _ in range(3))
        return points if max(map(dist, points, again)) < STILL_POINTS else None

    def fingerprint(self) -> str:
        """Returns a hash of the UI's state.

        It counts commands, since one with no effect is still recorded in the replay.
        """
        return hashlib.sha256(repr((self._app.fingerprint(), len(self._match.scheduled_commands))).encode()).hexdigest()

    def screenshot(self, *, whole: bool) -> bytes:
        picture = self._app.hud.picture()
        if whole:
            from epochal.client.screenshots import render_app  # Nothing else here needs OpenGL.

            try:
                picture = render_app(self._app)
            except GameError as error:
                raise EngineError(str(error)) from None
        picture.save(file := io.BytesIO(), "png", compress_level=1)
        return file.getvalue()


def _art_for(rules: GameRules) -> OwnArt:
    """Caches the last art, because `lastro ui lint` opens hundreds of windows under the same rules."""
    if not _last_art or _last_art[0][0] is not rules:
        _last_art[:] = [(rules, OwnArt(rules))]
    return _last_art[0][1]


def _scaled(rectangle: Rectangle, scale: float) -> Rectangle:
    x, y, width, height = (round(each * scale) for each in rectangle)
    return x, y, width, height


def _control(drawn: DrawnControl, scale: float) -> Control:
    state = drawn.state
    return Control(
        name=drawn.name,
        kind=drawn.kind,
        rectangle=_scaled(drawn.rectangle, scale),
        text=drawn.text or "",
        hotkey=drawn.hotkey or "",
        enabled=drawn.enabled,
        checked=state.checked,
        clipped=drawn.is_clipped,
        title=state.tooltip.name if state.tooltip else "",
    )


def _is_within(position: Sequence[float], size: Sequence[int]) -> bool:
    return len(position) == len(size) and all(0 <= each <= side for each, side in zip(position, size, strict=True))


def _put_damaged_save(folder: Path) -> None:
    path = save_path(folder, DAMAGED_SAVE)
    path.write_bytes(b"Not a game")
    os.utime(path, (DAMAGED_SAVE_TIME.timestamp(),) * 2)
