"""The renderer's entry point. docs/epochal/concepts/rendering.md describes the passes of a frame."""

from functools import partial

import moderngl
import numpy as np

from epochal.client.art.model import ArtSource
from epochal.client.common.record_arrays import concatenate_records, filter_records
from epochal.client.render import level_of_detail
from epochal.client.render.effects.particles import Particles
from epochal.client.render.effects.power_particles import PowerParticles
from epochal.client.render.effects.volcanoes import volcano_entities, volcano_model_ids
from epochal.client.render.effects.wakes import Wakes
from epochal.client.render.framebuffers import RenderTargets
from epochal.client.render.frustum import ViewFrustum
from epochal.client.render.gpu import BLOCKS, DrawCounts, Gpu, bind
from epochal.client.render.ground_overlays import GroundOverlays
from epochal.client.render.instancing import InstanceGroup
from epochal.client.render.meshes import MeshCache
from epochal.client.render.model_table import ModelTable
from epochal.client.render.quality import Quality, quality_for
from epochal.client.render.scaffolds import scaffold_model_ids
from epochal.client.render.selection_markers import SelectionMarkers, ghost_entities
from epochal.client.render.terrain import TerrainRenderer
from epochal.client.world.camera import Camera
from epochal.client.world.effects import Condition
from epochal.client.world.gates import with_gates_as_tiles
from epochal.client.world.ground_surface import Ground
from epochal.client.world.player_colors import player_colors
from epochal.client.world.scene import SCENE_ENTITY, SHOT, UNEXPLORED, Land, Medium, Overlay, Scene
from epochal.sim.kernel.enums import EntityKind

CORPSE_S = 14
"""By this time shaders/model.glsl has sunk a corpse into the ground."""
CORPSES_MAX = 5000
OTHER_DRAW_CALLS = 33
"""Reserved for the ground, impostors, wakes, selection markers, particles and the HUD."""
OTHER_TRIANGLES = 100
TRIANGLES_STEP = 20_000
"""The models' budget is rounded down to a multiple of this, so that a puff of smoke does not force a new LOD plan."""


