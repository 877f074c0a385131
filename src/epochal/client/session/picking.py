"""Picking: finds the entities under the pointer or inside a selection box."""

import numpy as np
from numpy.typing import NDArray

from epochal.client.art.model import ArtSource
from epochal.client.host.messages import Ids, no_ids
from epochal.client.world.camera import Camera, Point
from epochal.client.world.scene import Scene
from epochal.sim.kernel.constants import SLOTS
from epochal.sim.kernel.enums import EntityKind
from epochal.sim.state import Columns

PICK_RADIUS_POINTS = 7
"""A click this near picks an entity, however small it is drawn."""
TALLEST_TILES = 3.5
CANDIDATES_MAX = 48


class Picker:
    """Finds entities in the current scene by id, window point or box."""

    def __init__(self, camera: Camera, art: ArtSource, type_names: list[str], scene: Scene) -> None:
        self.scene = scene
        self._camera, self._art, self._type_names = camera, art, type_names
        self._rows = np.zeros(SLOTS, np.int32)
        self._indexed: Scene | None = None

    def rows_of(self, ids: Ids) -> Ids:
        """Returns the rows in `scene.entities` of those ids that are present."""
        entities = self.scene.entities
        if not len(entities) or not len(ids):
            return no_ids()
        if self._indexed is not self.scene:
            self._indexed = self.scene
            self._rows[entities["id"] % SLOTS] = np.arange(len(entities))
        rows = np.minimum(self._rows[ids % SLOTS], len(entities) - 1)
        return np.asarray(rows[entities["id"][rows] == ids])

    def entities(self, ids: Ids) -> Columns:
        """Returns the records with these ids. Sites are searched only for a single id, as a site is selected alone."""
        found = self.scene.entities.take(self.rows_of(ids))
        return self.scene.sites[self.scene.sites["id"] == ids[0]] if len(ids) == 1 and not len(found) else found

    def at(self, point: Point) -> np.void | None:
        """Returns the entity under a point. Units take priority over buildings and sites, and then the nearest wins."""
        x, y = self._camera.ground_at(point)
        radius = TALLEST_TILES + PICK_RADIUS_POINTS / self._camera.points_per_tile
        near = np.concatenate([_nearest(each, x, y, radius) for each in (self.scene.entities, self.scene.sites)])
        if not len(near):
            return None
        heights = np.array([self._height(each) for each in near])
        floor = self._camera.ground.height_at(near["x"], near["y"])
        across, feet, scale = self._camera.project(near["x"], near["y"], floor)
        _, head, _ = self._camera.project(near["x"], near["y"], floor + heights)
        half_width = np.maximum(np.maximum(near["radius"], 0.2) * scale * 1.15, PICK_RADIUS_POINTS)
        depth = half_width * np.sin(self._camera.pitch)
        top, bottom = np.minimum(head, feet - depth), feet + depth
        off_centre = np.hypot((point[0] - across) / half_width, (2 * point[1] - top - bottom) / (bottom - top))
        hits = np.flatnonzero(off_centre <= 1.1)
        is_fixed = (near["kind"][hits] == EntityKind.BUILDING) | (near["kind"][hits] == EntityKind.SITE)
        found: np.void | None = near[hits[(off_centre[hits] + 2 * is_fixed).argmin()]] if len(hits) else None
        return found

    def within(self, corner: Point, opposite: Point, mask: NDArray[np.bool_]) -> Columns:
        """Returns the entities in `mask` whose feet are inside a box in the window."""
        entities = self.scene.entities[mask]
        x, y, _ = self._camera.project(
            entities["x"], entities["y"], self._camera.ground.height_at(entities["x"], entities["y"])
        )
        (left, right), (top, bottom) = (sorted(pair) for pair in zip(corner, opposite, strict=True))
        slack = 0.3 * self._camera.points_per_tile
        return np.asarray(entities[(left <= x) & (x <= right) & (top <= y) & (y <= bottom + slack)])

    def _height(self, entity: np.void) -> float:
        model = self._art.model(self._type_names[entity["type"]], int(entity["epoch"]))
        return float(model.height * (entity["progress"] if entity["kind"] == EntityKind.BUILDING else 1))


def ids_of(entities: Columns | np.void) -> Ids:
    return np.atleast_1d(entities["id"]).astype(np.int64)


def _nearest(entities: Columns, x: float, y: float, radius: float) -> Columns:
    strip = entities.take(np.flatnonzero(np.abs(entities["x"] - x) <= radius))
    gaps = np.hypot(strip["x"] - x, strip["y"] - y)
    return strip.take(np.argsort(gaps)[: min(np.count_nonzero(gaps <= radius), CANDIDATES_MAX)])
