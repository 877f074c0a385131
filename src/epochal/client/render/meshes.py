"""Meshes on the GPU. Their frames are in a texture, from which the vertex shader takes each thing's pose."""

import numpy as np

from epochal.client.art.model import Mesh, Model
from epochal.client.render.gpu import BLOCKS, SAMPLERS, Gpu
from epochal.client.world.scene import Action

FRAMES_WIDTH = 2048
"""As in shaders/model.glsl."""
_FRAMES_UNIT, _IMAGE_UNIT, _BLOCK = SAMPLERS.index("frames"), SAMPLERS.index("image"), BLOCKS.index("Mesh")


class Loaded:
    def __init__(self, gpu: Gpu, mesh: Mesh, height: float) -> None:
        self.vertices = mesh.triangles.size
        self.indices = gpu.buffer(mesh.triangles.astype(np.int32))
        self.inputs = [gpu.input("paint", mesh.colors)]
        self.switches: list[str] = []
        self._image = None
        if mesh.texture is not None and mesh.texture_places is not None:
            self._image = gpu.texture(mesh.texture, repeats=True, mipmaps=True)
            self.inputs.append(gpu.input("texture_place", mesh.texture_places.astype(np.float32)))
            self.switches.append("TEXTURED")
        if len(mesh.frames) > 1:
            self.switches.append("ANIMATED")
        places = mesh.frames.reshape(-1, 3).astype(np.float32)
        texels = np.pad(places, ((0, -len(places) % FRAMES_WIDTH), (0, 1)))
        self._frames = gpu.texture(texels.reshape(-1, FRAMES_WIDTH, 4))
        clips = [mesh.clips.get(action, mesh.clips[Action.IDLE]) for action in Action]
        rows = [[clip.first, clip.count, max(clip.duration_s, 0.01), 0] for clip in clips]
        self._block = gpu.buffer(np.array([*rows, [mesh.frames.shape[1], height, 0, 0]], np.float32))

    def bind(self) -> None:
        self._frames.use(_FRAMES_UNIT)
        self._block.bind_to_uniform_block(_BLOCK)
        if self._image is not None:
            self._image.use(_IMAGE_UNIT)


class Meshes:
    """Loads each on first use."""

    def __init__(self, gpu: Gpu) -> None:
        self._gpu = gpu
        self._loaded: dict[Mesh, Loaded] = {}

    def loaded(self, model: Model, mesh: Mesh) -> Loaded:
        if mesh not in self._loaded:
            self._loaded[mesh] = Loaded(self._gpu, mesh, model.height)
        return self._loaded[mesh]
