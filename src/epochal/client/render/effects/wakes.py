"""Draws the foam round ships and waders, and the wakes behind them."""

import numpy as np

from epochal.client.render.frustum import ViewFrustum
from epochal.client.render.gpu import Gpu
from epochal.client.render.instancing import EntityQuads, InstanceGroup
from epochal.client.render.model_table import HULL, ModelTable
from epochal.client.world.scene import Medium

WAKES_FROM_POINTS_PER_TILE = 7
WAKES_MAX = 2000


class Wakes:
    """A quad on the water for each. A wake has no history: its length follows the speed, and its bend the turn."""

    def __init__(self, gpu: Gpu, model_table: ModelTable) -> None:
        self._model_table = model_table
        self._quads = EntityQuads(gpu, HULL, "wake")
        self._filled_from: object = None

    @property
    def triangles(self) -> int:
        return self._quads.triangles

    def update(self, view: ViewFrustum, entities: InstanceGroup) -> None:
        visible = entities.visible if view.points_per_tile >= WAKES_FROM_POINTS_PER_TILE else entities.visible[:0]
        if visible is not self._filled_from:
            self._filled_from, media = visible, visible["medium"]
            rows = np.flatnonzero((media != Medium.LAND) & (media != Medium.AIRBORNE))[:WAKES_MAX]
            self._quads.fill(visible.take(rows), self._model_table.hulls[entities.visible_model_ids[rows]])

    def draw(self) -> None:
        self._quads.draw()
