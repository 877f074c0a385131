"""Draws selection rings, order markers, building footprints, and the bars of health and power."""

from operator import is_

import numpy as np
from numpy.typing import NDArray

from epochal.client.common.record_arrays import concatenate_records, filter_records
from epochal.client.render.frustum import ViewFrustum
from epochal.client.render.gpu import Gpu
from epochal.client.render.instancing import EntityQuads, InstanceGroup
from epochal.client.render.model_table import ModelTable
from epochal.client.world.scene import SCENE_ENTITY, Ghost, Marker, Overlay
from epochal.sim.kernel.constants import SLOTS
from epochal.sim.kernel.enums import EntityKind
from epochal.sim.kernel.traits import HARMABLE_KINDS, are_in
from epochal.sim.state import Columns

PAINT = np.dtype([("color", np.uint8, 4)])
BAR = np.dtype([("height", np.float32), ("power", np.float32)])
"""The height of the model, and the share of its power. With a negative share there is no power bar."""
SELECTED, HOVERED = (255, 255, 255, 235), (255, 240, 170, 150)
ALLOWED, REFUSED = (110, 255, 130, 255), (255, 70, 60, 255)
PLANNED = (200, 228, 255, 150)
SELECTED_FAINTLY = (255, 255, 255, 16)
RINGS_BRIGHT_MAX = 200
MARKER_RADIUS = 0.6
BARS_FROM_POINTS_PER_TILE = 14
DAMAGE_BARS_FROM_POINTS_PER_TILE = 40
"""From this zoom, every damaged entity shows a health bar."""


class SelectionMarkers:
    """Draws an `Overlay`'s rings and footprints, and the health bars."""

    def __init__(self, gpu: Gpu, model_table: ModelTable) -> None:
        self._model_table = model_table
        self._rings, self._footprints = EntityQuads(gpu, PAINT, "ring"), EntityQuads(gpu, PAINT, "ring", "FILLED")
        self._bars = EntityQuads(gpu, BAR, "bar")
        self._sources: tuple[object, ...] = (None,)
        self._selected, self._hovered = Overlay().selected, 0
        self._selected_by_slot = np.full(SLOTS, -1, np.int32)

    @property
    def triangles(self) -> int:
        return self._rings.triangles + self._footprints.triangles + self._bars.triangles

    def update(
        self,
        view: ViewFrustum,
        overlay: Overlay,
        entities: InstanceGroup,
        sites: InstanceGroup,
        ghosts: Columns,
        plans: Columns,
    ) -> None:
        self._fill_footprints(overlay, ghosts, plans)
        sources = view, entities.visible, sites.visible, overlay.selected if len(overlay.selected) else None
        if overlay.hovered == self._hovered and all(map(is_, sources, self._sources)):
            return
        self._sources, self._hovered = sources, overlay.hovered
        self._select(overlay.selected)
        selected, hovered = self._among(entities.visible, overlay)
        selected_sites, hovered_sites = self._among(sites.visible, overlay)
        ringed = [
            (filter_records(entities.visible, selected), _selected_color(view, int(np.count_nonzero(selected)))),
            (filter_records(entities.visible, hovered), HOVERED),
            (filter_records(sites.visible, selected_sites), SELECTED),
            (filter_records(sites.visible, hovered_sites), HOVERED),
        ]
        paints = np.concatenate([_paint(len(each), color) for each, color in ringed])
        self._rings.fill(concatenate_records(*(each for each, _ in ringed)), paints)
        self._fill_bars(view, entities, selected, hovered)

    def draw_on_ground(self) -> None:
        self._footprints.draw()
        self._rings.draw()

    def draw_bars(self) -> None:
        self._bars.draw()

    def _select(self, selected: NDArray[np.int64]) -> None:
        if selected is not self._selected:
            self._selected_by_slot[self._selected % SLOTS] = -1
            self._selected_by_slot[selected % SLOTS] = self._selected = selected

    def _among(self, entities: Columns, overlay: Overlay) -> tuple[NDArray[np.bool_], NDArray[np.bool_]]:
        """Returns two masks: the selected entities, and the hovered one if it is not selected."""
        if not (len(overlay.selected) or overlay.hovered):
            return (np.zeros(len(entities), bool),) * 2
        ids = entities["id"].copy()
        is_selected = self._selected_by_slot.take(ids & (SLOTS - 1)) == ids
        return is_selected, (ids == overlay.hovered) & ~is_selected

    def _fill_footprints(self, overlay: Overlay, ghosts: Columns, plans: Columns) -> None:
        rings = [marker for marker in overlay.markers if not marker.is_flag]
        if not (rings or len(ghosts) or len(plans) or self._footprints.triangles):
            return
        colors = [(*marker.color, round(255 * (1 - min(max(marker.age, 0), 1) ** 2))) for marker in rings]
        colors += [ALLOWED if overlay.ghost and overlay.ghost.allowed else REFUSED] * len(ghosts) + [PLANNED] * len(
            plans
        )
        self._footprints.fill(concatenate_records(_marker_entities(rings), ghosts, plans), np.array(colors, np.uint8))

    def _fill_bars(
        self, view: ViewFrustum, entities: InstanceGroup, selected: NDArray[np.bool_], hovered: NDArray[np.bool_]
    ) -> None:
        has_bar = hovered | selected if view.points_per_tile >= BARS_FROM_POINTS_PER_TILE else hovered
        if view.points_per_tile >= DAMAGE_BARS_FROM_POINTS_PER_TILE:
            has_bar = has_bar | (entities.visible["health"] < 1)
        rows = np.flatnonzero(has_bar)
        rows = rows[are_in(entities.visible["kind"][rows], HARMABLE_KINDS) & ~entities.visible["is_planned"][rows]]
        bars = np.zeros(len(rows), BAR)
        bars["height"] = self._model_table.impostors["height"][entities.visible_model_ids[rows]]
        bars["power"] = (entities.visible["power"][rows] * selected[rows] - 1.0) / 254
        self._bars.fill(entities.visible.take(rows), bars)


def _selected_color(view: ViewFrustum, count: int) -> tuple[int, int, int, int]:
    """Returns a faint colour for a large selection seen from afar, whose rings would otherwise paint it white."""
    is_faint = count > RINGS_BRIGHT_MAX and view.points_per_tile < BARS_FROM_POINTS_PER_TILE
    return SELECTED_FAINTLY if is_faint else SELECTED


def ghost_entities(ghost: Ghost | None) -> Columns:
    entities = _entities_at(ghost.centres if ghost else [])
    if ghost:
        entities["type"], entities["player"], entities["epoch"] = ghost.type, ghost.player, ghost.epoch
        entities["kind"], entities["radius"], entities["progress"] = EntityKind.BUILDING, ghost.radius, 1
        entities["health"], entities["links"] = ghost.allowed, ghost.links or 0
    return entities


def _marker_entities(markers: list[Marker]) -> Columns:
    entities = _entities_at([(marker.x, marker.y) for marker in markers])
    entities["radius"] = [marker.radius or MARKER_RADIUS * (1 - 0.8 * marker.age) for marker in markers]
    return entities


def _entities_at(positions: list[tuple[float, float]]) -> Columns:
    entities = np.zeros(len(positions), SCENE_ENTITY)
    if positions:
        entities["x"], entities["y"] = entities["from_x"], entities["from_y"] = np.transpose(positions)
    return entities


def _paint(count: int, color: tuple[int, int, int, int]) -> NDArray[np.uint32]:
    return np.array(color, np.uint8).view(np.uint32).repeat(count)
