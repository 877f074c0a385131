"""Draws calamities, conversions, healing, powers and conditions.

A particle's record says how it is born again and again, so the records change only with the scene or the view, and
shaders/power.glsl does the rest. An effect is thus in full swing as soon as it comes into view.
"""

from collections.abc import Iterable

import numpy as np

from epochal.client.common.record_arrays import concatenate_records, filter_records
from epochal.client.render.effects.power_effects import CONDITION_EMITTERS, EMITTER, EMITTERS, Emitter
from epochal.client.render.frustum import ViewFrustum
from epochal.client.render.gpu import Gpu, StreamBuffer
from epochal.client.render.instancing import InstanceGroup
from epochal.client.render.model_table import ModelTable
from epochal.client.world.effects import EffectKind, effects_at
from epochal.sim.state import Columns

POWER_PARTICLE = np.dtype(
    [
        ("places", np.float32, 4),  # In this scene, and in the previous one.
        ("start", np.float32, 2),  # Where it sets out from, relative to the middle.
        ("altitude", np.float32),
        ("born_s", np.float32),
        ("life_s", np.float32),
        ("repeats", np.float32),
        ("radii", np.float32, 2),
        ("distances", np.float32, 2),
        ("heights", np.float32, 2),
        ("scatter", np.float32),
        ("turns", np.float32),
        ("arc", np.float32),
        ("color", np.uint8, 4),
        ("sprite", np.int32),
        ("id", np.int32),
        ("player", np.int32),
    ]
)
_INPUTS = {
    "places": ["places"],
    "start": ["start", "altitude"],
    "life": ["born_s", "life_s", "repeats"],
    "sizes": ["radii", "distances"],
    "lifts": ["heights"],
    "path": ["scatter", "turns", "arc"],
    "color": ["color"],
    "codes": ["sprite", "id", "player"],
}
EFFECT_PARTICLES_MAX, CONDITION_PARTICLES_MAX = 4000, 2000
"""Calamities come first in a scene, so they are the last to be left out."""
CONDITIONS_FROM_POINTS_PER_TILE = 14
RADIUS_POINTS_MIN = 2.5
"""An effect that is smaller on screen is left out."""
MARGIN_TILES = 8
_SHOWN_CONDITIONS = sum(CONDITION_EMITTERS)
_CONDITION_BITS = np.array(list(CONDITION_EMITTERS), np.uint16)


class _ParticleTable:
    """Every particle of each of several effects, in one array."""

    def __init__(self, effects: Iterable[list[Emitter]], particles_max: int) -> None:
        emitters = [np.array(each, EMITTER) for each in effects]
        self.counts = np.array([each["number"].sum() for each in emitters])
        self._particles_max = particles_max
        flat = np.concatenate(emitters)
        self._specs = flat.repeat(flat["number"])
        self._shares = np.concatenate([np.arange(number) / number for number in flat["number"]])

    def particles(self, kinds: Columns, effects: Columns, heights: Columns, plays_once: Columns) -> Columns:
        """Returns the particles of as many of the effects as there is room for. `kinds` are rows of this table."""
        counts = self.counts[kinds]
        counts[counts.cumsum() > self._particles_max] = 0
        rows = np.repeat(self.counts.cumsum()[kinds] - counts.cumsum(), counts) + np.arange(counts.sum())
        specs, effects, plays_once = self._specs.take(rows), effects.repeat(counts), plays_once.repeat(counts)
        particles, radii = np.zeros(len(rows), POWER_PARTICLE), effects["radius"]
        for field in ("sprite", "color", "life_s", "scatter", "turns", "arc"):
            particles[field] = specs[field]
        particles["places"] = np.column_stack([effects[field] for field in ("x", "y", "from_x", "from_y")])
        particles["start"] = np.column_stack(
            [(effects[f"source_{axis}"] - effects[axis]) * specs["travel"] for axis in "xy"]
        )
        particles["altitude"], particles["player"] = effects["altitude"], effects["player"]
        particles["id"], particles["repeats"] = effects["id"] ^ rows << 20, ~plays_once
        delays_s = self._shares[rows] * np.where(plays_once, specs["spread_s"], specs["life_s"])
        particles["born_s"] = effects["started_s"] + delays_s
        particles["radii"] = specs["radii"] * np.where(specs["in_tiles"], 1, radii)[:, None]
        particles["distances"] = specs["distances"] * radii[:, None]
        particles["heights"] = specs["heights"] * heights.repeat(counts)[:, None]
        particles["heights"][:, 0] += specs["travel"] * (effects["source_altitude"] - effects["altitude"])
        return particles


class PowerParticles:
    """Draws a scene's effects, and the conditions of the entities in view."""

    def __init__(self, gpu: Gpu, model_table: ModelTable) -> None:
        self._gpu, self._model_table = gpu, model_table
        self._stream = StreamBuffer(gpu, POWER_PARTICLE, _INPUTS)
        self._vertex_array = gpu.vertex_array(gpu.program("power"), [self._stream.input])
        self._effects = _ParticleTable((EMITTERS[kind] for kind in EffectKind), EFFECT_PARTICLES_MAX)
        self._conditions = _ParticleTable(CONDITION_EMITTERS.values(), CONDITION_PARTICLES_MAX)
        self._sources: tuple[object, ...] = (None,)

    @property
    def triangles(self) -> int:
        return 2 * self._stream.count

    def update(self, view: ViewFrustum, effects: Columns, entities: InstanceGroup) -> None:
        sources = view, effects, entities.visible
        if all(one is other for one, other in zip(sources, self._sources, strict=False)):
            return
        self._sources = sources
        self._stream.fill(concatenate_records(self._of_conditions(view, entities), self._of_effects(view, effects)))

    def draw(self) -> None:
        self._gpu.draw(self._vertex_array, 6, self._stream.count)

    def _of_effects(self, view: ViewFrustum, effects: Columns) -> Columns:
        if not len(effects):
            return np.zeros(0, POWER_PARTICLE)
        is_large = effects["radius"] * view.points_per_tile >= RADIUS_POINTS_MIN
        effects = filter_records(effects, is_large & view.contains(effects["x"], effects["y"], MARGIN_TILES))
        kinds = effects["kind"]
        return self._effects.particles(kinds, effects, np.ones(len(effects)), kinds >= EffectKind.INVOCATION)

    def _of_conditions(self, view: ViewFrustum, entities: InstanceGroup) -> Columns:
        is_near = view.points_per_tile >= CONDITIONS_FROM_POINTS_PER_TILE
        if not (is_near and len(rows := np.flatnonzero(entities.visible["conditions"] & _SHOWN_CONDITIONS))):
            return np.zeros(0, POWER_PARTICLE)
        rows = rows[:CONDITION_PARTICLES_MAX]
        # The rarest come first, so that a crowd of the sick leaves room for a hero or a fire.
        kinds, among = np.nonzero(entities.visible["conditions"][rows] & _CONDITION_BITS[:, None])
        order = np.argsort(np.bincount(kinds)[kinds], kind="stable")
        kinds, rows = kinds[order], rows[among[order]]
        effects = effects_at(entities.visible.take(rows))
        heights = self._model_table.impostors["height"][entities.visible_model_ids[rows]]
        return self._conditions.particles(kinds, effects, heights, np.zeros(len(rows), bool))
