"""Describes shots and wrecks for the window, which draws their particles and plays their sounds."""

import numpy as np

from epochal.client.host.scenes.motion import Motion
from epochal.client.host.scenes.poses import scene_entities
from epochal.client.world.scene import CRASH_S, SHOT, SINKING_S, EntityAction, Impact, Medium, ShotKind
from epochal.data.objects import ObjectType, Unit
from epochal.sim.kernel.constants import SLOTS, TICKS_PER_S, TILE
from epochal.sim.kernel.enums import EntityKind, Posture
from epochal.sim.kernel.records import as_array
from epochal.sim.state import Columns, GameState

MELEE_RANGE = TILE
INSTANT_SHOT_S = 0.12
"""How long a shot that hits instantly is shown in flight."""
KINDS_BY_ATTACK_TYPE = {
    "torpedo": ShotKind.TORPEDO,
    "depth_charge": ShotKind.DEPTH_CHARGE,
    "bomb": ShotKind.BOMB,
    "cruise_missile": ShotKind.CRUISE_MISSILE,
}
BURNING_SHARE = 0.6
"""The share of a sinking ship's length along which it burns."""


class ShotReader:
    """Makes `SHOT` records."""

    def __init__(self, state: GameState, motion: Motion) -> None:
        self._state, self._motion = state, motion
        self._kinds = np.array([ShotKind.USUAL, *map(_shot_kind, state.rules.types.values())], np.uint8)

    def fired_by(self, shooters: Columns, time_s: float) -> Columns:
        """Returns the shots of scene entities that have just attacked."""
        state = self._state
        shooters = shooters[state.stat("range", shooters["id"]) > MELEE_RANGE]
        foes = self._foes_of(shooters["id"])
        has_foe = (state.column("id", foes) == foes) & (foes != 0)
        shooters, foes = shooters[has_foe], foes[has_foe]
        if not len(shooters):
            return np.zeros(0, SHOT)
        self._motion.place(targets := scene_entities(state, state.entities.take(foes % SLOTS)))
        shots = _shots_from(shooters, time_s)
        shots["x"], shots["y"], shots["altitude"] = targets["x"], targets["y"], np.maximum(targets["altitude"], 0)
        shots["kind"] = self._kinds[shooters["type"]]
        tiles_per_s = state.stat("shot_speed", shooters["id"]) * TICKS_PER_S / TILE
        tiles = np.hypot(shots["x"] - shots["from_x"], shots["y"] - shots["from_y"])
        flight_s = np.divide(tiles, tiles_per_s, out=np.full(len(shots), INSTANT_SHOT_S), where=tiles_per_s > 0)
        shots["lands_s"] = time_s + flight_s
        self._set_impacts(shots, shooters["id"], targets, flight_s)
        return shots

    def wrecks_of(self, deaths: Columns, time_s: float) -> Columns:
        """Returns the fall of each dead aircraft, and the sinking of each dead ship."""
        deaths = deaths[(deaths["medium"] > Medium.WADING) & (deaths["kind"] == EntityKind.UNIT)]
        shots, crashes = _shots_from(deaths, time_s), deaths["medium"] == Medium.AIRBORNE
        for axis, wave in (("x", np.cos), ("y", np.sin)):
            to_bow = BURNING_SHARE * deaths["radius"] * wave(deaths["heading"]) * ~crashes
            shots[f"from_{axis}"], shots[axis] = deaths[f"from_{axis}"] - to_bow / 3, deaths[axis] + to_bow
        shots["from_altitude"], shots["radius"] = deaths["from_altitude"], 0
        shots["kind"] = np.where(crashes, ShotKind.CRASH, ShotKind.SINKING)
        shots["lands_s"] = time_s + np.where(crashes, CRASH_S, SINKING_S)
        shots["impact"] = np.where(self._is_wet(deaths), Impact.SPLASH, Impact.SOLID)
        return shots

    def _foes_of(self, shooters: Columns) -> Columns:
        """A bomber forgets its foe once its last bomb has gone, so the bomb is asked."""
        foes = self._state.column("foe", shooters)
        if len(rows := np.flatnonzero(foes == 0)):
            pending = as_array(self._state.world.shots)[: self._state.counters.shot_count]
            targets = dict(pending[["source", "target"]][np.isin(pending["source"], shooters[rows])].tolist())
            foes[rows] = [targets.get(each, 0) for each in shooters[rows].tolist()]
        return foes

    def _set_impacts(self, shots: Columns, shooters: Columns, targets: Columns, flight_s: Columns) -> None:
        """Supposes that each target keeps its course. A homing shot follows it, and any other may then miss."""
        state = self._state
        is_moving = (targets["action"] == EntityAction.WALK) | (
            state.column("posture", targets["id"]) == Posture.FLYING
        )
        moved_tiles = is_moving * flight_s * state.stat("speed", targets["id"]) * TICKS_PER_S / TILE
        is_homing = state.stat("homing", shooters) != 0
        misses = ~is_homing & (moved_tiles > targets["radius"])
        is_dry = (targets["kind"] == EntityKind.BUILDING) | ~self._is_wet(targets)
        shots["impact"] = np.select(
            [targets["medium"] == Medium.AIRBORNE, is_dry, (targets["medium"] == Medium.AFLOAT) & ~misses],
            [Impact.AIRBURST, Impact.SOLID, Impact.HULL],
            Impact.SPLASH,
        )
        for axis, wave in (("x", np.cos), ("y", np.sin)):
            shots[axis] += is_homing * moved_tiles * wave(targets["heading"])

    def _is_wet(self, entities: Columns) -> Columns:
        return np.asarray(self._motion.is_wet[entities["y"].astype(int), entities["x"].astype(int)])


def _shots_from(sources: Columns, time_s: float) -> Columns:
    shots = np.zeros(len(sources), SHOT)
    for field in ("x", "y", "altitude"):
        shots[f"from_{field}"] = sources[field]
    for field in ("type", "player", "medium", "radius"):
        shots[field] = sources[field]
    shots["fired_s"] = time_s
    return shots


def _shot_kind(kind: ObjectType) -> ShotKind:
    if not isinstance(kind, Unit):
        return ShotKind.USUAL
    if kind.family == "atomic_bomber":
        return ShotKind.ATOMIC_BOMB
    return KINDS_BY_ATTACK_TYPE.get(kind.attack_type or "", ShotKind.USUAL)
