"""Draws scenes. docs/epochal/concepts/rendering.md describes a frame."""

from functools import partial

import moderngl
import numpy as np

from epochal.client.art.model import Art
from epochal.client.common.record_arrays import joined, where
from epochal.client.render import level_of_detail
from epochal.client.render.framebuffers import Canvas
from epochal.client.render.frustum import View
from epochal.client.render.gpu import BLOCKS, Counts, Gpu, bind
from epochal.client.render.ground_overlays import Cover
from epochal.client.render.instancing import Crowd
from epochal.client.render.meshes import Meshes
from epochal.client.render.model_table import Looks
from epochal.client.render.particles import Particles
from epochal.client.render.quality import Quality, quality_for
from epochal.client.render.scaffolds import scaffold_looks
from epochal.client.render.selection_markers import Marks, ghost_things
from epochal.client.render.terrain import Terrain
from epochal.client.world.camera import Camera
from epochal.client.world.ground_surface import Ground
from epochal.client.world.scene import SHOT, THING, UNEXPLORED, Land, Overlay, Scene
from epochal.sim.kernel.enums import Kind

FALLEN_S = 14
"""By then shaders/model.glsl has sunk them."""
FALLEN_MAX = 5000
OTHER_DRAW_CALLS = 32
"""Kept for the ground, specks, marks, particles and the HUD."""
OTHER_TRIANGLES = 100
TRIANGLES_STEP = 20_000
"""What is spare for the models is rounded down to this, so that a puff of smoke does not call for a new plan."""


class Renderer:
    def __init__(
        self, context: moderngl.Context, art: Art, ground: Ground, land: Land, quality: Quality | None = None
    ) -> None:
        gpu = self.gpu = Gpu(context, quality or quality_for(context.info["GL_RENDERER"]))
        looks = self._looks = Looks(art, land.type_names)
        crowd = partial(Crowd, gpu, looks, Meshes(gpu))
        self._things, self._sites, self._ghosts = crowd(), crowd("SITES"), crowd("GHOSTS")
        self._fallen, self._scaffolds = crowd("FALLEN"), crowd("SCAFFOLDS", looks_of=partial(scaffold_looks, looks))
        self._solids = self._things, self._scaffolds, self._sites, self._fallen
        self._canvas, self._terrain, self._cover = Canvas(gpu), Terrain(gpu, ground), Cover(gpu, land)
        self._marks, self._particles = Marks(gpu, looks), Particles(gpu, art, looks, land.type_names)
        self._view_block = gpu.buffer()
        self._view: View | None = None
        self._planned_for: object = None
        nothing = self._dead = self._buildings = np.zeros(0, THING)
        self._scene = Scene(0, 0, nothing, nothing, np.full_like(land.terrain, UNEXPLORED), nothing, np.zeros(0, SHOT))

    @property
    def counts(self) -> Counts:
        """Of the last frame, over all its passes."""
        return self.gpu.counts

    def take(self, scene: Scene) -> None:
        """It makes no call to OpenGL, and may be called many times between two frames."""
        self._scene = scene
        self._buildings = where(scene.things, scene.things["kind"] == Kind.BUILDING)
        self._things.replace(scene.things)
        self._sites.replace(scene.sites)
        self._scaffolds.replace(where(self._buildings, self._buildings["progress"] < 1))
        self._bury(scene)
        self._cover.take(scene, self._buildings)
        self._particles.take(scene)

    def draw(self, framebuffer: moderngl.Framebuffer, camera: Camera, time_s: float, overlay: Overlay) -> None:
        """Fills the framebuffer's viewport, and leaves it in use with no test or blending on. It needs no depth."""
        self.gpu.counts = Counts()
        _, _, width, height = framebuffer.viewport
        if width > 0 and height > 0:
            view = self._view_from(camera, (width, height))
            self._prepare(view, time_s, overlay)
            self._view_block.orphan()
            self._view_block.write(view.block(camera, self._scene, time_s))
            self._paint(view)
            self._canvas.present(framebuffer)

    def release(self) -> None:
        self.gpu.release_all()

    def _bury(self, scene: Scene) -> None:
        """For the fallen, `progress` is the time of death and `health` is how much of a building stood."""
        self._dead = where(self._dead, self._dead["progress"] > scene.from_s - FALLEN_S)
        if len(scene.fallen):
            fallen = scene.fallen.copy()
            fallen["health"], fallen["progress"] = fallen["progress"], scene.from_s
            self._dead = joined(self._dead, fallen)[-FALLEN_MAX:]
        self._fallen.replace(self._dead)

    def _view_from(self, camera: Camera, pixels: tuple[int, int]) -> View:
        if self._view is None or not self._view.serves(camera, pixels):
            self._view = View(camera, pixels, self.gpu.quality.shadow_side)
            self._terrain.look(self._view)
        return self._view

    def _prepare(self, view: View, time_s: float, overlay: Overlay) -> None:
        self._ghosts.replace(ghosts := ghost_things(overlay.ghost))
        crowds = *self._solids, self._ghosts
        for crowd in crowds:
            crowd.cull(view)
        self._marks.look(view, overlay, self._things, self._sites, ghosts)
        self._particles.look(view, time_s, self._buildings, overlay.markers)
        spent = self._terrain.triangles + self._marks.triangles + self._particles.triangles + OTHER_TRIANGLES
        spare = (level_of_detail.TRIANGLES_MAX - spent) // TRIANGLES_STEP * TRIANGLES_STEP
        if self._planned_for != (view, spare) or not all(crowd.is_sent for crowd in crowds):
            self._planned_for = view, spare
            self._send(crowds, view, spare)

    def _send(self, crowds: tuple[Crowd, ...], view: View, triangles: int) -> None:
        plan = level_of_detail.plan(
            self._looks,
            np.array([crowd.counts() for crowd in crowds]),
            view.pixels_per_tile,
            self.gpu.quality,
            triangles=triangles,
            draw_calls=level_of_detail.DRAW_CALLS_MAX - OTHER_DRAW_CALLS,
        )
        for crowd in crowds:
            crowd.send(plan)

    def _paint(self, view: View) -> None:
        context, canvas = self.gpu.context, self._canvas
        context.enable_only(moderngl.NOTHING)
        self._cover.refresh()
        self._view_block.bind_to_uniform_block(BLOCKS.index("View"))
        bind(cover=self._cover.texture, **self._terrain.textures)
        # Colours are premultiplied. The map's axes are left-handed, which turns outward faces clockwise.
        context.blend_func, context.front_face = (moderngl.ONE, moderngl.ONE_MINUS_SRC_ALPHA), "cw"

        canvas.begin_shadows()
        for crowd in self._solids:
            crowd.draw_shadows()
        canvas.begin_world(view.pixels)
        # Models hide much ground, which then need not be shaded.
        with canvas.models():
            for crowd in self._solids:
                crowd.draw()
        self._terrain.draw()
        with canvas.translucent():
            self._marks.draw_on_ground()
        with canvas.models(moderngl.BLEND):
            self._ghosts.draw()
        with canvas.translucent():
            self._particles.draw()
        context.enable_only(moderngl.BLEND)
        self._marks.draw_bars()

        context.enable_only(moderngl.NOTHING)
        context.blend_func, context.front_face = (moderngl.SRC_ALPHA, moderngl.ONE_MINUS_SRC_ALPHA), "ccw"
