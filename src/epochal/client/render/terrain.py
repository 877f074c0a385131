"""Draws the terrain, its water, the map's cut edge and the background beyond it."""

from math import ceil, log2

import moderngl
import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from epochal.client.render import ground_textures
from epochal.client.render.frustum import ViewFrustum
from epochal.client.render.gpu import Gpu, StreamBuffer, set_uniforms
from epochal.client.world.ground_surface import SAMPLES_PER_TILE, Ground
from epochal.client.world.scene import Floats

PATCH = np.dtype([("x", np.float32), ("y", np.float32)])
_PATCH_INPUTS = {"origin": ["x", "y"]}
PATCH_QUADS = 8
FINEST_DISTANCE = 64
"""From further away the mesh's step doubles with the distance."""
STEP_TILES_MAX = 4
MEADOW_STEP_TILES_MAX = 1
WATER_SHOWS_FROM, ROCK_SHOWS_FROM = 0.02, 0.15
OPEN_SEA_FROM = 0.8
MIPMAPS_UNDER_PIXELS_PER_TILE = 42
EDGE_DEPTH_SHARE = 0.035
"""The depth of the map's edge, as a share of the map's side."""
EDGE_DEPTH_MIN = 4
TUFT_VERTICES = 15 * 128
"""The vertices of the grass tufts on one patch."""
TUFTS_GROW_BETWEEN_DISTANCES = (34, 16)


class _Patches:
    """The terrain patches that share a mesh and a shader variant."""

    def __init__(self, gpu: Gpu, mesh: tuple[Floats, NDArray[np.int32]], *defines: str) -> None:
        corners, triangles = mesh
        self.vertices = triangles.size
        self.stream = StreamBuffer(gpu, PATCH, _PATCH_INPUTS)
        inputs = [gpu.input("corner", corners), self.stream.input]
        self.vertex_array = gpu.vertex_array(gpu.program("terrain", *defines), inputs, gpu.buffer(triangles))


