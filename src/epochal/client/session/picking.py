"""Finding things under the pointer, and keeping those that are chosen. There is no cap."""

import numpy as np
from numpy.typing import NDArray

from epochal.client.art.model import Art
from epochal.client.host.messages import Ids, no_ids
from epochal.client.world.camera import Camera, Point
from epochal.client.world.scene import Scene
from epochal.sim.kernel.constants import SLOTS
from epochal.sim.kernel.enums import Kind
from epochal.sim.state import Columns

GRIP_POINTS = 7
"""However small a thing is drawn, a click this near takes it."""
TALLEST_TILES = 3.5
CANDIDATES_MAX = 48


class Finder:
    """Looks things up in the present scene."""

    def __init__(self, camera: Camera, art: Art, type_names: list[str], scene: Scene) -> None:
        self.scene = scene
        self._camera, self._art, self._type_names = camera, art, type_names
        self._rows = np.zeros(SLOTS, np.int32)
        self._indexed: Scene | None = None

    def rows_of(self, ids: Ids) -> Ids:
        """The rows in `things` of those that are there."""
        things = self.scene.things
        if not len(things) or not len(ids):
            return no_ids()
        if self._indexed is not self.scene:
            self._indexed = self.scene
            self._rows[things["id"] % SLOTS] = np.arange(len(things))
        rows = np.minimum(self._rows[ids % SLOTS], len(things) - 1)
        return np.asarray(rows[things["id"][rows] == ids])

    def things(self, ids: Ids) -> Columns:
        """A site is only ever selected alone."""
        found = self.scene.things.take(self.rows_of(ids))
        return self.scene.sites[self.scene.sites["id"] == ids[0]] if len(ids) == 1 and not len(found) else found

    def at(self, point: Point) -> np.void | None:
        """Units come before what they stand on or behind, and nearer things before farther."""
        x, y = self._camera.ground_at(point)
        reach = TALLEST_TILES + GRIP_POINTS / self._camera.points_per_tile
        near = np.concatenate([_nearest(each, x, y, reach) for each in (self.scene.things, self.scene.sites)])
        if not len(near):
            return None
        heights = np.array([self._height(each) for each in near])
        floor = self._camera.ground.height_at(near["x"], near["y"])
        across, feet, scale = self._camera.project(near["x"], near["y"], floor)
        _, head, _ = self._camera.project(near["x"], near["y"], floor + heights)
        half_width = np.maximum(np.maximum(near["radius"], 0.2) * scale * 1.15, GRIP_POINTS)
        depth = half_width * np.sin(self._camera.pitch)
        top, bottom = np.minimum(head, feet - depth), feet + depth
        off_centre = np.hypot((point[0] - across) / half_width, (2 * point[1] - top - bottom) / (bottom - top))
        hits = np.flatnonzero(off_centre <= 1.1)
        is_fixed = (near["kind"][hits] == Kind.BUILDING) | (near["kind"][hits] == Kind.SITE)
        found: np.void | None = near[hits[(off_centre[hits] + 2 * is_fixed).argmin()]] if len(hits) else None
        return found

    def within(self, corner: Point, opposite: Point, chosen: NDArray[np.bool_]) -> Columns:
        """Those of the `chosen` things whose feet are in a box."""
        things = self.scene.things[chosen]
        x, y, _ = self._camera.project(
            things["x"], things["y"], self._camera.ground.height_at(things["x"], things["y"])
        )
        (left, right), (top, bottom) = (sorted(pair) for pair in zip(corner, opposite, strict=True))
        slack = 0.3 * self._camera.points_per_tile
        return np.asarray(things[(left <= x) & (x <= right) & (top <= y) & (y <= bottom + slack)])

    def _height(self, thing: np.void) -> float:
        model = self._art.model(self._type_names[thing["type"]], int(thing["epoch"]))
        return float(model.height * (thing["progress"] if thing["kind"] == Kind.BUILDING else 1))


def ids_of(things: Columns | np.void) -> Ids:
    return np.atleast_1d(things["id"]).astype(np.int64)


def _nearest(things: Columns, x: float, y: float, reach: float) -> Columns:
    strip = things.take(np.flatnonzero(np.abs(things["x"] - x) <= reach))
    gaps = np.hypot(strip["x"] - x, strip["y"] - y)
    return strip.take(np.argsort(gaps)[: min(np.count_nonzero(gaps <= reach), CANDIDATES_MAX)])
