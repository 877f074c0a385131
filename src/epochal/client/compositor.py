"""Composites a frame with OpenGL: the 3D world first, then the selection box and the HUD's forms."""

import moderngl
import numpy as np

from epochal.client.app import App
from epochal.client.hud.hud import FormSurface
from epochal.client.render.quality import Quality
from epochal.client.render.renderer import Renderer
from epochal.client.session.game_session import GameSession
from epochal.client.world.scene import Scene

Box = tuple[float, float, float, float]
Tint = tuple[float, float, float, float]

BACKDROP = (0.045, 0.05, 0.07)
DIMMING: Tint = (0.02, 0.02, 0.04, 0.45)
BOX_FILL: Tint = (0.6, 1, 0.6, 0.12)
BOX_BORDER: Tint = (0.75, 1, 0.75, 0.9)
OVER_OPAQUE = moderngl.SRC_ALPHA, moderngl.ONE_MINUS_SRC_ALPHA, moderngl.ZERO, moderngl.ONE
VERTEX_SHADER = """
#version 330 core
uniform vec4 box;  // Left, top, width and height, as shares of the window.
in vec2 corner;
out vec2 uv;
void main() {
    uv = corner;
    vec2 share = box.xy + corner * box.zw;
    gl_Position = vec4(2.0 * share.x - 1.0, 1.0 - 2.0 * share.y, 0.0, 1.0);
}
"""
FRAGMENT_SHADER = """
#version 330 core
uniform sampler2D image;
uniform vec4 tint;
in vec2 uv;
out vec4 color;
void main() {
    color = texture(image, uv).bgra * tint;
}
"""


class Stage:
    """Draws an `App` into a framebuffer. It owns the renderer and the HUD's textures."""

    def __init__(self, context: moderngl.Context, quality: Quality | None = None) -> None:
        self.renderer: Renderer | None = None
        self.hud_draw_calls = 0
        self._context, self._quality = context, quality
        self._session: GameSession | None = None
        self._scene: Scene | None = None
        self._program = context.program(VERTEX_SHADER, FRAGMENT_SHADER)
        corners = context.buffer(np.array([0, 0, 1, 0, 0, 1, 1, 1], np.float32))
        self._quad = context.vertex_array(self._program, corners, "corner")
        self._white = context.texture((1, 1), 4, bytes([255] * 4))
        self._textures: dict[FormSurface, tuple[moderngl.Texture, int]] = {}

    def sync_scene(self, app: App) -> None:
        """Passes the current scene to the renderer. A screenshot also calls this for the ticks that lead up to it."""
        session = app.session
        if session is not self._session:
            if self.renderer:
                self.renderer.release()
            self._session, self.renderer = session, None
            if session:
                ground, land = session.camera.ground, session.opened.land
                self.renderer = Renderer(self._context, session.art, ground, land, self._quality)
        if session and self.renderer and session.scene is not self._scene:
            self._scene = session.scene
            self.renderer.take(session.scene)

    def draw(self, app: App, framebuffer: moderngl.Framebuffer, *, with_hud: bool = True) -> None:
        self.sync_scene(app)
        if app.session and self.renderer:
            self.renderer.player_colors = app.session.colors
            self.renderer.draw(framebuffer, app.session.camera, app.session.time_s, app.overlay())
        else:
            framebuffer.clear(*BACKDROP)
        self.hud_draw_calls = 0
        if with_hud:
            framebuffer.use()
            self._context.enable_only(moderngl.BLEND)
            self._context.blend_func = OVER_OPAQUE  # type: ignore[assignment]
            self._draw_hud(app)

    def _draw_hud(self, app: App) -> None:
        size = app.hud.size
        if app.game_screen and app.menus.stack:
            self._draw_box((0, 0, *size), size, self._white, DIMMING)
        elif app.game_screen and (corners := app.game_screen.mouse.box):
            (left, right), (top, bottom) = (sorted(pair) for pair in zip(*corners, strict=True))
            width, height = right - left, bottom - top
            self._draw_box((left, top, width, height), size, self._white, BOX_FILL)
            for border in (
                (left, top, width, 1),
                (left, bottom, width, 1),
                (left, top, 1, height),
                (right, top, 1, height),
            ):
                self._draw_box(border, size, self._white, BOX_BORDER)
        for form_surface in self._textures.keys() - app.hud.surfaces.values():
            self._textures.pop(form_surface)[0].release()
        for form_surface in app.hud.surfaces.values():
            # In whole pixels, so that text stays sharp at any interface size.
            x, y = (round(each * app.hud.pixel_ratio) for each in form_surface.rectangle[:2])
            box = (x, y, *form_surface.surface.get_size())
            self._draw_box(box, app.size_pixels, self._texture_of(form_surface), (1, 1, 1, 1))

    def _texture_of(self, form_surface: FormSurface) -> moderngl.Texture:
        texture, version = self._textures.get(form_surface) or (
            self._context.texture(form_surface.surface.get_size(), 4),
            -1,
        )
        if version != form_surface.version:
            texture.filter = moderngl.NEAREST, moderngl.NEAREST
            texture.write(form_surface.surface.get_view("1"))
            self._textures[form_surface] = texture, form_surface.version
        return texture

    def _draw_box(self, box: Box, size: tuple[int, int], texture: moderngl.Texture, tint: Tint) -> None:
        self._program["box"] = tuple(length / side for length, side in zip(box, size * 2, strict=True))
        self._program["tint"] = tint
        texture.use(0)
        self._quad.render(moderngl.TRIANGLE_STRIP)
        self.hud_draw_calls += 1
