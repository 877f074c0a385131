"""A set of things that are drawn alike: culled, sorted by look, and sent with one draw call for each look."""

from collections.abc import Callable

import moderngl
import numpy as np

from epochal.client.common.record_arrays import where
from epochal.client.render.frustum import View
from epochal.client.render.gpu import Gpu, Stream
from epochal.client.render.level_of_detail import AS_SPECK, NO_SHADOW, Integers, Plan
from epochal.client.render.meshes import Loaded, Meshes
from epochal.client.render.model_table import SPECK, Looks, Numbers, mesh_of
from epochal.client.world.scene import THING
from epochal.sim.state import Columns

THING_INPUTS = {
    "id": ["id"],
    "places": ["x", "y", "from_x", "from_y"],
    "headings": ["heading", "from_heading"],
    "state": ["radius", "health", "progress"],
    "codes": ["type", "player", "kind", "epoch"],
    "action": ["action"],
}
"""Things go to the GPU just as they are. See shaders/thing.glsl."""
SPECK_INPUTS = {"paint": ["color"], "size": ["size", "height"]}
MARGIN_TILES = 1.2
"""Beyond its radius, for its weapons and its shadow."""
UNCULLED_FROM_DISTANCE = 300
UNCULLED_FROM_SHARE = 0.9
"""Culling does not repay its time when things are tiny, or when nearly all are in view."""

Draw = tuple[Loaded, moderngl.VertexArray, int]


class Crowd:
    def __init__(
        self,
        gpu: Gpu,
        looks: Looks,
        meshes: Meshes,
        *switches: str,
        looks_of: Callable[[Columns], Numbers] | None = None,
    ) -> None:
        """`switches` are those of shaders/model.glsl."""
        self._gpu, self._looks, self._meshes, self._switches = gpu, looks, meshes, switches
        self._looks_of = looks_of or looks.of
        self._things = np.zeros(0, THING)
        self.seen, self.seen_looks = self._things, np.zeros(0, np.int16)
        """Those in view, and the look of each."""
        self._counts = np.zeros(0, np.int64)
        self._culled_for: object = None
        self._sent_for: object = None
        self._streams: dict[int, Stream] = {}
        self._shapes: dict[tuple[int, int, bool], tuple[Loaded, moderngl.VertexArray]] = {}
        self._draws: list[Draw] = []
        self._shadow_draws: list[Draw] = []
        self._specks = Stream(gpu, THING, THING_INPUTS, per_instance=False)
        self._speck_looks = Stream(gpu, SPECK, SPECK_INPUTS, per_instance=False)
        self._speck_shape = gpu.shape(gpu.program("speck"), [self._specks.input, self._speck_looks.input])

    def replace(self, things: Columns) -> None:
        if things is not self._things and (len(things) or len(self._things)):
            self._things, self._culled_for = things, None

    def cull(self, view: View) -> None:
        if view is self._culled_for:
            return
        self._culled_for, seen = view, self._things
        if len(seen) and view.distance < UNCULLED_FROM_DISTANCE:
            is_seen = view.sees(seen["x"], seen["y"], MARGIN_TILES + 1.5 * seen["radius"])
            if np.count_nonzero(is_seen) < UNCULLED_FROM_SHARE * len(seen):
                seen = where(seen, is_seen)
        if seen is not self.seen:
            self.seen, self.seen_looks, self._sent_for = seen, self._looks_of(seen), None
            self._counts = np.bincount(self.seen_looks)

    @property
    def is_sent(self) -> bool:
        return self._sent_for is not None

    def counts(self) -> Integers:
        """Of those in view, by look."""
        counts = np.zeros(len(self._looks.models), np.int64)
        counts[: len(self._counts)] = self._counts
        return counts

    def send(self, plan: Plan) -> None:
        levels, shadow_levels = plan.levels[: len(self._counts)], plan.shadow_levels[: len(self._counts)]
        if (sent_for := (levels.tobytes(), shadow_levels.tobytes())) == self._sent_for:
            return
        self._sent_for, self._draws, self._shadow_draws = sent_for, [], []
        things, looks, start = self.seen, self.seen_looks, 0
        modelled = np.flatnonzero((levels != AS_SPECK) & (self._counts > 0))
        if len(modelled):
            # Specks go last, all together. A stable sort of 16 bits is a radix sort.
            ranks = np.where(levels == AS_SPECK, len(levels), np.arange(len(levels))).astype(np.int16)
            order = np.argsort(ranks.take(looks), kind="stable")
            things, looks = things.take(order), looks.take(order)
        for look, count, level, shadow_level in zip(
            *(
                column.tolist()
                for column in (modelled, self._counts[modelled], levels[modelled], shadow_levels[modelled])
            ),
            strict=True,
        ):
            self._draws.append((*self._shape(look, level, is_shadow=False), count))
            if shadow_level != NO_SHADOW:
                self._shadow_draws.append((*self._shape(look, shadow_level, is_shadow=True), count))
            self._streams[look].fill(things[start : start + count])
            start += count
        self._specks.fill(things[start:])
        self._speck_looks.fill(self._looks.specks.take(looks[start:]))

    def draw_shadows(self) -> None:
        self._draw(self._shadow_draws)

    def draw(self) -> None:
        self._draw(self._draws)
        self._gpu.draw(self._speck_shape, self._specks.count, as_points=True)

    def _draw(self, draws: list[Draw]) -> None:
        for mesh, shape, count in draws:
            mesh.bind()
            self._gpu.draw(shape, mesh.vertices, count)

    def _shape(self, look: int, level: int, *, is_shadow: bool) -> tuple[Loaded, moderngl.VertexArray]:
        if (key := (look, level, is_shadow)) not in self._shapes:
            if look not in self._streams:
                self._streams[look] = Stream(self._gpu, THING, THING_INPUTS)
            model = self._looks.models[look]
            mesh = self._meshes.loaded(model, mesh_of(model, level))
            program = self._gpu.program("model", *self._switches, *mesh.switches, *["SHADOW"] * is_shadow)
            self._shapes[key] = mesh, self._gpu.shape(program, [*mesh.inputs, self._streams[look].input], mesh.indices)
        return self._shapes[key]
