"""Missiles, smoke, dust and flags. Each is a sprite whose whole life is known at birth, so the shader moves it."""

from collections.abc import Sequence

import numpy as np

from epochal.client.art.model import Art
from epochal.client.common.record_arrays import joined, where
from epochal.client.render.frustum import View
from epochal.client.render.gpu import Gpu, Stream
from epochal.client.render.missile_effects import ARCS, BLAZE, RAZED, SMOKE, SPARK, SPARKS, Spark, Sprite
from epochal.client.render.model_table import Looks
from epochal.client.world.scene import SHOT, Floats, Marker, Scene
from epochal.sim.kernel.enums import Kind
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
"""Of each, the newest are kept."""
SHOTS_FROM_POINTS_PER_TILE = 9
SHOT_MARGIN_TILES = 10
AFTERMATH_S = 1.5
MUZZLE_HEIGHT_SHARE, MUZZLE_REACH, HIT_HEIGHT = 0.68, 0.3, 0.3
COLLAPSE_S = 2.5
DUST_PUFFS = 28
SMOKES_UNDER_HEALTH, BURNS_UNDER_HEALTH = 0.7, 0.4
SMOKING_MAX = 100
HEARTHS, PUFFS_PER_HEARTH = 2, 7
WIND = (-0.35, 0.35, 0)
FLAG_HALF_HEIGHT = 0.45
FLAGS_MAX = 1000


