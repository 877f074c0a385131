"""Draws the land, its lakes, its cut edge and the dusk beyond."""

from math import ceil, log2

import numpy as np
from scipy import ndimage

from epochal.client.ground import SAMPLES_PER_TILE, Ground
from epochal.client.render import paint
from epochal.client.render.gpu import Gpu, Stream, set_uniforms
from epochal.client.render.view import View

PATCH = np.dtype([("x", np.float32), ("y", np.float32)])
PATCH_QUADS = 8
PATCH_VERTICES = 6 * PATCH_QUADS**2
FINEST_DISTANCE = 64
"""From further away the mesh's step doubles with the distance."""
STEP_TILES_MAX = 4
EDGE_DEPTH_SHARE = 0.035
"""Of the map's side."""


class Terrain:
    """The mesh is one small patch, repeated over the view at one step, and lifted by the vertex shader."""

    def __init__(self, gpu: Gpu, ground: Ground) -> None:
        self._gpu, self._ground = gpu, ground
        self.textures = {
            "heights": gpu.texture(ground.heights),
            "lie": gpu.texture(paint.lie(ground)),
            "grain": gpu.texture(paint.grain(), repeats=True, mipmaps=True),
            "ripples": gpu.texture(paint.ripples(), repeats=True, mipmaps=True),
        }
        self._tiles_to_water = _tiles_to(ground.water > 0.3)
        corners, triangles = _patch()
        mesh, indices = gpu.input("corner", corners), gpu.buffer(triangles)
        # Water is dear to shade, so only the patches that have some use that shader.
        self._patches = [Stream(gpu, PATCH, {"origin": ("x", "y")}) for _ in range(2)]
        self._shapes = [
            gpu.shape(gpu.program("terrain", *switches), [mesh, patches.input], indices)
            for patches, switches in zip(self._patches, ([], ["WATER"]), strict=True)
        ]
        self._edge, self._backdrop = gpu.shape(gpu.program("edge")), gpu.shape(gpu.program("backdrop"))
        self._edge_steps = 0

    def look(self, view: View) -> None:
        step = min(2 ** max(ceil(log2(view.distance / FINEST_DISTANCE)), 0) / SAMPLES_PER_TILE, STEP_TILES_MAX)
        side = step * PATCH_QUADS
        axes = [np.arange(least // side * side, most, side) for least, most in zip(*view.box, strict=True)]
        x, y = (axis.ravel().astype(np.float32) for axis in np.meshgrid(*axes))
        reach = side * 0.75
        patches = np.column_stack([x, y])[view.sees(x + side / 2, y + side / 2, reach)]
        columns, rows = (np.minimum(patches + side / 2, self._ground.size) * SAMPLES_PER_TILE).astype(int).T
        is_wet = self._tiles_to_water[rows, columns] <= side / 2
        for stream, shape, chosen in zip(self._patches, self._shapes, (~is_wet, is_wet), strict=True):
            stream.fill(patches[chosen].view(PATCH).ravel())
            set_uniforms(shape.program, step_tiles=step)
        self._edge_steps = ceil(max(self._ground.size) / step) * view.passes_edge
        foot = self._ground.lowest - max(EDGE_DEPTH_SHARE * max(self._ground.size), 3)
        set_uniforms(self._edge.program, step_tiles=step, foot=foot)

    @property
    def triangles(self) -> int:
        return sum(patches.count for patches in self._patches) * PATCH_VERTICES // 3 + 8 * self._edge_steps + 1

    def draw(self) -> None:
        for patches, shape in zip(self._patches, self._shapes, strict=True):
            self._gpu.draw(shape, PATCH_VERTICES, patches.count)
        if self._edge_steps:
            self._gpu.draw(self._edge, 6 * self._edge_steps, instances=4)
            self._gpu.draw(self._backdrop, 3)


def _tiles_to(wanted: np.ndarray) -> np.ndarray:
    if not wanted.any():
        return np.broadcast_to(np.inf, wanted.shape)
    return np.asarray(ndimage.distance_transform_cdt(~wanted, "chessboard") / SAMPLES_PER_TILE, np.float32)


def _patch() -> tuple[np.ndarray, np.ndarray]:
    side = PATCH_QUADS + 1
    corners = np.array([(x, y) for y in range(side) for x in range(side)], np.float32)
    firsts = np.array([y * side + x for y in range(PATCH_QUADS) for x in range(PATCH_QUADS)])
    return corners, (firsts[:, None] + [0, 1, side + 1, 0, side + 1, side]).astype(np.int32)
