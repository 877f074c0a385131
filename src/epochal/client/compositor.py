"""Draws an app with OpenGL: the world, and the HUD's sheets over it."""

import moderngl
import numpy as np

from epochal.client.app import App
from epochal.client.hud.hud import Sheet
from epochal.client.render.quality import Quality
from epochal.client.render.renderer import Renderer
from epochal.client.session.game_session import Session
from epochal.client.world.scene import Scene

Box = tuple[float, float, float, float]
Tint = tuple[float, float, float, float]

BACKDROP = (0.045, 0.05, 0.07)
DIMMING: Tint = (0.02, 0.02, 0.04, 0.45)
BOX_FILL: Tint = (0.6, 1, 0.6, 0.12)
BOX_RIM: Tint = (0.75, 1, 0.75, 0.9)
OVER_OPAQUE = moderngl.SRC_ALPHA, moderngl.ONE_MINUS_SRC_ALPHA, moderngl.ZERO, moderngl.ONE
VERTEX_SHADER = """
#version 330 core
uniform vec4 box;  // Left, top, width and height, as shares of the window.
in vec2 corner;
out vec2 place;
void main() {
    place = corner;
    vec2 share = box.xy + corner * box.zw;
    gl_Position = vec4(2.0 * share.x - 1.0, 1.0 - 2.0 * share.y, 0.0, 1.0);
}
"""
FRAGMENT_SHADER = """
#version 330 core
uniform sampler2D sheet;
uniform vec4 tint;
in vec2 place;
out vec4 color;
void main() {
    color = texture(sheet, place).bgra * tint;
}
"""


class Stage:
    def __init__(self, context: moderngl.Context, quality: Quality | None = None) -> None:
        self.renderer: Renderer | None = None
        self.hud_draw_calls = 0
        self._context, self._quality = context, quality
        self._session: Session | None = None
        self._scene: Scene | None = None
        self._program = context.program(VERTEX_SHADER, FRAGMENT_SHADER)
        corners = context.buffer(np.array([0, 0, 1, 0, 0, 1, 1, 1], np.float32))
        self._quad = context.vertex_array(self._program, corners, "corner")
        self._white = context.texture((1, 1), 4, bytes([255] * 4))
        self._textures: dict[Sheet, tuple[moderngl.Texture, int]] = {}

    def follow(self, app: App) -> None:
        """Take in the present scene. A still calls this for the moments before it, too."""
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
        self.follow(app)
        if app.session and self.renderer:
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
        if app.panels and app.menus.stack:
            self._draw_box((0, 0, *size), size, self._white, DIMMING)
        elif app.panels and (corners := app.panels.hand.box):
            (left, right), (top, bottom) = (sorted(pair) for pair in zip(*corners, strict=True))
            width, height = right - left, bottom - top
            self._draw_box((left, top, width, height), size, self._white, BOX_FILL)
            for rim in (
                (left, top, width, 1),
                (left, bottom, width, 1),
                (left, top, 1, height),
                (right, top, 1, height),
            ):
                self._draw_box(rim, size, self._white, BOX_RIM)
        for sheet in self._textures.keys() - app.hud.sheets.values():
            self._textures.pop(sheet)[0].release()
        for sheet in app.hud.sheets.values():
            self._draw_box(sheet.rectangle, size, self._texture_of(sheet), (1, 1, 1, 1))

    def _texture_of(self, sheet: Sheet) -> moderngl.Texture:
        texture, version = self._textures.get(sheet) or (self._context.texture(sheet.surface.get_size(), 4), -1)
        if version != sheet.version:
            texture.filter = moderngl.NEAREST, moderngl.NEAREST
            texture.write(sheet.surface.get_view("1"))
            self._textures[sheet] = texture, sheet.version
        return texture

    def _draw_box(self, box: Box, size: tuple[int, int], texture: moderngl.Texture, tint: Tint) -> None:
        self._program["box"] = tuple(length / side for length, side in zip(box, size * 2, strict=True))
        self._program["tint"] = tint
        texture.use(0)
        self._quad.render(moderngl.TRIANGLE_STRIP)
        self.hud_draw_calls += 1
