"""Pictures of the game, made with no display."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from math import isfinite
from pathlib import Path

import numpy as np
from PIL import Image

from epochal.client.app import App
from epochal.client.art.model import Art
from epochal.client.compositor import Stage
from epochal.client.host.connections import LocalLink
from epochal.client.host.game import Game
from epochal.client.host.save_state import Keepsakes
from epochal.client.render.context import headless_context, offscreen, picture
from epochal.client.render.quality import HIGH, chosen_quality
from epochal.client.session.game_session import Session
from epochal.client.world.camera import DISTANCE_DEFAULT, Point
from epochal.data.errors import GameError, inside
from epochal.data.schema import Rules
from epochal.match.match import Match
from epochal.sim.kernel.constants import TICKS_PER_S

LEAD_IN_TICKS = 4 * TICKS_PER_S
"""A still watches the moments before it, so that it has the shots in flight and those who have just fallen."""
DISTANCE_PER_TILE_OF_SPREAD = 2.6
DISTANCE_LEAST = 12


@dataclass(frozen=True)
class Framing:
    size: tuple[int, int] = (1280, 720)
    focus: Point | None = None
    distance: float | None = None
    player: str | None = None
    with_hud: bool = True


def picture_of(app: App, *, with_hud: bool = True) -> Image.Image:
    with _studio(app, with_hud) as (_, shoot):
        return shoot()


def still(match: Match | None, tick: int, framing: Framing, art_for: Callable[[Rules], Art]) -> Image.Image:
    """Run the match to a tick, even past a victory, and draw it. With no match, the menu."""
    if not all(map(isfinite, (*(framing.focus or ()), framing.distance or 0))):
        raise GameError("the place and the distance must be finite numbers")
    link = LocalLink(None)
    app = App(link, framing.size, Path(), art_for=art_for, has_showcase=True)
    with _studio(app, framing.with_hud) as (stage, shoot):
        if match is None:
            app.show_town_behind_menu()
        else:
            with inside("--player"):
                player = framing.player and match.opening.vocabulary.players.spell(framing.player)
            match.run_to(tick - LEAD_IN_TICKS)
            kept = Keepsakes.of(match)
            is_theirs = player and kept.player == match.state.player_numbers[player]
            link.host.seat(game := Game(match, player, kept if is_theirs else None))
            game.is_over = True
            while match.tick < tick:
                game.step()
                app.update(1 / TICKS_PER_S)
                stage.follow(app)
        app.update(1 / TICKS_PER_S)
        if app.session:
            _aim(app.session, framing, is_fitted=bool(match and not match.opening.layout.country))
        app.update(1)
        return shoot()


def _aim(session: Session, framing: Framing, *, is_fitted: bool) -> None:
    """On a generated map the camera starts at a town. On any other it takes in all that the players have."""
    camera, things = session.camera, session.scene.things
    owned = things[things["player"] != 0]
    if is_fitted and len(owned):
        camera.focus = tuple((owned[axis].min() + owned[axis].max()) / 2 for axis in "xy")
        spread_tiles = np.hypot(np.ptp(owned["x"]), np.ptp(owned["y"]))
        camera.distance = max(spread_tiles * DISTANCE_PER_TILE_OF_SPREAD, DISTANCE_LEAST)
    if framing.focus:
        if not all(0 <= place <= side for place, side in zip(framing.focus, camera.ground.size, strict=True)):
            raise GameError("is off the map, which is {} by {}".format(*camera.ground.size), ("--at",))
        camera.focus, camera.distance = framing.focus, DISTANCE_DEFAULT
    if framing.distance is not None:
        camera.distance = framing.distance


@contextmanager
def _studio(app: App, with_hud: bool) -> Iterator[tuple[Stage, Callable[[], Image.Image]]]:
    context = headless_context()
    try:
        width, height = (round(side * app.hud.density) for side in app.hud.size)
        stage, framebuffer = Stage(context, chosen_quality() or HIGH), offscreen(context, (width, height))

        def shoot() -> Image.Image:
            stage.draw(app, framebuffer, with_hud=with_hud)
            return picture(framebuffer)

        yield stage, shoot
    finally:
        context.release()
