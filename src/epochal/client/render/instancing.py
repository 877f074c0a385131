"""Instanced drawing: entities are culled, sorted by model, and drawn with one call for each model."""

from collections.abc import Callable

import moderngl
import numpy as np

from epochal.client.common.record_arrays import filter_records
from epochal.client.render.frustum import ViewFrustum
from epochal.client.render.gpu import Gpu, StreamBuffer
from epochal.client.render.level_of_detail import AS_IMPOSTOR, NO_SHADOW, Integers, LodPlan
from epochal.client.render.meshes import GpuMesh, MeshCache
from epochal.client.render.model_table import IMPOSTOR, ModelIds, ModelTable, mesh_of
from epochal.client.world.scene import SCENE_ENTITY
from epochal.sim.state import Columns

ENTITY_ATTRIBUTES = {
    "id": ["id"],
    "positions": ["x", "y", "from_x", "from_y"],
    "headings": ["heading", "from_heading"],
    "state": ["radius", "health", "progress"],
    "codes": ["player", "kind", "medium", "action"],
    "motion": ["altitude", "from_altitude", "turn_rate", "from_turn_rate"],
    "speed": ["speed"],
    "links": ["links"],
    "conditions": ["conditions"],
}
"""Scene records are uploaded unchanged. See shaders/entity.glsl."""
IMPOSTOR_ATTRIBUTES = {"paint": ["color"], "size": ["size", "height"]}
MARGIN_TILES = 1.8
"""Added to an entity's radius in culling, for its weapons, its shadow, and the posts of a gate."""
UNCULLED_FROM_DISTANCE = 300
UNCULLED_FROM_SHARE = 0.9
"""Culling costs more than it saves when entities are tiny, or when nearly all are in view."""

Draw = tuple[GpuMesh, moderngl.VertexArray, int]


class EntityQuads:
    """Draws a quad for each entity, with extra instance attributes."""

    def __init__(self, gpu: Gpu, extra: np.dtype[np.void], *program: str) -> None:
        self._gpu = gpu
        self._entities = StreamBuffer(gpu, SCENE_ENTITY, ENTITY_ATTRIBUTES)
        self._extras = StreamBuffer(gpu, extra, {name: [name] for name in extra.names or ()})
        self._vertex_array = gpu.vertex_array(gpu.program(*program), [self._entities.input, self._extras.input])

    def fill(self, entities: Columns, extras: Columns) -> None:
        self._entities.fill(entities)
        self._extras.fill(np.ascontiguousarray(extras))

    @property
    def triangles(self) -> int:
        return 2 * self._entities.count

    def draw(self) -> None:
        self._gpu.draw(self._vertex_array, 6, self._entities.count)


