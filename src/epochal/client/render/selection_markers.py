"""What the player's hand adds: rings and plots on the ground, and health bars."""

from operator import is_

import numpy as np
from numpy.typing import NDArray

from epochal.client.common.record_arrays import joined, where
from epochal.client.render.frustum import View
from epochal.client.render.gpu import Gpu, Stream
from epochal.client.render.instancing import THING_INPUTS, Crowd
from epochal.client.render.model_table import Looks
from epochal.client.world.scene import THING, Ghost, Marker, Overlay
from epochal.sim.kernel.constants import SLOTS
from epochal.sim.kernel.enums import Kind
from epochal.sim.state import Columns

PAINT = np.dtype([("color", np.uint8, 4)])
TOP = np.dtype([("height", np.float32)])
SELECTED, HOVERED = (255, 255, 255, 235), (255, 240, 170, 150)
ALLOWED, REFUSED = (110, 255, 130, 255), (255, 70, 60, 255)
SELECTED_FAINTLY = (255, 255, 255, 16)
RINGS_BRIGHT_MAX = 200
MARKER_RADIUS = 0.6
BARS_FROM_POINTS_PER_TILE = 14
WOUNDS_FROM_POINTS_PER_TILE = 40
"""From here, whatever is damaged shows a bar."""


class _Layer:
    """A quad for each thing, with one more value for each."""

    def __init__(self, gpu: Gpu, extra: np.dtype[np.void], *program: str) -> None:
        self._gpu = gpu
        self._things = Stream(gpu, THING, THING_INPUTS)
        self._extras = Stream(gpu, extra, {name: [name] for name in extra.names or ()})
        self._shape = gpu.shape(gpu.program(*program), [self._things.input, self._extras.input])

    def fill(self, things: Columns, extras: Columns) -> None:
        self._things.fill(things)
        self._extras.fill(np.ascontiguousarray(extras))

    @property
    def triangles(self) -> int:
        return 2 * self._things.count

    def draw(self) -> None:
        self._gpu.draw(self._shape, 6, self._things.count)


class Marks:
    def __init__(self, gpu: Gpu, looks: Looks) -> None:
        self._looks = looks
        self._rings, self._plots = _Layer(gpu, PAINT, "ring"), _Layer(gpu, PAINT, "ring", "FILLED")
        self._bars = _Layer(gpu, TOP, "bar")
        self._sources: tuple[object, ...] = (None,)
        self._selected, self._hovered = Overlay().selected, 0
        self._selected_by_slot = np.full(SLOTS, -1, np.int32)

    @property
    def triangles(self) -> int:
        return self._rings.triangles + self._plots.triangles + self._bars.triangles

    def look(self, view: View, overlay: Overlay, things: Crowd, sites: Crowd, ghosts: Columns) -> None:
        self._fill_plots(overlay, ghosts)
        sources = view, things.seen, sites.seen, overlay.selected if len(overlay.selected) else None
        if overlay.hovered == self._hovered and all(map(is_, sources, self._sources)):
            return
        self._sources, self._hovered = sources, overlay.hovered
        self._select(overlay.selected)
        chosen, hovered = self._among(things.seen, overlay)
        chosen_sites, hovered_sites = self._among(sites.seen, overlay)
        ringed = [
            (where(things.seen, chosen), _selected_color(view, int(np.count_nonzero(chosen)))),
            (where(things.seen, hovered), HOVERED),
            (where(sites.seen, chosen_sites), SELECTED),
            (where(sites.seen, hovered_sites), HOVERED),
        ]
        paints = np.concatenate([_paint(len(each), color) for each, color in ringed])
        self._rings.fill(joined(*(each for each, _ in ringed)), paints)
        self._fill_bars(view, things, chosen, hovered)

    def draw_on_ground(self) -> None:
        self._plots.draw()
        self._rings.draw()

    def draw_bars(self) -> None:
        self._bars.draw()

    def _select(self, selected: NDArray[np.int64]) -> None:
        if selected is not self._selected:
            self._selected_by_slot[self._selected % SLOTS] = -1
            self._selected_by_slot[selected % SLOTS] = self._selected = selected

    def _among(self, things: Columns, overlay: Overlay) -> tuple[NDArray[np.bool_], NDArray[np.bool_]]:
        """Which are selected, and which is hovered over without being so."""
        if not (len(overlay.selected) or overlay.hovered):
            return (np.zeros(len(things), bool),) * 2
        ids = things["id"].copy()
        is_selected = self._selected_by_slot.take(ids & (SLOTS - 1)) == ids
        return is_selected, (ids == overlay.hovered) & ~is_selected

    def _fill_plots(self, overlay: Overlay, ghosts: Columns) -> None:
        rings = [marker for marker in overlay.markers if not marker.is_flag]
        if not (rings or len(ghosts) or self._plots.triangles):
            return
        colors = [(*marker.color, round(255 * (1 - min(max(marker.age, 0), 1) ** 2))) for marker in rings]
        colors += [ALLOWED if overlay.ghost and overlay.ghost.allowed else REFUSED] * len(ghosts)
        self._plots.fill(joined(_marker_things(rings), ghosts), np.array(colors, np.uint8))

    def _fill_bars(self, view: View, things: Crowd, chosen: NDArray[np.bool_], hovered: NDArray[np.bool_]) -> None:
        has_bar = hovered | chosen if view.points_per_tile >= BARS_FROM_POINTS_PER_TILE else hovered
        if view.points_per_tile >= WOUNDS_FROM_POINTS_PER_TILE:
            has_bar = has_bar | (things.seen["health"] < 1)
        rows = np.flatnonzero(has_bar)
        rows = rows[things.seen["kind"][rows] <= Kind.BUILDING]
        self._bars.fill(things.seen.take(rows), self._looks.specks["height"][things.seen_looks[rows]])


def _selected_color(view: View, count: int) -> tuple[int, int, int, int]:
    """From afar, the rings of a crowd would paint it white."""
    is_faint = count > RINGS_BRIGHT_MAX and view.points_per_tile < BARS_FROM_POINTS_PER_TILE
    return SELECTED_FAINTLY if is_faint else SELECTED


def ghost_things(ghost: Ghost | None) -> Columns:
    things = _standing(ghost.centres if ghost else [])
    if ghost:
        things["type"], things["player"], things["epoch"] = ghost.type, ghost.player, ghost.epoch
        things["kind"], things["radius"], things["progress"] = Kind.BUILDING, ghost.radius, 1
        things["health"], things["links"] = ghost.allowed, ghost.links or 0
    return things


def _marker_things(markers: list[Marker]) -> Columns:
    things = _standing([(marker.x, marker.y) for marker in markers])
    things["radius"] = [MARKER_RADIUS * (1 - 0.8 * marker.age) for marker in markers]
    return things


def _standing(places: list[tuple[float, float]]) -> Columns:
    things = np.zeros(len(places), THING)
    if places:
        things["x"], things["y"] = things["from_x"], things["from_y"] = np.transpose(places)
    return things


def _paint(count: int, color: tuple[int, int, int, int]) -> NDArray[np.uint32]:
    return np.array(color, np.uint8).view(np.uint32).repeat(count)