class TerrainRenderer:
    """Draws the ground as one small patch, instanced over the view and displaced by the vertex shader.

    A software renderer pays for every line of a shader at every pixel, so each patch uses the simplest variant that it
    can.
    """

    def __init__(self, gpu: Gpu, ground: Ground) -> None:
        self._gpu, self._ground = gpu, ground
        terrain_map = ground_textures.terrain_map(ground)
        self.textures = {
            "heights": gpu.texture(np.dstack([ground.heights, ground.smoothed_heights])),
            "terrain_map": gpu.texture(terrain_map),
            "grain": gpu.texture(ground_textures.grain(), repeats=True, mipmaps=True),
            "ripples": gpu.texture(ground_textures.ripples(), repeats=True, mipmaps=True),
        }
        self._tiles_to_water = _tiles_to(terrain_map[..., ground_textures.WATER] > 255 * WATER_SHOWS_FROM)
        self._tiles_to_coast = _tiles_to(terrain_map[..., ground_textures.WATER] < 255 * OPEN_SEA_FROM)
        self._tiles_to_rock = _tiles_to(terrain_map[..., ground_textures.ROCK] > 255 * ROCK_SHOWS_FROM)
        fine = _patch(1, border_stride=1 if gpu.quality.is_fine else 2)
        self._patches = (
            _Patches(gpu, _patch(2, border_stride=2), "MEADOW"),
            _Patches(gpu, fine),
            _Patches(gpu, fine, "WATER"),
            _Patches(gpu, fine, "WATER", "OPEN_SEA"),
        )
        self._tufted = StreamBuffer(gpu, PATCH, _PATCH_INPUTS)
        self._tufts = gpu.vertex_array(gpu.program("tufts"), [self._tufted.input]) if gpu.quality.is_fine else None
        self._edge, self._backdrop = gpu.vertex_array(gpu.program("edge")), gpu.vertex_array(gpu.program("backdrop"))
        self._edge_steps = 0

    def update(self, view: ViewFrustum) -> None:
        step = min(2 ** max(ceil(log2(view.distance / FINEST_DISTANCE)), 0) / SAMPLES_PER_TILE, STEP_TILES_MAX)
        side, is_fine = step * PATCH_QUADS, self._gpu.quality.is_fine
        axes = [np.arange(least // side * side, most, side) for least, most in zip(*view.box, strict=True)]
        x, y = (axis.ravel().astype(np.float32) for axis in np.meshgrid(*axes))
        origins = np.column_stack([x, y])[view.contains(x + side / 2, y + side / 2, side * 0.75)]
        columns, rows = (np.minimum(origins + side / 2, self._ground.size) * SAMPLES_PER_TILE).astype(int).T
        is_wet = self._tiles_to_water[rows, columns] <= side / 2
        is_meadow = ~is_wet & (self._tiles_to_rock[rows, columns] > side / 2)
        is_meadow &= not is_fine and 2 * step <= MEADOW_STEP_TILES_MAX
        is_open_sea = self._tiles_to_coast[rows, columns] > side / 2
        masks = is_meadow, ~is_meadow & ~is_wet, is_wet & ~is_open_sea, is_open_sea
        for patches, mask in zip(self._patches, masks, strict=True):
            patches.stream.fill(origins[mask].view(PATCH).ravel())
            set_uniforms(patches.vertex_array.program, step_tiles=step)
        if self._tufts is not None:
            bare, grown = TUFTS_GROW_BETWEEN_DISTANCES
            growth = min((bare - view.distance) / (bare - grown), 1)
            self._tufted.fill(origins[~is_open_sea & (growth > 0)].view(PATCH).ravel())
            set_uniforms(self._tufts.program, patch_tiles=side, growth=growth)
        if not is_fine:
            is_far = view.pixels_per_tile < MIPMAPS_UNDER_PIXELS_PER_TILE
            shrinking = moderngl.LINEAR_MIPMAP_NEAREST if is_far else moderngl.LINEAR
            self.textures["grain"].filter = self.textures["ripples"].filter = shrinking, moderngl.LINEAR
        edge_step = step if is_fine else 2 * step
        self._edge_steps = ceil(max(self._ground.size) / edge_step) * view.passes_edge
        foot = self._ground.lowest - max(EDGE_DEPTH_SHARE * max(self._ground.size), EDGE_DEPTH_MIN)
        set_uniforms(self._edge.program, step_tiles=edge_step, foot=foot)

    @property
    def triangles(self) -> int:
        vertices = sum(patches.stream.count * patches.vertices for patches in self._patches)
        return (vertices + self._tufted.count * TUFT_VERTICES) // 3 + 8 * self._edge_steps

    def draw(self) -> None:
        for patches in self._patches:
            self._gpu.draw(patches.vertex_array, patches.vertices, patches.stream.count)
        if self._tufts is not None:
            self._gpu.draw(self._tufts, TUFT_VERTICES, self._tufted.count)
        if self._edge_steps:
            self._gpu.draw(self._edge, 6 * self._edge_steps, instances=4)
            self._gpu.draw(self._backdrop, 3)


def _tiles_to(wanted: NDArray[np.bool_]) -> Floats:
    if not wanted.any():
        return np.broadcast_to(np.float32(np.inf), wanted.shape)
    return np.asarray(ndimage.distance_transform_cdt(~wanted, "chessboard") / SAMPLES_PER_TILE, np.float32)


def _patch(stride: int, border_stride: int) -> tuple[Floats, NDArray[np.int32]]:
    """Returns a patch's vertices and triangles. Patches meet without cracks if their borders have the same stride."""
    steps = range(0, PATCH_QUADS + 1, stride)
    corners = np.array([(x, y) for y in steps for x in steps], np.float32)
    on_border = (corners % PATCH_QUADS == 0).any(axis=1)
    corners[on_border] -= corners[on_border] % border_stride
    side = len(steps)
    firsts = np.array([y * side + x for y in range(side - 1) for x in range(side - 1)])
    return corners, np.add.outer(firsts, [0, 1, side + 1, 0, side + 1, side]).astype(np.int32)
