"""Creates OpenGL contexts, with or without a window, and reads pictures back from framebuffers."""

import sys
from typing import Any

import moderngl
from PIL import Image

from epochal.data.errors import GameError

OPENGL_VERSION = 330
DRIVER_REMEDY = "install or update the graphics driver"
EGL_REMEDY = "install Mesa's EGL (on Debian: apt install libegl1 libegl-mesa0 libgl1 libgl1-mesa-dri)"


def window_context() -> moderngl.Context:
    """Returns the context of the window that pygame has just opened."""
    return _context(DRIVER_REMEDY)


def headless_context() -> moderngl.Context:
    if sys.platform == "linux":
        return _context(EGL_REMEDY, standalone=True, backend="egl")
    return _context(DRIVER_REMEDY, standalone=True)


def offscreen(context: moderngl.Context, size: tuple[int, int]) -> moderngl.Framebuffer:
    side_max = context.info["GL_MAX_RENDERBUFFER_SIZE"]
    if not all(0 < side <= side_max for side in size):
        raise GameError(f"a picture cannot be {size[0]} by {size[1]}; each side must be from 1 to {side_max} pixels")
    return context.framebuffer(context.renderbuffer(size))


def picture(framebuffer: moderngl.Framebuffer) -> Image.Image:
    _, _, width, height = viewport = framebuffer.viewport
    pixels = framebuffer.read(viewport, components=3)
    return Image.frombytes("RGB", (width, height), pixels).transpose(Image.Transpose.FLIP_TOP_BOTTOM)


def _context(remedy: str, **settings: Any) -> moderngl.Context:
    try:
        return moderngl.create_context(require=OPENGL_VERSION, **settings)
    except Exception as error:  # The OpenGL loaders raise no more specific type.
        raise GameError(f"OpenGL 3.3 is not available ({error}); {remedy}") from None
