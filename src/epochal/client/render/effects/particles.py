"""The particle system, for missiles, wrecks, smoke, spray, dust and flags."""

from collections.abc import Sequence

import numpy as np

from epochal.client.art.model import ArtSource, Missile
from epochal.client.common.record_arrays import concatenate_records, filter_records
from epochal.client.render.effects.missile_effects import (
    BLAZE,
    BROADSIDE,
    COLLAPSE_DUST,
    EFFECTS,
    PARTICLE_SPEC,
    SMOKE,
    ParticleSpec,
)
from epochal.client.render.frustum import ViewFrustum
from epochal.client.render.gpu import Gpu, StreamBuffer
from epochal.client.render.model_table import ModelTable
from epochal.client.render.sprites import Sprite
from epochal.client.world.gates import with_gates_as_tiles
from epochal.client.world.ground_surface import Ground
from epochal.client.world.scene import SHOT, Floats, Impact, Marker, Medium, Scene, ShotKind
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
AFTERMATH_S = max(spec.life_s for effect in EFFECTS.values() for spec in effect.hit)
MUZZLE_HEIGHT_SHARE, MUZZLE_REACH, HIT_HEIGHT = 0.68, 0.3, 0.3
DECK_HEIGHT, BARREL_SHARE = 0.32, 0.55
"""A ship fires from this height, and from this share of the way to its bow."""
AIRCRAFT_HIT_HEIGHT = 0.1
COLLAPSE_S = 2.5
DUST_PUFFS = 28
SMOKES_UNDER_HEALTH, BURNS_UNDER_HEALTH = 0.7, 0.4
SMOKING_MAX = 100
SMOKE_SOURCES, PUFFS_PER_SOURCE = 2, 7
SHIP_FIRE_SCALE = 0.55
WIND = (-0.35, 0.35, 0)
FLAG_HALF_HEIGHT = 0.45
FLAGS_MAX = 1000
_KEYS, _EFFECTS = list(EFFECTS), [*EFFECTS.values(), BROADSIDE]


