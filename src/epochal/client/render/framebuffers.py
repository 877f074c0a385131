"""The offscreen framebuffers of a frame, and the OpenGL state of each render pass."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import moderngl

from epochal.client.render.gpu import Gpu, bind


class RenderTargets:
    """The shadow map, and the multisampled world image that is finally copied to the caller's framebuffer."""

    def __init__(self, gpu: Gpu) -> None:
        self._gpu = gpu
        side = gpu.quality.shadow_side
        self._shadows = gpu.own(gpu.context.depth_texture((side, side)))
        self._shadows.compare_func = "<="
        self._shadows.filter = moderngl.LINEAR, moderngl.LINEAR
        self._shadows.repeat_x = self._shadows.repeat_y = False
        self._shadow_target = gpu.own(gpu.context.framebuffer(depth_attachment=self._shadows))
        self._finish = gpu.vertex_array(gpu.program("finish"))
        self._size: tuple[int, int] | None = None
        self._sized: list[Any] = []

    def begin_shadows(self) -> None:
        self._shadow_target.use()
        self._shadow_target.clear()
        # Back-face culling halves the work, but a one-sided flag may lose its shadow.
        self._gpu.context.enable_only(moderngl.DEPTH_TEST | (0 if self._gpu.quality.is_fine else moderngl.CULL_FACE))

    def begin_world(self, size: tuple[int, int]) -> None:
        if size != self._size:
            self._resize(size)
        self._world.use()
        self._world.clear()
        bind(shadows=self._shadows)

    @contextmanager
    def models(self, also: int = moderngl.NOTHING) -> Iterator[None]:
        self._gpu.context.enable_only(moderngl.DEPTH_TEST | moderngl.CULL_FACE | moderngl.PROGRAM_POINT_SIZE | also)
        yield
        self._gpu.context.enable_only(moderngl.DEPTH_TEST)

    @contextmanager
    def translucent(self) -> Iterator[None]:
        self._gpu.context.enable_only(moderngl.DEPTH_TEST | moderngl.BLEND)
        self._world.depth_mask = False
        yield
        self._world.depth_mask = True
        self._gpu.context.enable_only(moderngl.DEPTH_TEST)

    def present(self, target: moderngl.Framebuffer) -> None:
        if self._world is not self._resolved:
            self._gpu.context.copy_framebuffer(self._resolved, self._world)
        target.use()
        bind(image=self._image)
        self._gpu.draw(self._finish, 3)

    def _resize(self, size: tuple[int, int]) -> None:
        gpu, context = self._gpu, self._gpu.context
        gpu.release(*self._sized)
        samples = min(gpu.quality.samples, context.max_samples)
        self._image = context.texture(size, 4)
        self._image.filter = moderngl.NEAREST, moderngl.NEAREST
        self._image.repeat_x = self._image.repeat_y = False
        depth = context.depth_renderbuffer(size, samples=samples)
        if samples:
            colors = context.renderbuffer(size, samples=samples)
            self._world, self._resolved = context.framebuffer(colors, depth), context.framebuffer(self._image)
            made = [self._world, self._resolved, colors]
        else:
            self._world = self._resolved = context.framebuffer(self._image, depth)
            made = [self._world]
        self._size, self._sized = size, [gpu.own(each) for each in (*made, self._image, depth)]
