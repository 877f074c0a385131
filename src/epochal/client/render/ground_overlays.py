"""The ground layers that change during a game: fog of war, bare earth round buildings, and forest floor."""

import numpy as np

from epochal.client.common.record_arrays import filter_records
from epochal.client.render.gpu import Gpu, bind
from epochal.client.world.gates import with_gates_as_tiles
from epochal.client.world.scene import Land, Scene
from epochal.sim.state import Columns

FOG, EARTH, FOREST = range(3)
YARD_TILES = 0.55


class GroundOverlays:
    """One texture with a channel for each layer, which the GPU blurs after each change.

    Earth and forest floor remain after the building or tree has gone.
    """

    def __init__(self, gpu: Gpu, land: Land) -> None:
        self._gpu = gpu
        self._tiles = np.zeros((*land.terrain.shape, 4), np.uint8)
        self._is_tree = np.array(["tree" in name.lower() for name in land.type_names])
        self._sharp, self.texture = gpu.texture(self._tiles), gpu.texture(self._tiles)
        self._target = gpu.own(gpu.context.framebuffer(self.texture))
        self._blur = gpu.vertex_array(gpu.program("blur"))
        self._scene: Scene | None = None
        self._is_stale = True

    def set_scene(self, scene: Scene, buildings: Columns) -> None:
        before, self._scene = self._scene, scene
        if before is None or scene.fog is not before.fog:
            self._tiles[..., FOG] = scene.fog
            self._is_stale = True
        if before is None or scene.sites is not before.sites:
            is_tree = self._is_tree.take(scene.sites["type"])
            self._tiles[scene.sites["y"][is_tree].astype(int), scene.sites["x"][is_tree].astype(int), FOREST] = 255
            self._mark_earth(filter_records(scene.sites, ~is_tree))
            self._is_stale = True
        self._mark_earth(with_gates_as_tiles(filter_records(buildings, ~buildings["is_planned"])))

    def refresh(self) -> None:
        if self._is_stale:
            self._sharp.write(self._tiles)
            self._target.use()
            bind(image=self._sharp)
            self._gpu.draw(self._blur, 3)
            self._is_stale = False

    def _mark_earth(self, entities: Columns) -> None:
        """Paints earth fully under each entity, which also marks it as done, and more lightly round it."""
        earth = self._tiles[..., EARTH]
        fresh = filter_records(entities, earth[entities["y"].astype(int), entities["x"].astype(int)] < 255)
        for x, y, radius in fresh[["x", "y", "radius"]].tolist():
            for reach, amount in ((radius + YARD_TILES, 130), (max(radius, 0.5), 255)):
                rows, columns = (slice(max(int(at - reach + 0.5), 0), int(at + reach + 0.5)) for at in (y, x))
                earth[rows, columns] = np.maximum(earth[rows, columns], amount)
            self._is_stale = True