class Particles:
    """Spawns and draws particles. A particle's whole path is known when it spawns, so the vertex shader moves it."""

    def __init__(
        self, gpu: Gpu, art: ArtSource, model_table: ModelTable, ground: Ground, type_names: list[str]
    ) -> None:
        self._gpu, self._art, self._model_table, self._type_names = gpu, art, model_table, type_names
        self._ground = ground
        self._stream = StreamBuffer(gpu, PARTICLE, _INPUTS)
        self._vertex_array = gpu.vertex_array(gpu.program("particle"), [self._stream.input])
        self._rng = np.random.default_rng(0)
        self._waiting = np.zeros(0, SHOT)
        self._live = np.zeros(0, PARTICLE)
        self._missiles = np.full(len(type_names), -1)
        self._effect_of_kind = np.array([_KEYS.index(kind) if kind in EFFECTS else -1 for kind in ShotKind])
        by_effect_and_impact = [effect.particles(impact) for effect in _EFFECTS for impact in Impact]
        self._specs = np.array([spec for specs in by_effect_and_impact for spec in specs], PARTICLE_SPEC)
        self._spec_counts = np.array([len(specs) for specs in by_effect_and_impact])
        self._arcs, self._falls = np.array([(effect.arc, effect.falls) for effect in _EFFECTS], np.float32).T

    @property
    def triangles(self) -> int:
        return 2 * self._stream.count

    def set_scene(self, scene: Scene) -> None:
        """Queues a scene's shots until the next frame, when it is known whether they are in view."""
        waiting = filter_records(self._waiting, self._waiting["lands_s"] + AFTERMATH_S > scene.from_s)
        self._waiting = concatenate_records(waiting, scene.shots)[-SHOTS_MAX:]
        if len(destroyed := filter_records(scene.deaths, scene.deaths["kind"] == EntityKind.BUILDING)):
            self._add(self._dust(with_gates_as_tiles(destroyed[-SMOKING_MAX:]), scene.from_s))

    def update(self, view: ViewFrustum, time_s: float, smoking: Columns, markers: Sequence[Marker]) -> None:
        """`smoking` are the entities that smoke when they are damaged."""
        shots, self._waiting = self._waiting, self._waiting[:0]
        self._live = filter_records(self._live, self._live["dies_s"] > time_s)
        if len(shots):
            # An atomic bomb is seen from any distance.
            is_shown = (shots["kind"] == ShotKind.ATOMIC_BOMB) | (view.points_per_tile >= SHOTS_FROM_POINTS_PER_TILE)
            if len(shots := filter_records(shots, is_shown)):
                is_near = (
                    view.contains(shots[x], shots[y], SHOT_MARGIN_TILES) for x, y in ("xy", ("from_x", "from_y"))
                )
                fired = self._fired(filter_records(shots, np.logical_or(*is_near)))
                self._add(filter_records(fired, fired["dies_s"] > time_s))
        parts = [self._live, _flags([marker for marker in markers if marker.is_flag][:FLAGS_MAX], time_s)]
        if len(damaged := filter_records(smoking, smoking["health"] < SMOKES_UNDER_HEALTH)):
            is_in_view = view.contains(damaged["x"], damaged["y"], SHOT_MARGIN_TILES)
            damaged = filter_records(damaged, is_in_view)[:SMOKING_MAX]
            burning = filter_records(damaged, damaged["health"] < BURNS_UNDER_HEALTH)
            parts += [self._plumes(damaged, SMOKE, time_s), self._plumes(burning, BLAZE, time_s)]
        self._stream.fill(concatenate_records(*parts))

    def draw(self) -> None:
        self._gpu.draw(self._vertex_array, 6, self._stream.count)

    def _add(self, particles: Columns) -> None:
        self._live = concatenate_records(self._live, particles)[-PARTICLES_MAX:]

    def _fired(self, shots: Columns) -> Columns:
        effects = self._effects_of(shots)
        start, end = self._ends_of(shots)
        arcs = self._arcs[effects] * np.hypot(*(end - start).T[:2]) + self._falls[effects] * (start - end)[:, 2] / 4
        lists = effects * len(Impact) + shots["impact"]
        counts = self._spec_counts[lists]
        # Each shot is repeated for each of its particles, which are consecutive in the table.
        rows = np.repeat(self._spec_counts.cumsum()[lists] - counts.cumsum(), counts) + np.arange(counts.sum())
        specs, shots = self._specs.take(rows), shots.repeat(counts)
        start, end, arcs, at = start.repeat(counts, 0), end.repeat(counts, 0), arcs.repeat(counts), specs["at"]
        positions = start + (end - start) * at[:, None]
        positions[:, 2] += 4 * arcs * at * (1 - at)
        born_s = shots["fired_s"] + (shots["lands_s"] - shots["fired_s"]) * at
        bearings, shares = self._rng.random((2, len(specs)))
        drifts = np.sqrt(shares)[:, None] * np.column_stack([wave(2 * np.pi * bearings) for wave in (np.cos, np.sin)])
        particles = _spawn(specs, positions, born_s, drifts)
        flies = np.flatnonzero(specs["life_s"] == 0)
        flight = {"start": start, "end": end, "arc": arcs, "born_s": shots["fired_s"], "dies_s": shots["lands_s"]}
        for field, values in flight.items():
            particles[field][flies] = values[flies]
        return particles

    def _ends_of(self, shots: Columns) -> tuple[Floats, Floats]:
        """Returns where each shot starts and ends, with heights above the ground."""
        muzzles, media = self._model_table.height_by_type[shots["type"]] * MUZZLE_HEIGHT_SHARE, shots["medium"]
        muzzles = np.where(media <= Medium.WADING, muzzles, (media == Medium.AFLOAT) * DECK_HEIGHT)
        hits = np.array([HIT_HEIGHT, 0, DECK_HEIGHT / 2, AIRCRAFT_HIT_HEIGHT])[shots["impact"]]
        start, end = (
            np.column_stack([x, y, heights + self._clearances(x, y, altitudes)])
            for x, y, altitudes, heights in (
                (shots["from_x"], shots["from_y"], shots["from_altitude"], muzzles),
                (shots["x"], shots["y"], shots["altitude"], hits),
            )
        )
        reach = np.where(media > Medium.WADING, shots["radius"] * BARREL_SHARE, MUZZLE_REACH)
        start[:, :2] += (end - start)[:, :2] * (reach / np.maximum(np.hypot(*(end - start).T[:2]), 1))[:, None]
        return start, end

    def _clearances(self, x: Floats, y: Floats, altitudes: Floats) -> Floats:
        if not altitudes.any():
            return altitudes
        return self._ground.height_above(x, y, altitudes) - self._ground.height_at(x, y)

    def _effects_of(self, shots: Columns) -> Columns:
        """Returns indices into `_EFFECTS`."""
        types = shots["type"]
        for number in set(types[(self._missiles[types] < 0) & (shots["kind"] == ShotKind.USUAL)].tolist()):
            self._missiles[number] = _KEYS.index(self._art.missile(self._type_names[number]))
        effects = np.where(shots["kind"] == ShotKind.USUAL, self._missiles[types], self._effect_of_kind[shots["kind"]])
        effects[(effects == _KEYS.index(Missile.SHELL)) & (shots["medium"] == Medium.AFLOAT)] = len(_KEYS)
        return np.asarray(effects)

    def _dust(self, destroyed: Columns, time_s: float) -> Columns:
        destroyed = destroyed.repeat(np.ceil(DUST_PUFFS * destroyed["radius"]).astype(int))
        across, down, delay = self._rng.uniform(-1, 1, (3, len(destroyed)))
        x, y = destroyed["x"] + across * destroyed["radius"], destroyed["y"] + down * destroyed["radius"]
        positions = np.column_stack([x, y, np.full(len(destroyed), HIT_HEIGHT)])
        specs = np.array([COLLAPSE_DUST], PARTICLE_SPEC).repeat(len(destroyed))
        return _spawn(specs, positions, time_s + COLLAPSE_S * delay**2, np.column_stack([across, down]))

    def _plumes(self, sources: Columns, spec: ParticleSpec, time_s: float) -> Columns:
        """Returns smoke or flames. They depend only on the time, so a building smokes as soon as it comes into view."""
        count = SMOKE_SOURCES * PUFFS_PER_SOURCE
        puffs = np.tile(np.arange(count), len(sources))
        sources = sources.repeat(count)
        phases, is_ship = sources["id"] % 97 + puffs % SMOKE_SOURCES * 2.4, sources["medium"] == Medium.AFLOAT
        ages_s = (time_s / spec.life_s + puffs / count + phases) % 1 * spec.life_s
        # A ship burns fore and aft, and leaves its smoke behind as it sails.
        bearings = np.where(is_ship, sources["heading"] + puffs % SMOKE_SOURCES * np.pi, phases)
        astern = sources["speed"] * ages_s * (spec.sprite == Sprite.PUFF)
        x, y = (
            sources[axis] + 0.45 * sources["radius"] * wave(bearings) - astern * wave(sources["heading"])
            for axis, wave in (("x", np.cos), ("y", np.sin))
        )
        heights = np.where(is_ship, DECK_HEIGHT, self._model_table.height_by_type[sources["type"]] * 0.55)
        specs = np.array([spec], PARTICLE_SPEC).repeat(len(sources))
        drifts = np.column_stack([np.cos(puffs * 2.4), np.sin(puffs * 2.4)])
        particles = _spawn(specs, np.column_stack([x, y, heights]), time_s - ages_s, drifts)
        particles["end"] += np.multiply(WIND, spec.rise)
        particles["radii"] *= (np.sqrt(sources["radius"]) * np.where(is_ship, SHIP_FIRE_SCALE, 1))[:, None]
        return particles


def _spawn(specs: Columns, positions: Floats, born_s: Floats, drifts: Columns) -> Columns:
    particles = np.zeros(len(specs), PARTICLE)
    for field in ("sprite", "color", "radii", "half_length"):
        particles[field] = specs[field]
    particles["start"] = positions
    particles["start"][:, :2] += drifts * (specs["offset"] / np.maximum(np.hypot(*drifts.T), 1e-6))[:, None]
    particles["end"] = particles["start"] + np.column_stack([drifts * specs["scatter"][:, None], specs["rise"]])
    particles["born_s"], particles["dies_s"] = born_s, born_s + specs["life_s"]
    return particles


def _flags(markers: list[Marker], time_s: float) -> Columns:
    half, life = FLAG_HALF_HEIGHT, (time_s - 1, time_s + 1)
    rows = [
        ((each.x, each.y, 0), (each.x, each.y, 0), *life, (half, half), 0, 0, (*each.color, 255), Sprite.FLAG)
        for each in markers
    ]
    return np.array(rows, PARTICLE)