class Renderer:
    """Draws the scenes of one game."""

    def __init__(
        self, context: moderngl.Context, art: ArtSource, ground: Ground, land: Land, quality: Quality | None = None
    ) -> None:
        gpu = self.gpu = Gpu(context, quality or quality_for(context.info["GL_RENDERER"]))
        self.player_colors = player_colors()
        """It may be replaced between any two frames."""
        model_table = self._model_table = ModelTable(art, land.type_names)
        group = partial(InstanceGroup, gpu, model_table, MeshCache(gpu))
        self._entities, self._sites, self._ghosts = group(), group("SITES"), group("GHOSTS")
        self._corpses, self._scaffolds = (
            group("CORPSES"),
            group("SCAFFOLDS", model_ids_of=partial(scaffold_model_ids, model_table)),
        )
        self._plans, self._submerged = group("PLANS"), group("UNDER_WATER")
        self._cloaked, self._powers = group("FAINT"), PowerParticles(gpu, model_table)
        self._wakes = Wakes(gpu, model_table)
        self._volcanoes = group(model_ids_of=partial(volcano_model_ids, model_table))
        self._solids = self._entities, self._scaffolds, self._volcanoes, self._sites, self._corpses
        self._targets, self._terrain, self._ground_overlays = (
            RenderTargets(gpu),
            TerrainRenderer(gpu, ground),
            GroundOverlays(gpu, land),
        )
        self._markers, self._particles = (
            SelectionMarkers(gpu, model_table),
            Particles(gpu, art, model_table, ground, land.type_names),
        )
        self._view_block = gpu.buffer()
        self._view: ViewFrustum | None = None
        self._planned_for: object = None
        nothing = self._dead = self._smoking = np.zeros(0, SCENE_ENTITY)
        self._scene = Scene(0, 0, nothing, nothing, np.full_like(land.terrain, UNEXPLORED), nothing, np.zeros(0, SHOT))

    @property
    def counts(self) -> DrawCounts:
        """The counts of the last frame, over all its passes."""
        return self.gpu.counts

    def take(self, scene: Scene) -> None:
        """Sets the scene to draw. It makes no OpenGL call, and may be called many times between two frames."""
        self._scene = scene
        entities, media = scene.entities, scene.entities["medium"].copy()
        buildings = filter_records(entities, entities["kind"] == EntityKind.BUILDING)
        foundations = filter_records(buildings, buildings["progress"] < 1)
        self._entities.replace(entities)
        self._sites.replace(scene.sites)
        self._volcanoes.replace(volcano_entities(scene.effects))
        self._scaffolds.replace(with_gates_as_tiles(filter_records(foundations, ~foundations["is_planned"])))
        self._plans.replace(filter_records(foundations, foundations["is_planned"]))
        self._submerged.replace(filter_records(entities, media == Medium.SUBMERGED))
        self._cloaked.replace(filter_records(entities, entities["conditions"] & Condition.CLOAKED.value != 0))
        ships = filter_records(entities, media == Medium.AFLOAT)
        self._smoking = concatenate_records(filter_records(buildings, buildings["progress"] >= 1), ships)
        self._update_corpses(scene)
        self._ground_overlays.set_scene(scene, buildings)
        self._particles.set_scene(scene)

    def draw(self, framebuffer: moderngl.Framebuffer, camera: Camera, time_s: float, overlay: Overlay) -> None:
        """Fills the framebuffer's viewport, which needs no depth buffer.

        It is left bound, with depth testing and blending off.
        """
        self.gpu.counts = DrawCounts()
        _, _, width, height = framebuffer.viewport
        if width > 0 and height > 0:
            view = self._view_from(camera, (width, height))
            self._prepare(view, time_s, overlay)
            uniforms = view.uniform_block(camera, self._scene, time_s, self.player_colors)
            self._view_block.orphan(uniforms.nbytes)
            self._view_block.write(uniforms)
            self._draw_passes(view)
            self._targets.present(framebuffer)

    def release(self) -> None:
        self.gpu.release_all()

    def _update_corpses(self, scene: Scene) -> None:
        """In a corpse's record, `progress` is the time of death and `health` is how much of a building was built."""
        self._dead = filter_records(self._dead, self._dead["progress"] > scene.from_s - CORPSE_S)
        if len(scene.deaths):
            deaths = scene.deaths.copy()
            deaths["health"], deaths["progress"], deaths["conditions"] = deaths["progress"], scene.from_s, 0
            self._dead = concatenate_records(self._dead, deaths)[-CORPSES_MAX:]
        self._corpses.replace(self._dead)

    def _view_from(self, camera: Camera, pixels: tuple[int, int]) -> ViewFrustum:
        if self._view is None or not self._view.is_valid_for(camera, pixels):
            self._view = ViewFrustum(camera, pixels, self.gpu.quality.shadow_side)
            self._terrain.update(self._view)
        return self._view

    def _prepare(self, view: ViewFrustum, time_s: float, overlay: Overlay) -> None:
        self._ghosts.replace(ghosts := ghost_entities(overlay.ghost))
        groups = *self._solids, self._ghosts, self._plans, self._submerged, self._cloaked
        for group in groups:
            group.cull(view)
        self._markers.update(view, overlay, self._entities, self._sites, ghosts, self._plans.visible)
        self._wakes.update(view, self._entities)
        self._particles.update(view, time_s, self._smoking, overlay.markers)
        self._powers.update(view, self._scene.effects, self._entities)
        others = self._terrain, self._markers, self._wakes, self._particles, self._powers
        spent = sum(each.triangles for each in others) + OTHER_TRIANGLES
        spare = (level_of_detail.TRIANGLES_MAX - spent) // TRIANGLES_STEP * TRIANGLES_STEP
        if self._planned_for != (view, spare) or not all(group.is_uploaded for group in groups):
            self._planned_for = view, spare
            self._upload(groups, view, spare)

    def _upload(self, groups: tuple[InstanceGroup, ...], view: ViewFrustum, triangles: int) -> None:
        plan = level_of_detail.choose_levels(
            self._model_table,
            np.array([group.counts() for group in groups]),
            view.pixels_per_tile,
            self.gpu.quality,
            triangles=triangles,
            draw_calls=level_of_detail.DRAW_CALLS_MAX - OTHER_DRAW_CALLS,
        )
        for group in groups:
            group.upload(plan)

    def _draw_passes(self, view: ViewFrustum) -> None:
        context, targets = self.gpu.context, self._targets
        context.enable_only(moderngl.NOTHING)
        self._ground_overlays.refresh()
        self._view_block.bind_to_uniform_block(BLOCKS.index("View"))
        bind(cover=self._ground_overlays.texture, **self._terrain.textures)
        # Colours are premultiplied. The map's axes are left-handed, which turns outward faces clockwise.
        context.blend_func, context.front_face = (moderngl.ONE, moderngl.ONE_MINUS_SRC_ALPHA), "cw"

        targets.begin_shadows()
        for group in self._solids:
            group.draw_shadows()
        targets.begin_world(view.pixels)
        # Models hide much ground, which then need not be shaded.
        with targets.models():
            for group in self._solids:
                group.draw()
        self._terrain.draw()
        with targets.models(moderngl.BLEND):
            self._submerged.draw_meshes()
        with targets.translucent():
            self._wakes.draw()
            self._markers.draw_on_ground()
        with targets.models(moderngl.BLEND):
            self._plans.draw_meshes()
            self._cloaked.draw_meshes()
            self._ghosts.draw()
        with targets.translucent():
            self._powers.draw()
            self._particles.draw()
        context.enable_only(moderngl.BLEND)
        self._markers.draw_bars()

        context.enable_only(moderngl.NOTHING)
        context.blend_func, context.front_face = (moderngl.SRC_ALPHA, moderngl.ONE_MINUS_SRC_ALPHA), "ccw"