class Particles:
    def __init__(self, gpu: Gpu, art: Art, looks: Looks, type_names: list[str]) -> None:
        self._gpu, self._art, self._looks, self._type_names = gpu, art, looks, type_names
        self._stream = Stream(gpu, PARTICLE, _INPUTS)
        self._shape = gpu.shape(gpu.program("particle"), [self._stream.input])
        self._chance = np.random.default_rng(0)
        self._waiting = np.zeros(0, SHOT)
        self._live = np.zeros(0, PARTICLE)
        self._missiles = np.full(len(type_names), -1)
        self._sparks = np.array([spark for sparks in SPARKS.values() for spark in sparks], SPARK)
        self._spark_counts = np.array([len(sparks) for sparks in SPARKS.values()])
        self._arcs = np.array([ARCS.get(missile, 0) for missile in SPARKS], np.float32)

    @property
    def triangles(self) -> int:
        return 2 * self._stream.count

    def take(self, scene: Scene) -> None:
        """Shots wait for the next frame, which knows whether they can be seen."""
        waiting = where(self._waiting, self._waiting["lands_s"] + AFTERMATH_S > scene.from_s)
        self._waiting = joined(waiting, scene.shots)[-SHOTS_MAX:]
        if len(razed := where(scene.fallen, scene.fallen["kind"] == Kind.BUILDING)):
            self._add(self._dust(razed[-SMOKING_MAX:], scene.from_s))

    def look(self, view: View, time_s: float, buildings: Columns, markers: Sequence[Marker]) -> None:
        shots, self._waiting = self._waiting, self._waiting[:0]
        self._live = where(self._live, self._live["dies_s"] > time_s)
        if len(shots) and view.points_per_tile >= SHOTS_FROM_POINTS_PER_TILE:
            self._add(self._fired(where(shots, view.sees(shots["x"], shots["y"], SHOT_MARGIN_TILES))))
        parts = [self._live, _flags([marker for marker in markers if marker.is_flag][:FLAGS_MAX], time_s)]
        if len(damaged := where(buildings, (buildings["health"] < SMOKES_UNDER_HEALTH) & (buildings["progress"] >= 1))):
            damaged = where(damaged, view.sees(damaged["x"], damaged["y"], SHOT_MARGIN_TILES))[:SMOKING_MAX]
            burning = where(damaged, damaged["health"] < BURNS_UNDER_HEALTH)
            parts += [self._plumes(damaged, SMOKE, time_s), self._plumes(burning, BLAZE, time_s)]
        self._stream.fill(joined(*parts))

    def draw(self) -> None:
        self._gpu.draw(self._shape, 6, self._stream.count)

    def _add(self, particles: Columns) -> None:
        self._live = joined(self._live, particles)[-PARTICLES_MAX:]

    def _fired(self, shots: Columns) -> Columns:
        missiles = self._missiles_of(shots["type"])
        counts = self._spark_counts[missiles]
        # Each shot is repeated for each of its missile's sparks, which lie together in the table.
        rows = np.repeat(self._spark_counts.cumsum()[missiles] - counts.cumsum(), counts) + np.arange(counts.sum())
        sparks, shots = self._sparks.take(rows), shots.repeat(counts)
        heights = self._looks.height_by_type[shots["type"]] * MUZZLE_HEIGHT_SHARE
        start = np.column_stack([shots["from_x"], shots["from_y"], heights])
        end = np.column_stack([shots["x"], shots["y"], np.full_like(heights, HIT_HEIGHT)])
        tiles = np.hypot(*(end - start).T[:2])
        start[:, :2] += (end - start)[:, :2] * (MUZZLE_REACH / np.maximum(tiles, 1))[:, None]
        arcs, at = self._arcs[missiles].repeat(counts) * tiles, sparks["at"]
        places = start + (end - start) * at[:, None]
        places[:, 2] += 4 * arcs * at * (1 - at)
        born_s = shots["fired_s"] + (shots["lands_s"] - shots["fired_s"]) * at
        particles = _born(sparks, places, born_s, self._chance.uniform(-1, 1, (len(sparks), 2)))
        flies = np.flatnonzero(sparks["life_s"] == 0)
        flight = {"start": start, "end": end, "arc": arcs, "born_s": shots["fired_s"], "dies_s": shots["lands_s"]}
        for field, values in flight.items():
            particles[field][flies] = values[flies]
        return particles

    def _missiles_of(self, types: Columns) -> Columns:
        for number in set(types[self._missiles[types] < 0].tolist()):
            self._missiles[number] = list(SPARKS).index(self._art.missile(self._type_names[number]))
        return np.asarray(self._missiles[types])

    def _dust(self, razed: Columns, time_s: float) -> Columns:
        razed = razed.repeat(np.ceil(DUST_PUFFS * razed["radius"]).astype(int))
        across, down, delay = self._chance.uniform(-1, 1, (3, len(razed)))
        x, y = razed["x"] + across * razed["radius"], razed["y"] + down * razed["radius"]
        places = np.column_stack([x, y, np.full(len(razed), HIT_HEIGHT)])
        sparks = np.array([RAZED], SPARK).repeat(len(razed))
        return _born(sparks, places, time_s + COLLAPSE_S * delay**2, np.column_stack([across, down]))

    def _plumes(self, buildings: Columns, spark: Spark, time_s: float) -> Columns:
        """They follow from the clock alone, so a building smokes from the moment that it is seen."""
        count = HEARTHS * PUFFS_PER_HEARTH
        puffs = np.tile(np.arange(count), len(buildings))
        buildings = buildings.repeat(count)
        bearings = buildings["id"] % 97 + puffs % HEARTHS * 2.4
        x, y = (
            buildings[axis] + 0.45 * buildings["radius"] * wave(bearings)
            for axis, wave in (("x", np.cos), ("y", np.sin))
        )
        places = np.column_stack([x, y, self._looks.height_by_type[buildings["type"]] * 0.55])
        born_s = time_s - (time_s / spark.life_s + puffs / count + bearings) % 1 * spark.life_s
        sparks = np.array([spark], SPARK).repeat(len(buildings))
        particles = _born(sparks, places, born_s, np.column_stack([np.cos(puffs * 2.4), np.sin(puffs * 2.4)]))
        particles["end"] += np.multiply(WIND, spark.rise)
        particles["radii"] *= np.sqrt(buildings["radius"])[:, None]
        return particles


def _born(sparks: Columns, places: Floats, born_s: Floats, drifts: Columns) -> Columns:
    particles = np.zeros(len(sparks), PARTICLE)
    for field in ("sprite", "color", "radii", "half_length"):
        particles[field] = sparks[field]
    particles["start"] = places
    particles["end"] = places + np.column_stack([drifts * sparks["scatter"][:, None], sparks["rise"]])
    particles["born_s"], particles["dies_s"] = born_s, born_s + sparks["life_s"]
    return particles


def _flags(markers: list[Marker], time_s: float) -> Columns:
    half, life = FLAG_HALF_HEIGHT, (time_s - 1, time_s + 1)
    rows = [
        ((each.x, each.y, 0), (each.x, each.y, 0), *life, (half, half), 0, 0, (*each.color, 255), Sprite.FLAG)
        for each in markers
    ]
    return np.array(rows, PARTICLE)
