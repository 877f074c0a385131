"""The particle system, for missiles, smoke, dust and flags."""

from collections.abc import Sequence

import numpy as np

from epochal.client.art.model import ArtSource
from epochal.client.common.record_arrays import concatenate_records, filter_records
from epochal.client.render.frustum import ViewFrustum
from epochal.client.render.gpu import Gpu, StreamBuffer
from epochal.client.render.missile_effects import (
    ARCS,
    BLAZE,
    COLLAPSE_DUST,
    MISSILE_PARTICLES,
    PARTICLE_SPEC,
    SMOKE,
    ParticleSpec,
    Sprite,
)
from epochal.client.render.model_table import ModelTable
from epochal.client.world.scene import SHOT, Floats, Marker, Scene
from epochal.sim.kernel.enums import EntityKind
from epochal.sim.state import Columns

PARTICLE = np.dtype(
    [
        ("start", np.float32, 3),  # Heights are above the ground.
        ("end", np.float32, 3),
        ("born_s", np.float32),
        ("dies_s", np.float32),
        ("radii", np.float32, 2),
        ("half_length", np.float32),
        ("arc", np.float32),
        ("color", np.uint8, 4),
        ("sprite", np.int32),
    ]
)
_INPUTS = {
    "start": ["start"],
    "end": ["end"],
    "life": ["born_s", "dies_s"],
    "form": ["radii", "half_length", "arc"],
    "color": ["color"],
    "sprite": ["sprite"],
}
PARTICLES_MAX = 6000
SHOTS_MAX = 2000
"""Above either limit, the oldest are dropped."""
SHOTS_FROM_POINTS_PER_TILE = 9
SHOT_MARGIN_TILES = 10
AFTERMATH_S = 1.5
MUZZLE_HEIGHT_SHARE, MUZZLE_REACH, HIT_HEIGHT = 0.68, 0.3, 0.3
COLLAPSE_S = 2.5
DUST_PUFFS = 28
SMOKES_UNDER_HEALTH, BURNS_UNDER_HEALTH = 0.7, 0.4
SMOKING_MAX = 100
SMOKE_SOURCES, PUFFS_PER_SOURCE = 2, 7
WIND = (-0.35, 0.35, 0)
FLAG_HALF_HEIGHT = 0.45
FLAGS_MAX = 1000


