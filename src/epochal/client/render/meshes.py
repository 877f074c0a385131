"""Uploads meshes to the GPU. Animation frames go in a texture, which the vertex shader reads."""

import numpy as np

from epochal.client.art.model import Mesh, Model
from epochal.client.render.gpu import BLOCKS, SAMPLERS, Gpu
from epochal.client.world.scene import EntityAction

FRAMES_WIDTH = 2048
"""As in shaders/model.glsl."""
_FRAMES_UNIT, _IMAGE_UNIT, _BLOCK = SAMPLERS.index("frames"), SAMPLERS.index("image"), BLOCKS.index("Mesh")


class GpuMesh:
    """A mesh's buffers and textures on the GPU."""

    def __init__(self, gpu: Gpu, mesh: Mesh, height: float) -> None:
        self.vertices = mesh.triangles.size
        self.indices = gpu.buffer(mesh.triangles.astype(np.int32))
        self.inputs = [gpu.input("paint", mesh.colors)]
        self.defines: list[str] = []
        self._image = None
        if mesh.texture is not None and mesh.uvs is not None:
            self._image = gpu.texture(mesh.texture, repeats=True, mipmaps=True)
            self.inputs.append(gpu.input("uv", mesh.uvs.astype(np.float32)))
            self.defines.append("TEXTURED")
        if len(mesh.frames) > 1:
            self.defines.append("ANIMATED")
        if mesh.faces_camera:
            self.defines.append("FACES_CAMERA")
        positions = mesh.frames.reshape(-1, 3).astype(np.float32)
        texels = np.pad(positions, ((0, -len(positions) % FRAMES_WIDTH), (0, 1)))
        self._frames = gpu.texture(texels.reshape(-1, FRAMES_WIDTH, 4))
        clips = [mesh.clips.get(action, mesh.clips[EntityAction.IDLE]) for action in EntityAction]
        rows = [[clip.first, clip.count, max(clip.duration_s, 0.01), 0] for clip in clips]
        self._block = gpu.buffer(np.array([*rows, [mesh.frames.shape[1], height, 0, 0]], np.float32))

    def bind(self) -> None:
        self._frames.use(_FRAMES_UNIT)
        self._block.bind_to_uniform_block(_BLOCK)
        if self._image is not None:
            self._image.use(_IMAGE_UNIT)


class MeshCache:
    """Uploads each mesh on first use."""

    def __init__(self, gpu: Gpu) -> None:
        self._gpu = gpu
        self._loaded: dict[Mesh, GpuMesh] = {}

    def get(self, model: Model, mesh: Mesh) -> GpuMesh:
        if mesh not in self._loaded:
            self._loaded[mesh] = GpuMesh(self._gpu, mesh, model.height)
        return self._loaded[mesh]