class InstanceGroup:
    """Entities that share a shader variant, such as live entities, sites or corpses."""

    def __init__(
        self,
        gpu: Gpu,
        model_table: ModelTable,
        meshes: MeshCache,
        *defines: str,
        model_ids_of: Callable[[Columns], ModelIds] | None = None,
    ) -> None:
        """`defines` choose the variant of shaders/model.glsl."""
        self._gpu, self._model_table, self._meshes, self._defines = gpu, model_table, meshes, defines
        self._model_ids_of = model_ids_of or model_table.model_ids
        self._entities = np.zeros(0, SCENE_ENTITY)
        self.visible, self.visible_model_ids = self._entities, np.zeros(0, np.int16)
        """The entities in view, and the model id of each."""
        self._counts = np.zeros(0, np.int64)
        self._culled_for: object = None
        self._uploaded_for: object = None
        self._streams: dict[int, StreamBuffer] = {}
        self._vertex_arrays: dict[tuple[int, int, bool], tuple[GpuMesh, moderngl.VertexArray]] = {}
        self._draws: list[Draw] = []
        self._shadow_draws: list[Draw] = []
        self._impostors = StreamBuffer(gpu, SCENE_ENTITY, ENTITY_ATTRIBUTES, per_instance=False)
        self._impostor_styles = StreamBuffer(gpu, IMPOSTOR, IMPOSTOR_ATTRIBUTES, per_instance=False)
        self._impostor_array = gpu.vertex_array(
            gpu.program("impostor"), [self._impostors.input, self._impostor_styles.input]
        )

    def replace(self, entities: Columns) -> None:
        if entities is not self._entities and (len(entities) or len(self._entities)):
            self._entities, self._culled_for = entities, None

    def cull(self, view: ViewFrustum) -> None:
        if view is self._culled_for:
            return
        self._culled_for, visible = view, self._entities
        if len(visible) and view.distance < UNCULLED_FROM_DISTANCE:
            is_visible = view.contains(visible["x"], visible["y"], MARGIN_TILES + 1.5 * visible["radius"])
            if np.count_nonzero(is_visible) < UNCULLED_FROM_SHARE * len(visible):
                visible = filter_records(visible, is_visible)
        if visible is not self.visible:
            self.visible, self.visible_model_ids, self._uploaded_for = visible, self._model_ids_of(visible), None
            self._counts = np.bincount(self.visible_model_ids)

    @property
    def is_uploaded(self) -> bool:
        return self._uploaded_for is not None

    def counts(self) -> Integers:
        """Returns the number of entities in view, by model id."""
        counts = np.zeros(len(self._model_table.models), np.int64)
        counts[: len(self._counts)] = self._counts
        return counts

    def upload(self, plan: LodPlan) -> None:
        levels, shadow_levels = plan.levels[: len(self._counts)], plan.shadow_levels[: len(self._counts)]
        if (uploaded_for := (levels.tobytes(), shadow_levels.tobytes())) == self._uploaded_for:
            return
        self._uploaded_for, self._draws, self._shadow_draws = uploaded_for, [], []
        entities, model_ids, start = self.visible, self.visible_model_ids, 0
        modelled = np.flatnonzero((levels != AS_IMPOSTOR) & (self._counts > 0))
        if len(modelled):
            # Impostors sort last, into one batch. NumPy's stable sort of 16-bit keys is a fast radix sort.
            ranks = np.where(levels == AS_IMPOSTOR, len(levels), np.arange(len(levels))).astype(np.int16)
            order = np.argsort(ranks.take(model_ids), kind="stable")
            entities, model_ids = entities.take(order), model_ids.take(order)
        for model_id, count, level, shadow_level in zip(
            *(
                column.tolist()
                for column in (modelled, self._counts[modelled], levels[modelled], shadow_levels[modelled])
            ),
            strict=True,
        ):
            self._draws.append((*self._vertex_array(model_id, level, is_shadow=False), count))
            if shadow_level != NO_SHADOW:
                self._shadow_draws.append((*self._vertex_array(model_id, shadow_level, is_shadow=True), count))
            self._streams[model_id].fill(entities[start : start + count])
            start += count
        self._impostors.fill(entities[start:])
        self._impostor_styles.fill(self._model_table.impostors.take(model_ids[start:]))

    def draw_shadows(self) -> None:
        self._draw(self._shadow_draws)

    def draw(self) -> None:
        self._draw(self._draws)
        self._gpu.draw(self._impostor_array, self._impostors.count, as_points=True)

    def draw_meshes(self) -> None:
        """Leaves out the impostors, for a group whose entities are in another group too."""
        self._draw(self._draws)

    def _draw(self, draws: list[Draw]) -> None:
        for mesh, vertex_array, count in draws:
            mesh.bind()
            self._gpu.draw(vertex_array, mesh.vertices, count)

    def _vertex_array(self, model_id: int, level: int, *, is_shadow: bool) -> tuple[GpuMesh, moderngl.VertexArray]:
        if (key := (model_id, level, is_shadow)) not in self._vertex_arrays:
            if model_id not in self._streams:
                self._streams[model_id] = StreamBuffer(self._gpu, SCENE_ENTITY, ENTITY_ATTRIBUTES)
            model = self._model_table.models[model_id]
            mesh = self._meshes.get(model, mesh_of(model, level))
            program = self._gpu.program("model", *self._defines, *mesh.defines, *["SHADOW"] * is_shadow)
            self._vertex_arrays[key] = (
                mesh,
                self._gpu.vertex_array(program, [*mesh.inputs, self._streams[model_id].input], mesh.indices),
            )
        return self._vertex_arrays[key]