class Particles:
    """Spawns and draws particles. A particle's whole path is known when it spawns, so the vertex shader moves it."""

    def __init__(self, gpu: Gpu, art: ArtSource, model_table: ModelTable, type_names: list[str]) -> None:
        self._gpu, self._art, self._model_table, self._type_names = gpu, art, model_table, type_names
        self._stream = StreamBuffer(gpu, PARTICLE, _INPUTS)
        self._vertex_array = gpu.vertex_array(gpu.program("particle"), [self._stream.input])
        self._rng = np.random.default_rng(0)
        self._waiting = np.zeros(0, SHOT)
        self._live = np.zeros(0, PARTICLE)
        self._missiles = np.full(len(type_names), -1)
        self._specs = np.array([spec for specs in MISSILE_PARTICLES.values() for spec in specs], PARTICLE_SPEC)
        self._spec_counts = np.array([len(specs) for specs in MISSILE_PARTICLES.values()])
        self._arcs = np.array([ARCS.get(missile, 0) for missile in MISSILE_PARTICLES], np.float32)

    @property
    def triangles(self) -> int:
        return 2 * self._stream.count

    def set_scene(self, scene: Scene) -> None:
        """Queues a scene's shots until the next frame, when it is known whether they are in view."""
        waiting = filter_records(self._waiting, self._waiting["lands_s"] + AFTERMATH_S > scene.from_s)
        self._waiting = concatenate_records(waiting, scene.shots)[-SHOTS_MAX:]
        if len(destroyed := filter_records(scene.deaths, scene.deaths["kind"] == EntityKind.BUILDING)):
            self._add(self._dust(destroyed[-SMOKING_MAX:], scene.from_s))

    def update(self, view: ViewFrustum, time_s: float, buildings: Columns, markers: Sequence[Marker]) -> None:
        shots, self._waiting = self._waiting, self._waiting[:0]
        self._live = filter_records(self._live, self._live["dies_s"] > time_s)
        if len(shots) and view.points_per_tile >= SHOTS_FROM_POINTS_PER_TILE:
            self._add(self._fired(filter_records(shots, view.contains(shots["x"], shots["y"], SHOT_MARGIN_TILES))))
        parts = [self._live, _flags([marker for marker in markers if marker.is_flag][:FLAGS_MAX], time_s)]
        if len(
            damaged := filter_records(
                buildings, (buildings["health"] < SMOKES_UNDER_HEALTH) & (buildings["progress"] >= 1)
            )
        ):
            damaged = filter_records(damaged, view.contains(damaged["x"], damaged["y"], SHOT_MARGIN_TILES))[
                :SMOKING_MAX
            ]
            burning = filter_records(damaged, damaged["health"] < BURNS_UNDER_HEALTH)
            parts += [self._plumes(damaged, SMOKE, time_s), self._plumes(burning, BLAZE, time_s)]
        self._stream.fill(concatenate_records(*parts))

    def draw(self) -> None:
        self._gpu.draw(self._vertex_array, 6, self._stream.count)

    def _add(self, particles: Columns) -> None:
        self._live = concatenate_records(self._live, particles)[-PARTICLES_MAX:]

    def _fired(self, shots: Columns) -> Columns:
        missiles = self._missiles_of(shots["type"])
        counts = self._spec_counts[missiles]
        # Each shot is repeated for each of its missile's particles, which are consecutive in the table.
        rows = np.repeat(self._spec_counts.cumsum()[missiles] - counts.cumsum(), counts) + np.arange(counts.sum())
        specs, shots = self._specs.take(rows), shots.repeat(counts)
        heights = self._model_table.height_by_type[shots["type"]] * MUZZLE_HEIGHT_SHARE
        start = np.column_stack([shots["from_x"], shots["from_y"], heights])
        end = np.column_stack([shots["x"], shots["y"], np.full_like(heights, HIT_HEIGHT)])
        tiles = np.hypot(*(end - start).T[:2])
        start[:, :2] += (end - start)[:, :2] * (MUZZLE_REACH / np.maximum(tiles, 1))[:, None]
        arcs, at = self._arcs[missiles].repeat(counts) * tiles, specs["at"]
        positions = start + (end - start) * at[:, None]
        positions[:, 2] += 4 * arcs * at * (1 - at)
        born_s = shots["fired_s"] + (shots["lands_s"] - shots["fired_s"]) * at
        particles = _spawn(specs, positions, born_s, self._rng.uniform(-1, 1, (len(specs), 2)))
        flies = np.flatnonzero(specs["life_s"] == 0)
        flight = {"start": start, "end": end, "arc": arcs, "born_s": shots["fired_s"], "dies_s": shots["lands_s"]}
        for field, values in flight.items():
            particles[field][flies] = values[flies]
        return particles

    def _missiles_of(self, types: Columns) -> Columns:
        for number in set(types[self._missiles[types] < 0].tolist()):
            self._missiles[number] = list(MISSILE_PARTICLES).index(self._art.missile(self._type_names[number]))
        return np.asarray(self._missiles[types])

    def _dust(self, destroyed: Columns, time_s: float) -> Columns:
        destroyed = destroyed.repeat(np.ceil(DUST_PUFFS * destroyed["radius"]).astype(int))
        across, down, delay = self._rng.uniform(-1, 1, (3, len(destroyed)))
        x, y = destroyed["x"] + across * destroyed["radius"], destroyed["y"] + down * destroyed["radius"]
        positions = np.column_stack([x, y, np.full(len(destroyed), HIT_HEIGHT)])
        specs = np.array([COLLAPSE_DUST], PARTICLE_SPEC).repeat(len(destroyed))
        return _spawn(specs, positions, time_s + COLLAPSE_S * delay**2, np.column_stack([across, down]))

    def _plumes(self, buildings: Columns, spec: ParticleSpec, time_s: float) -> Columns:
        """Returns smoke or flames. They depend only on the time, so a building smokes as soon as it comes into view."""
        count = SMOKE_SOURCES * PUFFS_PER_SOURCE
        puffs = np.tile(np.arange(count), len(buildings))
        buildings = buildings.repeat(count)
        bearings = buildings["id"] % 97 + puffs % SMOKE_SOURCES * 2.4
        x, y = (
            buildings[axis] + 0.45 * buildings["radius"] * wave(bearings)
            for axis, wave in (("x", np.cos), ("y", np.sin))
        )
        positions = np.column_stack([x, y, self._model_table.height_by_type[buildings["type"]] * 0.55])
        born_s = time_s - (time_s / spec.life_s + puffs / count + bearings) % 1 * spec.life_s
        specs = np.array([spec], PARTICLE_SPEC).repeat(len(buildings))
        particles = _spawn(specs, positions, born_s, np.column_stack([np.cos(puffs * 2.4), np.sin(puffs * 2.4)]))
        particles["end"] += np.multiply(WIND, spec.rise)
        particles["radii"] *= np.sqrt(buildings["radius"])[:, None]
        return particles


def _spawn(specs: Columns, positions: Floats, born_s: Floats, drifts: Columns) -> Columns:
    particles = np.zeros(len(specs), PARTICLE)
    for field in ("sprite", "color", "radii", "half_length"):
        particles[field] = specs[field]
    particles["start"] = positions
    particles["end"] = positions + np.column_stack([drifts * specs["scatter"][:, None], specs["rise"]])
    particles["born_s"], particles["dies_s"] = born_s, born_s + specs["life_s"]
    return particles


def _flags(markers: list[Marker], time_s: float) -> Columns:
    half, life = FLAG_HALF_HEIGHT, (time_s - 1, time_s + 1)
    rows = [
        ((each.x, each.y, 0), (each.x, each.y, 0), *life, (half, half), 0, 0, (*each.color, 255), Sprite.FLAG)
        for each in markers
    ]
    return np.array(rows, PARTICLE)
