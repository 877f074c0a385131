"""The minimap: the map from above, turned into a diamond to match the camera's default yaw."""

import numpy as np
import pygame
from PIL import Image

from epochal.client.host.messages import Position
from epochal.client.hud.control_state import MinimapImage, RelativePoint
from epochal.client.hud.theme import surface_of
from epochal.client.session.game_session import GameSession
from epochal.client.world.map_picture import ground_colors, site_colors
from epochal.client.world.scene import IN_SIGHT
from epochal.sim.kernel.enums import EntityKind
from epochal.sim.state import Columns

WIDTH, HEIGHT = 208, 145
REDRAW_EVERY_S = 0.4
ALERT_SHOWN_S = 8
BLINKS_PER_S = 3
DOTS_MAX = 6000
DARKNESS = np.array([10, 11, 15])


class Minimap:
    """Draws the minimap, and converts between map positions and points on it."""

    def __init__(self, session: GameSession) -> None:
        self._session = session
        land = session.opened.land
        self._size = land.size
        x, y = self.to_position(np.meshgrid((np.arange(WIDTH) + 0.5) / WIDTH, (np.arange(HEIGHT) + 0.5) / HEIGHT))  # type: ignore[arg-type]
        self._inside = np.asarray((x >= 0) & (x < land.size[0]) & (y >= 0) & (y < land.size[1]))
        self._tiles = (np.asarray(y, int) * land.size[0] + np.asarray(x, int))[self._inside]
        self._ground = ground_colors(land)
        self._site_colors = site_colors(session.rules, session.type_names)
        self._backdrop = np.zeros((HEIGHT, WIDTH, 4), np.uint8)
        self._shown: tuple[object, object] = (None, None)
        self._drawn_s = session.wall_s
        self._picture = self._draw()

    def image(self) -> MinimapImage:
        session = self._session
        if session.wall_s >= self._drawn_s + REDRAW_EVERY_S:
            self._drawn_s, self._picture = session.wall_s, self._draw()
        alerts: tuple[RelativePoint, ...] = ()
        if (alert := session.last_alert) and alert.notification.position:
            age_s = session.wall_s - alert.wall_s
            if age_s < ALERT_SHOWN_S and int(age_s * 2 * BLINKS_PER_S) % 2 == 0:
                alerts = (self.to_relative(alert.notification.position),)
        return MinimapImage(self._picture, tuple(map(self.to_relative, session.camera.outline())), alerts)

    def to_relative(self, position: Position) -> RelativePoint:
        (x, y), span = position, sum(self._size)
        return (x - y + self._size[1]) / span, (x + y) / span

    def to_position(self, relative_point: RelativePoint) -> Position:
        across, down = relative_point[0] * sum(self._size) - self._size[1], relative_point[1] * sum(self._size)
        return (down + across) / 2, (down - across) / 2

    def _draw(self) -> pygame.Surface:
        scene = self._session.scene
        if self._shown[0] is not scene.sites or self._shown[1] is not scene.fog:
            self._shown = scene.sites, scene.fog
            self._draw_backdrop(scene.sites, scene.fog)
        pixels, entities = self._backdrop.copy(), scene.entities[:: len(scene.entities) // DOTS_MAX + 1]
        owned = entities[entities["player"] != 0]
        self._dot(pixels, owned[owned["kind"] == EntityKind.BUILDING], 3)
        self._dot(pixels, owned[owned["kind"] == EntityKind.UNIT], 2)
        return surface_of(Image.fromarray(pixels))

    def _draw_backdrop(self, sites: Columns, fog: Columns) -> None:
        tiles = self._ground.copy()
        tiles[sites["y"].astype(int), sites["x"].astype(int)] = self._site_colors[sites["type"]]
        light = fog.ravel()[self._tiles, None] / np.float32(IN_SIGHT)
        self._backdrop[self._inside, :3] = np.maximum(tiles.reshape(-1, 3)[self._tiles] * light, DARKNESS)
        self._backdrop[self._inside, 3] = 255

    def _dot(self, pixels: Columns, entities: Columns, side: int) -> None:
        across, down = self.to_relative((entities["x"], entities["y"]))  # type: ignore[arg-type]
        columns = np.clip(np.asarray(across * WIDTH, int) - side // 2, 0, WIDTH - side)
        rows = np.clip(np.asarray(down * HEIGHT, int) - side // 2, 0, HEIGHT - side)
        colors = np.array([(*color, 255) for color in self._session.colors], np.uint8).view(np.uint32)[
            entities["player"]
        ]
        for lower, further in np.ndindex(side, side):
            pixels.view(np.uint32)[rows + lower, columns + further] = colors
