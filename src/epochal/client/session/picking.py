"""Picking: finds the entities under the pointer or inside a selection box."""

import numpy as np
from numpy.typing import NDArray

from epochal.client.art.model import ArtSource
from epochal.client.host.messages import Ids, no_ids
from epochal.client.world.camera import Camera, Point
from epochal.client.world.gates import with_gates_as_tiles
from epochal.client.world.scene import BEAM_SHARE, Floats, Medium, Scene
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
            # Backwards, since the slot of a remembered building, which comes last, may have a new entity in it.
            self._rows[entities["id"][::-1] % SLOTS] = np.arange(len(entities))[::-1]
        rows = np.minimum(self._rows[ids % SLOTS], len(entities) - 1)
        return np.asarray(rows[entities["id"][rows] == ids])

    def entities(self, ids: Ids) -> Columns:
        """Returns the records with these ids. A single id is also sought among the sites and remembered buildings."""
        found = self.scene.entities.take(self.rows_of(ids))
        if len(ids) != 1 or len(found):
            return found
        return np.concatenate([each[each["id"] == ids[0]] for each in (self.scene.entities, self.scene.sites)])

    def at(self, point: Point) -> np.void | None:
        """Returns the entity under a point. Units take priority over buildings and sites, and then the nearest wins."""
        x, y = self._camera.ground_at(point)
        if not len(near := self._candidates(point, x, y)):
            return None
        heights = np.array([self._height(each) for each in near])
        floor = self._feet(near)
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
        x, y, _ = self._camera.project(entities["x"], entities["y"], self._feet(entities))
        (left, right), (top, bottom) = (sorted(pair) for pair in zip(corner, opposite, strict=True))
        slack = 0.3 * self._camera.points_per_tile
        return np.asarray(entities[(left <= x) & (x <= right) & (top <= y) & (y <= bottom + slack)])

    def _candidates(self, point: Point, x: float, y: float) -> Columns:
        """Returns copies of what may be under a point whose ground is at `x` and `y`, each as an upright cylinder."""
        entities, radius = self.scene.entities, TALLEST_TILES + PICK_RADIUS_POINTS / self._camera.points_per_tile
        near = np.concatenate([_nearest(each, x, y, radius) for each in (entities, self.scene.sites)])
        fliers = entities.take(np.flatnonzero(entities["medium"] == Medium.AIRBORNE))
        across, down, _ = self._camera.project(fliers["x"], fliers["y"], self._feet(fliers))
        fliers = fliers.take(np.argsort(np.hypot(across - point[0], down - point[1]))[:CANDIDATES_MAX])
        near = with_gates_as_tiles(np.concatenate([near[near["medium"] != Medium.AIRBORNE], fliers]))
        # A ship is long, so its cylinder is as wide as its beam, and slides along its keel towards the pointer.
        is_ship = np.isin(near["medium"], (Medium.AFLOAT, Medium.SUBMERGED))
        reach, east, south = (
            is_ship * near["radius"] * (1 - BEAM_SHARE),
            np.cos(near["heading"]),
            np.sin(near["heading"]),
        )
        along = np.clip((x - near["x"]) * east + (y - near["y"]) * south, -reach, reach)
        near["x"] += along * east
        near["y"] += along * south
        near["radius"] -= reach
        return near

    def _feet(self, entities: Columns) -> Floats:
        return self._camera.ground.height_above(entities["x"], entities["y"], entities["altitude"])

    def _height(self, entity: np.void) -> float:
        model = self._art.model(self._type_names[entity["type"]], int(entity["epoch"]), int(entity["links"]))
        is_rising = entity["kind"] == EntityKind.BUILDING and not entity["is_planned"]
        return float(model.height * (entity["progress"] if is_rising else 1))


def ids_of(entities: Columns | np.void) -> Ids:
    return np.atleast_1d(entities["id"]).astype(np.int64)


def _nearest(entities: Columns, x: float, y: float, radius: float) -> Columns:
    strip = entities.take(np.flatnonzero(np.abs(entities["x"] - x) <= radius))
    gaps = np.hypot(strip["x"] - x, strip["y"] - y)
    return strip.take(np.argsort(gaps)[: min(np.count_nonzero(gaps <= radius), CANDIDATES_MAX)])
