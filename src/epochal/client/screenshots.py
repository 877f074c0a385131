"""Renders screenshots offscreen, with no display."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from math import isfinite
from pathlib import Path

import numpy as np
from PIL import Image

from epochal.client.app import App
from epochal.client.art.model import ArtSource
from epochal.client.compositor import Stage
from epochal.client.host.connections import LocalConnection
from epochal.client.host.game import HostedGame
from epochal.client.host.saved_client_data import ClientSaveState
from epochal.client.render.context import headless_context, offscreen, picture
from epochal.client.render.quality import HIGH, chosen_quality
from epochal.client.session.game_session import GameSession
from epochal.client.world.camera import DISTANCE_DEFAULT, Point
from epochal.data.errors import GameError, inside
from epochal.data.schema import GameRules
from epochal.match.match import Match
from epochal.sim.kernel.constants import TICKS_PER_S

LEAD_IN_TICKS = 6 * TICKS_PER_S
"""The renderer is given this many earlier ticks, so that the picture has shots in flight and fresh corpses."""
DISTANCE_PER_TILE_OF_SPREAD = 2.6
FITTED_DISTANCE_MIN = 12


@dataclass(frozen=True)
class Framing:
    """The size, camera position and viewpoint of a screenshot."""

    size: tuple[int, int] = (1280, 720)
    focus: Point | None = None
    distance: float | None = None
    player: str | None = None
    with_hud: bool = True


def render_app(app: App, *, with_hud: bool = True) -> Image.Image:
    with _offscreen_stage(app, with_hud) as (_, capture):
        return capture()


def render_screenshot(
    match: Match | None, tick: int, framing: Framing, art_for: Callable[[GameRules], ArtSource]
) -> Image.Image:
    """Runs the match to a tick, even past a victory, and draws it. With no match, draws the main menu."""
    if not all(map(isfinite, (*(framing.focus or ()), framing.distance or 0))):
        raise GameError("--at and --distance must be finite numbers")
    connection = LocalConnection(None)
    app = App(connection, framing.size, Path(), art_for=art_for, has_showcase=True)
    with _offscreen_stage(app, framing.with_hud) as (stage, capture):
        if match is None:
            app.start_showcase()
        else:
            with inside("--player"):
                player = framing.player and match.definition.vocabulary.players.normalise(framing.player)
            with inside("the save"):
                client_state = ClientSaveState.from_match(match)
            client_state.view = None
            match.run_to(tick - LEAD_IN_TICKS)
            is_theirs = player and client_state.player == match.state.player_numbers[player]
            connection.host.open_game(game := HostedGame(match, player, client_state if is_theirs else None))
            game.is_over = True
            while match.tick < tick:
                game.step()
                app.update(1 / TICKS_PER_S)
                stage.sync_scene(app)
        app.update(1 / TICKS_PER_S)
        if app.session:
            _position_camera(app.session, framing, is_fitted=bool(match and not match.definition.layout.generated_map))
        app.update(1)
        return capture()


def _position_camera(session: GameSession, framing: Framing, *, is_fitted: bool) -> None:
    """On a generated map the camera starts at a town. On any other it is fitted to all the players' entities."""
    camera, entities = session.camera, session.scene.entities
    owned = entities[entities["player"] != 0]
    if is_fitted and len(owned):
        camera.focus = tuple((owned[axis].min() + owned[axis].max()) / 2 for axis in "xy")
        spread_tiles = np.hypot(np.ptp(owned["x"]), np.ptp(owned["y"]))
        camera.distance = max(spread_tiles * DISTANCE_PER_TILE_OF_SPREAD, FITTED_DISTANCE_MIN)
    if framing.focus:
        if not all(0 <= position <= side for position, side in zip(framing.focus, camera.ground.size, strict=True)):
            raise GameError("is off the map, which is {} by {}".format(*camera.ground.size), ("--at",))
        camera.focus, camera.distance = framing.focus, DISTANCE_DEFAULT
    if framing.distance is not None:
        camera.distance = framing.distance


@contextmanager
def _offscreen_stage(app: App, with_hud: bool) -> Iterator[tuple[Stage, Callable[[], Image.Image]]]:
    context = headless_context()
    try:
        stage, framebuffer = Stage(context, chosen_quality() or HIGH), offscreen(context, app.size_pixels)

        def capture() -> Image.Image:
            stage.draw(app, framebuffer, with_hud=with_hud)
            return picture(framebuffer)

        yield stage, capture
    finally:
        context.release()
